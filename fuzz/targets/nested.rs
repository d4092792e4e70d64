//! Any bytes are read as nested cases or refused. The cases survive storing.

#![no_main]

use casebound::cases::{NestedTable, ReadOptions, read_nested_cases_from};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(cases) = read_nested_cases_from(bytes, "cases", &ReadOptions::default()) else { return };
    assert_eq!(cases.attributes.rows(), cases.target.rows());
    let stored = serde_json::to_string(&cases.attributes).unwrap();
    let loaded: NestedTable = serde_json::from_str(&stored).unwrap();
    assert_eq!(serde_json::to_string(&loaded).unwrap(), stored);
});
