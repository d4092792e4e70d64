//! Credible sets of solutions, and whether they are as small as the solution similarity allows.

use std::sync::Arc;

use crate::cases::Solutions;
use crate::model::Verdict;

/// A verdict of CCBI.
#[derive(Clone, Debug)]
pub struct CredibleAnswer {
    pub verdict: Verdict,
    /// The index of each of its classes among those of all cases.
    pub classes: Arc<[u32]>,
    /// The precise set of each of its classes.
    precise: Arc<[Vec<usize>]>,
}

impl CredibleAnswer {
    /// The answers of one model.
    pub fn all(solutions: &Solutions, classes: &Arc<[u32]>, verdicts: Vec<Verdict>) -> impl Iterator<Item = Self> {
        let precise: Arc<[_]> = (0..solutions.count()).map(|solution| solutions.precise_set(solution)).collect();
        verdicts.into_iter().map(move |verdict| Self { verdict, classes: classes.clone(), precise: precise.clone() })
    }

    /// Whether its set is the precise set of the true class, which is one of those of all cases.
    pub fn is_precise(&self, truth: u32) -> bool {
        let mut set: Vec<usize> = self.verdict.set.iter().map(|&class| class as usize).collect();
        set.sort_unstable();
        self.classes.binary_search(&truth).is_ok_and(|own| self.precise[own] == set)
    }
}
