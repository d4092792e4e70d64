//! Held-out quality: of one method beside its baselines, and of a whole grid of methods, data sets and seeds.
//!
//! Splits, scheduling, statistics and files know only the [`Task`] trait. [`Regression`] implements it for intervals,
//! and [`Classification`] for classes.

mod classification;
mod evaluation;
mod neighbours;
mod regression;
mod schedule;
mod splits;
mod statistics;
mod task;

pub use classification::{Classification, ClassificationAnswer, ClassificationContender, Confusion};
pub use evaluation::{Evaluation, MethodQuality, Spread, evaluate};
pub use regression::{Regression, RegressionAnswer, RegressionContender};
pub use splits::{Part, Protocol, Split, Splits};
pub use task::{Answered, Metric, Named, Outcome, Task, Trial};
