//! An agent, and the two messages that it can send. Its cases are private to this file.

use crate::lid::case_base::CaseBase;
use crate::lid::case_set::count;
use crate::lid::descriptions::Descriptions;
use crate::lid::search::search;
use crate::lid::settings::Grammar;
use crate::lid::step::Step;

/// "The query has this class because it satisfies this term."
pub(super) struct Justification {
    pub term: Vec<Step>,
    pub class: u32,
}

/// How many of one agent's cases a justification subsumes, with its class and with another.
#[derive(Clone, Copy, Default)]
pub(super) struct Examination {
    pub endorsing: u32,
    pub counterexamples: u32,
}

#[derive(Clone, Debug)]
pub(super) struct Agent {
    cases: CaseBase,
}

impl Agent {
    pub fn new(cases: CaseBase) -> Agent {
        Agent { cases }
    }

    /// Each justification, with the places in `rows` of the queries that it answers. An agent with no case abstains.
    pub fn justify(&self, grammar: Grammar, queries: &Descriptions, rows: &[u32]) -> Vec<(Justification, Vec<u32>)> {
        let reached = search(&self.cases, grammar, queries, rows).into_iter();
        let supported = reached.filter(|(finding, _)| finding.endorsing > 0);
        supported
            .map(|(finding, places)| (Justification { term: finding.steps, class: finding.class }, places))
            .collect()
    }

    pub fn examine(&self, records: &[Justification]) -> Vec<Examination> {
        let mut examinations = vec![Examination::default(); records.len()];
        self.cases.for_each_subsumed(records.iter().map(|record| record.term.as_slice()), |at, set| {
            let endorsing = set.count_of(records[at].class);
            examinations[at] = Examination { endorsing, counterexamples: count(set.chunks()) - endorsing };
        });
        examinations
    }
}
