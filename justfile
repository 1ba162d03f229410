# Tools that a recipe lacks are installed under target/tools, at these versions.
mdbook_version := "0.5.4"

tools := justfile_directory() / "target" / "tools"
export PATH := tools / "bin" + ":" + env("PATH")

set positional-arguments

# List the recipes
default:
    @just --list --unsorted

# Everything that CI checks
test-all: lint test test-jdk docs book

# Check formatting, and run clippy with warnings denied
lint:
    cargo fmt --all --check
    cargo clippy --workspace --all-targets -- -D warnings
    just _under loom clippy -p poollab-checks --all-targets -- -D warnings
    just _under shuttle clippy -p poollab-checks --all-targets -- -D warnings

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

# Time every pool; arguments go to `poollab bench`, and with none criterion runs too
bench *args:
    cargo run --release -- bench "$@"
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
