//! The results of a study, summed up over its seeds.

use std::collections::BTreeMap;
use std::io::Write;

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use super::estimate::{Estimate, change_terms};
use super::results::{Folder, Row, number, succeeded, text};
use super::runs::Study;
use crate::Result;
use crate::learn::Splits;
use crate::output::{csv_number, header, write_csv};
use crate::study::metrics::Metric;
use crate::study::statistics::mean;

/// Means over the seeds, and changes from the baselines. It serialises to the output of `study --json`.
#[derive(Debug, Serialize)]
pub struct Summary {
    /// The study's title.
    pub title: String,
    /// What was measured.
    #[serde(skip)]
    pub metrics: &'static [Metric],
    /// The seed of each repeat.
    pub seeds: Vec<u64>,
    /// The runs that have no result yet.
    pub missing: usize,
    /// The runs that failed, each with its reason.
    pub failures: Vec<String>,
    /// The backends that the runs had, each with its hardware where that is known.
    pub backends: IndexSet<String>,
    /// The methods and then the baselines.
    pub methods: Vec<Entrant>,
    /// Each data set at each training size.
    pub groups: Vec<Group>,
    /// The mean of the groups' changes, if there are several data sets.
    pub mean_changes: Vec<Change>,
}

/// A method or a baseline.
#[derive(Debug, Serialize)]
pub struct Entrant {
    /// Its name.
    pub name: String,
    /// Whether it is a baseline.
    pub is_baseline: bool,
    /// Its baselines, by their place among the methods.
    #[serde(skip)]
    pub baselines: Vec<usize>,
}

/// The results on one data set at one training size.
#[derive(Debug, Serialize)]
pub struct Group {
    /// The data set's name.
    pub data: String,
    /// How it was divided.
    pub splits: Splits,
    /// One for each of the methods.
    pub means: Vec<Means>,
    /// Those that are defined.
    pub changes: Vec<Change>,
}

/// The means of one method over the seeds.
#[derive(Debug, Serialize)]
pub struct Means {
    /// The method's name.
    pub name: String,
    /// The runs that succeeded.
    pub runs: usize,
    /// Each metric, by name.
    #[serde(flatten)]
    pub metrics: IndexMap<&'static str, Estimate>,
    /// The time of a run.
    pub seconds: Estimate,
    /// That times the threads of the run.
    pub core_seconds: Estimate,
    /// The metrics after some of the generations.
    #[serde(skip)]
    pub curve: Vec<(usize, Vec<Estimate>)>,
}

/// A method's mean relative to a baseline's on the same splits; −0.3 is 30% less.
#[derive(Debug, Serialize)]
pub struct Change {
    /// The method's name.
    pub name: String,
    /// The baseline's name.
    pub baseline: String,
    /// The metric's name.
    pub metric: &'static str,
    /// The change, with its paired interval.
    #[serde(flatten)]
    pub change: Estimate,
}

/// One method's row for each seed, if it succeeded.
type Repeats<'a> = &'a [Option<Row>];

fn values(repeats: Repeats, of: impl Fn(&Row) -> f64) -> Vec<f64> {
    repeats.iter().map(|row| row.as_ref().map_or(f64::NAN, &of)).collect()
}

impl Study {
    /// Puts `results.csv` in order, and sums up what it has.
    pub fn summarise(&self, folder: &Folder) -> Result<Summary> {
        let results = folder.arrange(&self.rows())?;
        let failure = |row: &Row| {
            let [data, size, name, seed, problem] =
                ["data", "size", "name", "seed", "problem"].map(|key| text(row, key));
            format!("{data} with {size} cases, {name}, seed {seed}: {problem}")
        };
        let failures = results.iter().flatten().filter(|row| !succeeded(row)).map(failure).collect();
        let missing = results.iter().filter(|row| row.is_none()).count();
        let results: Vec<Option<Row>> = results.into_iter().map(|row| row.filter(succeeded)).collect();
        let cells: Vec<Vec<Repeats>> = results
            .chunks(self.contenders.len() * self.seeds.len())
            .map(|cell| cell.chunks(self.seeds.len()).collect())
            .collect();
        let groups = self.cells.iter().zip(&cells).map(|(cell, rows)| {
            let means = self.contenders.iter().zip(rows).map(|(one, repeats)| self.means(&one.name, repeats, folder));
            let (data, changes) = (self.data[cell.data].name.clone(), self.changes(std::slice::from_ref(rows)));
            Ok(Group { data, splits: cell.splits, means: means.collect::<Result<_>>()?, changes })
        });
        let described = results.iter().flatten().filter(|row| !text(row, "hardware").is_empty());
        let methods = self.contenders.iter().map(|contender| Entrant {
            name: contender.name.clone(),
            is_baseline: contender.is_baseline,
            baselines: contender.baselines.clone(),
        });
        Ok(Summary {
            title: self.title.clone(),
            metrics: self.metrics(),
            seeds: self.seeds.clone(),
            missing,
            failures,
            backends: described.map(|row| format!("{} ({})", text(row, "backend"), text(row, "hardware"))).collect(),
            methods: methods.collect(),
            groups: groups.collect::<Result<_>>()?,
            mean_changes: if self.data.len() > 1 { self.changes(&cells) } else { Vec::new() },
        })
    }

    fn means(&self, name: &str, repeats: Repeats, folder: &Folder) -> Result<Means> {
        let of = |repeats: Repeats, column: &str| Estimate::of_mean(&values(repeats, |row| number(row, column)));
        let mut points = BTreeMap::<usize, Vec<Option<Row>>>::new();
        for row in repeats.iter().flatten().filter(|_| self.curves) {
            for point in folder.curve(text(row, "key"))? {
                points.entry(number(&point, "generation") as usize).or_default().push(Some(point));
            }
        }
        let at = |points: Repeats| self.metrics().iter().map(|metric| of(points, metric.name)).collect();
        Ok(Means {
            name: name.into(),
            runs: repeats.iter().flatten().count(),
            metrics: self.metrics().iter().map(|metric| (metric.name, of(repeats, metric.name))).collect(),
            seconds: of(repeats, "seconds"),
            core_seconds: Estimate::of_mean(&values(repeats, |row| number(row, "seconds") * number(row, "threads"))),
            curve: points.into_iter().map(|(generation, points)| (generation, at(&points))).collect(),
        })
    }

    /// The mean over some cells of each change. A seed counts only if it has both results in every cell.
    fn changes(&self, cells: &[Vec<Repeats>]) -> Vec<Change> {
        let mut changes = Vec::new();
        for (index, contender) in self.contenders.iter().enumerate() {
            for (&baseline, metric) in
                contender.baselines.iter().flat_map(|one| self.metrics().iter().map(move |m| (one, m)))
            {
                let of = |repeats: Repeats| values(repeats, |row| number(row, metric.name));
                let terms: Vec<_> =
                    cells.iter().map(|cell| change_terms(&of(cell[index]), &of(cell[baseline]))).collect();
                let of_seed = |seed: usize| terms.iter().map(|terms| terms[seed]).sum::<f64>() / terms.len() as f64;
                let terms: Vec<f64> = (0..self.seeds.len()).map(of_seed).collect();
                if !mean(terms.iter().copied()).is_nan() {
                    let (name, baseline) = (contender.name.clone(), self.contenders[baseline].name.clone());
                    changes.push(Change { name, baseline, metric: metric.name, change: Estimate::of_mean(&terms) });
                }
            }
        }
        changes
    }
}

impl Summary {
    /// Writes a row of CSV for each mean, and one for each change, which names its baseline.
    pub fn write_csv(&self, out: impl Write) -> std::io::Result<()> {
        let row = |group: Option<&Group>, [name, baseline, metric]: [&str; 3], Estimate { value, margin }| {
            let (data, size) =
                group.map(|group| (group.data.clone(), group.splits.training_cases().to_string())).unzip();
            let names =
                [data.unwrap_or_default(), size.unwrap_or_default(), name.into(), baseline.into(), metric.into()];
            names.into_iter().chain([value, value - margin, value + margin].map(csv_number)).collect::<Vec<_>>()
        };
        let change = |group, one: &Change| row(group, [&one.name, &one.baseline, one.metric], one.change);
        let mut rows = vec![header(["data", "size", "name", "baseline", "metric", "value", "low", "high"])];
        for group in &self.groups {
            for means in &group.means {
                let metrics =
                    means.metrics.iter().map(|(&name, &mean)| (name, mean)).chain([("seconds", means.seconds)]);
                let defined = metrics.filter(|(_, mean)| !mean.value.is_nan());
                rows.extend(defined.map(|(metric, mean)| row(Some(group), [&means.name, "", metric], mean)));
            }
            rows.extend(group.changes.iter().map(|one| change(Some(group), one)));
        }
        rows.extend(self.mean_changes.iter().map(|one| change(None, one)));
        write_csv(rows, out)
    }
}
