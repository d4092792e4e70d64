//! A comparison grid: a query and some cases side by side, one column each.
//!
//! ```text
//!          Query    1: line 45   2: line 7    a column's title
//! area     1,656    1,500        1,710        a cell's text
//!                   +4.1%        -1.2%        and its note
//! ```

use super::markup::page_text;
use crate::output::table;

/// More columns of cases than this fit no sheet of A4, and go on in a further table.
const COLUMNS: usize = 7;
/// The letters of a cell on a terminal.
const CELL_LETTERS: usize = 16;
/// The letters of a word on a sheet.
const WORD_LETTERS: usize = 12;

#[derive(Clone, Debug, Default)]
pub struct Grid {
    /// For the cases' columns.
    pub titles: Vec<String>,
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug)]
pub struct Row {
    pub name: String,
    pub query: String,
    pub cells: Vec<Cell>,
    /// Whether it stands out, as a label or a sum does.
    pub is_strong: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Cell {
    pub text: String,
    pub note: String,
}

impl Row {
    /// A row with no notes, and nothing for the query.
    pub fn new(name: impl Into<String>, texts: impl IntoIterator<Item = String>) -> Row {
        let cells = texts.into_iter().map(|text| Cell { text, note: String::new() }).collect();
        Row { name: name.into(), query: String::new(), cells, is_strong: false }
    }

    pub fn strong(self) -> Row {
        Row { is_strong: true, ..self }
    }

    /// With a note for each column, which may be one more than it has texts for.
    pub fn noted(mut self, notes: impl IntoIterator<Item = String>) -> Row {
        for (column, note) in notes.into_iter().enumerate() {
            self.cells.resize(self.cells.len().max(column + 1), Cell::default());
            self.cells[column].note = note;
        }
        self
    }

    fn cells_in(&self, columns: &[usize]) -> Vec<Cell> {
        columns.iter().map(|&column| self.cells.get(column).cloned().unwrap_or_default()).collect()
    }
}

impl Grid {
    /// The result of `each` for the columns of every table.
    fn tables(&self, each: impl Fn(&[usize]) -> String) -> Vec<String> {
        let columns: Vec<usize> = (0..self.titles.len()).collect();
        columns.chunks(columns.len().div_ceil(columns.len().div_ceil(COLUMNS).max(1)).max(1)).map(each).collect()
    }

    pub fn text(&self) -> String {
        let of_columns = |columns: &[usize]| {
            let line = |name: &str, query: &str, cells: Vec<&str>| {
                [name.to_owned()].into_iter().chain([query].into_iter().chain(cells).map(shortened)).collect()
            };
            let mut lines = vec![line("", "Query", columns.iter().map(|&column| &*self.titles[column]).collect())];
            for row in &self.rows {
                let cells = row.cells_in(columns);
                let texts: Vec<&str> = cells.iter().map(|cell| &*cell.text).collect();
                let notes: Vec<&str> = cells.iter().map(|cell| &*cell.note).collect();
                match [&texts, &notes].map(|line| line.iter().any(|text| !text.is_empty())) {
                    [true, true] => lines.extend([line(&row.name, &row.query, texts), line("", "", notes)]),
                    [false, true] => lines.push(line(&row.name, &row.query, notes)),
                    [_, false] => lines.push(line(&row.name, &row.query, texts)),
                }
            }
            table("    ", "<>", &lines)
        };
        self.tables(of_columns).join("\n")
    }

    pub fn html(&self) -> String {
        let of_columns = |columns: &[usize]| {
            let titles: String =
                columns.iter().map(|&column| format!("<th>{}</th>", breakable(&self.titles[column]))).collect();
            let rows: String = self.rows.iter().map(|row| html_row(row, columns)).collect();
            format!(
                "<div class=\"table\"><table class=\"grid\">\n<thead><tr><th></th><th>Query</th>{titles}</tr></thead>\n\
                 {rows}</table></div>\n"
            )
        };
        self.tables(of_columns).concat()
    }
}

fn html_row(row: &Row, columns: &[usize]) -> String {
    let cell = |Cell { text, note }: Cell| {
        let note = if note.is_empty() { note } else { format!("<div>{}</div>", page_text(&note)) };
        format!("<td>{}{note}</td>", breakable(&text))
    };
    format!(
        "<tr{}><th>{}</th><td>{}</td>{}</tr>\n",
        if row.is_strong { " class=\"strong\"" } else { "" },
        breakable(&row.name),
        breakable(&row.query),
        row.cells_in(columns).into_iter().map(cell).collect::<String>()
    )
}

/// Whether a text is more than a number with its unit, a date or a short code. Those stay whole.
fn has_words(text: &str) -> bool {
    text.chars().filter(|letter| letter.is_alphabetic()).count() > 3 || text.chars().count() > 2 * CELL_LETTERS
}

/// Words may break after an underscore, and wherever they would be too wide for a column.
fn breakable(text: &str) -> String {
    if !has_words(text) {
        return format!("<span>{}</span>", page_text(text));
    }
    let mut letters = 0;
    let pieces = text.split_inclusive(|letter: char| {
        letters = if letter.is_alphanumeric() { letters + 1 } else { 0 };
        letter == '_' || letters > 0 && letters % WORD_LETTERS == 0
    });
    pieces.map(page_text).collect::<Vec<_>>().join("<wbr>")
}

/// Symbols often differ only at their ends, so it is the middle that goes.
fn shortened(text: &str) -> String {
    let letters: Vec<char> = text.chars().collect();
    if letters.len() <= CELL_LETTERS || !has_words(text) {
        return text.into();
    }
    let end = &letters[letters.len() - (CELL_LETTERS / 2 - 1)..];
    letters[..CELL_LETTERS / 2].iter().chain(&['…']).chain(end).collect()
}
