//! Answers the calibration cases again with a query's blanks, to see what those blanks cost.
//!
//! The measures that never saw these cases are not stored. So the model answers each case with and without the blanks,
//! from the cases that its fold could see, and the difference is applied to what was stored.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use super::gaps::{Gap, Gaps};
use super::strata::Stratum;
use crate::cases::{Cases, Table};
use crate::learn::{Role, Roles, spread_evenly};
use crate::{Progress, Result};

/// The checks that are answered again, unless a level needs more.
pub const CHECKS: usize = 500;
/// The most cases that answer them.
const PRECEDENTS: usize = 50_000;

/// A way to infer, with its cases.
pub trait Answering: Sized {
    type Answer: Clone + Default;

    /// Whether it has learned from cases that are not among its precedents.
    const HAS_SEEN_THE_CHECKS: bool = true;

    /// The same with only some of its precedents, given by their places in [`Roles::precedents`].
    fn among(&self, places: &[usize]) -> Result<Self>;

    /// It tells `progress` what to expect.
    fn answers(&self, queries: &Table, progress: &Progress) -> Result<Vec<Self::Answer>>;
}

/// What is rehearsed with.
pub struct Cast<'a, A> {
    pub cases: &'a Cases,
    pub roles: &'a Roles,
    pub inference: &'a A,
    pub progress: &'a Progress,
}

type Answers<A> = Arc<[<A as Answering>::Answer]>;
/// A stratum, a kind of blanks or none, and the number of checks.
type Key = (Stratum, Option<Gap>, usize);

/// Keeps what has been worked out, since many queries have one kind of blanks.
pub struct Rehearsals<A: Answering> {
    by_fold: OnceLock<Vec<(Option<usize>, A)>>,
    answers: Mutex<HashMap<Key, Answers<A>>>,
}

impl<A: Answering> Default for Rehearsals<A> {
    fn default() -> Self {
        Rehearsals { by_fold: OnceLock::new(), answers: Mutex::default() }
    }
}

impl<A: Answering> Rehearsals<A> {
    /// The answers for some calibration `rows` of one stratum: as they are, and with a kind of blanks. A row gets the
    /// default answer if all that its fold saw has been taken out since.
    pub fn before_and_after(
        &self,
        cast: &Cast<A>,
        gaps: &Gaps,
        (stratum, gap): (Stratum, Gap),
        rows: &[usize],
    ) -> Result<[Answers<A>; 2]> {
        let queries = || cast.cases.attributes.select(rows);
        let before = self.answers(cast, (stratum, None, rows.len()), rows, || Ok(queries()))?;
        let after = self.answers(cast, (stratum, Some(gap), rows.len()), rows, || gaps.blanked(&queries(), gap))?;
        Ok([before, after])
    }

    fn answers(
        &self,
        cast: &Cast<A>,
        key: Key,
        rows: &[usize],
        queries: impl Fn() -> Result<Table>,
    ) -> Result<Answers<A>> {
        // No lock is held during the work, which runs on a pool that other callers share.
        let kept = || self.answers.lock().expect("a map's methods do not panic");
        if let Some(answers) = kept().get(&key) {
            return Ok(answers.clone());
        }
        let queries = queries()?;
        let fold_of = |row: usize| if let Role::Validation(fold) = cast.roles.of(row) { Some(fold) } else { None };
        let mut answers = vec![A::Answer::default(); rows.len()];
        for (fold, inference) in self.by_fold(cast)? {
            let own: Vec<usize> = (0..rows.len()).filter(|&place| fold_of(rows[place]) == *fold).collect();
            let found = inference.answers(&queries.select(&own), cast.progress)?;
            own.iter().zip(found).for_each(|(&place, answer)| answers[place] = answer);
        }
        Ok(kept().entry(key).or_insert(answers.into()).clone())
    }

    fn by_fold(&self, &Cast { cases, roles, inference, .. }: &Cast<A>) -> Result<&[(Option<usize>, A)]> {
        if let Some(by_fold) = self.by_fold.get() {
            return Ok(by_fold);
        }
        let rows = roles.precedents(cases, None);
        let mut folds: Vec<Option<usize>> = Vec::new();
        if roles.held_out.is_empty() {
            folds.extend((0..roles.folds.len()).map(Some));
        }
        if !roles.held_out.is_empty() || !roles.retained.is_empty() {
            folds.push(None);
        }
        let mut by_fold = Vec::new();
        for fold in folds {
            let mut known = roles.known(cases, fold);
            known.retain(|row| fold.is_some() || roles.retained.binary_search(row).is_err());
            let places: Vec<usize> =
                (0..rows.len()).filter(|&place| known.binary_search(&rows[place]).is_ok()).collect();
            if !places.is_empty() {
                by_fold.push((fold, inference.among(&spread_evenly(&places, PRECEDENTS))?));
            }
        }
        Ok(self.by_fold.get_or_init(|| by_fold))
    }
}
