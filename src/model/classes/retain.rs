//! A learned classifier with more cases or fewer, under the measure that it has.

use super::classifier::LearnedClassifier;
use super::stored::{FittedClasses, StoredClasses};
use crate::cases::Cases;
use crate::error::refuse;
use crate::infer::{CredibleClasses, Effort};
use crate::learn::lists::Classes;
use crate::learn::{Record, Upkeep};
use crate::lid::classes_of;
use crate::{Progress, Result};

impl LearnedClassifier {
    pub(in crate::model) fn upkeep_so_far(&self) -> Upkeep {
        self.upkeep().cloned().unwrap_or_else(|| Upkeep::new(self.cases(), &self.case_base().known.table))
    }

    /// Answers cases that have its columns, and then retains them.
    pub(in crate::model) fn followed_by(
        &self,
        new: &Cases,
        progress: &Progress,
    ) -> Result<(LearnedClassifier, Record)> {
        let verdicts = self.verdicts(&new.attributes, None, progress)?;
        let first_new = self.cases().rows();
        let mut stored = self.stored.clone();
        stored.cases = stored.cases.followed_by(&[new])?;
        stored.roles = stored.roles.after_adding(&stored.cases, first_new);
        let record = stored.calibration.retain(&stored.roles, first_new, &verdicts, &new.target, self.classes());
        stored.upkeep = Some(self.upkeep_so_far().after_adding(new, record));
        Ok((self.refitted(stored, progress)?, record))
    }

    /// The same with only some rising rows.
    pub(in crate::model) fn among(&self, rows: &[usize], progress: &Progress) -> Result<LearnedClassifier> {
        let mut stored = self.stored.clone();
        stored.cases = stored.cases.select(rows);
        stored.roles = stored.roles.after_removing(&stored.cases, rows);
        stored.calibration.keep(rows);
        stored.upkeep = Some(self.upkeep_so_far().after_removing(rows));
        self.refitted(stored, progress)
    }

    /// A class may have come or gone, and a profile must hold for the cases that there are now.
    fn refitted(&self, mut stored: StoredClasses, progress: &Progress) -> Result<LearnedClassifier> {
        let backend = &self.case_base().backend;
        let (names, labels) = classes_of(&stored.cases.target);
        let rows = || stored.roles.precedents(&stored.cases, None);
        stored.fitted = match &stored.fitted {
            FittedClasses::Weighted(_) if names == self.classes() => return LearnedClassifier::new(stored, backend),
            FittedClasses::Weighted(fit) => {
                LearnedClassifier::check_cases(&stored.cases)?;
                let rows = rows();
                let classes = Classes { labels, count: names.len() }.select(&rows);
                FittedClasses::Weighted(fit.for_classes(&stored.attributes_of(&rows), &classes).into())
            }
            FittedClasses::Profile(profile) => {
                let rows = rows();
                if rows.len() < 2 {
                    refuse!("too few of the model's cases would be left"; "train a new one");
                }
                let base = stored.solutions_at(&rows, &profile.bins, backend)?;
                progress.expect(base.problem.pairs());
                FittedClasses::Profile(CredibleClasses::fit(base, Effort::Full, progress)?.profile)
            }
        };
        LearnedClassifier::new(stored, backend)
    }
}
