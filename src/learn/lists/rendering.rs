//! A rule's distance as a similarity measure.

use super::axis::Axis;
use super::rule::Rule;
use super::surface::Scale;
use crate::cases::Table;
use crate::measure::{self, Combine, Curve, Local, Measure, ONE, Shape};

/// An attribute with more symbols gets positions, since its table would be too large to read.
const MAX_TABLE_SYMBOLS: usize = 12;
/// Symbols count as unequal from this share of their range apart.
const LEAST_GAP: f64 = 1.0 / 16384.0;
/// The pairs of cases on which a given measure is sized.
const SIZING_PAIRS: usize = 1000;
/// The mean distance of two cases under a first rule.
const FIRST_DISTANCE: f64 = 1.4;

/// A measure, and the distance that a similarity of 0 stands for.
#[derive(Clone)]
pub struct Rendered {
    pub measure: Measure,
    pub reach: f32,
}

impl Rendered {
    /// The measure whose losses are the rule's distances.
    pub fn of(rule: &Rule, axes: &[Axis]) -> Rendered {
        let mut locals: Vec<Local> = rule.scales.iter().zip(axes).map(|(scale, axis)| local(scale, axis)).collect();
        let reach: f64 = locals.iter().map(|local| local.weight).sum();
        // Where no attribute varies, all are as good as each other.
        let share = |weight: f64| if reach > 0.0 { weight / reach } else { 1.0 };
        locals.iter_mut().for_each(|local| local.weight = share(local.weight));
        Rendered { measure: Measure { locals, combine: Combine::Mean, narrow: true }, reach: reach as f32 }
    }
}

/// The distance that a similarity stands for, under a measure with this reach.
pub fn distance(similarity: u16, reach: f32) -> f32 {
    reach * (ONE - u32::from(similarity)) as f32 / ONE as f32
}

fn local(scale: &Scale, axis: &Axis) -> Local {
    let positions: Vec<f64> = scale.positions[..axis.blank()].iter().map(|&position| position.into()).collect();
    let (least, most) = crate::cases::extent(&positions);
    let range = most - least;
    let unequal = f64::from(scale.unequal);
    let weight = (range + unequal).max(scale.missing.into());
    let similarity = |distance: f64| if weight > 0.0 { (1.0 - distance / weight).max(0.0) } else { 1.0 };
    let at_gap = |gap: f64| similarity(gap + if gap > 0.0 { unequal } else { 0.0 });
    // The function of the difference, which is the same on both sides. Positions run over a range of 1.
    let points = |shares: &[f64]| {
        let below = shares.iter().rev().map(|share| [-share, at_gap(share * range)]);
        let above = shares.iter().map(|&share| [share, at_gap(share * range)]);
        Curve::through(below.chain([[0.0, 1.0]]).chain(above).collect())
    };
    let from = |origin: f64, position: f64| if range > 0.0 { (position - origin) / range } else { 0.0 };
    let shape = match *axis {
        Axis::Knots(ref knots) => {
            let scale = knots.iter().zip(&positions).map(|(&knot, &position)| [knot, from(least, position)]);
            let scale = Curve::try_from(scale.collect::<Vec<_>>()).ok();
            Shape::Function { axis: measure::Axis::Numbers { levels: None, scale }, points: points(&[1.0]) }
        }
        Axis::Symbols(count) if count <= MAX_TABLE_SYMBOLS => {
            let own = &positions[..count];
            let similarities = own.iter().flat_map(|query| own.iter().map(move |case| at_gap((case - query).abs())));
            Shape::Table { listed: (0..count as u32).collect(), similarities: similarities.collect() }
        }
        // A measure puts a new symbol at 0, and a rule gives it the slot after the others.
        Axis::Symbols(count) => {
            let own = positions[..count].iter().map(|&position| from(positions[count], position));
            Shape::Function { axis: measure::Axis::Symbols(own.collect()), points: points(&[LEAST_GAP, 1.0]) }
        }
    };
    Local { weight, missing: similarity(scale.missing.into()), shape, is_fixed: false }
}

/// A measure that learning starts from. Its functions and tables stay, and its weights follow those of a rule.
pub struct Given {
    measure: Measure,
    /// Each attribute's mean loss between two cases.
    pub losses: Vec<f32>,
}

impl Given {
    pub fn new(measure: Measure, cases: &Table) -> Given {
        let rows = cases.rows();
        let loss = |((local, column), weight): ((&Local, _), f64)| {
            let alone = Measure { locals: vec![Local { weight: 1.0, ..local.clone() }], ..measure.clone() };
            let similarity = alone.in_reals(std::slice::from_ref(column));
            // Steps that share no factor with most sizes, so that the pairs are spread over the file.
            let sum: f64 = (0..SIZING_PAIRS)
                .map(|pair| 1.0 - similarity(pair * 7919 % rows, pair * pair * 104_729 / 3 % rows))
                .sum();
            (weight * (sum / SIZING_PAIRS as f64).max(1e-3)) as f32
        };
        let losses = measure.locals.iter().zip(cases.columns()).zip(measure.weights()).map(loss).collect();
        Given { measure, losses }
    }

    /// The measure with each weight changed as much as that attribute's scale has from `first` to `rule`, unless
    /// it is fixed.
    pub fn following(&self, first: &Rule, rule: &Rule) -> Rendered {
        let mut measure = self.measure.clone();
        let sum = |measure: &Measure| measure.locals.iter().map(|local| local.weight).sum::<f64>();
        for ((local, first), scale) in measure.locals.iter_mut().zip(&first.scales).zip(&rule.scales) {
            if first.missing > 0.0 {
                local.weight *= f64::from(scale.missing / first.missing);
            }
        }
        let learned = self.mean_loss(&measure);
        let growth = sum(&measure) / sum(&self.measure);
        let measure = measure.with_fixed_parts_of(&self.measure);
        // Whatever is fixed, two cases stay as far apart on average as the rule has them.
        let growth = growth * (learned / self.mean_loss(&measure));
        Rendered { measure, reach: (FIRST_DISTANCE * growth) as f32 / self.losses.iter().sum::<f32>() }
    }

    /// The mean loss between two cases under the given functions with other weights.
    fn mean_loss(&self, measure: &Measure) -> f64 {
        let attributes = self.losses.iter().zip(self.measure.weights()).zip(measure.weights());
        let weighed = attributes.filter(|&((_, given), _)| given > 0.0);
        weighed.map(|((&loss, given), weight)| f64::from(loss) * weight / given).sum()
    }
}
