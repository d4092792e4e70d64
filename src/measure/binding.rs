//! From a measure's names to the columns and codes of one table, and back.

use indexmap::IndexSet;

use super::{Axis, Combine, Curve, DEFAULT_MISSING, Local, LocalFile, Measure, MeasureFile, Shape};
use crate::Result;
use crate::cases::{Column, Notation, Table, Values, Vocabulary, extent};
use crate::error::refuse;
use crate::limits::{MAX_POINTS, MAX_TABLE_SYMBOLS};
use crate::output::quoted;

impl MeasureFile {
    /// Checks the measure and binds it to the columns of `cases`.
    pub(crate) fn bind(&self, cases: &Table) -> Result<Measure> {
        let names = cases.names();
        let mut locals: Vec<Option<Local>> = vec![None; cases.columns().len()];
        for (name, local) in &self.attributes {
            let Some(index) = names.find(name)? else {
                refuse!("the cases have no attribute {}", quoted(name); (names.suggest(name, |_| true)));
            };
            let local =
                local.bind(&cases.columns()[index]).map_err(|error| error.at(format!("attribute {}", quoted(name))))?;
            if locals[index].replace(local).is_some() {
                refuse!("attribute {} is given twice", quoted(name); "keep one");
            }
        }
        let unused = |column| Local { weight: 0.0, ..Local::knowledge_poor(column) };
        let locals: Vec<Local> = locals
            .into_iter()
            .zip(cases.columns())
            .map(|(local, column)| local.unwrap_or_else(|| unused(column)))
            .collect();
        if !locals.iter().map(|local| local.weight).sum::<f64>().is_normal() {
            refuse!("the weights must have a finite sum above 0"; "give at least one attribute a weight such as 1");
        }
        let combine = self.combine.unwrap_or_default();
        if self.bits.is_some_and(|bits| bits != 16 || combine != Combine::Mean) {
            refuse!("`bits` can only be 16, and only for a weighted mean"; "leave it out");
        }
        Ok(Measure { locals, combine, narrow: self.bits.is_some() })
    }
}

impl LocalFile {
    pub(super) fn bind(&self, column: &Column) -> Result<Local> {
        if !(self.weight >= 0.0 && self.weight.is_finite()) {
            refuse!("the weight is {}", self.weight; "it must be 0 or more");
        }
        let missing = similarity(self.missing.unwrap_or(DEFAULT_MISSING), "`missing`")?;
        if let Some(points) = &self.points {
            if points.points().len() > MAX_POINTS {
                refuse!("it has {} points, and the limit is {MAX_POINTS}", points.points().len(); "use fewer");
            }
            points.points().iter().try_for_each(|point| similarity(point[1], "a point's second number").map(drop))?;
        }
        let shape = match &column.values {
            Values::Numbers(_) if self.table.is_some() || self.positions.is_some() => {
                refuse!(
                    "the measure lists symbols, but the column is numeric";
                    "give it `points`, or use " [symbolic = column.name]
                )
            }
            Values::Numbers(_) => match &self.points {
                Some(points) => Shape::Function { axis: self.number_axis()?, points: points.clone() },
                None if self.scale.is_none() && self.levels.is_none() => Local::knowledge_poor(column).shape,
                None => refuse!("`scale` and `levels` need `points`"; "add them"),
            },
            Values::Symbols(symbols) => self.symbol_shape(&symbols.names, &column.notation)?,
        };
        Ok(Local { weight: self.weight, missing, shape, is_fixed: self.fixed })
    }

    fn number_axis(&self) -> Result<Axis> {
        if self.scale.as_ref().is_some_and(|scale| !scale.points().is_sorted_by(|a, b| a[1] <= b[1])) {
            refuse!("the positions of its `scale` fall somewhere"; "they must rise");
        }
        if self.levels.as_ref().is_some_and(|levels| levels.is_empty() || !levels.is_sorted_by(|a, b| a < b)) {
            refuse!("its `levels` must be one or more rising numbers");
        }
        Ok(Axis::Numbers { levels: self.levels.as_deref().map(Into::into), scale: self.scale.clone() })
    }

    fn symbol_shape(&self, symbols: &IndexSet<String>, notation: &Notation) -> Result<Shape> {
        let vocabulary = Vocabulary::new(symbols, notation);
        // A measure may tell two symbols apart of which the cases have only one, so exact spellings are taken last.
        let find = |name: &String| Some((symbols.contains(name), vocabulary.code(name)?));
        match self {
            LocalFile {
                points: Some(points), positions: Some(given), table: None, scale: None, levels: None, ..
            } => {
                let mut found: Vec<_> =
                    given.iter().filter_map(|(name, &position)| Some((find(name)?, position))).collect();
                found.sort_by_key(|&((is_exact, _), _)| is_exact);
                let mut positions = vec![0.0; symbols.len()];
                found.into_iter().for_each(|((_, code), position)| positions[code] = position);
                Ok(Shape::Function { axis: Axis::Symbols(positions), points: points.clone() })
            }
            LocalFile { points: None, positions: None, table, scale: None, levels: None, .. } => {
                let mut entries = Vec::new();
                for (query, row) in table.iter().flatten() {
                    for (case, &value) in row {
                        let value = similarity(value, format_args!("the entry for '{query}' and '{case}'"))?;
                        let pair = find(query).zip(find(case));
                        entries.extend(pair.map(|(query, case)| (query.0 && case.0, [query.1, case.1], value)));
                    }
                }
                entries.sort_by_key(|&(is_exact, ..)| is_exact);
                full_table(&entries)
            }
            _ => {
                refuse!("the column is symbolic, so give it a `table`, or `positions` with `points`, and nothing else")
            }
        }
    }
}

/// The table among all symbols that have an entry. Of two entries for one pair, the later holds.
fn full_table(entries: &[(bool, [usize; 2], f64)]) -> Result<Shape> {
    let mut listed: IndexSet<usize> = entries.iter().flat_map(|&(_, pair, _)| pair).collect();
    listed.sort();
    let size = listed.len();
    if size > MAX_TABLE_SYMBOLS {
        refuse!("its table lists {size} symbols, and the limit is {MAX_TABLE_SYMBOLS}"; "use `positions`");
    }
    let mut similarities: Vec<f64> = (0..size * size).map(|cell| f64::from(cell / size == cell % size)).collect();
    for &(_, pair, value) in entries {
        let [query, case] = pair.map(|code| listed.get_index_of(&code).expect("listed above"));
        similarities[query * size + case] = value;
    }
    Ok(Shape::Table { listed: listed.iter().map(|&code| code as u32).collect(), similarities })
}

fn similarity(value: f64, what: impl std::fmt::Display) -> Result<f64> {
    if !(0.0..=1.0).contains(&value) {
        refuse!("{what} is {value}"; "a similarity must be from 0 to 1");
    }
    Ok(value)
}

impl Measure {
    /// The file form of a measure that is bound to `cases`. Binding it again gives the same integers.
    pub fn to_file(&self, cases: &Table) -> MeasureFile {
        let attributes = self.locals.iter().zip(cases.columns()).map(|(local, column)| {
            let Local { weight, missing, is_fixed: fixed, .. } = *local;
            let mut file = LocalFile { weight, missing: Some(missing), fixed, ..LocalFile::default() };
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
    pub fn open_to_queries(mut self, cases: &Table) -> Measure {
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
