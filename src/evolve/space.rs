//! The measures that evolution can reach for one table, and the measure that each genome stands for.

use std::sync::Arc;

use super::genome::{Gene, Genome, Parts};
use crate::cases::{Column, Symbols, Table, Values, extent};
use crate::measure::{Axis, Combine, Curve, DEFAULT_MISSING, Local, Measure, Shape};

/// An attribute with more symbols gets a position for each, since a table would have too many entries to learn.
const MAX_TABLE_SYMBOLS: usize = 12;
/// So many codes fit one vector register, which doubles the speed of AVX-512.
const REGISTER_LEVELS: usize = 32;
/// So many fit a byte, in which a GPU holds them.
const MAX_LEVELS: usize = 255;
/// Levels beyond the cases' range, as shares of it, so that an outlying query is less similar than one at the edge.
const OUTER_LEVELS: [f64; 4] = [0.0625, 0.2, 0.5, 1.0];
/// Where a scale can bend; closer together in the tails, where skewed attributes need it.
const KNOT_QUANTILES: [f64; 11] = [0.0, 0.03, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.97, 1.0];
/// A symbol's mean label is pulled towards the overall mean as if by so many more cases.
const PRIOR_CASES: f64 = 3.0;

/// The family of measures for one table.
pub struct Space {
    attributes: Vec<Attribute>,
    start: Genome,
    combine: Combine,
    narrow: bool,
}

struct Attribute {
    kind: Kind,
    has_missing: bool,
}

enum Kind {
    /// Numbers on a scale that evolves: each piece between two knots has a share of the range and of the cases.
    Scaled { levels: Arc<[f64]>, knots: Vec<f64>, case_shares: Vec<f64> },
    /// A function that evolves over an axis that does not.
    Function { axis: Axis, points: Curve },
    /// `alike` says, for each pair, how near the symbols' mean labels are.
    Table { listed: Vec<u32>, alike: Vec<f64> },
}

/// A straight fall from 1 to 0, with a knot at which it can bend.
fn straight_function() -> Curve {
    Curve::through(vec![[-1.0, 0.0], [-0.3, 0.7], [0.0, 1.0], [0.3, 0.7], [1.0, 0.0]])
}

/// The levels that a numeric attribute needs for CCBI. Rounding errors average out over many attributes, so only a
/// table with few of them needs more than the fastest number.
pub fn usual_levels(cases: &Table) -> usize {
    let attributes = cases.columns().len();
    if attributes > 4 { REGISTER_LEVELS } else { (cases.rows() / 8).clamp(REGISTER_LEVELS, 512 / attributes) }
}

impl Space {
    /// The family around the knowledge-poor measure or, with `init`, around that one.
    pub fn new(cases: &Table, labels: &[f64], levels: usize, init: Option<&Measure>) -> Space {
        let levels = levels.min(MAX_LEVELS);
        let (attributes, genes) = (cases.columns().iter().enumerate())
            .map(|(index, column)| Attribute::new(column, labels, levels, init.map(|init| &init.locals[index])))
            .unzip();
        Space {
            attributes,
            start: Genome { genes },
            combine: init.map_or(Combine::Mean, |init| init.combine),
            narrow: init.is_none_or(|init| init.narrow),
        }
    }

    /// The genome of the measure that the family is built around.
    pub fn start(&self) -> &Genome {
        &self.start
    }

    /// What can vary in an attribute's gene.
    pub fn parts(&self, attribute: usize) -> Parts<'_> {
        let Attribute { kind, has_missing } = &self.attributes[attribute];
        let alike = if let Kind::Table { alike, .. } = kind { &alike[..] } else { &[] };
        Parts { function: !matches!(kind, Kind::Table { .. }), alike, missing: *has_missing }
    }

    /// The measure that a genome stands for.
    pub fn measure(&self, genome: &Genome) -> Measure {
        let locals = self.attributes.iter().zip(&genome.genes).map(|(attribute, gene)| {
            let shape = match &attribute.kind {
                Kind::Scaled { levels, knots, case_shares } => {
                    let axis =
                        Axis::Numbers { levels: Some(levels.clone()), scale: Some(scale(knots, case_shares, gene)) };
                    Shape::Function { axis, points: reshaped(&straight_function(), gene) }
                }
                Kind::Function { axis, points } => {
                    Shape::Function { axis: axis.clone(), points: reshaped(points, gene) }
                }
                Kind::Table { listed, .. } => Shape::Table { listed: listed.clone(), similarities: gene.table.clone() },
            };
            Local { weight: gene.weight, missing: gene.missing, shape }
        });
        Measure { locals: locals.collect(), combine: self.combine, narrow: self.narrow }
    }
}

/// Positions from 0 to 1 over the cases' range, and straight on for as far again on both sides.
fn scale(knots: &[f64], case_shares: &[f64], gene: &Gene) -> Curve {
    let (least, most) = (knots[0], knots[knots.len() - 1]);
    let range = most - least;
    let mut points = Vec::with_capacity(knots.len() + 2);
    points.extend([[least - range, 0.0], [least, 0.0]]);
    let mut position = 0.0;
    for ((piece, case_share), stretch) in knots.windows(2).zip(case_shares).zip(&gene.stretches) {
        position += stretch * ((1.0 - gene.rank) * (piece[1] - piece[0]) / range + gene.rank * case_share);
        points.push([piece[1], position]);
    }
    points.iter_mut().for_each(|point| point[1] /= position);
    points[0][1] = -1.0;
    points.push([most + range, 2.0]);
    Curve::through(points)
}

/// Widening and bending both keep a function at 1 where it was, and keep it falling where it fell.
fn reshaped(points: &Curve, gene: &Gene) -> Curve {
    let bent = |y: f64| y / (y + gene.bend * (1.0 - y));
    let unchanged = gene.bend == 1.0;
    Curve::through(
        points.points().iter().map(|&[x, y]| [x * gene.reach, if unchanged { y } else { bent(y) }]).collect(),
    )
}

impl Attribute {
    fn new(column: &Column, labels: &[f64], levels: usize, init: Option<&Local>) -> (Attribute, Gene) {
        let mut gene =
            Gene::neutral(init.map_or(1.0, |init| init.weight), init.map_or(DEFAULT_MISSING, |init| init.missing));
        let kind = match (&column.values, init.map(|init| &init.shape)) {
            (_, Some(Shape::Function { axis, points })) => {
                Kind::Function { axis: axis.clone(), points: points.clone() }
            }
            (Values::Numbers(numbers), _) => {
                scaled(numbers, levels - usize::from(numbers.iter().any(|number| number.is_nan()))).unwrap_or_else(
                    || {
                        let Shape::Function { axis, points } = Local::knowledge_poor(column).shape else {
                            unreachable!("numbers")
                        };
                        Kind::Function { axis, points }
                    },
                )
            }
            (Values::Symbols(symbols), None) if symbols.names.len() > MAX_TABLE_SYMBOLS => {
                Kind::Function { axis: Axis::Symbols(label_positions(symbols, labels)), points: straight_function() }
            }
            (Values::Symbols(symbols), given) => {
                let (given, entries): (&[u32], &[f64]) = match given {
                    Some(Shape::Table { listed, similarities }) => (listed, similarities),
                    _ => (&[], &[]),
                };
                let count = symbols.names.len();
                let listed: Vec<u32> =
                    if count <= MAX_TABLE_SYMBOLS { (0..count as u32).collect() } else { given.to_vec() };
                let pairs = || listed.iter().flat_map(|query| listed.iter().map(move |case| (query, case)));
                let entry = |(query, case): (&u32, &u32)| match (given.binary_search(query), given.binary_search(case))
                {
                    (Ok(row), Ok(column)) => entries[row * given.len() + column],
                    _ => f64::from(query == case),
                };
                gene.table = pairs().map(entry).collect();
                let positions = label_positions(symbols, labels);
                let alike = pairs()
                    .map(|(&a, &b)| (1.0 - (positions[a as usize] - positions[b as usize]).abs()).max(0.0))
                    .collect();
                Kind::Table { listed, alike }
            }
        };
        if let Kind::Scaled { case_shares, .. } = &kind {
            gene.stretches = vec![1.0; case_shares.len()];
        }
        let has_missing = match &column.values {
            Values::Numbers(numbers) => numbers.iter().any(|number| number.is_nan()),
            Values::Symbols(symbols) => (0..column.rows()).any(|row| symbols.get(row).is_none()),
        };
        (Attribute { kind, has_missing }, gene)
    }
}

/// `None` for numbers that have no range to scale.
fn scaled(numbers: &[f64], level_count: usize) -> Option<Kind> {
    let mut sorted: Vec<f64> = numbers.iter().copied().filter(|number| !number.is_nan()).collect();
    sorted.sort_unstable_by(f64::total_cmp);
    let (least, most) = extent(&sorted);
    let range = most - least;
    let rank = |number: f64| {
        (sorted.partition_point(|&other| other < number) + sorted.partition_point(|&other| other <= number)) as f64
    };
    let (first_rank, last_rank) = (rank(least), rank(most));
    let share = |number: f64| (rank(number) - first_rank) / (last_rank - first_rank);
    let mut distinct = sorted.clone();
    distinct.dedup();
    if distinct.len() < 2 || least - range * OUTER_LEVELS[0] >= least || most + range * OUTER_LEVELS[0] <= most {
        return None;
    }

    // Evenly spaced half by value and half by rank, so that the levels suit either scale.
    let spaced = |count: usize| {
        let blended = |number: f64| (share(number) + (number - least) / range) / 2.0;
        let at = |step: usize| distinct.partition_point(|&number| blended(number) < step as f64 / (count - 1) as f64);
        let mut chosen: Vec<f64> = (0..count).map(|step| distinct[at(step).min(distinct.len() - 1)]).collect();
        chosen.dedup();
        chosen
    };
    let inner = if distinct.len() <= level_count {
        distinct.clone()
    } else {
        // Gaps in the values make some steps fall together, which leaves room for more.
        (4..=8).rev().map(|quarters| spaced(level_count * quarters / 4)).find(|chosen| chosen.len() <= level_count)?
    };
    let below = OUTER_LEVELS.iter().rev().map(|share| least - share * range);
    let mut levels: Vec<f64> =
        below.chain(inner).chain(OUTER_LEVELS.iter().map(|share| most + share * range)).collect();
    levels.dedup();

    let mut knots: Vec<f64> =
        KNOT_QUANTILES.iter().map(|quantile| sorted[(quantile * (sorted.len() - 1) as f64).round() as usize]).collect();
    knots.dedup();
    let case_shares = knots.windows(2).map(|piece| share(piece[1]) - share(piece[0])).collect();
    Some(Kind::Scaled { levels: levels.into(), knots, case_shares })
}

/// Each symbol's mean label less the overall mean, scaled to a range of 1. A symbol with one case would only give
/// away that case's label, so it stays at 0.
fn label_positions(symbols: &Symbols, labels: &[f64]) -> Vec<f64> {
    let mean = labels.iter().sum::<f64>() / labels.len() as f64;
    let mut sums = vec![(0.0, 0.0); symbols.names.len()];
    for (&code, label) in symbols.codes.iter().zip(labels) {
        if let Some((sum, count)) = sums.get_mut(code as usize) {
            (*sum, *count) = (*sum + label - mean, *count + 1.0);
        }
    }
    let offsets: Vec<f64> =
        sums.iter().map(|&(sum, count)| if count > 1.0 { sum / (count + PRIOR_CASES) } else { 0.0 }).collect();
    let (least, most) = extent(&offsets);
    offsets.iter().map(|offset| if most > least { offset / (most - least) } else { 0.0 }).collect()
}
