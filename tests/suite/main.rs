//! The tests that drive the binary. They share one executable, since linking is slow.

mod classification;
mod cycle;
mod evaluate;
mod export;
mod input;
mod inspect;
mod long_runs;
mod options;
mod own_measures;
mod regression_commands;
mod released;
#[cfg(target_os = "linux")]
mod remedies;
mod scoring;
mod solutions;
mod structure;
mod study;
mod support;
