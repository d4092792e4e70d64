//! The table that `evaluate` prints.

use super::Document;
use super::breakdown::add_breakdowns;
use super::confusion::add_confusion;
use crate::output::{number, with_header};
use crate::study::{Evaluation, MethodQuality, Metric};

/// More would not fit a terminal.
const METRICS_IN_A_TABLE: usize = 5;

/// A metric's value and spread, to the decimals that suit the least value in its `column`.
pub(super) fn with_spread(metric: &Metric, value: f64, spread: f64, column: impl Iterator<Item = f64>) -> String {
    let scale = column.filter(|&value| value > 0.0).fold(f64::INFINITY, f64::min);
    let (factor, unit, decimals) = match metric.is_share {
        true => (100.0, "%", 1),
        false => (1.0, "", (2.0 - scale.log10().floor()).clamp(0.0, 12.0) as usize),
    };
    let text = |value: f64| match decimals {
        12 => number(value),
        _ => format!("{:.decimals$}", value * factor),
    };
    match (value.is_nan(), spread.is_nan()) {
        (true, _) => String::new(),
        (false, true) => format!("{}{unit}", text(value)),
        (false, false) => format!("{}{unit} ± {}", text(value), text(spread)),
    }
}

/// Each method's metrics, with their spread.
pub fn describe_evaluation(evaluation: &Evaluation) -> Document {
    let Evaluation { splits, seeds, methods, .. } = evaluation;
    let repeats = if seeds.len() > 1 { format!(", {} times", seeds.len()) } else { String::new() };
    let mut document = Document::new(format!("Held-out quality: {splits}{repeats}"));
    let count = splits.folds() * seeds.len();
    let between_splits = count > 1 && !splits.is_leave_one_out() && splits.folds() < splits.test_cases();

    let cell = |method: &MethodQuality, metric: &Metric| {
        let column = methods.iter().filter_map(|method| method.metrics.get(metric.name)).map(|spread| spread.mean);
        let Some(spread) = method.metrics.get(metric.name) else { return String::new() };
        let shown = if between_splits { spread.sd } else { spread.standard_error };
        with_spread(metric, spread.mean, shown, column)
    };
    let is_measured = |metric: &&Metric| methods.iter().any(|method| method.metrics.contains_key(metric.name));
    let metrics: Vec<&Metric> = evaluation.metrics().iter().filter(is_measured).collect();
    for (part, metrics) in metrics.chunks(METRICS_IN_A_TABLE).enumerate() {
        let header = ["Method"].into_iter().chain(metrics.iter().map(|metric| metric.title));
        let rows = methods.iter().map(|method| {
            let cells = metrics.iter().map(|metric| cell(method, metric));
            let seconds = (part == 0).then(|| format!("{:.2}", method.seconds));
            [method.name.clone()].into_iter().chain(cells).chain(seconds).collect()
        });
        document.table("<>", with_header(header.chain((part == 0).then_some("Seconds")), rows));
    }
    document.paragraph(match between_splits {
        true => format!("± is the standard deviation between the {count} splits. Seconds are for one split."),
        false => "± is the standard error over the test cases. Seconds are for one split.".into(),
    });
    if let Some((confusion, recall)) = evaluation.confusion.as_ref().zip(evaluation.recall.as_ref()) {
        add_confusion(&mut document, confusion, recall);
    }
    add_breakdowns(&mut document, &evaluation.breakdowns);
    document
}
