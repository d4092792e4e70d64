//! Reads a table of queries or test cases with a model's types.

use crate::cases::{Cases, Column, FileLayout, Queries, Table, Values};
use crate::error::{Result, refuse};
use crate::limits::BATCH_BYTES;
use crate::message::message;
use crate::output::{counted, listed, quoted};
use crate::read::cell::Missing;
use crate::read::cells::Head;
use crate::read::findings::Findings;
use crate::read::format::{Expected, Input};
use crate::read::matching::{Pattern, find_columns};
use crate::read::roles::keep_labelled;
use crate::read::sheet::{Rows, Sheet, numbered_name};
use crate::read::typing::TextColumn;
use crate::read::{QueryOptions, ReadOptions, totals};

/// The first answers should come soon. Later batches grow, since the queries of one share a classifier's search.
const BATCH_ROWS: [usize; 3] = [1 << 12, 1 << 14, 1 << 17];

pub struct TableQueries {
    sheet: Sheet<'static>,
    columns: Vec<Matched>,
    by_position: bool,
    keep_totals: bool,
    id: Option<usize>,
    keep: Vec<usize>,
    batches: usize,
}

/// A column of the model, and how the file has it.
struct Matched {
    pattern: Pattern,
    index: usize,
    missing: Missing,
    is_forced: bool,
    /// The first batch with something to say about a column speaks for the file.
    has_note: bool,
}

impl TableQueries {
    /// Reads the header, and finds the model's attributes in it, and then any target.
    pub fn open(
        input: Input<'static>,
        model: &Table,
        target: Option<&Column>,
        options: &QueryOptions,
        findings: &mut Findings,
    ) -> Result<TableQueries> {
        let conventions = &model.conventions;
        let columns = model.columns().iter().chain(target);
        let patterns: Vec<_> = columns.map(|column| Pattern::of(column, options.dialect.date_order)).collect();
        let missing = Missing::new(&[conventions.missing.as_slice(), &options.missing].concat(), &[]);
        let is_symbol = |cell: &str| {
            patterns.iter().filter_map(Pattern::vocabulary).take(50).any(|known| known.find(cell).is_some())
        };
        let names = patterns.iter().map(|pattern| pattern.name.as_str()).collect();
        let expected = Expected { names, complete: true, is_symbol: &is_symbol, missing: &missing };
        let mut sheet = Sheet::open(input, &options.dialect, &expected, findings)?;
        sheet.decimals.cases_had_commas = conventions.decimal_comma;

        let (head, names) = (&sheet.head, &sheet.names);
        let mut places = model.columns().iter().zip(&conventions.layout.attributes);
        let model_has_names = places.any(|(column, &place)| column.name != numbered_name(place));
        let by_name = find_columns(&patterns, names);
        let by_position = !head.has_header || !model_has_names && by_name.is_err();
        let indices = if by_position { positions(&conventions.layout, target.is_some(), head)? } else { by_name? };
        if by_position && head.has_header != model_has_names {
            let which = if head.has_header { "the model's cases had" } else { "this file has" };
            findings.note(message!("{which} no header, so the columns are matched by their order"));
        }
        let resolve = |option, given: &[String]| -> Result<Vec<_>> {
            given.iter().map(|given| names.resolve(option, given)).collect()
        };
        let numeric = resolve("numeric", &options.numeric)?;
        let words = [conventions.missing.clone(), sheet.tie_words(&options.missing, findings)].concat();
        let missing = Missing::new(&words, &[]);
        let columns = patterns.into_iter().zip(indices).map(|(pattern, index)| Matched {
            missing: missing.in_column(&pattern.name).in_column(names.get(index)).into_owned(),
            is_forced: numeric.contains(&index) || conventions.numeric.contains(&pattern.name),
            pattern,
            index,
            has_note: false,
        });
        Ok(TableQueries {
            columns: columns.collect(),
            id: resolve("id", options.id.as_slice())?.pop(),
            keep: resolve("keep", &options.keep)?,
            sheet,
            by_position,
            keep_totals: options.keep_totals,
            batches: 0,
        })
    }

    /// The file's own names of the `id` column and of the `keep` columns.
    pub fn passed_names(&self) -> (Option<String>, Vec<String>) {
        let name = |&column: &usize| self.sheet.names.get(column).to_owned();
        (self.id.as_ref().map(name), self.keep.iter().map(name).collect())
    }

    fn convert(&mut self, rows: &Rows, findings: &mut Findings) -> Vec<Column> {
        let numeric = self.columns.iter().filter(|matched| matched.pattern.vocabulary().is_none());
        self.sheet.decimals.observe(numeric.map(|matched| (matched.index, &rows.columns[matched.index])));
        let mut columns = Vec::new();
        for Matched { pattern, index, missing, is_forced, has_note } in &mut self.columns {
            let notes = findings.notes.len();
            let text = TextColumn { is_forced: *is_forced, ..self.sheet.column(rows, *index, missing) };
            let column = pattern.read(text, findings);
            check_symbols(pattern, &column, self.by_position && self.batches == 0, findings);
            if *has_note {
                findings.notes.truncate(notes);
            }
            *has_note |= findings.notes.len() > notes;
            columns.push(column);
        }
        self.batches += 1;
        columns
    }

    pub fn read_batch(&mut self, findings: &mut Findings) -> Result<Option<Queries>> {
        let most_rows = BATCH_ROWS[self.batches.min(BATCH_ROWS.len() - 1)];
        let mut rows = self.sheet.read_rows(most_rows, BATCH_BYTES, findings)?;
        if !self.keep_totals && self.sheet.ended {
            totals::check(&self.sheet, &mut rows, findings);
        }
        if rows.lines.is_empty() {
            if self.sheet.empty_rows > 0 {
                let rows = counted(self.sheet.empty_rows, "row");
                findings
                    .note(message!("left out {rows} with only empty cells"; "write ? in one cell to ask such a query"));
            }
            return Ok(None);
        }
        let kept = self.keep.iter().map(|&column| self.sheet.verbatim(&rows, column)).collect();
        Ok(Some(Queries {
            attributes: Table::new(self.convert(&rows, findings))?,
            ids: self.sheet.ids(&rows, self.id),
            kept,
        }))
    }

    /// The last pattern is the target's.
    fn read_cases(mut self, group: Option<&str>, keep: &[String], findings: &mut Findings) -> Result<Cases> {
        let mut rows = self.sheet.read_all(findings)?;
        if !self.keep_totals {
            totals::check(&self.sheet, &mut rows, findings);
        }
        let mut columns = self.convert(&rows, findings);
        let target = columns.pop().expect("the target has a pattern");
        let labelled = keep_labelled(&rows.lines, |row| !target.is_missing(row), &target.name, findings)?;
        let ids = self.sheet.ids(&rows, self.id).select(&labelled);
        let if_present = |name: &str| -> Result<Option<Column>> {
            let column = self.sheet.names.find(name)?.map(|column| self.sheet.verbatim(&rows, column));
            Ok(column.map(|column| Column { name: name.to_owned(), ..column.select(&labelled) }))
        };
        let groups = group.map(if_present).transpose()?.flatten();
        let kept = keep.iter().filter_map(|name| if_present(name).transpose()).collect::<Result<_>>()?;
        let cases = Cases::with_ids(Table::new(columns)?.select(&labelled), target.select(&labelled), ids)?;
        Ok(Cases { groups, kept, ..cases })
    }
}

/// Names the symbols that the model has not seen. If position put them there, it is probably the wrong one.
fn check_symbols(pattern: &Pattern, column: &Column, by_position: bool, findings: &mut Findings) {
    let (Some(known), Values::Symbols(symbols)) = (pattern.vocabulary(), &column.values) else { return };
    let unseen: Vec<_> = symbols.names.iter().filter(|name| known.find(name).is_none()).collect();
    let (name, words) = (quoted(&column.name), listed(unseen.iter().map(|name| quoted(name))));
    if by_position && unseen.len() > 1 && unseen.len() == symbols.names.len() {
        findings.problem(message!(
            "the column in the place of {name} has only new symbols ({words})"; "add a header with the model's names"
        ));
    } else if !unseen.is_empty() {
        findings.note(message!("column {name} has symbols that no case has: {words}"));
    }
}

/// Reads cases to test a model on, with the attributes, target and types of the cases that it is trained on.
pub fn read_test_cases(
    input: Input<'static>,
    like: &Cases,
    options: &ReadOptions,
    findings: &mut Findings,
) -> Result<Cases> {
    let ReadOptions { missing, numeric, id, group, keep, keep_totals, dialect, .. } = options.clone();
    let options = QueryOptions { missing, numeric, id, keep_totals, dialect, keep: Vec::new() };
    TableQueries::open(input, &like.attributes, Some(&like.target), &options, findings)?.read_cases(
        group.as_deref(),
        &keep,
        findings,
    )
}

/// The columns of a file that is laid out like the cases, with or without their target, or that has just the attributes.
fn positions(layout: &FileLayout, with_target: bool, head: &Head) -> Result<Vec<usize>> {
    let index = usize::from(head.has_header && head.names[0].is_empty());
    let (width, places) = (head.names.len() - index, layout.attributes.iter().copied());
    let columns: Vec<_> = if width == layout.width {
        places.chain(with_target.then_some(layout.target)).collect()
    } else if !with_target && width + 1 == layout.width {
        places.map(|place| place - usize::from(place > layout.target)).collect()
    } else if !with_target && width == layout.attributes.len() {
        (0..width).collect()
    } else {
        refuse!(
            "this file has {} and the model's cases had {}, so they cannot be matched by order",
            counted(width, "column"),
            layout.width;
            "add a header with the model's names"
        );
    };
    Ok(columns.into_iter().map(|column| column + index).collect())
}
