//! What is trained, saved and asked.

mod checkpoint;
mod content;
mod digest;
mod envelope;
mod measures;
mod method;
mod migrate;
mod options;
mod regression;
mod trained;

pub(crate) use digest::fingerprint;
pub use measures::read_measures;
pub use method::Method;
pub(crate) use migrate::fingerprint_of_classes;
pub use options::{Options, Settings};
pub(crate) use options::{bin_edges, equal_bins};
pub use regression::{
    Carrier, Explanation, Precedent, Prediction, RegressionMethod, RegressionSettings, Regressor, Status, Sum, Training,
};
pub use trained::Model;

pub use crate::learn::Role;
