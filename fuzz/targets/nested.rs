//! JSON Lines and arrays, as nested cases or as a table.

#![no_main]

mod tables;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| tables::check(bytes, "cases.json"));
