//! What each case does in a training.
//!
//! ```text
//! few cases     | fold 1 | fold 2 | fold 3 | fold 4 | fold 5 |    each fold validates a search on the other four
//! many cases    | held out | fold 1 |        training        |    the held-out cases only calibrate
//! ```

use serde::{Deserialize, Serialize};

use super::splitter::Splitter;
use crate::cases::Cases;

/// From this many cases, some can be spared for calibration alone, which makes its promise exact.
const PLENTIFUL: usize = 2500;
/// More held-out cases than this sharpen a margin less than they would help as cases.
const MAX_HELD_OUT: usize = 2000;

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
}

/// The rows, in rising order, that have another role than [`Role::Training`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Roles {
    pub folds: Vec<Vec<usize>>,
    pub held_out: Vec<usize>,
}

impl Roles {
    /// Holds at least `needed` cases out where they can be spared, and otherwise makes `folds` folds of all.
    pub fn assign(cases: &Cases, seed: u64, needed: usize, folds: usize) -> Roles {
        let splitter = Splitter::for_training(cases, seed);
        let all = cases.rows();
        let held_out = (all / 5).min(MAX_HELD_OUT).max(needed);
        if all >= PLENTIFUL && held_out <= all / 3 {
            let validation = held_out..held_out + ((all - held_out) / 7).min(MAX_HELD_OUT);
            return Roles { folds: vec![splitter.inside(validation)], held_out: splitter.inside(0..held_out) };
        }
        let count = folds.min(all);
        let folds = (0..count).map(|fold| splitter.inside(Splitter::fold(fold, count, all)));
        Roles { folds: folds.collect(), held_out: Vec::new() }
    }

    pub fn of(&self, row: usize) -> Role {
        let has = |rows: &Vec<usize>| rows.binary_search(&row).is_ok();
        if has(&self.held_out) {
            Role::HeldOut
        } else {
            self.folds.iter().position(has).map_or(Role::Training, Role::Validation)
        }
    }

    /// The rows among so many cases that a search for one fold learns from. With no fold, those that answer queries.
    pub fn known(&self, cases: usize, fold: Option<usize>) -> Vec<usize> {
        let mut is_known = vec![true; cases];
        for &row in self.held_out.iter().chain(fold.map_or(&[][..], |fold| &self.folds[fold])) {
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
        let mut parts = self.folds.iter().chain([&self.held_out]);
        parts.all(|rows| rows.is_sorted_by(|a, b| a < b) && rows.last().is_none_or(|&last| last < cases))
    }
}
