//! The one form that tables and nested cases take inside a classifier: each problem is a sorted list of atoms.
//!
//! An atom is one value of one feature. Atoms are numbered feature by feature, symbols by name and numbers by size,
//! so no order depends on which cases were present or on where they stood in their file.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::term::{Test, Wording};
use crate::Result;
use crate::cases::{Column, FeatureValues, Table, Values};
use crate::error::refuse;
use crate::output::quoted;

/// The code of a cell that has no value.
pub(super) const UNKNOWN: u32 = u32::MAX;

/// An attribute of a table, or a path into nested cases.
#[derive(Debug)]
pub(super) struct Feature {
    pub name: String,
    /// The cases' symbols, sorted; `None` for a numeric feature.
    pub symbols: Option<Vec<String>>,
    pub wording: Arc<Wording>,
}

impl Feature {
    pub fn code(&self, symbol: &str) -> Option<u32> {
        Some(self.symbols.as_ref()?.binary_search_by(|known| known.as_str().cmp(symbol)).ok()? as u32)
    }
}

/// Finds a feature by its name, and by whether it is symbolic.
pub(super) fn index_by_name(features: &[Feature]) -> HashMap<(&str, bool), u32> {
    features.iter().zip(0..).map(|(feature, index)| ((&*feature.name, feature.symbols.is_some()), index)).collect()
}

/// One column as codes that count from 0.
#[derive(Default)]
pub(super) struct Coded<'a> {
    pub codes: Vec<u32>,
    /// The number that each code stands for; NaN for symbols.
    pub numbers: Vec<f64>,
    owners: Option<&'a [u32]>,
}

impl<'a> Coded<'a> {
    /// Symbols that `feature` does not know share one code after its own.
    pub fn new(column: &Column, owners: Option<&'a [u32]>, feature: &Feature) -> Coded<'a> {
        match (&column.values, &feature.symbols) {
            (Values::Symbols(symbols), known) => {
                let other = known.as_ref().map_or(0, Vec::len);
                let ours: Vec<_> =
                    symbols.names.iter().map(|name| feature.code(name).unwrap_or(other as u32)).collect();
                let codes = symbols.codes.iter().map(|&code| *ours.get(code as usize).unwrap_or(&UNKNOWN)).collect();
                Coded { codes, numbers: vec![f64::NAN; other + 1], owners }
            }
            (Values::Numbers(_), Some(_)) => {
                // Joined to symbols, numbers become symbols.
                Coded::new(&column.followed_by(&[&Column::symbols("", [])]), owners, feature)
            }
            (Values::Numbers(cells), None) => {
                // Adding zero turns -0 into 0, which `total_cmp` would tell apart.
                let known = cells.iter().map(|number| number + 0.0).zip(0u32..).filter(|cell| !cell.0.is_nan());
                let mut sorted: Vec<_> = known.collect();
                sorted.sort_unstable_by(|one, other| one.0.total_cmp(&other.0));
                let (mut codes, mut numbers) = (vec![UNKNOWN; cells.len()], Vec::new());
                for equal in sorted.chunk_by(|one, other| one.0 == other.0) {
                    equal.iter().for_each(|&(_, cell)| codes[cell as usize] = numbers.len() as u32);
                    numbers.push(equal[0].0);
                }
                Coded { codes, numbers, owners }
            }
        }
    }

    fn for_each_known(&self, mut visit: impl FnMut(usize, u32)) {
        for (cell, &code) in self.codes.iter().enumerate().filter(|&(_, &code)| code != UNKNOWN) {
            visit(self.owners.map_or(cell, |owners| owners[cell] as usize), code);
        }
    }
}

/// The feature that a column of cases makes.
pub(super) fn feature_of(column: &Column, owners: Option<&[u32]>) -> Feature {
    let symbols = match &column.values {
        Values::Numbers(_) => None,
        Values::Symbols(symbols) => {
            let mut names: Vec<_> = symbols.names.iter().cloned().collect();
            names.sort_unstable();
            Some(names)
        }
    };
    let holds_sets = owners.is_some_and(|owners| !owners.is_sorted_by(|one, next| one < next));
    Feature { name: column.name.clone(), symbols, wording: Arc::new(Wording { holds_sets, scale: column.select(&[]) }) }
}

/// Cases or queries as lists of atoms.
#[derive(Debug)]
pub(super) struct Descriptions {
    pub features: Arc<[Feature]>,
    /// Each feature's first atom, and then the number of atoms.
    first_atoms: Vec<u32>,
    /// The number that each atom stands for.
    numbers: Vec<f64>,
    /// Where each row's atoms lie in `atoms`.
    spans: Vec<Range<usize>>,
    atoms: Vec<u32>,
}

impl Descriptions {
    pub fn of_cases(cases: &Table) -> Descriptions {
        let columns: Vec<_> = cases.features().collect();
        let features: Arc<[_]> = columns.iter().map(|&(column, owners)| feature_of(column, owners)).collect();
        Descriptions::new(features, cases.rows(), columns.into_iter().map(Some).collect())
    }

    /// Matches the queries' features and symbols with those of the cases by name.
    pub fn of_queries(features: &Arc<[Feature]>, queries: &Table) -> Result<Descriptions> {
        let index = index_by_name(features);
        let mut columns: Vec<Option<(&Column, _)>> = vec![None; features.len()];
        let mut stray = None;
        for (column, owners) in queries.features() {
            let [numeric, symbolic] = [false, true].map(|symbolic| index.get(&(column.name.as_str(), symbolic)));
            match (&column.values, numeric, symbolic) {
                (Values::Symbols(_), _, Some(&feature)) | (Values::Numbers(_), Some(&feature), _) => {
                    columns[feature as usize] = Some((column, owners));
                }
                (Values::Numbers(_), None, Some(&feature)) if owners.is_none() => {
                    columns[feature as usize] = Some((column, owners))
                }
                (Values::Numbers(_), None, Some(_)) => {}
                (Values::Symbols(symbols), Some(_), None) => {
                    // A path may well lead to a symbol in one case and to a number in another; a column may not.
                    let is_wrong = |word: &&String| owners.is_none() || word.parse::<f64>().is_ok();
                    if let Some(word) = symbols.names.iter().find(is_wrong) {
                        refuse!(
                            "{} is a number in the cases, but a query has the text {}",
                            quoted(&column.name),
                            quoted(word)
                        );
                    }
                }
                (_, None, None) => stray = stray.or(Some(&column.name)),
            }
        }
        if let (Some(stray), Some(first), true) = (stray, features.first(), columns.iter().all(Option::is_none)) {
            let (theirs, ours) = (quoted(stray), quoted(&first.name));
            refuse!("the queries share no feature with the cases: they have {theirs}, and the cases {ours}");
        }
        Ok(Descriptions::new(features.clone(), queries.rows(), columns))
    }

    fn new(features: Arc<[Feature]>, rows: usize, columns: Vec<Option<FeatureValues>>) -> Descriptions {
        let code = |(column, feature): (Option<_>, _)| {
            column.map(|(column, owners)| Coded::new(column, owners, feature)).unwrap_or_default()
        };
        let columns: Vec<Coded> = columns.into_par_iter().zip(&features[..]).map(code).collect();

        let mut lengths = vec![0; rows];
        columns.iter().for_each(|column| column.for_each_known(|row, _| lengths[row] += 1));
        let mut total = 0;
        let mut spans = Vec::with_capacity(rows);
        for length in lengths {
            spans.push(total..total);
            total += length;
        }

        let (mut atoms, mut numbers, mut first_atoms) = (vec![0; total], Vec::new(), vec![0]);
        for column in &columns {
            let first = numbers.len() as u32;
            column.for_each_known(|row, code| {
                atoms[spans[row].end] = first + code;
                spans[row].end += 1;
            });
            numbers.extend(&column.numbers);
            first_atoms.push(numbers.len() as u32);
        }
        if columns.iter().any(|column| column.owners.is_some()) {
            for span in &mut spans {
                let mut set = atoms[span.clone()].to_vec();
                set.sort_unstable();
                set.dedup();
                span.end = span.start + set.len();
                atoms[span.clone()].copy_from_slice(&set);
            }
        }
        Descriptions { features, first_atoms, numbers, spans, atoms }
    }

    pub fn rows(&self) -> usize {
        self.spans.len()
    }

    pub fn row(&self, row: u32) -> &[u32] {
        &self.atoms[self.spans[row as usize].clone()]
    }

    pub fn atoms_of(&self, feature: u32) -> Range<u32> {
        self.first_atoms[feature as usize]..self.first_atoms[feature as usize + 1]
    }

    /// The feature of each atom.
    pub fn features_by_atom(&self) -> Vec<u32> {
        (0..self.features.len() as u32).flat_map(|feature| self.atoms_of(feature).map(move |_| feature)).collect()
    }

    pub fn number(&self, atom: u32) -> f64 {
        self.numbers[atom as usize]
    }

    /// What one row has for one feature.
    #[inline]
    pub fn values(&self, row: u32, feature: u32) -> RowValues<'_> {
        let (all, range) = (self.row(row), self.atoms_of(feature));
        // In a row of a table with nothing missing, the feature's one atom stands at the feature's own index.
        let guess = feature as usize;
        let is_start =
            all.get(guess).is_some_and(|&atom| atom >= range.start) && (guess == 0 || all[guess - 1] < range.start);
        let rest = &all[if is_start { guess } else { all.partition_point(|&atom| atom < range.start) }..];
        let length = rest.iter().take_while(|&&atom| atom < range.end).count();
        RowValues { atoms: &rest[..length], first_atom: range.start, numbers: &self.numbers }
    }
}

/// The values that one row has for one feature: none if it is unknown, several if it is a set.
#[derive(Clone, Copy)]
pub(super) struct RowValues<'a> {
    pub atoms: &'a [u32],
    first_atom: u32,
    numbers: &'a [f64],
}

impl RowValues<'_> {
    pub fn symbols(&self) -> impl Iterator<Item = u32> {
        self.atoms.iter().map(|atom| atom - self.first_atom)
    }

    /// The smallest and the largest number.
    #[inline]
    pub fn extremes(&self) -> Option<(f64, f64)> {
        Some((self.numbers[*self.atoms.first()? as usize], self.numbers[*self.atoms.last()? as usize]))
    }

    #[inline]
    pub fn satisfy(&self, test: &Test<u32>) -> bool {
        let has = |symbol: u32| self.atoms.binary_search(&(self.first_atom + symbol)).is_ok();
        match *test {
            Test::Is(symbol) => has(symbol),
            Test::IsNot(symbol) => !self.atoms.is_empty() && !has(symbol),
            Test::AtMost(cut) => self.extremes().is_some_and(|(least, _)| least <= cut),
            Test::Above(cut) => self.extremes().is_some_and(|(_, most)| most > cut),
            Test::Between(low, high) => self.extremes().is_some_and(|(least, most)| most >= low && least <= high),
        }
    }
}
