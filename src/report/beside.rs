//! The rows of a grid that show a query beside some cases, whatever the target.

use indexmap::IndexMap;

use super::Document;
use super::grid::{Grid, Row};
use super::style::Style;
use crate::cases::{Cases, Column};
use crate::lid::{Condition, Term, Test};
use crate::model::Support;
use crate::output::level;

/// With more attributes than the first, a grid has rows for only the second.
const MOST_ATTRIBUTES: usize = 13;
const CHOSEN_ATTRIBUTES: usize = 10;

pub struct Beside<'a> {
    cases: &'a Cases,
    /// The cases that get a column.
    pub rows: Vec<usize>,
    /// By attribute, what each of them has, and what the query has.
    values: Vec<IndexMap<String, Option<String>>>,
    query: Vec<Option<String>>,
}

/// What a page calls a case or a query. A bare number needs the name of its column.
pub fn name_of(column: &str, id: &str) -> String {
    if id.contains(char::is_alphabetic) { id.into() } else { format!("{column} {id}") }
}

/// The attributes that get a row, and the others. All do if they are few, and else those that matter most.
pub fn choose_attributes(mattering: &[f64]) -> (Vec<usize>, Vec<usize>) {
    let mut chosen: Vec<usize> = (0..mattering.len()).collect();
    if chosen.len() <= MOST_ATTRIBUTES {
        return (chosen, Vec::new());
    }
    chosen.sort_by(|&a, &b| mattering[b].total_cmp(&mattering[a]));
    let others = chosen.split_off(CHOSEN_ATTRIBUTES);
    (chosen, others)
}

impl<'a> Beside<'a> {
    /// There is at least one row. `query` gives the query's value from an attribute's name and place.
    pub fn new(cases: &'a Cases, query: impl Fn(&str, usize) -> Option<String>, rows: Vec<usize>) -> Beside<'a> {
        let values: Vec<_> = rows.iter().map(|&row| cases.attributes.texts(row)).collect();
        let query = values[0].keys().enumerate().map(|(place, name)| query(name, place)).collect();
        Beside { cases, rows, values, query }
    }

    /// Those of the attributes.
    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.values[0].keys()
    }

    pub fn name(&self, row: usize) -> String {
        name_of(&self.cases.ids.name, &self.cases.ids.text(row).unwrap_or_default())
    }

    /// A grid with a numbered column for each case, and a row for each of their kept columns.
    pub fn grid(&self) -> Grid {
        let titles = self.rows.iter().zip(1..).map(|(&row, number)| format!("{number}: {}", self.name(row)));
        let texts =
            |column: &Column| Row::new(&column.name, self.rows.iter().map(|&row| column.text(row).unwrap_or_default()));
        Grid { titles: titles.collect(), rows: self.cases.kept.iter().map(texts).collect() }
    }

    pub fn similarities(&self, similarities: impl Iterator<Item = f64>) -> Row {
        let style = Style::of(self.cases, &self.cases.target);
        Row::new("Similarity", similarities.map(|similarity| style.share(similarity)))
    }

    pub fn attribute(&self, attribute: usize) -> Row {
        let table = &self.cases.attributes;
        let style = (!table.is_nested()).then(|| Style::of(self.cases, &table.columns()[attribute]));
        let cell = |text: &Option<String>| match (text, &style) {
            (None, _) => "?".into(),
            (Some(text), None) => text.clone(),
            (Some(text), Some(style)) => style.cell(text),
        };
        let values = self.values.iter().map(|values| cell(&values[attribute]));
        Row { query: cell(&self.query[attribute]), ..Row::new(&self.values[0].keys()[attribute], values) }
    }
}

/// Adds the rows of the attributes that a `grid` left out, for the reader of a page to open.
pub fn fold_away(document: &mut Document, titles: Vec<String>, rows: Vec<Row>) {
    if !rows.is_empty() {
        document.folded(format!("The {} other attributes", rows.len()), Grid { titles, rows });
    }
}

/// Says what the query shares with the cases of a grid, if anything.
pub fn shared_term(document: &mut Document, cases: &Cases, term: &Term) {
    let in_words = |condition: &Condition| {
        let column = cases.attributes.columns().iter().find(|column| column.name == condition.feature);
        match (&condition.test, column.map(|column| Style::of(cases, column))) {
            (&Test::Between(low, high), Some(style)) if low < high => {
                format!("{} from {} to {}", condition.feature, style.value(low), style.value(high))
            }
            _ => condition.to_string(),
        }
    };
    if !term.conditions.is_empty() {
        let conditions: Vec<String> = term.conditions.iter().map(in_words).collect();
        document.paragraph(format!("The query and these cases all have {}.", conditions.join("; ")));
    }
}

/// One sentence, of which the caller has the part on `agreement`.
pub fn support_sentence(support: &Support, agreement: &str) -> String {
    let nearness = match (support.nearness * 100.0).round() / 100.0 {
        0.0 => "nearly all cases have a closer match than the query has".into(),
        1.0 => "the query has as close a match as any case has".into(),
        share if share < 0.5 => format!("{} of the cases have a closer match than the query has", level(1.0 - share)),
        share => format!("the query has a closer match than {} of the cases have", level(share)),
    };
    format!("The support is {}: {nearness}, and {agreement}.", support.grade)
}
