//! What is trained, saved and asked.

mod checkpoint;
mod classes;
mod comparison;
mod content;
mod digest;
mod envelope;
mod learning;
mod measures;
mod method;
mod migrate;
mod newcomers;
mod options;
mod regression;
mod retain;
mod retrieve;
mod support;
mod trained;

pub use classes::LearnedClassifier;
pub(crate) use classes::solution_labels;
pub(crate) use digest::fingerprint;
pub use learning::{RegressionMethod, RegressionSettings, Training};
pub use measures::read_measures;
pub use method::Method;
pub(crate) use migrate::fingerprint_of_classes;
pub use options::{Options, Settings};
pub(crate) use options::{bin_edges, equal_bins};
pub use regression::{Adjusted, Carrier, Explanation, Others, Precedent, Prediction, Regressor, Status, Sum};
pub use retain::Retention;
pub use retrieve::{Retrieved, Retriever};
pub use support::{Grade, Support};
pub use trained::Model;

pub use crate::infer::Verdict;
pub use crate::learn::Role;
pub use crate::lid::COMPARABLES;
