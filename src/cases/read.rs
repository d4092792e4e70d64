//! Reads a file of cases.

use std::io::Read;
use std::path::Path;

use super::cell::{Missing, is_placeholder, is_quantity};
use super::findings::Findings;
use super::nested::{is_nested_file, read_nested_source};
use super::roles::{self, Role, Roles};
use super::sheet::{Cells, Declared, Expected, Rows, Sheet, Source, numbered_name};
use super::table::Layout;
use super::typing::{Decimals, TextColumn, Wanted};
use super::{Cases, ClassifiedCases, Column, LabelKind, Labels, Notation, ReadOptions, Table, Values, summary, totals};
use crate::error::{Result, refuse};
use crate::output::{counted, listed, quoted};

/// Cases, and what was decided in reading them.
#[derive(Clone, Debug)]
pub struct Reading<C = Cases> {
    /// The cases that have a label.
    pub cases: C,
    /// What the user should be told. Each note names the file and is safe on a terminal.
    pub notes: Vec<String>,
}

/// How a file would be read. Everything here is safe on a terminal.
#[derive(Clone, Debug)]
pub struct DryRun {
    /// The format, and a line for each column, as far as the file could be read.
    pub description: String,
    /// What would be decided for the user.
    pub notes: Vec<String>,
    /// Everything that stops the file from being used.
    pub problems: Vec<String>,
}

/// Reads cases from CSV, its dialects or ARFF. The path `-` is standard input.
pub fn read_cases(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Reading> {
    let path = path.as_ref();
    if is_nested_file(path) {
        refuse!("{}: this name is that of nested cases, which can only be classified; give a table", path.display());
    }
    read_source(Source::open(path)?, options)
}

/// Reads cases for a classifier: nested ones from a `.jsonl` file, or else a table whose target is read as classes.
pub fn read_classified_cases(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Reading<ClassifiedCases>> {
    let path = path.as_ref();
    if is_nested_file(path) {
        return read_nested_source(Source::open(path)?, options, true);
    }
    let Reading { cases, notes } = read_cases(path, &ReadOptions { labels: LabelKind::Classes, ..options.clone() })?;
    Ok(Reading { cases: cases.into(), notes })
}

/// Like [`read_cases`], from any bytes. Messages call them `name`.
pub fn read_cases_from(bytes: impl Read + Send, name: &str, options: &ReadOptions) -> Result<Reading> {
    read_source(Source::new(bytes, name), options)
}

/// Reads a file of cases only to say how. It fails only if the file cannot be read at all.
pub fn dry_run(path: &Path, options: &ReadOptions) -> Result<DryRun> {
    let source = Source::open(path)?;
    let (mut findings, mut description) = (Findings::about(&source.name), Vec::new());
    let cases = read(source, options, &mut findings, Some(&mut description));
    if let Some(Column { name, values: Values::Numbers(labels), .. }) =
        findings.absorb(cases)?.flatten().map(|cases| cases.target)
    {
        findings.absorb(Labels::new(&name, &labels))?;
    }
    Ok(DryRun { description: description.join("\n"), notes: findings.notes, problems: findings.problems })
}

fn read_source(source: Source, options: &ReadOptions) -> Result<Reading> {
    let mut findings = Findings::about(&source.name);
    let cases = read(source, options, &mut findings, None);
    let cases = findings.conclude(cases)?.expect("there are cases unless there is a problem");
    Ok(Reading { cases, notes: findings.notes })
}

/// Goes on after a problem for as long as it can, and then gives no cases.
fn read(
    source: Source,
    options: &ReadOptions,
    findings: &mut Findings,
    mut description: Option<&mut Vec<String>>,
) -> Result<Option<Cases>> {
    let missing = Missing::new(&options.missing, &options.not_missing);
    let (sheet, mut rows) = read_sheet(source, options, &missing, findings)?;
    let roles = Roles::assign(&sheet, &rows, options, findings)?;
    let target_name = sheet.name(roles.target);
    let labels = &rows.columns[roles.target];
    let numeric = !roles.symbolic.contains(&roles.target) && labels.iter().take(100).any(is_quantity);
    let is_declared =
        |cell| matches!(&sheet.declared[roles.target], Declared::Nominal(values) if values.contains(cell));
    let has_label = |row| {
        let cell = labels.get(row);
        let absent = missing.has(cell) || numeric && is_placeholder(cell) || missing.has_written_number(cell);
        !absent || is_declared(cell) && !missing.was_given(cell)
    };
    let labelled = keep_labelled(&rows.lines, has_label, &target_name, findings)?;
    if labelled.len() < rows.lines.len() {
        rows.select(&labelled);
    }
    if let Some(description) = &mut description {
        description.push(format!("{}: {}; {}", findings.file, sheet.format(), counted(rows.lines.len(), "case")));
    }
    let ids = ids(&sheet, &rows, roles.id);
    let used = |column: &usize| matches!(roles.of[*column], Role::Candidate | Role::Attribute | Role::Target);
    let mut decimals = Decimals::new(options.dialect.decimal, sheet.separator(), sheet.names.len());
    decimals.observe((0..sheet.names.len()).filter(used).map(|column| (column, &rows.columns[column])));

    let (mut attributes, mut target) = (Vec::new(), None);
    let mut layout = Layout { width: 0, attributes: Vec::new(), target: 0 };
    for (index, cells) in std::mem::take(&mut rows.columns).into_iter().enumerate() {
        let (name, role) = (sheet.name(index), roles.of[index]);
        let wanted = match role {
            _ if roles.symbolic.contains(&index) => Wanted::Symbols,
            Role::Target if options.labels == LabelKind::Classes => Wanted::Symbols,
            Role::Target => Wanted::Target,
            _ => Wanted::Attribute,
        };
        let text = TextColumn { name: &name, cells: &cells, lines: &rows.lines, missing: &missing };
        let typed =
            |findings: &mut Findings| text.typed(wanted, &sheet.declared[index], (&decimals, index), options, findings);
        let listed = matches!(sheet.declared[index], Declared::Nominal(_));
        let column = match role {
            Role::Padding => continue,
            _ if options.labels_only && role != Role::Target => None,
            Role::Index => {
                findings.note(format!("left out column {}, an index with no name; --include {0} keeps it", index + 1));
                continue;
            }
            Role::Ignored => None,
            Role::Candidate if !listed => fit_attribute(typed, &name, findings),
            _ => Some(typed(findings)),
        };
        if let Some(description) = &mut description {
            description.push(summary::column_line(
                index,
                &name,
                column.as_ref(),
                role == Role::Target,
                roles.id == Some(index),
            ));
        }
        match column {
            Some(column) if role == Role::Target => {
                check_target(&column, options.target.is_some() || listed, options.labels, findings);
                (target, layout.target) = (Some(column), layout.width);
            }
            Some(column) => {
                attributes.push(column);
                layout.attributes.push(layout.width);
            }
            None => {}
        }
        layout.width += 1;
    }
    if options.labels_only {
        attributes.push(Column::numbers("", vec![0.0; rows.lines.len()]));
        layout = Layout::usual(1);
    } else if layout.width == 1 {
        refuse!("there is only one column, and a case needs an attribute besides the target; is --separator needed?");
    }
    let mut attributes = Table::new(attributes)?;
    (attributes.missing, attributes.layout) = (options.missing.clone(), layout);
    attributes.decimal_comma = decimals.is_comma();
    target.filter(|_| findings.problems.is_empty()).map(|target| Cases::with_ids(attributes, target, ids)).transpose()
}

fn read_sheet<'a>(
    source: Source<'a>,
    options: &ReadOptions,
    missing: &Missing,
    findings: &mut Findings,
) -> Result<(Sheet<'a>, Rows)> {
    let lists = [&options.ignore, &options.symbolic, &options.include];
    let given = options.target.iter().chain(&options.id).chain(lists.into_iter().flatten());
    let names = given.map(String::as_str).filter(|name| !is_quantity(name)).collect();
    let expected = Expected { names, complete: false, is_symbol: &|_| false, missing };
    let mut sheet = Sheet::open(source, &options.dialect, &expected, findings)?;
    let mut rows = sheet.read_all(findings)?;
    sheet.note_encoding(&options.dialect, findings);
    if !sheet.has_header && options.dialect.header.is_none() {
        findings
            .note("found no header, so the columns are column1, column2 and so on; --header yes overrules".to_owned());
    }
    if !options.keep_totals {
        totals::check(&sheet, &mut rows, findings);
    }
    Ok((sheet, rows))
}

/// The rows that have a label. The others are counted aloud.
pub(super) fn keep_labelled(
    lines: &[usize],
    has_label: impl Fn(usize) -> bool,
    target: &str,
    findings: &mut Findings,
) -> Result<Vec<usize>> {
    let (labelled, others): (Vec<_>, Vec<_>) = (0..lines.len()).partition(|&row| has_label(row));
    if lines.is_empty() {
        refuse!("there are no cases below the header");
    } else if labelled.is_empty() {
        refuse!("the target {} has no values; choose another column with --target", quoted(target));
    } else if !others.is_empty() {
        let (cases, lines) = (counted(others.len(), "case"), listed(others.iter().map(|&row| lines[row])));
        findings.note(format!("left out {cases} with no value for the target {} (line {lines})", quoted(target)));
    }
    Ok(labelled)
}

/// What names each row: a column's text, or else its line.
pub(super) fn ids(sheet: &Sheet, rows: &Rows, column: Option<usize>) -> Column {
    match column {
        Some(column) => verbatim(sheet.name(column), &rows.columns[column]),
        None => Column::of_lines(&rows.lines),
    }
}

pub(super) fn verbatim(name: String, cells: &Cells) -> Column {
    Column::symbols(name, cells.iter().map(|cell| (!cell.is_empty()).then_some(cell)))
}

/// Reads a column, unless it is plainly no attribute, in which case its flaws do not matter either.
fn fit_attribute(typed: impl Fn(&mut Findings) -> Column, name: &str, findings: &mut Findings) -> Option<Column> {
    let (notes, problems) = (findings.notes.len(), findings.problems.len());
    let (column, name) = (typed(findings), quoted(name));
    if let Some(reason) = roles::unfit(&column) {
        findings.notes.truncate(notes);
        findings.problems.truncate(problems);
        findings.note(format!("left out column {name}, which {reason}; --include {name} keeps it"));
        return None;
    }
    if let Some(reason) = roles::doubtful(&column, column.name == numbered_name(0)) {
        findings.note(format!("column {name} {reason}; if it only names the cases, pass --id {name}"));
    }
    Some(column)
}

fn check_target(target: &Column, chosen: bool, labels: LabelKind, findings: &mut Findings) {
    let name = quoted(&target.name);
    match (roles::unfit(target).filter(|_| !chosen), &target.values) {
        (Some(reason), _) => {
            findings.problem(format!("the last column, {name}, {reason}; name the column to predict with --target"));
        }
        (None, Values::Symbols(symbols)) if labels == LabelKind::Numbers => findings.problem(format!(
            "the target {name} holds symbols such as {}, and numbers are needed here; \
             choose a numeric column with --target, or a method for classes",
            listed(symbols.names.iter().take(3).map(|symbol| quoted(symbol)))
        )),
        _ if matches!(target.notation, Notation::Dates(_)) => {
            findings.note(format!("the target {name} holds dates, so answers are days since 1970-01-01"));
        }
        _ => {}
    }
}
