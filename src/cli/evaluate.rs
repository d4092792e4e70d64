//! `casebound evaluate`: held-out quality beside the baselines.

use std::path::{Path, PathBuf};

use clap::{Args, value_parser};

use super::backend::BackendArgs;
use super::console::{note, print, print_json, tell_backend_notes, with_bar};
use super::form::Form;
use super::input::{DataArgs, StructureArgs};
use super::method::MethodArgs;
use crate::message::message;
use crate::report::evaluation::describe_evaluation;
use crate::study::{EvaluationPlan, Part, Protocol, evaluate};
use crate::{Progress, Result};

const EXAMPLES: &str = "Examples:
  casebound evaluate data/servo.csv
  casebound evaluate data/abalone.csv --split 200/1000 --repeats 10 --uncalibrated --error pii
  casebound evaluate visits.csv --group patient
  casebound evaluate sales.csv --time sold
  casebound evaluate old.csv --test new.csv -o answers.csv
  casebound evaluate data/soybean.csv --method committee --agents 9 --dealing skewed";

const SPLITS: &str = "Splits";

/// Measure quality on held-out cases, beside the baselines
#[derive(Args, Debug)]
#[command(after_help = EXAMPLES)]
pub struct EvaluateArgs {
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
        let inputs = [Some(self.data.data.as_path()), self.test.as_deref(), self.method.init.as_deref()];
        let inputs: Vec<&Path> = inputs.into_iter().flatten().collect();
        let output = self.output.as_ref().map(|path| Form::create(path, Form::Csv, &inputs)).transpose()?;
        let (options, labels) = self.method.options()?;
        let mut cases = self.data.read_described(&self.structure.options(&self.data, labels))?;
        let settings = options.resolve(&cases)?;
        let protocol = self.protocol(cases.rows());
        if let Some(path) = &self.test {
            cases = cases.followed_by(&[&self.data.read_more(path, &cases)?])?;
        }

        let plan = EvaluationPlan { protocol, repeats: self.repeats, baselines: !self.no_baselines };
        let progress = Progress::default();
        let evaluation =
            with_bar("training and testing", &progress, |_| evaluate(cases, &settings, &plan, &backend, &progress));
        tell_backend_notes(&backend);
        let evaluation = evaluation.map_err(self.data.at_file())?;
        if let Some(output) = output {
            output.save(|file| evaluation.write_answers(file))?;
        }
        if self.json { print_json(&evaluation) } else { print(describe_evaluation(&evaluation).text()) }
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
