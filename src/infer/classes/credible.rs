//! Credible case-based inference for classes: a label is at least as alike to each case's as the profile says.
//!
//! A case *excludes* a solution if no pair in its bin has solutions so far apart. The solutions that no case excludes
//! are the paper's credible set. A case *doubts* a solution if such pairs are rarer in its bin than among all pairs.
//! Calibration weighs both.

use std::sync::Arc;

use rayon::prelude::*;

use super::odds::{CLUES, Evidence, Odds, Priors, priors};
use super::profile::{SolutionProfile, tallies_at_once};
use crate::cases::{Solutions, Table};
use crate::error::refuse;
use crate::infer::rehearsal::Answering;
use crate::infer::{CaseBase, Effort};
use crate::{Progress, Result};

/// The place of the clue that is 0 for a solution in the credible set, and otherwise below 0.
const EXCLUDED: usize = 0;

/// What a case in one bin says about a solution at one distance from its own.
#[derive(Clone, Copy, Debug)]
pub struct Objection {
    pub excludes: bool,
    /// The share of the bin's pairs that are at least so far apart.
    pub share: f32,
    /// How many times rarer that is than among all pairs, and at least 1; and the logarithm of that.
    pub doubt: f32,
    log_doubt: f32,
}

/// The case that speaks most against one solution of a query.
#[derive(Clone, Copy, Debug)]
pub struct Objector {
    /// Its row among the known cases.
    pub row: usize,
    pub similarity: u16,
    pub objection: Objection,
    /// The number of cases that exclude the solution.
    pub excluding: u32,
}

/// A case base whose labels are solutions, with its profile.
#[derive(Clone)]
pub struct CredibleClasses {
    pub base: CaseBase,
    pub profile: Arc<SolutionProfile>,
    /// For each bin, one for each distance.
    objections: Arc<[Vec<Objection>]>,
    priors: Priors,
}

fn objections(profile: &SolutionProfile, solutions: &Solutions) -> Arc<[Vec<Objection>]> {
    let by_bin: Vec<Vec<f64>> = (0..profile.bins.count()).map(|bin| profile.pairs_from(bin, solutions)).collect();
    let overall: Vec<f64> = (0..solutions.distances()).map(|at| by_bin.iter().map(|pairs| pairs[at]).sum()).collect();
    let objection = |pairs: &[f64], distance: usize| {
        // One more pair, which is like all pairs, keeps the doubt of a bin with few pairs small.
        let usual = (overall[distance] + 0.5) / (overall[0] + 0.5);
        let doubt = (usual * (pairs[0] + 1.0) / (pairs[distance] + usual)).max(1.0) as f32;
        let share = (pairs[distance] / pairs[0].max(1.0)) as f32;
        Objection { excludes: distance > 0 && pairs[distance] == 0.0, share, doubt, log_doubt: libm::logf(doubt) }
    };
    by_bin.iter().map(|pairs| (0..pairs.len()).map(|distance| objection(pairs, distance)).collect()).collect()
}

impl CredibleClasses {
    /// What the clues are worth before any check has been seen.
    pub const FIRST_ODDS: Odds = Odds([0.5, 0.2, 0.2, 0.5, 1.0, -0.5, 0.0]);

    /// Finds the profile of the cases.
    pub fn fit(base: CaseBase, effort: Effort, progress: &Progress) -> Result<CredibleClasses> {
        let profile = SolutionProfile::count(&base, solutions_of(&base), effort, progress)?;
        CredibleClasses::new(base, profile.into())
    }

    /// The base has the bins of the profile.
    pub fn new(base: CaseBase, profile: Arc<SolutionProfile>) -> Result<CredibleClasses> {
        if !profile.is_whole() {
            refuse!("its profile does not fit its bins"; "train it again");
        }
        let solutions = solutions_of(&base);
        let objections = objections(&profile, solutions);
        let priors = priors(base.problem.ranks.labels.iter().copied(), solutions.count());
        Ok(CredibleClasses { base, profile, objections, priors })
    }

    pub fn solutions(&self) -> &Solutions {
        solutions_of(&self.base)
    }

    /// The solutions that no case excludes, given what [`CredibleClasses::evidence`] found.
    pub fn credible_set(evidence: &Evidence) -> Vec<u32> {
        evidence.clues.iter().filter(|(_, clues)| clues[EXCLUDED] == 0.0).map(|&(solution, _)| solution).collect()
    }

    fn clues(&self, solution: usize, cells: &[(usize, usize, f32)]) -> [f32; CLUES] {
        let distances = self.solutions().distances_from(solution);
        let [mut excluding, mut most, mut doubts, mut log_doubts] = [0.0f32; 4];
        for &(other, bin, cases) in cells {
            let objection = &self.objections[bin][distances[other] as usize];
            excluding += if objection.excludes { cases } else { 0.0 };
            most = most.max(objection.log_doubt);
            doubts += cases * (objection.doubt - 1.0);
            log_doubts += cases * objection.log_doubt;
        }
        let against = |amount: f32| -libm::log1pf(amount);
        let prior = libm::logf(self.priors[solution] as f32);
        [-excluding.min(1.0), against(excluding), -most, against(doubts), against(log_doubts), prior, 0.0]
    }

    /// What the cases say against each solution of each query.
    pub fn evidence(&self, queries: &Table, progress: &Progress) -> Result<Vec<Evidence>> {
        let CaseBase { problem, scorer, fixed, .. } = &self.base;
        let bins = problem.bins.count();
        let of_tally = |tally: Vec<u32>| {
            let filled = tally.iter().enumerate().filter(|&(_, &cases)| cases > 0);
            let cells: Vec<_> = filled.map(|(cell, &cases)| (cell / bins, cell % bins, cases as f32)).collect();
            let clues = (0..self.priors.len()).map(|solution| (solution as u32, self.clues(solution, &cells)));
            Evidence { answer: None, clues: clues.collect() }
        };
        let mut evidence = Vec::with_capacity(queries.rows());
        for rows in (0..queries.rows()).collect::<Vec<_>>().chunks(tallies_at_once(problem)) {
            let tallies = scorer.tallies(fixed, &self.base.probes(&queries.select(rows)), progress)?;
            evidence.par_extend(tallies.into_par_iter().with_min_len(16).map(of_tally));
        }
        Ok(evidence)
    }

    /// For each solution, the case that speaks most against it for one query. Among equals, the most similar explains best.
    pub fn objectors(&self, query: &Table, progress: &Progress) -> Result<Vec<Objector>> {
        let problem = &*self.base.problem;
        let similarities = self.base.similarities(query, progress)?;
        let of_solution = |solution: usize| {
            let distances = self.solutions().distances_from(solution);
            let objector = |(case, &similarity): (usize, &u16)| {
                let distance = distances[problem.ranks.labels[case] as usize];
                let objection = self.objections[problem.bins.of(similarity.into())][distance as usize];
                Objector { row: problem.rows[case], similarity, objection, excluding: objection.excludes.into() }
            };
            let strength = |one: &Objector| (one.objection.excludes, one.objection.doubt, one.similarity);
            let stronger = |best: Objector, next: Objector| Objector {
                excluding: best.excluding + next.excluding,
                ..if strength(&next) > strength(&best) { next } else { best }
            };
            similarities.iter().enumerate().map(objector).reduce(stronger).expect("there are cases")
        };
        Ok((0..self.priors.len()).map(of_solution).collect())
    }
}

fn solutions_of(base: &CaseBase) -> &Solutions {
    base.problem.grid.solutions().expect("it is made for solutions")
}

impl Answering for CredibleClasses {
    type Answer = Evidence;

    fn among(&self, rows: &[usize]) -> Result<CredibleClasses> {
        Ok(CredibleClasses { base: self.base.among(rows)?, ..self.clone() })
    }

    fn answers(&self, queries: &Table, progress: &Progress) -> Result<Vec<Evidence>> {
        progress.expect(queries.rows() as u64 * self.base.problem.size() as u64);
        self.evidence(queries, progress)
    }
}
