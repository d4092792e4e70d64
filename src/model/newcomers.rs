//! Which of some solved cases are new to a model, which replace one of its own, and what they are called there.

use std::collections::{HashMap, HashSet};

use crate::Result;
use crate::cases::{Cases, Column, Table, cells_of};
use crate::error::refuse;
use crate::output::quoted;

pub struct Newcomers {
    /// Those to retain, with the model's columns, types and spelling.
    pub cases: Cases,
    /// The model's rows that they take the place of.
    pub replaced: Vec<usize>,
    /// Those that the model has already, under the same identifier and with the same values.
    pub unchanged: usize,
}

impl Newcomers {
    /// Cases with no identifiers are numbered on from `last_number`, as if they had been appended to the first file.
    pub fn sort(known: &Cases, given: &Cases, last_number: f64) -> Result<Newcomers> {
        let mut cases = arranged(known, given)?;
        let name = quoted(&known.ids.name);
        match (known.ids.counts_rows(), cases.ids.counts_rows()) {
            (false, false) => return Newcomers::by_identifier(known, cases),
            (false, true) => {
                refuse!("the model names its cases by {name}, and these have no names"; "give them that column")
            }
            (true, false) => refuse!(
                "the model's cases have no identifiers, so {} cannot name the new ones", quoted(&cases.ids.name);
                "leave it out, or train with it"
            ),
            (true, true) => {}
        }
        // The rows of a frame may well go on where those of the last one ended.
        let taken = rows_by_name(&known.ids);
        let is_free = |row: usize| cases.ids.text(row).is_some_and(|number| !taken.contains_key(&number));
        if known.ids.name != "row" || cases.ids.name != "row" || !(0..cases.rows()).all(is_free) {
            cases.ids =
                Column::numbers(&known.ids.name, (1..=cases.rows()).map(|row| last_number + row as f64).collect());
        }
        Ok(Newcomers { cases, replaced: Vec::new(), unchanged: 0 })
    }

    fn by_identifier(known: &Cases, cases: Cases) -> Result<Newcomers> {
        let taken = rows_by_name(&known.ids);
        let mut seen = HashSet::new();
        let mut replaced = Vec::new();
        let mut changed = Vec::new();
        for row in 0..cases.rows() {
            let Some(id) = cases.ids.text(row) else {
                changed.push(row);
                continue;
            };
            let namesakes = taken.get(&id).map_or(&[][..], Vec::as_slice);
            if !seen.insert(id) {
                refuse!(at cases.name_of(row), "two of the new cases have this name"; "keep one");
            }
            if namesakes.iter().any(|&old| cells(known, old) == cells(&cases, row)) {
                continue;
            }
            if namesakes.len() > 1 {
                refuse!(
                    at cases.name_of(row), "{} of the model's cases have this name", namesakes.len();
                    "remove them first, or rename the new one"
                );
            }
            replaced.extend(namesakes);
            changed.push(row);
        }
        Ok(Newcomers { unchanged: cases.rows() - changed.len(), cases: cases.select(&changed), replaced })
    }
}

/// The rows that each name stands for.
pub fn rows_by_name(ids: &Column) -> HashMap<String, Vec<usize>> {
    let mut rows: HashMap<String, Vec<usize>> = HashMap::new();
    for (row, name) in (0..ids.rows()).filter_map(|row| Some((row, ids.text(row)?))) {
        rows.entry(name).or_default().push(row);
    }
    rows
}

/// The `given` cases with the columns, types and spelling of the `known` ones.
fn arranged(known: &Cases, given: &Cases) -> Result<Cases> {
    given.check()?;
    let alone = |target: &Column| Table::new(vec![Column { name: known.target.name.clone(), ..target.clone() }]);
    let target = alone(&given.target)?.arranged_like(&alone(&known.target)?)?.columns()[0].clone();
    let attributes = match known.attributes.is_nested() && given.attributes.is_nested() {
        true => given.attributes.on_paths_of(&known.attributes),
        false => given.attributes.arranged_like(&known.attributes)?,
    };
    // Among a frame's columns, all look like attributes.
    let beside = if given.attributes.is_nested() { &[] } else { given.attributes.columns() };
    let like = |column: &Column| given.kept.iter().chain(beside).find(|own| own.name == column.name).cloned();
    let ids = like(&known.ids).filter(|_| given.ids.counts_rows() && !known.ids.counts_rows());
    let cases = Cases {
        attributes,
        target,
        ids: ids.unwrap_or_else(|| given.ids.clone()),
        groups: known.groups.as_ref().and_then(|groups| given.groups.clone().or_else(|| like(groups))),
        time: known.time.clone(),
        kept: known.kept.iter().filter_map(like).collect(),
    };
    cases.check().map(|()| cases)
}

/// All that a case has but for its name: each value, after the name of its column.
fn cells(cases: &Cases, row: usize) -> Vec<(&str, String)> {
    let beside = cases.kept.iter().chain(&cases.groups).chain([&cases.target]).map(|column| (column, None));
    let mut cells = Vec::new();
    for (column, owners) in cases.attributes.features().chain(beside) {
        cells.extend(cells_of(owners, row).filter_map(|cell| Some((column.name.as_str(), column.text(cell)?))));
    }
    cells
}
