//! k-nearest-neighbour regression under the `euclidean` measure.

use std::cmp::Reverse;
use std::sync::Arc;

use crate::Result;
use crate::cases::{Cases, Table};
use crate::infer::CaseBase;
use crate::measure::Measure;
use crate::score::Bins;

/// For each query, the mean label of its `k` most similar cases. Among equals, the earlier case is nearer.
pub fn nearest_means(cases: &Cases, queries: &Table, k: usize) -> Result<Vec<f64>> {
    let (table, labels) = (&cases.attributes, cases.target.numeric_labels()?);
    let measure = Measure::euclidean(table).to_file(table);
    let base = CaseBase::new(Arc::new(table.clone()), labels, &measure, None, Bins::default())?;
    let probes = base.probes(&queries.arranged_like(table)?);
    Ok(base.map_rows(&probes, |_, similarities| {
        let mut nearest: Vec<(Reverse<u16>, usize)> = Vec::with_capacity(k + 1);
        let mut least = 0;
        for (&similarity, &row) in similarities.iter().zip(&base.problem.rows) {
            if similarity >= least {
                let case = (Reverse(similarity), row);
                nearest.insert(nearest.partition_point(|&other| other < case), case);
                nearest.truncate(k);
                least = nearest.get(k - 1).map_or(0, |(similarity, _)| similarity.0);
            }
        }
        nearest.iter().map(|&(_, row)| labels[row]).sum::<f64>() / nearest.len() as f64
    }))
}
