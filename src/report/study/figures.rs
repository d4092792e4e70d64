//! A study's quality against generations, and its quality and time against the number of cases.

use indexmap::IndexMap;

use crate::output::count;
use crate::report::Document;
use crate::report::plot::{self, Axis, Layout, Mark, Panel, Pen};
use crate::study::Metric;
use crate::study::grid::{Estimate, Group, Means, Summary};

/// With more methods than this, those that share their baselines get a figure of their own.
const CROWDED: usize = 8;
/// More intervals than this would hide each other.
const MOST_BANDS: usize = 3;
/// With fewer repeats the intervals are so wide that they flatten the lines.
const BANDS_FROM: usize = 5;
/// The most figures of a section; the CSV files have the rest.
const MOST_FIGURES: usize = 60;

/// The methods and baselines of one figure, by their place in the study.
struct Cast {
    methods: Vec<usize>,
    baselines: Vec<usize>,
}

fn casts(summary: &Summary) -> Vec<Cast> {
    let methods: Vec<usize> = (0..summary.methods.len()).filter(|&one| !summary.methods[one].is_baseline).collect();
    let mut families = IndexMap::<&[usize], Vec<usize>>::new();
    for &method in &methods {
        let family = if methods.len() > CROWDED { &summary.methods[method].baselines[..] } else { &[] };
        families.entry(family).or_default().push(method);
    }
    let cast = |methods: Vec<usize>| {
        let baselines = methods.iter().flat_map(|&method| summary.methods[method].baselines.iter().copied());
        Cast { baselines: baselines.collect::<indexmap::IndexSet<_>>().into_iter().collect(), methods }
    };
    families.into_values().map(cast).collect()
}

/// A line of a figure: for each x, a value of each of the study's metrics and then the time.
struct Series {
    label: String,
    pen: Pen,
    is_baseline: bool,
    points: Vec<(f64, Vec<Estimate>)>,
}

impl Cast {
    /// The lines to draw. Of numbered baselines, such as `knn-1` to `knn-9`, only the best on these groups is kept.
    fn series(
        &self,
        summary: &Summary,
        groups: &[&Group],
        points: impl Fn(usize) -> Vec<(f64, Vec<Estimate>)>,
    ) -> Vec<Series> {
        let mut kinds = IndexMap::<&str, Vec<usize>>::new();
        for &baseline in &self.baselines {
            let name = summary.methods[baseline].name.as_str();
            kinds.entry(name.strip_prefix("knn-").map_or(name, |_| "knn")).or_default().push(baseline);
        }
        let error = |method: usize| {
            let errors = groups.iter().filter_map(|group| group.means[method].metrics.get("point_error"));
            errors.map(|error| error.value).filter(|error| !error.is_nan()).sum::<f64>()
        };
        let baselines = kinds.values().enumerate().map(|(index, kind)| {
            let best = *kind.iter().min_by(|&&a, &&b| error(a).total_cmp(&error(b))).expect("a kind has a baseline");
            let rank = if kind.len() > 1 { format!(" (best of {})", kind.len()) } else { String::new() };
            let label = format!("{}{rank}", summary.methods[best].name);
            Series { label, pen: Pen::reference(index), is_baseline: true, points: points(best) }
        });
        let methods = self.methods.iter().enumerate().map(|(index, &method)| {
            let label = summary.methods[method].name.clone();
            Series { label, pen: Pen::series(index), is_baseline: false, points: points(method) }
        });
        methods.chain(baselines).filter(|series| !series.points.is_empty()).collect()
    }
}

fn has_bands(summary: &Summary, series: &[Series]) -> bool {
    summary.seeds.len() >= BANDS_FROM && series.iter().filter(|series| !series.is_baseline).count() <= MOST_BANDS
}

fn caption(summary: &Summary, series: &[Series], subject: String) -> String {
    let bands = if has_bands(summary, series) { ", with their 95% intervals" } else { "" };
    match summary.seeds.len() {
        1 => subject,
        repeats => format!("{subject} Means of {repeats} repeats{bands}."),
    }
}

/// The panel of the value at `index` of each point.
fn panel(series: &[Series], index: usize, [x, y]: [Axis; 2], with_dots: bool, with_bands: bool) -> Panel {
    let (mut marks, mut lines) = (Vec::new(), Vec::new());
    for one in series {
        let values = || one.points.iter().map(|(x, values)| (*x, values[index])).filter(|(_, at)| !at.value.is_nan());
        let line: Vec<[f64; 2]> = values().map(|(x, at)| [x, at.value]).collect();
        if with_bands && !one.is_baseline {
            let spans = values().map(|(x, Estimate { value, margin })| [x, (value - margin).max(0.0), value + margin]);
            marks.push(Mark::Band(one.pen.colour, spans.filter(|span| !span[2].is_nan()).collect()));
        }
        lines.extend((with_dots && !one.is_baseline).then(|| Mark::Dots(one.pen.colour, line.clone())));
        lines.push(Mark::Line(one.pen, line));
    }
    marks.append(&mut lines);
    Panel { title: String::new(), x, y, marks }
}

fn metric_panels(summary: &Summary, series: &[Series], x: &Axis, with_dots: bool) -> Vec<Panel> {
    let y = |metric: &Metric| if metric.is_share { Axis::percent(metric.title) } else { Axis::linear(metric.title) };
    let plotted = summary.metrics.iter().enumerate().filter(|(_, metric)| metric.is_plotted);
    plotted
        .map(|(index, metric)| panel(series, index, [x.clone(), y(metric)], with_dots, has_bands(summary, series)))
        .collect()
}

/// A figure whose name starts with a number, so that no two share a file.
fn add_figure(document: &mut Document, [kind, name]: [&str; 2], caption: String, series: &[Series], panels: &[Panel]) {
    let number = document.figures().count() + 1;
    if number > MOST_FIGURES {
        return;
    }
    let legend: Vec<(String, Pen)> = series.iter().map(|series| (series.label.clone(), series.pen)).collect();
    let layout = if panels.len() == 3 {
        Layout { columns: 3, panel: [344, 280] }
    } else {
        Layout { columns: 2, panel: [460, 290] }
    };
    document.figure(plot::figure(&format!("{kind} {number} {name}"), caption, layout, panels, &legend));
    if number == MOST_FIGURES {
        document.paragraph(format!("A section has at most {MOST_FIGURES} figures. The CSV files have all the values."));
    }
}

fn final_values(means: &Means) -> Vec<Estimate> {
    means.metrics.values().copied().collect()
}

pub fn learning_curves(summary: &Summary) -> Option<Document> {
    let mut document = Document::new("Learning curves");
    for (group, cast) in
        summary.groups.iter().flat_map(|group| casts(summary).into_iter().map(move |cast| (group, cast)))
    {
        let generations = cast.methods.iter().flat_map(|&method| &group.means[method].curve).map(|point| point.0);
        let Some(last) = generations.max().filter(|&last| last > 1) else { continue };
        let series = cast.series(summary, &[group], |method| match &group.means[method] {
            Means { runs: 0, .. } => Vec::new(),
            means if means.curve.is_empty() => [1.0, last as f64].map(|x| (x, final_values(means))).to_vec(),
            means => means.curve.iter().map(|(generation, values)| (*generation as f64, values.clone())).collect(),
        });
        let panels = metric_panels(summary, &series, &Axis::logarithmic("Generation").between(1.0, last as f64), false);
        let (data, size) = (&group.data, group.splits.training_cases());
        let subject = format!("{data}, {} training cases: the best measure so far, on the test cases.", count(size));
        add_figure(
            &mut document,
            ["curves", &format!("{data} {size}")],
            caption(summary, &series, subject),
            &series,
            &panels,
        );
    }
    let has_figures = document.figures().next().is_some();
    has_figures.then_some(document)
}

pub fn sizes(summary: &Summary) -> Option<Document> {
    let mut document = Document::new("The number of cases");
    // A small run has one thread and a large one all, so on the CPU only their product compares.
    let on_cpu = summary.backends.iter().all(|backend| !backend.starts_with("gpu"));
    for groups in summary.groups.chunk_by(|a, b| a.data == b.data).filter(|groups| groups.len() > 1) {
        let groups: Vec<&Group> = groups.iter().collect();
        for cast in casts(summary) {
            let series = cast.series(summary, &groups, |method| {
                let point = |group: &&Group| {
                    let means = &group.means[method];
                    let time = if on_cpu { means.core_seconds } else { means.seconds };
                    (means.runs > 0)
                        .then(|| (group.splits.training_cases() as f64, [final_values(means), vec![time]].concat()))
                };
                groups.iter().filter_map(point).collect()
            });
            let methods = series.iter().take_while(|series| !series.is_baseline).count();
            if methods == 0 {
                continue;
            }
            let sizes = groups.iter().map(|group| group.splits.training_cases() as f64).collect();
            let (x, time) =
                (Axis::logarithmic_at("Training cases", sizes), if on_cpu { "Seconds × threads" } else { "Seconds" });
            let mut panels = metric_panels(summary, &series, &x, true);
            panels.push(panel(&series[..methods], summary.metrics.len(), [x, Axis::logarithmic(time)], true, false));
            let subject = format!("{}: quality on the same test cases, and the time of a run.", groups[0].data);
            add_figure(&mut document, ["sizes", &groups[0].data], caption(summary, &series, subject), &series, &panels);
        }
    }
    let has_figures = document.figures().next().is_some();
    has_figures.then_some(document)
}
