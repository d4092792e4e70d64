//! The cases that keep classes out of a credible set, for people.

use super::Document;
use crate::cases::Cases;
use crate::lid::{ClassExplanation, Exclusion};
use crate::output::{capped, count, listed, percent, with_header};

/// The classes that are listed; the JSON has all.
const SHOWN: usize = 20;
/// The cases that stand beside the query.
const SHOWN_CASES: usize = 5;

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

    let mut shown: Vec<&Exclusion> = Vec::new();
    for exclusion in exclusions {
        if shown.len() < SHOWN_CASES && shown.iter().all(|other| other.id != exclusion.id) {
            shown.push(exclusion);
        }
    }
    let rows = why.query.iter().map(|(name, own)| {
        let values = [own].into_iter().chain(shown.iter().map(|one| &one.values[name]));
        [name.clone()].into_iter().chain(values.map(|value| value.clone().unwrap_or_default())).collect()
    });
    let ids = shown.iter().map(|one| one.id.as_str());
    document.heading("Those cases beside the query");
    document.table("<", with_header([cases.ids.name.as_str(), "the query"].into_iter().chain(ids), rows));
}
