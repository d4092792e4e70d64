//! Finds a model's columns among those of queries, and reads them with the model's types.

use std::collections::HashSet;

use super::Separator;
use super::cell::Missing;
use super::cells::{Cells, Declared};
use super::findings::Findings;
use super::typing::{Decimals, Scale, TextColumn};
use crate::cases::{Column, DateOrder, Names, Notation, Table, Values, Vocabulary, extent};
use crate::error::{Result, refuse};
use crate::output::{listed, quoted};

/// A model's column without its cases.
pub struct Pattern {
    pub name: String,
    notation: Notation,
    kind: Kind,
}

enum Kind {
    Numbers(Scale),
    /// With the middle of the cases' dates.
    Dates(Option<DateOrder>, f64),
    Symbols(Vocabulary),
}

impl Pattern {
    /// A given order of dates overrules the model's.
    pub fn of(column: &Column, date_order: Option<DateOrder>) -> Pattern {
        let kind = match (&column.values, &column.notation) {
            (Values::Symbols(symbols), notation) => Kind::Symbols(Vocabulary::new(&symbols.names, notation)),
            (Values::Numbers(days), Notation::Dates(order)) => {
                let (first, last) = extent(days);
                Kind::Dates(date_order.or(*order), first.midpoint(last))
            }
            (Values::Numbers(numbers), notation) => Kind::Numbers(Scale::of(numbers, notation)),
        };
        Pattern { name: column.name.clone(), notation: column.notation.clone(), kind }
    }

    pub fn vocabulary(&self) -> Option<&Vocabulary> {
        if let Kind::Symbols(vocabulary) = &self.kind { Some(vocabulary) } else { None }
    }

    pub fn read(&mut self, text: TextColumn, findings: &mut Findings) -> Column {
        let values = match &mut self.kind {
            Kind::Numbers(scale) => Values::Numbers(text.numbers(scale, findings)),
            Kind::Dates(order, middle) => Values::Numbers(text.dates(order, Some(*middle), findings)),
            Kind::Symbols(vocabulary) => Values::Symbols(vocabulary.read(text)),
        };
        self.with(values)
    }

    fn with(&self, values: Values) -> Column {
        Column { name: self.name.clone(), values, notation: self.notation.clone() }
    }
}

/// The column that has each pattern's name.
pub fn find_columns(patterns: &[Pattern], names: &Names) -> Result<Vec<usize>> {
    let mut found = patterns.iter().map(|pattern| names.find(&pattern.name)).collect::<Result<Vec<_>>>()?;
    // Of attributes `x` and `X`, a lone column `x` is only the first.
    let mut seen = HashSet::new();
    let shared: HashSet<usize> = found.iter().flatten().copied().filter(|&column| !seen.insert(column)).collect();
    for (found, pattern) in found.iter_mut().zip(patterns) {
        *found = found.filter(|column| !shared.contains(column) || names.get(*column) == pattern.name);
    }
    let mut absent =
        patterns.iter().zip(&found).filter(|(_, column)| column.is_none()).map(|(pattern, _)| &pattern.name);
    if let Some(first) = absent.next() {
        let others = listed(absent.map(|name| quoted(name)));
        refuse!(
            "the model needs a column {}{}",
            quoted(first),
            if others.is_empty() { others } else { format!(" (and {others})") };
            "add it, with empty cells where the value is unknown, or rename one: "
            (names.suggest(first, |column| !found.contains(&Some(column))))
        );
    }
    Ok(found.into_iter().flatten().collect())
}

impl Table {
    /// These rows as queries for `model`: its columns, found by name, in its order, types and spelling.
    ///
    /// Numbers become symbols where the model has symbols, and text is parsed where it has numbers or dates.
    pub fn arranged_like(&self, model: &Table) -> Result<Table> {
        self.check_flat()?;
        model.check_flat()?;
        // Only text needs a pass over the model's numbers, which would take longer than the answer to one query.
        let pattern = |column: &Column| match column.values {
            Values::Numbers(_) => Pattern::of(&column.select(&[]), None),
            Values::Symbols(_) => Pattern::of(column, None),
        };
        let patterns: Vec<_> = model.columns().iter().map(pattern).collect();
        let found = find_columns(&patterns, &self.names())?;
        let conventions = &model.conventions;
        let (missing, mut findings) = (Missing::new(&conventions.missing, &[]), Findings::default());
        let columns = patterns.into_iter().zip(found).zip(model.columns()).map(|((pattern, index), own)| {
            let (column, missing) = (&self.columns()[index], &missing.in_column(&pattern.name));
            match (&column.values, &pattern.kind) {
                (Values::Symbols(symbols), Kind::Symbols(vocabulary)) if conventions.missing.is_empty() => {
                    pattern.with(Values::Symbols(vocabulary.respell(symbols)))
                }
                (Values::Numbers(numbers), Kind::Numbers(_) | Kind::Dates(..)) => {
                    let known = |&number: &f64| if missing.has_number(number) { f64::NAN } else { number };
                    pattern.with(Values::Numbers(numbers.iter().map(known).collect()))
                }
                _ => {
                    let cells =
                        Cells::Text((0..column.rows()).map(|row| column.text(row).unwrap_or_default()).collect());
                    let mut decimals = Decimals::new(None, Some(Separator::Comma), 1);
                    decimals.cases_had_commas = conventions.decimal_comma;
                    decimals.observe([(0, &cells)]);
                    let text = TextColumn {
                        name: &column.name,
                        index: 0,
                        cells: &cells,
                        lines: &[],
                        declared: &Declared::Nothing,
                        missing,
                        decimals: &decimals,
                        is_forced: conventions.numeric.contains(&pattern.name),
                    };
                    Pattern::of(own, None).read(text, &mut findings)
                }
            }
        });
        let table = Table::new(columns.collect());
        findings.conclude(table)
    }
}
