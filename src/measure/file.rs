//! A measure as JSON, with attributes and symbols by name.

use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};

use super::{Axis, Combine, Curve, DEFAULT_MISSING, Local, Measure, Shape};
use crate::Result;
use crate::cases::{Column, Table, Values, extent};
use crate::error::refuse;

/// The most symbols that a table may list; it is held in full.
const MAX_TABLE_SYMBOLS: usize = 4096;
/// The most points of a difference function; each costs time for every pair of cases.
const MAX_POINTS: usize = 10_000;

/// A measure in its file format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MeasureFile {
    /// The attributes that count; any other has no weight.
    #[serde(deserialize_with = "without_repeats")]
    pub attributes: IndexMap<String, LocalFile>,
    /// How the local similarities are combined; their weighted mean unless given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub combine: Option<Combine>,
    /// 16 for a measure that is defined by 16-bit arithmetic, as a learned one is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bits: Option<u32>,
    /// A note for people, which is not used.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
}

/// One attribute of a [`MeasureFile`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LocalFile {
    /// Its weight, before division by the sum of all.
    pub weight: f64,
    /// The local similarity as a function of the case's position minus the query's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub points: Option<Curve>,
    /// A rising map from a number to its position; without it a number is its own position.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scale: Option<Curve>,
    /// Rising numbers; a value is replaced by the nearest before the scale is applied.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub levels: Option<Vec<f64>>,
    /// Positions of symbols, for use with `points`; a symbol that is not listed lies at 0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub positions: Option<IndexMap<String, f64>>,
    /// `table[query][case]`; a pair that is not listed is 1 if the symbols are equal and 0 otherwise.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub table: Option<IndexMap<String, IndexMap<String, f64>>>,
    /// The local similarity when either value is missing; 0.5 unless given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub missing: Option<f64>,
}

/// A map would silently keep only the last of two entries with one name.
fn without_repeats<'de, D: serde::Deserializer<'de>>(json: D) -> Result<IndexMap<String, LocalFile>, D::Error> {
    struct Entries;

    impl<'de> serde::de::Visitor<'de> for Entries {
        type Value = IndexMap<String, LocalFile>;

        fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
            out.write_str("an object with an entry for each attribute")
        }

        fn visit_map<A: serde::de::MapAccess<'de>>(self, mut entries: A) -> Result<Self::Value, A::Error> {
            let mut attributes = IndexMap::new();
            while let Some((name, local)) = entries.next_entry::<String, _>()? {
                if attributes.insert(name.clone(), local).is_some() {
                    return Err(serde::de::Error::custom(format!("attribute '{name}' is given twice")));
                }
            }
            Ok(attributes)
        }
    }

    json.deserialize_map(Entries)
}

impl MeasureFile {
    /// Checks the measure and binds it to the columns of `cases`.
    pub fn bind(&self, cases: &Table) -> Result<Measure> {
        let names = Names::new(cases.columns().iter().map(|column| &column.name));
        let mut locals: Vec<Option<Local>> = vec![None; cases.columns().len()];
        for (name, local) in &self.attributes {
            let Some(index) = names.find(name) else {
                let columns = cases.columns().iter().map(|column| &column.name);
                let nearest =
                    columns.min_by_key(|column| strsim::levenshtein(column, name)).expect("a table has a column");
                refuse!("the cases have no attribute '{name}' (the nearest is '{nearest}'); rename it or leave it out");
            };
            let local = local.bind(&cases.columns()[index]).map_err(|error| error.at(format!("attribute '{name}'")))?;
            if locals[index].replace(local).is_some() {
                refuse!("attribute '{name}' is given twice; keep one");
            }
        }
        let unused = |column| Local { weight: 0.0, ..Local::knowledge_poor(column) };
        let locals: Vec<Local> = locals
            .into_iter()
            .zip(cases.columns())
            .map(|(local, column)| local.unwrap_or_else(|| unused(column)))
            .collect();
        if !locals.iter().map(|local| local.weight).sum::<f64>().is_normal() {
            refuse!("the weights must have a finite sum above 0; give at least one attribute a weight such as 1");
        }
        let combine = self.combine.unwrap_or_default();
        if self.bits.is_some_and(|bits| bits != 16 || combine != Combine::Mean) {
            refuse!("`bits` can only be 16, and only for a weighted mean; leave it out");
        }
        Ok(Measure { locals, combine, narrow: self.bits.is_some() })
    }
}

impl LocalFile {
    fn bind(&self, column: &Column) -> Result<Local> {
        if !(self.weight >= 0.0 && self.weight.is_finite()) {
            refuse!("the weight is {}; it must be 0 or more", self.weight);
        }
        let missing = similarity(self.missing.unwrap_or(DEFAULT_MISSING), "`missing`")?;
        if let Some(points) = &self.points {
            if points.points().len() > MAX_POINTS {
                refuse!("it has {} points, and the limit is {MAX_POINTS}; use fewer", points.points().len());
            }
            points.points().iter().try_for_each(|point| similarity(point[1], "a point's second number").map(drop))?;
        }
        let shape = match &column.values {
            Values::Numbers(_) if self.table.is_some() || self.positions.is_some() => {
                refuse!(
                    "the measure lists symbols, but the column is numeric; give it `points`, or use --symbolic {}",
                    column.name
                )
            }
            Values::Numbers(_) => match &self.points {
                Some(points) => Shape::Function { axis: self.number_axis()?, points: points.clone() },
                None if self.scale.is_none() && self.levels.is_none() => Local::knowledge_poor(column).shape,
                None => refuse!("`scale` and `levels` need `points`; add them"),
            },
            Values::Symbols(symbols) => self.symbol_shape(&symbols.names)?,
        };
        Ok(Local { weight: self.weight, missing, shape })
    }

    fn number_axis(&self) -> Result<Axis> {
        if self.scale.as_ref().is_some_and(|scale| !scale.points().is_sorted_by(|a, b| a[1] <= b[1])) {
            refuse!("the positions of its `scale` fall somewhere; they must rise");
        }
        if self.levels.as_ref().is_some_and(|levels| levels.is_empty() || !levels.is_sorted_by(|a, b| a < b)) {
            refuse!("its `levels` must be one or more rising numbers");
        }
        Ok(Axis::Numbers { levels: self.levels.as_deref().map(Into::into), scale: self.scale.clone() })
    }

    fn symbol_shape(&self, symbols: &IndexSet<String>) -> Result<Shape> {
        let names = Names::new(symbols.iter());
        match self {
            LocalFile {
                points: Some(points), positions: Some(given), table: None, scale: None, levels: None, ..
            } => {
                let mut positions = vec![0.0; symbols.len()];
                for (name, &position) in given {
                    names.find(name).into_iter().for_each(|code| positions[code] = position);
                }
                Ok(Shape::Function { axis: Axis::Symbols(positions), points: points.clone() })
            }
            LocalFile { points: None, positions: None, table, scale: None, levels: None, .. } => {
                let mut entries = Vec::new();
                for (query, row) in table.iter().flatten() {
                    for (case, &value) in row {
                        let value = similarity(value, &format!("the entry for '{query}' and '{case}'"))?;
                        entries.extend(names.find(query).zip(names.find(case)).map(|pair| (pair, value)));
                    }
                }
                let mut listed: IndexSet<usize> =
                    entries.iter().flat_map(|&((query, case), _)| [query, case]).collect();
                listed.sort();
                let size = listed.len();
                if size > MAX_TABLE_SYMBOLS {
                    refuse!("its table lists {size} symbols, and the limit is {MAX_TABLE_SYMBOLS}; use `positions`");
                }
                let mut similarities: Vec<f64> =
                    (0..size * size).map(|cell| f64::from(cell / size == cell % size)).collect();
                let index = |code: usize| listed.get_index_of(&code).expect("listed above");
                for ((query, case), value) in entries {
                    similarities[index(query) * size + index(case)] = value;
                }
                Ok(Shape::Table { listed: listed.iter().map(|&code| code as u32).collect(), similarities })
            }
            _ => {
                refuse!("the column is symbolic, so give it a `table`, or `positions` with `points`, and nothing else")
            }
        }
    }
}

fn similarity(value: f64, what: &str) -> Result<f64> {
    if !(0.0..=1.0).contains(&value) {
        refuse!("{what} is {value}; a similarity must be from 0 to 1");
    }
    Ok(value)
}

/// Finds a name as it is spelt, or else in another letter case.
struct Names<'a> {
    exact: IndexSet<&'a str>,
    folded: IndexMap<String, usize>,
}

impl<'a> Names<'a> {
    fn new(names: impl Iterator<Item = &'a String>) -> Names<'a> {
        let exact: IndexSet<&str> = names.map(String::as_str).collect();
        let folded = exact.iter().enumerate().rev().map(|(index, name)| (name.to_lowercase(), index)).collect();
        Names { exact, folded }
    }

    fn find(&self, name: &str) -> Option<usize> {
        self.exact.get_index_of(name).or_else(|| self.folded.get(&name.to_lowercase()).copied())
    }
}

impl Measure {
    /// The file form of a measure that is bound to `cases`. Binding it again gives the same integers.
    pub fn to_file(&self, cases: &Table) -> MeasureFile {
        let attributes = self.locals.iter().zip(cases.columns()).map(|(local, column)| {
            let mut file = LocalFile { weight: local.weight, missing: Some(local.missing), ..LocalFile::default() };
            let name = |code: usize| match &column.values {
                Values::Symbols(symbols) => symbols.names[code].clone(),
                Values::Numbers(_) => unreachable!("only a symbolic column has codes"),
            };
            match &local.shape {
                Shape::Function { axis, points } => {
                    file.points = Some(points.clone());
                    match axis {
                        Axis::Numbers { levels, scale } => {
                            (file.levels, file.scale) = (levels.as_deref().map(Vec::from), scale.clone())
                        }
                        Axis::Symbols(positions) => {
                            let placed = positions.iter().enumerate().filter(|(_, position)| **position != 0.0);
                            file.positions = Some(placed.map(|(code, &position)| (name(code), position)).collect());
                        }
                    }
                }
                Shape::Table { listed, similarities } => {
                    let names = || listed.iter().map(|&code| name(code as usize));
                    let rows =
                        similarities.chunks(listed.len().max(1)).map(|row| names().zip(row.iter().copied()).collect());
                    file.table = Some(names().zip(rows).collect());
                }
            }
            (column.name.clone(), file)
        });
        let combine = Some(self.combine).filter(|&combine| combine != Combine::Mean);
        MeasureFile { attributes: attributes.collect(), combine, bits: self.narrow.then_some(16), name: None }
    }

    /// The same measure, made right for queries outside the range of `cases`: integers cover only the cases' values
    /// of an attribute that has no scale, so each such attribute gets the scale that changes nothing.
    pub(crate) fn open_to_queries(mut self, cases: &Table) -> Measure {
        for (local, column) in self.locals.iter_mut().zip(cases.columns()) {
            if let (
                Shape::Function { axis: Axis::Numbers { scale: scale @ None, .. }, points },
                Values::Numbers(numbers),
            ) = (&mut local.shape, &column.values)
            {
                let reach = points.points().iter().map(|point| point[0].abs()).fold(0.0, f64::max);
                let (least, most) = extent(numbers);
                *scale = Curve::try_from(vec![[least - reach; 2], [most + reach; 2]]).ok();
            }
        }
        self
    }
}
