//! `casebound score`: every error of each of some measures, or of a ready matrix.

use std::iter::once;
use std::path::PathBuf;

use clap::Args;

use super::backend::BackendArgs;
use super::console::{print, print_json, tell_backend_notes, with_bar};
use super::input::DataArgs;
use super::method::{BinArgs, SolutionArgs};
use crate::cases::{Column, LabelKind, ReadOptions};
use crate::model::read_measures;
use crate::output::{table, with_header};
use crate::score::{CaseShare, ErrorFunction, ErrorValue, Evaluator, ScoreSettings, Scores, matrix_file};
use crate::{Progress, Result};

const EXAMPLES: &str = "Examples:
  casebound score data/servo.csv --measures euclidean
  casebound score data/abalone.csv --measures population.jsonl --json
  casebound score data/car.csv --solution-similarity data/car-solutions.json --per-case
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
    /// Add each case's share of the counts, its credible set and, among solutions, its precise set
    #[arg(long)]
    per_case: bool,
    /// Print JSON Lines, with the profile and the boundary
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    bins: BinArgs,
    #[command(flatten)]
    solutions: SolutionArgs,
    #[command(flatten)]
    data: DataArgs,
    #[command(flatten)]
    backend: BackendArgs,
}

impl ScoreArgs {
    pub fn run(&self) -> Result<()> {
        let (backend, settings) = (self.backend.open()?, self.settings()?);
        let options = ReadOptions { labels_only: self.matrix.is_some(), ..self.data.options(LabelKind::Any) };
        let cases = self.data.read_with(&options)?;
        let (id_name, target) = (cases.ids.name.clone(), cases.target.clone());
        let mut evaluator = Evaluator::new(cases, settings, &backend).map_err(self.data.at_file())?;

        // JSON and the tables of --per-case are printed as they come, and the plain table at the end.
        let (progress, mut rows) = (Progress::default(), Vec::new());
        with_bar("scoring", &progress, |bar| {
            let mut show = |scores: Scores| {
                if self.json {
                    return bar.suspend(|| print_json(&scores));
                }
                if rows.is_empty() {
                    rows.push(errors_header(&scores));
                }
                let row = errors_row(rows.len(), &scores);
                rows.push(row.clone());
                let Some(shares) = &scores.cases else { return Ok(()) };
                let totals = table("", ">", &[rows[0].clone(), row]);
                bar.suspend(|| print(format_args!("{totals}\n{}\n", shares_table(&id_name, &target, shares))))
            };
            match &self.matrix {
                Some(path) => {
                    let scores = evaluator.score_matrix(matrix_file::read(path, target.rows())?, &progress);
                    show(scores.map_err(|error| error.at(path.as_path()))?)
                }
                None => evaluator.score_each(&read_measures(&self.measures)?, Some(&self.measures), &progress, show),
            }
        })?;
        tell_backend_notes(&backend);
        if self.per_case { Ok(()) } else { print(table("", ">", &rows)) }
    }

    fn settings(&self) -> Result<ScoreSettings> {
        let defaults = ScoreSettings::default();
        Ok(ScoreSettings {
            errors: if self.only.is_empty() { defaults.errors } else { self.only.clone() },
            bins: self.bins.bins(),
            per_case: self.per_case,
            solution_similarity: self.solutions.read()?,
            ..defaults
        })
    }
}

fn errors_header(scores: &Scores) -> Vec<String> {
    once("measure".to_owned()).chain(scores.errors.keys().map(ErrorFunction::to_string)).collect()
}

fn errors_row(number: usize, scores: &Scores) -> Vec<String> {
    let cells = scores.errors.values().map(|value| match value {
        ErrorValue::Real(real) => format!("{real:.6}"),
        ErrorValue::Count(count) => count.to_string(),
    });
    once(number.to_string()).chain(cells).collect()
}

fn shares_table(id_name: &str, target: &Column, shares: &[CaseShare]) -> String {
    let sets: &[&str] = match shares[0].solutions {
        Some(_) => &["set", "set-loo", "precise"],
        None => &["lower", "upper", "lower-loo", "upper-loo"],
    };
    let header = [&[id_name, "label", "pii", "pci", "pci-loo"], sets].concat();
    let rows = shares.iter().enumerate().map(|(row, share)| {
        let names = [share.id.clone(), target.text(row)].map(Option::unwrap_or_default);
        let counts = [share.pii, share.pci, share.pci_loo].map(|count| count.to_string());
        let sets = match &share.solutions {
            Some(sets) => [&sets.set, &sets.set_loo, &sets.precise].map(|set| set.join("|")).to_vec(),
            None => [share.lower, share.upper, share.lower_loo, share.upper_loo].map(|end| end.to_string()).to_vec(),
        };
        [&names[..], &counts, &sets].concat()
    });
    table("", ">", &with_header(header, rows))
}
