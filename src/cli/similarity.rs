//! `casebound similarity`: the matrix of a measure.

use std::path::PathBuf;

use casebound::cases::LabelKind;
use casebound::limits::MAX_WRITTEN_MATRIX;
use casebound::output::OutputFile;
use casebound::score::SimilarityMatrix;
use casebound::{Error, Progress, Result};
use clap::Args;

use super::backend::BackendArgs;
use super::console::{note, with_bar};
use super::input::DataArgs;
use super::matrix_file;
use super::score::bound_measures;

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
        let mut output = OutputFile::create(&self.output, &[&self.data.data, &self.measures])?;
        let cases = self.data.read(LabelKind::Any)?;
        if cases.rows() > MAX_WRITTEN_MATRIX {
            let problem = format!(
                "a written matrix may have {MAX_WRITTEN_MATRIX} cases, not {}; `score` needs no matrix",
                cases.rows()
            );
            return Err(Error::Input(problem).at(self.data.data.display()));
        }
        let (measures, places) = bound_measures(&self.measures, &cases)?;
        if measures.len() > 1 {
            note(format_args!(
                "{} has {} measures; this is the matrix of the first",
                self.measures.display(),
                measures.len()
            ));
        }
        let mut matrix =
            SimilarityMatrix::on(&backend, &cases.attributes, &measures[0]).map_err(|error| error.at(&places[0]))?;
        let progress = Progress::default();
        with_bar("writing", &progress, |_| matrix_file::write(&mut matrix, &self.output, &mut output, &progress))
            .map_err(Error::io(&self.output))?;
        output.commit()
    }
}
