//! Terms in the codes of a classifier's features, as its searches make and use them.

use std::cmp::Ordering;

use super::descriptions::{Descriptions, Feature, RowValues};
use super::term::{Condition, Term, Test};
use crate::cases::Table;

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

impl Descriptions {
    #[inline]
    pub fn satisfies(&self, row: u32, step: &Step) -> bool {
        self.values(row, step.feature).satisfy(&step.test)
    }
}

impl Term {
    /// Names the steps, less those that others imply.
    pub(super) fn new(steps: &[Step], features: &[Feature]) -> Term {
        Term { conditions: essential(steps, features).map(|step| step.named(features)).collect() }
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
    let cases = Descriptions::of_cases(&cases.select(rows));
    let queries = Descriptions::of_queries(&cases.features, &queries.select(&[query]))?;
    let rows: Vec<u32> = (0..rows.len() as u32).collect();
    Ok(Term::new(&anti_unifier(&queries, 0, &cases, &rows), &cases.features))
}
