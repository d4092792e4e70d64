//! `casebound score`: every error of each of some measures, or of a ready matrix.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use casebound::cases::{Cases, LabelKind, Labels, ReadOptions};
use casebound::measure::{FixedMeasure, Measure};
use casebound::model::read_measures;
use casebound::report::table;
use casebound::score::cpu::{CaseShare, per_case};
use casebound::score::{Backend, ErrorFunction, ErrorValue, Problem, Summary, Wanted, supplied_matrix};
use casebound::{Progress, Result};
use clap::Args;
use serde_json::{Map, Value, json};

use super::backend::BackendArgs;
use super::console::{print, print_json, tell_backend_notes, with_bar};
use super::input::DataArgs;
use super::matrix_file;
use super::regression::BinArgs;

const EXAMPLES: &str = "Examples:
  casebound score data/servo.csv --measures euclidean
  casebound score data/abalone.csv --measures population.jsonl --json
  casebound score cases.csv --matrix mine.csv --bins 10 --per-case --json";

/// Compute every error of some measures, or of a ready similarity matrix
#[derive(Args, Debug)]
#[command(after_help = EXAMPLES)]
pub struct ScoreArgs {
    /// A measure, JSON Lines of measures, a model, uniform or euclidean
    #[arg(long, value_name = "FILE", default_value = "uniform")]
    measures: PathBuf,
    /// Similarities as .csv (no header) or .npy, with the query as the row
    #[arg(long, value_name = "FILE", conflicts_with = "measures")]
    matrix: Option<PathBuf>,
    /// Compute only these errors, which is quicker [default: all]
    #[arg(long, value_name = "ERROR,…", value_delimiter = ',', ignore_case = true)]
    only: Vec<ErrorFunction>,
    /// Add each case's share of the counts, and its credible set
    #[arg(long)]
    per_case: bool,
    /// Print JSON Lines, with the profile and the boundary
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    bins: BinArgs,
    #[command(flatten)]
    data: DataArgs,
    #[command(flatten)]
    backend: BackendArgs,
}

/// Reads cases for scoring, with their labels on the grid.
pub fn read_labelled(data: &DataArgs, labels_only: bool) -> Result<(Cases, Labels)> {
    let cases = data.read_with(&ReadOptions { labels_only, ..data.options(LabelKind::Numbers) })?;
    let labels = Labels::new(&cases.target.name, cases.target.numeric_labels()?);
    Ok((cases, labels.map_err(|error| error.at(data.data.display()))?))
}

/// The measures that an option names, bound to the cases, and the place of each for messages.
pub fn bound_measures(name: &Path, cases: &Cases) -> Result<(Vec<Measure>, Vec<String>)> {
    let measures = read_measures(name)?.into_iter();
    measures
        .map(|(place, source)| Ok((source.bind(&cases.attributes).map_err(|error| error.at(&place))?, place)))
        .collect()
}

impl ScoreArgs {
    pub fn run(&self) -> Result<()> {
        let (backend, bins) = (self.backend.open()?, self.bins.bins().unwrap_or_default());
        let (cases, labels) = read_labelled(&self.data, self.matrix.is_some())?;
        let mut lines = vec![
            ["measure"].into_iter().chain(self.errors().iter().map(|error| error.name())).map(String::from).collect(),
        ];
        if let Some(path) = &self.matrix {
            let cells = matrix_file::read(path, cases.rows())?;
            let (problem, measure) = supplied_matrix(labels, bins, cells).map_err(|error| error.at(path.display()))?;
            self.score(&backend, &cases, problem, 1, [Ok(vec![measure])].into_iter(), &mut lines)?;
        } else {
            let (measures, places) = bound_measures(&self.measures, &cases)?;
            let like = Measure::with_common_levels(&measures);
            let problem = Arc::new(Problem::new(&cases.attributes, labels, bins, like));
            let at_once = problem.measures_at_once();
            let batches = measures.chunks(at_once).zip(places.chunks(at_once)).map(|(measures, places)| {
                let fixed = problem.quantise_each(measures).into_iter().zip(places);
                fixed.map(|(fixed, place)| fixed.map_err(|error| error.at(place))).collect()
            });
            self.score(&backend, &cases, problem.clone(), measures.len(), batches, &mut lines)?;
        }
        if self.json || self.per_case { Ok(()) } else { print(table("", ">", &lines)) }
    }

    fn errors(&self) -> &[ErrorFunction] {
        if self.only.is_empty() { &ErrorFunction::CCBI } else { &self.only }
    }

    /// Prints JSON and the tables of `--per-case` as they come, and adds a row for each measure to `lines`.
    fn score(
        &self,
        backend: &Backend,
        cases: &Cases,
        problem: impl Into<Arc<Problem>>,
        count: usize,
        batches: impl Iterator<Item = Result<Vec<FixedMeasure>>>,
        lines: &mut Vec<Vec<String>>,
    ) -> Result<()> {
        let (problem, wanted, progress) = (problem.into(), Wanted::of(self.errors()), Progress::default());
        let mut scorer = backend.scorer(problem.clone(), wanted, count)?;
        progress.expect(problem.pairs().saturating_mul(count as u64));
        with_bar("scoring", &progress, |bar| {
            for batch in batches {
                let batch = batch?;
                for (measure, summary) in batch.iter().zip(scorer.summarise(&batch, wanted, &progress)?) {
                    let shares = self.per_case.then(|| per_case(&problem, measure, &summary)).transpose()?;
                    let values = self.errors().iter().map(|&error| match summary.error(error, &problem) {
                        ErrorValue::Real(real) => format!("{real:.6}"),
                        count => count.to_string(),
                    });
                    let line: Vec<String> = [lines.len().to_string()].into_iter().chain(values).collect();
                    match shares {
                        shares if self.json => {
                            bar.suspend(|| print_json(&self.as_json(&summary, &problem, cases, shares)))?
                        }
                        Some(shares) => {
                            let totals = table("", ">", &[lines[0].clone(), line.clone()]);
                            bar.suspend(|| print(format_args!("{totals}\n{}\n", shares_table(cases, &shares))))?;
                        }
                        None => {}
                    }
                    lines.push(line);
                }
            }
            Ok::<_, casebound::Error>(())
        })?;
        tell_backend_notes(backend);
        Ok(())
    }

    fn as_json(
        &self,
        summary: &Summary,
        problem: &Problem,
        cases: &Cases,
        shares: Option<Vec<CaseShare>>,
    ) -> Map<String, Value> {
        let mut object: Map<_, _> =
            self.errors().iter().map(|&error| (error.to_string(), json!(summary.error(error, problem)))).collect();
        object.insert("profile".into(), json!(summary.profile(problem)));
        if self.errors().contains(&ErrorFunction::B2p) {
            object.insert("boundary".into(), json!(summary.boundary(problem)));
        }
        if let Some(shares) = shares {
            let with_id = |(row, share): (usize, &CaseShare)| {
                let mut share = json!(share);
                share["id"] = json!(cases.ids.text(row));
                share
            };
            object.insert("cases".into(), shares.iter().enumerate().map(with_id).collect());
        }
        object
    }
}

fn shares_table(cases: &Cases, shares: &[CaseShare]) -> String {
    let header = [&cases.ids.name[..], "label", "pii", "pci", "pci-loo", "lower", "upper", "lower-loo", "upper-loo"];
    let rows = shares.iter().enumerate().map(|(row, share)| {
        let names = [&cases.ids, &cases.target].map(|column| column.text(row).unwrap_or_default());
        let counts = [share.pii, share.pci, share.pci_loo].map(|count| count.to_string());
        [&names[..], &counts, &[share.lower, share.upper, share.lower_loo, share.upper_loo].map(|end| end.to_string())]
            .concat()
    });
    table("", ">", &[header.map(String::from).to_vec()].into_iter().chain(rows).collect::<Vec<_>>())
}
