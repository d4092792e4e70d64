//! `casebound train`: learn a model and sum it up.

mod classes;
mod long_run;

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use long_run::LongRun;

use super::backend::BackendArgs;
use super::console::{print, print_json, tell, tell_saved};
use super::input::{AnyCases, DataArgs};
use super::method::{MethodArgs, MethodSettings};
use crate::Result;
use crate::cases::Cases;
use crate::model::{Model, RegressionSettings};
use crate::output::OutputFile;
use crate::random::DEFAULT_SEED;
use crate::report::summarise;
use crate::score::Backend;

const EXAMPLES: &str = "Examples:
  casebound train data/abalone.csv
  casebound train data/auto-mpg.csv --method weighted --confidence 0.95 -o mpg.json
  casebound train data/servo.csv --uncalibrated --error pii --bins 20
  casebound train prices.csv --target price --id sku --log-target --adapt --sample 4000
  casebound train data/soybean.csv --method c-lid
  casebound train north.csv south.csv east.csv --method committee -o clinics.json";

/// Learn a model from cases
#[derive(Args, Debug)]
#[command(after_help = EXAMPLES)]
pub struct TrainArgs {
    /// Where to save the model [default: <DATA's stem>.model.json]
    #[arg(short, long, value_name = "MODEL")]
    output: Option<PathBuf>,
    /// The same seed, data and options give the same model
    #[arg(long, value_name = "N", default_value_t = DEFAULT_SEED)]
    seed: u64,
    /// Stop evolving after this long, such as 90, 10m or 2h, and keep the best so far
    #[arg(long, value_name = "TIME", value_parser = duration)]
    time_limit: Option<Duration>,
    /// Carry on from the checkpoint that a stopped or killed run left beside MODEL
    #[arg(long)]
    resume: bool,
    /// Only show how DATA is read, and every problem in it
    #[arg(long)]
    dry_run: bool,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    data: DataArgs,
    /// For a committee: the cases of each further agent
    #[arg(value_name = "AGENT_DATA")]
    agent_files: Vec<PathBuf>,
    #[command(flatten)]
    method: MethodArgs,
    #[command(flatten)]
    backend: BackendArgs,
}

fn duration(text: &str) -> std::result::Result<Duration, &'static str> {
    let seconds = text.parse().ok().or_else(|| Some(text.parse::<jiff::SignedDuration>().ok()?.as_secs_f64()));
    let limit = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    limit.filter(|limit| !limit.is_zero()).ok_or("give seconds above 0, or a time such as 10m or 2h")
}

impl TrainArgs {
    pub fn run(&self) -> Result<()> {
        let backend = self.backend.open()?;
        let MethodSettings { labels, for_numbers, for_classes } = self.method.settings(&self.data, self.seed)?;
        self.method.classification.check_agent_files(for_classes.method, &self.agent_files);
        if self.dry_run {
            return self.data.dry_run(labels);
        }
        let output = OutputFile::create(self.model_path(), &self.inputs())?;
        match self.data.read_any(labels)? {
            AnyCases::Regression(cases) => self.train_regressor(&cases, &for_numbers, &backend, output),
            AnyCases::Classification(cases) => self.train_classifier(cases, &for_classes, output),
        }
    }

    fn inputs(&self) -> Vec<&Path> {
        let files = [&self.data.data].into_iter().chain(&self.agent_files);
        files.map(PathBuf::as_path).chain(self.method.regression.init_path()).collect()
    }

    fn model_path(&self) -> PathBuf {
        let stem = self.data.data.file_stem().filter(|&stem| stem != "-").unwrap_or("cases".as_ref());
        self.output.clone().unwrap_or_else(|| [stem, ".model.json".as_ref()].join("".as_ref()).into())
    }

    fn train_regressor(
        &self,
        cases: &Cases,
        settings: &RegressionSettings,
        backend: &Backend,
        output: OutputFile,
    ) -> Result<()> {
        if let Some((init, path)) = settings.init.as_ref().zip(self.method.regression.init_path()) {
            init.bind(&cases.attributes).map_err(|error| error.at(path.display()))?;
        }
        let mut run = LongRun::new(&output, self.inputs(), self.time_limit);
        let model = Model::Regression(run.train(cases, settings, backend, self.resume).map_err(self.data.at_file())?);
        output.save(|file| model.write(file))?;
        run.finish()?;
        self.sum_up(&model)
    }

    /// It comes after the model is saved, so that a closed pipe cannot lose that.
    fn sum_up(&self, model: &Model) -> Result<()> {
        let (summary, path) = (summarise(model), self.model_path());
        match path.to_str() {
            Some("-" | "/dev/stdout") => tell(summary),
            _ if self.json => print_json(&summary)?,
            _ => print(summary)?,
        }
        tell_saved(&path);
        Ok(())
    }
}
