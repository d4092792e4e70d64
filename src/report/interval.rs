//! The explanation of an interval, for people.

use super::Document;
use crate::model::{Explanation, Precedent, Regressor, Sum};
use crate::output::{header, level, number, percent};

fn cell(value: &Option<String>) -> String {
    value.clone().unwrap_or_else(|| "?".into())
}

/// Says why a query got its interval.
pub fn explain_interval(title: String, model: &Regressor, why: &Explanation) -> Document {
    let (cases, answer) = (model.cases(), &why.prediction);
    let (target, name) = (&cases.target.name, |case: &Precedent| format!("{} {}", cases.ids.name, case.id));
    let shown = |value: f64| if cases.target.holds_dates() { cases.target.number_text(value) } else { number(value) };
    let mut document = Document::new(title);
    let level = why.confidence.map_or("uncalibrated".into(), |share| format!("{} confidence", level(share)));
    document.lead(match answer.interval {
        Some([lower, upper]) => format!(
            "{target} is between {} and {} ({level}), and about {}.",
            shown(lower),
            shown(upper),
            shown(answer.point)
        ),
        None => format!("The credible set for {target} is empty: the two cases below contradict each other."),
    });
    if !answer.outside.is_empty() {
        let names: Vec<&str> =
            answer.outside.iter().map(|&place| cases.attributes.columns()[place].name.as_str()).collect();
        document.paragraph(format!("Take care: the query lies outside the cases in {}.", names.join(", ")));
    }
    let behind = || why.bounding.iter().chain(why.carriers.iter().map(|carrier| &carrier.case));
    for stand_in in model.stand_ins().iter().filter(|stand_in| behind().any(|case| case.row == stand_in.row)) {
        let case = cases.name_of(stand_in.row);
        document.paragraph(format!(
            "The label of {case} lies far from all others, and counts as {}.",
            shown(stand_in.label)
        ));
    }

    document.heading("How the ends add up");
    document.table_with_total("<>", sums(why, &name));
    if !why.bounding.is_empty() {
        document.heading("The cases that set the ends, with each attribute's share of their similarity");
        document.table_with_total("<>", beside_query(model, why, &why.bounding, true));
    }
    if !why.carriers.is_empty() {
        document.heading("The cases that carry the weight");
        let mut rows = vec![header(["case", "similarity", target, "weight"])];
        for carrier in &why.carriers {
            rows.push(vec![
                name(&carrier.case),
                number(carrier.case.similarity),
                shown(carrier.case.label),
                percent(carrier.weight),
            ]);
        }
        if why.other_carriers > 0 {
            let weight = 1.0 - why.carriers.iter().map(|carrier| carrier.weight).sum::<f64>();
            let label = why.lower.label
                - why.carriers.iter().map(|carrier| carrier.weight * carrier.working_label).sum::<f64>();
            let mean = if why.log_target { (label / weight).exp() } else { label / weight };
            rows.push(vec![format!("{} others", why.other_carriers), String::new(), shown(mean), percent(weight)]);
        }
        document.table("<>", rows);
    }
    document.heading("What the query shares with those cases");
    document.paragraph(why.shared_term.to_string());
    document.heading("The nearest precedents");
    document.table_with_total("<>", beside_query(model, why, &why.nearest, false));
    document
}

fn sums(why: &Explanation, name: &impl Fn(&Precedent) -> String) -> Vec<Vec<String>> {
    // One number of decimals for all terms, so that a reader can add them up.
    let terms = |sum: &Sum| [sum.label, sum.adaptation, sum.radius, sum.calibration, sum.limit, sum.total];
    let largest = [terms(&why.lower), terms(&why.upper)]
        .as_flattened()
        .iter()
        .fold(1e-300, |largest, term| term.abs().max(largest));
    let width = (why.upper.total - why.lower.total).abs().max(largest * 1e-9);
    let decimals = (3 - width.min(largest).log10().floor() as i32).clamp(0, 15) as usize;
    let of_log = if why.log_target { "logarithm of the " } else { "" };
    let first = if why.bounding.is_empty() { format!("weighted mean {of_log}label") } else { format!("{of_log}label") };
    let names = [
        &first,
        "adaptation to the query",
        "radius at that similarity",
        "calibration",
        "kept in order and in range",
        "sum",
    ];

    let mut rows = vec![header(["", "lower", "upper"])];
    if let [lower, upper] = &why.bounding[..] {
        rows.push(vec!["set by".into(), name(lower), name(upper)]);
    }
    for (index, (name, pair)) in names.into_iter().zip(terms(&why.lower).into_iter().zip(terms(&why.upper))).enumerate()
    {
        let (is_value, pair) = (index == 0 || index + 1 == names.len(), <[f64; 2]>::from(pair));
        if is_value || pair.iter().any(|term| term.abs() > largest * 1e-12) {
            let [lower, upper] =
                pair.map(|term| if is_value { format!("{term:.decimals$}") } else { format!("{term:+.decimals$}") });
            rows.push(vec![name.into(), lower, upper]);
        }
    }
    if why.log_target {
        rows.push(vec!["e to that power".into(), number(why.lower.total.exp()), number(why.upper.total.exp())]);
    }
    rows
}

fn beside_query(model: &Regressor, why: &Explanation, others: &[Precedent], with_shares: bool) -> Vec<Vec<String>> {
    let cases = model.cases();
    let row = |name: &str, query: String, of: &dyn Fn(&Precedent) -> [String; 2]| {
        let cells = others.iter().flat_map(|case| of(case).into_iter().take(1 + usize::from(with_shares)));
        [name.to_owned(), query].into_iter().chain(cells).collect::<Vec<_>>()
    };
    let mut rows = vec![row("", "query".into(), &|case| [format!("{} {}", cases.ids.name, case.id), "share".into()])];
    for (place, column) in cases.attributes.columns().iter().enumerate() {
        rows.push(row(&column.name, cell(&why.values[place]), &|case| {
            [cell(&case.values[place]), format!("{:.3}", case.shares[place].max(0.0))]
        }));
    }
    rows.push(row(&cases.target.name, String::new(), &|case| [cases.target.number_text(case.label), String::new()]));
    let similarity = |case: &Precedent| format!("{:.3}", case.similarity);
    rows.push(row("similarity", String::new(), &|case| {
        if with_shares { [String::new(), similarity(case)] } else { [similarity(case), String::new()] }
    }));
    rows
}
