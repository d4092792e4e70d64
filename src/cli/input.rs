//! The options of every command that reads cases or queries.

use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::BoolishValueParser;

use super::console::{note, print, tell};
use crate::cases::{
    Cases, DateOrder, Decimal, Dialect, LabelKind, Queries, QueryOptions, QueryReader, ReadOptions, Reading, Separator,
};
use crate::input::input_name;
use crate::read::{dry_run, missing_words, read_file, read_more};
use crate::{Error, Message, Place, Result};

/// A file of cases.
#[derive(Args, Clone, Debug)]
pub struct DataArgs {
    /// The cases: CSV or a dialect of it, a workbook, Parquet, ARFF, JSON or JSON Lines; - is standard input
    #[arg(value_name = "DATA")]
    pub data: PathBuf,
    #[command(flatten)]
    pub columns: ColumnArgs,
}

/// How to read cases.
#[derive(Args, Clone, Debug, Default, PartialEq)]
pub struct ColumnArgs {
    /// The column to predict, by name or by number from 1 [default: the last]
    #[arg(long, value_name = "COL", help_heading = "Columns")]
    target: Option<String>,
    /// Columns that are not attributes
    #[arg(long, value_name = "COL,…", value_delimiter = ',', help_heading = "Columns")]
    ignore: Vec<String>,
    /// Columns of symbols, even if they look like numbers
    #[arg(long, value_name = "COL,…", value_delimiter = ',', help_heading = "Columns")]
    symbolic: Vec<String>,
    /// Columns to use, even if they look like identifiers or free text
    #[arg(long, value_name = "COL,…", value_delimiter = ',', help_heading = "Columns", hide_short_help = true)]
    include: Vec<String>,
    /// Words such as NA that are symbols here
    #[arg(long, value_name = "WORD,…", value_delimiter = ',', help_heading = "Columns", hide_short_help = true)]
    not_missing: Vec<String>,
    /// Keep symbols apart that differ only in letter case
    #[arg(long, help_heading = "Columns", hide_short_help = true)]
    case_sensitive: bool,

    #[command(flatten)]
    file: FileArgs,
}

/// How the cases came about, for the commands that split them.
#[derive(Args, Clone, Debug)]
pub struct StructureArgs {
    /// Keep cases with the same value together, so that the confidence holds for new groups; COL is no attribute
    #[arg(long, value_name = "COL", help_heading = "Columns")]
    group: Option<String>,
    /// Queries come later than the cases, so always test on later ones; COL stays an attribute
    #[arg(long, value_name = "COL", help_heading = "Columns")]
    time: Option<String>,
    /// Columns that are no attributes, but are shown with a case, such as an address
    #[arg(long, value_name = "COL,…", value_delimiter = ',', help_heading = "Columns")]
    keep: Vec<String>,
}

impl StructureArgs {
    /// The options for reading these cases.
    pub fn options(&self, data: &DataArgs, labels: LabelKind) -> ReadOptions {
        let StructureArgs { group, time, keep } = self.clone();
        ReadOptions { group, time, keep, two_numbers_are_classes: true, ..data.options(labels) }
    }
}

/// A file of queries.
#[derive(Args, Clone, Debug)]
pub struct QueryArgs {
    /// The queries, with the model's attributes as columns in any order; - is standard input
    #[arg(value_name = "QUERIES")]
    pub queries: PathBuf,
    /// Columns to copy into the answers
    #[arg(long, value_name = "COL,…", value_delimiter = ',', help_heading = "Columns")]
    keep: Vec<String>,
    #[command(flatten)]
    file: FileArgs,
}

/// A file of further cases for a model.
#[derive(Args, Clone, Debug)]
pub struct SolvedArgs {
    /// The cases, with the model's attributes, target and any --id as columns in any order; - is standard input
    #[arg(value_name = "CASES")]
    pub cases: PathBuf,
    #[command(flatten)]
    file: FileArgs,
}

impl SolvedArgs {
    /// Reads them like the `known` cases, and by default names them by the same column.
    pub fn read(&self, known: &Cases) -> Result<Cases> {
        let mut file = self.file.clone();
        file.id = file.id.or_else(|| (!known.ids.counts_rows()).then(|| known.ids.name.clone()));
        let columns = ColumnArgs { file, ..ColumnArgs::default() };
        DataArgs { data: self.cases.clone(), columns }.read_more(&self.cases, known)
    }

    /// For `map_err`: blames the file for what is wrong with its cases.
    pub fn at_file(&self) -> impl Fn(Error) -> Error {
        |error| error.at(Place::File(input_name(&self.cases)))
    }
}

const FORMAT: &str = "File format (detected unless given)";

#[derive(Args, Clone, Debug, Default, PartialEq)]
struct FileArgs {
    /// The column that names each row [default: its line in the file]
    #[arg(long, value_name = "COL", help_heading = "Columns")]
    id: Option<String>,
    /// Words that mean "missing", besides an empty cell, ?, NA, NaN and the like; COL=WORD is for one
    /// column, and may hold commas
    #[arg(long, value_name = "WORD,…", allow_hyphen_values = true, help_heading = "Columns")]
    missing: Vec<String>,
    /// Columns of numbers, in which any other cell is missing
    #[arg(long, value_name = "COL,…", value_delimiter = ',', help_heading = "Columns")]
    numeric: Vec<String>,
    /// The sheet of a workbook, if several hold data
    #[arg(long, value_name = "NAME", allow_hyphen_values = true, help_heading = FORMAT)]
    sheet: Option<String>,
    /// Lines to leave out, counted from 1
    #[arg(long, value_name = "LINE,…", value_delimiter = ',', help_heading = FORMAT, hide_short_help = true)]
    skip: Vec<usize>,
    /// Use the last row, even if it looks like totals
    #[arg(long, help_heading = FORMAT, hide_short_help = true)]
    keep_totals: bool,
    /// Whether the first row names the columns
    #[arg(long, value_name = "yes|no", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    #[arg(help_heading = FORMAT, hide_short_help = true)]
    header: Option<bool>,
    /// What stands between cells
    #[arg(long, help_heading = FORMAT, hide_short_help = true)]
    separator: Option<Separator>,
    /// The decimal mark
    #[arg(long, value_name = "MARK", help_heading = FORMAT, hide_short_help = true)]
    decimal: Option<Decimal>,
    /// The order of day and month
    #[arg(long, value_name = "ORDER", help_heading = FORMAT, hide_short_help = true)]
    date_order: Option<DateOrder>,
    /// The text's encoding, such as windows-1252 [default: UTF-8, or that of the model's cases]
    #[arg(long, value_name = "NAME", help_heading = FORMAT, hide_short_help = true)]
    encoding: Option<String>,
}

impl FileArgs {
    fn options(&self) -> QueryOptions {
        let FileArgs {
            id,
            missing,
            numeric,
            sheet,
            skip,
            keep_totals,
            header,
            separator,
            decimal,
            date_order,
            encoding,
        } = self.clone();
        let missing = missing.iter().flat_map(|list| missing_words(list)).collect();
        let dialect = Dialect { sheet, encoding, separator, header, skip, decimal, date_order };
        QueryOptions { missing, numeric, id, keep_totals, dialect, keep: Vec::new() }
    }
}

impl DataArgs {
    /// The options as the library takes them.
    pub fn options(&self, labels: LabelKind) -> ReadOptions {
        let ColumnArgs { target, ignore, symbolic, include, not_missing, case_sensitive, file } = self.columns.clone();
        let QueryOptions { missing, numeric, id, keep_totals, dialect, .. } = file.options();
        ReadOptions {
            target,
            ignore,
            symbolic,
            numeric,
            include,
            id,
            keep: Vec::new(),
            group: None,
            time: None,
            missing,
            not_missing,
            case_sensitive,
            keep_totals,
            labels,
            two_numbers_are_classes: false,
            labels_only: false,
            dialect,
        }
    }

    /// Reads the cases, and says aloud what was decided.
    pub fn read(&self, labels: LabelKind) -> Result<Cases> {
        self.read_with(&self.options(labels))
    }

    /// The same with changed [`DataArgs::options`].
    pub fn read_with(&self, options: &ReadOptions) -> Result<Cases> {
        read_file(&self.data, options).map(aloud)
    }

    /// Like [`DataArgs::read_with`], and says what the cases hold.
    pub fn read_described(&self, options: &ReadOptions) -> Result<Cases> {
        self.read_with(options).inspect(|cases| tell(cases.describe()))
    }

    /// Reads another agent's cases, or test cases, with the types of the first file.
    pub fn read_more(&self, path: &Path, first: &Cases) -> Result<Cases> {
        let group = first.groups.as_ref().map(|groups| groups.name.clone());
        let keep = first.kept.iter().map(|column| column.name.clone()).collect();
        let mut options = ReadOptions { group, keep, ..self.options(LabelKind::Any) };
        if path != self.data {
            // These are lines of the first file.
            options.dialect.skip.clear();
        }
        read_more(path, first, &options).map(aloud)
    }

    /// Shows how the file is read, and fails with every problem in it.
    pub fn dry_run(&self, options: &ReadOptions) -> Result<()> {
        let run = dry_run(&self.data, options)?;
        print(format_args!("{}\n", run.description))?;
        run.notes.into_iter().for_each(note);
        let mut problems = run.problems.into_iter();
        problems.next().map_or(Ok(()), |first| Err(Error::Input(Message { others: problems.collect(), ..first })))
    }

    /// For `map_err`: blames the file for what is wrong with its cases.
    pub fn at_file(&self) -> impl Fn(Error) -> Error {
        |error| error.at(Place::File(input_name(&self.data)))
    }
}

fn aloud(reading: Reading<Message>) -> Cases {
    reading.notes.into_iter().for_each(note);
    reading.cases
}

impl QueryArgs {
    /// Opens the queries for a model with these cases.
    pub fn open(&self, cases: &Cases) -> Result<QueryReader> {
        self.open_with(cases, &[])
    }

    /// The same, with more columns after those of `--keep`.
    pub fn open_with(&self, cases: &Cases, more: &[String]) -> Result<QueryReader> {
        QueryReader::open_like(
            &self.queries,
            cases,
            &QueryOptions { keep: [&self.keep, more].concat(), ..self.file.options() },
        )
    }

    /// For `map_err`: blames the file for what is wrong with its queries.
    pub fn at_file(&self) -> impl Fn(Error) -> Error {
        |error| error.at(Place::File(input_name(&self.queries)))
    }
}

/// The batches of a reader, with its notes said aloud on the way.
pub fn batches(mut reader: QueryReader) -> impl Iterator<Item = Result<Queries>> {
    std::iter::from_fn(move || {
        let batch = reader.next();
        reader.take_messages().into_iter().for_each(note);
        batch
    })
}
