//! `casebound inspect`: what a model has learned.

use std::io::Write;
use std::path::PathBuf;

use clap::Args;

use super::backend::BackendArgs;
use super::console::{print, print_json, tell_saved, with_bar};
use super::form::Form;
use crate::cases::Cases;
use crate::lid::Classifier;
use crate::model::{Model, Regressor};
use crate::output::OutputFile;
use crate::report::inspect::{ClassInspection, inspect_regressor, reliability};
use crate::report::{Document, inspect_classifier};
use crate::{Error, Progress, Result};

const EXAMPLES: &str = "Examples:
  casebound inspect abalone.model.json
  casebound inspect abalone.model.json -o report.html --figures figures";

/// Show what a model has learned
#[derive(Args, Debug)]
#[command(after_help = EXAMPLES)]
pub struct InspectArgs {
    /// A model that `train` saved
    model: PathBuf,
    /// Write a page with figures
    #[arg(short, long, value_name = "REPORT.html")]
    output: Option<PathBuf>,
    /// Save each figure as an SVG file in this folder
    #[arg(long, value_name = "DIR")]
    figures: Option<PathBuf>,
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    backend: BackendArgs,
}

impl InspectArgs {
    pub fn run(&self) -> Result<()> {
        let backend = self.backend.open()?;
        let page = self.output.as_ref().map(|path| Form::create(path, Form::Html, &[&self.model])).transpose()?;
        match Model::read_on(&self.model, &backend)? {
            Model::Regression(regressor) => self.regressor(&regressor, page),
            Model::Classification(classifier) => self.classifier(&classifier, page),
            Model::LearnedClasses(classifier) => {
                let inspection = ClassInspection::new(&classifier);
                self.save(classifier.cases(), &inspection.sections()?, page)?;
                self.show(&inspection)
            }
        }
    }

    fn regressor(&self, model: &Regressor, page: Option<OutputFile>) -> Result<()> {
        let progress = [Progress::default(), Progress::default()];
        let inspection = with_bar("comparing all cases", &progress[0], |_| inspect_regressor(model, &progress[0]))?;
        if self.wants_figures() {
            let sections = with_bar("drawing", &progress[1], |_| inspection.sections(&progress[1]))?;
            self.save(model.cases(), &sections, page)?;
        }
        self.show(&inspection)
    }

    fn classifier(&self, model: &Classifier, page: Option<OutputFile>) -> Result<()> {
        let summary = inspect_classifier(model);
        self.save(model.cases(), &[summary.document(), reliability(&summary.held_out)], page)?;
        self.show(&summary)
    }

    fn wants_figures(&self) -> bool {
        self.output.is_some() || self.figures.is_some()
    }

    /// Prints the findings, unless files took their place.
    fn show(&self, findings: &(impl serde::Serialize + std::fmt::Display)) -> Result<()> {
        match (self.json, self.wants_figures()) {
            (true, _) => print_json(findings),
            (false, true) => Ok(()),
            (false, false) => print(findings),
        }
    }

    fn save(&self, cases: &Cases, sections: &[Document], page: Option<OutputFile>) -> Result<()> {
        let write = |file: OutputFile, text: &str| {
            let path = file.path().to_owned();
            file.save(|file| file.write_all(text.as_bytes())).map(|()| tell_saved(&path))
        };
        if let Some(page) = page {
            write(page, &Document::page(&format!("A model for {}", cases.target.name), sections))?;
        }
        let Some(folder) = &self.figures else { return Ok(()) };
        std::fs::create_dir_all(folder).map_err(Error::io(folder))?;
        let mut figures = sections.iter().flat_map(Document::figures);
        figures.try_for_each(|figure| {
            write(OutputFile::create(folder.join(&figure.file_name), &[&self.model])?, &figure.svg)
        })
    }
}
