//! Tests a method of the LID family on its own cases, a fold at a time, to learn how far its answers can be trusted.

use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use super::case_base::CaseBase;
use super::decision::Decision;
use super::descriptions::Descriptions;
use super::settings::{ClassifierSettings, MinSupport};
use super::solver::Solver;
use crate::cases::{Cases, Table};
use crate::infer::{Answering, ClassCalibration, Evidence, cases_needed};
use crate::learn::{Roles, Upkeep};
use crate::{Progress, Result};

/// Folds are added until the accuracy is known with this standard error.
const ERROR: f64 = 0.007;
/// Fewer checks cannot show that errors are rare.
const LEAST_CHECKS: usize = 200;

/// As a model stores it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Calibration {
    pub roles: Roles,
    /// For each feature, the share of the checks' conditions that test it.
    pub importances: Vec<f64>,
    pub classes: ClassCalibration,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub upkeep: Option<Upkeep>,
}

/// Some cases of a set, and how they are divided.
pub(super) struct Trial<'a> {
    pub cases: &'a Cases,
    pub base: &'a CaseBase,
    pub roles: Roles,
    pub progress: &'a Progress,
}

impl Trial<'_> {
    /// The decisions on the rows of as many folds as it takes, and the number of those folds.
    fn decisions(&self, settings: &ClassifierSettings) -> Result<(Vec<(usize, Decision)>, usize)> {
        let index = &*self.base.index;
        let least = LEAST_CHECKS.max(2 * cases_needed(settings.confidence)?);
        let mut decided: Vec<(usize, Decision)> = Vec::new();
        for (fold, rows) in self.roles.folds.iter().enumerate() {
            let wrong = decided.iter().filter(|(row, decision)| decision.finding().class != index.labels[*row]).count();
            let [wrong, all] = [wrong, decided.len()].map(|count| count as f64);
            // A stratum may be small, and then needs every check.
            if decided.len() >= least
                && wrong * (all - wrong) < ERROR * ERROR * all.powi(3)
                && settings.calibrate_by.is_none()
            {
                return Ok((decided, fold));
            }
            let known = self.base.subset(self.roles.known(self.cases, Some(fold)));
            if known.class_counts.is_empty() {
                continue;
            }
            self.progress.advance(0)?;
            let (solver, _) = Solver::train(&known, settings, self.progress)?;
            let asked: Vec<u32> = rows.iter().map(|&row| row as u32).collect();
            decided.extend(rows.iter().copied().zip(solver.decide(&known, settings, &index.cases, &asked)));
        }
        Ok((decided, self.roles.folds.len()))
    }

    /// The settings with the support that `auto` stands for.
    pub fn with_support(&self, settings: &ClassifierSettings) -> Result<ClassifierSettings> {
        if settings.min_support != MinSupport::Auto {
            return Ok(settings.clone());
        }
        let cases: u32 = self.base.class_counts.iter().map(|&(_, count)| count).sum();
        // Larger ones leave so few terms that those of a fold say little about those of all cases.
        let supports = (0..).map(|doublings| 1 << doublings).take_while(|&support| support <= cases.isqrt());
        let mut tried = Vec::new();
        for support in supports {
            let settings = ClassifierSettings { min_support: MinSupport::Cases(support), ..settings.clone() };
            let (decided, _) = self.decisions(&settings)?;
            tried.push((self.loss(&decided), settings));
        }
        // Of equals, the last has the shortest terms.
        Ok(tried.into_iter().rev().min_by(|a, b| a.0.total_cmp(&b.0)).expect("a support of 1 was tried").1)
    }

    /// The error rate, plus the Brier score of the plain shares, which is less noisy.
    fn loss(&self, decided: &[(usize, Decision)]) -> f64 {
        let loss = |(row, decision): &(usize, Decision)| {
            let truth = self.base.index.labels[*row];
            let term = |&(class, share): &(u32, f64)| share * (share - 2.0 * f64::from(class == truth));
            f64::from(decision.finding().class != truth) + 1.0 + decision.shares().iter().map(term).sum::<f64>()
        };
        decided.iter().map(loss).sum::<f64>() / decided.len() as f64
    }

    pub fn calibration(mut self, settings: &ClassifierSettings) -> Result<Calibration> {
        let index = &*self.base.index;
        let (decided, folds) = self.decisions(settings)?;
        self.roles.folds.truncate(folds);
        let mut importances = vec![1.0; index.cases.features.len()];
        for step in decided.iter().flat_map(|(_, decision)| &decision.finding().steps) {
            importances[step.feature as usize] += 1.0;
        }
        let total: f64 = importances.iter().sum();
        importances.iter_mut().for_each(|importance| *importance /= total);
        let priors = self.base.priors();
        let answered: Vec<_> = decided.iter().map(|(row, decision)| (*row, decision.evidence(&priors, 1.0))).collect();
        let classes = ClassCalibration::fit(Decision::FIRST_ODDS, &answered, &index.labels, &priors);
        Ok(Calibration { roles: self.roles, importances, classes, upkeep: None })
    }
}

/// A classifier as it rehearses blanks.
pub struct Understudy {
    base: CaseBase,
    settings: ClassifierSettings,
    /// The rows that [`Roles::precedents`] gives.
    precedents: Arc<[usize]>,
    solver: OnceLock<Solver>,
}

impl Understudy {
    pub(super) fn new(cases: &Cases, base: &CaseBase, roles: &Roles, settings: &ClassifierSettings) -> Understudy {
        // Nested cases have no blanks.
        let precedents = if cases.attributes.is_nested() { Vec::new() } else { roles.precedents(cases, None) };
        Understudy {
            base: base.clone(),
            settings: settings.clone(),
            precedents: precedents.into(),
            solver: OnceLock::new(),
        }
    }
}

impl Answering for Understudy {
    type Answer = Evidence;

    const HAS_SEEN_THE_CHECKS: bool = false;

    fn among(&self, places: &[usize]) -> Result<Understudy> {
        Ok(Understudy {
            base: self.base.subset(places.iter().map(|&place| self.precedents[place])),
            settings: self.settings.clone(),
            precedents: self.precedents.clone(),
            solver: OnceLock::new(),
        })
    }

    fn answers(&self, queries: &Table, progress: &Progress) -> Result<Vec<Evidence>> {
        if queries.rows() == 0 || self.base.class_counts.is_empty() {
            return Ok(Vec::new());
        }
        let solver = match self.solver.get() {
            Some(solver) => solver,
            None => {
                let (solver, _) = Solver::train(&self.base, &self.settings, progress)?;
                self.solver.get_or_init(|| solver)
            }
        };
        let described = Descriptions::of_queries(&self.base.index.cases.features, queries)?;
        let rows: Vec<u32> = (0..queries.rows() as u32).collect();
        let priors = self.base.priors();
        Ok(solver
            .decide(&self.base, &self.settings, &described, &rows)
            .iter()
            .map(|one| one.evidence(&priors, 1.0))
            .collect())
    }
}
