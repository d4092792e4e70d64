//! What is trained, saved and asked.

mod checkpoint;
mod classes;
mod content;
mod digest;
mod envelope;
mod learning;
mod measures;
mod method;
mod migrate;
mod options;
mod regression;
mod trained;

pub use classes::LearnedClassifier;
pub(crate) use digest::fingerprint;
pub use learning::{RegressionMethod, RegressionSettings, Training};
pub use measures::read_measures;
pub use method::Method;
pub(crate) use migrate::fingerprint_of_classes;
pub use options::{Options, Settings};
pub(crate) use options::{bin_edges, equal_bins};
pub use regression::{Carrier, Explanation, Precedent, Prediction, Regressor, Status, Sum};
pub use trained::Model;

pub use crate::infer::Verdict;
pub use crate::learn::Role;
