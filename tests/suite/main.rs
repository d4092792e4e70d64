//! The tests that use the library and the binary from outside. They share one executable, since linking is slow.

mod backends;
mod classification;
mod dialects;
mod evaluate;
mod export;
mod input;
mod inspect;
mod lid_properties;
mod measures;
mod nested;
mod output;
mod queries;
mod reading;
mod regression_commands;
mod scoring;
mod study;
mod support;
mod training;
