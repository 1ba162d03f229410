# Tools that a recipe lacks are installed under target/tools, at these versions.
mdbook_version := "0.5.4"
mutants_version := "27.1.0"

tools := justfile_directory() / "target" / "tools"
export PATH := tools / "bin" + ":" + env("PATH")

set positional-arguments

# List the recipes
default:
    @just --list --unsorted

# Everything that CI checks
test-all: lint test test-jdk loom shuttle guards test-exercise docs book

# Check formatting, and run clippy with warnings denied
lint:
    cargo fmt --all --check
    cargo clippy --workspace --all-targets -- -D warnings
    just _under loom clippy -p poollab-checks --lib --example loom -- -D warnings
    just _under shuttle clippy -p poollab-checks -p poollab-exercise-stages -p poollab-exercise-solution --all-targets -- -D warnings

# Run the tests; arguments go to `cargo test`
test *args:
    cargo test --workspace "$@"

# Run the tests that need Java; without a JDK they say so, and fail if CI is set
test-jdk:
    cargo test --workspace --tests -- --ignored live_jdk

# Play generated scenarios on ctl, condvar and a live JDK, and shrink any difference
differential count="10000" seed="1":
    POOLLAB_SCENARIOS="$1" POOLLAB_SEED="$2" \
        cargo test -p poollab-scenarios --test scenarios -- --include-ignored --nocapture differential::ctl_and differential::live_jdk

# Record the JDK's trace of each example scenario as its snapshot; use JDK 25
record-jdk:
    CI=true INSTA_UPDATE=always cargo test -p poollab-scenarios --test scenarios -- --ignored live_jdk_gives_the_snapshots

# Count the JDK's outcomes for the steps that generated scenarios leave out
scenario-races:
    cargo test -p poollab-scenarios --test scenarios -- --ignored --nocapture races::evidence

# Explore every schedule of every model, up to two preemptions; `just loom --help` has the options
loom *args:
    @just _under loom run --quiet --profile checks -p poollab-checks --example loom -- "$@"

# The same with three preemptions, which takes far longer
loom-deep *args:
    @just loom --preemptions 3 --time-limit 14400 "$@"

# Take out each guard and check that a model fails; `just guards NAME` shows one
guards *args:
    @cargo run --quiet -p poollab-checks --example guards -- "$@"

# Play the large races and the conformance cases on seeded schedules; see `just shuttle --help`
shuttle *args:
    @just _under shuttle run --quiet --profile shuttle -p poollab-checks --example shuttle -- "$@"

# Run every pool for a minute on real threads under mixed faults; see `just soak --help`
soak *args:
    cargo run --profile checks -p poollab-checks --example soak -- "$@"

# The soak under AddressSanitizer, which needs a nightly toolchain
soak-asan *args:
    @rustup run nightly rustc --version || { echo "run: rustup toolchain install nightly" >&2; exit 1; }
    RUSTFLAGS="-Zsanitizer=address" rustup run nightly cargo run --target host-tuple \
        --target-dir target/asan --profile checks -p poollab-checks --example soak -- --linger 12 "$@"

# Break impls/ in small ways, and list what no test notices; shard K/N takes every Nth mutant
mutants shard="0/1" *args: (_need "cargo-mutants" mutants_version)
    #!/usr/bin/env bash
    set -euo pipefail
    shard=$1; shift
    export CARGO_PROFILE_DEV_DEBUG=0 RUST_BACKTRACE=0
    mkdir -p target/mutants
    # Status 2 says that some survived, and 3 that some hung, which counts as caught.
    mutate() { cargo mutants --baseline skip "$@" || [[ $? == [23] ]]; }
    # One test binary catches most, so only its survivors pay for linking the others.
    rest=(poollab{,-core,-ctl,-condvar,-per-task,-stealing,-completable,-conformance,-scenarios})
    # A test that fails anyway would catch every mutant.
    cargo test --quiet --tests "${rest[@]/#/--package=}"
    mutate --shard "$shard" --timeout 25 --test-package poollab-conformance -C --test=matrix -o target/mutants/first "$@"
    survivors=$(sed 's/[][\\.*^$()+?{}|]/\\&/g; s/.*/^&$/' target/mutants/first/mutants.out/missed.txt | paste -sd '|' -)
    [[ $survivors ]] || exit 0
    mutate --re "$survivors" --timeout 120 "${rest[@]/#/--test-package=}" -C --tests -o target/mutants/rest
    [[ ! -s target/mutants/rest/mutants.out/missed.txt ]]

# Check your pool, in book/exercise/starter, up to a stage from 1 to 7
exercise stage:
    @cargo test --quiet -p poollab-exercise --test stage -- "$1"

# Show that the exercise's starter passes only stage 1, and its solution all of them
test-exercise:
    cargo test --workspace --test stage -- 1
    cargo test --workspace --test stages -- --ignored
    @# poollab-checks is named so that this shares the build of `just shuttle`.
    just _under shuttle test --profile shuttle -p poollab-checks -p poollab-exercise-solution --test stages

# Write the exercise alone into a new folder, depending on this repository at a git URL
handout dir url:
    @git ls-remote --exit-code -- "$2" HEAD > /dev/null
    @mkdir -- "$1"
    @git archive HEAD:book/exercise/starter | tar -x -C "$1"
    @cp LICENSE-APACHE LICENSE-MIT "$1"
    @echo /target > "$1/.gitignore"
    @{ git show HEAD:book/exercise/starter/Cargo.toml | grep -v '^poollab-'; printf '\n[workspace]\n'; } > "$1/Cargo.toml"
    @cd "$1" && cargo add --git "$2" poollab-conformance poollab-core poollab-exercise-stages
    @echo "In $1, check stage N with: cargo test --test stage -- N"

# Build the API documentation, with warnings denied, into target/doc
docs:
    RUSTDOCFLAGS="-D warnings" cargo doc --workspace --no-deps

# Build the book into target/book, and check its links and includes
book: (_need "mdbook" mdbook_version)
    mdbook build book
    cargo test -p poollab-book-checks --test book -- --include-ignored

# Rewrite the step tables and timelines in book/src/played; a few need a JDK
replay:
    POOLLAB_BLESS=1 cargo test -p poollab-cli --test cli -- --include-ignored book::

# Open the book in a browser, and rebuild it as you edit
read: (_need "mdbook" mdbook_version)
    mdbook serve --open --dest-dir target/book-served book

# Time every pool; arguments go to `poollab bench`, and with none the experiments and criterion run too
bench *args:
    cargo run --release -- bench "$@"
    [ $# -gt 0 ] || cargo run --release -- experiment
    [ $# -gt 0 ] || cargo bench -p poollab-bench

# Draw the saved results as charts and a page; arguments go to `poollab report`
report *args:
    cargo run --release -- report "$@"

# Make the results in DIR the published ones, in reports/reference, with a fresh matrix
publish dir="poollab-report": && (republish "--conform")
    cp "$1/results.json" reports/reference/results.json

# Redraw the published results, after a change to the report's code
republish *args:
    rm -rf reports/reference/charts
    cargo run -- report --book --out reports/reference "$@"

# Run cargo with the sync facade on a model checker, in a target directory of its own
_under checker *args:
    @shift; RUSTFLAGS="--cfg poollab_{{ checker }}" CARGO_TARGET_DIR="target/{{ checker }}" cargo "$@"

_need crate version:
    @{{ crate }} --version 2>/dev/null | grep -qwE 'v?{{ version }}' \
        || cargo install --locked --root "{{ tools }}" {{ crate }}@{{ version }}
