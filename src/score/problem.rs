//! The cases, labels and bins that stay fixed while measures are scored.

use std::sync::Arc;

use rayon::prelude::*;

use super::Bins;
use super::ranks::Ranks;
use crate::Result;
use crate::cases::{FULL_LENGTH, Labels, Table};
use crate::measure::{Coded, FixedMeasure, Measure};

/// The cells of the integer forms that are held at once; a form has about one for each distinct value.
const CELLS_AT_ONCE: usize = 1 << 25;

/// Cases prepared for scoring. They are sorted by label, which every fast form of the errors relies on.
#[derive(Clone, Debug)]
pub struct Problem {
    pub cases: Arc<Coded>,
    pub ranks: Arc<Ranks>,
    pub bins: Bins,
    /// The grid of the labels, which are in the table's order there.
    pub grid: Labels,
    /// For each sorted case, its row in the table.
    pub rows: Vec<usize>,
}

impl Problem {
    /// Prepares cases for any measure or, faster, only for measures that have the `levels` of `like`.
    pub fn new(cases: &Table, labels: Labels, bins: Bins, like: Option<&Measure>) -> Problem {
        let mut keys: Vec<u64> =
            labels.steps().iter().zip(0..).map(|(&step, row)| u64::from(step) << 32 | row).collect();
        keys.sort_unstable();
        let rows: Vec<usize> = keys.into_iter().map(|key| key as u32 as usize).collect();
        let ranks = Ranks::new(rows.iter().map(|&row| labels.steps()[row]).collect()).into();
        Problem { cases: Coded::new(cases, &rows, like).into(), ranks, bins, grid: labels, rows }
    }

    /// The same cases under other bins.
    pub fn with_bins(&self, bins: Bins) -> Problem {
        Problem { bins, ..self.clone() }
    }

    /// So many of the cases, one from each of as many equal runs of the sorted labels; `pick` chooses in a run of
    /// the given length. The smallest and largest label are kept, so errors stay on the same scale.
    pub fn sample(&self, size: usize, mut pick: impl FnMut(usize) -> usize) -> Problem {
        let start = |run: usize| run * self.size() / size;
        let mut kept: Vec<usize> = (0..size).map(|run| start(run) + pick(start(run + 1) - start(run))).collect();
        (kept[0], kept[size - 1]) = (0, self.size() - 1);
        self.select(&kept)
    }

    /// The cases at some rising places, the first among them, since labels are counted from the smallest.
    pub fn select(&self, kept: &[usize]) -> Problem {
        Problem {
            cases: self.cases.select(kept).into(),
            ranks: Ranks::new(kept.iter().map(|&case| self.ranks.labels[case]).collect()).into(),
            bins: self.bins.clone(),
            grid: self.grid.clone(),
            rows: kept.iter().map(|&case| self.rows[case]).collect(),
        }
    }

    /// The number of cases.
    pub fn size(&self) -> usize {
        self.rows.len()
    }

    /// The number of ordered pairs of cases.
    pub fn pairs(&self) -> u64 {
        (self.size() as u64).pow(2)
    }

    /// How many measures to quantise and score in one batch, so that memory stays bounded.
    pub fn measures_at_once(&self) -> usize {
        (CELLS_AT_ONCE / (self.size() * self.cases.columns.len())).max(1)
    }

    /// The integer forms of measures that are bound to these cases.
    pub fn quantise(&self, measures: &[Measure]) -> Result<Vec<FixedMeasure>> {
        measures.par_iter().map(|measure| measure.quantise(&self.cases)).collect()
    }

    /// The counts that a query has in [`Scorer::tallies`](super::Scorer::tallies); none for numbers.
    pub fn tally_size(&self) -> usize {
        self.grid.solutions().map_or(0, |solutions| solutions.count() * self.bins.count())
    }

    /// The distance from the label of one case, as the query, to that of another.
    pub fn distance(&self, query: usize, case: usize) -> u32 {
        let [query, case] = [query, case].map(|place| self.ranks.labels[place]);
        match self.grid.solutions() {
            Some(solutions) => solutions.distances_from(query as usize)[case as usize],
            None => query.abs_diff(case),
        }
    }

    /// How far a distance takes the solution similarity below 1, in shares of [`Problem::full_length`].
    pub fn length(&self, distance: u32) -> u64 {
        self.grid.solutions().map_or(distance.into(), |solutions| solutions.length(distance))
    }

    pub fn full_length(&self) -> u64 {
        self.grid.solutions().map_or(self.ranks.span().max(1).into(), |_| FULL_LENGTH)
    }

    pub fn solution_similarity(&self, distance: u32) -> f64 {
        (self.full_length() - self.length(distance)) as f64 / self.full_length() as f64
    }
}
