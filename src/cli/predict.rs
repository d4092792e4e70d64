//! `casebound predict`: one row for each query.

use std::path::PathBuf;

use clap::Args;
use serde_json::Value;

use super::backend::BackendArgs;
use super::input::{QueryArgs, batches};
use super::regression::{confidence, refuse_confidence};
use super::rows::Rows;
use crate::Result;
use crate::lid::Classifier;
use crate::model::{Model, Regressor};
use crate::output::OutputFile;

const EXAMPLES: &str = "Examples:
  casebound predict abalone.model.json queries.csv
  casebound predict abalone.model.json queries.csv --confidence 0.99 --keep tag -o answers.csv
  cat queries.csv | casebound predict abalone.model.json - --json";

/// Answer queries with a model
#[derive(Args, Debug)]
#[command(after_help = EXAMPLES)]
pub struct PredictArgs {
    /// A model that `train` saved
    model: PathBuf,
    /// Write the answers here, not to standard output
    #[arg(short, long, value_name = "FILE", default_value = "-", hide_default_value = true)]
    output: PathBuf,
    /// Another level than the model was trained for
    #[arg(long, value_name = "P", value_parser = confidence)]
    confidence: Option<f64>,
    /// Write JSON Lines, not CSV
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    queries: QueryArgs,
    #[command(flatten)]
    backend: BackendArgs,
}

impl PredictArgs {
    pub fn run(&self) -> Result<()> {
        self.backend.open()?;
        let mut output = OutputFile::create(&self.output, &[&self.model, &self.queries.queries])?;
        match Model::read(&self.model)? {
            Model::Regression(regressor) => self.intervals(&regressor, &mut output)?,
            Model::Classification(classifier) => self.classes(&classifier, &mut output)?,
        }
        output.commit()
    }

    fn intervals(&self, model: &Regressor, output: &mut OutputFile) -> Result<()> {
        model.margin(self.confidence).map_err(|error| error.at(self.model.display()))?;
        let (attributes, target) = (&model.cases().attributes, &model.cases().target);
        let reader = self.queries.open(attributes)?;
        let names = ["lower", "point", "upper", "status", "outside"];
        let mut rows = Rows::new(output, self.json, reader.passed_names(), &names)?;
        let value =
            |number: f64| if target.holds_dates() { target.number_text(number).into() } else { Value::from(number) };
        for queries in batches(reader) {
            let queries = queries?;
            for (row, answer) in model.predict(&queries.attributes, self.confidence)?.into_iter().enumerate() {
                let [lower, upper] = answer.interval.map_or([Value::Null, Value::Null], |ends| ends.map(value));
                let outside: Vec<&str> =
                    answer.outside.iter().map(|&place| attributes.columns()[place].name.as_str()).collect();
                let cells =
                    [lower, value(answer.point), upper, answer.status.to_string().into(), outside.join("; ").into()];
                rows.write(&queries, row, cells)?;
            }
        }
        rows.finish()
    }

    fn classes(&self, model: &Classifier, output: &mut OutputFile) -> Result<()> {
        refuse_confidence(self.confidence);
        let reader = self.queries.open_like(model.cases())?;
        let names = ["class", "probability", "status", "support", "against", "class_counts", "explanation"];
        let mut rows = Rows::new(output, self.json, reader.passed_names(), &names)?;
        for batch in batches(reader) {
            let batch = batch?;
            let answers = model.classify(&batch.attributes).map_err(self.queries.at_file())?;
            for (row, answer) in answers.iter().enumerate() {
                let (reason, counts) = (answer.reason(), answer.class_counts());
                let counts = counts
                    .iter()
                    .filter(|_| reason.counterexamples > 0)
                    .map(|(class, cases)| format!("{class}: {cases}"));
                let cells: [Value; 7] = [
                    reason.class.into(),
                    answer.probabilities()[0].1.into(),
                    answer.status().into(),
                    reason.endorsing.into(),
                    reason.counterexamples.into(),
                    counts.collect::<Vec<_>>().join("; ").into(),
                    reason.term.to_string().into(),
                ];
                rows.write(&batch, row, cells)?;
            }
        }
        rows.finish()
    }
}
