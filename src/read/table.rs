//! Makes cases of a table in any format: its columns get their roles and their types.

use super::cell::{Missing, is_placeholder, is_quantity};
use super::cells::{Cells, Declared};
use super::findings::Findings;
use super::format::{Expected, Input};
use super::roles::{self, Role, Roles, keep_labelled};
use super::sheet::{Rows, Sheet, numbered_name};
use super::typing::{TextColumn, Wanted};
use super::{LabelKind, ReadOptions, totals};
use crate::cases::{Cases, Column, Conventions, FileLayout, Table, Values, extent};
use crate::error::{Result, refuse};
use crate::message::message;
use crate::output::{counted, listed, quoted, terminal_text};

/// Goes on after a problem for as long as it can, and then gives no cases.
pub fn read_table(
    input: Input,
    options: &ReadOptions,
    findings: &mut Findings,
    mut description: Option<&mut Vec<String>>,
) -> Result<Option<Cases>> {
    let (mut sheet, mut rows) = read_sheet(input, options, findings)?;
    let roles = Roles::assign(&sheet, &rows, options, findings)?;
    let words = sheet.tie_words(&options.missing, findings);
    let missing = Missing::new(&words, &options.not_missing);
    let used = |column: &usize| matches!(roles.of[*column], Role::Candidate | Role::Attribute | Role::Target);
    sheet.decimals.observe((0..roles.of.len()).filter(used).map(|column| (column, &rows.columns[column])));
    let target = read_target(&sheet, &mut rows, &roles, &missing, options, findings)?;
    if let Some(description) = &mut description {
        let header = if sheet.head.has_header { "" } else { ", with no header" };
        description.push(format!(
            "{}: {}{header}; {}",
            findings.file,
            sheet.head.format,
            counted(target.rows(), "case")
        ));
    }

    let ids = sheet.ids(&rows, roles.id);
    let kept = roles.keep.iter().map(|&column| sheet.verbatim(&rows, column)).collect();
    let (mut attributes, mut groups, mut layout) = (Vec::new(), None, FileLayout::default());
    for (index, &role) in roles.of.iter().enumerate() {
        let missing = missing.in_column(sheet.names.get(index));
        let text = TextColumn { is_forced: roles.numeric.contains(&index), ..sheet.column(&rows, index, &missing) };
        let is_symbolic = role == Role::Group || roles.symbolic.contains(&index);
        let column = match role {
            Role::Padding => continue,
            Role::Index if !options.labels_only => {
                let number = index + 1;
                findings
                    .note(message!("left out column {number}, an index with no name"; [include = number] " keeps it"));
                continue;
            }
            _ if options.labels_only => None,
            Role::Target | Role::Ignored => None,
            Role::Candidate if !matches!(text.declared, Declared::Nominal(_)) => fit_attribute(text, options, findings),
            _ => Some(text.typed(if is_symbolic { Wanted::Symbols } else { Wanted::Attribute }, options, findings)),
        };
        if let Some(description) = &mut description {
            let reading = match (&column, role) {
                (_, Role::Target) => format!("target    {}", target.contents()),
                (Some(column), Role::Group) => format!("group     {}", column.contents()),
                (Some(column), _) => format!("{:<9} {}", column.kind(), column.contents()),
                (None, _) if roles.id == Some(index) => "names the cases".to_owned(),
                (None, _) if roles.keep.contains(&index) => "kept to be shown".to_owned(),
                (None, _) => "left out".to_owned(),
            };
            description.push(format!("{:>4}  {:<24} {reading}", index + 1, terminal_text(text.name)));
        }
        match column {
            Some(column) if role == Role::Group => groups = Some(column),
            Some(column) => {
                if roles::is_copy(&column, &target) {
                    findings.note(message!(
                        "column {} is a copy of the target", quoted(text.name);
                        "unless queries will have it, pass " [ignore = text.argument()]
                    ));
                }
                attributes.push(column);
                layout.attributes.push(layout.width);
            }
            None if role == Role::Target => layout.target = layout.width,
            None => {}
        }
        layout.width += 1;
        // Its text has served.
        rows.columns[index] = Cells::new(&Declared::Text);
    }
    if options.labels_only {
        attributes.push(Column::numbers("", vec![0.0; target.rows()]));
        layout = FileLayout::usual(1);
    } else if layout.width == 1 {
        refuse!(
            "there is only one column, and a case needs an attribute besides the target"; "is " [separator] " needed?"
        );
    }
    let name = |&column: &usize| sheet.names.get(column).to_owned();
    let mut attributes = Table::new(attributes)?;
    attributes.conventions = Conventions {
        missing: words,
        numeric: roles.numeric.iter().map(name).collect(),
        decimal_comma: sheet.decimals.is_comma(),
        encoding: options.dialect.encoding.clone(),
        layout,
    };
    if !findings.problems.is_empty() {
        return Ok(None);
    }
    let cases = Cases { attributes, target, ids, groups, time: roles.time.as_ref().map(name), kept };
    cases.check().map(|()| Some(cases))
}

fn read_sheet<'a>(input: Input<'a>, options: &ReadOptions, findings: &mut Findings) -> Result<(Sheet<'a>, Rows)> {
    let lists =
        [&options.ignore, &options.symbolic, &options.numeric, &options.include, &options.keep].into_iter().flatten();
    let given = [&options.target, &options.id, &options.group, &options.time].into_iter().flatten().chain(lists);
    let names = given.map(String::as_str).filter(|name| !is_quantity(name)).collect();
    let missing = &Missing::new(&options.missing, &options.not_missing);
    let expected = Expected { names, complete: false, is_symbol: &|_| false, missing };
    let mut sheet = Sheet::open(input, &options.dialect, &expected, findings)?;
    let mut rows = sheet.read_all(findings)?;
    if !sheet.head.has_header && options.dialect.header.is_none() {
        findings.note(
            message!("found no header, so the columns are column1, column2 and so on"; [header = "yes"] " overrules"),
        );
    }
    if !options.keep_totals {
        totals::check(&sheet, &mut rows, findings);
    }
    Ok((sheet, rows))
}

/// Reads the labels, and leaves out the rows that have none.
fn read_target(
    sheet: &Sheet,
    rows: &mut Rows,
    roles: &Roles,
    missing: &Missing,
    options: &ReadOptions,
    findings: &mut Findings,
) -> Result<Column> {
    let missing = missing.in_column(sheet.names.get(roles.target));
    let is_forced = roles.numeric.contains(&roles.target);
    let is_symbolic = roles.symbolic.contains(&roles.target);
    let text = TextColumn { is_forced, ..sheet.column(rows, roles.target, &missing) };
    let name = quoted(text.name);
    let problems = findings.problems.len();
    let wanted = if is_symbolic || options.labels == LabelKind::Classes { Wanted::Symbols } else { Wanted::Target };
    let mut target = text.typed(wanted, options, findings);
    let is_sound = findings.problems.len() == problems;
    let may_be_classes = options.two_numbers_are_classes && options.labels == LabelKind::Any && !is_forced;
    if may_be_classes && is_sound && has_two_numbers(&target) {
        findings.note(
            message!("the target {name} has two values, so they are classes"; [numeric = text.argument()] " overrules"),
        );
        target = text.typed(Wanted::Symbols, options, &mut Findings::default());
    }
    let is_listed = matches!(text.declared, Declared::Nominal(_));
    let is_numeric = !is_symbolic && !is_listed && text.cells.iter().take(100).any(is_quantity);
    let has_label = |row| match text.cells.get(row) {
        // A dash among numbers is no class either.
        cell if is_numeric && is_placeholder(cell) => false,
        // A label that is already a problem needs no note as well.
        cell if !is_sound => !missing.has(cell),
        _ => !target.is_missing(row),
    };
    let labelled = keep_labelled(&rows.lines, has_label, text.name, findings)?;
    if labelled.len() < rows.lines.len() {
        target = target.select(&labelled);
        rows.select(&labelled);
    }
    match (roles::unfit(&target).filter(|_| options.target.is_none() && !is_listed), &target.values) {
        (Some(reason), _) => {
            findings.problem(message!("the last column, {name}, {reason}"; "name the column to predict with " [target]))
        }
        (None, Values::Symbols(symbols)) if options.labels == LabelKind::Numbers => findings.problem(message!(
            "the target {name} holds symbols such as {}, and numbers are needed here",
            listed(symbols.names.iter().take(3).map(|symbol| quoted(symbol)));
            "choose a numeric column with " [target] ", or a method for classes"
        )),
        _ if target.holds_dates() => {
            findings.note(message!("the target {name} holds dates, so answers are days since 1970-01-01"));
        }
        _ => {}
    }
    Ok(target)
}

fn has_two_numbers(column: &Column) -> bool {
    let Values::Numbers(numbers) = &column.values else { return false };
    let (least, most) = extent(numbers);
    least < most && !column.holds_dates() && !numbers.iter().any(|&number| least < number && number < most)
}

/// Reads a column, unless it is plainly no attribute, in which case its flaws do not matter either.
fn fit_attribute(text: TextColumn, options: &ReadOptions, findings: &mut Findings) -> Option<Column> {
    let (notes, problems) = (findings.notes.len(), findings.problems.len());
    let (column, name) = (text.typed(Wanted::Attribute, options, findings), quoted(text.name));
    let has_nothing_readable = findings.problems.len() > problems && column.missing_rows() == column.rows();
    if let Some(reason) = roles::unfit(&column).filter(|_| !has_nothing_readable) {
        findings.notes.truncate(notes);
        findings.problems.truncate(problems);
        findings.note(message!("left out column {name}, which {reason}"; [include = text.argument()] " keeps it"));
        return None;
    }
    if let Some(reason) = roles::doubtful(&column, column.name == numbered_name(0)) {
        findings.note(message!("column {name} {reason}"; "if it only names the cases, pass " [id = text.argument()]));
    }
    Some(column)
}
