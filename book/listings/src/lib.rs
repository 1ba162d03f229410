//! The programs that the book shows are this crate's examples. The README's is its doctest.

#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
struct Readme;
