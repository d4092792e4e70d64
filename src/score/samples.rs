//! Seeded synthetic cases and measures, for cross-checks, benchmarks and tests.

use rand::RngExt;

use crate::cases::{Cases, Column, Table, Values, extent};
use crate::measure::{Axis, Combine, Curve, Local, Measure, Shape};
use crate::random::{Random, stream};

/// The make-up of synthetic cases.
#[derive(Clone, Copy, Debug)]
pub struct Recipe {
    /// The number of cases.
    pub cases: usize,
    /// The number of numeric attributes.
    pub numeric: usize,
    /// The number of symbolic attributes.
    pub symbolic: usize,
    /// How many values a numeric attribute can take; few give duplicate cases.
    pub numbers: u32,
    /// How many values a symbolic attribute can take.
    pub symbols: u32,
    /// The labels are whole numbers from 0 to this; a small one gives ties.
    pub label_span: u32,
    /// The share of values that are missing.
    pub missing: f64,
}

impl Recipe {
    /// Continuous attributes and labels, with nothing missing.
    pub fn continuous(cases: usize, numeric: usize) -> Recipe {
        Recipe { cases, numeric, symbolic: 0, numbers: 1_000_000, symbols: 5, label_span: 100_000_000, missing: 0.0 }
    }

    /// [`Recipe::cases`] with the target `y`.
    pub fn labelled(&self, seed: u64) -> Cases {
        let (table, labels) = self.cases(seed);
        Cases::new(table, Column::numbers("y", labels)).expect("every case has a label")
    }

    /// The attributes, and labels that follow them with some noise. There must be two cases or more.
    pub fn cases(&self, seed: u64) -> (Table, Vec<f64>) {
        let mut random = stream(seed, &[]);
        let mut labels: Vec<f64> = (0..self.cases).map(|_| 0.3 * random.random::<f64>()).collect();
        let columns = (0..self.numeric + self.symbolic).map(|attribute| {
            let count = if attribute < self.numeric { self.numbers } else { self.symbols };
            let cells = labels.iter_mut().map(|label| {
                let value = random.random_range(0..count);
                *label += f64::from(value) / f64::from(count) / (attribute + 1) as f64;
                (!random.random_bool(self.missing)).then_some(value)
            });
            let name = format!("a{attribute}");
            if attribute < self.numeric {
                Column::numbers(name, cells.map(|cell| cell.map_or(f64::NAN, f64::from)).collect())
            } else {
                let cells: Vec<Option<String>> = cells.map(|cell| cell.map(|value| format!("s{value}"))).collect();
                Column::symbols(name, cells.iter().map(Option::as_deref))
            }
        });
        let table = Table::new(columns.collect()).expect("a recipe has an attribute");
        let (least, most) = extent(&labels);
        let steps = labels.iter().map(|label| ((label - least) / (most - least) * f64::from(self.label_span)).round());
        (table, steps.collect())
    }
}

/// Measures of every kind that the format allows: asymmetric or not, rising and falling, narrow, wide and rooted.
pub fn varied_measures(cases: &Table, count: usize, seed: u64) -> Vec<Measure> {
    let mut random = stream(seed, &[]);
    let measure = |index: usize| {
        let symmetric = random.random_bool(0.4);
        let mut locals: Vec<Local> =
            cases.columns().iter().map(|column| local(column, symmetric, &mut random)).collect();
        let weighted = random.random_range(0..locals.len());
        locals[weighted].weight += 0.1;
        Measure {
            locals,
            combine: if index % 4 == 3 { Combine::Euclidean } else { Combine::Mean },
            narrow: index.is_multiple_of(2),
        }
    };
    (0..count).map(measure).collect()
}

fn local(column: &Column, symmetric: bool, random: &mut Random) -> Local {
    let shape = match &column.values {
        Values::Numbers(numbers) => {
            let (least, most) = extent(numbers);
            let range = if most > least { most - least } else { 1.0 };
            let bend = [least + range * random.random_range(0.1..0.9), range * random.random::<f64>()];
            let scale =
                random.random_bool(0.3).then(|| Curve::through(vec![[least, 0.0], bend, [least + range, range]]));
            Shape::Function { axis: Axis::Numbers { levels: None, scale }, points: function(range, symmetric, random) }
        }
        Values::Symbols(symbols) if random.random_bool(0.2) => {
            let positions = symbols.names.iter().map(|_| random.random_range(-0.5..0.5)).collect();
            Shape::Function { axis: Axis::Symbols(positions), points: function(1.0, symmetric, random) }
        }
        Values::Symbols(symbols) => {
            let listed: Vec<u32> =
                (0..symbols.names.len() as u32).filter(|_| random.random_bool(0.7)).take(20).collect();
            let size = listed.len();
            let mut similarities: Vec<f64> = (0..size * size).map(|_| random.random()).collect();
            if symmetric {
                for row in 0..size {
                    similarities[row * size + row] = 1.0;
                    (0..row).for_each(|column| similarities[row * size + column] = similarities[column * size + row]);
                }
            }
            Shape::Table { listed, similarities }
        }
    };
    Local {
        weight: if random.random_bool(0.15) { 0.0 } else { random.random() },
        missing: random.random(),
        shape,
        is_fixed: false,
    }
}

fn function(range: f64, symmetric: bool, random: &mut Random) -> Curve {
    let mut side = || {
        let mut distance = 0.0;
        let knots = (0..random.random_range(1..4)).map(|_| {
            distance += range * random.random_range(0.02..0.6);
            [distance, random.random_range(-0.3..1.0f64).max(0.0)]
        });
        knots.collect::<Vec<[f64; 2]>>()
    };
    let above = side();
    let below = if symmetric { above.clone() } else { side() };
    let top = if random.random_bool(0.8) { 1.0 } else { random.random() };
    Curve::through(below.iter().rev().map(|&[x, y]| [-x, y]).chain([[0.0, top]]).chain(above).collect())
}
