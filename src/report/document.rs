//! Headings, sentences and tables, built once and shown as text or as HTML. Every string stays text in both.

use super::Figure;
use super::grid::Grid;
use super::markup::page_text;
use super::strip::Strip;
use crate::output::{is_right_aligned, table, terminal_text};

/// A titled part of a report. Names and values stay text in both of its forms.
#[derive(Clone, Debug)]
pub struct Document {
    title: String,
    blocks: Vec<Block>,
}

#[derive(Clone, Debug)]
enum Block {
    Lead(String),
    Heading(String),
    Paragraph(String),
    /// Rows of a name and a text.
    Facts(Vec<Vec<String>>),
    Figure(Figure),
    Strip(Strip),
    Grid(Grid),
    /// What only a page has, and shows under this title once it is opened.
    Folded(String, Grid),
    /// The first row is the header; with `total`, the last is a sum.
    Table {
        alignment: &'static str,
        rows: Vec<Vec<String>>,
        total: bool,
    },
}

impl Document {
    /// An empty one.
    pub(crate) fn new(title: impl Into<String>) -> Document {
        Document { title: title.into(), blocks: Vec::new() }
    }

    /// Adds the sentence that matters most.
    pub(crate) fn lead(&mut self, text: impl Into<String>) {
        self.blocks.push(Block::Lead(text.into()));
    }

    /// Adds a heading.
    pub(crate) fn heading(&mut self, text: impl Into<String>) {
        self.blocks.push(Block::Heading(text.into()));
    }

    /// Adds a sentence or two.
    pub(crate) fn paragraph(&mut self, text: impl Into<String>) {
        self.blocks.push(Block::Paragraph(text.into()));
    }

    /// Adds a table whose first row is its header, with an `alignment` as for [`table`].
    pub(crate) fn table(&mut self, alignment: &'static str, rows: Vec<Vec<String>>) {
        self.blocks.push(Block::Table { alignment, rows, total: false });
    }

    /// Adds a table whose last row sums up the others.
    pub(crate) fn table_with_total(&mut self, alignment: &'static str, rows: Vec<Vec<String>>) {
        self.blocks.push(Block::Table { alignment, rows, total: true });
    }

    /// Adds some facts, each with its name.
    pub(crate) fn facts(&mut self, facts: Vec<(&str, String)>) {
        self.blocks.push(Block::Facts(facts.into_iter().map(|(name, text)| vec![name.into(), text]).collect()));
    }

    /// Adds a figure, which only a page shows.
    pub(crate) fn figure(&mut self, figure: Figure) {
        self.blocks.push(Block::Figure(figure));
    }

    /// Adds the picture of an interval, which only a page shows.
    pub(super) fn strip(&mut self, strip: Strip) {
        self.blocks.push(Block::Strip(strip));
    }

    /// Adds a comparison grid.
    pub(super) fn grid(&mut self, grid: Grid) {
        self.blocks.push(Block::Grid(grid));
    }

    /// Adds a grid that the reader of a page can open.
    pub(super) fn folded(&mut self, title: String, grid: Grid) {
        self.blocks.push(Block::Folded(title, grid));
    }

    /// Its figures, in order.
    pub(crate) fn figures(&self) -> impl Iterator<Item = &Figure> {
        self.blocks.iter().filter_map(|block| if let Block::Figure(figure) = block { Some(figure) } else { None })
    }

    /// For a terminal.
    pub fn text(&self) -> String {
        let blocks = self.blocks.iter().map(|block| match block {
            Block::Lead(text) | Block::Paragraph(text) => format!("  {}\n", terminal_text(text)),
            Block::Heading(text) => format!("\n  {}\n", terminal_text(text)),
            Block::Facts(rows) => table("  ", "<", rows),
            Block::Figure(_) | Block::Strip(_) | Block::Folded(..) => String::new(),
            Block::Grid(grid) => grid.text(),
            Block::Table { alignment, rows, .. } => table("    ", alignment, rows),
        });
        format!("{}\n{}", terminal_text(&self.title), blocks.collect::<String>())
    }

    /// One `<section>` of a page.
    pub fn html(&self) -> String {
        let blocks = self.blocks.iter().map(|block| match block {
            Block::Lead(text) => format!("<p class=\"lead\">{}</p>\n", page_text(text)),
            Block::Heading(text) => format!("<h3>{}</h3>\n", page_text(text)),
            Block::Paragraph(text) => format!("<p>{}</p>\n", page_text(text)),
            Block::Facts(rows) => {
                let fact =
                    |row: &Vec<String>| format!("<dt>{}</dt><dd>{}</dd>\n", page_text(&row[0]), page_text(&row[1]));
                format!("<dl>\n{}</dl>\n", rows.iter().map(fact).collect::<String>())
            }
            Block::Figure(figure) => figure.html(),
            Block::Strip(strip) => strip.html(),
            Block::Grid(grid) => grid.html(),
            Block::Folded(title, grid) => {
                format!("<details><summary>{}</summary>\n{}</details>\n", page_text(title), grid.html())
            }
            Block::Table { alignment, rows, total } => html_table(alignment, rows, *total),
        });
        format!("<section>\n<h2>{}</h2>\n{}</section>\n", page_text(&self.title), blocks.collect::<String>())
    }

    /// A whole page.
    pub(crate) fn page(title: &str, sections: &[Document]) -> String {
        let sections: String = sections.iter().map(Document::html).collect();
        format!("{}<h1>{}</h1>\n{sections}{}", Document::html_start(title), page_text(title), Document::html_end())
    }

    /// The start of a self-contained page, which may load and run nothing.
    pub(crate) fn html_start(title: &str) -> String {
        format!(
            "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'; img-src data:\">\n\
             <title>{title}</title>\n<style>\n{}</style>\n<main>\n",
            include_str!("page.css"),
            title = page_text(title)
        )
    }

    /// The end of a page.
    pub(crate) fn html_end() -> String {
        format!("<footer>casebound {}</footer>\n</main>\n</html>\n", env!("CARGO_PKG_VERSION"))
    }
}

fn html_table(alignment: &str, rows: &[Vec<String>], total: bool) -> String {
    let row = |(index, row): (usize, &Vec<String>)| {
        let tag = if index == 0 { "th" } else { "td" };
        let cells = row.iter().enumerate().map(|(column, cell)| {
            let class = if is_right_aligned(alignment, column) { " class=\"number\"" } else { "" };
            format!("<{tag}{class}>{}</{tag}>", page_text(cell))
        });
        format!(
            "<tr{}>{}</tr>\n",
            if total && index + 1 == rows.len() { " class=\"total\"" } else { "" },
            cells.collect::<String>()
        )
    };
    format!("<div class=\"table\"><table>\n{}</table></div>\n", rows.iter().enumerate().map(row).collect::<String>())
}
