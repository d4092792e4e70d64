//! How far the similarities of an exported measure, computed in real numbers, lie from casebound's own.

use crate::cases::{Column, Table};
use crate::measure::Measure;
use crate::output::count;
use crate::score::{Backend, BackendChoice, SimilarityMatrix};
use crate::{Progress, Result};

/// With more local similarities than this among the cases, evenly spaced cases stand for all as queries.
const MAX_COMPARISONS: usize = 20_000_000;

/// Compares `measure` on `cases` with `exported` on `columns`, which hold the same cases, and says so in words.
pub fn deviation(cases: &Table, measure: &Measure, columns: &[Column], exported: &Measure) -> Result<String> {
    let mut matrix = SimilarityMatrix::bound(cases, measure, &Backend::new(BackendChoice::Cpu, None))?;
    let (rows, theirs) = (cases.rows(), exported.in_reals(columns));
    let (mut ours, mut largest, mut sum, mut pairs) = (vec![0.0; rows], 0.0_f64, 0.0, 0_u64);
    for query in (0..rows).step_by((rows * rows * columns.len()).div_ceil(MAX_COMPARISONS)) {
        matrix.fill::<f64>(query..query + 1, &mut ours, &Progress::default())?;
        for (case, ours) in ours.iter().enumerate() {
            let difference = (theirs(query, case) - ours).abs();
            (largest, sum, pairs) = (largest.max(difference), sum + difference, pairs + 1);
        }
    }
    Ok(format!(
        "similarities differ by at most {:.6}, and by {:.6} on average, over {} {} pairs of the model's cases",
        (largest * 1e6).ceil() / 1e6,
        sum / pairs as f64,
        if pairs == (rows * rows) as u64 { "all" } else { "a sample of" },
        count(pairs)
    ))
}
