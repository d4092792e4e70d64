//! Credible case-based inference: a label lies within every case's radius of that case's label.

use super::{CaseBase, Estimate};
use crate::cases::Table;
use crate::error::refuse;
use crate::score::{Bins, ErrorFunction, Neighbour, Problem, Reach, Wanted};
use crate::{Progress, Result};

/// In a hurry, the profile comes from so many cases, and the trim from so many.
const HURRIED_PROFILE: usize = 20_000;
const HURRIED_TRIM: usize = 2_000;

/// How many of the cases a fit may look at.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effort {
    Full,
    /// A few, spread evenly over the labels. Calibration on held-out cases keeps the confidence all the same.
    Hurried,
}

impl Effort {
    fn cases(self, all: usize, hurried: usize) -> usize {
        if self == Effort::Hurried { all.min(hurried) } else { all }
    }

    /// The pair evaluations of a profile and its trim.
    pub fn pairs(self, cases: usize) -> u64 {
        (self.cases(cases, HURRIED_PROFILE) as u64).pow(2) + self.cases(cases, HURRIED_TRIM) as u64 * cases as u64
    }
}

/// A case base with its similarity profile.
#[derive(Clone)]
pub struct Credible {
    pub base: CaseBase,
    /// In label steps; 0 for an empty bin.
    radii: Vec<u32>,
    /// How far calibration moves the lower and the upper end before any margin.
    pub trim: [f64; 2],
    /// If given, the point is the mean label of so many nearest cases, and not the centre of the set.
    pub point_cases: Option<usize>,
}

impl Credible {
    /// Finds the profile of the cases.
    pub fn fit(base: CaseBase, effort: Effort, progress: &Progress) -> Result<Credible> {
        let size = effort.cases(base.problem.size(), HURRIED_PROFILE);
        let is_whole = size == base.problem.size();
        let problem = if is_whole { base.problem.clone() } else { base.problem.sample(size, |_| 0).into() };
        let wanted = Wanted::of(&[ErrorFunction::Str]);
        let measures = std::slice::from_ref(&*base.fixed);
        let summaries = base.backend.scorer(problem, wanted, 1)?.summarise(measures, wanted, progress)?;
        let radii = summaries[0].radii.iter().map(|radius| radius.unwrap_or(0)).collect();
        Ok(Credible { radii, base, trim: [0.0; 2], point_cases: None })
    }

    /// The profile for other bins. Where each is a run of these bins, no pair is compared again.
    pub fn with_bins(&self, bins: Bins, progress: &Progress) -> Result<Credible> {
        let own: Vec<Option<u32>> = self.radii.iter().copied().map(Some).collect();
        let merged = bins.merged_radii(&self.base.problem.bins, &own);
        let base = self.base.with_bins(bins)?;
        match merged {
            Some(radii) => {
                Ok(Credible { radii: radii.into_iter().flatten().collect(), base, trim: [0.0; 2], point_cases: None })
            }
            None => Credible::fit(base, Effort::Full, progress),
        }
    }

    /// Draws each end in until it would miss its half of the cases that may be missed. A radius is a maximum, so one
    /// outlier pushes one end far out, and a margin, which moves both ends alike, could not undo that.
    pub fn trimmed(mut self, confidence: f64, effort: Effort, progress: &Progress) -> Result<Credible> {
        let CaseBase { problem, fixed, scorer, .. } = &self.base;
        let count = effort.cases(problem.size(), HURRIED_TRIM);
        let cases = (0..count).map(|step| step * problem.size() / count);
        let sets = scorer.credible_sets(fixed, &self.radii, &self.base.own_probes(cases.clone()), progress)?;
        let missed = ((1.0 - confidence) / 2.0 * sets.len() as f64) as usize;
        self.trim = [0, 1].map(|end| {
            let slack = |(set, case): (&[i64; 2], usize)| i64::from(problem.ranks.labels[case]) - set[end];
            let mut slack: Vec<i64> = sets.iter().zip(cases.clone()).map(slack).collect();
            problem.grid.length(*slack.select_nth_unstable_by_key(missed, |slack| slack.abs()).1 as f64)
        });
        Ok(self)
    }

    /// Takes a profile that [`Credible::radii`] gave.
    pub fn with_radii(base: CaseBase, radii: &[f64], trim: [f64; 2]) -> Result<Credible> {
        let problem = &base.problem;
        let step = problem.grid.length(1.0);
        let steps: Vec<f64> = radii.iter().map(|radius| (radius / step).round()).collect();
        if steps.len() != problem.bins.count()
            || steps.iter().any(|steps| !(0.0..=problem.ranks.span().into()).contains(steps))
        {
            refuse!("its radii do not fit its bins and labels");
        }
        Ok(Credible { radii: steps.iter().map(|&steps| steps as u32).collect(), base, trim, point_cases: None })
    }

    /// The same profile, with only some rows of the cases as precedents.
    pub fn among(&self, rows: &[usize]) -> Result<Credible> {
        let base = self.base.among(rows)?;
        let span = base.problem.grid.length(base.problem.ranks.span().into());
        let radii: Vec<f64> = self.radii().into_iter().map(|radius| radius.min(span)).collect();
        Credible::with_radii(base, &radii, self.trim)
    }

    /// For each query, the mean adapted label of so many nearest cases.
    pub fn mean_labels(&self, queries: &Table, count: usize, progress: &Progress) -> Result<Vec<f64>> {
        let Problem { grid, ranks, .. } = &*self.base.problem;
        let lists = self.base.nearest(&self.base.probes(queries), Reach::Count(count), progress)?;
        let residual = |near: &Neighbour| grid.value(ranks.labels[near.case as usize].into());
        let means = lists.iter().map(|list| list.iter().map(residual).sum::<f64>() / list.len() as f64);
        Ok(means.zip(self.base.known.offsets(queries)).map(|(mean, offset)| mean + offset).collect())
    }

    /// Each bin's radius, in the units of the working labels.
    pub fn radii(&self) -> Vec<f64> {
        self.radii.iter().map(|&radius| self.base.problem.grid.length(radius.into())).collect()
    }

    /// Each query's credible set; its ends cross if it is empty.
    pub fn estimates(&self, queries: &Table, progress: &Progress) -> Result<Vec<Estimate>> {
        let sets =
            self.base.scorer.credible_sets(&self.base.fixed, &self.radii, &self.base.probes(queries), progress)?;
        let estimate = |(set, offset): ([i64; 2], f64)| {
            let [lower, upper] = [0, 1].map(|end| self.base.problem.grid.value(set[end]) + offset + self.trim[end]);
            Estimate { lower, upper, below: 1.0, above: 1.0, point: None }
        };
        let mut estimates: Vec<Estimate> =
            sets.into_iter().zip(self.base.known.offsets(queries)).map(estimate).collect();
        if let Some(count) = self.point_cases {
            let means = self.mean_labels(queries, count, progress)?;
            estimates.iter_mut().zip(means).for_each(|(estimate, mean)| estimate.point = Some(mean));
        }
        Ok(estimates)
    }

    /// The cases that set the lower and the upper end for a query with these similarities. Among equals, the most
    /// similar explains best.
    pub fn bounding_cases(&self, similarities: &[u16]) -> [usize; 2] {
        let problem = &self.base.problem;
        [-1, 1].map(|side: i64| {
            let reach = |case: usize| {
                side * i64::from(problem.ranks.labels[case])
                    + i64::from(self.radii[problem.bins.of(similarities[case].into())])
            };
            let by_reach = |&case: &usize| (reach(case), std::cmp::Reverse(similarities[case]));
            (0..similarities.len()).min_by_key(by_reach).expect("there are cases")
        })
    }
}
