//! Answers and explanations for queries, in parts between which a job can stop.

use std::io::Cursor;
use std::sync::mpsc::Sender;

use casebound::cases::{QueryOptions, QueryReader, Table};
use casebound::model::{Model, Regressor};
use casebound::report::explain_each;
use casebound::{Error, Progress, Result};

use crate::values::text;

/// The pairs of a query and a case between two looks at the progress.
const PAIRS_AT_ONCE: usize = 1 << 30;

pub enum Queries {
    Table(Table),
    /// Nested queries as JSON Lines, and where to leave what the reader notes about them.
    Lines(String, Sender<String>),
}

/// JSON, text and HTML.
pub type Report = (String, String, String);

fn regressor(model: &Model) -> Result<&Regressor> {
    let Model::Regression(regressor) = model else { return Err(Error::Input("this is a classifier".into())) };
    Ok(regressor)
}

/// Gives `each` the queries in order, in parts.
fn in_parts(
    model: &Model,
    queries: Queries,
    progress: &Progress,
    mut each: impl FnMut(&Table) -> Result<()>,
) -> Result<()> {
    let at_once = PAIRS_AT_ONCE.div_ceil(model.cases().rows());
    let (lines, notes) = match queries {
        Queries::Lines(lines, notes) => (lines, notes),
        Queries::Table(table) if table.rows() <= at_once => return each(&table),
        Queries::Table(table) => {
            progress.expect(table.rows() as u64);
            return (0..table.rows()).collect::<Vec<_>>().chunks(at_once).try_for_each(|rows| {
                each(&table.select(rows))?;
                progress.advance(rows.len() as u64)
            });
        }
    };
    progress.expect(lines.lines().count() as u64);
    let mut reader = QueryReader::new_like(Cursor::new(lines), "X", model.cases(), &QueryOptions::default())?;
    for batch in reader.by_ref() {
        let batch = batch?;
        each(&batch.attributes)?;
        progress.advance(batch.ids.rows() as u64)?;
    }
    // Nobody listens after Ctrl-C.
    reader.take_notes().into_iter().for_each(|note| drop(notes.send(note)));
    Ok(())
}

/// The points, the ends by query, end and level, and whether each query lies outside the cases.
pub fn intervals(
    model: &Model,
    queries: Queries,
    levels: &[Option<f64>],
    progress: &Progress,
) -> Result<(Vec<f64>, Vec<f64>, Vec<bool>)> {
    let regressor = regressor(model)?;
    let (mut points, mut ends, mut outside) = (Vec::new(), Vec::new(), Vec::new());
    let mut answer = |part: &Table, progress: &Progress| {
        let by_level = regressor.predict_watched(part, levels, progress)?;
        for (row, first) in by_level.first().into_iter().flatten().enumerate() {
            points.push(first.point);
            outside.push(!first.outside.is_empty());
            for end in 0..2 {
                ends.extend(by_level.iter().map(|level| level[row].interval.map_or(f64::NAN, |ends| ends[end])));
            }
        }
        Ok(())
    };
    match queries {
        Queries::Table(table) => answer(&table, progress)?,
        lines => in_parts(model, lines, progress, |part| answer(part, &Progress::default()))?,
    }
    Ok((points, ends, outside))
}

/// The answers of a classifier. Classes are in the model's order.
#[derive(Default)]
pub struct Classes {
    pub labels: Vec<isize>,
    /// By query and class, if they are wanted.
    pub probabilities: Vec<f64>,
    pub sets: Vec<bool>,
    pub outside: Vec<bool>,
}

pub fn classes(
    model: &Model,
    queries: Queries,
    level: Option<f64>,
    for_each_class: bool,
    progress: &Progress,
) -> Result<Classes> {
    let mut found = Classes::default();
    in_parts(model, queries, progress, |part| {
        for verdict in model.verdicts(part, level)? {
            found.labels.push(verdict.label as isize);
            found.outside.push(!verdict.outside.is_empty());
            if for_each_class {
                let start = found.sets.len();
                found.probabilities.extend(verdict.probabilities());
                found.sets.resize(found.probabilities.len(), false);
                verdict.set.iter().for_each(|&class| found.sets[start + class as usize] = true);
            }
        }
        Ok(())
    })?;
    Ok(found)
}

/// A query that has none of the `titles` goes by its place.
pub fn explain(
    model: &Model,
    queries: Queries,
    titles: &[String],
    level: Option<f64>,
    comparables: usize,
    progress: &Progress,
) -> Result<Vec<Report>> {
    let mut reports = Vec::new();
    in_parts(model, queries, progress, |part| {
        explain_each(model, part, level, comparables, progress, |_, why| {
            let document =
                why.document(titles.get(reports.len()).cloned().unwrap_or_else(|| format!("Query {}", reports.len())));
            reports.push((text(&why), document.text(), document.html()));
            Ok(())
        })
    })?;
    Ok(reports)
}
