//! Integer similarities against the same measures in floating point.

use crate::Progress;
use crate::cases::{Column, Notation, Table, Values};
use crate::measure::{Combine, LocalFile, Measure, MeasureFile};
use crate::score::samples::{Recipe, varied_measures};
use crate::score::{Backend, SimilarityMatrix};

/// The documented meaning of a measure file, written without the library's arithmetic.
fn exact(file: &MeasureFile, cases: &Table, query: usize, case: usize) -> f64 {
    let local = |local: &LocalFile, values: &Values| match values {
        Values::Numbers(numbers) if !(numbers[query] + numbers[case]).is_nan() => {
            let position = |number: f64| local.scale.as_ref().map_or(number, |scale| scale.at(number));
            Some(local.points.as_ref()?.at(position(numbers[case]) - position(numbers[query])))
        }
        Values::Numbers(_) => None,
        Values::Symbols(symbols) => {
            let (query, case) = (symbols.get(query)?, symbols.get(case)?);
            Some(match (&local.positions, &local.points) {
                (Some(at), Some(points)) => points.at(at.get(case).unwrap_or(&0.0) - at.get(query).unwrap_or(&0.0)),
                _ => local
                    .table
                    .as_ref()?
                    .get(query)
                    .and_then(|row| row.get(case))
                    .copied()
                    .unwrap_or(f64::from(query == case)),
            })
        }
    };
    let power = if file.combine == Some(Combine::Euclidean) { 2.0 } else { 1.0 };
    let terms = file.attributes.values().zip(cases.columns()).map(|(file, column)| {
        file.weight * (1.0 - local(file, &column.values).unwrap_or(file.missing.unwrap())).powf(power)
    });
    1.0 - (terms.sum::<f64>() / file.attributes.values().map(|local| local.weight).sum::<f64>()).powf(1.0 / power)
}

/// Above 1,000 cases a measure with few attributes is evaluated in 16 bits.
#[test]
fn supplied_measures_and_baselines_are_within_a_thousandth() {
    for (seed, (cases, numeric)) in
        [(40, 1), (40, 1000), (1001, 1), (1001, 5), (1001, 12), (1001, 130)].into_iter().enumerate()
    {
        let (table, _) = Recipe { symbolic: 2, missing: 0.02, ..Recipe::continuous(cases, numeric) }.cases(seed as u64);
        let baselines = [Measure::uniform(&table), Measure::euclidean(&table)];
        for measure in varied_measures(&table, 6, seed as u64).into_iter().chain(baselines) {
            let file = MeasureFile { bits: None, ..measure.to_file(&table) };
            let mut found = vec![0.0; 4 * cases];
            let mut matrix = SimilarityMatrix::new(&table, &file.clone().into(), &Backend::default()).unwrap();
            matrix.fill(0..4, &mut found, &Progress::default()).unwrap();
            for (cell, found) in found.into_iter().enumerate() {
                let error: f64 = found - exact(&file, &table, cell / cases, cell % cases);
                assert!(error.abs() <= 0.001, "{cases} cases, {numeric} numbers: off by {error}");
            }
        }
    }
}

/// The similarity of the first case, as the query, to the second.
fn first_pair(column: Column, local: &str) -> f64 {
    let file: MeasureFile = serde_json::from_str(&format!(r#"{{"attributes": {{"Door-Count": {local}}}}}"#)).unwrap();
    let table = Table::new(vec![column]).unwrap();
    file.bind(&table).unwrap().in_reals(table.columns())(0, 1)
}

#[test]
fn names_and_symbols_match_as_those_of_queries_do_and_exact_spellings_win() {
    let column = |symbols: [&str; 2]| Column::symbols("door_count", symbols.map(Some));
    assert_eq!(first_pair(column(["2", "five"]), r#"{"weight": 1, "table": {"2.0": {"Five": 0.25}}}"#), 0.25);

    let table = r#"{"weight": 1, "table": {"a": {"b": 0.25}, "A": {"b": 0.75}}}"#;
    let positions = r#"{"weight": 1, "points": [[0, 0], [4, 1]], "positions": {"a": 3, "A": 1, "b": 4}}"#;
    for local in [table, positions] {
        assert_eq!([["a", "b"], ["A", "b"]].map(|symbols| first_pair(column(symbols), local)), [0.25, 0.75]);
    }
    let strict = Column { notation: Notation::CaseSensitive, ..column(["a", "B"]) };
    assert_eq!(first_pair(strict, table), 0.0);
}

#[test]
fn a_name_that_comes_twice_is_refused_at_every_level() {
    for local in
        [r#""table": {"a": {}, "a": {}}"#, r#""table": {"b": {"a": 1, "a": 0}}"#, r#""positions": {"a": 1, "a": 0}"#]
    {
        let json = format!(r#"{{"attributes": {{"x": {{"weight": 1, {local}}}}}}}"#);
        assert!(serde_json::from_str::<MeasureFile>(&json).unwrap_err().to_string().contains("'a' is given twice"));
    }
}
