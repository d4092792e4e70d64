//! Similitude terms: conjunctions of conditions, which subsume the problems that satisfy them all.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use serde::ser::SerializeStruct;
use serde::{Deserialize, Serialize, Serializer};

use super::descriptions::{Descriptions, Feature, RowValues};
use crate::cases::{Column, Table};

/// What a condition asks of a feature. An unknown value passes no test.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Test<Symbol = String> {
    /// The value, or a member of the set, is this symbol.
    Is(Symbol),
    /// The value is known, and neither it nor any member of the set is this symbol.
    IsNot(Symbol),
    /// The value, or a member of the set, is at most this.
    AtMost(f64),
    /// The value, or a member of the set, is above this.
    Above(f64),
    /// The value is in this closed range. A set needs a member at or above its start, and one at or below its end.
    Between(f64, f64),
}

impl<Symbol> Test<Symbol> {
    pub(super) fn is_symbolic(&self) -> bool {
        matches!(self, Test::Is(_) | Test::IsNot(_))
    }

    /// The same test, with its symbol spelt another way.
    pub(super) fn try_map<T, E>(&self, spell: impl FnOnce(&Symbol) -> Result<T, E>) -> Result<Test<T>, E> {
        Ok(match *self {
            Test::Is(ref symbol) => Test::Is(spell(symbol)?),
            Test::IsNot(ref symbol) => Test::IsNot(spell(symbol)?),
            Test::AtMost(cut) => Test::AtMost(cut),
            Test::Above(cut) => Test::Above(cut),
            Test::Between(low, high) => Test::Between(low, high),
        })
    }
}

/// A test of one feature.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Condition {
    /// A column's name, or a path with dots between its keys.
    pub feature: String,
    /// What is asked of it.
    #[serde(flatten)]
    pub test: Test,
    #[serde(skip)]
    wording: Option<Arc<Wording>>,
}

/// What decides how a feature's conditions read.
#[derive(Debug, PartialEq)]
pub(super) struct Wording {
    /// Whether some case has several values here.
    pub holds_sets: bool,
    /// An empty column that writes numbers as the cases did, such as dates.
    pub scale: Column,
}

impl fmt::Display for Condition {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (feature, wording) = (&self.feature, self.wording.as_ref());
        let text = |number: f64| wording.map_or_else(|| number.to_string(), |own| own.scale.number_text(number));
        let on_sets = wording.is_some_and(|own| own.holds_sets);
        let (some, is, is_not) = if on_sets { ("some ", "includes", "lacks") } else { ("", "=", "≠") };
        match self.test {
            Test::Is(ref symbol) => write!(out, "{feature} {is} {symbol}"),
            Test::IsNot(ref symbol) => write!(out, "{feature} {is_not} {symbol}"),
            Test::AtMost(cut) => write!(out, "{some}{feature} ≤ {}", text(cut)),
            Test::Above(cut) => write!(out, "{some}{feature} > {}", text(cut)),
            Test::Between(low, high) if on_sets || low > high => {
                write!(out, "some {feature} ≥ {} and some {feature} ≤ {}", text(low), text(high))
            }
            Test::Between(low, high) if low == high => write!(out, "{feature} = {}", text(low)),
            Test::Between(low, high) => write!(out, "{} ≤ {feature} ≤ {}", text(low), text(high)),
        }
    }
}

/// What a query shares with some cases. It displays as a sentence, such as `petal_width > 1.75 and colour = red`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Term {
    /// All must hold; the empty term subsumes every case.
    pub conditions: Vec<Condition>,
}

impl Term {
    /// Names the steps, less those that others imply.
    pub(super) fn new(steps: &[Step], features: &[Feature]) -> Term {
        Term { conditions: essential(steps, features).map(|step| step.named(features)).collect() }
    }
}

impl Serialize for Term {
    /// Both the sentence, as `explanation`, and its `conditions`.
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut term = serializer.serialize_struct("Term", 2)?;
        term.serialize_field("explanation", &self.to_string())?;
        term.serialize_field("conditions", &self.conditions)?;
        term.end()
    }
}

impl fmt::Display for Term {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Some((first, rest)) = self.conditions.split_first() else {
            return out.write_str("(no condition)");
        };
        write!(out, "{first}")?;
        rest.iter().try_for_each(|condition| write!(out, " and {condition}"))
    }
}

/// A condition in codes. Terms stay lists of these, in the order of the search, so that they share their beginnings.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Step {
    pub feature: u32,
    pub test: Test<u32>,
}

impl Step {
    pub fn named(&self, features: &[Feature]) -> Condition {
        let Feature { name, symbols, wording } = &features[self.feature as usize];
        let symbols = symbols.as_deref().unwrap_or_default();
        let Ok(test) = self.test.try_map(|&code| Ok::<_, std::convert::Infallible>(symbols[code as usize].clone()));
        Condition { feature: name.clone(), test, wording: Some(wording.clone()) }
    }

    fn implies(&self, other: &Step, features: &[Feature]) -> bool {
        self.feature == other.feature
            && match (self.test, other.test) {
                (Test::Is(is), Test::IsNot(not)) => is != not && !features[self.feature as usize].wording.holds_sets,
                (Test::AtMost(tight), Test::AtMost(loose)) => tight < loose,
                (Test::Above(tight), Test::Above(loose)) => tight > loose,
                _ => false,
            }
    }

    fn sort_key(&self) -> (u32, u8, f64, f64) {
        match self.test {
            Test::Is(symbol) => (self.feature, 0, symbol.into(), 0.0),
            Test::IsNot(symbol) => (self.feature, 1, symbol.into(), 0.0),
            Test::AtMost(cut) => (self.feature, 2, cut, 0.0),
            Test::Above(cut) => (self.feature, 3, cut, 0.0),
            Test::Between(low, high) => (self.feature, 4, low, high),
        }
    }
}

// No step holds a NaN.
impl Eq for Step {}

impl Ord for Step {
    fn cmp(&self, other: &Step) -> Ordering {
        self.sort_key().partial_cmp(&other.sort_key()).unwrap_or(Ordering::Equal)
    }
}

impl PartialOrd for Step {
    fn partial_cmp(&self, other: &Step) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// The steps that no later one implies. The search never adds a step that an earlier one implies.
pub(super) fn essential<'a>(steps: &'a [Step], features: &'a [Feature]) -> impl Iterator<Item = &'a Step> {
    let is_implied = |at: usize| steps[at + 1..].iter().any(|later| later.implies(&steps[at], features));
    (0..steps.len()).filter(move |&at| !is_implied(at)).map(|at| &steps[at])
}

/// The most specific term without ≠ that subsumes the query and all the given cases.
pub(super) fn anti_unifier(queries: &Descriptions, query: u32, cases: &Descriptions, rows: &[u32]) -> Vec<Step> {
    let mut steps = Vec::new();
    for (feature, described) in (0..).zip(cases.features.iter()) {
        let own = queries.values(query, feature);
        let others = || rows.iter().map(|&row| cases.values(row, feature));
        if let Some(symbols) = &described.symbols {
            let tests = own.symbols().filter(|&symbol| (symbol as usize) < symbols.len()).map(Test::Is);
            let shared = tests.filter(|test| others().all(|values| values.satisfy(test)));
            steps.extend(shared.map(|test| Step { feature, test }));
        } else {
            let widen = |(low, high): (f64, f64), values: RowValues| {
                values.extremes().map(|(least, most)| (low.min(most), high.max(least)))
            };
            let range = others().chain([own]).try_fold((f64::INFINITY, f64::NEG_INFINITY), widen);
            steps.extend(range.map(|(low, high)| Step { feature, test: Test::Between(low, high) }));
        }
    }
    steps
}

/// Gives `visit` the index of each term and what is left of `all` after `narrow` has applied its steps.
/// A beginning that neighbouring terms share is applied once, so sorted terms cost the least.
pub(super) fn narrow_by_each<'a, Set>(
    terms: impl IntoIterator<Item = &'a [Step]>,
    all: Set,
    narrow: impl Fn(&Set, &Step) -> Set,
    mut visit: impl FnMut(usize, &Set),
) {
    let (mut sets, mut previous): (_, &[Step]) = (vec![all], &[]);
    for (index, term) in terms.into_iter().enumerate() {
        let shared = term.iter().zip(previous).take_while(|(step, same)| step == same).count();
        sets.truncate(shared + 1);
        for (depth, step) in term.iter().enumerate().skip(shared) {
            sets.push(narrow(&sets[depth], step));
        }
        visit(index, &sets[term.len()]);
        previous = term;
    }
}

/// The anti-unifier of one query and some cases: the symbols that all have, and the range of each number that all know.
///
/// Columns and symbols are matched by name. The work grows with the number of `rows`, not with the tables.
pub fn shared_term(queries: &Table, query: usize, cases: &Table, rows: &[usize]) -> crate::Result<Term> {
    let cases = Descriptions::of_cases((&cases.select(rows)).into());
    let queries = Descriptions::of_queries(&cases.features, (&queries.select(&[query])).into())?;
    let rows: Vec<u32> = (0..rows.len() as u32).collect();
    Ok(Term::new(&anti_unifier(&queries, 0, &cases, &rows), &cases.features))
}
