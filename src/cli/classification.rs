//! The options and the input of every command that classifies.

use std::path::{Path, PathBuf};

use casebound::Result;
use casebound::cases::{
    Cases, Column, LabelKind, NestedCases, NestedQueryReader, Values, is_nested_file, read_more_nested_cases,
    read_nested_cases,
};
use casebound::lid::{
    Caching, ClassifiedCases, Classifier, ClassifierMethod, ClassifierSettings, Conditions, Dealing, Problems, Reuse,
    Vote,
};
use clap::Args;

use super::console::{note, tell};
use super::input::{DataArgs, QueryArgs, batches};
use super::wrong_call;

const CLASSES: &str = "Classification (symbolic target)";

/// Queries in one batch share their search, so a classifier wants many at once.
const BATCH_ROWS: usize = 1 << 17;

#[derive(Args, Clone, Debug, Default, PartialEq)]
pub struct ClassificationArgs {
    /// The conditions on symbols that a term may have [default: equal-or-not]
    #[arg(long, value_name = "KIND", ignore_case = true, help_heading = CLASSES)]
    conditions: Option<Conditions>,
    /// c-lid: which terms are kept as patterns [default: pure]
    #[arg(long, value_name = "POLICY", ignore_case = true, help_heading = CLASSES)]
    caching: Option<Caching>,
    /// c-lid: when the patterns are used [default: majority]
    #[arg(long, value_name = "POLICY", ignore_case = true, help_heading = CLASSES)]
    reuse: Option<Reuse>,
    /// antiunify: the most cases, nearest first, to rank for a query [default: 2000]
    #[arg(long, value_name = "N", help_heading = CLASSES, hide_short_help = true)]
    shortlist: Option<usize>,
    /// committee: how many agents the cases are dealt to [default: 5]
    #[arg(long, value_name = "N", help_heading = CLASSES)]
    agents: Option<usize>,
    /// committee: how the cases are dealt [default: even]
    #[arg(long, value_name = "WAY", ignore_case = true, help_heading = CLASSES)]
    dealing: Option<Dealing>,
    /// committee: what a vote weighs [default: endorsed]
    #[arg(long, value_name = "KIND", ignore_case = true, help_heading = CLASSES)]
    vote: Option<Vote>,
}

impl ClassificationArgs {
    /// An option that the method would not read is a wrong call.
    pub fn settings(&self, method: ClassifierMethod, seed: u64) -> ClassifierSettings {
        use ClassifierMethod::{Antiunify, CLid, Committee, Lid};
        for (option, is_given, methods) in [
            ("--conditions", self.conditions.is_some(), &[Lid, CLid, Committee][..]),
            ("--caching", self.caching.is_some(), &[CLid]),
            ("--reuse", self.reuse.is_some(), &[CLid]),
            ("--shortlist", self.shortlist.is_some(), &[Antiunify]),
            ("--agents", self.agents.is_some(), &[Committee]),
            ("--dealing", self.dealing.is_some(), &[Committee]),
            ("--vote", self.vote.is_some(), &[Committee]),
        ] {
            if is_given && !methods.contains(&method) {
                wrong_call(format!("{option} is not an option of {method}; drop it, or use --method {}", methods[0]));
            }
        }
        let default = ClassifierSettings::default();
        let settings = ClassifierSettings {
            method,
            conditions: self.conditions.unwrap_or_default(),
            caching: self.caching.unwrap_or_default(),
            reuse: self.reuse.unwrap_or_default(),
            shortlist: self.shortlist.unwrap_or(default.shortlist),
            agents: self.agents.unwrap_or(default.agents),
            dealing: self.dealing.unwrap_or_default(),
            vote: self.vote.unwrap_or_default(),
            seed,
        };
        settings.check().unwrap_or_else(|error| wrong_call(error));
        settings
    }

    /// Further files of cases are for a committee that is not dealt out.
    pub fn check_agent_files(&self, method: ClassifierMethod, files: &[PathBuf]) {
        match files.first() {
            Some(file) if method != ClassifierMethod::Committee => wrong_call(format!(
                "{} would be a second file of cases, which only --method committee takes; name the model with -o",
                file.display()
            )),
            Some(_) if self.agents.is_some() || self.dealing.is_some() => {
                wrong_call("with several files each is one agent; drop --agents and --dealing, or give one file")
            }
            _ => {}
        }
    }
}

/// Cases, by what their target turned out to be.
pub enum AnyCases {
    Regression(Cases),
    Classification(ClassifiedCases),
}

impl DataArgs {
    /// Reads a table or nested cases, and says aloud what they hold.
    pub fn read_any(&self, labels: LabelKind) -> Result<AnyCases> {
        if is_nested_file(&self.data) {
            let cases = self.read_nested()?;
            tell(cases.describe());
            return Ok(AnyCases::Classification(cases.into()));
        }
        let cases = self.read(labels)?;
        tell(cases.describe());
        Ok(match cases.target.values {
            Values::Numbers(_) => AnyCases::Regression(cases),
            Values::Symbols(_) => AnyCases::Classification(cases.into()),
        })
    }

    /// Reads another agent's cases, or test cases, with the target and types of `like`.
    pub fn read_classified_like(&self, path: &Path, like: &ClassifiedCases) -> Result<ClassifiedCases> {
        let Problems::Table(table) = &like.problems else {
            let mut options = self.options(LabelKind::Classes);
            options.dialect.skip.clear();
            return Ok(read_more_nested_cases(path, &like.target.name, &options).inspect(say_notes)?.into());
        };
        let like = Cases { attributes: table.clone(), target: like.target.clone(), ids: like.ids.clone() };
        Ok(self.read_test(path, &like)?.into())
    }

    /// Reads nested cases, and says aloud what was decided.
    pub fn read_nested(&self) -> Result<NestedCases> {
        read_nested_cases(&self.data, &self.options(LabelKind::Classes)).inspect(say_notes)
    }
}

fn say_notes(cases: &NestedCases) {
    cases.notes.iter().for_each(note);
}

/// Some queries of either shape.
pub struct Batch {
    pub problems: Problems,
    pub ids: Column,
    pub kept: Vec<Column>,
}

/// The queries for a classifier, with the names that their `ids` and `kept` columns will have.
pub struct Batches {
    pub id_name: String,
    pub kept_names: Vec<String>,
    pub batches: Box<dyn Iterator<Item = Result<Batch>>>,
}

impl QueryArgs {
    /// Opens queries in the shape of the model's cases.
    pub fn open_for(&self, model: &Classifier) -> Result<Batches> {
        match &model.cases().problems {
            Problems::Table(table) => {
                let reader = self.open(table)?.with_batch_rows(BATCH_ROWS);
                let (id_name, kept_names) = (reader.id_name(), reader.kept_names());
                let batches = batches(reader).map(|batch| {
                    batch.map(|own| Batch { problems: Problems::Table(own.attributes), ids: own.ids, kept: own.kept })
                });
                Ok(Batches { id_name, kept_names, batches: Box::new(batches) })
            }
            Problems::Nested(nested) => {
                let options = self.options();
                let mut reader = NestedQueryReader::open(&self.queries, nested, &model.cases().target.name, &options)?;
                let batches = std::iter::from_fn(move || {
                    let batch = reader.next()?;
                    reader.take_notes().into_iter().for_each(note);
                    Some(batch.map(|own| Batch {
                        problems: Problems::Nested(own.attributes),
                        ids: own.ids,
                        kept: own.kept,
                    }))
                });
                Ok(Batches {
                    id_name: options.id.unwrap_or_default(),
                    kept_names: options.keep,
                    batches: Box::new(batches),
                })
            }
        }
    }
}
