//! `casebound evaluate`: held-out quality beside the baselines.

use std::path::{Path, PathBuf};

use clap::{Args, value_parser};
use serde::Serialize;

use super::backend::BackendArgs;
use super::console::{note, print, print_json, tell_backend_notes, with_bar};
use super::input::{AnyCases, DataArgs};
use super::method::{MethodArgs, MethodSettings};
use crate::cases::{Cases, ClassifiedCases};
use crate::lid::ClassifierSettings;
use crate::model::RegressionSettings;
use crate::output::OutputFile;
use crate::random::DEFAULT_SEED;
use crate::report::confusion::add_confusion;
use crate::report::evaluation::describe_evaluation;
use crate::score::Backend;
use crate::study::{
    Classification, ClassificationContender, Confusion, Evaluation, Named, Part, Protocol, Regression,
    RegressionContender, Splits, Task, evaluate,
};
use crate::{Progress, Result};

const EXAMPLES: &str = "Examples:
  casebound evaluate data/servo.csv
  casebound evaluate data/abalone.csv --split 200/1000 --repeats 10 --uncalibrated --error pii
  casebound evaluate old.csv --test new.csv --method weighted -o answers.csv
  casebound evaluate data/soybean.csv --method committee --agents 9 --dealing skewed";

const SPLITS: &str = "Splits";

/// Measure quality on held-out cases, beside the baselines
#[derive(Args, Debug)]
#[command(after_help = EXAMPLES)]
pub struct EvaluateArgs {
    /// The seed of the first repeat's split and training; each further repeat takes the next
    #[arg(long, value_name = "N", default_value_t = DEFAULT_SEED)]
    seed: u64,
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
    /// Do it all N times, with other seeds
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u16).range(1..), help_heading = SPLITS)]
    repeats: u16,

    #[command(flatten)]
    data: DataArgs,
    #[command(flatten)]
    method: MethodArgs,
    #[command(flatten)]
    backend: BackendArgs,
}

impl EvaluateArgs {
    pub fn run(&self) -> Result<()> {
        let backend = self.backend.open()?;
        let inputs = [Some(self.data.data.as_path()), self.test.as_deref(), self.method.regression.init_path()];
        let inputs: Vec<&Path> = inputs.into_iter().flatten().collect();
        let output = self.output.as_ref().map(|path| OutputFile::create(path, &inputs)).transpose()?;
        let MethodSettings { labels, for_numbers, for_classes } = self.method.settings(&self.data, self.seed)?;
        match self.data.read_any(labels)? {
            AnyCases::Regression(cases) => self.regression(cases, for_numbers, &backend, output),
            AnyCases::Classification(cases) => self.classification(cases, for_classes, &backend, output),
        }
    }

    fn classification(
        &self,
        cases: ClassifiedCases,
        settings: ClassifierSettings,
        backend: &Backend,
        output: Option<OutputFile>,
    ) -> Result<()> {
        #[derive(Serialize)]
        struct WithConfusion<'a> {
            #[serde(flatten)]
            evaluation: &'a Evaluation<Classification>,
            confusion: Confusion<'a>,
        }
        let (task, protocol) = match &self.test {
            Some(path) => Classification::with_test(&cases, &self.data.read_classified_like(path, &cases)?)?,
            None => (Classification::new(cases)?, self.protocol()),
        };
        let method = Named { name: settings.method.to_string(), method: ClassificationContender::Explained(settings) };
        let evaluation = &self.evaluate(&task, method, protocol, backend, output)?;
        let confusion = task.confusion(evaluation);
        if self.json {
            return print_json(&WithConfusion { evaluation, confusion });
        }
        let mut document = describe_evaluation(evaluation);
        add_confusion(&mut document, &confusion);
        print(document.text())
    }

    fn regression(
        &self,
        cases: Cases,
        settings: RegressionSettings,
        backend: &Backend,
        output: Option<OutputFile>,
    ) -> Result<()> {
        let (task, protocol) = match &self.test {
            Some(path) => Regression::with_test(&cases, &self.data.read_like(path, &cases)?)?,
            None => (Regression::new(cases)?, self.protocol()),
        };
        let method = Named { name: settings.method.to_string(), method: RegressionContender::Intervals(settings) };
        let evaluation = self.evaluate(&task, method, protocol, backend, output)?;
        if self.json { print_json(&evaluation) } else { print(describe_evaluation(&evaluation).text()) }
    }

    fn protocol(&self) -> Protocol {
        let folds = self.folds.map(|folds| Protocol::Folds(folds as usize));
        self.split.or(folds).or(self.loo.then_some(Protocol::LeaveOneOut)).unwrap_or_default()
    }

    /// Runs a method and its baselines, and saves its answers.
    fn evaluate<T: Task>(
        &self,
        task: &T,
        method: Named<T::Method>,
        protocol: Protocol,
        backend: &Backend,
        output: Option<OutputFile>,
    ) -> Result<Evaluation<T>> {
        let splits = Splits::new(protocol, task.ids().rows()).map_err(self.data.at_file())?;
        if let Protocol::HoldOut(Part::Count(train), Part::Count(test)) = protocol
            && train + test == 100
            && task.ids().rows() > 100
        {
            note(format_args!("{train}/{test} counts cases; for shares of all cases write --split {train}%/{test}%"));
        }
        let baselines = if self.no_baselines { Vec::new() } else { T::baselines(&method.method) };
        let methods = [vec![method], baselines].concat();
        let seeds: Vec<u64> = (0..self.repeats).map(|repeat| self.seed.wrapping_add(repeat.into())).collect();
        let progress = Progress::default();
        let evaluation = with_bar("training and testing", &progress, |_| {
            evaluate(task, &methods, splits, &seeds, backend, &progress)
        });
        tell_backend_notes(backend);
        let evaluation = evaluation.map_err(self.data.at_file())?;
        if let Some(output) = output {
            output.save(|file| evaluation.write_answers(task, file))?;
        }
        Ok(evaluation)
    }
}
