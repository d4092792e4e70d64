//! What each clue is worth: a conditional logit, in which a class's odds are its prior times e^(weights · clues).

use std::array::from_fn;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub const CLUES: usize = 7;
/// The precision of the first guess of each weight.
const FIRST_GUESS: f64 = 1.5;
/// No class is less likely than e to this power times the best, since no number of cases shows that.
const LEAST_LOG_ODDS: f64 = -30.0;

type Vector = [f64; CLUES];

/// Each class's share of the cases.
pub type Priors = Arc<[f64]>;

/// A class with no case gets half of one.
pub fn priors(labels: impl Iterator<Item = u32>, classes: usize) -> Priors {
    let mut sizes = vec![0.0f64; classes];
    labels.for_each(|label| sizes[label as usize] += 1.0);
    let total: f64 = sizes.iter().map(|size| size.max(0.5)).sum();
    sizes.iter().map(|size| size.max(0.5) / total).collect()
}

/// What a method found for one query.
#[derive(Clone, Debug, Default)]
pub struct Evidence {
    /// The class, if the method decides it. Otherwise the likeliest is taken.
    pub answer: Option<u32>,
    /// In rising order of class. The clues of any other class are 0.
    pub clues: Vec<(u32, [f32; CLUES])>,
}

/// A probability for each class, in little room where classes are many.
#[derive(Clone, Debug)]
pub struct Probabilities {
    /// In rising order of class.
    pub listed: Vec<(u32, f64)>,
    /// Any other class has its prior times this.
    rest: f64,
    priors: Priors,
}

impl Probabilities {
    pub fn of(&self, class: u32) -> f64 {
        match self.listed.binary_search_by_key(&class, |&(class, _)| class) {
            Ok(place) => self.listed[place].1,
            Err(_) => self.rest * self.priors[class as usize],
        }
    }

    pub fn classes(&self) -> u32 {
        self.priors.len() as u32
    }
}

/// The weight of each clue.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Odds(pub Vector);

impl Odds {
    pub fn probabilities(&self, evidence: &Evidence, priors: &Priors) -> Probabilities {
        let log_odds =
            |clues: &[f32; CLUES]| self.0.iter().zip(clues).map(|(weight, &clue)| weight * f64::from(clue)).sum();
        let mut listed: Vec<(u32, f64)> =
            evidence.clues.iter().map(|(class, clues)| (*class, log_odds(clues))).collect();
        let has_rest = listed.len() < priors.len();
        let most = listed.iter().map(|&(_, odds)| odds).fold(if has_rest { 0.0 } else { f64::MIN }, f64::max);
        let odds = |log_odds: f64| libm::exp((log_odds - most).max(LEAST_LOG_ODDS));
        listed.iter_mut().for_each(|(class, own)| *own = priors[*class as usize] * odds(*own));
        let rest = if has_rest { odds(0.0) } else { 0.0 };
        let unlisted = 1.0 - listed.iter().map(|&(class, _)| priors[class as usize]).sum::<f64>();
        let total = listed.iter().map(|(_, odds)| odds).sum::<f64>() + rest * unlisted;
        listed.iter_mut().for_each(|(_, odds)| *odds /= total);
        Probabilities { listed, rest: rest / total, priors: priors.clone() }
    }

    /// The likeliest weights for some evidence with its true classes, by Newton's method from these as a first guess.
    pub fn fitted(&self, checks: &[(&Evidence, u32)], priors: &Priors) -> Odds {
        let mut odds = *self;
        let (mut loss, mut step) = odds.loss_and_step(self, checks, priors);
        for _ in 0..40 {
            let tried = Odds(from_fn(|clue| odds.0[clue] - step[clue]));
            let (new_loss, new_step) = tried.loss_and_step(self, checks, priors);
            if new_loss <= loss {
                let is_settled = loss - new_loss < 0.01;
                (odds, loss, step) = (tried, new_loss, new_step);
                if is_settled {
                    break;
                }
            } else {
                step = step.map(|change| change / 3.0);
            }
        }
        odds
    }

    fn loss_and_step(&self, first: &Odds, checks: &[(&Evidence, u32)], priors: &Priors) -> (f64, Vector) {
        let mut slopes: Vector = from_fn(|clue| FIRST_GUESS * (self.0[clue] - first.0[clue]));
        let mut loss = slopes.iter().map(|slope| slope * slope).sum::<f64>() / FIRST_GUESS / 2.0;
        let mut bends: [Vector; CLUES] = from_fn(|row| from_fn(|clue| if row == clue { FIRST_GUESS } else { 0.0 }));
        for &(evidence, truth) in checks {
            let probabilities = self.probabilities(evidence, priors);
            loss -= libm::log(probabilities.of(truth));
            let mut mean = [0.0; CLUES];
            for (&(class, clues), &(_, probability)) in evidence.clues.iter().zip(&probabilities.listed) {
                let clues = clues.map(f64::from);
                add(&mut mean, probability, &clues);
                add(&mut slopes, probability - f64::from(class == truth), &clues);
                bends.iter_mut().zip(clues).for_each(|(row, clue)| add(row, probability * clue, &clues));
            }
            bends.iter_mut().zip(mean).for_each(|(row, clue)| add(row, -clue, &mean));
        }
        (loss, solve(bends, slopes))
    }

    /// These weights, changed as much as others have changed from `before` to `after`.
    pub fn changed_like(&self, before: &Odds, after: &Odds) -> Odds {
        Odds(from_fn(|clue| self.0[clue] + after.0[clue] - before.0[clue]))
    }
}

fn add(sum: &mut Vector, factor: f64, more: &Vector) {
    sum.iter_mut().zip(more).for_each(|(sum, more)| *sum += factor * more);
}

/// Gauss-Jordan elimination. The matrix is positive definite, so it needs no pivoting.
fn solve(mut matrix: [Vector; CLUES], mut sides: Vector) -> Vector {
    for pivot in 0..CLUES {
        let own = matrix[pivot];
        for row in (0..CLUES).filter(|&row| row != pivot) {
            let factor = matrix[row][pivot] / own[pivot];
            add(&mut matrix[row], -factor, &own);
            sides[row] -= factor * sides[pivot];
        }
    }
    from_fn(|row| sides[row] / matrix[row][row])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_that_is_right_seven_times_in_ten_gets_that_probability() {
        let priors = priors([0, 0, 1, 2].into_iter(), 3);
        let evidence = Evidence { answer: Some(0), clues: vec![(0, from_fn(|clue| f32::from(clue == 0)))] };
        let checks: Vec<_> = (0..1000).map(|check| (&evidence, u32::from(check % 10 >= 7))).collect();
        let found = Odds([9.0; CLUES]).fitted(&checks, &priors).probabilities(&evidence, &priors);
        for (class, expected) in [(0, 0.7), (1, 0.15), (2, 0.15)] {
            assert!((found.of(class) - expected).abs() < 0.015, "{found:?}");
        }
    }
}
