//! Which column is the target, and which are no attributes.

use std::collections::{HashMap, HashSet};

use super::ReadOptions;
use super::findings::Findings;
use super::sheet::{Rows, Sheet};
use crate::cases::{Column, Notation, Values};
use crate::error::{Result, refuse};
use crate::message::message;
use crate::output::{counted, listed, quoted};

/// With fewer cases than this, distinct values alone do not make an identifier.
const ENOUGH_CASES: usize = 20;

/// What a column is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// An attribute, unless it turns out to be an identifier or free text.
    Candidate,
    Attribute,
    Target,
    Group,
    Ignored,
    /// The row numbers of pandas or R.
    Index,
    /// What a separator at the end of each line leaves.
    Padding,
}

pub struct Roles {
    pub of: Vec<Role>,
    pub target: usize,
    pub id: Option<usize>,
    pub time: Option<usize>,
    pub symbolic: Vec<usize>,
    pub numeric: Vec<usize>,
    pub keep: Vec<usize>,
}

impl Roles {
    /// Applies the options. Those that name no column become problems.
    pub fn assign(sheet: &Sheet, rows: &Rows, options: &ReadOptions, findings: &mut Findings) -> Result<Roles> {
        let width = sheet.head.names.len();
        let names = &sheet.names;
        let mut resolve = |option, given: &[String]| -> Result<Vec<usize>> {
            given.iter().filter_map(|given| findings.absorb(names.resolve(option, given)).transpose()).collect()
        };
        let (ignore, include) = (resolve("ignore", &options.ignore)?, resolve("include", &options.include)?);
        let (symbolic, id) = (resolve("symbolic", &options.symbolic)?, resolve("id", options.id.as_slice())?.pop());
        let numeric = resolve("numeric", &options.numeric)?;
        let mut keep = resolve("keep", &options.keep)?;
        let group = resolve("group", options.group.as_slice())?.pop();
        let time = resolve("time", options.time.as_slice())?.pop();
        if let Some(&both) = numeric.iter().find(|column| symbolic.contains(column)) {
            refuse!("column {} has two types", quoted(names.get(both)); "take it out of " [numeric] " or " [symbolic]);
        }
        if time.is_some() && time == group {
            refuse!("one column is both the group and the time"; "keep " [time] ", which keeps equal times together too");
        }
        let role = |column: usize| match sheet.head.names[column].as_str() {
            _ if group == Some(column) => Role::Group,
            _ if time == Some(column) => Role::Attribute,
            _ if ignore.contains(&column) => Role::Ignored,
            _ if include.contains(&column) => Role::Attribute,
            _ if id == Some(column) || keep.contains(&column) => Role::Ignored,
            _ if symbolic.contains(&column) || numeric.contains(&column) => Role::Attribute,
            "" if rows.columns[column].bytes() == 0 => Role::Padding,
            "" if column == 0 && sheet.head.has_header => Role::Index,
            name if name == "Unnamed: 0" || name.starts_with("Unnamed: 0.") => Role::Index,
            _ => Role::Candidate,
        };
        let mut of: Vec<_> = (0..width).map(role).collect();
        let target = match &options.target {
            Some(given) => names.resolve("target", given)?,
            None => match (0..width)
                .rfind(|&column| matches!(of[column], Role::Candidate | Role::Attribute) && time != Some(column))
            {
                Some(last) => last,
                None => refuse!("no column is left to be the target"; "a case needs a target and an attribute"),
            },
        };
        if ignore.contains(&target) {
            refuse!("column {} is the target", quoted(names.get(target)); "take it out of " [ignore] ", or change " [target]);
        }
        if [group, time].contains(&Some(target)) {
            refuse!("column {} is the target", quoted(names.get(target)); "change " [target] ", " [group] " or " [time]);
        }
        of[target] = Role::Target;
        keep.retain(|&column| of[column] == Role::Ignored && id != Some(column));
        Ok(Roles { of, target, id, time, symbolic, numeric, keep })
    }
}

/// Why a column says nothing about a new case, if that is plain.
pub fn unfit(column: &Column) -> Option<&'static str> {
    let present = column.rows() - column.missing_rows();
    if present == 0 {
        return Some("has no values");
    }
    let named_so = present >= 3 && is_identifier_name(&column.name);
    let identifier = match &column.values {
        Values::Numbers(numbers) => named_so && column.notation == Notation::Plain && are_distinct_integers(numbers),
        Values::Symbols(symbols) => {
            let distinct = symbols.names.len();
            let words: usize = symbols.names.iter().map(|name| name.split_whitespace().count()).sum();
            let phrases = present >= ENOUGH_CASES && distinct * 3 > present * 2 && words * 2 >= distinct * 5;
            let sentences = present >= 3 && distinct * 2 > present && words >= distinct * 6;
            if phrases || sentences {
                return Some("looks like free text");
            }
            named_so && distinct * 10 >= present * 9 || present >= ENOUGH_CASES && distinct * 20 >= present * 19
        }
    };
    identifier.then_some("looks like an identifier")
}

/// Why a column might be an identifier, though it could as well be a time or a count.
pub fn doubtful(column: &Column, first_and_unnamed: bool) -> Option<&'static str> {
    let Values::Numbers(numbers) = &column.values else { return None };
    if numbers.len() < ENOUGH_CASES || column.notation != Notation::Plain {
        None
    } else if matches!(numbers[0], 0.0 | 1.0) && numbers.windows(2).all(|pair| pair[1] == pair[0] + 1.0) {
        Some("counts the rows")
    } else {
        let serial =
            first_and_unnamed && numbers.iter().all(|&number| number >= 1000.0) && are_distinct_integers(numbers);
        serial.then_some("has large whole numbers that rarely repeat")
    }
}

/// Whether an attribute holds the target again: the same numbers, or the same classes under any names.
pub fn is_copy(attribute: &Column, target: &Column) -> bool {
    let Values::Symbols(classes) = &target.values else { return attribute.values == target.values };
    let key = attribute.keys();
    let mut class_of = HashMap::new();
    let mut agrees = |row: usize| {
        *class_of.entry(key(row)).or_insert(classes.codes[row]) == classes.codes[row]
            && class_of.len() <= classes.names.len()
    };
    // A few cases can agree by chance.
    target.rows() >= ENOUGH_CASES && (0..target.rows()).all(&mut agrees)
}

fn are_distinct_integers(numbers: &[f64]) -> bool {
    let present = numbers.iter().filter(|number| !number.is_nan());
    present.clone().all(|number| number.fract() == 0.0)
        && present.clone().map(|number| number.to_bits()).collect::<HashSet<_>>().len() * 10 >= present.count() * 9
}

fn is_identifier_name(name: &str) -> bool {
    let lower = name.to_lowercase();
    let mut words = lower.split(|letter: char| !letter.is_alphanumeric());
    let camel_case =
        name.strip_suffix("Id").or(name.strip_suffix("ID")).is_some_and(|stem| stem.ends_with(char::is_lowercase));
    camel_case
        || words.any(|word| matches!(word, "id" | "uuid" | "guid" | "identifier"))
        || matches!(
            lower.as_str(),
            "#" | "index" | "idx" | "row" | "rowid" | "rownames" | "rownumber" | "no." | "nr" | "serial no."
        )
}

/// The rows that have a label. The others are counted aloud.
pub fn keep_labelled(
    lines: &[usize],
    has_label: impl Fn(usize) -> bool,
    target: &str,
    findings: &mut Findings,
) -> Result<Vec<usize>> {
    let (labelled, others): (Vec<_>, Vec<_>) = (0..lines.len()).partition(|&row| has_label(row));
    if lines.is_empty() {
        refuse!("there are no cases below the header");
    } else if labelled.is_empty() {
        refuse!("the target {} has no values", quoted(target); "choose another column with " [target]);
    } else if !others.is_empty() {
        let (cases, lines) = (counted(others.len(), "case"), listed(others.iter().map(|&row| lines[row])));
        findings.note(message!("left out {cases} with no value for the target {} (line {lines})", quoted(target)));
    }
    Ok(labelled)
}
