//! Learning for classes. A label is a vector with a 1 for its class, and a list gives a vote for each class.

use rayon::prelude::*;

use super::additive::{Additive, softmax};
use super::axis::{Axis, Places, deposit, mean, root_mean_square, select};
use super::clusters::Clusters;
use super::surface::{Row, seated};
use super::target::{Example, Ground, Judgement, Target};

/// In naive Bayes, each class has so many more cases that are like all.
const PRIOR_CASES: f32 = 2.0;

/// Each case/// Each case's class, counted from 0.
pub struct Classes {
    pub labels: Vec<u32>,
    pub count: usize,
}

pub struct ClassTrend {
    /// For each class, its log odds.
    pub additives: Vec<Additive>,
    /// The same by naive Bayes, which needs fewer cases of a class.
    pub likelihoods: Vec<Additive>,
    /// Case by case, the share that they give each class.
    pub expected: Vec<f32>,
    /// The mean squared distance between those shares and the labels.
    pub variance: f32,
}

/// The share of each class that some additive models expect of one row.
pub fn expected_shares(additives: &[Additive], places: &Places, row: usize) -> Vec<f32> {
    let mut shares: Vec<f32> = additives.iter().map(|additive| additive.at(places, row)).collect();
    softmax(&mut shares);
    shares
}

impl Classes {
    pub fn select(&self, rows: &[usize]) -> Classes {
        Classes { labels: rows.iter().map(|&row| self.labels[row]).collect(), count: self.count }
    }

    /// Each class's vote: the influences of its cases, adjusted by a `share` of what the trend expects more of the
    /// query than of the list. Also that whole adjustment.
    pub fn votes<'a>(
        own: &[f32],
        share: f32,
        cases: impl Iterator<Item = (u32, &'a [f32])>,
        influences: &Row,
    ) -> (Vec<f32>, Vec<f32>) {
        let mut votes = vec![0.0; own.len()];
        let mut changes = own.to_vec();
        for ((label, expected), influence) in cases.zip(&influences[1..]) {
            votes[label as usize] += influence;
            changes.iter_mut().zip(expected).for_each(|(change, expected)| *change -= influence * expected);
        }
        votes.iter_mut().zip(&changes).for_each(|(vote, change)| *vote += share * change);
        (votes, changes)
    }
}

impl Target for Classes {
    type Trend = ClassTrend;

    const SPACES_SYMBOLS: bool = true;

    fn trend(&self, ground: &Ground, seen: &[usize], clusters: &Clusters) -> ClassTrend {
        let labels: Vec<u32> = seen.iter().map(|&case| self.labels[case]).collect();
        let places = select(&ground.places, seen);
        let additives = Additive::of_classes(&ground.axes(), &places, &labels, self.count, clusters);
        let likelihoods = likelihoods(&ground.axes, &places, &labels, self.count);
        let cases = (0..self.labels.len()).into_par_iter();
        let expected: Vec<f32> =
            cases.flat_map_iter(|case| expected_shares(&additives, &ground.places, case)).collect();
        let variance = mean(seen.iter().map(|&case| {
            let shares = &expected[case * self.count..][..self.count];
            1.0 - 2.0 * shares[self.labels[case] as usize] + shares.iter().map(|share| share * share).sum::<f32>()
        }));
        ClassTrend { additives, likelihoods, expected, variance: variance.max(0.02) }
    }

    /// The direction in which an attribute's slots differ most, at the size of all classes' effects together.
    fn effects(&self, ground: &Ground, trend: &ClassTrend) -> Vec<Vec<f32>> {
        let mut sizes = vec![0.0f32; self.count];
        self.labels.iter().for_each(|&label| sizes[label as usize] += 1.0);
        let of_attribute = |(attribute, masses): (usize, &Vec<f32>)| {
            let weighted = |(additive, size): (&Additive, &f32)| {
                additive.effects[attribute].iter().map(|height| height * size.sqrt()).collect()
            };
            main_direction(trend.additives.iter().zip(&sizes).map(weighted).collect(), masses)
        };
        ground.masses.iter().enumerate().map(of_attribute).collect()
    }

    fn misses(&self, _: &ClassTrend, &(query, ref list): &Example) -> Row {
        seated(list.iter().map(|&case| f32::from(self.labels[case] != self.labels[query])))
    }

    /// The loss is the Brier score, except that a vote beyond 0 or 1 on the right side costs nothing.
    fn judge(&self, trend: &ClassTrend, share: f32, &(query, ref list): &Example, influences: &Row) -> Judgement {
        let expected = |case: usize| &trend.expected[case * self.count..][..self.count];
        let cases = list.iter().map(|&case| (self.labels[case], expected(case)));
        let (mut errors, changes) = Classes::votes(expected(query), share, cases.clone(), influences);
        for (class, error) in (0..).zip(&mut errors) {
            *error = if class == self.labels[query] { (*error - 1.0).min(0.0) } else { error.max(0.0) };
        }
        let along = |shares: &[f32]| shares.iter().zip(&errors).map(|(share, error)| share * error).sum::<f32>();
        let unit = 2.0 * trend.variance;
        Judgement {
            error: along(&errors),
            pulls: seated(cases.map(|(label, expected)| (errors[label as usize] - share * along(expected)) / unit)),
            by_share: along(&changes) / unit,
        }
    }
}

/// For each class and slot, the logarithm of how much commoner the slot is in that class than in all.
fn likelihoods(axes: &[Axis], places: &Places, labels: &[u32], count: usize) -> Vec<Additive> {
    let mut models = vec![Additive { constant: 0.0, effects: Vec::new() }; count];
    // Attributes repeat each other, and naive Bayes would count each in full.
    let temper = 2.0 / (axes.len() as f32).sqrt();
    for (axis, places) in axes.iter().zip(places) {
        let mut all = axis.masses(places);
        let mut by_class = vec![vec![0.0; all.len()]; count];
        places.iter().zip(labels).for_each(|(&place, &label)| deposit(&mut by_class[label as usize], place, 1.0));
        if let Axis::Knots(knots) = axis
            && knots.len() > 3
        {
            by_class.iter_mut().chain([&mut all]).for_each(|masses| blur(&mut masses[..knots.len()]));
        }
        for (model, own) in models.iter_mut().zip(by_class) {
            let size: f32 = own.iter().sum();
            let effect = |(own, &all): (&f32, &f32)| {
                let like_all = if all > 0.0 { own * labels.len() as f32 / all } else { size };
                temper * libm::logf((like_all + PRIOR_CASES) / (size + PRIOR_CASES))
            };
            model.effects.push(own.iter().zip(&all).map(effect).collect());
        }
    }
    models
}

/// Moves a quarter of each knot's mass to either neighbour.
fn blur(masses: &mut [f32]) {
    let flows: Vec<f32> = masses.windows(2).map(|pair| (pair[0] - pair[1]) / 4.0).collect();
    for (knot, flow) in flows.into_iter().enumerate() {
        masses[knot] -= flow;
        masses[knot + 1] += flow;
    }
}

/// The first principal component of some functions on slots with these masses, scaled to their joint size.
fn main_direction(functions: Vec<Vec<f32>>, masses: &[f32]) -> Vec<f32> {
    let size = |heights: &Vec<f32>| root_mean_square(heights, masses);
    let joint_size = functions.iter().map(|heights| size(heights).powi(2)).sum::<f32>().sqrt();
    let mut direction = functions.iter().max_by(|a, b| size(a).total_cmp(&size(b))).cloned().unwrap_or_default();
    for _ in 0..8 {
        let mut next = vec![0.0; direction.len()];
        for heights in &functions {
            let likeness: f32 = heights.iter().zip(&direction).zip(masses).map(|((a, b), mass)| a * b * mass).sum();
            next.iter_mut().zip(heights).for_each(|(sum, height)| *sum += likeness * height);
        }
        let stretch = joint_size / size(&next).max(1e-20);
        direction = next.iter().map(|height| stretch * height).collect();
    }
    direction
}
