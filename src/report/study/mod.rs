//! The report of a study.

mod figures;

use indexmap::IndexMap;

use super::Document;
use super::evaluation::with_spread;
use crate::output::{count, counted, listed, with_header};
use crate::study::Metric;
use crate::study::grid::{Change, Estimate, Group, Summary};

/// The most columns of changes in one table.
const COLUMNS: usize = 7;
const SHOWN_FAILURES: usize = 5;

/// The sections of a study's page. The first is short enough for a terminal.
pub fn describe_study(summary: &Summary) -> Vec<Document> {
    let mut overview = Document::new("Summary");
    overview.lead(scope(summary));
    if summary.missing > 0 {
        overview.paragraph(format!("This is not the whole study: it lacks {}.", counted(summary.missing, "run")));
    }
    if !summary.failures.is_empty() {
        overview.heading(format!("Left out: {} that failed", counted(summary.failures.len(), "run")));
        summary.failures.iter().take(SHOWN_FAILURES).for_each(|failure| overview.paragraph(failure));
    }
    let mut means = add_changes(summary, &mut overview).then(|| Document::new("Means"));
    add_means(summary, means.as_mut().unwrap_or(&mut overview));
    [Some(overview), figures::learning_curves(summary), figures::sizes(summary), means].into_iter().flatten().collect()
}

fn scope(summary: &Summary) -> String {
    let baselines = summary.methods.iter().filter(|method| method.is_baseline).count();
    let data: indexmap::IndexSet<&str> = summary.groups.iter().map(|group| group.data.as_str()).collect();
    let backends =
        if summary.backends.is_empty() { String::new() } else { format!(" Run on {}.", listed(&summary.backends)) };
    format!(
        "{} and {} on {}, with {} on the same splits.{backends}",
        counted(summary.methods.len() - baselines, "method"),
        counted(baselines, "baseline"),
        counted(data.len(), "data set"),
        counted(summary.seeds.len(), "repeat"),
    )
}

/// A group's data set, and its size if that set has several.
fn group_name(summary: &Summary, group: &Group) -> String {
    let size = count(group.splits.training_cases());
    match summary.groups.iter().filter(|other| other.data == group.data).count() {
        1 => group.data.clone(),
        all if all == summary.groups.len() => format!("{size} cases"),
        _ => format!("{}, {size}", group.data),
    }
}

fn change_text(Estimate { value, margin }: Estimate) -> String {
    let margin = if margin.is_nan() { String::new() } else { format!(" ± {:.1}", 100.0 * margin) };
    format!("{:+.1}{margin}", 100.0 * value).replace("-0.0", "+0.0").replace('-', "−")
}

/// Adds a table for each baseline and compared metric, if there is any.
fn add_changes(summary: &Summary, document: &mut Document) -> bool {
    let mut columns: Vec<(String, &[Change])> =
        summary.groups.iter().map(|group| (group_name(summary, group), &group.changes[..])).collect();
    if !summary.mean_changes.is_empty() {
        columns.push(("Mean".into(), &summary.mean_changes));
    }
    // By kind of baseline and metric, then by method, a cell for each column.
    let mut tables = IndexMap::<(&str, &str), IndexMap<&str, Vec<String>>>::new();
    for (column, (_, changes)) in columns.iter().enumerate() {
        for change in *changes {
            if let Some(metric) =
                summary.metrics.iter().find(|metric| metric.is_compared && metric.name == change.metric)
            {
                let kind = change.baseline.split(", ").next().unwrap_or_default();
                let row = tables.entry((kind, metric.title)).or_default().entry(&change.name);
                row.or_insert_with(|| vec![String::new(); columns.len()])[column] = change_text(change.change);
            }
        }
    }
    for ((baseline, metric), rows) in &tables {
        document.heading(format!("{metric}: change from {baseline}, in %"));
        let width = columns.len().div_ceil(columns.len().div_ceil(COLUMNS));
        for (part, names) in columns.chunks(width).enumerate() {
            let header = ["Method"].into_iter().chain(names.iter().map(|(name, _)| name.as_str()));
            let rows =
                rows.iter().map(|(&name, cells)| [&[name.to_owned()], &cells[part * width..][..names.len()]].concat());
            document.table("<>", with_header(header, rows));
        }
    }
    if !tables.is_empty() {
        document.paragraph(match summary.seeds.len() {
            1 => "Each change is relative to the baseline's value on the same split. More repeats give it an interval.",
            _ => "Each change is relative to the baseline's mean on the same splits; ± spans its paired 95% interval.",
        });
    }
    !tables.is_empty()
}

fn add_means(summary: &Summary, document: &mut Document) {
    for group in summary.groups.iter().filter(|group| group.means.iter().any(|means| means.runs > 0)) {
        let Group { data, splits, means, .. } = group;
        document.heading(format!("{data}: {splits}"));
        let is_partial = means.iter().any(|means| means.runs < summary.seeds.len());
        let is_measured = |metric: &&Metric| means.iter().any(|means| !means.metrics[metric.name].value.is_nan());
        let metrics = || summary.metrics.iter().filter(is_measured);
        let titles = metrics().map(|metric| metric.title).chain(["Seconds"]);
        let header = ["Method"].into_iter().chain(titles).chain(is_partial.then_some("Runs"));
        let rows = means.iter().filter(|own| own.runs > 0).map(|own| {
            let cells = metrics().map(|metric| {
                let Estimate { value, margin } = own.metrics[metric.name];
                with_spread(metric, value, margin, means.iter().map(|means| means.metrics[metric.name].value))
            });
            let last = [format!("{:.3}", own.seconds.value)].into_iter().chain(is_partial.then(|| count(own.runs)));
            [own.name.clone()].into_iter().chain(cells).chain(last).collect()
        });
        document.table("<>", with_header(header, rows));
    }
    if summary.seeds.len() > 1 && summary.groups.iter().flat_map(|group| &group.means).any(|means| means.runs > 1) {
        document.paragraph("± spans the 95% interval of the mean over the repeats. Seconds are for one repeat.");
    }
}
