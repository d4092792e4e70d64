//! Results for people: summaries and explanations as text or HTML, and measures for other tools.

mod answers;
mod class;
mod classification;
mod document;
mod export;
mod facts;
mod figure;
mod held_out;
mod interval;
mod learned_classes;
mod regression;
mod summary;

#[cfg(feature = "cli")]
mod breakdown;
#[cfg(feature = "cli")]
mod confusion;
#[cfg(feature = "cli")]
pub(crate) mod diagnosis;
#[cfg(feature = "cli")]
pub(crate) mod evaluation;
#[cfg(feature = "cli")]
pub(crate) mod inspect;
#[cfg(feature = "cli")]
mod plot;
#[cfg(feature = "cli")]
pub(crate) mod study;

pub use answers::{Explained, explain_each};
pub(crate) use answers::{answer_columns, answer_rows};
pub use class::explain_class;
pub(crate) use classification::inspect_classifier;
pub use document::Document;
pub use export::{Export, ExportFormat, export_measure};
use figure::Figure;
pub use interval::explain_interval;
pub use summary::{ModelSummary, summarise};
