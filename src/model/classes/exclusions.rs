//! Why a credible set leaves the other classes out.

use crate::cases::{Cases, Table};
use crate::infer::{CredibleClasses, Verdict};
use crate::lid::Exclusion;
use crate::measure::ONE;
use crate::{Progress, Result};

/// For each class that a query's set lacks, the likeliest first, the case that speaks most against it. `rows` has the
/// row of each known case.
pub fn exclusions<'a>(
    credible: &'a CredibleClasses,
    (cases, rows): (&Cases, &[usize]),
    query: &Table,
    verdict: &Verdict,
) -> Result<Vec<Exclusion<'a>>> {
    let solutions = credible.solutions();
    let problem = &credible.base.problem;
    let profile = credible.profile.least();
    let objectors = credible.objectors(query, &Progress::default())?;
    let mut left_out: Vec<u32> = (0..solutions.count() as u32).filter(|class| !verdict.set.contains(class)).collect();
    left_out.sort_by(|&a, &b| verdict.probability(b).total_cmp(&verdict.probability(a)));
    let exclusion = |class: u32| {
        let objector = objectors[class as usize];
        let own = problem.grid.steps()[objector.row] as usize;
        Exclusion {
            class: &solutions.names[class as usize],
            excluding_cases: objector.excluding,
            row: rows[objector.row],
            id: cases.ids.text(rows[objector.row]).unwrap_or_default(),
            case_class: &solutions.names[own],
            similarity: f64::from(objector.similarity) / f64::from(ONE),
            solution_similarity: problem.solution_similarity(solutions.distances_from(class as usize)[own]),
            profile: profile[problem.bins.of(objector.similarity.into())],
            share_of_pairs: objector.objection.share.into(),
            values: cases.attributes.texts(rows[objector.row]),
        }
    };
    Ok(left_out.into_iter().map(exclusion).collect())
}
