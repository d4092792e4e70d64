//! Held-out quality: of one method beside its baselines, and of a whole grid of methods, data sets and seeds.
//!
//! Splits, scheduling, statistics and files know only the [`Task`] trait. [`Regression`] implements it for intervals,
//! and [`Classification`] for classes.

mod classification;
mod contenders;
mod evaluation;
mod file;
mod grid;
mod neighbours;
mod regression;
mod results;
mod runner;
mod schedule;
mod splits;
mod statistics;
mod summary;
mod task;

pub use classification::{Classification, ClassificationContender, Confusion};
pub use evaluation::{Evaluation, MethodQuality, evaluate};
pub use file::StudyFile;
pub use grid::Study;
pub use regression::{Regression, RegressionContender};
pub use results::Folder;
pub use runner::Shard;
pub use splits::{Part, Protocol, Split, Splits};
pub use statistics::Estimate;
pub use summary::{Change, Group, Means, Summary};
pub use task::{Answered, Metric, Named, Outcome, Task, Trial};
