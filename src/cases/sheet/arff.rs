//! Weka's ARFF: the declarations, and sparse rows.

use indexmap::IndexSet;

use super::Cells;
use super::lines::{Line, Lines};
use super::record::{Record, Syntax};
use crate::cases::{DateOrder, Separator};
use crate::error::{Result, refuse};
use crate::limits::{MAX_COLUMNS, MAX_LINE_BYTES};
use crate::message::Place;
use crate::output::quoted;

/// The type that a file declares for a column.
#[derive(Clone, Default)]
pub enum Declared {
    #[default]
    Nothing,
    Numeric,
    Date(Option<DateOrder>),
    Nominal(IndexSet<String>),
    Text,
}

pub fn is_comment(line: &Line) -> bool {
    matches!(line.text.trim_start().bytes().next(), None | Some(b'%'))
}

pub fn starts(sample: &[Line]) -> bool {
    let first = sample.iter().find(|line| !is_comment(line));
    first.is_none_or(|line| word(&line.text).0.eq_ignore_ascii_case("@relation"))
        && sample.iter().any(|line| line.text.contains(['%', '@']))
}

/// Reads up to `@data`, and gives each column's name and type.
pub fn declarations(lines: &mut Lines) -> Result<Vec<(String, Declared)>> {
    let (mut columns, mut line) = (Vec::new(), Line::default());
    while lines.read(&mut line)? && columns.len() <= MAX_COLUMNS {
        let (keyword, rest) = word(&line.text);
        match keyword.to_ascii_lowercase().as_str() {
            "@relation" => {}
            "@data" if !columns.is_empty() => return Ok(columns),
            "@attribute" => {
                let (name, rest) = word(rest);
                let declared = declared_type(rest, line.number, lines)?;
                columns.push((name, declared));
            }
            _ if is_comment(&line) => {}
            _ => refuse!(at Place::Line(line.number), "expected @attribute or @data, but found {}", quoted(&line.text)),
        }
    }
    if columns.len() <= MAX_COLUMNS {
        refuse!("this ARFF file has no @data line"; "is it cut short?");
    }
    Ok(columns)
}

fn declared_type(text: &str, number: usize, lines: &mut Lines) -> Result<Declared> {
    if let Some(list) = text.trim_start().strip_prefix('{') {
        let (mut list, mut more) = (list.to_owned(), Line::default());
        let mut closed = list.contains('}');
        while !closed {
            if list.len() > MAX_LINE_BYTES || !lines.read(&mut more)? || more.text.starts_with('@') {
                refuse!(at Place::Line(number), "the list of values has no closing }}");
            }
            if !is_comment(&more) {
                closed = more.text.contains('}');
                list.extend([" ", &more.text]);
            }
        }
        let values = split(inside_braces(&list), number)?;
        return Ok(Declared::Nominal(values.iter().filter(|value| !value.is_empty()).map(str::to_owned).collect()));
    }
    let (kind, rest) = word(text);
    Ok(match kind.to_ascii_lowercase().split(['[', '(']).next().unwrap_or_default() {
        "numeric" | "real" | "integer" => Declared::Numeric,
        "string" => Declared::Text,
        "date" => Declared::Date(match word(rest).0.chars().next() {
            Some('d') => Some(DateOrder::DayFirst),
            Some('M') => Some(DateOrder::MonthFirst),
            _ => None,
        }),
        _ => refuse!(at Place::Line(number), "the type {} is not numeric, string, date or a {{list}}", quoted(&kind)),
    })
}

/// The cells of a dense row, or of a sparse one such as `{0 1.5, 3 yes}`.
pub fn read_row(line: &Line, declared: &[Declared], record: &mut Record) -> Result<()> {
    let Some(list) = line.text.trim_start().strip_prefix('{') else {
        record.feed(line, syntax(&line.text))?;
        return record.finish();
    };
    let mut cells: Vec<String> = declared
        .iter()
        .map(|declared| match declared {
            Declared::Nominal(values) => values.first().cloned().unwrap_or_default(),
            Declared::Numeric => "0".to_owned(),
            _ => String::new(),
        })
        .collect();
    let mut rest = list;
    while !rest.trim_start().starts_with('}') {
        let (index, after) = word(rest);
        let Some(cell) = index.parse().ok().and_then(|index: usize| cells.get_mut(index)) else {
            refuse!(
                at Place::Line(line.number),
                "expected a column's index or }} in this sparse row, but found {}",
                quoted(&index)
            );
        };
        (*cell, rest) = word(after);
        rest = rest.trim_start().trim_start_matches(',');
    }
    if rest.trim_start()[1..].trim_start().starts_with(',') {
        refuse!(at Place::Line(line.number), "cases cannot have weights"; "remove the one after this row");
    }
    (record.line, record.cells) = (line.number, cells.into_iter().collect());
    Ok(())
}

/// Weka takes blanks in place of commas.
fn syntax(text: &str) -> Syntax {
    Syntax { separator: if text.contains(',') { Separator::Comma } else { Separator::Blanks }, arff: true }
}

fn split(text: &str, number: usize) -> Result<Cells> {
    let mut record = Record::default();
    record.feed(&Line { number, text: text.to_owned() }, syntax(text))?;
    record.finish()?;
    Ok(record.cells)
}

fn inside_braces(list: &str) -> &str {
    list.rsplit_once('}').map_or(list, |(inside, _)| inside)
}

/// The first word, which may be quoted, and what follows it.
fn word(text: &str) -> (String, &str) {
    let text = text.trim_start();
    let mut letters = text.chars();
    let Some(quote @ ('\'' | '"')) = letters.next() else {
        let end = text.find(|letter: char| letter.is_whitespace() || "{},%".contains(letter)).unwrap_or(text.len());
        return (text[..end].to_owned(), &text[end..]);
    };
    let mut word = String::new();
    while let Some(letter) = letters.next().filter(|&letter| letter != quote) {
        word.extend(if letter == '\\' { letters.next() } else { Some(letter) });
    }
    (word.trim().to_owned(), letters.as_str())
}
