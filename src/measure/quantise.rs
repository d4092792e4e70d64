//! From a measure in real numbers to its integer form. This is the only place where rounding happens.

use super::{
    Axis, Coded, CodedColumn, Combine, Curve, Difference, FixedLocal, FixedMeasure, Form, Levels, Local, Measure, ONE,
    Precision, Probe, Ramp, Shape, SymbolTable,
};
use crate::Result;
use crate::cases::{Table, Values, extent};
use crate::error::refuse;

/// How far a supplied measure's similarities may lie from their exact values.
const TOLERANCE: f64 = 0.001;
/// The steepest slope of a local similarity, per range of its attribute, that 32 bits hold within the tolerance.
const MAX_STEEPNESS: f64 = 250_000.0;
/// Up to this many cases speed does not matter, so supplied measures get the precision that hand checks like.
const ALWAYS_WIDE: usize = 1000;

impl Measure {
    /// The integer form for these cases: narrow if that is accurate enough, or else wide.
    pub fn quantise(&self, cases: &Coded) -> Result<FixedMeasure> {
        let mut places = Vec::with_capacity(self.locals.len());
        for (local, column) in self.locals.iter().zip(&cases.columns) {
            places.push(Places::new(local, column)?);
        }
        let weights = self.weights();
        let root = self.combine == Combine::Euclidean;
        let narrow = !root && (self.narrow || self.fits_narrow(&weights, &places, cases));
        let precision = if narrow { Precision::Narrow } else { Precision::Wide };

        let mut locals = Vec::with_capacity(self.locals.len());
        for (((local, column), weight), places) in self.locals.iter().zip(&cases.columns).zip(weights).zip(places) {
            if !narrow && weight > 0.0 && places.steepness(local) > MAX_STEEPNESS {
                refuse!(
                    "the function of '{}' is too steep: it may change by 1 over no less than 1/{MAX_STEEPNESS} of \
                     the attribute's range",
                    column.name;
                    "spread its points, or give it a `scale`"
                );
            }
            locals.push(Quantiser { weight, precision, root }.local(local, column, &places));
        }
        let symmetric = locals.iter().all(|local| match &local.form {
            Form::Difference(difference) => difference.below.is_none(),
            Form::Table(SymbolTable { size, losses, .. }) => {
                (0..*size).all(|row| (0..row).all(|column| losses[row * size + column] == losses[column * size + row]))
            }
        });
        Ok(FixedMeasure { locals, precision, root, symmetric })
    }

    fn fits_narrow(&self, weights: &[f64], places: &[Places], cases: &Coded) -> bool {
        // A knot's height and a product are each cut by less than a unit; a difference is off by a step, a knot by half.
        let error = |((local, places), &weight): ((&Local, &Places), &f64)| {
            let slip = 1.5 * weight * places.steepness(local) / f64::from(u16::MAX);
            if weight > 0.0 { 2.0 / f64::from(ONE) + slip } else { 0.0 }
        };
        cases.rows() > ALWAYS_WIDE && self.locals.iter().zip(places).zip(weights).map(error).sum::<f64>() <= TOLERANCE
    }

    /// The probes of some queries, attribute by attribute. `queries` has the columns of `cases`, which this measure
    /// is bound to, and `fixed` is its integer form.
    pub fn probes(&self, fixed: &FixedMeasure, cases: &Table, queries: &Table) -> Vec<Vec<Probe>> {
        let columns = cases.columns().iter().zip(queries.columns());
        let probes =
            self.locals.iter().zip(&fixed.locals).zip(columns).map(|((local, fixed_local), (known, asked))| {
                let place = match (&local.shape, &fixed_local.form) {
                    (Shape::Function { axis, .. }, Form::Difference(difference)) => Some((axis, difference)),
                    _ => None,
                };
                match (&known.values, &asked.values, place) {
                    (_, Values::Numbers(numbers), Some((axis, difference))) => {
                        let probe = |number: f64| difference.position(axis.position_of_number(number), fixed.precision);
                        numbers.iter().map(|&number| (!number.is_nan()).then(|| probe(number))).collect()
                    }
                    (Values::Symbols(known), Values::Symbols(asked), _) => {
                        let unknown =
                            place.map_or(known.names.len() as u32, |(_, at)| at.position(0.0, fixed.precision));
                        let probe =
                            |name| known.names.get_index_of(name).and_then(|code| fixed_local.probe(code as u32));
                        let by_code: Vec<u32> = asked.names.iter().map(|name| probe(name).unwrap_or(unknown)).collect();
                        asked.codes.iter().map(|&code| by_code.get(code as usize).copied()).collect()
                    }
                    // Only a column with no value at all can have another type than the cases'.
                    _ => vec![None; asked.rows()],
                }
            });
        probes.collect()
    }
}

/// The part of an attribute's axis that integers must cover.
#[derive(Default)]
struct Places {
    least: f64,
    range: f64,
}

impl Places {
    fn new(local: &Local, column: &CodedColumn) -> Result<Places> {
        let Shape::Function { axis, .. } = &local.shape else { return Ok(Places::default()) };
        let (least, most) = match (axis, &column.levels) {
            (Axis::Numbers { levels, scale }, Levels::Numbers(numbers)) => {
                if column
                    .snapped_to
                    .as_ref()
                    .is_some_and(|snapped_to| levels.as_ref().is_none_or(|own| !same_levels(own, snapped_to)))
                {
                    refuse!("the cases were prepared for other `levels` of '{}' than this measure has", column.name)
                }
                let place = |number: Option<&f64>| number.map_or(0.0, |&number| axis.position_of_number(number));
                match scale {
                    // A scale bounds every value that a query can bring.
                    Some(scale) => (scale.at(f64::MIN), scale.at(f64::MAX)),
                    None => (place(numbers.first()), place(numbers.last())),
                }
            }
            (Axis::Symbols(positions), Levels::Symbols(_)) => {
                let (least, most) = extent(positions);
                (least.min(0.0), most.max(0.0))
            }
            _ => refuse!("the measure was made for another kind of attribute than '{}'", column.name),
        };
        if !(most - least).is_finite() {
            refuse!("the values of '{}' are too far apart to subtract", column.name; "change its units");
        }
        Ok(Places { least, range: most - least })
    }

    /// The steepest slope that a difference can meet, per range.
    fn steepness(&self, local: &Local) -> f64 {
        let Shape::Function { points, .. } = &local.shape else { return 0.0 };
        let pieces = points.points().windows(2).filter(|piece| piece[0][0] < self.range && piece[1][0] > -self.range);
        pieces
            .map(|piece| (piece[1][1] - piece[0][1]).abs() * (self.range / (piece[1][0] - piece[0][0])))
            .fold(0.0, f64::max)
    }
}

fn same_levels(a: &[f64], b: &[f64]) -> bool {
    std::ptr::eq(a, b) || a == b
}

impl Difference {
    fn position(&self, place: f64, precision: Precision) -> u32 {
        (((place - self.origin) * self.stretch + 0.5) as u32).min(precision.word_max())
    }

    /// The position of each of a column's levels.
    fn positions_of(&self, axis: &Axis, column: &CodedColumn, precision: Precision) -> Vec<u32> {
        let position = |place: f64| self.position(place, precision);
        match (axis, &column.levels) {
            (Axis::Numbers { levels, scale: Some(scale) }, Levels::Numbers(numbers))
                if levels.is_none() || column.snapped_to.is_some() =>
            {
                scale.along(numbers).map(position).collect()
            }
            (Axis::Symbols(places), _) => places.iter().copied().map(position).collect(),
            (_, Levels::Numbers(numbers)) => {
                numbers.iter().map(|&number| position(axis.position_of_number(number))).collect()
            }
            (_, Levels::Symbols(_)) => unreachable!("`Places::new` refused it"),
        }
    }
}

struct Quantiser {
    weight: f64,
    precision: Precision,
    root: bool,
}

impl Quantiser {
    /// Rounds down, so that a similarity that lies exactly on a bin edge is not pushed under it.
    fn loss(&self, similarity: f64) -> u32 {
        let full = f64::from(if self.precision == Precision::Narrow { ONE } else { ONE * ONE });
        let shortfall = 1.0 - similarity;
        (full * self.weight * if self.root { shortfall * shortfall } else { shortfall }) as u32
    }

    /// What the ramps must sum to: the loss, or the number whose squared high word is the loss.
    fn height(&self, similarity: f64) -> u32 {
        if self.root {
            (f64::from(1u32 << 31) * self.weight.sqrt() * (1.0 - similarity)) as u32
        } else {
            self.loss(similarity)
        }
    }

    fn local(&self, local: &Local, column: &CodedColumn, places: &Places) -> FixedLocal {
        let form = match &local.shape {
            Shape::Function { axis, points } => {
                let difference = self.difference(points, places);
                Form::Difference(Difference {
                    positions: difference.positions_of(axis, column, self.precision),
                    ..difference
                })
            }
            Shape::Table { listed, similarities } => {
                Form::Table(self.table(listed, similarities, column.levels.count()))
            }
        };
        FixedLocal { missing: self.loss(local.missing), form }
    }

    fn table(&self, listed: &[u32], similarities: &[f64], levels: usize) -> SymbolTable {
        let size = listed.len() + 1;
        let mut classes = vec![0; levels];
        let mut losses = vec![self.loss(0.0); size * size];
        for (row, &symbol) in listed.iter().enumerate() {
            classes[symbol as usize] = row as u32 + 1;
            for column in 0..listed.len() {
                losses[(row + 1) * size + column + 1] = self.loss(similarities[row * listed.len() + column]);
            }
        }
        SymbolTable { classes, size, losses }
    }

    fn difference(&self, points: &Curve, places: &Places) -> Difference {
        let stretch = f64::from(self.precision.word_max()) / places.range;
        let stretch = if stretch.is_finite() { stretch } else { 0.0 };
        let base = self.height(points.at(0.0));
        let knots = points.points().iter().copied();
        let mirrored = knots.clone().rev().map(|[x, y]| [-x, y]);
        let above = self.ramps(base, stretch, knots.clone(), [places.range, points.at(places.range)]);
        let below = (!knots.eq(mirrored.clone()))
            .then(|| self.ramps(base, stretch, mirrored, [places.range, points.at(-places.range)]))
            .filter(|below| *below != above);
        Difference { positions: Vec::new(), base, above, below, origin: places.least, stretch }
    }

    /// The ramps from no difference to the `end` of the range. Each aims at its knot from where the last really
    /// arrived, so errors do not add up.
    fn ramps(&self, base: u32, stretch: f64, knots: impl Iterator<Item = [f64; 2]>, end: [f64; 2]) -> Vec<Ramp> {
        let (bits, word_max) = (self.precision.bits(), self.precision.word_max());
        let (mut start, mut reached) = (0, base);
        let mut ramps = Vec::new();
        for [distance, similarity] in knots.filter(|knot| knot[0] > 0.0 && knot[0] < end[0]).chain([end]) {
            let stop = ((distance * stretch + 0.5) as u32).min(word_max);
            let (width, target) = (stop - start, self.height(similarity));
            let rise = u64::from(target.abs_diff(reached));
            if width > 0 && rise > 0 {
                let room = width.leading_zeros() - (32 - bits);
                let shift = (0..room).find(|shift| rise < u64::from(width) << shift).unwrap_or(room);
                let slope = (rise << bits).div_ceil(u64::from(width) << shift).min(u64::from(word_max)) as u32;
                let ramp = Ramp { start, width, shift, slope, lowers: target < reached };
                let height = ramp.height(stop, self.precision);
                reached = if ramp.lowers { reached - height } else { reached + height };
                ramps.push(ramp);
            }
            start = stop;
        }
        ramps
    }
}
