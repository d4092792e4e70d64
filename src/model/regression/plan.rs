//! Which cases each search sees, which are held back, and how long to search.

use rand::seq::SliceRandom;

use super::{RegressionMethod, RegressionSettings};
use crate::Result;
use crate::cases::Table;
use crate::error::refuse;
use crate::evolve::usual_levels;
use crate::infer::cases_needed;
use crate::random::stream;
use crate::score::Bins;

/// From this many cases, some can be spared for calibration alone, which makes its promise exact.
const PLENTIFUL: usize = 2500;
/// More held-out cases than this sharpen a margin less than they would help as cases.
const MAX_HELD_OUT: usize = 2000;
/// With fewer cases than this, a fold's measure needs all that it can get, and searches are cheap.
const FEW: usize = 500;
/// The pair evaluations of a default training with up to eight attributes: under half a minute on two cores.
const BUDGET: f64 = 3.5e11;
const MIN_GENERATIONS: usize = 8;

/// The cases of one search, as rows in rising order.
pub struct Fold {
    pub train: Vec<usize>,
    /// Cases that it never sees, on which bins and adaptation are chosen and, when cross-fitting, margins are found.
    pub validation: Vec<usize>,
}

pub struct Plan {
    /// The first gives the model's first measure.
    pub folds: Vec<Fold>,
    /// Cases that touch nothing but calibration; none when cross-fitting.
    pub held_out: Vec<usize>,
    /// Whether each fold is searched without adaptation, with it, or both.
    pub adapted: &'static [bool],
    /// The bins during evolution.
    pub bins: Bins,
    /// The most levels of a numeric attribute.
    pub levels: usize,
    pub generations: usize,
}

impl Plan {
    pub fn new(table: &Table, settings: &RegressionSettings) -> Result<Plan> {
        let (folds, held_out) = split(table.rows(), settings)?;
        let weighted = settings.method == RegressionMethod::Weighted;
        let adapted: &[bool] = match (settings.adapt, weighted) {
            (true, _) => &[true],
            (false, true) => &[false, true],
            (false, false) => &[false],
        };
        let searched = folds[0].train.len().min(settings.sample.unwrap_or(usize::MAX));
        let bins = match &settings.bins {
            Some(bins) => bins.clone(),
            None if settings.uncalibrated || weighted => Bins::default(),
            None => Bins::equal(folds[0].train.len().isqrt().clamp(4, 32))?,
        };
        // Only the very nearest cases have weight, and the more cases there are the finer their differences.
        let levels = if weighted { (folds[0].train.len() / 16).max(usual_levels(table)) } else { usual_levels(table) };
        let mut plan = Plan { folds, held_out, adapted, bins, levels, generations: 0 };
        let cost = table.columns().len().max(8) as f64 / 8.0 * if weighted { 2.0 } else { 1.0 };
        let affordable = (BUDGET / cost / plan.pairs_per_generation(settings) as f64) as usize;
        // A long search fits the noise of a few cases, above all with the weighted mean's error.
        let useful = match settings.method {
            RegressionMethod::Weighted => searched.isqrt() * 2 / 3,
            RegressionMethod::Ccbi if settings.adapt => searched.isqrt() * 3,
            RegressionMethod::Ccbi if plan.folds.len() > 1 => searched.isqrt() * 8,
            RegressionMethod::Ccbi => searched.isqrt() * 18,
        };
        plan.generations = settings.generations.unwrap_or(affordable.min(useful).max(MIN_GENERATIONS));
        Ok(plan)
    }

    pub fn pairs_per_generation(&self, settings: &RegressionSettings) -> u64 {
        let pairs = |fold: &Fold| (fold.train.len().min(settings.sample.unwrap_or(usize::MAX)) as u64).pow(2);
        self.folds.iter().map(pairs).sum::<u64>().saturating_mul((self.adapted.len() * settings.population) as u64)
    }
}

fn split(cases: usize, settings: &RegressionSettings) -> Result<(Vec<Fold>, Vec<usize>)> {
    let whole = || Fold { train: (0..cases).collect(), validation: Vec::new() };
    if settings.uncalibrated {
        return Ok((vec![whole()], Vec::new()));
    }
    let needed = cases_needed(settings.confidence)?;
    if cases < needed.max(3) {
        refuse!(
            "a confidence of {} needs at least {} cases, and there are {cases}; add cases, lower --confidence, or use \
             --uncalibrated, which promises nothing",
            settings.confidence,
            needed.max(3)
        );
    }
    let mut order: Vec<usize> = (0..cases).collect();
    order.shuffle(&mut stream(settings.seed, &[]));
    let sorted = |parts: &[&[usize]]| {
        let mut rows = parts.concat();
        rows.sort_unstable();
        rows
    };

    let held_out = (cases / 5).min(MAX_HELD_OUT).max(needed);
    if cases >= PLENTIFUL && held_out <= cases / 3 {
        let (held_out, rest) = order.split_at(held_out);
        let (validation, train) = rest.split_at((rest.len() / 7).min(MAX_HELD_OUT));
        return Ok((vec![Fold { train: sorted(&[train]), validation: sorted(&[validation]) }], sorted(&[held_out])));
    }
    let count = if cases < FEW && settings.method == RegressionMethod::Weighted { 10 } else { 5 }.min(cases);
    let folds = (0..count).map(|fold| {
        let (start, end) = (fold * cases / count, (fold + 1) * cases / count);
        Fold { train: sorted(&[&order[..start], &order[end..]]), validation: sorted(&[&order[start..end]]) }
    });
    // CCBI answers with one measure, learned from all cases; `weighted` averages those of the folds.
    let own = (settings.method == RegressionMethod::Ccbi).then(whole);
    Ok((own.into_iter().chain(folds).collect(), Vec::new()))
}
