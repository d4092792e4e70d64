//! Any bytes are read as nested cases or refused. The cases survive storing.

#![no_main]

use casebound::cases::{Cases, ReadOptions, read_nested_cases_from};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(reading) = read_nested_cases_from(bytes, "cases", &ReadOptions::default()) else { return };
    assert_eq!(reading.cases.rows(), reading.cases.target.rows());
    let stored = serde_json::to_string(&reading.cases).unwrap();
    let loaded: Cases = serde_json::from_str(&stored).unwrap();
    assert_eq!(serde_json::to_string(&loaded).unwrap(), stored);
});
