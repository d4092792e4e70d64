//! A set of cases, some of which are trained on to answer others.

use std::collections::BTreeMap;
use std::io::Write;
use std::sync::Arc;

use super::approach::Approach;
use super::matrix::{MatrixRun, commonest};
use super::metrics::{AUC, Answer, Answered, Metric, OF_CLASSES, OF_INTERVALS, placements};
use super::sets::CredibleAnswer;
use super::trial::{Outcome, Trial, intervals, learned_classes};
use crate::cases::{Cases, LabelKind};
use crate::infer::{CaseBase, Known};
use crate::lid::{ClassifierSettings, HeldOut};
use crate::limits::MAX_LEARNED_CLASSES;
use crate::measure::{Measure, SolutionSimilarity};
use crate::model::{RegressionMethod, RegressionSettings, Settings, fingerprint, fingerprint_of_classes};
use crate::output::{csv_number, write_csv};
use crate::score::{Bins, Neighbour, Reach, SuppliedMatrix};
use crate::{Progress, Result};

/// For each true class, how often each class was answered. Pairs that never occurred are left out.
pub type Confusion = BTreeMap<String, BTreeMap<String, usize>>;

/// For each true class, the share of its cases that got it.
pub fn recalls(confusion: &Confusion) -> BTreeMap<String, f64> {
    let recall = |(class, answers): (&String, &BTreeMap<String, usize>)| {
        let right = answers.get(class).copied().unwrap_or(0);
        (class.clone(), right as f64 / answers.values().sum::<usize>() as f64)
    };
    confusion.iter().map(recall).collect()
}

#[derive(Debug)]
pub struct Task {
    pub cases: Cases,
    /// Each case's number, or the index of its class.
    truths: Vec<f64>,
    /// For classes, the cases are indexed once for all splits.
    classes: Option<HeldOut>,
    /// For the methods of CCBI that have none of their own.
    pub solution_similarity: Option<SolutionSimilarity>,
    /// The similarities of all pairs of the cases, if the user gave them.
    pub matrix: Option<SuppliedMatrix>,
}

impl Task {
    pub fn new(cases: Cases, labels: LabelKind) -> Result<Task> {
        cases.check()?;
        let classes = (labels == LabelKind::Classes).then(|| HeldOut::new(&cases)).transpose()?;
        let truths = match &classes {
            Some(classes) => classes.labels().iter().map(|&label| label.into()).collect(),
            None => cases.target.numeric_labels()?.to_vec(),
        };
        Ok(Task { cases, truths, classes, solution_similarity: None, matrix: None })
    }

    pub fn metrics(&self) -> &'static [Metric] {
        if self.classes.is_some() { OF_CLASSES } else { OF_INTERVALS }
    }

    pub fn fingerprint(&self) -> String {
        let cases = self.cases.without_encoding();
        let cases = if self.classes.is_some() { fingerprint_of_classes(&cases) } else { fingerprint(&cases) };
        match &self.solution_similarity {
            Some(similarity) => fingerprint(&(cases, similarity)),
            None => cases,
        }
    }

    /// Trains on the training cases of a split alone, and answers its test cases.
    pub fn run(&self, approach: &Approach, trial: &Trial) -> Result<Outcome> {
        let (train, test) = (&trial.split.train, &trial.split.test);
        let classes = || self.classes.as_ref().expect("an approach is made for its task");
        let matrix = || self.matrix.as_ref().expect("an approach is made for its task");
        let fold = || classes().train_on(train);
        let answers: Vec<Answer> = match approach {
            Approach::Trained(Settings::Regression(settings)) => {
                let settings = RegressionSettings { seed: trial.seed, ..settings.clone() };
                return intervals(&self.cases.select(train), &self.cases.attributes.select(test), &settings, trial);
            }
            Approach::Trained(Settings::LearnedClasses(settings)) => {
                let mut settings = RegressionSettings { seed: trial.seed, ..settings.clone() };
                if settings.method == RegressionMethod::Ccbi && settings.solution_similarity.is_none() {
                    settings.solution_similarity.clone_from(&self.solution_similarity);
                }
                let mut seen: Vec<u32> = train.iter().map(|&row| classes().labels()[row]).collect();
                seen.sort_unstable();
                seen.dedup();
                let queries = self.cases.attributes.select(test);
                return learned_classes(&self.cases.select(train), seen.into(), &queries, &settings, trial);
            }
            Approach::Trained(Settings::Classification(settings)) => {
                let settings = ClassifierSettings { seed: trial.seed, ..settings.clone() };
                let all: Arc<[u32]> = (0..classes().classes().len() as u32).collect();
                let answers = classes().classify(&self.cases, &settings, train, test)?;
                answers.into_iter().map(|answer| Answer::Explained(answer, all.clone())).collect()
            }
            Approach::Matrix { settings } => {
                let run = MatrixRun::new(matrix(), &self.cases, settings, trial)?;
                if self.classes.is_some() { run.sets()? } else { run.intervals()? }
            }
            Approach::MatrixNeighbours { count } => {
                test.iter().map(|&query| self.answer_from(&matrix().nearest(query, train, *count))).collect()
            }
            Approach::Neighbours { neighbours } => self.nearest_means(*neighbours, trial)?,
            Approach::NearestNeighbour => {
                fold().nearest_neighbour_classes(test).into_iter().map(Answer::Class).collect()
            }
            Approach::MajorityClass => vec![Answer::Likely(fold().majority_class()); test.len()],
        };
        Ok(answers.into())
    }

    /// The mean label or the commonest class of some rows, which come nearest first.
    fn answer_from(&self, rows: &[usize]) -> Answer {
        let labels: Vec<f64> = rows.iter().map(|&row| self.truths[row]).collect();
        match self.classes {
            Some(_) => Answer::Class(commonest(&labels) as u32),
            None => Answer::Point(labels.iter().sum::<f64>() / labels.len() as f64),
        }
    }

    /// For each test case, the mean label of its most similar training cases under `euclidean`.
    fn nearest_means(&self, count: usize, trial: &Trial) -> Result<Vec<Answer>> {
        let known = Known::select(&self.cases.attributes, &self.truths, &trial.split.train);
        let measure = Measure::euclidean(&known.table).to_file(&known.table);
        let base = CaseBase::new(known, &measure, Bins::default(), trial.backend)?;
        let queries = base.probes(&self.cases.attributes.select(&trial.split.test).arranged_like(&base.known.table)?);
        let label = |near: &Neighbour| base.known.labels[base.problem.rows[near.case as usize]];
        let lists = base.nearest(&queries, Reach::Count(count), &Progress::default())?;
        Ok(lists.iter().map(|near| Answer::Point(near.iter().map(label).sum::<f64>() / near.len() as f64)).collect())
    }

    /// For each metric, its value for each answer.
    pub fn scores<'a>(&self, answers: impl IntoIterator<Item = (usize, &'a Answer)>) -> Vec<Vec<f64>> {
        let mut columns = vec![Vec::new(); self.metrics().len()];
        let mut classified = Vec::new();
        for (row, answer) in answers {
            columns.iter_mut().zip(answer.scores(self.truths[row])).for_each(|(column, score)| column.push(score));
            // Shares of the classes alone would differ only from fold to fold.
            if answer.verdict().is_some() {
                classified.push((self.truths[row] as u32, answer));
            }
        }
        if !classified.is_empty() && self.classes.as_ref().is_some_and(|own| own.classes().len() <= MAX_LEARNED_CLASSES)
        {
            columns[AUC] = placements(&classified);
        }
        columns
    }

    /// A true or an answered value in words.
    fn text(&self, value: f64) -> String {
        self.classes.as_ref().map_or_else(|| csv_number(value), |classes| classes.classes()[value as usize].clone())
    }

    pub fn confusion(&self, answers: &[Answered]) -> Option<Confusion> {
        self.classes.as_ref()?;
        let mut confusion = Confusion::new();
        for Answered { row, answer, .. } in answers {
            *confusion
                .entry(self.text(self.truths[*row]))
                .or_default()
                .entry(self.text(answer.value()))
                .or_default() += 1;
        }
        Some(confusion)
    }

    /// Writes answers as CSV, each with its true label. Rows and folds are counted from 1.
    pub fn write_answers(&self, answers: &[Answered], out: impl Write) -> std::io::Result<()> {
        let own: &[&str] = if self.classes.is_some() {
            &["class", "status", "explanation", "probability", "set"]
        } else {
            &["lower", "point", "upper", "status"]
        };
        let header = ["seed", "fold", "row", "id", "label"].iter().chain(own).map(|&name| name.to_owned()).collect();
        let rows = answers.iter().map(|Answered { seed, fold, row, answer }| {
            let id = self.cases.ids.text(*row).unwrap_or_default();
            let mut cells =
                vec![seed.to_string(), (fold + 1).to_string(), (row + 1).to_string(), id, self.text(self.truths[*row])];
            let value = self.text(answer.value());
            cells.extend(match answer {
                Answer::Interval(prediction, _) => {
                    let [lower, upper] = prediction.interval.unwrap_or([f64::NAN; 2]).map(csv_number);
                    vec![lower, value, upper, prediction.status.to_string()]
                }
                Answer::Point(_) => vec![String::new(), value, String::new(), String::new()],
                Answer::Explained(answer, _) => {
                    let probability = csv_number(answer.probability());
                    vec![value, answer.status().into(), answer.term().to_string(), probability, answer.set().join("|")]
                }
                Answer::Credible(CredibleAnswer { verdict, classes, .. }) => {
                    let set: Vec<_> = verdict.set.iter().map(|&own| self.text(classes[own as usize].into())).collect();
                    let probability = csv_number(verdict.probability(verdict.label));
                    vec![value, verdict.status(set.len() > 1).into(), String::new(), probability, set.join("|")]
                }
                Answer::Class(_) | Answer::Likely(_) => [value].into_iter().chain(vec![String::new(); 4]).collect(),
            });
            cells
        });
        write_csv(std::iter::once(header).chain(rows), out)
    }
}
