//! What a user can say about how a file is to be read.

use serde::Deserialize;

use crate::cases::DateOrder;

/// How to read cases. A column is given by its name or by its number from 1.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct ReadOptions {
    /// The column to predict; the last one by default.
    pub target: Option<String>,
    /// Columns that are not attributes.
    pub ignore: Vec<String>,
    /// Columns of symbols, even if they look like numbers, dates or identifiers.
    pub symbolic: Vec<String>,
    /// Columns of numbers. A cell in one that is no number is missing.
    pub numeric: Vec<String>,
    /// Columns that are attributes, even if they look like identifiers or free text.
    pub include: Vec<String>,
    /// The column that names each case.
    pub id: Option<String>,
    /// Columns that are no attributes, and are kept to be shown with a case.
    pub keep: Vec<String>,
    /// The column that gives each case's group, and is no attribute; see
    /// [`Cases::with_groups`](crate::cases::Cases::with_groups).
    pub group: Option<String>,
    /// The attribute that gives each case's time; see [`Cases::with_time`](crate::cases::Cases::with_time).
    pub time: Option<String>,
    /// Further words that mean "missing". `COLUMN=WORD` holds in that column only.
    pub missing: Vec<String>,
    /// Words such as `NA` that are symbols here.
    pub not_missing: Vec<String>,
    /// Symbols that differ in letter case are different.
    pub case_sensitive: bool,
    /// The last row is a case, even if it looks like totals.
    pub keep_totals: bool,
    /// What the target must be.
    pub labels: LabelKind,
    /// With [`LabelKind::Any`], a target of just two numbers is classes, unless `numeric` names it.
    #[serde(skip)]
    pub two_numbers_are_classes: bool,
    /// Only the labels matter, so the file needs no attribute. The cases get one that says nothing.
    #[serde(skip)]
    pub labels_only: bool,
    /// How the file is written, where that cannot be told from it.
    pub dialect: Dialect,
}

/// How to read queries or test cases, whose types come from a model.
#[derive(Clone, Debug, Default)]
pub struct QueryOptions {
    /// Words that mean "missing", besides those that the model was trained with.
    pub missing: Vec<String>,
    /// Columns in which a cell that is no number is missing, besides those that the model was trained with.
    pub numeric: Vec<String>,
    /// Columns whose text is passed through.
    pub keep: Vec<String>,
    /// The column that names each query.
    pub id: Option<String>,
    /// The last row counts, even if it looks like totals.
    pub keep_totals: bool,
    /// How the file is written, where that cannot be told from it.
    pub dialect: Dialect,
}

/// What a method needs the target to be.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum LabelKind {
    /// Whatever the column holds.
    #[default]
    Any,
    /// Numbers; symbols are refused.
    Numbers,
    /// Classes; numbers are read as symbols.
    Classes,
}

/// How a file is written. Whatever is not given is detected.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Dialect {
    /// The sheet of a workbook, if several hold data.
    pub sheet: Option<String>,
    /// A WHATWG label, such as `windows-1252`. Without it or a byte-order mark, the text is UTF-8.
    pub encoding: Option<String>,
    /// What stands between cells.
    pub separator: Option<Separator>,
    /// Whether the first row names the columns.
    pub header: Option<bool>,
    /// Lines to leave out, counted from 1.
    pub skip: Vec<usize>,
    /// The decimal mark.
    pub decimal: Option<Decimal>,
    /// The order of day and month.
    pub date_order: Option<DateOrder>,
}

/// What stands between the cells of a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Separator {
    /// `,`
    Comma,
    /// `;`
    Semicolon,
    /// One tab
    Tab,
    /// `|`
    Bar,
    /// Any run of spaces and tabs
    Blanks,
}

/// The mark before the fraction of a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Decimal {
    /// 1,234.5
    Point,
    /// 1.234,5
    Comma,
}
