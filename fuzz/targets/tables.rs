//! What must hold for a table in any format.

use std::io::Cursor;

use casebound::cases::{Cases, QueryOptions, QueryReader, ReadOptions, read_cases_from};

/// The bytes are read as cases or refused. Cases survive storing, and their own file can be asked as queries.
pub fn check(bytes: &[u8], name: &str) {
    let is_harmless = |text: &str| !text.contains(|letter: char| letter.is_control() && letter != '\n');
    let cases = match read_cases_from(bytes, name, &ReadOptions::default()) {
        Ok(reading) => {
            assert!(is_harmless(&reading.notes.concat()) && is_harmless(&reading.cases.describe()));
            reading.cases
        }
        Err(error) => return assert!(is_harmless(&error.to_string())),
    };
    let stored = serde_json::to_string(&cases).unwrap();
    assert_eq!(serde_json::from_str::<Cases>(&stored).unwrap(), cases);
    let table = &cases.attributes;
    if !table.is_nested() {
        assert_eq!(table.arranged_like(table).unwrap().columns(), table.columns());
    }

    for queries in [bytes, &bytes[bytes.len() / 2..]] {
        let reader = QueryReader::new(Cursor::new(queries.to_vec()), name, table, &QueryOptions::default());
        for batch in reader.into_iter().flatten().flatten() {
            assert!(table.is_nested() || batch.attributes.columns().len() == table.columns().len());
        }
    }
}
