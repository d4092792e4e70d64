//! The options of the commands that change a model's cases.

use std::path::{Path, PathBuf};

use clap::Args;

use super::backend::BackendArgs;
use super::console::{print, tell, tell_saved};
use crate::Result;
use crate::model::Model;
use crate::output::OutputFile;

#[derive(Args, Debug)]
pub struct ChangingArgs {
    /// A model that `train` saved
    pub model: PathBuf,
    /// Save the changed model here, and leave MODEL as it is
    #[arg(short, long, value_name = "MODEL")]
    output: Option<PathBuf>,
    #[command(flatten)]
    backend: BackendArgs,
}

impl ChangingArgs {
    /// Reads the model, saves what `change` makes of it, and prints what `change` has to say. Another process that
    /// changes the same file waits meanwhile, so neither undoes the other's work.
    pub fn change(&self, inputs: &[&Path], change: impl FnOnce(Model) -> Result<(Model, String)>) -> Result<()> {
        let backend = self.backend.open()?;
        let path = self.output.as_ref().unwrap_or(&self.model);
        let output = OutputFile::create(path, inputs)?;
        let is_file = output.is_file();
        let turn = output.take_turn()?;
        let (model, report) = change(Model::read_on(&self.model, &backend)?)?;
        output.save(|file| model.write(file))?;
        drop(turn);
        if is_file {
            print(report)?;
        } else {
            tell(report.trim_end());
        }
        tell_saved(path);
        Ok(())
    }
}
