//! `casebound predict`: one row for each query.

use std::io::Write;
use std::path::PathBuf;

use casebound::cases::Column;
use casebound::lid::Classifier;
use casebound::model::{Model, Regressor};
use casebound::output::{OutputFile, spreadsheet_text};
use casebound::{Error, Result};
use clap::Args;
use serde_json::{Map, Value};

use super::backend::BackendArgs;
use super::input::{QueryArgs, batches};
use super::regression::{confidence, refuse_confidence};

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
        let (id, names) =
            (self.queries.has_id().then(|| reader.id_name()), ["lower", "point", "upper", "status", "outside"]);
        let mut rows = Rows::new(output, self.json, id, reader.kept_names(), &names)?;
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
                rows.write(rows.passed_through(&queries.ids, &queries.kept, row).chain(cells))?;
            }
        }
        rows.finish()
    }

    fn classes(&self, model: &Classifier, output: &mut OutputFile) -> Result<()> {
        refuse_confidence(self.confidence);
        let queries = self.queries.open_for(model)?;
        let names = ["class", "probability", "status", "support", "against", "class_counts", "explanation"];
        let mut rows =
            Rows::new(output, self.json, self.queries.has_id().then_some(queries.id_name), queries.kept_names, &names)?;
        for batch in queries.batches {
            let batch = batch?;
            let answers = model.classify(&batch.problems).map_err(|error| error.at(self.queries.queries.display()))?;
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
                rows.write(rows.passed_through(&batch.ids, &batch.kept, row).chain(cells))?;
            }
        }
        rows.finish()
    }
}

/// Answers as CSV or JSON Lines, each after the query's `--id` and `--keep` columns.
struct Rows<'a> {
    path: PathBuf,
    names: Vec<String>,
    has_id: bool,
    sink: Sink<'a>,
}

enum Sink<'a> {
    Csv(Box<csv::Writer<&'a mut OutputFile>>),
    Json(&'a mut OutputFile),
}

impl<'a> Rows<'a> {
    fn new(
        output: &'a mut OutputFile,
        json: bool,
        id: Option<String>,
        kept: Vec<String>,
        own: &[&str],
    ) -> Result<Rows<'a>> {
        let id = id.filter(|id| !kept.contains(id));
        let (has_id, path, mut names) = (id.is_some(), output.path().to_owned(), Vec::new());
        for mut name in id.into_iter().chain(kept) {
            // The answer's columns keep their fixed names.
            while own.contains(&name.as_str()) || names.contains(&name) {
                name.insert_str(0, "query_");
            }
            names.push(name);
        }
        names.extend(own.iter().map(|&name| name.to_owned()));
        let sink = if json { Sink::Json(output) } else { Sink::Csv(Box::new(csv::Writer::from_writer(output))) };
        let mut rows = Rows { path, names: names.clone(), has_id, sink };
        if !json {
            rows.write(names.into_iter().map(Value::from))?;
        }
        Ok(rows)
    }

    fn passed_through<'q>(
        &self,
        ids: &'q Column,
        kept: &'q [Column],
        row: usize,
    ) -> impl Iterator<Item = Value> + use<'q> {
        self.has_id.then_some(ids).into_iter().chain(kept).map(move |column: &Column| column.text(row).into())
    }

    fn write(&mut self, cells: impl Iterator<Item = Value>) -> Result<()> {
        let written = match &mut self.sink {
            Sink::Json(out) => {
                writeln!(out, "{}", Value::Object(self.names.iter().cloned().zip(cells).collect::<Map<_, _>>()))
            }
            Sink::Csv(out) => {
                let text = |cell: Value| match cell {
                    Value::Null => String::new(),
                    Value::String(text) => spreadsheet_text(&text).into_owned(),
                    Value::Number(number) if number.is_f64() => number.as_f64().unwrap_or_default().to_string(),
                    other => other.to_string(),
                };
                // Only the cause of a CSV error says that the pipe was closed.
                out.write_record(cells.map(text)).map_err(|error| match error.into_kind() {
                    csv::ErrorKind::Io(cause) => cause,
                    other => std::io::Error::other(format!("{other:?}")),
                })
            }
        };
        written.map_err(Error::io(&self.path))
    }

    fn finish(self) -> Result<()> {
        match self.sink {
            Sink::Csv(mut out) => out.flush().map_err(Error::io(&self.path)),
            Sink::Json(_) => Ok(()),
        }
    }
}
