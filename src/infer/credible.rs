//! Credible case-based inference: a label lies within every case's radius of that case's label.

use super::{CaseBase, Estimate};
use crate::cases::Table;
use crate::error::refuse;
use crate::score::{ErrorFunction, Probes, Scorer, Wanted};
use crate::{Progress, Result};

/// A case base with its similarity profile.
pub struct Credible {
    pub base: CaseBase,
    /// In label steps; 0 for an empty bin.
    radii: Vec<u32>,
    /// How far calibration moves the lower and the upper end before any margin.
    pub trim: [f64; 2],
}

impl Credible {
    /// Finds the profile of the cases.
    pub fn fit(mut base: CaseBase) -> Result<Credible> {
        let (measures, wanted) = (std::slice::from_ref(&*base.fixed), Wanted::of(&[ErrorFunction::Str]));
        let summaries = base.scorer.summarise(measures, wanted, &Progress::default())?;
        let radii = summaries[0].radii.iter().map(|radius| radius.unwrap_or(0)).collect();
        Ok(Credible { radii, base, trim: [0.0; 2] })
    }

    /// Draws each end in until it would miss its half of the cases that may be missed. A radius is a maximum, so one
    /// outlier pushes one end far out, and a margin, which moves both ends alike, could not undo that.
    pub fn trimmed(mut self, confidence: f64) -> Credible {
        let (problem, fixed) = (&self.base.problem, &self.base.fixed);
        let queries = Probes::of_cases(problem, fixed, 0..problem.size());
        let sets =
            self.base.scorer.credible_sets(fixed, &self.radii, &queries, &Progress::default()).expect("not stopped");
        let missed = ((1.0 - confidence) / 2.0 * sets.len() as f64) as usize;
        self.trim = [0, 1].map(|end| {
            let mut slack: Vec<i64> =
                sets.iter().zip(&problem.ranks.labels).map(|(set, &label)| i64::from(label) - set[end]).collect();
            problem.grid.length(*slack.select_nth_unstable_by_key(missed, |slack| slack.abs()).1 as f64)
        });
        self
    }

    /// Takes a profile that [`Credible::radii`] gave.
    pub fn with_radii(base: CaseBase, radii: &[f64], trim: [f64; 2]) -> Result<Credible> {
        let (problem, step) = (&base.problem, base.problem.grid.length(1.0));
        let steps: Vec<f64> = radii.iter().map(|radius| (radius / step).round()).collect();
        if steps.len() != problem.bins.count()
            || steps.iter().any(|steps| !(0.0..=problem.ranks.span().into()).contains(steps))
        {
            refuse!("its radii do not fit its bins and labels");
        }
        Ok(Credible { radii: steps.iter().map(|&steps| steps as u32).collect(), base, trim })
    }

    /// Each bin's radius, in the units of the working labels.
    pub fn radii(&self) -> Vec<f64> {
        self.radii.iter().map(|&radius| self.base.problem.grid.length(radius.into())).collect()
    }

    /// Each query's credible set; its ends cross if it is empty.
    pub fn estimates(&self, queries: &Table) -> Vec<Estimate> {
        let sets = self
            .base
            .scorer
            .credible_sets(
                &self.base.fixed,
                &self.radii,
                &Probes::outside(self.base.probes(queries)),
                &Progress::default(),
            )
            .expect("not stopped");
        let estimate = |(set, offset): ([i64; 2], f64)| {
            let [lower, upper] = [0, 1].map(|end| self.base.problem.grid.value(set[end]) + offset + self.trim[end]);
            Estimate { lower, upper, below: 1.0, above: 1.0 }
        };
        sets.into_iter().zip(self.base.offsets(queries)).map(estimate).collect()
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
