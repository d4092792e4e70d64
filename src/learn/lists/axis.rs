//! Every learned function of an attribute is a list of heights, one for each *slot* of the attribute's axis.
//!
//! ```text
//! slot      0        1         2        3
//! numbers   knot 0   knot 1    knot 2   blank      A number's *place* is its slot plus the share of
//! symbols   "red"    "green"   other    blank      the way to the next knot. Other places are whole.
//! ```

use serde::{Deserialize, Serialize};

use crate::cases::{Column, Table, Values, quantile, sorted_present};

/// The place of each row, attribute by attribute.
pub type Places = Vec<Vec<f32>>;
/// The rows at each slot, attribute by attribute.
pub type Masses = Vec<Vec<f32>>;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub enum Axis {
    Knots(Vec<f64>),
    /// The number of symbols that the cases have.
    Symbols(usize),
}

impl Axis {
    pub fn new(column: &Column) -> Axis {
        match &column.values {
            Values::Numbers(numbers) => Axis::of_numbers(numbers),
            Values::Symbols(symbols) => Axis::Symbols(symbols.names.len()),
        }
    }

    /// Knots at quantiles, which lie closer in the tails. A few distinct values get a knot each.
    pub fn of_numbers(numbers: &[f64]) -> Axis {
        let pieces = (libm::cbrt(numbers.len() as f64) as usize).clamp(2, 40);
        let sorted = sorted_present(numbers);
        let mut knots = sorted.clone();
        knots.dedup();
        if knots.len() > pieces + 1 {
            let shares = (0..=pieces).map(|knot| knot as f64 / pieces as f64);
            knots = shares.map(|share| quantile(&sorted, share * share * (3.0 - 2.0 * share))).collect();
            knots.dedup();
        }
        Axis::Knots(knots)
    }

    /// The last slot.
    pub fn blank(&self) -> usize {
        match self {
            Axis::Knots(knots) => knots.len(),
            Axis::Symbols(count) => count + 1,
        }
    }

    /// Whether stored axes can be those of a table.
    pub fn all_fit(axes: &[Axis], table: &Table) -> bool {
        axes.len() == table.columns().len() && axes.iter().zip(table.columns()).all(|(axis, column)| axis.fits(column))
    }

    fn fits(&self, column: &Column) -> bool {
        match (self, &column.values) {
            (Axis::Knots(knots), Values::Numbers(_)) => knots.is_sorted_by(|a, b| a < b),
            (Axis::Symbols(count), Values::Symbols(symbols)) => *count <= symbols.names.len(),
            _ => false,
        }
    }

    /// The place of each cell of a column. `known` is the column that this axis was made for, after whose
    /// symbols those of later cases may follow.
    fn places(&self, known: &Column, column: &Column) -> Vec<f32> {
        match (&known.values, &column.values) {
            (Values::Symbols(known), Values::Symbols(asked)) => {
                let other = self.blank() - 1;
                let slot = |name| known.names.get_index_of(name).map_or(other, |code| code.min(other)) as f32;
                let slots: Vec<f32> = asked.names.iter().map(slot).collect();
                asked
                    .codes
                    .iter()
                    .map(|&code| slots.get(code as usize).copied().unwrap_or(self.blank() as f32))
                    .collect()
            }
            (_, Values::Numbers(numbers)) => numbers.iter().map(|&number| self.place(number)).collect(),
            _ => vec![self.blank() as f32; column.rows()],
        }
    }

    pub fn place(&self, number: f64) -> f32 {
        match self {
            Axis::Knots(knots) if !number.is_nan() => match knots.partition_point(|&knot| knot <= number) {
                0 => 0.0,
                next if next == knots.len() => (next - 1) as f32,
                next => (next - 1) as f32 + ((number - knots[next - 1]) / (knots[next] - knots[next - 1])) as f32,
            },
            _ => self.blank() as f32,
        }
    }

    /// How many of some rows lie at each slot.
    pub fn masses(&self, places: &[f32]) -> Vec<f32> {
        let mut masses = vec![0.0; self.blank() + 1];
        places.iter().for_each(|&place| deposit(&mut masses, place, 1.0));
        masses
    }
}

/// The places of some rows, which have the columns of the `cases` that the axes were made for.
pub fn places(axes: &[Axis], cases: &Table, rows: &Table) -> Places {
    let columns = cases.columns().iter().zip(rows.columns());
    axes.iter().zip(columns).map(|(axis, (known, column))| axis.places(known, column)).collect()
}

pub fn masses_of(axes: &[Axis], places: &Places) -> Masses {
    axes.iter().zip(places).map(|(axis, places)| axis.masses(places)).collect()
}

/// The slots on either side of a place, which are the same for a whole one, and the second's share.
#[inline]
fn between(place: f32) -> (usize, usize, f32) {
    let slot = place as i32;
    let share = place - slot as f32;
    (slot as usize, slot as usize + usize::from(share > 0.0), share)
}

/// A function's height at a place.
#[inline]
pub fn read(heights: &[f32], place: f32) -> f32 {
    let (slot, next, share) = between(place);
    heights[slot] + share * (heights[next] - heights[slot])
}

/// Shares an amount out among the slots that [`read`] would use.
#[inline]
pub fn deposit(sums: &mut [f32], place: f32, amount: f32) {
    let (slot, next, share) = between(place);
    sums[slot] += amount - share * amount;
    sums[next] += share * amount;
}

pub fn pick(numbers: &[f32], rows: &[usize]) -> Vec<f32> {
    rows.iter().map(|&row| numbers[row]).collect()
}

pub fn select(places: &Places, rows: &[usize]) -> Places {
    places.iter().map(|column| pick(column, rows)).collect()
}

pub fn mean(numbers: impl ExactSizeIterator<Item = f32>) -> f32 {
    let count = numbers.len() as f64;
    (numbers.map(f64::from).sum::<f64>() / count) as f32
}

/// The mean size of some numbers, with the largest twentieth cut down so that a wild one does not count. Never 0.
pub fn typical_size(numbers: &[f32]) -> f32 {
    let mut sizes: Vec<f32> = numbers.iter().map(|number| number.abs()).collect();
    let cut = *sizes.select_nth_unstable_by((numbers.len() - 1) * 19 / 20, f32::total_cmp).1;
    let limit = if cut > 0.0 { 3.0 * cut } else { f32::MAX };
    mean(numbers.iter().map(|number| number.abs().min(limit))).max(1e-6)
}

pub fn root_mean_square(heights: &[f32], masses: &[f32]) -> f32 {
    let squares = heights.iter().zip(masses).map(|(height, mass)| height * height * mass);
    (squares.sum::<f32>() / masses.iter().sum::<f32>()).sqrt()
}

pub fn mean_heights(functions: Vec<&[f32]>) -> Vec<f32> {
    (0..functions[0].len()).map(|slot| mean(functions.iter().map(|heights| heights[slot]))).collect()
}
