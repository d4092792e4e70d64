//! All pairs of a model's cases under one measure: the extremes of each bin, which are exact, and a density.

use rayon::prelude::*;
use serde::Serialize;

use crate::infer::CaseBase;
use crate::measure::{MeasureFile, ONE};
use crate::model::Regressor;
use crate::score::Wanted;
use crate::{Progress, Result};

/// The density's most cells along the similarity, and along the distance of the labels.
const GRID: [usize; 2] = [60, 40];
/// Up to this many cases, each pair is kept as a point.
const POINTS_UP_TO: usize = 50;
/// The density comes from the rows of about this many cases, at even steps in the order of the labels.
const DENSITY_ROWS: usize = 2000;
/// The rows that each thread compares between two reports of progress.
const ROWS_AT_ONCE: usize = 128;

/// A case of a pair.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Member {
    pub id: String,
    pub label: f64,
}

/// The ordered pairs in one bin, the diagonal included. Distances are on the scale that inference works on.
#[derive(Clone, Debug, Serialize)]
pub struct BinPairs {
    pub from: f64,
    pub to: f64,
    pub pairs: u64,
    /// The greatest distance of two labels, and the least.
    pub radius: f64,
    pub gap: f64,
    /// A pair whose labels lie that radius apart, and its similarity.
    pub widest: Option<[Member; 2]>,
    pub similarity: Option<f64>,
}

pub struct Pairs {
    pub bins: Vec<BinPairs>,
    /// The range of the labels.
    pub span: f64,
    /// Each pair's similarity and solution similarity, if there are few.
    pub points: Vec<[f64; 2]>,
    /// Otherwise the pairs in each cell of the grid, with the similarity varying slowest.
    pub density: Vec<u64>,
    pub grid: [usize; 2],
    pub is_sampled: bool,
}

#[derive(Clone, Copy)]
struct Tally {
    pairs: u64,
    gap: u32,
    /// The distance, the two cases and their similarity.
    widest: Option<(u32, usize, usize, u16)>,
}

const NO_PAIRS: Tally = Tally { pairs: 0, gap: u32::MAX, widest: None };

impl Pairs {
    pub fn new(model: &Regressor, measure: &MeasureFile, progress: &Progress) -> Result<Pairs> {
        let rows = model.base_rows();
        let own = model.case_base();
        let base = CaseBase::new(own.known.clone(), measure, own.problem.bins.clone(), &own.backend)?;
        let problem = &*base.problem;
        let size = rows.len();
        let (steps, span) = (&problem.ranks.labels, problem.ranks.span().max(1));
        let bin_of: Vec<u8> = (0..=ONE).map(|similarity| problem.bins.of(similarity) as u8).collect();
        // More cells than there are distances would leave empty stripes.
        let grid = [GRID[0], GRID[1].min(span as usize + 1)];
        let stride = size.div_ceil(DENSITY_ROWS);
        let place = |similarity: u16, distance: u32| {
            [f64::from(similarity) / f64::from(ONE), problem.solution_similarity(distance)]
        };

        let of_row = |query: usize, similarities: &[u16]| {
            let pairs = || {
                similarities.iter().zip(steps).map(|(&similarity, label)| (similarity, label.abs_diff(steps[query])))
            };
            let mut tallies = vec![NO_PAIRS; problem.bins.count()];
            // Only CCBI has a profile.
            for (case, (similarity, distance)) in pairs().enumerate().take(model.profile().map_or(0, |_| size)) {
                let tally = &mut tallies[usize::from(bin_of[usize::from(similarity)])];
                (tally.pairs, tally.gap) = (tally.pairs + 1, tally.gap.min(distance));
                if tally.widest.is_none_or(|widest| distance > widest.0) {
                    tally.widest = Some((distance, query, case, similarity));
                }
            }
            let places = pairs()
                .take(if query.is_multiple_of(stride) { size } else { 0 })
                .map(|(similarity, distance)| place(similarity, distance));
            if size <= POINTS_UP_TO {
                return (tallies, places.collect(), Vec::new());
            }
            let mut density = vec![0u32; grid[0] * grid[1]];
            let cell = |share: f64, cells: usize| ((share * cells as f64) as usize).min(cells - 1);
            places.for_each(|[x, y]| density[cell(x, grid[0]) * grid[1] + cell(y, grid[1])] += 1);
            (tallies, Vec::new(), density)
        };

        let (mut tallies, mut points, mut density) =
            (vec![NO_PAIRS; problem.bins.count()], Vec::new(), vec![0; grid[0] * grid[1]]);
        progress.expect(problem.pairs());
        let mut scorer = base.backend.scorer(base.problem.clone(), Wanted::of(&[]), 0)?;
        let height = ROWS_AT_ONCE * rayon::current_num_threads();
        let mut strip = vec![0; height.min(size) * size];
        for first in (0..size).step_by(height) {
            let batch = first..size.min(first + height);
            let strip = &mut strip[..batch.len() * size];
            scorer.similarities(&base.fixed, batch.clone(), strip)?;
            let found: Vec<_> =
                strip.par_chunks(size).enumerate().map(|(row, strip)| of_row(first + row, strip)).collect();
            for (more, places, cells) in found {
                for (tally, more) in tallies.iter_mut().zip(more) {
                    let is_wider = more.widest.map(|pair| pair.0) > tally.widest.map(|pair| pair.0);
                    let widest = if is_wider { more.widest } else { tally.widest };
                    *tally = Tally { pairs: tally.pairs + more.pairs, gap: tally.gap.min(more.gap), widest };
                }
                points.extend::<Vec<_>>(places);
                density.iter_mut().zip(cells).for_each(|(sum, more)| *sum += u64::from(more));
            }
            progress.advance((batch.len() * size) as u64)?;
        }

        let targets = model.cases().target.numeric_labels()?;
        let member = |case: usize| {
            let row = rows[problem.rows[case]];
            Member { id: model.cases().ids.text(row).unwrap_or_default(), label: targets[row] }
        };
        let length = |steps: u32| problem.grid.length(steps.into());
        let bins = tallies.iter().zip(problem.bins.edges().windows(2)).map(|(tally, edges)| BinPairs {
            from: edges[0],
            to: edges[1],
            pairs: tally.pairs,
            radius: tally.widest.map_or(0.0, |pair| length(pair.0)),
            gap: tally.widest.map_or(0.0, |_| length(tally.gap)),
            widest: tally.widest.map(|(_, query, case, _)| [member(query), member(case)]),
            similarity: tally.widest.map(|(distance, .., similarity)| place(similarity, distance)[0]),
        });
        Ok(Pairs { bins: bins.collect(), span: length(span), points, density, grid, is_sampled: stride > 1 })
    }
}
