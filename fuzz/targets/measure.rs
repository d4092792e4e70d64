//! Any JSON is a measure or is refused. A measure scores the same on the CPU as in the reference.

#![no_main]

use std::sync::Arc;

use casebound::Progress;
use casebound::cases::{Column, Labels, Table};
use casebound::measure::MeasureFile;
use casebound::score::{Bins, CpuScorer, Problem, ReferenceScorer, Scorer, Wanted};

libfuzzer_sys::fuzz_target!(|json: &[u8]| {
    let cases = Table::new(vec![
        Column::numbers("x", vec![0.0, 1.5, f64::NAN, -2.0, 1.5]),
        Column::symbols("s", [Some("a"), Some("b"), Some("a"), None, Some("c")]),
    ])
    .unwrap();
    let Ok(file) = serde_json::from_slice::<MeasureFile>(json) else { return };
    let Ok(measure) = file.bind(&cases) else { return };
    let labels = Labels::new("y", &[1.0, 2.0, 2.0, 5.0, 9.0]).unwrap();
    let problem = Arc::new(Problem::new(&cases, labels, Bins::equal(4).unwrap(), None));
    let Ok(fixed) = problem.quantise(&[measure]) else { return };
    let summaries = |scorer: &mut dyn Scorer| scorer.summarise(&fixed, Wanted::all(), &Progress::default()).unwrap();
    assert_eq!(summaries(&mut CpuScorer::new(problem.clone())), summaries(&mut ReferenceScorer::new(problem)));
});
