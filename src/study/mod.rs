//! Held-out quality of a method, beside its baselines. Start at [`evaluate`].

// The command line adds studies: whole grids of methods, data sets and seeds.

mod approach;
mod breakdown;
mod evaluation;
#[cfg(feature = "cli")]
pub(crate) mod grid;
mod metrics;
mod schedule;
mod statistics;
mod task;
mod trial;

pub use breakdown::{Breakdown, Held, Slice};
#[cfg(feature = "cli")]
pub(crate) use breakdown::{Tested, breakdowns};
pub use evaluation::{Evaluation, EvaluationPlan, MethodQuality, Spread, evaluate};
pub(crate) use metrics::Metric;
pub(crate) use statistics::share_interval;
pub use task::Confusion;

pub use crate::learn::{Part, Protocol, Split, Splits};
