//! Weka's ARFF: the declarations, and dense or sparse rows.

use crate::cases::DateOrder;
use crate::error::{Result, refuse};
use crate::limits::{MAX_COLUMNS, MAX_LINE_BYTES};
use crate::message::{Message, Place};
use crate::output::quoted;
use crate::read::cell::date::strptime_pattern;
use crate::read::cells::{Declared, Head, Record, Records};
use crate::read::lines::{Line, Lines};

/// The symbol that stands for a declared value with no letters, since an empty cell is a missing one.
const EMPTY_SYMBOL: &str = "''";

#[derive(PartialEq)]
enum Token {
    /// A word without its quotes. A bare `?` is an empty one.
    Word(String),
    Comma,
    Open,
    Close,
}

use Token::{Close, Comma, Open, Word};

struct Arff<'a> {
    lines: Lines<'a>,
    line: Line,
    /// What a sparse row has in each column that it leaves out.
    omitted: Vec<String>,
}

pub fn starts(sample: &[Line]) -> bool {
    let mut texts = sample.iter().map(|line| line.text.trim_start()).filter(|text| !text.is_empty()).peekable();
    let is_relation = |text: &str| text.get(..9).is_some_and(|start| start.eq_ignore_ascii_case("@relation"));
    texts.peek().is_some() && texts.find(|text| !text.starts_with('%')).is_none_or(is_relation)
}

/// Reads up to `@data`.
pub fn open<'a>(mut lines: Lines<'a>) -> Result<(Head, Box<dyn Records + 'a>)> {
    let (mut columns, mut line) = (Vec::new(), Line::default());
    while columns.len() <= MAX_COLUMNS {
        if !lines.read(&mut line)? {
            refuse!("this ARFF file has no @data line"; "is it cut short?");
        }
        let place = Place::Line(line.number);
        let keyword = line.text.split_whitespace().next().unwrap_or("%").to_ascii_lowercase();
        match keyword.as_str() {
            "@attribute" => columns.push(attribute(&line.text, &mut lines).map_err(|error| error.at(place))?),
            _ if keyword.starts_with("@data") && !columns.is_empty() => break,
            _ if keyword.starts_with("@relation") || keyword.starts_with('%') => {}
            _ => refuse!(at place, "expected @attribute or @data, but found {}", quoted(&line.text)),
        }
    }
    let omitted = columns.iter().map(|(_, declared)| match declared {
        Declared::Nominal(values) => values.first().cloned().unwrap_or_default(),
        Declared::Numeric => "0".to_owned(),
        _ => String::new(),
    });
    let arff = Arff { lines, line, omitted: omitted.collect() };
    Ok((Head::new("ARFF".into(), columns), Box::new(arff)))
}

/// The name and type that a line declares. A list of values may go on in the next lines.
fn attribute(text: &str, lines: &mut Lines) -> Result<(String, Declared)> {
    let (mut tokens, mut more, mut bytes) = (tokens(text)?, Line::default(), 0);
    while tokens.get(2) == Some(&Open) && tokens.last() != Some(&Close) {
        if bytes > MAX_LINE_BYTES || !lines.read(&mut more)? || more.text.starts_with('@') {
            refuse!("the list of values has no closing }}");
        }
        bytes += more.text.len();
        tokens.append(&mut self::tokens(&more.text)?);
    }
    let (name, kind, rest) = match &tokens[1..] {
        [Word(name), Open, list @ .., Close] => {
            let values = cells(list, list.contains(&Comma)).into_iter().filter(|value| !value.is_empty());
            return Ok((name.clone(), Declared::Nominal(values.collect())));
        }
        [Word(name), Word(kind), rest @ ..] => (name.clone(), kind, rest),
        _ => refuse!("expected a name and a type after @attribute"),
    };
    match (kind.to_ascii_lowercase().split(['[', '(']).next(), cells(rest, true).first()) {
        (Some("numeric" | "real" | "integer"), _) => Ok((name, Declared::Numeric)),
        (Some("string"), _) => Ok((name, Declared::Text)),
        (Some("date"), Some(pattern)) if !pattern.is_empty() => {
            let order = [('d', DateOrder::DayFirst), ('M', DateOrder::MonthFirst)];
            let order = order.into_iter().find_map(|(letter, order)| pattern.starts_with(letter).then_some(order));
            Ok((name, Declared::Date(Some(strptime_pattern(pattern)?), order)))
        }
        (Some("date"), _) => Ok((name, Declared::Date(None, None))),
        _ => refuse!("the type {} is not numeric, string, date or a {{list}}", quoted(kind)),
    }
}

impl Arff<'_> {
    /// The cells of a dense row, or of a sparse one such as `{0 1.5, 3 yes}`.
    fn row(&self) -> Result<Vec<String>> {
        match tokens(&self.line.text)?.as_slice() {
            [_, .., Open, _, Close] => refuse!("cases cannot have weights"; "remove the one after this row"),
            [Open, entries @ .., Close] => {
                let mut row = self.omitted.clone();
                for entry in cells(entries, false).chunks(2) {
                    match (entry[0].parse().ok().and_then(|index: usize| row.get_mut(index)), entry.get(1)) {
                        (Some(cell), Some(value)) => cell.clone_from(value),
                        _ => refuse!("{} is no column's index with a value, in this sparse row", quoted(&entry[0])),
                    }
                }
                Ok(row)
            }
            [Open, ..] => refuse!("this sparse row has no closing }}"),
            dense => {
                // Weka takes blanks in place of commas.
                let commas = dense.iter().filter(|&token| *token == Comma).count();
                Ok(cells(dense, commas > 0 && commas + 1 >= self.omitted.len()))
            }
        }
    }
}

impl Records for Arff<'_> {
    fn read(&mut self, record: &mut Record) -> Result<bool> {
        if !self.lines.read(&mut self.line)? {
            return Ok(false);
        }
        record.start(self.line.number);
        match self.row() {
            Ok(cells) => cells.iter().for_each(|cell| record.push(cell)),
            Err(error) => record.flaw = Some(Message::from(error)),
        }
        record.is_blank = record.cells.len() == 0 && record.flaw.is_none();
        Ok(true)
    }

    fn is_ready(&mut self) -> Result<bool> {
        self.lines.is_ready()
    }
}

/// Each word as a cell or, `by_commas`, all the words between two commas.
fn cells(tokens: &[Token], by_commas: bool) -> Vec<String> {
    fn words(tokens: &[Token]) -> impl Iterator<Item = &str> {
        tokens.iter().filter_map(|token| if let Word(word) = token { Some(word.as_str()) } else { None })
    }
    match by_commas {
        true => tokens.split(|token| *token == Comma).map(|cell| words(cell).collect::<Vec<_>>().join(" ")).collect(),
        false => words(tokens).map(str::to_owned).collect(),
    }
}

/// The tokens of a line, up to any comment.
fn tokens(text: &str) -> Result<Vec<Token>> {
    let (mut tokens, mut letters) = (Vec::new(), text.chars().peekable());
    while let Some(first) = letters.next().filter(|&first| first != '%') {
        tokens.push(match first {
            ',' => Comma,
            '{' => Open,
            '}' => Close,
            '\'' | '"' => Word(in_quotes(&mut letters, first)?),
            _ if first.is_whitespace() => continue,
            _ => {
                let rest =
                    std::iter::from_fn(|| letters.next_if(|&next| !next.is_whitespace() && !"{},%".contains(next)));
                Word(Some([first].into_iter().chain(rest).collect()).filter(|word| word != "?").unwrap_or_default())
            }
        });
    }
    Ok(tokens)
}

fn in_quotes(letters: &mut std::iter::Peekable<std::str::Chars>, quote: char) -> Result<String> {
    let mut word = String::new();
    loop {
        match letters.next() {
            None => refuse!("a quote is never closed"; "close or remove it"),
            Some('\\') => word.extend(letters.next().map(|letter| match letter {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                other => other,
            })),
            Some(letter) if letter != quote || letters.next_if_eq(&quote).is_some() => word.push(letter),
            Some(_) => return Ok(if word.trim().is_empty() { EMPTY_SYMBOL } else { word.trim() }.to_owned()),
        }
    }
}
