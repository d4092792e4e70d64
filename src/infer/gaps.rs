//! The kinds of blanks that a query can have. Each kind gets a margin of its own, so there must be few. A symbol that
//! the model does not know says as little as a blank, and counts as one.
//!
//! ```text
//! attributes, the most important first   | 4 heavy | … 32 named … |   all others   |
//! one blank                              |    a kind for each     |
//! any other blanks                       | exactly |  by their share of the importance: up to 1, 1/2, … 1/32
//! ```

use rand::seq::SliceRandom;

use crate::Result;
use crate::cases::{Column, Table, Values};
use crate::random::stream;

const HEAVY: usize = 4;
const NAMED: usize = 32;
const MOST_HALVINGS: u32 = 5;
/// No file's cell reads like this.
const NEW_SYMBOL: &str = "\0new";

/// One kind of blanks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Gap {
    /// A bit for each rank of importance whose attribute is blank.
    ranks: u32,
    /// If other attributes are blank too, their share of the importance is at most 1, halved so many times.
    halvings: Option<u32>,
    /// Whether any of them is a new symbol, which a measure treats unlike a true blank.
    pub has_new_symbol: bool,
}

/// Each attribute with its share of the importance, the most important first.
#[derive(Clone)]
pub struct Gaps(Vec<(usize, f64)>);

impl Gaps {
    pub fn new(importances: Vec<f64>) -> Gaps {
        let mut ranked: Vec<(usize, f64)> = importances.into_iter().enumerate().collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        Gaps(ranked)
    }

    /// The kind of a row's blanks, if it has any. `new_symbols` are the attributes in which it has one.
    pub fn of(&self, table: &Table, row: usize, new_symbols: &[usize]) -> Option<Gap> {
        let is_blank =
            |attribute: usize| table.columns()[attribute].is_missing(row) || new_symbols.contains(&attribute);
        let blank: Vec<usize> = (0..self.0.len()).filter(|&rank| is_blank(self.0[rank].0)).collect();
        let exact = match blank[..] {
            [] => return None,
            [_] => NAMED,
            _ => HEAVY,
        };
        let (named, others) = blank.split_at(blank.partition_point(|&rank| rank < exact));
        let share: f64 = others.iter().map(|&rank| self.0[rank].1).sum();
        let halvings = (1..=MOST_HALVINGS).take_while(|&halvings| share <= limit(halvings)).count() as u32;
        Some(Gap {
            ranks: named.iter().map(|rank| 1 << rank).sum(),
            halvings: (!others.is_empty()).then_some(halvings),
            has_new_symbol: !new_symbols.is_empty(),
        })
    }

    /// The same rows with blanks of one kind. Where that leaves a choice, each gets other ones, and as many as it allows.
    pub fn blanked(&self, table: &Table, gap: Gap) -> Result<Table> {
        let mut columns = table.columns().to_vec();
        let hide = |column: &mut Column, row: usize| match &mut column.values {
            Values::Symbols(symbols) if gap.has_new_symbol => {
                symbols.codes[row] = symbols.names.insert_full(NEW_SYMBOL.into()).0 as u32;
            }
            _ => column.clear(row),
        };
        for row in 0..table.rows() {
            let named = self.0.iter().take(NAMED).enumerate().filter(|(rank, _)| gap.ranks >> rank & 1 == 1);
            named.for_each(|(_, &(attribute, _))| hide(&mut columns[attribute], row));
            let Some(halvings) = gap.halvings else { continue };
            let mut light: Vec<_> = self.0.iter().skip(HEAVY).collect();
            light.shuffle(&mut stream(row as u64, &[]));
            // The row's own blanks count first.
            light.sort_by_key(|(attribute, _)| !columns[*attribute].is_missing(row));
            let mut left = limit(halvings);
            for &(attribute, share) in light {
                if share <= left {
                    left -= share;
                    hide(&mut columns[attribute], row);
                }
            }
        }
        Table::new(columns)
    }
}

fn limit(halvings: u32) -> f64 {
    1.0 / f64::from(1u32 << halvings)
}
