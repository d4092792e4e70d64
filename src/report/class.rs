//! The explanation of a class, for people.

use super::Document;
use crate::lid::{ClassExplanation, Classifier, ClassifierMethod, Reason, Source, Vote};
use crate::output::{capped, count, header, listed, percent};

/// The classes and votes that are listed; the JSON has all.
const SHOWN: usize = 20;

/// Says why a query got its class.
pub fn explain_class(title: String, model: &Classifier, why: &ClassExplanation) -> Document {
    let (cases, Reason { class, term, endorsing, counterexamples, .. }) = (model.cases(), &why.reason);
    let mut document = Document::new(title);
    document.lead(match term.conditions.is_empty() {
        true => format!("{} is {class}, as most often: no condition tells the cases apart.", cases.target.name),
        false => format!("{} is {class}, because {term}.", cases.target.name),
    });
    let whose = if model.agents().is_empty() { "" } else { " of all agents" };
    document.paragraph(match (endorsing, counterexamples) {
        (1, 0) => format!("Just 1 case{whose} shares this with the query, and it is {class}."),
        (_, 0) => format!("{} cases{whose} share this with the query, and all are {class}.", count(*endorsing)),
        _ => {
            let (all, own) = (count(endorsing + counterexamples), count(*endorsing));
            format!("{all} cases{whose} share this with the query; {class} is the class of {own}.")
        }
    });
    let shares = listed(why.probabilities.iter().map(|(class, &share)| format!("{class} {}", percent(share))));
    if why.ambiguous {
        document.paragraph(format!("Take care: the answer is ambiguous ({shares})."));
    }

    if !why.narrowing.is_empty() {
        document.heading("How the term narrows the cases");
        let row = |condition: &str, query, cases: usize, endorsing: usize| {
            vec![condition.to_owned(), query, count(cases), percent(endorsing as f64 / cases as f64)]
        };
        let overall = model.labels().iter().filter(|&&label| model.classes()[label as usize] == *class).count();
        let mut rows = vec![header(["condition", "the query has", "cases left", class])];
        rows.push(row("(all cases)", String::new(), cases.rows(), overall));
        for step in &why.narrowing {
            rows.push(row(&step.condition, listed(&step.query), step.cases as usize, step.endorsing as usize));
        }
        document.table("<<>", rows);
    }
    if let Some(members) = &why.discriminatory_set {
        document.heading("The discriminatory set");
        let rows = why.class_counts.iter().map(|(&class, &size)| {
            let ids = members.iter().filter(|member| member.class == class).map(|member| &member.id);
            vec![class.into(), count(size), listed(ids)]
        });
        document.table("<><", capped(&["class", "cases", &cases.ids.name], rows, SHOWN));
    }
    if why.votes.len() > 1 || !model.agents().is_empty() {
        document.heading(format!("The vote: {shares}"));
        document.paragraph(match (why.method, model.settings().vote) {
            (ClassifierMethod::Committee, Vote::Endorsed) => {
                "All agents examine each justification; its weight is the share of endorsing cases that they find."
            }
            _ => "Each has one vote.",
        });
        let rows = why.votes.iter().map(|vote| {
            let voter = match vote.source {
                Source::Agent(agent) => model.agents()[agent].name.as_str(),
                Source::Pattern => "pattern",
                Source::Lid | Source::AntiUnifier => "LID",
            };
            let (weight, term) = (format!("{:.3}", vote.weight), vote.term.to_string());
            vec![voter.into(), vote.class.into(), weight, count(vote.endorsing), count(vote.counterexamples), term]
        });
        let names = ["voter", "class", "weight", "endorsing", "against", "justification"];
        document.table("<<>>><", capped(&names, rows, SHOWN.max(model.agents().len())));
    }
    document
}
