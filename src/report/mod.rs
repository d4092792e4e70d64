//! Results for people: terminal tables, pages and exports.

mod classification;
mod confusion;
mod document;
mod evaluation;
mod export;
mod interval;
mod regression;
mod text;

pub use classification::{
    ClassifierSummary, describe_settings, explain_class, inspect_classifier, summarise_classifier,
};
pub use confusion::add_confusion;
pub use document::Document;
pub use evaluation::describe_evaluation;
pub use export::{Export, ExportFormat, export_measure};
pub use interval::explain_interval;
pub use regression::{RegressionSummary, summarise_regressor};
pub use text::{count, number, percent, table};
