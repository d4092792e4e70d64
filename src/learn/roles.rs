//! What each case does in a training.
//!
//! ```text
//! cross-fitted   | fold 1 | fold 2 | fold 3 | fold 4 |            each fold tests what was learned from all others
//!   many cases   | fold 1 |             training              |   fewer folds give enough errors
//! held out       | held out | fold 1 |       training         |   the held-out cases only calibrate
//! in time        |    earlier    | fold 1 | … | fold 4 |          each fold tests what was learned before it
//! ```

use serde::{Deserialize, Serialize};

use super::apart::Apart;
use super::copies::{Repeats, in_mixed_order};
use super::splitter::{Splitter, all_but};
use crate::Result;
use crate::cases::Cases;
use crate::error::refuse;

/// From this many cases, some can be spared for calibration alone, which makes its promise exact.
const PLENTIFUL: usize = 2500;
/// More held-out cases than this sharpen a margin less than they would help as cases.
const MAX_HELD_OUT: usize = 2000;

/// Folds of short lists are added until they have about so many cases between them.
const CALIBRATION_CASES: usize = 8000;
const LIST_FOLDS: usize = 4;
const PAIR_FOLDS: usize = 5;
const TERM_FOLDS: usize = 5;
const FIRST_TERM_FOLD: usize = 200;
/// Fewer cases than this would miss a fifth of their number too much.
const FEW_FOR_TERMS: usize = 1000;
const MANY_FOR_TERMS: usize = 20_000;
/// No measure is learned from fewer cases.
const LEAST_KNOWN: usize = 2;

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
    /// It was added after the training.
    Retained,
}

/// The rows, in rising order, that have another role than [`Role::Training`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Roles {
    pub folds: Vec<Vec<usize>>,
    pub held_out: Vec<usize>,
    pub copies: Vec<usize>,
    /// Those added after the training whose first answers calibrate.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub retained: Vec<usize>,
}

/// The rows that can stand for a new query, in mixed order, and the copies. Copies count as cases if the others are
/// too few.
pub fn candidates(cases: &Cases, needed: usize) -> (Vec<usize>, Vec<usize>) {
    if cases.attributes.is_nested() {
        return ((0..cases.rows()).collect(), Vec::new());
    }
    let Repeats { mut copies, mut common } = Repeats::of(cases);
    if cases.rows() - copies.len() < needed {
        copies.clear();
    }
    // A common row may as well have been copied many times, and then its perfect answer says nothing of a new query's.
    if cases.rows() - copies.len() - common.len() < needed {
        common.clear();
    }
    let copies: Vec<usize> = copies.into_iter().map(|(copy, _)| copy).collect();
    (in_mixed_order(cases, &all_but(cases.rows(), copies.iter().chain(&common))), copies)
}

impl Roles {
    /// For learning on short lists, where every case answers queries. At least `needed` cases are in the folds.
    pub fn for_lists(cases: &Cases, seed: u64, needed: usize) -> Result<Roles> {
        let (rows, copies) = candidates(cases, needed);
        let all = rows.len();
        let splitter = Splitter::for_training(cases, rows, seed);
        if !cases.are_exchangeable() {
            return Roles::kept_apart(cases, &splitter, copies, needed);
        }
        let size = all.div_ceil(LIST_FOLDS).min(CALIBRATION_CASES);
        let count = all.min(CALIBRATION_CASES.max(needed)).div_ceil(size);
        let folds = splitter.runs(count, all.min(count * size)).into_iter().map(|run| splitter.inside(run, all));
        Ok(Roles { folds: folds.collect(), copies, ..Roles::default() })
    }

    /// For learning on all pairs. It holds at least `needed` cases out where they can be spared.
    pub fn for_pairs(cases: &Cases, seed: u64, needed: usize) -> Result<Roles> {
        let (rows, copies) = candidates(cases, needed);
        let all = rows.len();
        let splitter = Splitter::for_training(cases, rows, seed);
        if !cases.are_exchangeable() {
            return Roles::kept_apart(cases, &splitter, copies, needed);
        }
        let held_out = (all / 5).min(MAX_HELD_OUT).max(needed);
        if all >= PLENTIFUL && held_out <= all / 3 {
            let validation = held_out..held_out + ((all - held_out) / 7).min(MAX_HELD_OUT);
            let folds = vec![splitter.inside(validation, all)];
            return Ok(Roles { folds, held_out: splitter.inside(0..held_out, all), copies, ..Roles::default() });
        }
        let folds = splitter.runs(PAIR_FOLDS, all).into_iter().map(|run| splitter.inside(run, all));
        Ok(Roles { folds: folds.collect(), copies, ..Roles::default() })
    }

    /// For the LID family, given the [`candidates`]. It learns nothing from a fold, so it can stop after any of them.
    /// The first is small, and with a time it is the latest.
    pub fn for_terms(cases: &Cases, rows: Vec<usize>, copies: Vec<usize>, seed: u64, needed: usize) -> Roles {
        let mut roles = Roles { copies, ..Roles::default() };
        let all = rows.len();
        if all < 2 {
            return roles;
        }
        let splitter = Splitter::for_training(cases, rows, seed);
        let tested = if cases.time.is_some() { all / 2 } else { all };
        let runs = splitter.runs(if all < FEW_FOR_TERMS { 2 * TERM_FOLDS } else { TERM_FOLDS }, tested);
        let large = (CALIBRATION_CASES / 2).max(2 * needed);
        // Each fold costs a pass over all cases, so many cases get one that is large.
        let sizes = if all > MANY_FOR_TERMS {
            vec![large]
        } else {
            [vec![FIRST_TERM_FOLD.max(2 * needed)], vec![large; runs.len()]].concat()
        };
        roles.folds = runs.into_iter().rev().zip(sizes).map(|(run, most)| splitter.inside(run, most)).collect();
        roles
    }

    /// For cases in groups or in time. No case is held out, since the latest are those that a model needs most.
    fn kept_apart(cases: &Cases, splitter: &Splitter, copies: Vec<usize>, needed: usize) -> Result<Roles> {
        let tested = if cases.time.is_some() { splitter.cases().div_ceil(2).max(needed) } else { splitter.cases() };
        let most = CALIBRATION_CASES.max(2 * needed) / LIST_FOLDS;
        let folds = splitter.runs(LIST_FOLDS, tested).into_iter().map(|run| splitter.inside(run, most));
        let roles = Roles { folds: folds.collect(), copies, ..Roles::default() };
        if (0..roles.folds.len()).any(|fold| roles.known(cases, Some(fold)).len() < LEAST_KNOWN) {
            refuse!(
                "there are too few {} to learn from some and calibrate on others", splitter.unit_name();
                "add more, or check the column that gives them"
            );
        }
        let calibrating = roles.calibrating().len();
        if calibrating < needed {
            refuse!(
                "this confidence needs {needed} cases to calibrate on, and keeping the {} apart leaves {calibrating}",
                splitter.unit_name();
                "add cases, or lower " [confidence]
            );
        }
        Ok(roles)
    }

    pub fn of(&self, row: usize) -> Role {
        let has = |rows: &Vec<usize>| rows.binary_search(&row).is_ok();
        match self.folds.iter().position(has) {
            Some(fold) => Role::Validation(fold),
            None if has(&self.held_out) => Role::HeldOut,
            None if has(&self.copies) => Role::Copy,
            None if has(&self.retained) => Role::Retained,
            None => Role::Training,
        }
    }

    /// The rows that a search for one fold learns from. With no fold, those that answer queries.
    pub fn known(&self, cases: &Cases, fold: Option<usize>) -> Vec<usize> {
        let unseen = fold.map_or(&[][..], |fold| &self.folds[fold]);
        let mut known = all_but(cases.rows(), self.held_out.iter().chain(&self.copies).chain(unseen));
        let apart = Apart::of(cases);
        let may_inform = apart.may_inform(unseen);
        known.retain(|&row| may_inform(row));
        known
    }

    /// The same rows in the order of a case base. The earlier of two equally near cases wins, and in a sorted file that
    /// would always be the one with the lower label. So with calibration the order does not come from the file.
    pub fn precedents(&self, cases: &Cases, fold: Option<usize>) -> Vec<usize> {
        let known = self.known(cases, fold);
        if self.folds.is_empty() { known } else { in_mixed_order(cases, &known) }
    }

    /// The rows whose errors calibrate: those held out or else, fold by fold, those of the folds. The retained
    /// follow.
    pub fn calibrating(&self) -> Vec<usize> {
        let mut rows = if self.held_out.is_empty() { self.folds.concat() } else { self.held_out.clone() };
        rows.extend(&self.retained);
        rows
    }

    /// For a method that has nothing to choose by validation: the folds are dropped where held-out cases calibrate.
    pub fn without_validation(self) -> Roles {
        if self.held_out.is_empty() { self } else { Roles { folds: Vec::new(), ..self } }
    }

    /// The rows that calibrate, part by part, each with the fold that [`Roles::known`] must leave out for it.
    pub fn blind_parts(&self) -> impl Iterator<Item = (Option<usize>, &[usize])> {
        let held_out = (!self.held_out.is_empty()).then_some((None, &self.held_out[..]));
        let folds = self.folds.iter().enumerate().map(|(fold, rows)| (Some(fold), &rows[..]));
        held_out.into_iter().chain(folds.filter(|_| self.held_out.is_empty()))
    }

    /// Whether stored roles can be those of so many cases.
    pub fn fit(&self, cases: usize) -> bool {
        let mut parts = self.folds.iter().chain([&self.held_out, &self.copies, &self.retained]);
        parts.all(|rows| rows.is_sorted_by(|a, b| a < b) && rows.last().is_none_or(|&last| last < cases))
    }
}
