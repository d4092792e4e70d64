//! A learned measure in the formats of other tools, with a report of what each format changes.

mod cbrkit;
mod deviation;
mod json;
#[cfg(feature = "mycbr")]
mod mycbr;

use std::io::Write;
use std::path::Path;

use serde::Deserialize;

use crate::Result;
use crate::model::Model;
use crate::output::OutputFile;

/// The tool that an export is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum ExportFormat {
    /// The measure as `--measures` and `--init` read it
    Json,
    /// A myCBR project (.prj) with the model's cases
    Mycbr,
    /// A Python module for cbrkit
    Cbrkit,
}

/// An exported measure.
#[derive(Clone, Debug)]
pub struct Export {
    /// The content of the file.
    pub bytes: Vec<u8>,
    /// What the format cannot express, and how much that changes the similarities among the model's cases.
    pub notes: Vec<String>,
}

impl Export {
    /// Writes the file, which appears whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        OutputFile::create(path, &[])?.save(|file| file.write_all(&self.bytes))
    }
}

/// Exports the measure of a model. A myCBR project takes its name from `path`, where it is meant to be written.
pub fn export_measure(model: &Model, format: ExportFormat, path: &Path) -> Result<Export> {
    let (measure, cases) = (model.measure()?, model.cases());
    let mut export = match format {
        ExportFormat::Json => Export { bytes: json::text(measure).into(), notes: Vec::new() },
        #[cfg(not(feature = "mycbr"))]
        ExportFormat::Mycbr => {
            crate::error::refuse!(at path, "this build cannot write myCBR"; "build it with the feature `mycbr`")
        }
        #[cfg(feature = "mycbr")]
        ExportFormat::Mycbr => mycbr::project(measure, cases, &path.file_stem().unwrap_or_default().to_string_lossy())?,
        ExportFormat::Cbrkit => cbrkit::module(measure, &cases.attributes)?,
    };
    let adapts = match model {
        Model::Regression(regressor) => regressor.adapts(),
        Model::LearnedClasses(classifier) => classifier.credible().is_none(),
        Model::Classification(_) => false,
    };
    if adapts {
        export.notes.push("the model also adapts labels to the query, which is no part of a measure".into());
    }
    if cases.attributes.columns().iter().any(|column| column.holds_dates()) {
        export.notes.push("a date is a number of days since 1970-01-01".into());
    }
    Ok(export)
}
