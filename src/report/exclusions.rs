//! The cases that keep classes out of a credible set, for people.

use super::Document;
use crate::cases::Cases;
use crate::lid::{ClassExplanation, Exclusion};
use crate::output::{capped, count, listed, percent};

/// The classes that are listed; the JSON has all.
const SHOWN: usize = 20;

fn reason(exclusion: &Exclusion) -> String {
    let Exclusion { case_class, solution_similarity, profile, .. } = exclusion;
    match exclusion.excluding_cases {
        0 => format!("{} of pairs this similar differ as much", percent(exclusion.share_of_pairs)),
        _ if *profile == 1.0 && *solution_similarity == 0.0 => "no pair this similar differs".into(),
        _ => format!("it is {solution_similarity:.2} like {case_class}, and pairs this similar at least {profile:.2}"),
    }
}

pub fn add_exclusions(document: &mut Document, cases: &Cases, why: &ClassExplanation, exclusions: &[Exclusion]) {
    document.paragraph(match why.set.len() {
        0 => "The credible set is empty: the cases contradict each other.".into(),
        _ => format!("The credible set is {}.", listed(&why.set)),
    });
    if exclusions.is_empty() {
        return;
    }
    document.heading("The case that speaks most against each other class");
    let rows = exclusions.iter().map(|one| {
        let similarity = format!("{:.3}", one.similarity);
        vec![
            one.class.into(),
            count(one.excluding_cases),
            one.id.clone(),
            one.case_class.into(),
            similarity,
            reason(one),
        ]
    });
    let names = ["left out", "cases that exclude it", &cases.ids.name, "its class", "similarity", "why"];
    document.table("<><<><", capped(&names, rows, SHOWN));
}
