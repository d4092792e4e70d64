//! `casebound similarity`: the matrix of a measure.

use std::path::PathBuf;

use clap::Args;

use super::backend::BackendArgs;
use super::console::with_bar;
use super::form::Form;
use super::input::DataArgs;
use super::method::first_measure;
use crate::cases::LabelKind;
use crate::message::Place;
use crate::output::OutputFile;
use crate::score::{SimilarityMatrix, matrix_file};
use crate::{Progress, Result};

const EXAMPLES: &str = "Examples:
  casebound similarity data/servo.csv --measures euclidean -o servo.npy
  casebound similarity data/servo.csv --measures servo.model.json -o matrix.csv";

/// Write the similarity of every pair of cases, with the query as the row
#[derive(Args, Debug)]
#[command(after_help = EXAMPLES)]
pub struct SimilarityArgs {
    /// A measure, a model, uniform or euclidean
    #[arg(long, value_name = "FILE", default_value = "uniform")]
    measures: PathBuf,
    /// A .npy file, or else CSV with no header [default: standard output]
    #[arg(short, long, value_name = "FILE", default_value = "-", hide_default_value = true)]
    output: PathBuf,
    #[command(flatten)]
    data: DataArgs,
    #[command(flatten)]
    backend: BackendArgs,
}

impl SimilarityArgs {
    pub fn run(&self) -> Result<()> {
        let backend = self.backend.open()?;
        Form::of(&self.output, &[Form::Csv, Form::Npy]);
        let mut output = OutputFile::create(&self.output, &[&self.data.data, &self.measures])?;
        let cases = self.data.read(LabelKind::Any)?;
        SimilarityMatrix::check_whole(cases.rows()).map_err(self.data.at_file())?;
        let matrix = SimilarityMatrix::new(&cases.attributes, &first_measure(&self.measures)?, &backend);
        let (mut matrix, progress) =
            (matrix.map_err(|error| error.at(Place::file(&self.measures)))?, Progress::default());
        with_bar("writing", &progress, |_| matrix_file::write(&mut matrix, &mut output, &progress))?;
        output.commit()
    }
}
