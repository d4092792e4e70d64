//! The explanation of a class, for people.

use indexmap::IndexMap;

use super::Document;
use super::beside::{Beside, choose_attributes, fold_away, support_sentence};
use super::exclusions::add_exclusions;
use super::grid::{Grid, Row};
use crate::cases::Cases;
use crate::lid::{ClassExplanation, Classifier, ClassifierMethod, Exclusion, Reason, Source, Vote, Voter};
use crate::measure::MeasureFile;
use crate::model::{Model, Support};
use crate::output::{capped, count, header, listed, percent};

/// The classes and votes that are listed; the JSON has all.
const SHOWN: usize = 20;
/// The classes that get a row of their own votes.
const SHOWN_CLASSES: usize = 4;

/// Says why a query got its class.
pub fn explain_class(title: String, model: &Classifier, why: &ClassExplanation) -> Document {
    let cases = model.cases();
    let mut document = answer(title, cases, why);
    if !why.precedents.is_empty() {
        document.heading("The nearest of those cases");
        let beside = beside(cases, why, why.precedents.iter().map(|case| case.row));
        let mut grid = beside.grid();
        grid.rows.push(classes_row(cases, why, why.precedents.iter().map(|case| case.class)));
        add_grid(&mut document, &beside, grid, why, None);
    }
    add_term(&mut document, cases, why);
    if why.votes.len() > 1 || !model.agents().is_empty() {
        add_votes(&mut document, model, why);
    }
    document
}

/// The same under a learned measure, with so many of the voters in columns of their own.
pub(super) fn explain_vote(
    title: String,
    model: &Model,
    why: &ClassExplanation,
    support: Option<Support>,
    comparables: usize,
) -> Document {
    let cases = model.cases();
    let mut document = answer(title, cases, why);
    if let Some(support) = support {
        let agreement = format!("{} has {} of the vote", why.reason.class, percent(1.0 - support.disagreement));
        document.paragraph(support_sentence(&support, &agreement));
    }
    document.heading("The comparables, and their votes");
    let (shown, others) = why.voters.split_at(comparables.min(why.voters.len()));
    let beside = beside(cases, why, shown.iter().map(|voter| voter.row));
    let mut grid = beside.grid();
    grid.titles.extend((!others.is_empty()).then(|| format!("{} others", others.len())));
    grid.rows.push(beside.similarities(shown.iter().map(|voter| voter.similarity)));
    grid.rows.push(classes_row(cases, why, shown.iter().map(|voter| voter.class)));

    // The query's column has each class's whole vote.
    let columns: Vec<_> = shown.chunks(1).chain((!others.is_empty()).then_some(others)).collect();
    let mut totals: IndexMap<&str, f64> = IndexMap::new();
    why.voters.iter().for_each(|voter| *totals.entry(voter.class).or_default() += voter.weight);
    totals.sort_by(|_, one, _, other| other.total_cmp(one));
    let classes: Vec<&str> = totals.keys().copied().collect();
    let (named, rest) = classes.split_at(if classes.len() > SHOWN_CLASSES + 1 { SHOWN_CLASSES } else { classes.len() });
    for classes in named.chunks(1).chain((!rest.is_empty()).then_some(rest)) {
        let vote = |voters: &[Voter]| {
            let own = voters.iter().filter(|voter| classes.contains(&voter.class));
            own.map(|voter| voter.weight).reduce(|sum, weight| sum + weight).map(percent).unwrap_or_default()
        };
        let name = if let [class] = classes { format!("Votes for {class}") } else { "Votes for others".into() };
        grid.rows.push(Row {
            query: vote(&why.voters),
            ..Row::new(name, []).noted(columns.iter().map(|voters| vote(voters)))
        });
    }
    add_grid(&mut document, &beside, grid, why, model.measure().ok());
    document.paragraph(
        "The probability also allows for how the voters differ from the query, and for how such votes turned out.",
    );
    add_term(&mut document, cases, why);
    document
}

/// The same for CCBI, with so many of the cases that exclude the other classes beside the query.
pub(super) fn explain_set(title: String, model: &Model, why: &ClassExplanation, comparables: usize) -> Document {
    let cases = model.cases();
    let exclusions = why.exclusions.as_deref().unwrap_or_default();
    let mut document = answer(title, cases, why);
    add_exclusions(&mut document, cases, why, exclusions);
    let objectors: IndexMap<usize, &Exclusion> = exclusions.iter().map(|one| (one.row, one)).collect();
    let shown = || objectors.values().take(comparables);
    if !objectors.is_empty() {
        document.heading("Those cases beside the query");
        let beside = beside(cases, why, shown().map(|one| one.row));
        let mut grid = beside.grid();
        grid.rows.push(beside.similarities(shown().map(|one| one.similarity)));
        grid.rows.push(classes_row(cases, why, shown().map(|one| one.case_class)));
        add_grid(&mut document, &beside, grid, why, model.measure().ok());
    }
    add_term(&mut document, cases, why);
    document
}

fn beside<'a>(cases: &'a Cases, why: &ClassExplanation, rows: impl Iterator<Item = usize>) -> Beside<'a> {
    Beside::new(cases, |name, _| why.query.get(name).cloned().flatten(), rows.collect())
}

fn classes_row<'a>(cases: &Cases, why: &ClassExplanation, classes: impl Iterator<Item = &'a str>) -> Row {
    Row { query: why.reason.class.into(), ..Row::new(&cases.target.name, classes.map(String::from)).strong() }
}

/// Adds a grid with the attributes after its own rows. Those of the term matter most, and then the heaviest.
fn add_grid(
    document: &mut Document,
    beside: &Beside,
    mut grid: Grid,
    why: &ClassExplanation,
    measure: Option<&MeasureFile>,
) {
    let mattering = |name: &String| match why.reason.term.conditions.iter().any(|condition| condition.feature == *name)
    {
        true => f64::INFINITY,
        false => measure.and_then(|measure| measure.attributes.get(name)).map_or(0.0, |local| local.weight),
    };
    let (chosen, others) = choose_attributes(&beside.names().map(mattering).collect::<Vec<_>>());
    grid.rows.extend(chosen.into_iter().map(|attribute| beside.attribute(attribute)));
    let titles = grid.titles.clone();
    document.grid(grid);
    fold_away(document, titles, others.into_iter().map(|attribute| beside.attribute(attribute)).collect());
}

/// The class, and how far it can be trusted.
fn answer(title: String, cases: &Cases, why: &ClassExplanation) -> Document {
    let Reason { class, term, endorsing, counterexamples, .. } = &why.reason;
    let mut document = Document::new(title);
    let target = &cases.target.name;
    document.lead(match (why.voters.is_empty(), term.conditions.is_empty()) {
        _ if why.exclusions.is_some() && why.set.is_empty() => {
            format!("{target} may be {class}, but cases exclude every class.")
        }
        (_, true) if why.exclusions.is_some() => format!("{target} is {class}, which the cases speak least against."),
        (_, false) if why.exclusions.is_some() => format!("{target} is {class}, like similar cases with {term}."),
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
        false if !why.calibrated => "The model is uncalibrated, so it promises nothing.".into(),
        false if why.set.len() > 1 => format!("By held-out cases, the chances are: {chances}."),
        false => format!("By held-out cases, its probability is {}.", percent(why.probabilities[class])),
    });
    if !why.outside.is_empty() {
        document.paragraph(format!("Take care: the query lies outside the cases in {}.", listed(&why.outside)));
    }
    document
}

/// The cases that the term subsumes.
fn add_term(document: &mut Document, cases: &Cases, why: &ClassExplanation) {
    let class = &why.reason.class;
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
