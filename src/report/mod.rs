//! Results for people: terminal tables, pages and exports.

mod classification;
mod confusion;
mod document;
mod evaluation;
mod export;
mod inspect;
mod interval;
mod plot;
mod regression;
mod study;
mod text;

pub use classification::{ClassifierSummary, explain_class, inspect_classifier, summarise_classifier};
pub use confusion::add_confusion;
pub use document::Document;
pub use evaluation::describe_evaluation;
pub use export::{Export, ExportFormat, export_measure};
pub use inspect::{Inspection, inspect_regressor};
pub use interval::explain_interval;
pub use plot::Figure;
pub use regression::{RegressionSummary, summarise_regressor};
pub use study::describe_study;
pub use text::{count, number, percent, table};
