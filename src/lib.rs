//! Case-based inference with learned similarity measures: prediction intervals that hold their confidence, and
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
//! let model = Regressor::train(&cases, &RegressionSettings::default(), &Backend::default(), &Progress::default())?;
//!
//! let flat = Table::new(vec![Column::numbers("area", vec![80.5])])?;
//! assert!(model.predict(&flat, Some(0.9))?[0].holds(755.0));
//! # Ok::<(), casebound::Error>(())
//! ```
//!
//! | To | Start at |
//! | --- | --- |
//! | Read a file | [`cases::read_cases`], [`cases::QueryReader`] |
//! | Give intervals | [`model::Regressor`] |
//! | Classify | [`model::LearnedClassifier`], [`lid::Classifier`] |
//! | Train by any method, save or open a model | [`model::Model`], [`model::Options`] |
//! | Stop a training and carry it on | [`model::Training`] |
//! | Test a method on held-out cases | [`study::evaluate`] |
//! | Score your own measures | [`score::Evaluator`], [`measure::MeasureFile`] |
//! | Explain in words, or export a measure | [`report`] |
//!
//! Work runs on rayon's current pool. The default features are `cli`, for the binary; `gpu`, for wgpu; and `workbooks`,
//! `parquet` and `mycbr`, for those formats. A program can turn off any that it does not need.

#![warn(missing_docs)]
#![cfg_attr(
    not(feature = "cli"),
    allow(dead_code, unused_imports, reason = "some helpers serve only the command line; the full build checks them")
)]

pub mod cases;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "cli")]
mod diagnose;
mod error;
mod infer;
mod input;
mod learn;
pub mod lid;
mod limits;
pub mod measure;
mod message;
pub mod model;
mod output;
mod progress;
mod random;
mod read;
pub mod report;
pub mod score;
pub mod study;

pub use error::{Error, Result};
pub use message::{Message, Phrase, Place, Setting};
pub use progress::Progress;
