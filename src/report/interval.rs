//! The explanation of an interval, for people. What a model does on logarithms reads here as percentages.

use super::Document;
use super::beside::{Beside, choose_attributes, fold_away, shared_term, support_sentence};
use super::grid::{Grid, Row};
use super::strip::{Lane, Strip};
use super::style::Style;
use crate::model::{Adjusted, Explanation, Precedent, Regressor, Sum};
use crate::output::{header, level, listed};

struct Page<'a> {
    model: &'a Regressor,
    why: &'a Explanation,
    style: Style<'a>,
    document: Document,
}

/// Says why a query got its interval.
pub fn explain_interval(title: String, model: &Regressor, why: &Explanation) -> Document {
    let point = why.prediction.point;
    let [lower, upper] = why.prediction.interval.unwrap_or([point; 2]);
    let style = Style::of_target(model.cases(), lower.abs().max(upper.abs()), upper - lower);
    let mut page = Page { model, why, style, document: Document::new(title) };
    page.answer();
    page.picture();
    if why.bounding.is_empty() {
        page.document.heading("The comparables, each adjusted to the query");
        page.comparables(&why.nearest);
        page.shared_term();
        page.mean();
    } else {
        page.document.heading("The nearest cases");
        page.comparables(&why.nearest);
        page.ends();
        page.comparables(&why.bounding);
        page.shared_term();
    }
    page.document
}

impl<'a> Page<'a> {
    fn beside(&self, cases: &[Precedent]) -> Beside<'a> {
        let rows = cases.iter().map(|case| case.row).collect();
        Beside::new(self.model.cases(), |_, place| self.why.values[place].clone(), rows)
    }

    fn answer(&mut self) {
        let Page { model, why, style, document } = self;
        let cases = model.cases();
        let target = &cases.target.name;
        let level = why.confidence.map_or("uncalibrated".into(), |share| format!("{} confidence", level(share)));
        let point = style.value(why.prediction.point);
        document.lead(match why.prediction.interval.map(|ends| ends.map(|end| style.value(end))) {
            Some([lower, upper]) => format!("{target} is between {lower} and {upper} ({level}), and about {point}."),
            None => format!(
                "The credible set for {target} is empty: the two cases that set its ends contradict each other."
            ),
        });
        let distance =
            if why.log_target { style.share(why.support.disagreement) } else { style.size(why.support.disagreement) };
        let which = if model.adapts() { "the nearest, once adjusted for their attributes," } else { "the nearest" };
        document
            .paragraph(support_sentence(&why.support, &format!("{which} lie {distance} from the estimate on average")));
        if !why.prediction.outside.is_empty() {
            let names = why.prediction.outside.iter().map(|&place| &cases.attributes.columns()[place].name);
            document.paragraph(format!("Take care: the query lies outside the cases in {}.", listed(names)));
        }
        let is_shown = |row: usize| why.nearest.iter().chain(&why.bounding).any(|case| case.row == row);
        for stand_in in model.stand_ins().iter().filter(|stand_in| is_shown(stand_in.row)) {
            let case = cases.name_of(stand_in.row);
            let label = style.value(stand_in.label);
            document.paragraph(format!("The label of {case} lies far from all others, and counts as {label}."));
        }
    }

    fn picture(&mut self) {
        let Some(interval) = self.why.prediction.interval else { return };
        let marked = |value: f64| (value, self.style.value(value));
        let lane = |name: String, one: &Adjusted| Lane { name, label: one.counts_as, adjusted: one.adjusted_label };
        let listed = self.why.nearest.iter().zip(1u32..).map(|(case, number)| lane(number.to_string(), &case.adjusted));
        let lanes = listed.chain(self.why.others.iter().map(|others| lane("others".into(), &others.adjusted)));
        self.document.strip(Strip {
            ends: interval.map(marked),
            point: marked(self.why.prediction.point),
            lanes: lanes.collect(),
            caption: match self.model.adapts() {
                true => "The interval and the estimate, with each comparable before (○) and after (●) its adjustments.",
                false => "The interval and the estimate, with the nearest cases (●).",
            },
        });
    }

    /// What some of the attributes do to a label together.
    fn adjustment(&self, label: &Adjusted, attributes: &[usize]) -> String {
        match &label.factors {
            Some(factors) => self.style.factor_change(attributes.iter().map(|&attribute| factors[attribute]).product()),
            None => self.style.change(attributes.iter().map(|&attribute| label.adjustments[attribute]).sum()),
        }
    }

    fn comparables(&mut self, cases: &[Precedent]) {
        let Page { model, why, .. } = *self;
        let style = &self.style;
        let beside = self.beside(cases);
        let labels: Vec<&Adjusted> =
            cases.iter().map(|case| &case.adjusted).chain(why.others.iter().map(|others| &others.adjusted)).collect();
        let (chosen, others) = choose_attributes(&mattering(&why.importances, &labels));
        let attribute = |&attribute: &usize| {
            let is_adjusted = |label: &&&Adjusted| label.adjustments[attribute] != 0.0;
            let note =
                |label: &&Adjusted| Some(label).filter(is_adjusted).map(|label| self.adjustment(label, &[attribute]));
            beside.attribute(attribute).noted(labels.iter().map(|label| note(label).unwrap_or_default()))
        };
        let row =
            |name: &str, text: &dyn Fn(&Adjusted) -> String| Row::new(name, labels.iter().map(|label| text(label)));
        let notes = |name: &str, note: &dyn Fn(&Adjusted) -> String| {
            Row::new(name, []).noted(labels.iter().map(|label| note(label)))
        };

        let Grid { mut titles, mut rows } = beside.grid();
        titles.extend(why.others.iter().map(|_| format!("{} others", why.other_carriers)));
        rows.push(beside.similarities(cases.iter().map(|case| case.similarity)));
        let target = &model.cases().target.name;
        rows.push(row(target, &|label| style.value(label.counts_as)).strong());
        rows.extend(chosen.iter().map(attribute));
        if model.adapts() && !others.is_empty() {
            rows.push(notes(&format!("{} other attributes", others.len()), &|label| self.adjustment(label, &others)));
        }
        if !why.carriers.is_empty() {
            rows.push(notes("Local adjustment", &|label| match label.local_factor {
                Some(factor) => style.factor_change(factor),
                None => style.change(label.local_adjustment),
            }));
        }
        if model.adapts() {
            let adjusted = row(&format!("Adjusted {target}"), &|label| style.value(label.adjusted_label));
            rows.push(Row { query: style.value(why.prediction.point), ..adjusted.strong() });
        }
        rows.extend(self.weights(&labels));
        let folded = others.iter().map(attribute).collect();
        self.document.grid(Grid { titles: titles.clone(), rows });
        fold_away(&mut self.document, titles, folded);
    }

    fn weights(&self, labels: &[&Adjusted]) -> Vec<Row> {
        let Page { model, why, style, .. } = self;
        let weights =
            || why.carriers.iter().map(|carrier| carrier.weight).chain(why.others.iter().map(|others| others.weight));
        let mut rows = Vec::new();
        if !why.carriers.is_empty() {
            rows.push(Row::new("Weight", weights().map(|weight| style.share(weight))));
            // A share of a date is no date.
            if !model.cases().target.holds_dates() {
                let parts = weights().zip(labels).map(|(weight, label)| style.value(weight * label.adjusted_label));
                rows.push(Row::new("Contribution", parts));
            }
        }
        rows
    }

    fn shared_term(&mut self) {
        shared_term(&mut self.document, self.model.cases(), &self.why.shared_term);
    }

    /// From the comparables to the answer.
    fn mean(&mut self) {
        let Page { why, style, document, .. } = self;
        let point = why.prediction.point;
        document.heading("How it adds up");
        let mut text = match why.log_target {
            true => "The percentages of a column apply one after another.",
            false => "The adjustments of a column are added to its first figure.",
        }
        .to_owned();
        text += " The local adjustment is what the cases around the query show beyond their attributes' usual effects.";
        text += &format!(" Weighted, the columns come to {}.", style.value(point - why.averaging));
        if style.value(point - why.averaging) != style.value(point) {
            let cause = match why.log_target {
                true => "Averaging them in percentages, so that high figures count no more than low ones,",
                false => "Keeping that within what the cases allow",
            };
            text += &format!(" {cause} makes {}, which gives {}.", style.change(why.averaging), style.value(point));
        }
        if let Some((ends, confidence)) = why.prediction.interval.zip(why.confidence) {
            let [lower, upper] = ends
                .map(|end| if why.log_target { style.factor_change(end / point) } else { style.change(end - point) });
            text += &format!(
                " The interval reaches {lower} and {upper} from there. It is made to hold {} of the time.",
                level(confidence)
            );
        }
        document.paragraph(text);
    }

    /// How two cases set the ends of a credible set.
    fn ends(&mut self) {
        let beside = self.beside(&self.why.bounding);
        let Page { model, why, style, document } = self;
        document.heading("What sets the ends");
        document.paragraph(format!(
            "Each case allows a range around its own {}, as wide as cases that similar have ever differed. The answer \
             is what all of them allow. A distant case allows a wide range, but if its own figure is very high or very \
             low, that range can still be the first to stop. So the cases that set the ends need not resemble the query.",
            model.cases().target.name
        ));
        let value = |working: f64| style.value(if why.log_target { working.exp() } else { working });
        let change = |term: f64| if why.log_target { style.factor_change(term.exp()) } else { style.change(term) };
        let row = |name: &str, text: &dyn Fn(&Sum) -> String| vec![name.to_owned(), text(&why.lower), text(&why.upper)];
        let [lower, upper] = [0, 1].map(|end| beside.name(beside.rows[end]));
        let mut rows = vec![header(["", "lower", "upper"]), vec!["set by".into(), lower, upper]];
        rows.push(row(&model.cases().target.name, &|sum| value(sum.label)));
        let changes = [
            row("adjusted to the query", &|sum| change(sum.adaptation)),
            row("range at that similarity", &|sum| change(sum.radius)),
            row("calibration", &|sum| change(sum.calibration)),
            row("kept in order and in range", &|sum| change(sum.limit)),
        ];
        rows.extend(changes.into_iter().filter(|row| row[1..].iter().any(|text| *text != change(0.0))));
        rows.push(row("end", &|sum| value(sum.total)));
        document.table_with_total("<>", rows);
        document.heading("Those two cases");
    }
}

/// An attribute matters by its importance to the model, and by its share of the adjustments to these labels.
fn mattering(importances: &[f64], labels: &[&Adjusted]) -> Vec<f64> {
    let size = |attribute: usize| labels.iter().map(|label| label.adjustments[attribute].abs()).sum::<f64>();
    let total = (0..importances.len()).map(size).sum::<f64>().max(f64::MIN_POSITIVE);
    importances.iter().enumerate().map(|(attribute, importance)| importance + size(attribute) / total).collect()
}
