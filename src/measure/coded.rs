//! Cases as small integers: what a backend keeps while measures come and go.

use std::sync::Arc;

use super::{Measure, nearest};
use crate::cases::{Table, Values};

/// The values that an attribute's codes stand for.
#[derive(Clone, Debug)]
pub enum Levels {
    /// Rising numbers.
    Numbers(Vec<f64>),
    /// So many symbols, under their codes in the table.
    Symbols(usize),
}

impl Levels {
    /// The number of levels, which is also the code of a missing value.
    pub fn count(&self) -> usize {
        match self {
            Levels::Numbers(numbers) => numbers.len(),
            Levels::Symbols(count) => *count,
        }
    }
}

/// One attribute of [`Coded`] cases.
#[derive(Clone, Debug)]
pub struct CodedColumn {
    /// The attribute's name, for messages.
    pub name: String,
    /// What the codes stand for.
    pub levels: Levels,
    /// Each case's level, or the number of levels for a missing value.
    pub codes: Vec<u32>,
    /// Whether any value is missing.
    pub has_missing: bool,
    /// The measures' own levels, if the numbers were already moved to them.
    pub snapped_to: Option<Arc<[f64]>>,
}

/// Cases with each value replaced by its index among the attribute's levels.
#[derive(Clone, Debug)]
pub struct Coded {
    /// The attributes, in the table's order.
    pub columns: Vec<CodedColumn>,
}

impl Coded {
    /// Codes the given rows. With `like`, numbers are first moved to that measure's levels: there are then few
    /// codes, which is faster, but only measures with the same levels can be evaluated.
    pub fn new(cases: &Table, rows: &[usize], like: Option<&Measure>) -> Coded {
        let columns = cases.columns().iter().enumerate().map(|(attribute, column)| {
            let snapped_to = like.and_then(|measure| measure.locals[attribute].levels().cloned());
            let (levels, codes) = match &column.values {
                Values::Numbers(numbers) => code_numbers(rows.iter().map(|&row| numbers[row]), snapped_to.as_deref()),
                Values::Symbols(symbols) => {
                    let count = symbols.names.len();
                    (Levels::Symbols(count), rows.iter().map(|&row| symbols.codes[row].min(count as u32)).collect())
                }
            };
            let has_missing = codes.contains(&(levels.count() as u32));
            CodedColumn { name: column.name.clone(), levels, codes, has_missing, snapped_to }
        });
        Coded { columns: columns.collect() }
    }

    /// Some of the cases, under the same codes.
    pub fn select(&self, rows: &[usize]) -> Coded {
        let select = |column: &CodedColumn| CodedColumn {
            name: column.name.clone(),
            levels: column.levels.clone(),
            codes: rows.iter().map(|&row| column.codes[row]).collect(),
            has_missing: column.has_missing,
            snapped_to: column.snapped_to.clone(),
        };
        Coded { columns: self.columns.iter().map(select).collect() }
    }

    /// The number of cases.
    pub fn rows(&self) -> usize {
        self.columns[0].codes.len()
    }
}

fn code_numbers(numbers: impl Iterator<Item = f64>, snap: Option<&[f64]>) -> (Levels, Vec<u32>) {
    let snapped =
        |number: f64| snap.filter(|_| !number.is_nan()).map_or(number, |levels| levels[nearest(levels, number)]);
    let mut sorted: Vec<(i64, usize)> =
        numbers.map(|number| flipped(snapped(number).to_bits() as i64)).zip(0..).collect();
    sorted.sort_unstable_by_key(|&(key, _)| key);
    let mut levels: Vec<f64> = Vec::new();
    let mut codes = vec![u32::MAX; sorted.len()];
    for (key, case) in sorted {
        let number = f64::from_bits(flipped(key) as u64);
        if !number.is_nan() {
            if levels.last() != Some(&number) {
                levels.push(number);
            }
            codes[case] = levels.len() as u32 - 1;
        }
    }
    codes.iter_mut().for_each(|code| *code = (*code).min(levels.len() as u32));
    levels.shrink_to_fit();
    (Levels::Numbers(levels), codes)
}

/// Turns the bits of a number into an integer that sorts as `f64::total_cmp` does, and back.
fn flipped(bits: i64) -> i64 {
    if bits < 0 { bits ^ i64::MAX } else { bits }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codes_follow_the_order_of_the_numbers() {
        let numbers = [2.5, f64::NAN, 0.0, -1e300, -0.0, -3.0, 2.5, -f64::NAN];
        let (Levels::Numbers(levels), codes) = code_numbers(numbers.into_iter(), None) else { unreachable!() };
        assert_eq!(levels, [-1e300, -3.0, 0.0, 2.5]);
        assert_eq!(codes, [3, 4, 2, 0, 2, 1, 3, 4]);
    }
}
