//! The options of every command that reads cases or queries.

use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::BoolishValueParser;

use super::console::{note, print, tell};
use crate::cases::{
    self, Cases, ClassifiedCases, DateOrder, Decimal, Dialect, LabelKind, Problems, Queries, QueryOptions, QueryReader,
    ReadOptions, Reading, Separator, Table, Values,
};
use crate::input::input_name;
use crate::{Error, Result};

/// A file of cases.
#[derive(Args, Clone, Debug)]
pub struct DataArgs {
    /// The cases: CSV or a dialect of it, ARFF, or nested cases in a .jsonl file; - is standard input
    #[arg(value_name = "DATA")]
    pub data: PathBuf,
    #[command(flatten)]
    pub columns: ColumnArgs,
}

/// How to read cases.
#[derive(Args, Clone, Debug)]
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

const FORMAT: &str = "File format (detected unless given)";

#[derive(Args, Clone, Debug)]
struct FileArgs {
    /// The column that names each row [default: its line in the file]
    #[arg(long, value_name = "COL", help_heading = "Columns")]
    id: Option<String>,
    /// Words that mean "missing", besides an empty cell, ?, NA, NaN and the like
    #[arg(long, value_name = "WORD,…", value_delimiter = ',', allow_hyphen_values = true, help_heading = "Columns")]
    missing: Vec<String>,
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
    /// The text's encoding, such as windows-1252
    #[arg(long, value_name = "NAME", help_heading = FORMAT, hide_short_help = true)]
    encoding: Option<String>,
}

impl FileArgs {
    fn options(&self) -> QueryOptions {
        let FileArgs { id, missing, skip, keep_totals, header, separator, decimal, date_order, encoding } =
            self.clone();
        let dialect = Dialect { encoding, separator, header, skip, decimal, date_order };
        QueryOptions { missing, id, keep_totals, dialect, keep: Vec::new() }
    }
}

impl DataArgs {
    /// The options as the library takes them.
    pub fn options(&self, labels: LabelKind) -> ReadOptions {
        let ColumnArgs { target, ignore, symbolic, include, not_missing, case_sensitive, file } = self.columns.clone();
        let QueryOptions { missing, id, keep_totals, dialect, .. } = file.options();
        ReadOptions {
            target,
            ignore,
            symbolic,
            include,
            id,
            missing,
            not_missing,
            case_sensitive,
            keep_totals,
            labels,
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
        cases::read_cases(&self.data, options).map(aloud)
    }

    /// Reads a table or nested cases, and says aloud what they hold.
    pub fn read_any(&self, labels: LabelKind) -> Result<AnyCases> {
        if cases::is_nested_file(&self.data) {
            return self.read_classified().inspect(|cases| tell(cases.describe())).map(AnyCases::Classification);
        }
        let cases = self.read(labels)?;
        tell(cases.describe());
        Ok(match cases.target.values {
            Values::Numbers(_) => AnyCases::Regression(cases),
            Values::Symbols(_) => AnyCases::Classification(cases.into()),
        })
    }

    fn read_classified(&self) -> Result<ClassifiedCases> {
        cases::read_classified_cases(&self.data, &self.options(LabelKind::Classes)).map(aloud)
    }

    /// Reads a second file with the types of the first. The lines given to `--skip` are those of the first.
    pub fn read_like(&self, path: &Path, like: &Cases) -> Result<Cases> {
        let mut options = self.columns.file.options();
        options.dialect.skip.clear();
        cases::read_test_cases(path, like, &options).map(aloud)
    }

    /// The same for another agent's cases, or for test cases, of either shape.
    pub fn read_classified_like(&self, path: &Path, like: &ClassifiedCases) -> Result<ClassifiedCases> {
        let Problems::Table(table) = &like.problems else {
            let mut options = self.options(LabelKind::Classes);
            options.dialect.skip.clear();
            return cases::read_more_nested_cases(path, &like.target.name, &options).map(aloud);
        };
        let like = Cases { attributes: table.clone(), target: like.target.clone(), ids: like.ids.clone() };
        Ok(self.read_like(path, &like)?.into())
    }

    /// Shows how the file is read, and fails with every problem in it.
    pub fn dry_run(&self, labels: LabelKind) -> Result<()> {
        if cases::is_nested_file(&self.data) {
            return print(format_args!("{}\n", self.read_classified()?.describe()));
        }
        let run = cases::dry_run(&self.data, &self.options(labels))?;
        print(format_args!("{}\n", run.description))?;
        run.notes.iter().for_each(note);
        if run.problems.is_empty() { Ok(()) } else { Err(Error::Input(run.problems.join("\n"))) }
    }

    /// For `map_err`: blames the file for what is wrong with its cases.
    pub fn at_file(&self) -> impl Fn(Error) -> Error {
        |error| error.at(input_name(&self.data))
    }
}

/// Cases, by what their target turned out to be.
pub enum AnyCases {
    Regression(Cases),
    Classification(ClassifiedCases),
}

fn aloud<C>(reading: Reading<C>) -> C {
    reading.notes.iter().for_each(note);
    reading.cases
}

impl QueryArgs {
    /// Opens the queries for a model with these attributes.
    pub fn open(&self, attributes: &Table) -> Result<QueryReader> {
        QueryReader::open(&self.queries, attributes, &self.options())
    }

    /// Opens them for a classifier with these cases.
    pub fn open_like(&self, cases: &ClassifiedCases) -> Result<QueryReader<Problems>> {
        QueryReader::open_like(&self.queries, cases, &self.options())
    }

    fn options(&self) -> QueryOptions {
        QueryOptions { keep: self.keep.clone(), ..self.file.options() }
    }

    /// For `map_err`: blames the file for what is wrong with its queries.
    pub fn at_file(&self) -> impl Fn(Error) -> Error {
        |error| error.at(input_name(&self.queries))
    }
}

/// The batches of a reader, with its notes said aloud on the way.
pub fn batches<P: 'static>(mut reader: QueryReader<P>) -> impl Iterator<Item = Result<Queries<P>>> {
    std::iter::from_fn(move || {
        let batch = reader.next();
        reader.take_notes().iter().for_each(note);
        batch
    })
}
