//! Adding solved cases to a model and taking cases out, with its measure unchanged.

use std::borrow::Cow;

use serde::Serialize;

use super::newcomers::{Newcomers, rows_by_name};
use super::{Model, Role};
use crate::cases::Cases;
use crate::error::refuse;
use crate::learn::{Record, Upkeep, all_but};
use crate::output::{listed, quoted};
use crate::{Progress, Result};

/// What [`Model::add`] did, and how the model fared on the new cases before it knew them.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Retention {
    /// The cases that were answered and then retained.
    pub added: usize,
    /// Those of them that took the place of a case with their identifier.
    pub replaced: usize,
    /// Those of them that only repeat another case.
    pub copies: usize,
    /// Further ones that the model had already, under the same identifier and with the same values.
    pub unchanged: usize,
    /// The cases that the model has now.
    pub cases: usize,
    /// The added cases whose label lay inside its interval or set.
    pub inside: usize,
    /// The share that was promised, unless the model is uncalibrated.
    pub confidence: Option<f64>,
    /// Why it should be trained again. It need not be while this is empty.
    pub training_due: Vec<String>,
}

impl Model {
    /// Answers solved cases, and then retains them. Their errors join the calibration, and the measure stays.
    ///
    /// A case whose identifier is already there replaces that case. Cases with no identifiers are numbered on.
    ///
    /// ```
    /// use casebound::Progress;
    /// use casebound::cases::{ReadOptions, read_cases};
    /// use casebound::model::{Model, Options};
    /// use casebound::score::Backend;
    ///
    /// let cars = read_cases("data/auto-mpg.csv", &ReadOptions::default())?.cases;
    /// let [old, new] = [0..390, 390..398].map(|rows| cars.select(&rows.collect::<Vec<_>>()));
    /// let settings = Options::default().resolve(&old)?;
    /// let model = Model::train(old, &settings, &Backend::default(), &Progress::default())?;
    ///
    /// let (model, retention) = model.add(&new, &Progress::default())?;
    /// assert_eq!((retention.added, retention.cases), (8, 398));
    /// assert_eq!(model.remove(&["399"], &Progress::default())?.cases().rows(), 397);
    /// # Ok::<(), casebound::Error>(())
    /// ```
    pub fn add(&self, cases: &Cases, progress: &Progress) -> Result<(Model, Retention)> {
        let Newcomers { cases, replaced, unchanged } = Newcomers::sort(self.cases(), cases, self.upkeep().last_number)?;
        // A case that is replaced would give its successor's label away.
        let before =
            if replaced.is_empty() { Cow::Borrowed(self) } else { Cow::Owned(self.without(&replaced, progress)?) };
        let (model, record) =
            if cases.rows() == 0 { (self.clone(), Record::default()) } else { before.followed_by(&cases, progress)? };
        let rows = before.cases().rows()..model.cases().rows();
        let retention = Retention {
            added: cases.rows(),
            replaced: replaced.len(),
            copies: rows.filter(|&row| model.role(row) == Role::Copy).count(),
            unchanged,
            cases: model.cases().rows(),
            inside: record.inside,
            confidence: model.confidence(),
            training_due: model.training_due(self, record),
        };
        Ok((model, retention))
    }

    /// Takes out every case that has one of these names: its identifier, or else its line. All of them must be there.
    ///
    /// What the training learned from those cases stays, such as the symbols that the measure lists.
    pub fn remove(&self, names: &[impl AsRef<str>], progress: &Progress) -> Result<Model> {
        let ids = &self.cases().ids;
        let known = rows_by_name(ids);
        let mut rows = Vec::new();
        for name in names.iter().map(AsRef::as_ref) {
            // A table for a spreadsheet puts an apostrophe before a name that could be a formula.
            let Some(own) = known.get(name).or_else(|| known.get(name.strip_prefix('\'')?)) else {
                refuse!("no case has the {} {}, so none was removed", ids.name, quoted(name); "name cases as `retrieve` does");
            };
            rows.extend(own);
        }
        self.without(&rows, progress)
    }

    fn followed_by(&self, new: &Cases, progress: &Progress) -> Result<(Model, Record)> {
        match self {
            Model::Regression(own) => {
                own.followed_by(new, progress).map(|(own, record)| (Model::Regression(own), record))
            }
            Model::Classification(own) => {
                own.followed_by(new, progress).map(|(own, record)| (Model::Classification(own), record))
            }
            Model::LearnedClasses(own) => {
                own.followed_by(new, progress).map(|(own, record)| (Model::LearnedClasses(own), record))
            }
        }
    }

    fn without(&self, rows: &[usize], progress: &Progress) -> Result<Model> {
        let left = all_but(self.cases().rows(), rows);
        if left.len() < 2 {
            refuse!("too few of the model's cases would be left"; "train a new one");
        }
        match self {
            Model::Regression(own) => own.among(&left, progress).map(Model::Regression),
            Model::Classification(own) => own.among(&left, progress).map(Model::Classification),
            Model::LearnedClasses(own) => own.among(&left, progress).map(Model::LearnedClasses),
        }
    }

    fn upkeep(&self) -> Upkeep {
        match self {
            Model::Regression(own) => own.upkeep_so_far(),
            Model::Classification(own) => own.upkeep_so_far(),
            Model::LearnedClasses(own) => own.upkeep_so_far(),
        }
    }

    fn role(&self, row: usize) -> Role {
        match self {
            Model::Regression(own) => own.role(row),
            Model::Classification(own) => own.role(row),
            Model::LearnedClasses(own) => own.role(row),
        }
    }

    fn confidence(&self) -> Option<f64> {
        match self {
            Model::Regression(own) => own.calibration().map(|_| own.settings().confidence),
            Model::Classification(own) => Some(own.settings().confidence),
            Model::LearnedClasses(own) => (!own.settings().uncalibrated).then_some(own.settings().confidence),
        }
    }

    /// It has just been made from the model `before`, which fared so on the `latest` cases.
    fn training_due(&self, before: &Model, latest: Record) -> Vec<String> {
        let upkeep = self.upkeep();
        let mut reasons = Vec::new();
        if let Some(confidence) = self.confidence() {
            let of_all = || upkeep.record.shortfall(confidence, "labels since the training");
            reasons.extend(latest.shortfall(confidence, "new labels").or_else(of_all));
        }
        match self {
            Model::Regression(own) => reasons.extend(own.grown_errors()),
            Model::LearnedClasses(own) => {
                let new = listed(
                    own.classes().iter().filter(|class| !before.classes().contains(class)).map(|class| quoted(class)),
                );
                reasons.extend((!new.is_empty()).then(|| format!("the measure was learned without the class {new}")));
            }
            // It has no measure that could grow old.
            Model::Classification(_) => return reasons,
        }
        reasons.extend(upkeep.changes(self.cases()));
        reasons
    }
}
