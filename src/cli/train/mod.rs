//! `casebound train`: learn a model and sum it up.

mod beside;
mod long_run;

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use long_run::LongRun;

use super::backend::BackendArgs;
use super::console::{note, print, print_json, tell, tell_saved, with_bar};
use super::ending::wrong_call;
use super::input::{DataArgs, StructureArgs};
use super::method::MethodArgs;
use crate::cases::Cases;
use crate::lid::{Classifier, ClassifierSettings};
use crate::message::message;
use crate::model::{Method, Model, Options, Settings, Training};
use crate::output::OutputFile;
use crate::report::summarise;
use crate::{Progress, Result};

const EXAMPLES: &str = "Examples:
  casebound train data/abalone.csv
  casebound train data/abalone.csv --error pci-loo
  casebound train data/auto-mpg.csv --confidence 0.95 -o mpg.json
  casebound train data/servo.csv --uncalibrated --error pii --bins 20
  casebound train prices.csv --target price --id sku --log-target
  casebound train visits.csv --group patient --calibrate-by clinic
  casebound train data/soybean.csv --method c-lid
  casebound train north.csv south.csv east.csv --method committee -o clinics.json";

/// Learn a model from cases
#[derive(Args, Debug)]
#[command(after_help = EXAMPLES)]
pub struct TrainArgs {
    /// Where to save the model [default: <DATA's stem>.model.json]
    #[arg(short, long, value_name = "MODEL")]
    output: Option<PathBuf>,
    /// Have a model after about this long, such as 90, 10m or 2h, from the best measure so far
    #[arg(long, value_name = "TIME", value_parser = duration)]
    time_limit: Option<Duration>,
    /// Carry on from the checkpoint that a stopped or killed run left beside MODEL
    #[arg(long)]
    resume: bool,
    /// Only show how DATA is read, and every problem in it
    #[arg(long, conflicts_with = "json")]
    dry_run: bool,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    data: DataArgs,
    #[command(flatten)]
    structure: StructureArgs,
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
        let (options, labels) = self.method.options()?;
        self.check_agent_files(&options);
        let reading = self.structure.options(&self.data, labels);
        if self.dry_run {
            let files = [&self.data.data].into_iter().chain(&self.agent_files);
            return files.cloned().try_for_each(|data| DataArgs { data, ..self.data.clone() }.dry_run(&reading));
        }
        let output = OutputFile::create(self.model_path(), &self.inputs())?;
        let cases = self.data.read_described(&reading)?;
        let settings = options.resolve(&cases)?;
        settings.check(&backend).unwrap_or_else(|error| wrong_call(error));
        if let Some((init, path)) = options.init.as_ref().zip(self.method.init.as_deref()) {
            init.bind(&cases.attributes).map_err(|error| error.at(path))?;
        }
        let run = |output| LongRun { output, resume: self.resume, time_limit: self.time_limit };
        let (model, path) = match &settings {
            Settings::Regression(settings) => run(output)
                .train(|| Training::new(&cases, settings, &backend), Model::Regression, &backend)
                .map_err(self.data.at_file())?,
            Settings::LearnedClasses(settings) => run(output)
                .train(|| Training::of_classes(&cases, settings, &backend), Model::LearnedClasses, &backend)
                .map_err(self.data.at_file())?,
            Settings::Classification(settings) => {
                let model = Model::Classification(self.classifier(cases, settings)?);
                output.save(|file| model.write(file))?;
                (model, self.model_path())
            }
        };
        doubt_the_target(&model);
        self.sum_up(&model, &path)
    }

    /// Further files of cases are for a committee that is not dealt out.
    fn check_agent_files(&self, options: &Options) {
        let Some(file) = self.agent_files.first() else { return };
        if options.method != Some(Method::Committee) {
            wrong_call(message!(
                "{} would be a second file of cases", file.display();
                "only " [method = Method::Committee] " takes one, and the model is named with -o"
            ));
        }
        if options.agents.is_some() || options.dealing.is_some() {
            wrong_call(
                message!("with several files each is one agent"; "drop " [agents] " and " [dealing] ", or give one file"),
            );
        }
    }

    fn inputs(&self) -> Vec<&Path> {
        let files = [&self.data.data].into_iter().chain(&self.agent_files);
        files.map(PathBuf::as_path).chain(self.method.inputs()).collect()
    }

    fn model_path(&self) -> PathBuf {
        let stem = crate::input::unpacked_name(&self.data.data)
            .file_stem()
            .filter(|&stem| stem != "-")
            .unwrap_or("cases".as_ref());
        self.output.clone().unwrap_or_else(|| [stem, ".model.json".as_ref()].join("".as_ref()).into())
    }

    fn classifier(&self, cases: Cases, settings: &ClassifierSettings) -> Result<Classifier> {
        if self.resume || self.time_limit.is_some() {
            wrong_call(message!("{} has no generations", settings.method; "drop " [resume] " and " [time_limit]));
        }
        if self.agent_files.is_empty() {
            let progress = Progress::default();
            with_bar("training", &progress, |_| Classifier::train(cases, settings, &progress))
                .map_err(self.data.at_file())
        } else {
            // Agents go by number: a model records no path.
            let mut parts = vec![("agent 1".to_owned(), cases)];
            for file in &self.agent_files {
                let cases = self.data.read_more(file, &parts[0].1)?;
                parts.push((format!("agent {}", parts.len() + 1), cases));
            }
            Classifier::of_agents(&parts, settings)
        }
    }

    /// It comes after the model is saved, so that a closed pipe cannot lose that.
    fn sum_up(&self, model: &Model, path: &Path) -> Result<()> {
        let summary = summarise(model);
        let is_output_taken = matches!(path.to_str(), Some("-" | "/dev/stdout"));
        match (is_output_taken, self.json) {
            (true, true) => tell(serde_json::json!(summary)),
            (true, false) => tell(summary),
            (false, true) => print_json(&summary)?,
            (false, false) => print(summary)?,
        }
        tell_saved(path);
        Ok(())
    }
}

/// Notes classes that are too few or too many to be meant.
fn doubt_the_target(model: &Model) {
    let (classes, cases) = (model.classes().len(), model.cases().rows());
    let found = match classes {
        1 => "every case has the same class".into(),
        21.. if 2 * classes > cases => format!("there are {classes} classes in {cases} cases"),
        _ => return,
    };
    note(message!("{found}"; "is the target right? " [target] " chooses another"));
}
