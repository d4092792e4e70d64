//! Reads a table of queries or test cases with a model's types.

use crate::cases::cell::Missing;
use crate::cases::findings::Findings;
use crate::cases::matching::{Pattern, find_columns};
use crate::cases::roles::keep_labelled;
use crate::cases::separated::{ids, verbatim};
use crate::cases::sheet::{Expected, Rows, Sheet, Source, numbered_name};
use crate::cases::table::FileLayout;
use crate::cases::typing::{Decimals, TextColumn};
use crate::cases::{Cases, Column, Queries, QueryOptions, ReadOptions, Table, Values, totals};
use crate::error::{Result, refuse};
use crate::limits::BATCH_BYTES;
use crate::message::message;
use crate::output::{counted, listed, quoted};

/// The first answers should come soon. Later batches grow, since the queries of one share a classifier's search.
const BATCH_ROWS: [usize; 3] = [1 << 12, 1 << 14, 1 << 17];

pub struct TableQueries {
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
    batches: usize,
}

impl TableQueries {
    /// Reads the header, and finds the model's attributes in it, and then any target.
    pub fn open(
        source: Source<'static>,
        model: &Table,
        target: Option<&Column>,
        options: &QueryOptions,
        findings: &mut Findings,
    ) -> Result<TableQueries> {
        let columns = model.columns().iter().chain(target);
        let patterns: Vec<_> = columns.map(|column| Pattern::of(column, options.dialect.date_order)).collect();
        let missing = Missing::new(&[model.missing.as_slice(), &options.missing].concat(), &[]);
        let is_symbol = |cell: &str| {
            patterns.iter().filter_map(Pattern::vocabulary).take(50).any(|known| known.find(cell).is_some())
        };
        let names = patterns.iter().map(|pattern| pattern.name.as_str()).collect();
        let expected = Expected { names, complete: true, is_symbol: &is_symbol, missing: &missing };
        let sheet = Sheet::open(source, &options.dialect, &expected, findings)?;
        sheet.note_encoding(&options.dialect, findings);

        let (names, mut places) = (sheet.lookup(), model.columns().iter().zip(&model.layout.attributes));
        let model_has_names = places.any(|(column, &place)| column.name != numbered_name(place));
        let by_name = find_columns(&patterns, &names);
        let by_position = !sheet.has_header || !model_has_names && by_name.is_err();
        let columns = if by_position { positions(&model.layout, target.is_some(), &sheet)? } else { by_name? };
        if by_position && sheet.has_header != model_has_names {
            let which = if sheet.has_header { "the model's cases had" } else { "this file has" };
            findings.note(message!("{which} no header, so the columns are matched by their order"));
        }
        Ok(TableQueries {
            id: options.id.as_ref().map(|given| names.resolve("id", given)).transpose()?,
            keep: options.keep.iter().map(|given| names.resolve("keep", given)).collect::<Result<_>>()?,
            decimals: Decimals::new(options.dialect.decimal, sheet.separator(), sheet.names.len()).after(model),
            sheet,
            patterns,
            columns,
            by_position,
            missing,
            keep_totals: options.keep_totals,
            batches: 0,
        })
    }

    /// The file's own names of the `id` column and of the `keep` columns.
    pub fn passed_names(&self) -> (Option<String>, Vec<String>) {
        let name = |&column: &usize| self.sheet.name(column);
        (self.id.as_ref().map(name), self.keep.iter().map(name).collect())
    }

    fn convert(&mut self, rows: &Rows, findings: &mut Findings) -> Vec<Column> {
        let numeric = self.patterns.iter().zip(&self.columns).filter(|(pattern, _)| pattern.vocabulary().is_none());
        self.decimals.observe(numeric.map(|(_, &column)| (column, &rows.columns[column])));
        let notes = findings.notes.len();
        let mut columns = Vec::new();
        for (pattern, &column) in self.patterns.iter_mut().zip(&self.columns) {
            let name = self.sheet.name(column);
            let text =
                TextColumn { name: &name, cells: &rows.columns[column], lines: &rows.lines, missing: &self.missing };
            columns.push(pattern.read(text, (&self.decimals, column), findings));
        }
        // The first batch speaks for the file.
        if self.batches == 0 {
            self.check_symbols(&columns, findings)
        } else {
            findings.notes.truncate(notes)
        }
        self.batches += 1;
        columns
    }

    /// Names the symbols that the model has not seen. If position put them there, it is probably the wrong one.
    fn check_symbols(&self, columns: &[Column], findings: &mut Findings) {
        for (pattern, column) in self.patterns.iter().zip(columns) {
            let (Some(known), Values::Symbols(symbols)) = (pattern.vocabulary(), &column.values) else {
                continue;
            };
            let unseen: Vec<_> =
                symbols.names.iter().filter(|name| known.find(name).is_none()).map(|name| quoted(name)).collect();
            let (name, words) = (quoted(&column.name), listed(&unseen));
            if self.by_position && unseen.len() > 1 && unseen.len() == symbols.names.len() {
                findings.problem(message!(
                    "the column in the place of {name} has only new symbols ({words})";
                    "add a header with the model's names"
                ));
            } else if !unseen.is_empty() {
                findings.note(message!("column {name} has symbols that no case has: {words}"));
            }
        }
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
        let kept = self.keep.iter().map(|&column| verbatim(self.sheet.name(column), &rows.columns[column])).collect();
        Ok(Some(Queries {
            attributes: Table::new(self.convert(&rows, findings))?,
            ids: ids(&self.sheet, &rows, self.id),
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
        let ids = ids(&self.sheet, &rows, self.id).select(&labelled);
        let if_present = |name: &str| -> Result<Option<Column>> {
            let column = self.sheet.lookup().find(name)?;
            Ok(column.map(|column| verbatim(name.to_owned(), &rows.columns[column]).select(&labelled)))
        };
        let groups = group.map(if_present).transpose()?.flatten();
        let kept = keep.iter().filter_map(|name| if_present(name).transpose()).collect::<Result<_>>()?;
        Ok(Cases {
            groups,
            kept,
            ..Cases::with_ids(Table::new(columns)?.select(&labelled), target.select(&labelled), ids)?
        })
    }
}

/// Reads cases to test a model on, with the attributes, target and types of the cases that it is trained on.
pub fn read_test_cases(
    source: Source<'static>,
    like: &Cases,
    options: ReadOptions,
    findings: &mut Findings,
) -> Result<Cases> {
    let ReadOptions { missing, id, group, keep, keep_totals, dialect, .. } = options;
    let options = QueryOptions { missing, id, keep_totals, dialect, keep: Vec::new() };
    TableQueries::open(source, &like.attributes, Some(&like.target), &options, findings)?.read_cases(
        group.as_deref(),
        &keep,
        findings,
    )
}

/// The columns of a file that is laid out like the cases, with or without their target, or that has just the attributes.
fn positions(layout: &FileLayout, with_target: bool, sheet: &Sheet) -> Result<Vec<usize>> {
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
            "this file has {} and the model's cases had {}, so they cannot be matched by order",
            counted(width, "column"),
            layout.width;
            "add a header with the model's names"
        );
    };
    Ok(columns.into_iter().map(|column| column + index).collect())
}
