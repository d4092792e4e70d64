//! Justification-based committees: each agent answers from its own cases, and all check its reasons against theirs.

mod agent;
mod dealing;

use std::sync::Arc;

use rayon::prelude::*;

use self::agent::{Agent, Justification};
pub(super) use self::dealing::deal;
use super::case_base::{CaseBase, Finding};
use super::decision::{Ballot, Decision, Source};
use super::descriptions::Descriptions;
use super::settings::{ClassifierSettings, Vote};

#[derive(Clone, Debug)]
pub(super) struct Committee(Vec<Agent>);

impl Committee {
    pub fn new<'a>(base: &CaseBase, hands: impl IntoIterator<Item = &'a Vec<u32>>) -> Committee {
        let own_cases = |hand: &Vec<u32>| base.subset(hand.iter().map(|&row| row as usize));
        Committee(hands.into_iter().map(own_cases).map(Agent::new).collect())
    }

    pub fn decide(&self, settings: &ClassifierSettings, queries: &Descriptions, rows: &[u32]) -> Vec<Decision> {
        let propose = |agent: &Agent| {
            let (records, places): (Vec<_>, Vec<_>) =
                agent.justify(settings.grammar(), queries, rows).into_iter().unzip();
            self.examine(records).into_iter().zip(places).collect::<Vec<_>>()
        };
        let proposals: Vec<_> = self.0.par_iter().map(propose).collect();

        let mut ballots = vec![Vec::new(); rows.len()];
        for (agent, proposals) in proposals.into_iter().enumerate() {
            for (finding, places) in proposals {
                let weight = if settings.vote == Vote::Endorsed { finding.confidence() } else { 1.0 };
                let ballot = Ballot { source: Source::Agent(agent), finding: Arc::new(finding), weight };
                places.iter().for_each(|&place| ballots[place as usize].push(ballot.clone()));
            }
        }
        let elect = |mut ballots: Vec<Ballot>| {
            // The plain vote is the baseline, so not even its ties may profit from the examination.
            if settings.vote == Vote::Endorsed {
                let merit = |ballot: &Ballot| (ballot.weight.to_bits(), ballot.finding.endorsing);
                ballots.sort_by_key(|ballot| std::cmp::Reverse(merit(ballot)));
            }
            Decision::elect(ballots)
        };
        ballots.into_iter().map(elect).collect()
    }

    /// Sums what every agent finds, the proposer included.
    fn examine(&self, records: Vec<Justification>) -> Vec<Finding> {
        let examinations: Vec<_> = self.0.par_iter().map(|agent| agent.examine(&records)).collect();
        let sum = |(at, Justification { term, class })| Finding {
            steps: term,
            class,
            endorsing: examinations.iter().map(|agent: &Vec<agent::Examination>| agent[at as usize].endorsing).sum(),
            counterexamples: examinations.iter().map(|agent| agent[at as usize].counterexamples).sum(),
            class_counts: Vec::new(),
        };
        (0u32..).zip(records).map(sum).collect()
    }
}
