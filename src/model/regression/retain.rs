//! A regressor with more cases or fewer, under the measure that it has.

use super::Regressor;
use super::stored::{Fitted, Stored, tame_labels};
use crate::cases::{Cases, quantile, sorted_present};
use crate::error::refuse;
use crate::infer::{Credible, Effort, Estimate, Inference, cases_needed, stand_ins};
use crate::learn::{Record, Upkeep, all_but, in_mixed_order};
use crate::{Progress, Result};

/// Training is due once the median error of so many latest cases is so many times that of the training.
const GROWN_ERRORS: (usize, f64) = (100, 1.5);

impl Regressor {
    pub(in crate::model) fn upkeep_so_far(&self) -> Upkeep {
        self.upkeep().cloned().unwrap_or_else(|| Upkeep::new(self.cases(), &self.case_base().known.table))
    }

    /// Answers cases that have its columns, and then retains them.
    pub(in crate::model) fn followed_by(&self, new: &Cases, progress: &Progress) -> Result<(Regressor, Record)> {
        let level = self.level(None)?;
        progress.expect(self.pairs_for(new.rows()));
        let estimates = self.inference.estimates(&new.attributes, progress)?;
        let answers = self.answer(&new.attributes, &estimates, level, progress)?;
        let labelled = answers.iter().zip(new.target.numeric_labels()?);
        let inside = labelled.filter(|&((answer, _), &label)| answer.holds(label)).count();
        let record = Record { answered: new.rows(), inside };

        let first_new = self.cases().rows();
        let mut stored = self.stored.clone();
        stored.cases = stored.cases.followed_by(&[new])?;
        stored.upkeep = Some(self.upkeep_so_far().after_adding(new, record));
        if level.is_some() {
            stored.roles = stored.roles.after_adding(&stored.cases, first_new);
            let checks = stored.roles.retained.iter().filter(|&&row| row >= first_new);
            stored.estimates.extend(checks.map(|row| estimates[row - first_new]));
        }
        Ok((self.refitted(stored, progress)?, record))
    }

    /// The same with only some rising rows.
    pub(in crate::model) fn among(&self, rows: &[usize], progress: &Progress) -> Result<Regressor> {
        let mut stored = self.stored.clone();
        stored.cases = stored.cases.select(rows);
        stored.upkeep = Some(self.upkeep_so_far().after_removing(rows));
        if let Some(confidence) = self.level(None)? {
            let mut calibrating = stored.roles.calibrating().into_iter();
            stored.estimates.retain(|_| calibrating.next().is_some_and(|row| rows.binary_search(&row).is_ok()));
            stored.roles = stored.roles.after_removing(&stored.cases, rows);
            let needed = cases_needed(confidence)?;
            if stored.estimates.len() < needed {
                refuse!(
                    "the confidence needs {needed} cases to calibrate on, and {} would be left", stored.estimates.len();
                    "add new cases first, or train again"
                );
            }
        }
        self.refitted(stored, progress)
    }

    /// Finds again what follows from the cases under a given measure: the wild labels, and a profile.
    fn refitted(&self, mut stored: Stored, progress: &Progress) -> Result<Regressor> {
        let backend = &self.case_base().backend;
        let level = self.level(None)?;
        if level.is_some() {
            let Stored { cases, roles, .. } = &stored;
            let distinct = in_mixed_order(cases, &all_but(cases.rows(), &roles.copies));
            stored.stand_ins =
                stand_ins(&cases.attributes, cases.target.numeric_labels()?, &distinct, stored.log_target);
        }
        if stored.log_target && tame_labels(&stored.cases, &stored.stand_ins)?.iter().any(|&label| label <= 0.0) {
            refuse!("this model works on a log scale, so its labels must be above 0"; "correct those that are not, or train again");
        }
        let Fitted::Profile { bins, point_cases, .. } = &stored.fitted else {
            let inference = stored.inference(backend)?;
            return Regressor::new(stored, inference);
        };
        let base = stored.case_base(bins.clone(), backend)?;
        // Held-out cases can be answered again, so they keep the confidence whatever the profile.
        let held_out = stored.cases.attributes.select(&stored.roles.held_out);
        let effort = if held_out.rows() == 0 { Effort::Full } else { Effort::Hurried };
        progress.expect(effort.pairs(base.problem.size()) + self.pairs_for(held_out.rows()));
        let mut credible = Credible::fit(base, effort, progress)?;
        if let Some(confidence) = level {
            credible = credible.trimmed(confidence, effort, progress)?;
        }
        credible.point_cases = *point_cases;
        if held_out.rows() > 0 {
            stored.estimates[..held_out.rows()].copy_from_slice(&credible.estimates(&held_out, progress)?);
        }
        let inference = Inference::Credible(credible);
        stored.fitted = Fitted::of(&inference);
        Regressor::new(stored, inference)
    }

    /// How far the estimate of each case that calibrates lay from its working label. The retained ones come last.
    fn errors(&self) -> Vec<f64> {
        let labels = self.cases().target.numeric_labels().unwrap_or_default();
        let error = |(row, estimate): (usize, &Estimate)| {
            let label = self.answers.reachable(labels[row]).unwrap_or(f64::INFINITY);
            (label - estimate.point.unwrap_or(estimate.centre())).abs()
        };
        self.stored.roles.calibrating().into_iter().zip(&self.stored.estimates).map(error).collect()
    }

    /// The median of those errors, unless it is uncalibrated.
    pub(super) fn usual_error(&self) -> Option<f64> {
        median(&self.errors())
    }

    /// Says so if the latest cases were answered much worse than those of the training. Calibration makes up for
    /// that with wider intervals, so the count of labels inside does not show it.
    pub(in crate::model) fn grown_errors(&self) -> Option<String> {
        let (latest, most_growth) = GROWN_ERRORS;
        let errors = self.errors();
        let (trained, retained) = errors.split_at(errors.len() - self.stored.roles.retained.len());
        let recent = &retained[retained.len().checked_sub(latest)?..];
        let growth = median(recent)? / median(trained).filter(|&usual| usual > 0.0)?;
        (growth >= most_growth).then(|| format!("the last {latest} errors are {growth:.1} times those of the training"))
    }
}

fn median(errors: &[f64]) -> Option<f64> {
    (!errors.is_empty()).then(|| quantile(&sorted_present(errors), 0.5))
}
