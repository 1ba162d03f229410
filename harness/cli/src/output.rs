//! Output, for a reader who may leave early (`poollab conform | head`).

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};

/// Writes a line on standard error. If that is closed, there is nobody left to tell.
pub(crate) fn notify(line: impl Display) {
    let _ = writeln!(io::stderr(), "{line}");
}

/// Breaks `text` into lines that fit a terminal, each after `indent`.
pub(crate) fn paragraph(text: &str, indent: &str) -> String {
    let options = textwrap::Options::new(96).initial_indent(indent);
    let options = options.word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::fill(text, options.subsequent_indent(indent))
}

/// Standard output that remembers whether its reader closed the pipe.
///
/// Restoring `SIGPIPE` would be shorter, but would also end us without a word when a child JVM
/// dies while we write to it.
#[derive(Debug, Default)]
pub(crate) struct Output {
    reader_left: bool,
}

impl Output {
    pub(crate) fn reader_left(&self) -> bool {
        self.reader_left
    }

    fn watch<T>(&mut self, result: io::Result<T>) -> io::Result<T> {
        result.inspect_err(|error| self.reader_left |= error.kind() == ErrorKind::BrokenPipe)
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.watch(io::stdout().write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.watch(io::stdout().flush())
    }
}
