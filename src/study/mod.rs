//! Held-out quality of a method, beside its baselines. Start at [`evaluate`].

// The command line adds studies: whole grids of methods, data sets and seeds.

mod approach;
mod breakdown;
mod evaluation;
#[cfg(feature = "cli")]
pub(crate) mod grid;
mod matrix;
mod metrics;
mod own_measure;
mod schedule;
mod sets;
mod statistics;
mod task;
mod trial;

pub use breakdown::{Breakdown, Held, Slice};
#[cfg(feature = "cli")]
pub(crate) use breakdown::{Tested, breakdowns};
pub use evaluation::{Evaluation, EvaluationPlan, MethodQuality, Spread, evaluate};
pub(crate) use metrics::Metric;
pub use own_measure::evaluate_matrix;
pub(crate) use own_measure::matrix_settings;
pub(crate) use statistics::share_interval;
pub use task::Confusion;

pub use crate::learn::{Part, Protocol, Split, Splits};
