//! Case-based inference with evolved similarity measures: prediction intervals that hold their confidence, and
//! classifications that explain themselves.
//!
//! ```
//! use casebound::Progress;
//! use casebound::cases::{Cases, Column, Table};
//! use casebound::model::{RegressionSettings, Regressor};
//! use casebound::score::Backend;
//!
//! let areas: Vec<f64> = (30..130).map(f64::from).collect();
//! let rents = areas.iter().map(|area| 9.0 * area + area % 7.0 * 10.0).collect();
//! let cases = Cases::new(Table::new(vec![Column::numbers("area", areas)])?, Column::numbers("rent", rents))?;
//!
//! let settings = RegressionSettings { adapt: true, ..RegressionSettings::default() };
//! let model = Regressor::train(&cases, &settings, &Backend::default(), &Progress::default())?;
//!
//! let flat = Table::new(vec![Column::numbers("area", vec![80.5])])?;
//! assert!(model.predict(&flat, Some(0.9))?[0].holds(755.0));
//! # Ok::<(), casebound::Error>(())
//! ```
//!
//! | To | Start at |
//! | --- | --- |
//! | Read a file | [`cases::read_cases`] |
//! | Give intervals | [`model::Regressor`] |
//! | Classify | [`lid::Classifier`] |
//! | Save or open a model | [`model::Model`] |
//! | Score your own measures | [`measure::MeasureFile`], [`score::Problem`] and [`score::Backend`] |
//!
//! Work runs on rayon's current pool. The default features are `cli`, for the binary, and `gpu`, for wgpu; a program
//! that needs neither can turn both off.

#![warn(missing_docs)]

pub mod cases;
pub mod diagnose;
mod error;
mod evolve;
mod infer;
pub mod lid;
pub mod limits;
pub mod measure;
pub mod model;
pub mod output;
mod progress;
mod random;
pub mod report;
pub mod score;
pub mod study;

pub use error::{Error, Result};
pub use progress::Progress;
