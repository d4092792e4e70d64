//! Piecewise-linear functions.

use serde::{Deserialize, Serialize};

/// A function through points whose first numbers rise, constant beyond its ends.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<[f64; 2]>")]
pub struct Curve(Vec<[f64; 2]>);

impl TryFrom<Vec<[f64; 2]>> for Curve {
    type Error = String;

    fn try_from(points: Vec<[f64; 2]>) -> Result<Curve, String> {
        if points.is_empty() {
            return Err("a function needs at least one point, such as [[0, 1]]".into());
        }
        if points.as_flattened().iter().any(|number| !number.is_finite()) {
            return Err("a function's points must be finite".into());
        }
        match points.windows(2).find(|pair| pair[0][0] >= pair[1][0]) {
            Some(pair) => {
                Err(format!("the point {:?} follows {:?}; list them by rising first number", pair[1], pair[0]))
            }
            None => Ok(Curve(points)),
        }
    }
}

impl Curve {
    /// For points that are in order by construction.
    pub(crate) fn through(points: Vec<[f64; 2]>) -> Curve {
        Curve(points)
    }

    /// The points, from left to right.
    pub fn points(&self) -> &[[f64; 2]] {
        &self.0
    }

    /// The function's value.
    pub fn at(&self, x: f64) -> f64 {
        self.on_piece(self.0.partition_point(|point| point[0] <= x), x)
    }

    /// The same values as [`Curve::at`] for numbers that rise, without a search for each.
    pub(crate) fn along(&self, rising: &[f64]) -> impl Iterator<Item = f64> {
        let mut passed = 0;
        rising.iter().map(move |&x| {
            while self.0.get(passed).is_some_and(|point| point[0] <= x) {
                passed += 1;
            }
            self.on_piece(passed, x)
        })
    }

    #[inline]
    fn on_piece(&self, passed: usize, x: f64) -> f64 {
        match (self.0.get(passed.wrapping_sub(1)), self.0.get(passed)) {
            (Some(&[x0, y0]), Some(&[x1, y1])) => y0 + (y1 - y0) * ((x - x0) / (x1 - x0)),
            (Some(end), None) | (None, Some(end)) => end[1],
            (None, None) => unreachable!("a curve has a point"),
        }
    }
}
