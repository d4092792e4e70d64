//! A classifier in a model file. Indexes are rebuilt on loading, and all that was saved is checked against the cases.

use std::borrow::Cow;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::calibration::Calibration;
use super::case_base::{CaseBase, Finding, Index};
use super::classifier::{Classifier, trial};
use super::patterns::{Patterns, steps_by_name};
use super::search::MAX_STEPS;
use super::settings::{Caching, ClassifierMethod, ClassifierSettings};
use super::solver::{AgentCases, Solver};
use super::step::Step;
use super::term::Condition;
use crate::cases::Cases;
use crate::error::refuse;
use crate::{Progress, Result};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Saved<'a, StoredCases = Cow<'a, Cases>> {
    settings: Cow<'a, ClassifierSettings>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    patterns: Option<Vec<SavedPattern>>,
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    agents: Cow<'a, [AgentCases]>,
    /// Without it, the model is calibrated when it is opened.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    calibration: Option<Cow<'a, Calibration>>,
    pub cases: StoredCases,
}

impl<'a, StoredCases> Saved<'a, StoredCases> {
    /// The same with the cases in another form, which is all that formats differ in.
    pub fn map_cases<Other>(self, change: impl FnOnce(StoredCases) -> Other) -> Saved<'a, Other> {
        let Saved { settings, patterns, agents, calibration, cases } = self;
        Saved { settings, patterns, agents, calibration, cases: change(cases) }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedPattern {
    class: String,
    endorsing: u32,
    counterexamples: u32,
    term: Vec<Condition>,
}

impl SavedPattern {
    fn new(pattern: &Finding, index: &Index) -> SavedPattern {
        SavedPattern {
            class: index.classes[pattern.class as usize].clone(),
            endorsing: pattern.endorsing,
            counterexamples: pattern.counterexamples,
            term: pattern.steps.iter().map(|step| step.named(&index.cases.features)).collect(),
        }
    }
}

impl Serialize for Classifier {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let patterns = match &self.solver {
            Solver::CachingLid(all) => Some(all.0.iter().map(|one| SavedPattern::new(one, &self.base.index)).collect()),
            _ => None,
        };
        let settings = Cow::Borrowed(&self.settings);
        let calibration = Some(Cow::Borrowed(&self.calibration));
        Saved { settings, patterns, agents: Cow::Borrowed(&self.agents), calibration, cases: &self.cases }
            .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Classifier {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Classifier, D::Error> {
        Saved::deserialize(deserializer)?.restore().map_err(serde::de::Error::custom)
    }
}

impl Saved<'_> {
    pub fn restore(self) -> Result<Classifier> {
        let Saved { settings, patterns, agents, calibration, cases } = self;
        let (settings, agents, cases) = (settings.into_owned(), agents.into_owned(), cases.into_owned());
        settings.check()?;
        let base = CaseBase::new(&cases)?;
        let solver = match (settings.method, patterns, agents.len()) {
            (ClassifierMethod::Lid, None, 0) => Solver::Lid,
            (ClassifierMethod::Antiunify, None, 0) => Solver::Antiunify,
            (ClassifierMethod::CLid, Some(saved), 0) => {
                Solver::CachingLid(restore_patterns(&base, &saved, settings.caching)?)
            }
            (ClassifierMethod::Committee, None, count) if count == settings.agents => {
                let mut rows: Vec<u32> = agents.iter().flat_map(|agent| &agent.rows).copied().collect();
                rows.sort_unstable();
                if !rows.into_iter().eq(0..cases.rows() as u32) {
                    refuse!("each case must belong to exactly one agent");
                }
                Solver::committee(&base, &agents)
            }
            (method, ..) => refuse!("the patterns or agents do not suit the method '{method}' and its settings"),
        };
        let calibration = match calibration {
            Some(calibration) => calibration.into_owned(),
            None => trial(&cases, &base, &settings, &Progress::default())?.calibration(&settings)?,
        };
        Classifier::new(settings, cases, base, (solver, agents), calibration)
    }
}

fn restore_patterns(base: &CaseBase, saved: &[SavedPattern], caching: Caching) -> Result<Patterns> {
    let steps_of = steps_by_name(&base.index.cases.features);
    let term = |(at, pattern): (usize, &SavedPattern)| match steps_of(&pattern.term) {
        Some(steps) if pattern.term.len() <= MAX_STEPS => Ok(steps),
        _ => refuse!("pattern {} is too long, or names a feature or symbol that the cases lack", at + 1),
    };
    let terms: Vec<Vec<Step>> = saved.iter().enumerate().map(term).collect::<Result<_>>()?;
    let patterns = Patterns::restore(base, &terms, caching)?;
    let differs = |(saved, found): (&SavedPattern, &Finding)| {
        (&saved.class, saved.endorsing, saved.counterexamples)
            != (&base.index.classes[found.class as usize], found.endorsing, found.counterexamples)
    };
    if let Some(at) = saved.iter().zip(patterns.0.iter().map(|found| &**found)).position(differs) {
        refuse!("the class or support of pattern {} is not what the cases give", at + 1);
    }
    Ok(patterns)
}
