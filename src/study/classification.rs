//! Explained classes, as a task.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;

use super::file::convert;
use super::{Evaluation, Metric, Named, Outcome, Protocol, Task, Trial};
use crate::Result;
use crate::cases::{ClassifiedCases, Column, ReadOptions, Reading, read_classified_cases};
use crate::lid::{Answer, ClassifierMethod, ClassifierSettings, HeldOut, Vote};
use crate::model::checksum;

/// Cases with classes.
pub struct Classification {
    cases: ClassifiedCases,
    held_out: HeldOut,
}

/// A way to predict a class.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case", tag = "method")]
pub enum ClassificationContender {
    /// The commonest class of the training cases.
    MajorityClass,
    /// The class of the nearest case under `uniform`.
    NearestNeighbour,
    /// A method that explains its answers.
    #[serde(untagged)]
    Explained(ClassifierSettings),
}

/// What a [`ClassificationContender`] gives for one case.
#[derive(Clone, Debug)]
pub enum ClassificationAnswer {
    /// A class with its reasons.
    Explained(Answer),
    /// Only the index of a class.
    Class(u32),
}

impl ClassificationAnswer {
    fn label(&self) -> u32 {
        match self {
            ClassificationAnswer::Explained(answer) => answer.label(),
            ClassificationAnswer::Class(label) => *label,
        }
    }
}

/// For each true class, how often each class was answered. Pairs that never occurred are left out.
pub type Confusion<'a> = BTreeMap<&'a str, BTreeMap<&'a str, usize>>;

impl Classification {
    /// Indexes the cases, once for all splits.
    pub fn new(cases: ClassifiedCases) -> Result<Classification> {
        Ok(Classification { held_out: HeldOut::new(&cases)?, cases })
    }

    /// Training cases and separate test cases, with the protocol that keeps them apart.
    pub fn with_test(train: &ClassifiedCases, test: &ClassifiedCases) -> Result<(Classification, Protocol)> {
        Ok((Classification::new(train.followed_by(&[test])?)?, Protocol::Given(train.rows())))
    }

    /// The confusion matrix of the first method, over all splits.
    pub fn confusion(&self, evaluation: &Evaluation<Classification>) -> Confusion<'_> {
        let mut confusion = Confusion::new();
        for answered in &evaluation.answers {
            let (truth, given) = (self.held_out.labels()[answered.row], answered.answer.label());
            *confusion.entry(self.name(truth)).or_default().entry(self.name(given)).or_default() += 1;
        }
        confusion
    }

    fn name(&self, label: u32) -> &str {
        &self.held_out.classes()[label as usize]
    }
}

impl Task for Classification {
    type Method = ClassificationContender;
    type Answer = ClassificationAnswer;

    const KIND: &'static str = "classification";
    const METRICS: &'static [Metric] = &[
        Metric { name: "accuracy", title: "Accuracy", is_share: true, is_compared: true, is_plotted: true },
        Metric { name: "ambiguous", title: "Ambiguous", is_share: true, is_compared: false, is_plotted: false },
        Metric {
            name: "explanation_length",
            title: "Conditions",
            is_share: false,
            is_compared: false,
            is_plotted: true,
        },
    ];
    const COLUMNS: &'static [&'static str] = &["label", "class", "status", "explanation"];

    fn read(path: &Path, options: ReadOptions) -> Result<(Classification, Vec<String>)> {
        let Reading { cases, notes } = read_classified_cases(path, &options)?;
        Ok((Classification::new(cases)?, notes))
    }

    fn method(settings: toml::Table, _: &Path) -> Result<ClassificationContender> {
        let settings: ClassifierSettings = convert(settings, &["max-train", "name"])?;
        settings.check()?;
        Ok(ClassificationContender::Explained(settings))
    }

    /// The majority class and nearest neighbour; for a committee, also its plain vote.
    fn baselines(method: &ClassificationContender) -> Vec<Named<ClassificationContender>> {
        use ClassificationContender::{Explained, MajorityClass, NearestNeighbour};
        let Explained(settings) = method else { return Vec::new() };
        let plain = (settings.method == ClassifierMethod::Committee && settings.vote == Vote::Endorsed)
            .then(|| ("plain-vote", Explained(ClassifierSettings { vote: Vote::Plain, ..settings.clone() })));
        let all = plain.into_iter().chain([("nearest-neighbour", NearestNeighbour), ("majority-class", MajorityClass)]);
        all.map(|(name, method)| Named { name: name.into(), method }).collect()
    }

    fn ids(&self) -> &Column {
        &self.cases.ids
    }

    fn checksum(&self) -> String {
        checksum(&self.cases)
    }

    fn work(method: &ClassificationContender, training_cases: usize) -> u64 {
        let cases = training_cases as u64;
        // Roughly in comparisons of a query with a case.
        match method {
            ClassificationContender::MajorityClass => cases,
            ClassificationContender::Explained(settings) if settings.method != ClassifierMethod::Antiunify => {
                1000 * cases
            }
            _ => cases * cases / 10,
        }
    }

    fn run(&self, method: &ClassificationContender, trial: &Trial) -> Result<Outcome<ClassificationAnswer>> {
        let (fold, test) = (self.held_out.train_on(&trial.split.train), &trial.split.test);
        let answers: Vec<_> = match method {
            ClassificationContender::MajorityClass => {
                vec![ClassificationAnswer::Class(fold.majority_class()); test.len()]
            }
            ClassificationContender::NearestNeighbour => {
                fold.nearest_neighbour_classes(test).into_iter().map(ClassificationAnswer::Class).collect()
            }
            ClassificationContender::Explained(settings) => {
                let answers = fold.classify(&ClassifierSettings { seed: trial.seed, ..settings.clone() }, test)?;
                answers.into_iter().map(ClassificationAnswer::Explained).collect()
            }
        };
        Ok(answers.into())
    }

    fn scores(&self, _: &ClassificationContender, row: usize, answer: &ClassificationAnswer) -> Vec<f64> {
        let right = f64::from(answer.label() == self.held_out.labels()[row]);
        match answer {
            ClassificationAnswer::Explained(answer) => {
                vec![right, answer.is_ambiguous().into(), answer.term_length() as f64]
            }
            ClassificationAnswer::Class(_) => vec![right, f64::NAN, f64::NAN],
        }
    }

    fn cells(&self, row: usize, answer: &ClassificationAnswer) -> Vec<String> {
        let (status, explanation) = match answer {
            ClassificationAnswer::Explained(answer) => (answer.status(), answer.term().to_string()),
            ClassificationAnswer::Class(_) => ("", String::new()),
        };
        vec![
            self.name(self.held_out.labels()[row]).into(),
            self.name(answer.label()).into(),
            status.into(),
            explanation,
        ]
    }
}
