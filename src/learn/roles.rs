//! What each case does in a training.
//!
//! ```text
//! cross-fitted   | fold 1 | fold 2 | fold 3 | fold 4 |            each fold tests what was learned from all others
//!   many cases   | fold 1 |             training              |   fewer folds give enough errors
//! held out       | held out | fold 1 |       training         |   the held-out cases only calibrate
//! ```

use serde::{Deserialize, Serialize};

use super::copies::copies;
use super::splitter::Splitter;
use crate::cases::Cases;

/// From this many cases, some can be spared for calibration alone, which makes its promise exact.
const PLENTIFUL: usize = 2500;
/// More held-out cases than this sharpen a margin less than they would help as cases.
const MAX_HELD_OUT: usize = 2000;

/// Folds of short lists are added until they have about so many cases between them.
const CALIBRATION_CASES: usize = 8000;
const LIST_FOLDS: usize = 4;
const PAIR_FOLDS: usize = 5;

/// What one case did in the training of a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// Every search could learn from it.
    Training,
    /// It was kept from the search of this fold, counted from 0, and tested that search's measure.
    Validation(usize),
    /// It served calibration and nothing else, and answers no query.
    HeldOut,
    /// It repeats earlier cases, which stand for it.
    Copy,
}

/// The rows, in rising order, that have another role than [`Role::Training`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Roles {
    pub folds: Vec<Vec<usize>>,
    pub held_out: Vec<usize>,
    pub copies: Vec<usize>,
}

impl Roles {
    /// For learning on short lists, where every case answers queries. At least `needed` cases are in the folds.
    pub fn for_lists(cases: &Cases, seed: u64, needed: usize) -> Roles {
        let copies = Some(copies(cases)).filter(|copies| cases.rows() - copies.len() >= needed).unwrap_or_default();
        let splitter = Splitter::for_training(cases, &copies, seed);
        let all = cases.rows() - copies.len();
        let size = all.div_ceil(LIST_FOLDS).min(CALIBRATION_CASES);
        let starts = (0..all.min(CALIBRATION_CASES.max(needed))).step_by(size);
        let folds = starts.map(|start| splitter.inside(start..all.min(start + size)));
        Roles { folds: folds.collect(), held_out: Vec::new(), copies }
    }

    /// For learning on all pairs. It holds at least `needed` cases out where they can be spared.
    pub fn for_pairs(cases: &Cases, seed: u64, needed: usize) -> Roles {
        let splitter = Splitter::for_training(cases, &[], seed);
        let all = cases.rows();
        let held_out = (all / 5).min(MAX_HELD_OUT).max(needed);
        if all >= PLENTIFUL && held_out <= all / 3 {
            let validation = held_out..held_out + ((all - held_out) / 7).min(MAX_HELD_OUT);
            return Roles {
                folds: vec![splitter.inside(validation)],
                held_out: splitter.inside(0..held_out),
                copies: Vec::new(),
            };
        }
        let count = PAIR_FOLDS.min(all);
        let folds = (0..count).map(|fold| splitter.inside(Splitter::fold(fold, count, all)));
        Roles { folds: folds.collect(), ..Roles::default() }
    }

    pub fn of(&self, row: usize) -> Role {
        let has = |rows: &Vec<usize>| rows.binary_search(&row).is_ok();
        match self.folds.iter().position(has) {
            Some(fold) => Role::Validation(fold),
            None if has(&self.held_out) => Role::HeldOut,
            None if has(&self.copies) => Role::Copy,
            None => Role::Training,
        }
    }

    /// The rows among so many cases that a search for one fold learns from. With no fold, those that answer queries.
    pub fn known(&self, cases: usize, fold: Option<usize>) -> Vec<usize> {
        let mut is_known = vec![true; cases];
        for &row in self.held_out.iter().chain(&self.copies).chain(fold.map_or(&[][..], |fold| &self.folds[fold])) {
            is_known[row] = false;
        }
        (0..cases).filter(|&row| is_known[row]).collect()
    }

    /// The rows whose errors calibrate: those held out or else, fold by fold, those of the folds.
    pub fn calibrating(&self) -> Vec<usize> {
        if self.held_out.is_empty() { self.folds.concat() } else { self.held_out.clone() }
    }

    /// Whether stored roles can be those of so many cases.
    pub fn fit(&self, cases: usize) -> bool {
        let mut parts = self.folds.iter().chain([&self.held_out, &self.copies]);
        parts.all(|rows| rows.is_sorted_by(|a, b| a < b) && rows.last().is_none_or(|&last| last < cases))
    }
}
