//! What a classifier holds, for people.

use std::fmt;

use indexmap::IndexMap;
use serde::Serialize;

use super::Document;
use super::facts::{Fact, facts_table};
use super::held_out::HeldOutQuality;
use crate::lid::{Classifier, ClassifierMethod, ClassifierSettings, MinSupport, Reason};
use crate::output::{capped, count, counted, listed, percent, table};

/// The classes, terms and agents that `train` names; the JSON has all.
pub const SHOWN: usize = 20;
/// The terms in a summary.
const SUMMARY_TERMS: usize = 5;
/// The most cases whose terms are searched, evenly spread. A term with much support is reached from any such sample.
const QUERIES: usize = 5000;
/// The rows of a table that `inspect` shows.
const INSPECTED: usize = 1000;

/// What a classifier holds, as text or JSON.
#[derive(Clone, Debug, Serialize)]
pub struct ClassifierSummary<'a> {
    #[serde(flatten)]
    settings: &'a ClassifierSettings,
    target: &'a str,
    cases: usize,
    /// The cases of each class, most first.
    classes: IndexMap<&'a str, usize>,
    pub held_out: HeldOutQuality,
    /// The number of C-LID's patterns.
    patterns: Option<usize>,
    committee: Vec<AgentSummary<'a>>,
    terms: Vec<Reason<'a>>,
    /// The most rows of a table.
    #[serde(skip)]
    shown: usize,
}

#[derive(Clone, Debug, Serialize)]
struct AgentSummary<'a> {
    name: &'a str,
    cases: usize,
    classes: IndexMap<&'a str, usize>,
}

/// The cases of each class, most first.
pub fn class_sizes(classes: &[String], labels: impl Iterator<Item = u32>) -> IndexMap<&str, usize> {
    let mut sizes: IndexMap<&str, usize> = IndexMap::new();
    labels.for_each(|label| *sizes.entry(&classes[label as usize]).or_default() += 1);
    sizes.sort_by(|one, ones, other, others| (others, one).cmp(&(ones, other)));
    sizes
}

pub fn classes_table(sizes: &IndexMap<&str, usize>, most: usize) -> Vec<Vec<String>> {
    let cases: usize = sizes.values().sum();
    let rows = sizes.iter().map(|(&class, &size)| vec![class.into(), count(size), percent(size as f64 / cases as f64)]);
    capped(&["class", "cases", "share"], rows, most)
}

/// Sums up a model, with a few of its best supported terms.
pub fn summarise_classifier(model: &Classifier) -> ClassifierSummary<'_> {
    let mut summary = ClassifierSummary::new(model, SHOWN);
    summary.terms.truncate(SUMMARY_TERMS);
    summary
}

/// Sums up a model, with all its terms.
pub fn inspect_classifier(model: &Classifier) -> ClassifierSummary<'_> {
    ClassifierSummary::new(model, INSPECTED)
}

/// A method with the options that concern it, such as `c-lid (conditions equal, caching pure, reuse majority)`.
fn describe_settings(settings: &ClassifierSettings) -> String {
    let ClassifierSettings { method, conditions, caching, reuse, shortlist, agents, vote, .. } = settings;
    let conditions = match settings.min_support {
        MinSupport::Cases(support @ 2..) => format!("{conditions}, support from {support}"),
        _ => conditions.to_string(),
    };
    match method {
        ClassifierMethod::Lid => format!("{method} (conditions {conditions})"),
        ClassifierMethod::CLid => format!("{method} (conditions {conditions}, caching {caching}, reuse {reuse})"),
        ClassifierMethod::Antiunify => format!("{method} (shortlist {shortlist})"),
        ClassifierMethod::Committee => format!("{method} ({agents} agents, conditions {conditions}, vote {vote})"),
    }
}

impl<'a> ClassifierSummary<'a> {
    fn new(model: &'a Classifier, shown: usize) -> Self {
        let (settings, terms) = (model.settings(), model.terms(QUERIES));
        let agents = model.agents().iter().map(|agent| AgentSummary {
            name: &agent.name,
            cases: agent.rows.len(),
            classes: class_sizes(model.classes(), agent.rows.iter().map(|&row| model.labels()[row as usize])),
        });
        ClassifierSummary {
            settings,
            target: &model.cases().target.name,
            cases: model.cases().rows(),
            classes: class_sizes(model.classes(), model.labels().iter().copied()),
            held_out: HeldOutQuality::new(
                model.cases(),
                model.labels(),
                model.referee(),
                settings.confidence,
                model.upkeep(),
            ),
            patterns: (settings.method == ClassifierMethod::CLid).then_some(terms.len()),
            committee: agents.collect(),
            terms,
            shown,
        }
    }

    fn sentence(&self) -> String {
        let patterns = self.patterns.map(|patterns| format!(", with {}", counted(patterns, "pattern")));
        let (method, cases) = (describe_settings(self.settings), count(self.cases));
        format!("{method} for {} on {cases} cases{}", self.target, patterns.unwrap_or_default())
    }

    /// Each table that has rows, with its heading and alignment.
    fn tables(&self) -> Vec<(&'static str, &'static str, Vec<Vec<String>>)> {
        let most = self.shown;
        let agents = self.committee.iter().map(|agent| {
            let classes = agent.classes.iter().map(|(class, &size)| format!("{class} {}", count(size)));
            vec![agent.name.into(), count(agent.cases), listed(classes)]
        });
        let terms = self.terms.iter().map(|reason| {
            vec![reason.class.into(), count(reason.endorsing), count(reason.counterexamples), reason.term.to_string()]
        });
        let mut tables = vec![
            ("Classes", "<>", classes_table(&self.classes, most)),
            ("Agents", "<><", capped(&["agent", "cases", "classes"], agents, most)),
            (
                if self.patterns.is_some() {
                    "Patterns, by support"
                } else {
                    "Terms of the training cases, by support"
                },
                "<>><",
                capped(&["class", "support", "against", "term"], terms, most),
            ),
        ];
        tables.retain(|(_, _, rows)| rows.len() > 1);
        tables
    }

    /// For a page.
    pub fn document(&self) -> Document {
        let mut document = Document::new("What it holds");
        document.lead(self.sentence());
        document.facts(self.held_out.facts());
        for (heading, alignment, rows) in self.tables() {
            document.heading(heading);
            document.table(alignment, rows);
        }
        document
    }
}

impl fmt::Display for ClassifierSummary<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let facts: Vec<Fact> = [("Model", self.sentence())].into_iter().chain(self.held_out.facts()).collect();
        write!(out, "{}", facts_table(facts))?;
        let mut tables = self.tables().into_iter();
        tables.try_for_each(|(heading, alignment, rows)| write!(out, "\n{heading}\n{}", table("  ", alignment, &rows)))
    }
}
