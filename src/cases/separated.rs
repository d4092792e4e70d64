//! Reads cases from separated values or ARFF.

use super::cell::{Missing, is_placeholder, is_quantity};
use super::findings::Findings;
use super::roles::{self, Role, Roles, keep_labelled};
use super::sheet::{Cells, Declared, Expected, Rows, Sheet, Source, numbered_name};
use super::table::FileLayout;
use super::typing::{Decimals, TextColumn, Wanted};
use super::{Cases, Column, LabelKind, Notation, ReadOptions, Table, Values, summary, totals};
use crate::error::{Result, refuse};
use crate::message::message;
use crate::output::{counted, listed, quoted};

/// Goes on after a problem for as long as it can, and then gives no cases.
pub(super) fn read(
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
    let kept = roles.keep.iter().map(|&column| verbatim(sheet.name(column), &rows.columns[column])).collect();
    let used = |column: &usize| matches!(roles.of[*column], Role::Candidate | Role::Attribute | Role::Target);
    let mut decimals = Decimals::new(options.dialect.decimal, sheet.separator(), sheet.names.len());
    decimals.observe((0..sheet.names.len()).filter(used).map(|column| (column, &rows.columns[column])));

    let (mut attributes, mut target) = (Vec::new(), None);
    let mut groups = None;
    let mut layout = FileLayout { width: 0, attributes: Vec::new(), target: 0 };
    for (index, cells) in std::mem::take(&mut rows.columns).into_iter().enumerate() {
        let (name, role) = (sheet.name(index), roles.of[index]);
        let wanted = match role {
            _ if roles.symbolic.contains(&index) => Wanted::Symbols,
            Role::Group => Wanted::Symbols,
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
                findings.note(message!(
                    "left out column {}, an index with no name", index + 1; [include = 0] " keeps it"
                ));
                continue;
            }
            Role::Ignored => None,
            Role::Candidate if !listed => fit_attribute(typed, &name, findings),
            _ => Some(typed(findings)),
        };
        if let Some(description) = &mut description {
            description.push(summary::column_line(index, &name, column.as_ref(), role, roles.id == Some(index)));
        }
        match column {
            Some(column) if role == Role::Target => {
                check_target(&column, options.target.is_some() || listed, options.labels, findings);
                (target, layout.target) = (Some(column), layout.width);
            }
            Some(column) if role == Role::Group => groups = Some(column),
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
        layout = FileLayout::usual(1);
    } else if layout.width == 1 {
        refuse!(
            "there is only one column, and a case needs an attribute besides the target"; "is " [separator] " needed?"
        );
    }
    let mut attributes = Table::new(attributes)?;
    (attributes.missing, attributes.layout) = (options.missing.clone(), layout);
    attributes.decimal_comma = decimals.is_comma();
    let Some(target) = target.filter(|_| findings.problems.is_empty()) else { return Ok(None) };
    let cases = Cases { attributes, target, ids, groups, time: roles.time.map(|column| sheet.name(column)), kept };
    cases.check().map(|()| Some(cases))
}

fn read_sheet<'a>(
    source: Source<'a>,
    options: &ReadOptions,
    missing: &Missing,
    findings: &mut Findings,
) -> Result<(Sheet<'a>, Rows)> {
    let lists = [&options.ignore, &options.symbolic, &options.include, &options.keep];
    let given = [&options.target, &options.id, &options.group, &options.time]
        .into_iter()
        .flatten()
        .chain(lists.into_iter().flatten());
    let names = given.map(String::as_str).filter(|name| !is_quantity(name)).collect();
    let expected = Expected { names, complete: false, is_symbol: &|_| false, missing };
    let mut sheet = Sheet::open(source, &options.dialect, &expected, findings)?;
    let mut rows = sheet.read_all(findings)?;
    sheet.note_encoding(&options.dialect, findings);
    if !sheet.has_header && options.dialect.header.is_none() {
        findings.note(
            message!("found no header, so the columns are column1, column2 and so on"; [header = "yes"] " overrules"),
        );
    }
    if !options.keep_totals {
        totals::check(&sheet, &mut rows, findings);
    }
    Ok((sheet, rows))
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
        findings.note(message!("left out column {name}, which {reason}"; [include = name] " keeps it"));
        return None;
    }
    if let Some(reason) = roles::doubtful(&column, column.name == numbered_name(0)) {
        findings.note(message!("column {name} {reason}"; "if it only names the cases, pass " [id = name]));
    }
    Some(column)
}

fn check_target(target: &Column, chosen: bool, labels: LabelKind, findings: &mut Findings) {
    let name = quoted(&target.name);
    match (roles::unfit(target).filter(|_| !chosen), &target.values) {
        (Some(reason), _) => {
            findings.problem(message!(
                "the last column, {name}, {reason}"; "name the column to predict with " [target]
            ));
        }
        (None, Values::Symbols(symbols)) if labels == LabelKind::Numbers => findings.problem(message!(
            "the target {name} holds symbols such as {}, and numbers are needed here",
            listed(symbols.names.iter().take(3).map(|symbol| quoted(symbol)));
            "choose a numeric column with " [target] ", or a method for classes"
        )),
        _ if matches!(target.notation, Notation::Dates(_)) => {
            findings.note(message!("the target {name} holds dates, so answers are days since 1970-01-01"));
        }
        _ => {}
    }
}
