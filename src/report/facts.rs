//! What the summaries of all kinds of model have in common.

use std::collections::HashSet;

use indexmap::IndexMap;
use serde::Serialize;

use crate::cases::Cases;
use crate::measure::MeasureFile;
use crate::output::{count, percent, table};

/// The attributes that the text names; the JSON has all.
const SHOWN_WEIGHTS: usize = 15;

/// A name and a text.
pub type Fact = (&'static str, String);

#[derive(Clone, Debug, Serialize)]
pub struct Structure {
    pub groups: Option<Groups>,
    time: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Groups {
    column: String,
    pub count: usize,
}

impl Structure {
    pub fn of(cases: &Cases) -> Structure {
        let groups = cases.groups.as_ref().zip(cases.group_keys());
        let groups = groups
            .map(|(column, keys)| Groups { column: column.name.clone(), count: HashSet::<u64>::from_iter(keys).len() });
        Structure { groups, time: cases.time.clone() }
    }

    /// The queries that the confidence is for, if that is more than those drawn like the cases.
    pub fn scope(&self, calibrate_by: Option<&str>) -> Option<Fact> {
        let mut scope = Vec::new();
        scope.extend(
            self.groups.iter().map(|groups| format!("a new {}, judged from {}", groups.column, count(groups.count))),
        );
        scope.extend(self.time.iter().map(|time| format!("a later {time}")));
        scope.extend(calibrate_by.map(|column| format!("each {column}")));
        (!scope.is_empty()).then(|| ("Holds for", scope.join("; ")))
    }
}

pub fn facts_table(facts: Vec<Fact>) -> String {
    table("", "<", &facts.into_iter().map(|(name, text)| vec![name.into(), text]).collect::<Vec<_>>())
}

/// Each attribute's share of the weight.
pub fn weight_shares(measure: &MeasureFile) -> IndexMap<String, f64> {
    let total: f64 = measure.attributes.values().map(|local| local.weight).sum();
    measure.attributes.iter().map(|(name, local)| (name.clone(), local.weight / total)).collect()
}

pub fn weights_table(weights: &IndexMap<String, f64>) -> String {
    let mut weights: Vec<(&String, &f64)> = weights.iter().collect();
    weights.sort_by(|a, b| b.1.total_cmp(a.1));
    let bar = |weight: f64| "█".repeat((24.0 * weight / weights[0].1).round() as usize);
    let rows =
        weights.iter().take(SHOWN_WEIGHTS).map(|&(name, &weight)| vec![name.clone(), percent(weight), bar(weight)]);
    let text = format!("\nWeights\n{}", table("  ", "<><", &rows.collect::<Vec<_>>()));
    match weights.len().saturating_sub(SHOWN_WEIGHTS) {
        0 => text,
        more => format!("{text}  and {more} more\n"),
    }
}
