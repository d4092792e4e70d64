//! The confidence and the width within parts of the cases. The promise is for all of them, and may be thin in a part.

use std::collections::HashSet;

use indexmap::IndexMap;
use serde::Serialize;

use super::statistics::{mean, share_interval};
use crate::cases::{Cases, Column, Values};
use crate::model::{Prediction, RegressionSettings};

/// So many of the heaviest attributes that have symbols are shown.
const ATTRIBUTES: usize = 3;
/// Numbers count as symbols if they are no more than this.
const FEW_NUMBERS: usize = 8;
/// The rarer symbols share one part.
const MOST_SYMBOLS: usize = 12;
const PERIODS: usize = 5;

/// A case's row, and an answer that did not see its label.
pub type Tested<'a> = (usize, &'a Prediction);

/// How some intervals did.
#[derive(Clone, Debug, Serialize)]
pub struct Held {
    /// The different cases that were answered.
    pub cases: usize,
    /// The share of the labels that they held.
    pub observed: f64,
    /// Wilson's 95% interval for that share. The cases of a group count as one.
    pub interval: [f64; 2],
    /// Their mean width.
    pub mean_width: f64,
}

impl Held {
    pub(crate) fn of(cases: &Cases, answers: &[Tested]) -> Held {
        let labels = cases.target.numeric_labels().unwrap_or_default();
        let rows: HashSet<usize> = answers.iter().map(|&(row, _)| row).collect();
        let groups =
            cases.groups.as_ref().map(|groups| rows.iter().copied().map(groups.keys()).collect::<HashSet<_>>());
        let observed = mean(answers.iter().map(|(row, answer)| f64::from(answer.holds(labels[*row]))));
        Held {
            cases: rows.len(),
            observed,
            interval: share_interval(observed, groups.map_or(rows.len(), |groups| groups.len())),
            mean_width: mean(
                answers.iter().filter_map(|(_, answer)| answer.interval).map(|[lower, upper]| upper - lower),
            ),
        }
    }
}

/// The cases with one symbol, or those of one period.
#[derive(Clone, Debug, Serialize)]
pub struct Slice {
    /// The symbol or the period, in words.
    pub value: String,
    /// How their intervals did.
    #[serde(flatten)]
    pub held: Held,
    /// Whether they held less than was promised, by more than chance explains.
    pub thin: bool,
}

/// How intervals did for each value of one attribute.
#[derive(Clone, Debug, Serialize)]
pub struct Breakdown {
    /// The attribute's name.
    pub attribute: String,
    /// Its symbols, the commonest first, or periods in their order.
    pub slices: Vec<Slice>,
}

type Parts<'a> = Vec<(String, Vec<Tested<'a>>)>;

/// The breakdowns by time, by `calibrate_by`, and by the attributes with symbols that have the most `weights`.
pub fn breakdowns(cases: &Cases, answers: &[Tested], weights: &[f64], settings: &RegressionSettings) -> Vec<Breakdown> {
    let columns = cases.attributes.columns();
    let mut ranked: Vec<usize> = (0..columns.len()).collect();
    ranked.sort_by(|&a, &b| weights[b].total_cmp(&weights[a]));
    let given = settings.calibrate_by.iter().filter_map(|name| cases.attribute("calibrate_by", name).ok());
    let heavy = ranked.into_iter().filter(|&attribute| has_symbols(&columns[attribute])).take(ATTRIBUTES);

    let mut parts: IndexMap<&str, Parts> = IndexMap::new();
    parts.extend(cases.time_column().map(|time| (time.name.as_str(), periods(time, answers))));
    for column in given.chain(heavy).map(|attribute| &columns[attribute]) {
        parts.entry(&column.name).or_insert_with(|| symbols(column, answers));
    }
    let slice = |(value, answers): (String, Vec<Tested>)| {
        let held = Held::of(cases, &answers);
        Slice { value, thin: !settings.uncalibrated && held.interval[1] < settings.confidence, held }
    };
    let breakdown = |(name, parts): (&str, Parts)| Breakdown {
        attribute: name.into(),
        slices: parts.into_iter().map(slice).collect(),
    };
    parts.into_iter().filter(|(_, parts)| !parts.is_empty()).map(breakdown).collect()
}

fn has_symbols(column: &Column) -> bool {
    let mut seen = HashSet::new();
    let distinct = (0..column.rows()).map(column.keys()).filter(|&key| seen.insert(key)).take(FEW_NUMBERS + 1).count();
    distinct > 1 && (distinct <= FEW_NUMBERS || matches!(column.values, Values::Symbols(_)))
}

fn symbols<'a>(column: &Column, answers: &[Tested<'a>]) -> Parts<'a> {
    let mut by_symbol: IndexMap<String, Vec<Tested>> = IndexMap::new();
    for &answer in answers {
        by_symbol.entry(column.text(answer.0).unwrap_or_else(|| "(blank)".into())).or_default().push(answer);
    }
    let mut parts: Parts = by_symbol.into_iter().collect();
    parts.sort_by(|a, b| b.1.len().cmp(&a.1.len()).then_with(|| a.0.cmp(&b.0)));
    if parts.len() > MOST_SYMBOLS + 1 {
        let rare = parts.split_off(MOST_SYMBOLS);
        parts.push((format!("({} others)", rare.len()), rare.into_iter().flat_map(|(_, answers)| answers).collect()));
    }
    parts
}

/// Periods of about one size, in none of which a moment is divided.
fn periods<'a>(time: &Column, answers: &[Tested<'a>]) -> Parts<'a> {
    let times = time.numeric_labels().unwrap_or_default();
    let mut answers = answers.to_vec();
    answers.sort_by(|a, b| times[a.0].total_cmp(&times[b.0]));
    let period_of =
        |answer: &Tested| answers.partition_point(|other| times[other.0] < times[answer.0]) * PERIODS / answers.len();
    let named = |period: &[Tested<'a>]| {
        let [first, last] = [0, period.len() - 1].map(|place| time.number_text(times[period[place].0]));
        (if first == last { first } else { format!("{first} to {last}") }, period.to_vec())
    };
    answers.chunk_by(|a, b| period_of(a) == period_of(b)).map(named).collect()
}
