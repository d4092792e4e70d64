//! Answers the calibration cases again with a query's blanks, to see what those blanks cost.
//!
//! The measures that never saw these cases are not stored. So the model answers each case with and without the blanks,
//! from the cases that its fold could see, and the difference is applied to the stored estimate.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use super::checks::{Check, Stratum};
use super::stored::Stored;
use crate::infer::{Estimate, Gap, Gaps, Inference, cases_needed};
use crate::learn::spread_evenly;
use crate::{Progress, Result};

/// The checks that are answered again, unless the model's level needs more.
const CHECKS: usize = 500;
/// The most cases that answer them.
const PRECEDENTS: usize = 50_000;

/// What is rehearsed with.
pub struct Cast<'a> {
    pub stored: &'a Stored,
    pub inference: &'a Inference,
    pub gaps: &'a Gaps,
    pub progress: &'a Progress,
}

/// For each check, its estimate.
type Estimates = Arc<[Estimate]>;

/// Keeps what has been worked out, since many queries have one kind of blanks.
#[derive(Default)]
pub struct Rehearsals {
    by_fold: OnceLock<Vec<(Option<usize>, Inference)>>,
    estimates: Mutex<HashMap<(Stratum, Option<Gap>), Estimates>>,
}

impl Rehearsals {
    /// Some of the `checks` of one stratum, as they would be with these blanks.
    pub fn with_blanks(&self, cast: &Cast, checks: &[Check], gap: Gap) -> Result<Vec<Check>> {
        let checks = &checks[..checks.len().min(CHECKS.max(2 * cases_needed(cast.stored.settings.confidence)?))];
        let by_fold = self.by_fold(cast)?;
        let can_be_answered = |check: &Check| by_fold.iter().any(|(fold, _)| *fold == check.fold);
        let before = self.estimates(cast, checks, None)?;
        let after = self.estimates(cast, checks, Some(gap))?;
        let changed = |(place, check): (usize, &Check)| Check {
            estimate: check.estimate.changed_like(&before[place], &after[place]),
            ..*check
        };
        Ok(checks.iter().enumerate().filter(|(_, check)| can_be_answered(check)).map(changed).collect())
    }

    fn estimates(&self, cast: &Cast, checks: &[Check], gap: Option<Gap>) -> Result<Estimates> {
        // No lock is held during the work, which runs on a pool that other callers share.
        let kept = || self.estimates.lock().expect("a map's methods do not panic");
        let key = (checks[0].stratum, gap);
        if let Some(estimates) = kept().get(&key) {
            return Ok(estimates.clone());
        }
        let mut queries =
            cast.stored.cases.attributes.select(&checks.iter().map(|check| check.row).collect::<Vec<_>>());
        if let Some(gap) = gap {
            queries = cast.gaps.blanked(&queries, gap)?;
        }
        let mut estimates = vec![Estimate::default(); checks.len()];
        for (fold, inference) in self.by_fold(cast)? {
            let own: Vec<usize> = (0..checks.len()).filter(|&place| checks[place].fold == *fold).collect();
            cast.progress.expect(own.len() as u64 * inference.base().problem.size() as u64);
            let found = inference.estimates(&queries.select(&own), cast.progress)?;
            own.iter().zip(found).for_each(|(&place, estimate)| estimates[place] = estimate);
        }
        Ok(kept().entry(key).or_insert(estimates.into()).clone())
    }

    fn by_fold(&self, cast: &Cast) -> Result<&[(Option<usize>, Inference)]> {
        if let Some(by_fold) = self.by_fold.get() {
            return Ok(by_fold);
        }
        let Stored { cases, roles, .. } = cast.stored;
        let rows = cast.stored.base_rows();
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
            // The cases that a fold saw may have been taken out since.
            if places.len() > 1 {
                by_fold.push((fold, cast.inference.among(&spread_evenly(&places, PRECEDENTS))?));
            }
        }
        Ok(self.by_fold.get_or_init(|| by_fold))
    }
}
