//! Integer similarities against the same measures in floating point.

use casebound::cases::{Table, Values};
use casebound::measure::{Combine, LocalFile, Measure, MeasureFile};
use casebound::score::SimilarityMatrix;
use casebound::score::samples::{Recipe, varied_measures};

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
            SimilarityMatrix::new(&table, &file.bind(&table).unwrap()).unwrap().fill(0..4, &mut found).unwrap();
            for (cell, found) in found.into_iter().enumerate() {
                let error: f64 = found - exact(&file, &table, cell / cases, cell % cases);
                assert!(error.abs() <= 0.001, "{cases} cases, {numeric} numbers: off by {error}");
            }
        }
    }
}
