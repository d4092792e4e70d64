//! `casebound study`: a grid of data sets, methods, sizes and seeds.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use clap::Args;

use super::backend::BackendArgs;
use super::console::{note, print, print_json, shown, tell, tell_backend_notes, with_bar};
use crate::message::message;
use crate::output::count;
use crate::report::Document;
use crate::report::study::describe_study;
use crate::study::grid::{Folder, Shard, Study, StudyFile, spell_key};
use crate::{Error, Progress, Result};

const EXAMPLES: &str = r#"Examples:
  casebound study benches/studies/servo.toml -o servo
  casebound study big.toml -o part-2 --shard 2/3
  casebound study big.toml -o all --merge part-1 part-2 part-3

A study file, in which each list multiplies the methods:
  repeats = 10
  split = "0.8/0.2"

  [[data]]
  path = "cases.csv"

  [[method]]
  error = ["pii", "pci-loo"]
  bins = [10, 20]"#;

/// The failures that are told as they happen; `results.csv` has all.
const TOLD_FAILURES: usize = 5;

/// Run a grid of data sets, methods, sizes and seeds
#[derive(Args, Debug)]
#[command(after_help = EXAMPLES)]
pub struct StudyArgs {
    /// The study, in TOML; its paths are relative to it
    #[arg(value_name = "STUDY.toml")]
    study: PathBuf,
    /// The folder for results.csv, report.html and the rest; runs that it has already are not done again
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Do only part I of N, counted from 1; the parts may share a folder
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// First take the results that these folders have
    #[arg(long, value_name = "DIR", num_args = 1..)]
    merge: Vec<PathBuf>,
    /// Run nothing: check the study, and report on the results so far
    #[arg(long)]
    report_only: bool,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    backend: BackendArgs,
}

impl StudyArgs {
    pub fn run(&self) -> Result<()> {
        let backend = &self.backend.open()?;
        let study = &Study::new(&StudyFile::read(&self.study)?)?;
        study.check(backend)?;
        study.notes().iter().for_each(|message| note(message.spelled(spell_key)));
        let folder = Folder::open(&self.output, study.inputs(), self.shard.unwrap_or_default())?;
        for other in &self.merge {
            tell(format_args!("Took {} runs from {}", count(study.merge(other, &folder)?), shown(other)));
        }
        let pending = study.pending(&folder)?;
        tell(format_args!("Runs to do: {}; done before: {}", count(pending.left()), count(pending.done())));
        let (progress, ended, failed) = (Progress::default(), AtomicUsize::new(0), AtomicUsize::new(0));
        if !self.report_only {
            with_bar("the first runs", &progress, |bar| {
                pending.run(backend, &progress, |problem| {
                    bar.set_message(format!("{} of {} runs", ended.fetch_add(1, Relaxed) + 1, pending.left()));
                    if let Some(problem) = problem.filter(|_| failed.fetch_add(1, Relaxed) < TOLD_FAILURES) {
                        bar.suspend(|| note(format!("a run failed: {problem}")));
                    }
                })
            })?;
            tell_backend_notes(backend);
        }
        self.report(study, &folder)?;
        match failed.into_inner() {
            0 => Ok(()),
            failed => Err(Error::Input(message!(
                "{failed} of {} runs failed", pending.left();
                "the column `problem` of " (self.output.join("results.csv").display())
                " says why, and the same command tries them again"
            ))),
        }
    }

    fn report(&self, study: &Study, folder: &Folder) -> Result<()> {
        // Shards that end together take turns, so that the last report has all results.
        let turn = folder.lock("report")?;
        let summary = study.summarise(folder)?;
        let sections = describe_study(&summary);
        folder.write("summary.csv", |file| summary.write_csv(file))?;
        for figure in sections.iter().flat_map(Document::figures) {
            folder.write(Path::new("figures").join(&figure.file_name), |file| file.write_all(figure.svg.as_bytes()))?;
        }
        folder.write("report.html", |file| file.write_all(Document::page(&summary.title, &sections).as_bytes()))?;
        drop(turn);
        if self.json {
            print_json(&summary)?
        } else {
            print(sections[0].text())?
        }
        tell(format_args!("Saved {0}results.csv and {0}report.html", shown(&self.output.join(""))));
        Ok(())
    }
}
