//! The four methods behind one interface, for a whole classifier and for a fold.

use std::collections::HashMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::antiunify;
use super::case_base::{CaseBase, Finding};
use super::committee::{Committee, deal};
use super::decision::{Decision, Source};
use super::descriptions::Descriptions;
use super::patterns::Patterns;
use super::search::solve;
use super::settings::{ClassifierMethod, ClassifierSettings};
use crate::{Progress, Result};

/// What a method keeps besides the cases.
#[derive(Clone, Debug)]
pub(super) enum Solver {
    Lid,
    CachingLid(Patterns),
    Antiunify,
    Committee(Committee),
}

impl Solver {
    /// Also gives the agents that the cases were dealt to.
    pub fn train(
        base: &CaseBase,
        settings: &ClassifierSettings,
        progress: &Progress,
    ) -> Result<(Solver, Vec<AgentCases>)> {
        Ok(match settings.method {
            ClassifierMethod::Lid => (Solver::Lid, Vec::new()),
            ClassifierMethod::CLid => (Solver::CachingLid(Patterns::learn(base, settings, progress)?), Vec::new()),
            ClassifierMethod::Antiunify => (Solver::Antiunify, Vec::new()),
            ClassifierMethod::Committee => {
                let named = |(rows, number)| AgentCases { name: format!("agent {number}"), rows };
                let agents: Vec<_> = deal(base, settings).into_iter().zip(1..).map(named).collect();
                (Solver::committee(base, &agents), agents)
            }
        })
    }

    pub fn committee(base: &CaseBase, agents: &[AgentCases]) -> Solver {
        Solver::Committee(Committee::new(base, agents.iter().map(|agent| &agent.rows)))
    }

    pub fn decide(
        &self,
        base: &CaseBase,
        settings: &ClassifierSettings,
        queries: &Descriptions,
        rows: &[u32],
    ) -> Vec<Decision> {
        match self {
            Solver::Lid if settings.grammar().min_support > 1 => {
                let mut shortened = HashMap::new();
                let decide = |whole: Arc<Finding>| {
                    let short =
                        shortened.entry(Arc::as_ptr(&whole)).or_insert_with(|| Arc::new(base.shortened(&whole)));
                    Decision { whole: Some(whole), ..Decision::alone(Source::Lid, short.clone()) }
                };
                solve(base, settings.grammar(), queries, rows).into_iter().map(decide).collect()
            }
            Solver::Lid => {
                let findings = solve(base, settings.grammar(), queries, rows).into_iter();
                findings.map(|finding| Decision::alone(Source::Lid, finding)).collect()
            }
            Solver::CachingLid(patterns) => patterns.decide(base, settings, queries, rows),
            Solver::Antiunify => antiunify::decide(base, settings.shortlist, queries, rows),
            Solver::Committee(committee) => committee.decide(settings, queries, rows),
        }
    }
}

/// The cases of one agent of a committee.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AgentCases {
    /// What the agent is called.
    pub name: String,
    /// Its rows of the classifier's cases.
    pub rows: Vec<u32>,
}
