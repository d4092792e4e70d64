//! The mean of several measures for the same columns.

use super::{Axis, Curve, Local, Measure, Shape};

impl Measure {
    /// Each attribute gets the mean weight, and the mean of its parts by their weights. Numbers lose their levels.
    pub fn mean(measures: &[Measure]) -> Measure {
        let weights: Vec<Vec<f64>> = measures.iter().map(Measure::weights).collect();
        let local = |attribute: usize| {
            let locals = measures
                .iter()
                .zip(&weights)
                .map(|(measure, weights)| (&measure.locals[attribute], weights[attribute]));
            mean_local(&locals.collect::<Vec<_>>())
        };
        Measure { locals: (0..measures[0].locals.len()).map(local).collect(), ..measures[0].clone() }
    }
}

/// The weighted mean of the values that there are.
fn mean(locals: &[(&Local, f64)], value: impl Fn(&Local) -> Option<f64>) -> f64 {
    // The least weight keeps the mean defined for an attribute that counts nowhere.
    let values = || locals.iter().filter_map(|&(local, weight)| Some((value(local)?, weight.max(1e-9))));
    values().map(|(value, weight)| value * weight).sum::<f64>() / values().map(|(_, weight)| weight).sum::<f64>()
}

fn mean_curve(locals: &[(&Local, f64)], curve: fn(&Local) -> Option<&Curve>) -> Option<Curve> {
    let mut knots: Vec<f64> =
        locals.iter().filter_map(|(local, _)| curve(local)).flat_map(Curve::points).map(|point| point[0]).collect();
    knots.sort_by(f64::total_cmp);
    knots.dedup();
    let points: Vec<[f64; 2]> =
        knots.into_iter().map(|x| [x, mean(locals, |local| Some(curve(local)?.at(x)))]).collect();
    points.try_into().ok()
}

/// It has the kind of shape that the first has. Another kind counts only for its weight.
fn mean_local(locals: &[(&Local, f64)]) -> Local {
    let points =
        mean_curve(locals, |local| if let Shape::Function { points, .. } = &local.shape { Some(points) } else { None });
    let shape = match (&locals[0].0.shape, points) {
        (Shape::Function { axis: Axis::Numbers { .. }, .. }, Some(points)) => {
            let scale = mean_curve(locals, |local| match &local.shape {
                Shape::Function { axis: Axis::Numbers { scale, .. }, .. } => scale.as_ref(),
                _ => None,
            });
            Shape::Function { axis: Axis::Numbers { levels: None, scale }, points }
        }
        (Shape::Function { axis: Axis::Symbols(first), .. }, Some(points)) => {
            let position = |code: usize| {
                mean(locals, |local| match &local.shape {
                    Shape::Function { axis: Axis::Symbols(positions), .. } => Some(positions[code]),
                    _ => None,
                })
            };
            Shape::Function { axis: Axis::Symbols((0..first.len()).map(position).collect()), points }
        }
        (Shape::Table { listed, .. }, _) => {
            let pairs = listed.iter().flat_map(|&query| listed.iter().map(move |&case| (query, case)));
            let similarities =
                pairs.map(|(query, case)| mean(locals, |local| Some(local.shape.of_symbols(query, case))));
            Shape::Table { listed: listed.clone(), similarities: similarities.collect() }
        }
        (Shape::Function { .. }, None) => unreachable!("a function has points"),
    };
    let weight = locals.iter().map(|(_, weight)| weight).sum::<f64>() / locals.len() as f64;
    Local { weight, missing: mean(locals, |local| Some(local.missing)), shape, is_fixed: false }
}
