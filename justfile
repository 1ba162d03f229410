# Tools that a recipe lacks are installed under target/tools, at these versions.
mdbook_version := "0.5.4"

tools := justfile_directory() / "target" / "tools"
export PATH := tools / "bin" + ":" + env("PATH")

set positional-arguments

# List the recipes
default:
    @just --list --unsorted

# Everything that CI checks
test-all: lint test docs book

# Check formatting, and run clippy with warnings denied
lint:
    cargo fmt --all --check
    cargo clippy --workspace --all-targets -- -D warnings

# Run the tests; arguments go to `cargo test`
test *args:
    cargo test --workspace "$@"

# Build the API documentation, with warnings denied, into target/doc
docs:
    RUSTDOCFLAGS="-D warnings" cargo doc --workspace --no-deps

# Build the book into target/book; `just book serve --open` shows it while you edit
book *args="build": (_need "mdbook" mdbook_version)
    mdbook "$@" book

_need crate version:
    @{{ crate }} --version 2>/dev/null | grep -qwE 'v?{{ version }}' \
        || cargo install --locked --root "{{ tools }}" {{ crate }}@{{ version }}
