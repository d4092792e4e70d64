//! Numeric labels as integers on their decimal grid, so that 0.3 − 0.1 ties with 0.5 − 0.3.

use std::sync::Arc;

use super::solutions::Solutions;
use super::{Cases, Column, Values, extent};
use crate::Result;
use crate::error::refuse;
use crate::output::quoted;

/// The labels' range stays below this many steps, so that a label plus a radius fits an `i32`.
const MAX_STEPS: f64 = (1u32 << 30) as f64 - 2.0;

/// Sums of squares of labels must stay finite, and differences must not vanish when squared.
const MAX_SIZE: f64 = 1e100;

/// Labels as whole steps above the smallest one, or as places among some solutions.
#[derive(Clone, Debug)]
pub struct Labels {
    steps: Vec<u32>,
    /// The smallest label, in steps.
    origin: i128,
    decimals: i32,
    /// Ten to the power of the size of `decimals`.
    power: f64,
    solutions: Option<Arc<Solutions>>,
}

impl Column {
    /// The numbers of a target that regression can use.
    pub fn numeric_labels(&self) -> Result<&[f64]> {
        match &self.values {
            Values::Numbers(numbers) => Ok(numbers),
            Values::Symbols(_) => {
                refuse!("the target {} is not numeric", quoted(&self.name); "name a numeric column with " [target])
            }
        }
    }
}

impl Cases {
    /// The labels of a numeric target, on their grid.
    pub(crate) fn labels(&self) -> Result<Labels> {
        self.check()?;
        self.attributes.check_flat()?;
        Labels::new(&self.target.name, self.target.numeric_labels()?)
    }
}

impl Labels {
    /// Checks that the labels of the column `name` vary, within what arithmetic can take.
    pub fn check_range(name: &str, labels: &[f64]) -> Result<()> {
        let name = quoted(name);
        if labels.len() < 2 {
            refuse!("at least 2 cases are needed to compare labels, not {}", labels.len(); "add cases");
        }
        let (least, most) = extent(labels);
        if least == most {
            refuse!("the target {name} is the same in every case"; "name a column that varies with " [target]);
        }
        if !(least.abs().max(most.abs()) < MAX_SIZE && most - least > 1.0 / MAX_SIZE) {
            refuse!("the target {name} runs from {least:e} to {most:e}, which is too extreme"; "change its units");
        }
        Ok(())
    }

    /// Checks that they can be compared too, and puts them on their grid.
    pub fn new(name: &str, labels: &[f64]) -> Result<Labels> {
        Labels::check_range(name, labels)?;
        let name = quoted(name);
        let mut distinct = labels.to_vec();
        distinct.sort_unstable_by(f64::total_cmp);
        let median = distinct[distinct.len() / 2];
        distinct.dedup();
        let (least, most) = (distinct[0], distinct[distinct.len() - 1]);
        let grid = Labels::on_grid(labels);
        let mut kept = grid.steps.clone();
        kept.sort_unstable();
        kept.dedup();
        // Labels that differ only by the noise of floating point are meant to merge.
        distinct.dedup_by(|a, b| *a - *b <= 1e-12 * a.abs());
        if kept.len() * 2 < distinct.len() {
            let outlier = if most - median > median - least { most } else { least };
            refuse!(
                "the label {outlier:?} in {name} is so far from the others that most of them could no longer be told \
                 apart";
                "correct or remove that case, or use " [log_target]
            );
        }
        Ok(grid)
    }

    /// The coarsest grid that holds the labels, or else the finest that fits. It is for labels derived from checked
    /// ones, which may well be all the same.
    pub(crate) fn on_grid(labels: &[f64]) -> Labels {
        let (least, most) = extent(labels);
        let finest = libm::log10(MAX_STEPS / (most - least)).floor().min(300.0);
        let text = &mut String::new();
        let digits: Vec<(i64, i32)> = labels.iter().map(|&label| decimal_digits(label, text)).collect();
        let needed = digits.iter().filter(|(digits, _)| *digits != 0).map(|(_, exponent)| -exponent).max();
        let decimals = needed.unwrap_or(0).min(finest as i32);
        let on_grid = |(digits, exponent): (i64, i32)| shifted(digits, exponent + decimals);
        let origin = on_grid(decimal_digits(least, text));
        let steps = digits.into_iter().map(|label| (on_grid(label) - origin) as u32).collect();
        Labels { steps, origin, decimals, power: libm::pow(10.0, f64::from(decimals.abs())), solutions: None }
    }

    /// Labels that are compared by a solution similarity. Each is its place among the solutions.
    pub fn of_solutions(solutions: Arc<Solutions>, places: Vec<u32>) -> Labels {
        Labels { steps: places, origin: 0, decimals: 0, power: 1.0, solutions: Some(solutions) }
    }

    /// `None` for numbers, which are as far apart as their steps.
    pub fn solutions(&self) -> Option<&Solutions> {
        self.solutions.as_deref()
    }

    /// Each label's steps above the smallest.
    pub fn steps(&self) -> &[u32] {
        &self.steps
    }

    /// The labels of some rows, on the same grid.
    pub fn select(&self, rows: &[usize]) -> Labels {
        let steps = rows.iter().map(|&row| self.steps[row]).collect();
        Labels { steps, solutions: self.solutions.clone(), ..*self }
    }

    /// Each label as a number. That of a solution is its place.
    pub fn values(&self) -> Vec<f64> {
        self.steps.iter().map(|&steps| self.value(steps.into())).collect()
    }

    /// The label that lies so many steps above the smallest.
    pub fn value(&self, steps: i64) -> f64 {
        self.length((self.origin + i128::from(steps)) as f64)
    }

    /// A number of steps in the target's units.
    pub fn length(&self, steps: f64) -> f64 {
        if self.decimals >= 0 { steps / self.power } else { steps * self.power }
    }
}

/// The digits and exponent of the shortest decimal that reads back as this number.
/// `text` is only room to write in.
fn decimal_digits(number: f64, text: &mut String) -> (i64, i32) {
    use std::fmt::Write;

    text.clear();
    write!(text, "{:e}", number.abs()).expect("a string takes any text");
    let (mantissa, exponent) = text.rsplit_once('e').expect("a finite number has an exponent");
    let digits = mantissa.bytes().filter(|&byte| byte != b'.').fold(0, |sum, digit| 10 * sum + i64::from(digit - b'0'));
    let decimals = mantissa.len().saturating_sub("0.".len()) as i32;
    (if number < 0.0 { -digits } else { digits }, exponent.parse::<i32>().expect("an integer") - decimals)
}

/// `digits` × 10^`exponent`, rounded. There are at most 17 digits.
fn shifted(digits: i64, exponent: i32) -> i128 {
    if digits == 0 || exponent < -18 {
        0
    } else if exponent >= 0 {
        i128::from(digits) * 10i128.pow(exponent.unsigned_abs())
    } else {
        let power = 10i64.pow(exponent.unsigned_abs());
        (digits + power / 2).div_euclid(power).into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decimal_labels_tie_and_read_back() {
        let labels = Labels::new("y", &[1e9 + 0.5, 1e9 + 0.1, 1e9 + 0.3]).unwrap();
        assert_eq!(labels.steps(), [4, 0, 2]);
        assert_eq!(labels.value(2), 1e9 + 0.3);
        assert_eq!(Labels::new("y", &[-200.0, 0.0, 1300.0]).unwrap().steps(), [0, 2, 15]);
    }

    #[test]
    fn long_decimals_take_the_finest_grid_that_fits() {
        assert_eq!(Labels::new("y", &[0.0, 1.0 / 3.0, 10.0]).unwrap().steps(), [0, 33_333_333, 1_000_000_000]);
    }

    #[test]
    fn an_outlier_that_would_merge_the_rest_is_named() {
        let error = Labels::new("y", &[0.1, 0.2, 0.3, 0.4, 0.5, 7e12]).unwrap_err().to_string();
        assert!(error.contains("7000000000000"), "{error}");
    }
}
