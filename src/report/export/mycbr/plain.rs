//! Restates a measure with only what myCBR has: tables, functions of plain differences, a weighted mean, and one
//! similarity for all missing values.

use crate::cases::{Column, MISSING_SYMBOL, Symbols, Table, Values};
use crate::measure::{Axis, Combine, Curve, DEFAULT_MISSING, Local, Measure, Shape, nearest};
use crate::output::{listed, number, quoted};

/// A table has an entry for every pair, so more levels or symbols than this are given by their positions.
const MAX_TABLE_SIDE: usize = 256;

pub struct Plain {
    /// What the measure compares.
    pub columns: Vec<Column>,
    pub measure: Measure,
    /// The attributes that had to be replaced, as they were.
    pub originals: Vec<Column>,
    pub notes: Vec<String>,
}

impl Plain {
    pub fn new(measure: &Measure, cases: &Table) -> Plain {
        let missing = common_missing(measure, cases);
        let mut plain = Plain {
            columns: Vec::new(),
            measure: Measure { locals: Vec::new(), combine: Combine::Mean, narrow: false },
            originals: Vec::new(),
            notes: Vec::new(),
        };
        let (mut levelled, mut positioned) = (Vec::new(), Vec::new());
        for (local, column) in measure.locals.iter().zip(cases.columns()) {
            let (compared, shape) = if let Some(shape) = on_own_values(local) {
                (column.clone(), shape)
            } else {
                plain.originals.push(Column { name: format!("{} (original)", column.name), ..column.clone() });
                let on_levels = on_levels(local, column);
                if on_levels.is_some() { &mut levelled } else { &mut positioned }.push(quoted(&column.name));
                on_levels.unwrap_or_else(|| on_positions(local, column))
            };
            plain.columns.push(compared);
            plain.measure.locals.push(Local { missing, shape, ..*local });
        }
        let mut note = |applies: bool, text: String| plain.notes.extend(applies.then_some(text));
        note(
            !levelled.is_empty(),
            format!(
                "myCBR has no scales, so these are lists of levels, and a query must choose the nearest: {}",
                listed(&levelled)
            ),
        );
        note(
            !positioned.is_empty(),
            format!(
                "myCBR has no scales, so these hold positions, which a query must take from `--to json`: {}",
                listed(&positioned)
            ),
        );
        note(
            measure.locals.iter().any(|local| local.missing != missing),
            format!(
                "myCBR has one similarity for all missing values, so {} stands for those of the attributes",
                number(missing)
            ),
        );
        note(
            measure.combine == Combine::Euclidean,
            "myCBR cannot combine local similarities as `euclidean` does, so it takes their mean".into(),
        );
        plain
    }
}

/// The mean of the attributes' similarities for a missing value, each by how much it counts among the cases.
fn common_missing(measure: &Measure, cases: &Table) -> f64 {
    let first = measure.locals[0].missing;
    if measure.locals.iter().all(|local| local.missing == first) {
        return first;
    }
    let (mut sum, mut total) = (0.0, 0.0);
    for (local, column) in measure.locals.iter().zip(cases.columns()) {
        let share = local.weight * column.missing_rows() as f64;
        (sum, total) = (sum + share * local.missing, total + share);
    }
    if total > 0.0 { (sum / total).min(1.0) } else { DEFAULT_MISSING }
}

fn function(points: Curve) -> Shape {
    Shape::Function { axis: Axis::Numbers { levels: None, scale: None }, points }
}

fn table(positions: &[f64], points: &Curve) -> Shape {
    let pairs = positions.iter().flat_map(|query| positions.iter().map(move |case| points.at(case - query)));
    Shape::Table { listed: (0..positions.len() as u32).collect(), similarities: pairs.collect() }
}

fn on_own_values(local: &Local) -> Option<Shape> {
    match &local.shape {
        Shape::Function { axis: Axis::Symbols(positions), points } => {
            (positions.len() <= MAX_TABLE_SIDE).then(|| table(positions, points))
        }
        Shape::Function { axis: Axis::Numbers { levels: Some(_), .. }, .. } => None,
        // A straight scale only changes the unit.
        Shape::Function { axis: Axis::Numbers { scale: Some(scale), .. }, points } => {
            let &[[x0, y0], [x1, y1]] = scale.points() else { return None };
            let stretched: Vec<_> = points.points().iter().map(|&[x, y]| [x * (x1 - x0) / (y1 - y0), y]).collect();
            Curve::try_from(stretched).ok().map(function)
        }
        plain => Some(plain.clone()),
    }
}

fn on_levels(local: &Local, column: &Column) -> Option<(Column, Shape)> {
    let levels = local.levels().filter(|levels| levels.len() <= MAX_TABLE_SIDE)?;
    let (Shape::Function { axis, points }, Values::Numbers(numbers)) = (&local.shape, &column.values) else {
        return None;
    };
    let code = |&number: &f64| if number.is_nan() { MISSING_SYMBOL } else { nearest(levels, number) as u32 };
    let symbols =
        Symbols { names: levels.iter().map(f64::to_string).collect(), codes: numbers.iter().map(code).collect() };
    let positions: Vec<f64> = levels.iter().map(|&level| axis.position_of_number(level)).collect();
    Some((Column::new(&column.name, Values::Symbols(symbols)), table(&positions, points)))
}

fn on_positions(local: &Local, column: &Column) -> (Column, Shape) {
    let Shape::Function { points, .. } = &local.shape else { unreachable!("a table needs no change") };
    (Column::numbers(format!("{} (position)", column.name), local.places(column)), function(points.clone()))
}
