//! `casebound evaluate`: held-out quality beside the baselines.

use std::path::{Path, PathBuf};

use clap::{Args, value_parser};

use super::backend::BackendArgs;
use super::console::{note, print, print_json, tell_backend_notes, with_bar};
use super::ending::wrong_call;
use super::form::Form;
use super::input::{DataArgs, StructureArgs};
use super::method::MethodArgs;
use crate::cases::{Cases, Column, ReadOptions, Table};
use crate::message::message;
use crate::model::Method;
use crate::report::evaluation::describe_evaluation;
use crate::score::matrix_file;
use crate::study::{EvaluationPlan, Part, Protocol, evaluate, evaluate_matrix, matrix_settings};
use crate::{Message, Progress, Result};

const EXAMPLES: &str = "Examples:
  casebound evaluate data/servo.csv
  casebound evaluate data/abalone.csv --split 200/1000 --repeats 10 --uncalibrated --error pii
  casebound evaluate visits.csv --group patient
  casebound evaluate sales.csv --time sold
  casebound evaluate cases.csv --matrix mine.npy
  casebound evaluate old.csv --test new.csv -o answers.csv
  casebound evaluate data/soybean.csv --method committee --agents 9 --dealing skewed";

const SPLITS: &str = "Splits";

/// Measure quality on held-out cases, beside the baselines
#[derive(Args, Debug)]
#[command(after_help = EXAMPLES)]
pub struct EvaluateArgs {
    /// Test similarities of your own, for all pairs of DATA: .csv (no header) or .npy, with the query as the row
    #[arg(long, value_name = "FILE", conflicts_with = "test")]
    matrix: Option<PathBuf>,
    /// Leave out the baselines
    #[arg(long)]
    no_baselines: bool,
    /// Save the answer to each test case, as CSV
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,

    /// Train on DATA and test on this file
    #[arg(long, value_name = "FILE", group = "protocol", help_heading = SPLITS)]
    test: Option<PathBuf>,
    /// Train and test on random cases: counts such as 200/1000, or shares such as 0.8/0.2
    #[arg(long, value_name = "TRAIN/TEST", group = "protocol", help_heading = SPLITS)]
    split: Option<Protocol>,
    /// Test on each of K random parts in turn [default: 10]
    #[arg(long, value_name = "K", value_parser = value_parser!(u32).range(2..), group = "protocol", help_heading = SPLITS)]
    folds: Option<u32>,
    /// Test on each case in turn
    #[arg(long, group = "protocol", help_heading = SPLITS)]
    loo: bool,
    /// Do it all N times, each time with the next seed for the split and the training
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u16).range(1..), help_heading = SPLITS)]
    repeats: u16,

    #[command(flatten)]
    data: DataArgs,
    #[command(flatten)]
    structure: StructureArgs,
    #[command(flatten)]
    method: MethodArgs,
    #[command(flatten)]
    backend: BackendArgs,
}

impl EvaluateArgs {
    pub fn run(&self) -> Result<()> {
        let backend = self.backend.open()?;
        let inputs = [Some(self.data.data.as_path()), self.test.as_deref(), self.matrix.as_deref()];
        let inputs: Vec<&Path> = inputs.into_iter().flatten().chain(self.method.inputs()).collect();
        let output = self.output.as_ref().map(|path| Form::create(path, Form::Csv, &inputs)).transpose()?;
        let (mut options, labels) = self.method.options()?;
        if self.matrix.is_some() {
            options.method.get_or_insert(Method::Ccbi);
        }
        let (mut cases, has_attributes) = self.read(&self.structure.options(&self.data, labels))?;
        let settings = options.resolve(&cases)?;
        if let (Some(_), Err(error)) = (&self.matrix, matrix_settings(&settings)) {
            wrong_call(error);
        }
        let protocol = self.protocol(cases.rows());
        if let Some(path) = &self.test {
            cases = cases.followed_by(&[&self.data.read_more(path, &cases)?])?;
        }

        let plan = EvaluationPlan { protocol, repeats: self.repeats, baselines: has_attributes && !self.no_baselines };
        let progress = Progress::default();
        let evaluation = with_bar("training and testing", &progress, |_| match &self.matrix {
            Some(path) => {
                let cells = matrix_file::read(path, cases.rows())?;
                evaluate_matrix(cases, cells, &settings, &plan, &backend, &progress)
                    .map_err(|error| error.at(path.as_path()))
            }
            None => evaluate(cases, &settings, &plan, &backend, &progress).map_err(self.data.at_file()),
        });
        tell_backend_notes(&backend);
        let evaluation = evaluation?;
        if let Some(output) = output {
            output.save(|file| evaluation.write_answers(file))?;
        }
        if self.json { print_json(&evaluation) } else { print(describe_evaluation(&evaluation).text()) }
    }

    /// The cases, and whether they have attributes. A matrix needs only their labels.
    fn read(&self, options: &ReadOptions) -> Result<(Cases, bool)> {
        let problem = match self.data.read_described(options) {
            Ok(cases) => return Ok((cases, true)),
            Err(problem) if self.matrix.is_none() || options.group.is_some() || options.time.is_some() => {
                return Err(problem);
            }
            Err(problem) => problem,
        };
        let Ok(cases) = self.data.read_with(&ReadOptions { labels_only: true, ..options.clone() }) else {
            return Err(problem);
        };
        note(format!("read only the labels, so there are no baselines: {}", Message::from(problem).problem));
        // Rows that were alike in all attributes would count as copies.
        let rows = Column::numbers("", (0..cases.rows()).map(|row| row as f64).collect());
        Ok((Cases { attributes: Table::new(vec![rows])?, ..cases }, false))
    }

    fn protocol(&self, cases: usize) -> Protocol {
        if let Some(Protocol::HoldOut(Part::Count(train), Part::Count(test))) = self.split
            && train.checked_add(test) == Some(100)
            && cases > 100
        {
            note(
                message!("{train}/{test} counts cases"; "for shares of all cases write " [split = format!("{train}%/{test}%")]),
            );
        }
        let given = self.test.as_ref().map(|_| Protocol::Given(cases));
        let folds = self.folds.map(|folds| Protocol::Folds(folds as usize));
        given.or(self.split).or(folds).or(self.loo.then_some(Protocol::LeaveOneOut)).unwrap_or_default()
    }
}
