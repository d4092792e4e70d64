//! Any bytes are read as cases or refused. Cases survive storing, and their own file can be asked as queries.

#![no_main]

use std::io::Cursor;

use casebound::cases::{Cases, QueryOptions, QueryReader, ReadOptions, read_cases_from};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let is_harmless = |text: &str| !text.contains(|letter: char| letter.is_control() && letter != '\n');
    let cases = match read_cases_from(bytes, "cases", &ReadOptions::default()) {
        Ok(reading) => {
            assert!(is_harmless(&reading.notes.concat()) && is_harmless(&reading.cases.describe()));
            reading.cases
        }
        Err(error) => return assert!(is_harmless(&error.to_string())),
    };
    let stored = serde_json::to_string(&cases).unwrap();
    assert_eq!(serde_json::from_str::<Cases>(&stored).unwrap(), cases);
    assert_eq!(cases.attributes.arranged_like(&cases.attributes).unwrap().columns(), cases.attributes.columns());

    for queries in [bytes, &bytes[bytes.len() / 2..]] {
        let reader =
            QueryReader::new(Cursor::new(queries.to_vec()), "queries", &cases.attributes, &QueryOptions::default());
        for batch in reader.into_iter().flatten().flatten() {
            assert_eq!(batch.attributes.columns().len(), cases.attributes.columns().len());
        }
    }
});
