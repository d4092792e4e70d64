//! The terms that a method found for one query, and the class that they elect.

use std::sync::Arc;

use serde::Serialize;

use super::case_base::Finding;
use crate::infer::{CLUES, Evidence, Odds, Priors};

/// Where a term comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Source {
    /// LID's search.
    Lid,
    /// C-LID's cache.
    Pattern,
    /// The best of the query's anti-unifiers.
    AntiUnifier,
    /// The agent with this index.
    Agent(usize),
    /// What the query shares with the cases that decided under a learned measure.
    Shared,
}

/// A finding's say in one answer.
#[derive(Clone, Debug)]
pub(super) struct Ballot {
    pub source: Source,
    pub finding: Arc<Finding>,
    pub weight: f64,
}

#[derive(Clone, Debug)]
pub(super) struct Decision {
    pub ballots: Vec<Ballot>,
    /// The ballot that explains it.
    pub chosen: usize,
    /// Whether the method leaves it open.
    pub is_ambiguous: bool,
    /// If the only term was shortened, the whole of it, which says more about the query.
    pub whole: Option<Arc<Finding>>,
}

impl Decision {
    /// What the clues are worth before any check has been seen.
    pub const FIRST_ODDS: Odds = Odds([0.5, 1.5, 0.5, 0.0, 0.0, 0.0, 0.0]);

    /// Counts at least one ballot. The earliest ballot of a leading class settles a tie, and explains the answer.
    pub fn elect(ballots: Vec<Ballot>) -> Decision {
        let mut leaders = totals(&ballots);
        let most = leaders.iter().map(|&(_, weight)| weight).fold(0.0, f64::max);
        leaders.retain(|&(_, weight)| weight == most);
        let leads = |ballot: &Ballot| leaders.iter().any(|&(class, _)| class == ballot.finding.class);
        let chosen = ballots.iter().position(leads).unwrap_or_default();
        let is_ambiguous = leaders.len() > 1 || ballots[chosen].finding.counterexamples > 0;
        Decision { ballots, chosen, is_ambiguous, whole: None }
    }

    pub fn alone(source: Source, finding: Arc<Finding>) -> Decision {
        Decision::elect(vec![Ballot { source, finding, weight: 1.0 }])
    }

    pub fn finding(&self) -> &Finding {
        &self.ballots[self.chosen].finding
    }

    fn whole_finding(&self) -> &Finding {
        self.whole.as_deref().unwrap_or(self.finding())
    }

    /// Each class's share of the vote or, where one term decides, of its discriminatory set; in the order of the classes.
    pub fn shares(&self) -> Vec<(u32, f64)> {
        let counts = &self.whole_finding().class_counts;
        let mut shares = if self.ballots.len() == 1 && !counts.is_empty() {
            counts.iter().map(|&(class, count)| (class, f64::from(count))).collect()
        } else {
            totals(&self.ballots)
        };
        let total: f64 = shares.iter().map(|(_, weight)| weight).sum();
        shares.iter_mut().for_each(|(_, weight)| *weight /= total);
        shares.sort_unstable_by_key(|&(class, _)| class);
        shares
    }

    /// The clues to how likely each class is: its share and, for the answer, how well its term is supported.
    /// `distinct` is the share of the cases that are no copies, since the checks were answered without those.
    pub fn evidence(&self, priors: &Priors, distinct: f64) -> Evidence {
        let Finding { ref steps, class: answer, endorsing, .. } = *self.whole_finding();
        let log = |count: usize| libm::log(1.0 + count as f64);
        let support = (distinct * f64::from(endorsing)).max(1.0);
        let clues = |(class, share): (u32, f64)| {
            let own = f64::from(class == answer);
            let votes = self.ballots.iter().filter(|ballot| ballot.finding.class == class).count();
            let prior = libm::log(priors[class as usize]);
            let clues: [f64; CLUES] = [
                own,
                share,
                own * libm::log(1.0 + support),
                own * log(steps.len()),
                own * prior,
                log(votes),
                own * log(self.ballots.len()),
            ];
            (class, clues.map(|clue| clue as f32))
        };
        Evidence { answer: Some(answer), clues: self.shares().into_iter().map(clues).collect() }
    }
}

/// The weight of each class that has a ballot.
fn totals(ballots: &[Ballot]) -> Vec<(u32, f64)> {
    let mut totals: Vec<(u32, f64)> = Vec::new();
    for Ballot { finding, weight, .. } in ballots {
        match totals.iter_mut().find(|(class, _)| *class == finding.class) {
            Some((_, total)) => *total += weight,
            None => totals.push((finding.class, *weight)),
        }
    }
    totals
}
