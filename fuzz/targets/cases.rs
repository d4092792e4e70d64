//! Separated values, with their headers, numbers and dates.

#![no_main]

mod tables;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| tables::check(bytes, "cases"));
