//! The measures that evolution can reach for one table, and the measure that each genome stands for.

use super::genome::{Gene, Genome, Parts};
use super::scaled::Scaled;
use crate::cases::{Column, Symbols, Table, Values, extent};
use crate::measure::{Axis, Combine, Curve, DEFAULT_MISSING, Local, Measure, Shape};

/// An attribute with more symbols gets a position for each, since a table would have too many entries to learn.
const MAX_TABLE_SYMBOLS: usize = 12;
/// So many codes fit one vector register, which doubles the speed of AVX-512.
const REGISTER_LEVELS: usize = 32;
/// So many fit a byte, in which a GPU holds them.
const MAX_LEVELS: usize = 255;
/// A symbol's mean label is pulled towards the overall mean as if by so many more cases.
const PRIOR_CASES: f64 = 3.0;

/// The family of measures for one table.
pub struct Space {
    attributes: Vec<Attribute>,
    start: Genome,
    init: Option<Measure>,
    combine: Combine,
    narrow: bool,
}

struct Attribute {
    kind: Kind,
    has_missing: bool,
}

enum Kind {
    Scaled(Scaled),
    /// A function that evolves over an axis that does not.
    Function {
        axis: Axis,
        points: Curve,
    },
    /// `alike` says, for each pair, how near the symbols' mean labels are.
    Table {
        listed: Vec<u32>,
        alike: Vec<f64>,
    },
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
            init: init.cloned(),
            combine: init.map_or(Combine::Mean, |init| init.combine),
            narrow: init.is_none_or(|init| init.narrow),
        }
    }

    /// The genome of the measure that the family is built around.
    pub fn start(&self) -> &Genome {
        &self.start
    }

    /// What can vary in each attribute's gene.
    pub fn parts(&self) -> Vec<Parts<'_>> {
        let parts = self.attributes.iter().map(|Attribute { kind, has_missing }| match kind {
            Kind::Table { alike, .. } => Parts { function: false, alike, missing: *has_missing },
            _ => Parts { function: true, alike: &[], missing: *has_missing },
        });
        parts.collect()
    }

    /// The measure that a genome stands for.
    pub fn measure(&self, genome: &Genome) -> Measure {
        let locals = self.attributes.iter().zip(&genome.genes).map(|(attribute, gene)| {
            let shape = match &attribute.kind {
                Kind::Scaled(scaled) => {
                    Shape::Function { axis: scaled.axis(gene), points: reshaped(&straight_function(), gene) }
                }
                Kind::Function { axis, points } => {
                    Shape::Function { axis: axis.clone(), points: reshaped(points, gene) }
                }
                Kind::Table { listed, .. } => Shape::Table { listed: listed.clone(), similarities: gene.table.clone() },
            };
            Local { weight: gene.weight, missing: gene.missing, shape, is_fixed: false }
        });
        let measure = Measure { locals: locals.collect(), combine: self.combine, narrow: self.narrow };
        self.init.iter().fold(measure, Measure::with_fixed_parts_of)
    }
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
        let (has_missing, poor) = (column.missing_rows() > 0, Local::knowledge_poor(column).shape);
        let scaled = match (&column.values, init) {
            (Values::Numbers(numbers), None) => Scaled::new(numbers, levels - usize::from(has_missing)),
            _ => None,
        };
        let kind = match (scaled, init.map_or(&poor, |init| &init.shape), &column.values) {
            (Some(scaled), ..) => {
                gene.stretches = vec![1.0; scaled.pieces()];
                Kind::Scaled(scaled)
            }
            (_, Shape::Function { axis, points }, _) => Kind::Function { axis: axis.clone(), points: points.clone() },
            (.., Values::Symbols(symbols)) if init.is_none() && symbols.names.len() > MAX_TABLE_SYMBOLS => {
                Kind::Function { axis: Axis::Symbols(label_positions(symbols, labels)), points: straight_function() }
            }
            (_, table @ Shape::Table { listed, .. }, Values::Symbols(symbols)) => {
                let count = symbols.names.len();
                let listed = if count <= MAX_TABLE_SYMBOLS { (0..count as u32).collect() } else { listed.clone() };
                let pairs = || listed.iter().flat_map(|&query| listed.iter().map(move |&case| (query, case)));
                let positions = label_positions(symbols, labels);
                let alike =
                    pairs().map(|(a, b)| (1.0 - (positions[a as usize] - positions[b as usize]).abs()).max(0.0));
                gene.table = pairs().map(|(query, case)| table.of_symbols(query, case)).collect();
                Kind::Table { alike: alike.collect(), listed }
            }
            (_, Shape::Table { .. }, Values::Numbers(_)) => unreachable!("a table is bound to symbols"),
        };
        (Attribute { kind, has_missing }, gene)
    }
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
