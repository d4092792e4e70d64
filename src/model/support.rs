//! How well the cases support an answer.

use serde::Serialize;

use crate::infer::CaseBase;
use crate::learn::{Apart, spread_evenly};
use crate::lid::ClassExplanation;
use crate::measure::ONE;
use crate::score::{Neighbour, Reach};
use crate::{Progress, Result};

/// The cases whose own best matches a query's is compared with.
const SAMPLE: usize = 200;
/// The nearest cases among which such a match is sought, where groups or time rule some out.
const CANDIDATES: usize = 64;
/// The least [`Support::nearness`] for fair and for good support.
const NEARNESS: [f64; 2] = [0.1, 0.33];

/// The least share of the vote for fair and for good support.
const VOTES: [f64; 2] = [0.6, 0.85];

/// How near the cases behind an answer are, and how much they agree.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Support {
    /// The worse of what the two suggest; thin for a query that lies outside the cases.
    pub grade: Grade,
    /// The share of the cases whose own best match is no closer than the query's.
    pub nearness: f64,
    /// For numbers, how far the comparables lie from the answer on average, once adjusted for their attributes: in the
    /// target's units or, with `log_target`, as a share. For classes, the share of the weight that is against it.
    pub disagreement: f64,
}

/// A rule of thumb. It is the interval or the set that has a stated confidence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Grade {
    /// The cases are unusually far away, or at odds.
    Thin,
    /// Neither thin nor good.
    Fair,
    /// The cases are near, and agree.
    Good,
}

crate::output::display_as_serialised!(Grade);

impl Grade {
    /// By the least value for fair, and that for good.
    pub(super) fn of(value: f64, [fair, good]: [f64; 2]) -> Grade {
        match value {
            _ if value >= good => Grade::Good,
            _ if value >= fair => Grade::Fair,
            _ => Grade::Thin,
        }
    }
}

/// The similarities that some of the cases have to their best matches.
pub struct UsualMatches(Vec<f64>);

impl UsualMatches {
    /// `apart` is for the rows of the case base.
    pub fn new(base: &CaseBase, apart: &Apart, progress: &Progress) -> Result<UsualMatches> {
        let rows = &base.problem.rows;
        let sample = spread_evenly(&(0..rows.len()).collect::<Vec<_>>(), SAMPLE);
        let reach = Reach::Count(if apart.is_needed() { CANDIDATES } else { 1 });
        progress.expect((sample.len() * rows.len()) as u64);
        let lists = base.nearest(&base.own_probes(sample.iter().copied()), reach, progress)?;
        let best = |(&case, list): (&usize, &Vec<Neighbour>)| {
            let may_inform = apart.may_inform(&[rows[case]]);
            let near = list.iter().find(|near| may_inform(rows[near.case as usize])).or(list.last())?;
            Some(f64::from(near.similarity) / f64::from(ONE))
        };
        Ok(UsualMatches(sample.iter().zip(&lists).filter_map(best).collect()))
    }

    /// For a class that the nearest cases voted on.
    pub fn of_vote(&self, why: &ClassExplanation) -> Support {
        let against = why.voters.iter().filter(|voter| voter.class != why.reason.class);
        let against = against.fold(0.0, |sum, voter| sum + voter.weight);
        let at_most = if why.outside.is_empty() { Grade::of(1.0 - against, VOTES) } else { Grade::Thin };
        self.support(why.voters[0].similarity, against, at_most)
    }

    /// For a query whose best match has this `similarity`. `at_most` is the grade that all else allows.
    pub fn support(&self, similarity: f64, disagreement: f64, at_most: Grade) -> Support {
        let nearness = self.0.iter().filter(|&&usual| usual <= similarity).count() as f64 / self.0.len().max(1) as f64;
        Support { grade: Grade::of(nearness, NEARNESS).min(at_most), nearness, disagreement }
    }
}
