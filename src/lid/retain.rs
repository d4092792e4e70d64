//! A classifier with more cases or fewer.

use super::calibration::Calibration;
use super::case_base::CaseBase;
use super::classifier::Classifier;
use super::solver::{AgentCases, Solver};
use crate::cases::Cases;
use crate::learn::{Record, Role, Upkeep};
use crate::measure::{Measure, MeasureFile};
use crate::{Progress, Result};

impl Classifier {
    /// What was added and taken out since the training, if anything was.
    pub(crate) fn upkeep(&self) -> Option<&Upkeep> {
        self.calibration.upkeep.as_ref()
    }

    pub(crate) fn upkeep_so_far(&self) -> Upkeep {
        let first = || Upkeep {
            uniform: self.uniform(),
            symbols: Vec::new(),
            ..Upkeep::new(&self.cases, &self.cases.attributes)
        };
        self.upkeep().cloned().unwrap_or_else(first)
    }

    /// The measure that its cases are retrieved by, unless they are nested.
    pub(crate) fn uniform(&self) -> Option<MeasureFile> {
        let table = &self.cases.attributes;
        match self.upkeep() {
            Some(upkeep) => upkeep.uniform.clone(),
            None => (!table.is_nested()).then(|| Measure::uniform(table).to_file(table)),
        }
    }

    pub(crate) fn role(&self, row: usize) -> Role {
        Upkeep::role(self.upkeep(), &self.calibration.roles, row)
    }

    /// Answers cases, and then retains them. In a committee each goes to the agent that has the fewest.
    pub(crate) fn followed_by(&self, new: &Cases, progress: &Progress) -> Result<(Classifier, Record)> {
        let verdicts: Vec<_> = self.classify(&new.attributes)?.iter().map(|answer| answer.verdict().clone()).collect();
        let first_new = self.cases.rows();
        let cases = self.cases.followed_by(&[new])?;
        let mut calibration = self.calibration.clone();
        calibration.roles = calibration.roles.after_adding(&cases, first_new);
        let record = calibration.classes.retain(&calibration.roles, first_new, &verdicts, &new.target, self.classes());
        calibration.upkeep = Some(self.upkeep_so_far().after_adding(new, record));

        let rows: Vec<u32> = (first_new as u32..cases.rows() as u32).collect();
        let mut agents = self.agents.clone();
        for &row in &rows {
            if let Some(agent) = agents.iter_mut().min_by_key(|agent| agent.rows.len()) {
                agent.rows.push(row);
            }
        }
        Ok((self.with(cases, rows, agents, calibration, progress)?, record))
    }

    /// The same with only some rising rows.
    pub(crate) fn among(&self, rows: &[usize], progress: &Progress) -> Result<Classifier> {
        let cases = self.cases.select(rows);
        let mut calibration = self.calibration.clone();
        calibration.roles = calibration.roles.after_removing(&cases, rows);
        calibration.classes.keep(rows);
        calibration.upkeep = Some(self.upkeep_so_far().after_removing(rows));
        let mut agents = self.agents.clone();
        for agent in &mut agents {
            agent.rows.retain_mut(|row| rows.binary_search(&(*row as usize)).map(|now| *row = now as u32).is_ok());
        }
        self.with(cases, Vec::new(), agents, calibration, progress)
    }

    fn with(
        &self,
        cases: Cases,
        new_rows: Vec<u32>,
        agents: Vec<AgentCases>,
        calibration: Calibration,
        progress: &Progress,
    ) -> Result<Classifier> {
        let base = CaseBase::new(&cases)?;
        let solver = match &self.solver {
            Solver::CachingLid(patterns) => {
                Solver::CachingLid(patterns.renewed([&self.base, &base], new_rows, &self.settings, progress)?)
            }
            Solver::Committee(_) => Solver::committee(&base, &agents),
            Solver::Lid | Solver::Antiunify => self.solver.clone(),
        };
        Classifier::new(self.settings.clone(), cases, base, (solver, agents), calibration)
    }
}
