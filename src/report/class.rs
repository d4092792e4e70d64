//! The explanation of a class, for people.

use indexmap::IndexMap;

use super::Document;
use crate::cases::Cases;
use crate::lid::{ClassExplanation, Classifier, ClassifierMethod, Reason, Source, Vote, Voter};
use crate::output::{capped, count, header, listed, percent, with_header};

/// The classes and votes that are listed; the JSON has all.
const SHOWN: usize = 20;
/// The nearest cases that stand beside the query.
const SHOWN_VOTERS: usize = 6;

/// Says why a query got its class.
pub fn explain_class(title: String, model: &Classifier, why: &ClassExplanation) -> Document {
    let mut document = describe_class(title, model.cases(), why);
    if why.votes.len() > 1 || !model.agents().is_empty() {
        add_votes(&mut document, model, why);
    }
    document
}

/// What an explanation says for every method.
pub(super) fn describe_class(title: String, cases: &Cases, why: &ClassExplanation) -> Document {
    let Reason { class, term, endorsing, counterexamples, .. } = &why.reason;
    let mut document = Document::new(title);
    let target = &cases.target.name;
    document.lead(match (why.voters.is_empty(), term.conditions.is_empty()) {
        (true, true) => format!("{target} is {class}, as most often: no condition tells the cases apart."),
        (true, false) => format!("{target} is {class}, because {term}."),
        (false, true) => format!("{target} is {class}, by the most similar cases."),
        (false, false) => format!("{target} is {class}, like similar cases with {term}."),
    });
    let whose = if why.discriminatory_set.is_some() { "" } else { " of all agents" };
    document.paragraph(match (endorsing, counterexamples) {
        (1, 0) => format!("Just 1 case{whose} shares this with the query, and it is {class}."),
        (_, 0) => format!("{} cases{whose} share this with the query, and all are {class}.", count(*endorsing)),
        _ => {
            let (all, own) = (count(endorsing + counterexamples), count(*endorsing));
            format!("{all} cases{whose} share this with the query; {class} is the class of {own}.")
        }
    });
    let chances = listed(why.set.iter().map(|class| format!("{class} {}", percent(why.probabilities[class]))));
    document.paragraph(match why.ambiguous {
        true => format!("Take care: the answer is ambiguous ({chances})."),
        false if why.set.len() > 1 => format!("By held-out cases, the chances are: {chances}."),
        false => format!("By held-out cases, its probability is {}.", percent(why.probabilities[class])),
    });
    if !why.outside.is_empty() {
        document.paragraph(format!("Take care: the query lies outside the cases in {}.", listed(&why.outside)));
    }
    if !why.voters.is_empty() {
        add_voters(&mut document, cases, why);
    }

    if !why.narrowing.is_empty() {
        document.heading("How the term narrows the cases");
        let row = |condition: &str, query, cases: usize, endorsing: usize| {
            vec![condition.to_owned(), query, count(cases), percent(endorsing as f64 / cases as f64)]
        };
        let overall = (0..cases.rows()).filter(|&row| cases.target.text(row).as_deref() == Some(*class)).count();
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
    document
}

/// The nearest cases beside the query.
fn add_voters(document: &mut Document, cases: &Cases, why: &ClassExplanation) {
    let shown = &why.voters[..why.voters.len().min(SHOWN_VOTERS)];
    let row = |name: &str, query: String, cell: &dyn Fn(&Voter) -> String| {
        [name.to_owned(), query].into_iter().chain(shown.iter().map(cell)).collect::<Vec<_>>()
    };
    let mut rows = vec![
        row(&cases.target.name, String::new(), &|voter| voter.class.into()),
        row("similarity", String::new(), &|voter| format!("{:.3}", voter.similarity)),
        row("share of the vote", String::new(), &|voter| percent(voter.weight)),
    ];
    for (name, value) in &why.query {
        rows.push(row(name, value.clone().unwrap_or_default(), &|voter| {
            voter.values[name].clone().unwrap_or_default()
        }));
    }
    document.heading("The most similar cases");
    let ids = shown.iter().map(|voter| voter.id.as_str());
    document.table("<", with_header([cases.ids.name.as_str(), "the query"].into_iter().chain(ids), rows));
    let own: f64 = why.voters.iter().filter(|voter| voter.class == why.reason.class).map(|voter| voter.weight).sum();
    document.paragraph(format!(
        "{} cases voted, and {} has {} of their vote. The probability also allows for how they differ from the query.",
        why.voters.len(),
        why.reason.class,
        percent(own)
    ));
}

/// The terms of patterns or of agents.
fn add_votes(document: &mut Document, model: &Classifier, why: &ClassExplanation) {
    let mut weights: IndexMap<&str, f64> = IndexMap::new();
    why.votes.iter().for_each(|vote| *weights.entry(vote.class).or_default() += vote.weight);
    let total: f64 = weights.values().sum();
    weights.sort_by(|_, one, _, other| other.total_cmp(one));
    let shares = listed(weights.iter().map(|(class, weight)| format!("{class} {}", percent(weight / total))));
    document.heading(format!("The vote: {shares}"));
    document.paragraph(match (model.settings().method, model.settings().vote) {
        (ClassifierMethod::Committee, Vote::Endorsed) => {
            "All agents examine each justification; its weight is the share of endorsing cases that they find."
        }
        _ => "Each has one vote.",
    });
    let rows = why.votes.iter().map(|vote| {
        let voter = match vote.source {
            Source::Agent(agent) => model.agents()[agent].name.as_str(),
            Source::Pattern => "pattern",
            _ => "LID",
        };
        let (weight, term) = (format!("{:.3}", vote.weight), vote.term.to_string());
        vec![voter.into(), vote.class.into(), weight, count(vote.endorsing), count(vote.counterexamples), term]
    });
    let names = ["voter", "class", "weight", "endorsing", "against", "justification"];
    document.table("<<>>><", capped(&names, rows, SHOWN.max(model.agents().len())));
}
