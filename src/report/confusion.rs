//! Which classes were taken for which.

use std::collections::{BTreeMap, BTreeSet};

use super::Document;
use crate::output::{capped, count, percent};
use crate::study::Confusion;

/// With more classes a matrix is too wide to read, and the commonest errors are listed instead.
const MOST_CLASSES: usize = 20;
/// The letters that the classes' names may take in a header; past that they go by number.
const HEADER_WIDTH: usize = 60;

/// Adds a confusion matrix to a document.
pub fn add_confusion(document: &mut Document, confusion: &Confusion, recall: &BTreeMap<String, f64>) {
    let answered = confusion.values().flat_map(|answers| answers.keys());
    let classes: BTreeSet<&str> = confusion.keys().chain(answered).map(String::as_str).collect();
    if classes.len() > MOST_CLASSES {
        let cells = confusion
            .iter()
            .flat_map(|(truth, answers)| answers.iter().map(move |(given, &cases)| (truth, given, cases)));
        let mut errors: Vec<_> = cells.filter(|(truth, given, _)| truth != given).collect();
        errors.sort_by_key(|&(.., cases)| std::cmp::Reverse(cases));
        let rows = errors.into_iter().map(|(truth, given, cases)| vec![truth.into(), given.into(), count(cases)]);
        document.heading("The commonest errors; --json has the whole confusion matrix, and each class's recall");
        return document.table("<<>", capped(&["true class", "answer", "cases"], rows, MOST_CLASSES));
    }
    let by_number = classes.iter().map(|class| class.chars().count()).sum::<usize>() > HEADER_WIDTH;
    let numbered = || classes.iter().copied().zip(1usize..);
    let header = numbered().map(|(class, number)| if by_number { number.to_string() } else { class.into() });
    let rows = numbered().map(|(truth, number)| {
        let cell = |given: &&str| {
            confusion.get(truth).and_then(|answers| answers.get(*given)).map_or("·".into(), |&cases| count(cases))
        };
        let name = if by_number { format!("{number:>2} {truth}") } else { truth.into() };
        [name]
            .into_iter()
            .chain(classes.iter().map(cell))
            .chain([recall.get(truth).copied().map(percent).unwrap_or_default()])
            .collect()
    });
    document.heading("Confusion matrix: a row for each true class, a column for each answer");
    document.table(
        "<>",
        [[String::new()].into_iter().chain(header).chain(["recall".into()]).collect()]
            .into_iter()
            .chain(rows)
            .collect(),
    );
}
