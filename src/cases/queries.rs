//! Reads queries and test cases with a model's types.

use std::io::Read;
use std::path::Path;

use super::cell::Missing;
use super::cell::spelling::Names;
use super::findings::Findings;
use super::matching::{Pattern, find_columns};
use super::read::{ids, keep_labelled, verbatim};
use super::sheet::{Expected, Rows, Sheet, Source, numbered_name};
use super::table::Layout;
use super::typing::{Decimals, TextColumn};
use super::{Cases, Column, QueryOptions, Reading, Table, totals};
use crate::error::{Result, refuse};
use crate::output::{counted, listed, quoted};

const BATCH_ROWS: usize = 4096;
const BATCH_BYTES: usize = 16 << 20;

/// Some queries, in the file's order.
#[derive(Clone, Debug)]
pub struct Queries {
    /// The model's attributes, in its order and spelling. Symbols have codes of their own, so match them by name.
    pub attributes: Table,
    /// What names each query: the `id` column, or else `line`, its line in the file.
    pub ids: Column,
    /// The text of the `keep` columns.
    pub kept: Vec<Column>,
}

/// Streams a file of queries in batches, none of them empty. It ends after an error.
pub struct QueryReader {
    sheet: Sheet<'static>,
    patterns: Vec<Pattern>,
    /// The file's column for each pattern.
    columns: Vec<usize>,
    by_position: bool,
    keep_totals: bool,
    id: Option<usize>,
    keep: Vec<usize>,
    missing: Missing,
    decimals: Decimals,
    findings: Findings,
    batch_rows: usize,
    batches: usize,
    finished: bool,
}

impl QueryReader {
    /// Reads the header, and finds the model's `attributes` in it. The path `-` is standard input.
    pub fn open(path: &Path, attributes: &Table, options: &QueryOptions) -> Result<QueryReader> {
        QueryReader::start(Source::open(path)?, attributes, None, options)
    }

    /// Like [`QueryReader::open`], from any bytes. Messages call them `name`.
    pub fn new(
        bytes: impl Read + Send + 'static,
        name: &str,
        attributes: &Table,
        options: &QueryOptions,
    ) -> Result<QueryReader> {
        QueryReader::start(Source { name: name.to_owned(), bytes: Box::new(bytes) }, attributes, None, options)
    }

    /// Lets a batch have up to so many rows, as far as they fit in some megabytes.
    pub fn with_batch_rows(self, rows: usize) -> QueryReader {
        QueryReader { batch_rows: rows.max(1), ..self }
    }

    /// The name that [`Queries::ids`] will have.
    pub fn id_name(&self) -> String {
        self.id.map_or_else(|| "line".to_owned(), |column| self.sheet.name(column))
    }

    /// The names that [`Queries::kept`] will have.
    pub fn kept_names(&self) -> Vec<String> {
        self.keep.iter().map(|&column| self.sheet.name(column)).collect()
    }

    /// What the user should be told since the last call.
    pub fn take_notes(&mut self) -> Vec<String> {
        std::mem::take(&mut self.findings.notes)
    }

    fn start(
        source: Source<'static>,
        model: &Table,
        target: Option<&Column>,
        options: &QueryOptions,
    ) -> Result<QueryReader> {
        let mut findings = Findings::about(&source.name);
        let place = findings.file.clone();
        let columns = model.columns().iter().chain(target);
        let patterns: Vec<_> = columns.map(|column| Pattern::of(column, options.dialect.date_order)).collect();
        let missing = Missing::new(&[model.missing.as_slice(), &options.missing].concat(), &[]);
        let is_symbol = |cell: &str| {
            patterns.iter().filter_map(Pattern::vocabulary).take(50).any(|known| known.find(cell).is_some())
        };
        let names = patterns.iter().map(|pattern| pattern.name.as_str()).collect();
        let expected = Expected { names, complete: true, is_symbol: &is_symbol, missing: &missing };
        let open = || {
            let sheet = Sheet::open(source, &options.dialect, &expected, &mut findings)?;
            sheet.note_encoding(&options.dialect, &mut findings);
            let names = Names::new((0..sheet.names.len()).map(|column| sheet.name(column)));
            let model_has_names = model
                .columns()
                .iter()
                .zip(&model.layout.attributes)
                .any(|(column, &place)| column.name != numbered_name(place));
            let by_name = find_columns(&patterns, &names);
            let by_position = !sheet.has_header || !model_has_names && by_name.is_err();
            let columns = if by_position { positions(&model.layout, target.is_some(), &sheet)? } else { by_name? };
            if by_position && sheet.has_header != model_has_names {
                let which = if sheet.has_header { "the model's cases had" } else { "this file has" };
                findings.note(format!("{which} no header, so the columns are matched by their order"));
            }
            let id = options.id.as_ref().map(|given| names.resolve("--id", given)).transpose()?;
            let keep = options.keep.iter().map(|given| names.resolve("--keep", given)).collect::<Result<_>>()?;
            Ok((sheet, columns, by_position, id, keep))
        };
        let (sheet, columns, by_position, id, keep) = Result::map_err(open(), |error: crate::Error| error.at(place))?;
        let decimals = Decimals::new(options.dialect.decimal, sheet.separator(), sheet.names.len()).after(model);
        Ok(QueryReader {
            sheet,
            patterns,
            columns,
            by_position,
            id,
            keep,
            missing,
            decimals,
            findings,
            keep_totals: options.keep_totals,
            batch_rows: BATCH_ROWS,
            batches: 0,
            finished: false,
        })
    }

    fn convert(&mut self, rows: &Rows) -> Vec<Column> {
        let numeric = self.patterns.iter().zip(&self.columns).filter(|(pattern, _)| pattern.vocabulary().is_none());
        self.decimals.observe(numeric.map(|(_, &column)| (column, &rows.columns[column])));
        let notes = self.findings.notes.len();
        let mut columns = Vec::new();
        for (pattern, &column) in self.patterns.iter_mut().zip(&self.columns) {
            let name = self.sheet.name(column);
            let text =
                TextColumn { name: &name, cells: &rows.columns[column], lines: &rows.lines, missing: &self.missing };
            columns.push(pattern.read(text, (&self.decimals, column), &mut self.findings));
        }
        // The first batch speaks for the file.
        if self.batches == 0 {
            self.check_symbols(&columns)
        } else {
            self.findings.notes.truncate(notes)
        }
        self.batches += 1;
        columns
    }

    /// Names the symbols that the model has not seen. If position put them there, it is probably the wrong one.
    fn check_symbols(&mut self, columns: &[Column]) {
        for (pattern, column) in self.patterns.iter().zip(columns) {
            let (Some(known), super::Values::Symbols(symbols)) = (pattern.vocabulary(), &column.values) else {
                continue;
            };
            let unseen: Vec<_> =
                symbols.names.iter().filter(|name| known.find(name).is_none()).map(|name| quoted(name)).collect();
            let (name, words) = (quoted(&column.name), listed(&unseen));
            if self.by_position && unseen.len() > 1 && unseen.len() == symbols.names.len() {
                self.findings.problem(format!(
                    "the column in the place of {name} has only new symbols ({words}); add a header with the model's names"
                ));
            } else if !unseen.is_empty() {
                self.findings.note(format!("column {name} has symbols that no case has: {words}"));
            }
        }
    }

    fn read_batch(&mut self) -> Result<Option<Queries>> {
        let mut rows = self.sheet.read_rows(self.batch_rows, BATCH_BYTES, &mut self.findings)?;
        if !self.keep_totals && self.sheet.ended {
            totals::check(&self.sheet, &mut rows, &mut self.findings);
        }
        if rows.lines.is_empty() {
            if self.sheet.empty_rows > 0 {
                let rows = counted(self.sheet.empty_rows, "row");
                self.findings
                    .note(format!("left out {rows} with only empty cells; write ? in one cell to ask such a query"));
            }
            return Ok(None);
        }
        let kept = self.keep.iter().map(|&column| verbatim(self.sheet.name(column), &rows.columns[column])).collect();
        Ok(Some(Queries { attributes: Table::new(self.convert(&rows))?, ids: ids(&self.sheet, &rows, self.id), kept }))
    }

    /// The last pattern is the target's.
    fn read_cases(&mut self) -> Result<Cases> {
        let mut rows = self.sheet.read_all(&mut self.findings)?;
        if !self.keep_totals {
            totals::check(&self.sheet, &mut rows, &mut self.findings);
        }
        let mut columns = self.convert(&rows);
        let target = columns.pop().expect("the target has a pattern");
        let labelled = keep_labelled(&rows.lines, |row| !target.is_missing(row), &target.name, &mut self.findings)?;
        let ids = ids(&self.sheet, &rows, self.id).select(&labelled);
        Cases::with_ids(Table::new(columns)?.select(&labelled), target.select(&labelled), ids)
    }
}

impl Iterator for QueryReader {
    type Item = Result<Queries>;

    fn next(&mut self) -> Option<Result<Queries>> {
        if self.finished {
            return None;
        }
        let batch = self.read_batch();
        let batch = self.findings.conclude(batch).transpose();
        self.finished = !matches!(batch, Some(Ok(_)));
        batch
    }
}

/// Reads cases to test a model on, with the attributes, target and types of the cases that it is trained on.
pub fn read_test_cases(path: &Path, like: &Cases, options: &QueryOptions) -> Result<Reading> {
    let mut reader = QueryReader::start(Source::open(path)?, &like.attributes, Some(&like.target), options)?;
    let cases = reader.read_cases();
    Ok(Reading { cases: reader.findings.conclude(cases)?, notes: reader.findings.notes })
}

/// The columns of a file that is laid out like the cases, with or without their target, or that has just the attributes.
fn positions(layout: &Layout, with_target: bool, sheet: &Sheet) -> Result<Vec<usize>> {
    let index = usize::from(sheet.has_header && sheet.names[0].is_empty());
    let (width, places) = (sheet.names.len() - index, layout.attributes.iter().copied());
    let columns: Vec<_> = if width == layout.width {
        places.chain(with_target.then_some(layout.target)).collect()
    } else if !with_target && width + 1 == layout.width {
        places.map(|place| place - usize::from(place > layout.target)).collect()
    } else if !with_target && width == layout.attributes.len() {
        (0..width).collect()
    } else {
        refuse!(
            "this file has {} and the model's cases had {}, so they cannot be matched by order; \
             add a header with the model's names",
            counted(width, "column"),
            layout.width
        );
    };
    Ok(columns.into_iter().map(|column| column + index).collect())
}
