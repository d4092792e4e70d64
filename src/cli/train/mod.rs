//! `casebound train`: learn a model and sum it up.

mod long_run;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use casebound::cases::{Cases, LabelKind};
use casebound::model::{Model, RegressionMethod, RegressionSettings};
use casebound::output::OutputFile;
use casebound::report::summarise_regressor;
use casebound::score::Backend;
use casebound::{Error, Result};
use clap::{Args, ValueEnum};
use long_run::LongRun;
use serde::Serialize;

use super::backend::BackendArgs;
use super::console::{print, print_json, tell};
use super::input::DataArgs;
use super::regression::RegressionArgs;

const EXAMPLES: &str = "Examples:
  casebound train data/abalone.csv
  casebound train data/auto-mpg.csv --method weighted --confidence 0.95 -o mpg.json
  casebound train data/servo.csv --uncalibrated --error pii --bins 20
  casebound train prices.csv --target price --id sku --log-target --adapt --sample 4000";

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
enum Method {
    /// Credible case-based inference: two cases bound the label
    Ccbi,
    /// The weighted mean of similar cases, with a spread from their own errors
    Weighted,
}

/// Learn a model from cases
#[derive(Args, Debug)]
#[command(after_help = EXAMPLES)]
pub struct TrainArgs {
    /// Where to save the model [default: <DATA's stem>.model.json]
    #[arg(short, long, value_name = "MODEL")]
    output: Option<PathBuf>,
    /// How to infer [default: ccbi]
    #[arg(long, ignore_case = true)]
    method: Option<Method>,
    /// The same seed, data and options give the same model
    #[arg(long, value_name = "N", default_value_t = 1)]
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
    #[command(flatten)]
    regression: RegressionArgs,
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
        let method =
            if self.method == Some(Method::Weighted) { RegressionMethod::Weighted } else { RegressionMethod::Ccbi };
        let settings = self.regression.settings(method, self.seed)?;
        if self.dry_run {
            return self.data.dry_run(LabelKind::Numbers, &mut std::io::stdout());
        }
        let output = OutputFile::create(self.model_path(), &self.inputs())?;
        let cases = self.data.read(LabelKind::Numbers)?;
        tell(cases.describe());
        self.train_regressor(&cases, &settings, &backend, output)
    }

    fn inputs(&self) -> Vec<&Path> {
        [Some(self.data.data.as_path()), self.regression.init_path()].into_iter().flatten().collect()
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
        if let Some((init, path)) = settings.init.as_ref().zip(self.regression.init_path()) {
            init.bind(&cases.attributes).map_err(|error| error.at(path.display()))?;
        }
        let mut run = LongRun::new(&output, self.inputs(), self.time_limit);
        let regressor =
            run.train(cases, settings, backend, self.resume).map_err(|error| error.at(self.data.data.display()))?;
        let summary = summarise_regressor(&regressor);
        self.save(&Model::Regression(regressor), output, &summary)?;
        run.finish()
    }

    /// Saves the model before anything is printed, so that a closed pipe cannot lose it.
    fn save(
        &self,
        model: &Model,
        mut output: OutputFile,
        summary: &(impl Serialize + std::fmt::Display),
    ) -> Result<()> {
        let path = output.path().to_owned();
        model.write(&mut output).and_then(|()| output.flush()).map_err(Error::io(&path))?;
        output.commit()?;
        match path.to_str() {
            Some("-" | "/dev/stdout") => tell(summary),
            _ if self.json => print_json(summary)?,
            _ => print(summary)?,
        }
        tell(format_args!("Saved {}", path.display()));
        Ok(())
    }
}
