/** What to run: the Rust {@code Job}, with the subject's name and the size of the warm-up pass. */
record Job(String subject, String workload, int workers, int capacity, int producers, long taskNs,
        int group, int bytes, int operations, int warmUp) {

    static Job parse(String line) {
        String[] words = line.split(" ");
        return new Job(words[0], words[1], Integer.parseInt(words[2]), Integer.parseInt(words[3]),
                Integer.parseInt(words[4]), Long.parseLong(words[5]), Integer.parseInt(words[6]),
                Integer.parseInt(words[7]), Integer.parseInt(words[8]), Integer.parseInt(words[9]));
    }

    Job sized(int size) {
        return new Job(subject, workload, workers, capacity, producers, taskNs, group, bytes, size, 0);
    }
}
