//! `casebound export`: a learned measure, for other tools.

use std::io::Write;
use std::path::PathBuf;

use clap::Args;

use super::console::note;
use super::ending::wrong_call;
use crate::Result;
use crate::message::{Place, message};
use crate::model::Model;
use crate::output::OutputFile;
use crate::report::{ExportFormat, export_measure};

const EXAMPLES: &str = "Examples:
  casebound export servo.model.json --to json -o measure.json
  casebound export servo.model.json --to mycbr -o servo.prj
  casebound export servo.model.json --to cbrkit -o servo_measure.py";

/// Write a model's learned measure as JSON, for myCBR or for cbrkit
#[derive(Args, Debug)]
#[command(after_help = EXAMPLES)]
pub struct ExportArgs {
    /// A model that `train` wrote with a learned measure
    model: PathBuf,
    /// The format
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    to: ExportFormat,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl ExportArgs {
    pub fn run(self) -> Result<()> {
        if self.to == ExportFormat::Mycbr && self.output.is_none() {
            wrong_call(message!("a myCBR project is a ZIP file"; "name it with -o FILE.prj"));
        }
        let path = self.output.unwrap_or_else(|| "-".into());
        let output = OutputFile::create(&path, &[&self.model])?;
        let export = export_measure(&Model::read(&self.model)?, self.to, &path)
            .map_err(|error| error.at(Place::file(&self.model)))?;
        output.save(|file| file.write_all(&export.bytes))?;
        export.notes.into_iter().for_each(note);
        Ok(())
    }
}
