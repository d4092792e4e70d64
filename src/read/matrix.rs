//! A square matrix of numbers in a text file, with no header.

use std::path::Path;

use super::Dialect;
use super::lines::{Line, Lines};
use super::source::Source;
use crate::error::{Result, refuse};
use crate::message::Place;
use crate::output::quoted;

/// Streams the cells of a matrix with so many columns, row by row. Empty lines are passed over.
pub fn read_matrix(path: &Path, columns: usize) -> Result<impl Iterator<Item = Result<f64>> + use<>> {
    let (mut lines, mut line) = (Lines::new(Source::open(path)?.streamed(), &Dialect::default())?, Line::default());
    let rows = std::iter::from_fn(move || match lines.read(&mut line) {
        Ok(more) => more.then(|| row(&line.text, columns).map_err(|error| error.at(Place::Line(line.number)))),
        Err(error) => Some(Err(error)),
    });
    Ok(rows.flat_map(|row| {
        let (cells, error) = row.map_or_else(|error| (Vec::new(), Some(Err(error))), |cells| (cells, None));
        cells.into_iter().map(Ok).chain(error)
    }))
}

fn row(text: &str, columns: usize) -> Result<Vec<f64>> {
    // Beside semicolons or tabs, a comma can only be a decimal mark.
    let text = if text.contains([';', '\t']) { text.replace(',', ".") } else { text.to_owned() };
    let cells = text.split([',', ';', '\t', ' ', '"', '\r', '\n']).filter(|cell| !cell.is_empty());
    let mut numbers = Vec::with_capacity(columns);
    for cell in cells {
        let Ok(number) = cell.parse() else {
            refuse!("{} is not a number", quoted(cell); "a matrix has only similarities, and no header or row names");
        };
        numbers.push(number);
    }
    if !numbers.is_empty() && numbers.len() != columns {
        refuse!("it has {} numbers", numbers.len(); "it needs one for each of the {columns} cases");
    }
    Ok(numbers)
}
