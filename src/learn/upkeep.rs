//! What a model remembers of the cases that were added and taken out since its training.

use serde::{Deserialize, Serialize};

use super::roles::{Role, Roles};
use crate::cases::{Cases, Column, Table, Values};
use crate::measure::MeasureFile;
use crate::output::{count, level};

/// Training is due once so many cases have come or gone, as a share of those that it learned from.
const MOST_TURNOVER: f64 = 0.5;
/// Or once so many have a symbol that it never saw, and they are this share of all.
const MANY_STRANGERS: (usize, f64) = (10, 0.02);
/// A shortfall of more standard deviations than this is not put down to chance. It is tested at every addition.
const DEVIATIONS: f64 = 3.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Upkeep {
    /// The cases of the training that are left. They come first.
    pub trained: usize,
    /// Those that are gone.
    pub removed: usize,
    /// How all the added cases fared.
    pub record: Record,
    /// The highest line or row that has named a case. None names two.
    pub last_number: f64,
    /// Each attribute's symbols, in the order in which the training saw them.
    pub symbols: Vec<Vec<String>>,
    /// Where no measure was learned, `uniform` as it was then. New cases would otherwise change its ranges.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub uniform: Option<MeasureFile>,
}

/// The answers that some cases got before they were retained.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Record {
    pub answered: usize,
    /// Those whose label lay inside its interval or set.
    pub inside: usize,
}

impl Record {
    pub fn and(self, more: Record) -> Record {
        Record {
            answered: self.answered.saturating_add(more.answered),
            inside: self.inside.saturating_add(more.inside),
        }
    }

    /// Says so if too few were inside for chance.
    pub fn shortfall(self, confidence: f64, which: &str) -> Option<String> {
        let expected = self.answered as f64 * confidence;
        let chance = DEVIATIONS * (expected * (1.0 - confidence)).sqrt() + 0.5;
        ((self.inside as f64) < expected - chance).then(|| {
            let [inside, answered] = [self.inside, self.answered].map(count);
            format!("only {inside} of {answered} {which} were inside, which is too few for {}", level(confidence))
        })
    }
}

impl Upkeep {
    /// For a model that is as it was trained. `learned` has the cases in the order in which it saw them.
    pub fn new(cases: &Cases, learned: &Table) -> Upkeep {
        let symbols = |column: &Column| match &column.values {
            Values::Symbols(symbols) => symbols.names.iter().cloned().collect(),
            Values::Numbers(_) => Vec::new(),
        };
        Upkeep {
            trained: cases.rows(),
            removed: 0,
            record: Record::default(),
            last_number: last_number(cases),
            symbols: learned.columns().iter().map(symbols).collect(),
            uniform: None,
        }
    }

    /// Each attribute's symbols at the training, if the cases have changed since.
    pub fn learned_symbols(upkeep: Option<&Upkeep>) -> &[Vec<String>] {
        upkeep.map_or(&[], |upkeep| &upkeep.symbols)
    }

    /// A case that came later is retained, whether or not it calibrates.
    pub fn role(upkeep: Option<&Upkeep>, roles: &Roles, row: usize) -> Role {
        match roles.of(row) {
            Role::Training if upkeep.is_some_and(|upkeep| row >= upkeep.trained) => Role::Retained,
            role => role,
        }
    }

    pub fn after_adding(&self, new: &Cases, record: Record) -> Upkeep {
        Upkeep { record: self.record.and(record), last_number: self.last_number.max(last_number(new)), ..self.clone() }
    }

    /// Once only these rising rows are left.
    pub fn after_removing(&self, left: &[usize]) -> Upkeep {
        let trained = left.partition_point(|&row| row < self.trained);
        Upkeep { trained, removed: self.removed.saturating_add(self.trained.saturating_sub(trained)), ..self.clone() }
    }

    /// How the `cases` have moved away from those that a measure was learned from.
    pub fn changes(&self, cases: &Cases) -> Vec<String> {
        let mut changes = Vec::new();
        let added = self.trained.min(cases.rows())..cases.rows();
        let turnover = added.len().saturating_add(self.removed);
        let learned_from = self.trained.saturating_add(self.removed);
        if turnover as f64 >= MOST_TURNOVER * learned_from as f64 {
            changes.push(format!(
                "{} cases came or went since it learned from {}",
                count(turnover),
                count(learned_from)
            ));
        }
        for (column, learned) in cases.attributes.columns().iter().zip(&self.symbols) {
            let Values::Symbols(symbols) = &column.values else { continue };
            let mut is_new = vec![true; symbols.names.len()];
            learned.iter().filter_map(|name| symbols.names.get_index_of(name)).for_each(|code| is_new[code] = false);
            let strangers = added.clone().filter(|&row| is_new.get(symbols.codes[row] as usize) == Some(&true)).count();
            if strangers >= MANY_STRANGERS.0 && strangers as f64 >= MANY_STRANGERS.1 * cases.rows() as f64 {
                changes.push(format!(
                    "{} cases have a {} that the measure does not know",
                    count(strangers),
                    column.name
                ));
            }
        }
        changes
    }
}

fn last_number(cases: &Cases) -> f64 {
    let numbers = cases.ids.numeric_labels().ok().filter(|_| cases.ids.counts_rows());
    numbers.unwrap_or_default().iter().copied().fold(0.0, f64::max)
}
