//! What a parallel stream does, in a page: halve the source with [`join`], run the whole pipeline
//! over each small piece, and combine the results in order.
//!
//! ```
//! use poollab_stealing::parallel;
//!
//! let odd_squares = parallel::over(1..10).filter(|n| n % 2 == 1).map(|n| n * n);
//! assert_eq!(odd_squares.collect::<Vec<_>>(), [1, 9, 25, 49, 81]);
//!
//! let words = ["a", "parallel", "stream"];
//! let longest = parallel::over(&words).map(|word| word.len()).reduce(usize::max);
//! assert_eq!(longest, Some(8));
//! ```
//!
//! It runs in the pool that the caller is in, or else in the [common pool](crate::common).

use std::collections::LinkedList;
use std::iter::{FilterMap, Sum, Take};
use std::ops::{Range, RangeInclusive};
use std::{fmt, slice};

use crate::join;
use crate::worker::Worker;

/// Many more pieces than threads even out items that differ in cost, and a fork is cheap.
const PIECES_PER_THREAD: usize = 64;

/// An iterator that knows its length and can jump to any item: a slice's, or a range.
pub trait Source: Iterator + Clone + Send + sealed::Sealed {}

impl<I: Iterator + Clone + Send + sealed::Sealed> Source for I {}

mod sealed {
    pub trait Sealed {}
}

impl<T> sealed::Sealed for slice::Iter<'_, T> {}
impl<T> sealed::Sealed for Range<T> {}
impl<T> sealed::Sealed for RangeInclusive<T> {}

/// Starts a pipeline over a slice, a borrowed array or vector, or a range.
///
/// # Panics
///
/// If a range has more than `usize::MAX` items.
#[doc(alias = "parallelStream", alias = "par_iter")]
pub fn over<S: Source>(
    items: impl IntoIterator<IntoIter = S>,
) -> Parallel<S, impl Fn(S::Item) -> Option<S::Item> + Sync> {
    let source = items.into_iter();
    let len = source.size_hint().1;
    Parallel {
        len: len.expect("a parallel range must have at most usize::MAX items"),
        source,
        stages: Some,
    }
}

/// A source, and the stages that each item will pass through, fused into one function.
#[must_use = "a pipeline does nothing until it is reduced or collected"]
pub struct Parallel<S, F> {
    source: S,
    len: usize,
    stages: F,
}

type Piece<'a, S, F> = FilterMap<Take<S>, &'a F>;

impl<S: Source, T, F: Fn(S::Item) -> Option<T> + Sync> Parallel<S, F> {
    /// Replaces each item with `change(item)`.
    pub fn map<U>(
        self,
        change: impl Fn(T) -> U + Sync,
    ) -> Parallel<S, impl Fn(S::Item) -> Option<U> + Sync> {
        self.then(move |item| Some(change(item)))
    }

    /// Keeps the items that `keep` picks.
    pub fn filter(
        self,
        keep: impl Fn(&T) -> bool + Sync,
    ) -> Parallel<S, impl Fn(S::Item) -> Option<T> + Sync> {
        self.then(move |item| keep(&item).then_some(item))
    }

    fn then<U>(
        self,
        stage: impl Fn(T) -> Option<U> + Sync,
    ) -> Parallel<S, impl Fn(S::Item) -> Option<U> + Sync> {
        let earlier = self.stages;
        Parallel {
            source: self.source,
            len: self.len,
            stages: move |item| earlier(item).and_then(&stage),
        }
    }

    /// Combines the items, or gives `None` if there are none.
    ///
    /// They are grouped in any way but never reordered, so `combine` must be associative and need
    /// not be commutative.
    pub fn reduce(self, combine: impl Fn(T, T) -> T + Sync) -> Option<T>
    where
        T: Send,
    {
        self.run(
            |piece| piece.reduce(&combine),
            |left, right| left.into_iter().chain(right).reduce(&combine),
        )
    }

    /// Adds the items up.
    pub fn sum<Total: Sum<T> + Sum + Send>(self) -> Total {
        self.run(
            |piece| piece.sum(),
            |left, right| [left, right].into_iter().sum(),
        )
    }

    /// Calls `visit` with each item, in no particular order.
    #[doc(alias = "forEach")]
    pub fn for_each(self, visit: impl Fn(T) + Sync) {
        self.run(|piece| piece.for_each(&visit), |(), ()| ());
    }

    /// Gathers the items in the order of the source.
    pub fn collect<C: FromIterator<T>>(self) -> C
    where
        T: Send,
    {
        // Lists are joined without copying, so an item moves twice however deep the split was.
        let pieces = self.run(
            |piece| LinkedList::from([Vec::from_iter(piece)]),
            |mut left, mut right| {
                left.append(&mut right);
                left
            },
        );
        pieces.into_iter().flatten().collect()
    }

    fn run<R: Send>(
        self,
        finish: impl Fn(Piece<'_, S, F>) -> R + Sync,
        combine: impl Fn(R, R) -> R + Sync,
    ) -> R {
        let workers = Worker::with_current(|worker| match worker {
            Some(worker) => worker.pool.settings.parallelism,
            None => crate::common().parallelism(),
        });
        let small = self.len.div_ceil((workers + 1) * PIECES_PER_THREAD);
        let leaf = |items: Take<S>| finish(items.filter_map(&self.stages));
        divide(self.source, self.len, small, &leaf, &combine)
    }
}

// ANCHOR: divide
/// Works on the first `len` items of `source`.
fn divide<S: Source, R: Send>(
    source: S,
    len: usize,
    small: usize,
    leaf: &(impl Fn(Take<S>) -> R + Sync),
    combine: &(impl Fn(R, R) -> R + Sync),
) -> R {
    if len <= small {
        return leaf(source.take(len));
    }
    let half = len / 2;
    let mut rest = source.clone();
    rest.nth(half - 1);
    let (left, right) = join(
        move || divide(source, half, small, leaf, combine),
        move || divide(rest, len - half, small, leaf, combine),
    );
    combine(left, right)
}
// ANCHOR_END: divide

impl<S, F> fmt::Debug for Parallel<S, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Parallel({} items)", self.len)
    }
}
