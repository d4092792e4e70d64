//! ARFF, with its patterns for dates.

#![no_main]

mod tables;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| tables::check(&[b"@relation r\n", bytes].concat(), "cases"));
