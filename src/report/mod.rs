//! Results for people: summaries and explanations as text or HTML, and measures for other tools.

mod answers;
mod beside;
mod class;
mod classification;
mod document;
mod exclusions;
mod export;
mod facts;
mod figure;
mod grid;
mod held_out;
mod interval;
mod learned_classes;
mod markup;
mod regression;
mod retention;
mod retrieval;
mod strip;
mod style;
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
pub(crate) use beside::name_of;
pub use class::explain_class;
pub(crate) use classification::inspect_classifier;
pub use document::Document;
pub use export::{Export, ExportFormat, export_measure};
use figure::Figure;
pub use interval::explain_interval;
pub use retrieval::{retrieval_columns, retrieval_rows};
pub use summary::{ModelSummary, summarise};
