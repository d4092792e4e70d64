//! The one place where cases are divided at random, for training and for evaluation alike.

use std::ops::Range;

use rand::seq::SliceRandom;

use crate::cases::Cases;
use crate::random::stream;

/// Cases in a random order. Every part of a split is a run of that order, and is given as rows in rising order.
pub struct Splitter {
    order: Vec<usize>,
}

impl Splitter {
    /// The order in which a training divides its cases, less the rising rows that are `left_out`.
    pub fn for_training(cases: &Cases, left_out: &[usize], seed: u64) -> Splitter {
        let mut order: Vec<usize> = (0..cases.rows()).filter(|row| left_out.binary_search(row).is_err()).collect();
        order.shuffle(&mut stream(seed, &[]));
        Splitter { order }
    }

    /// An order that has nothing to do with that of a training with this seed. The last `pinned` cases come first.
    pub fn for_evaluation(cases: &Cases, seed: u64, pinned: usize) -> Splitter {
        let mut order: Vec<usize> = (0..cases.rows()).rev().collect();
        order[pinned..].shuffle(&mut stream(seed, &[u64::MAX]));
        Splitter { order }
    }

    /// The run of one fold, where the first `cases` of the order make `folds` folds.
    pub fn fold(fold: usize, folds: usize, cases: usize) -> Range<usize> {
        fold * cases / folds..(fold + 1) * cases / folds
    }

    /// The cases of a run.
    pub fn inside(&self, run: Range<usize>) -> Vec<usize> {
        rising(self.order[run].to_vec())
    }

    /// The first `most` cases that are not in a run.
    pub fn outside(&self, run: Range<usize>, most: usize) -> Vec<usize> {
        rising(self.order[..run.start].iter().chain(&self.order[run.end..]).take(most).copied().collect())
    }
}

fn rising(mut rows: Vec<usize>) -> Vec<usize> {
    rows.sort_unstable();
    rows
}
