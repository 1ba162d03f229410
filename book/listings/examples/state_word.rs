//! Prints the `ctl` word of a pool with two workers, through its life.

use poollab::RunState::{Running, Shutdown, Stop, Terminated, Tidying};
use poollab::ctl::word::Ctl;

fn main() {
    let life = [
        (Running, 0),
        (Running, 2),
        (Shutdown, 2),
        (Stop, 1),
        (Tidying, 0),
        (Terminated, 0),
    ];
    for (state, workers) in life {
        let word = Ctl::new(state, workers).bits();
        let bits = format!("{word:032b}");
        let (high, low) = bits.split_at(3);
        println!("{state:<10} {workers} workers  {high} {low}  {word:>11}");
    }
}

#[test]
fn it_runs() {
    main();
}
