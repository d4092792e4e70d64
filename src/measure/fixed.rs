//! The integer form of a measure, and the plain arithmetic that every kernel must reproduce.
//!
//! Each attribute contributes a *loss*: its weight times one minus its local similarity. The similarity is [`ONE`]
//! less their sum.

use super::Coded;

/// A similarity of 1. Every similarity is a whole number from 0 to this.
pub const ONE: u32 = 1 << 15;

/// The word in which positions and losses are held.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    /// 16 bits; the losses sum to at most about 2¹⁵.
    Narrow,
    /// 32 bits; the losses sum to at most about 2³⁰.
    Wide,
}

impl Precision {
    /// Added to a wide sum before it is cut to a similarity, so that ½ comes out as ½ despite rounding. It is less
    /// than the gap between any bin edge and the next similarity, so a value on an edge stays in the upper bin.
    pub const WIDE_SLACK: u32 = 64;

    /// The size of the word.
    pub const fn bits(self) -> u32 {
        match self {
            Precision::Narrow => 16,
            Precision::Wide => 32,
        }
    }

    /// The largest word.
    pub const fn word_max(self) -> u32 {
        u32::MAX >> (32 - self.bits())
    }

    /// The high word of a product of two words.
    pub fn mul_high(self, a: u32, b: u32) -> u32 {
        ((u64::from(a) * u64::from(b)) >> self.bits()) as u32
    }
}

/// One straight piece of a loss function: nothing up to `start`, then a slope for `width`, then constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ramp {
    /// The distance at which it begins.
    pub start: u32,
    /// Its length; `width << shift` fits the word.
    pub width: u32,
    /// Scales the distance up for a slope of 1 or more.
    pub shift: u32,
    /// The slope, as a fraction of the word's range.
    pub slope: u32,
    /// Whether it lowers the loss. A running sum of ramps, in order, never falls below zero.
    pub lowers: bool,
}

impl Ramp {
    /// How much of its height the ramp has reached at a distance.
    pub fn height(&self, distance: u32, precision: Precision) -> u32 {
        precision.mul_high(distance.saturating_sub(self.start).min(self.width) << self.shift, self.slope)
    }
}

/// A loss that depends on the case's position minus the query's.
#[derive(Clone, Debug, PartialEq)]
pub struct Difference {
    /// The position of each level.
    pub positions: Vec<u32>,
    /// The loss at no difference.
    pub base: u32,
    /// Ramps, by rising start, over the distance by which the case lies above the query.
    pub above: Vec<Ramp>,
    /// Ramps over the distance by which it lies below; `None` if they are the same.
    pub below: Option<Vec<Ramp>>,
    /// A place on the measure's axis has the position (place − `origin`) × `stretch`.
    pub origin: f64,
    pub stretch: f64,
}

/// A loss looked up by the classes of two symbols.
#[derive(Clone, Debug, PartialEq)]
pub struct SymbolTable {
    /// The class of each level. Class 0 holds the symbols that the measure does not list: two equal ones have no loss.
    pub classes: Vec<u32>,
    /// The number of classes.
    pub size: usize,
    /// The loss at `query class × size + case class`.
    pub losses: Vec<u32>,
}

/// How an attribute's loss is found.
#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    /// From positions.
    Difference(Difference),
    /// From a table.
    Table(SymbolTable),
}

/// One attribute's part in a [`FixedMeasure`].
#[derive(Clone, Debug, PartialEq)]
pub struct FixedLocal {
    /// The loss when either value is missing.
    pub missing: u32,
    /// The loss otherwise.
    pub form: Form,
}

/// A query's value as a kernel sees it: a position for a [`Difference`], a level for a [`SymbolTable`] (one past the
/// last for a symbol that no case has), or `None` if it is missing.
pub type Probe = Option<u32>;

/// A measure in integers, for one set of [`Coded`] cases.
#[derive(Clone, Debug, PartialEq)]
pub struct FixedMeasure {
    /// One for each attribute.
    pub locals: Vec<FixedLocal>,
    /// The size of its words.
    pub precision: Precision,
    /// Whether each [`Difference`] is squared and the sum's root is taken. Such a measure is wide.
    pub root: bool,
    /// Whether sim(x, y) = sim(y, x) is certain.
    pub symmetric: bool,
}

impl FixedLocal {
    /// The probe of a case's code.
    #[inline]
    pub fn probe(&self, code: u32) -> Probe {
        match &self.form {
            Form::Difference(difference) => difference.positions.get(code as usize).copied(),
            Form::Table(table) => ((code as usize) < table.classes.len()).then_some(code),
        }
    }
}

impl SymbolTable {
    /// The class of a probe.
    #[inline]
    pub fn class(&self, probe: u32) -> usize {
        self.classes.get(probe as usize).map_or(0, |&class| class as usize)
    }
}

impl FixedMeasure {
    /// One attribute's loss between a query's value and a case's.
    pub fn loss(&self, attribute: usize, query: Probe, case: Probe) -> u32 {
        let local = &self.locals[attribute];
        let (Some(query), Some(case)) = (query, case) else { return local.missing };
        match &local.form {
            Form::Table(table) if query == case && table.class(case) == 0 => 0,
            Form::Table(table) => table.losses[table.class(query) * table.size + table.class(case)],
            Form::Difference(difference) => {
                let ramps = difference.below.as_ref().filter(|_| case < query).unwrap_or(&difference.above);
                let loss = ramps.iter().fold(difference.base, |loss, ramp| {
                    let height = ramp.height(case.abs_diff(query), self.precision);
                    if ramp.lowers { loss - height } else { loss + height }
                });
                if self.root { self.precision.mul_high(loss, loss) } else { loss }
            }
        }
    }

    /// The similarity that a sum of losses gives.
    #[inline]
    pub fn similarity_of_loss(&self, total: u32) -> u32 {
        let shortfall = match self.precision {
            Precision::Narrow => total,
            Precision::Wide if self.root => total.isqrt(),
            Precision::Wide => (total + Precision::WIDE_SLACK) >> 15,
        };
        ONE.saturating_sub(shortfall)
    }

    /// The greatest sum of losses that gives at least this similarity; for 0, more than any sum, and less than a full word.
    pub fn greatest_loss(&self, similarity: u32) -> u32 {
        let too_short = ONE - similarity + 1;
        match self.precision {
            _ if similarity == 0 => self.precision.word_max() - 1,
            Precision::Narrow => too_short - 1,
            Precision::Wide if self.root => too_short * too_short - 1,
            Precision::Wide => (too_short << 15) - Precision::WIDE_SLACK - 1,
        }
    }

    /// The similarity of two of the cases.
    pub fn similarity(&self, cases: &Coded, query: usize, case: usize) -> u32 {
        self.similarity_to(cases, |attribute| self.locals[attribute].probe(cases.columns[attribute].codes[query]), case)
    }

    /// The similarity of a case to the query that has these probes for each attribute.
    pub fn similarity_to(&self, cases: &Coded, query: impl Fn(usize) -> Probe, case: usize) -> u32 {
        let losses = self.locals.iter().zip(&cases.columns).enumerate().map(|(attribute, (local, column))| {
            self.loss(attribute, query(attribute), local.probe(column.codes[case]))
        });
        self.similarity_of_loss(losses.sum())
    }

    /// The probes of some of the cases, attribute by attribute.
    pub fn probes_of(&self, cases: &Coded, rows: impl Iterator<Item = usize> + Clone) -> Vec<Vec<Probe>> {
        let locals = self.locals.iter().zip(&cases.columns);
        locals.map(|(local, column)| rows.clone().map(|row| local.probe(column.codes[row])).collect()).collect()
    }

    /// The measure with query and case exchanged.
    pub fn transposed(&self) -> FixedMeasure {
        let mut transposed = self.clone();
        for local in &mut transposed.locals {
            match &mut local.form {
                Form::Difference(Difference { above, below: Some(below), .. }) => std::mem::swap(above, below),
                Form::Difference(_) => {}
                Form::Table(SymbolTable { size, losses, .. }) => {
                    for row in 0..*size {
                        (0..row).for_each(|column| losses.swap(row * *size + column, column * *size + row));
                    }
                }
            }
        }
        transposed
    }
}
