//! Cases as a model file holds them. Everything is checked again on loading.
//!
//! A column is `{"name", "numbers"}` or `{"name", "symbols", "codes"}`, with `null` for a missing value. A key
//! whose value is the usual one is left out, and an unknown key is refused, since it could change the meaning.

use std::borrow::Cow;

use indexmap::IndexSet;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::table::path_order;
use super::{Cases, Column, Conventions, FileLayout, MISSING_SYMBOL, Notation, Symbols, Table, Values};
use crate::error::{Result, refuse};
use crate::output::quoted;

/// A number that is written without `.0` when it is whole.
#[derive(Deserialize)]
struct Number(f64);

impl Serialize for Number {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let whole = self.0 as i32;
        if f64::from(whole).to_bits() == self.0.to_bits() {
            whole.serialize(serializer)
        } else {
            self.0.serialize(serializer)
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a column")]
struct StoredColumn {
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    notation: Option<Notation>,
    #[serde(skip_serializing_if = "Option::is_none")]
    numbers: Option<Vec<Option<Number>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    symbols: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    codes: Option<Vec<Option<u32>>>,
}

impl StoredColumn {
    fn of(column: &Column) -> Self {
        let notation = (column.notation != Notation::Plain).then(|| column.notation.clone());
        let mut stored =
            StoredColumn { name: column.name.clone(), notation, numbers: None, symbols: None, codes: None };
        match &column.values {
            Values::Numbers(numbers) => {
                stored.numbers =
                    Some(numbers.iter().map(|&number| (!number.is_nan()).then_some(Number(number))).collect());
            }
            Values::Symbols(Symbols { names, codes }) => {
                stored.symbols = Some(names.iter().cloned().collect());
                stored.codes = Some(codes.iter().map(|&code| (code != MISSING_SYMBOL).then_some(code)).collect());
            }
        }
        stored
    }

    fn load(self) -> Result<Column> {
        let values = match (self.numbers, self.symbols, self.codes) {
            (Some(numbers), None, None) => {
                Values::Numbers(numbers.into_iter().map(|number| number.map_or(f64::NAN, |number| number.0)).collect())
            }
            (None, Some(symbols), Some(codes)) => {
                let count = symbols.len();
                let names = IndexSet::from_iter(symbols);
                if names.len() < count {
                    refuse!("column {} lists a symbol twice", quoted(&self.name));
                }
                let codes = codes.into_iter().map(|code| code.unwrap_or(MISSING_SYMBOL)).collect();
                Values::Symbols(Symbols { names, codes })
            }
            _ => refuse!("column {} must have either \"numbers\", or \"symbols\" and \"codes\"", quoted(&self.name)),
        };
        let column = Column { name: self.name, values, notation: self.notation.unwrap_or_default() };
        column.check(column.rows())?;
        Ok(column)
    }
}

/// A flat table has `columns`, and a nested one `rows` and `paths`.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case", expecting = "a table")]
struct StoredTable<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    rows: Option<usize>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    paths: Vec<StoredPath<'a>>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    columns: Cow<'a, [Column]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    missing: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    numeric: Vec<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    decimal_comma: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    encoding: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    layout: Option<FileLayout>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredPath<'a> {
    column: Cow<'a, Column>,
    cases: Cow<'a, [u32]>,
}

fn load_nested(rows: usize, paths: Vec<StoredPath>, conventions: &Conventions) -> Result<Table> {
    for StoredPath { column, cases } in &paths {
        if cases.len() != column.rows() || !cases.is_sorted() || cases.iter().any(|&case| case as usize >= rows) {
            refuse!("the values at {} do not match the cases that are said to have them", quoted(&column.name));
        }
    }
    if !paths.is_sorted_by(|one, next| path_order(&one.column) < path_order(&next.column)) {
        refuse!("the paths of the nested cases are repeated or out of order");
    }
    let paths = paths.into_iter().map(|path| (path.column.into_owned(), path.cases.into_owned()));
    Ok(Table::nested(rows, paths.collect(), conventions))
}

impl<'a> StoredTable<'a> {
    fn of(table: &'a Table) -> Self {
        let Conventions { missing, numeric, decimal_comma, encoding, layout } = table.conventions.clone();
        let stored = StoredTable { missing: Some(missing), numeric, decimal_comma, encoding, ..StoredTable::default() };
        if table.is_nested() {
            let paths = table.features().map(|(column, owners)| StoredPath {
                column: Cow::Borrowed(column),
                cases: owners.unwrap_or_default().into(),
            });
            return StoredTable { rows: Some(table.rows()), paths: paths.collect(), ..stored };
        }
        StoredTable {
            columns: table.columns().into(),
            missing: stored.missing.filter(|words| !words.is_empty()),
            layout: (layout != FileLayout::usual(table.columns().len())).then_some(layout),
            ..stored
        }
    }

    fn load(self) -> Result<Table> {
        let StoredTable { rows, paths, columns, missing, numeric, decimal_comma, encoding, layout } = self;
        let layout = layout.unwrap_or_else(|| FileLayout::usual(columns.len()));
        let places: IndexSet<_> = layout.attributes.iter().chain([&layout.target]).collect();
        if layout.attributes.len() != columns.len()
            || places.len() != columns.len() + 1
            || places.iter().any(|&&place| place >= layout.width)
        {
            refuse!("the layout does not give each attribute and the target a place of its own");
        }
        let conventions =
            Conventions { missing: missing.unwrap_or_default(), numeric, decimal_comma, encoding, layout };
        if let Some(rows) = rows {
            return load_nested(rows, paths, &conventions);
        }
        let mut table = Table::new(columns.into_owned())?;
        table.conventions = conventions;
        Ok(table)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "cases")]
struct StoredCases<'a> {
    attributes: Cow<'a, Table>,
    target: Cow<'a, Column>,
    ids: Cow<'a, Column>,
    #[serde(skip_serializing_if = "Option::is_none")]
    groups: Option<Cow<'a, Column>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    time: Option<String>,
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    kept: Cow<'a, [Column]>,
}

impl Cases {
    /// The cases that a fingerprint is taken of, which are the same in any encoding.
    pub(crate) fn without_encoding(&self) -> Cow<'_, Cases> {
        let mut cases = Cow::Borrowed(self);
        if self.attributes.conventions.encoding.is_some() {
            cases.to_mut().attributes.conventions.encoding = None;
        }
        cases
    }
}

impl<'a> StoredCases<'a> {
    fn of(Cases { attributes, target, ids, groups, time, kept }: &'a Cases) -> Self {
        StoredCases {
            attributes: Cow::Borrowed(attributes),
            target: Cow::Borrowed(target),
            ids: Cow::Borrowed(ids),
            groups: groups.as_ref().map(Cow::Borrowed),
            time: time.clone(),
            kept: kept.into(),
        }
    }

    fn load(self) -> Result<Cases> {
        let cases = Cases {
            attributes: self.attributes.into_owned(),
            target: self.target.into_owned(),
            ids: self.ids.into_owned(),
            groups: self.groups.map(Cow::into_owned),
            time: self.time,
            kept: self.kept.into_owned(),
        };
        cases.check().map(|()| cases)
    }
}

macro_rules! store_as {
    ($type:ty, $stored:ident) => {
        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                $stored::of(self).serialize(serializer)
            }
        }

        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                $stored::deserialize(deserializer)?.load().map_err(D::Error::custom)
            }
        }
    };
}

store_as!(Column, StoredColumn);
store_as!(Table, StoredTable);
store_as!(Cases, StoredCases);
