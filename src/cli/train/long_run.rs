//! Training that shows its progress, and loses no work to a signal, a time limit, a kill or a repeated command.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::beside::{checkpoints, free_checkpoint, free_stopped_model};
use crate::cli::console::{note, shown, tell, tell_backend_notes, with_bar};
use crate::cli::ending::{stop_on_signal, wrong_call};
use crate::message::message;
use crate::model::{Model, RegressionMethod, Training};
use crate::output::{OutputFile, count, terminal_text};
use crate::score::Backend;
use crate::{Error, Progress, Result};

/// The least time between checkpoints.
const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(2);
/// Checkpoints take at most about one part in so many of the time.
const WORK_PER_CHECKPOINT: u32 = 50;
/// From this many cases the default generations are few, and a sample gives more for the time.
const SAMPLE_HINT_FROM: usize = 20_000;

pub struct LongRun {
    pub output: OutputFile,
    pub resume: bool,
    pub time_limit: Option<Duration>,
}

/// The checkpoint of this run.
struct OwnCheckpoint<'a> {
    /// `None` if the model goes to a stream.
    model: Option<&'a Path>,
    /// `None` until it has one.
    path: Option<PathBuf>,
}

impl OwnCheckpoint<'_> {
    /// Losing the means to resume is no reason to lose the run, so a failure is only told.
    fn save<M>(&mut self, training: &Training<M>) {
        let Some(path) = self.path.clone().or_else(|| self.model.map(free_checkpoint)) else { return };
        match training.save_checkpoint(&path) {
            Ok(()) => self.path = Some(path),
            Err(error) => note(error),
        }
    }
}

impl LongRun {
    /// Runs the training that `begin` gives, saves its model as one of this `kind`, and gives that with its path.
    pub fn train<'a, M>(
        self,
        begin: impl FnOnce() -> Result<Training<'a, M>>,
        kind: fn(M) -> Model,
        backend: &Backend,
    ) -> Result<(Model, PathBuf)> {
        let progress = Arc::new(self.time_limit.map_or_else(Progress::default, Progress::with_time_limit));
        stop_on_signal(&progress);
        let mut training = begin()?;
        let settings = training.settings().clone();
        tell(format_args!("Backend: {}", terminal_text(&training.backend()?.to_string())));
        let is_evolved = settings.method == RegressionMethod::Ccbi;
        if is_evolved
            && training.cases().rows() >= SAMPLE_HINT_FROM
            && settings.sample.or(settings.generations).is_none()
        {
            note(
                message!("so many cases leave time for only {} generations", training.generations(); [sample = 4000] " allows many more"),
            );
        }
        let asked = self.output.path().to_owned();
        let mut checkpoint =
            OwnCheckpoint { model: self.output.is_file().then_some(&asked), path: self.start(&mut training)? };

        let start = Instant::now();
        let (model, pace) = with_bar("generation 1", &progress, |bar| {
            let mut next_checkpoint = start + CHECKPOINT_INTERVAL;
            training.run(&progress, |training| {
                let (done, all) = (training.generation(), training.generations());
                let least = training.least_error().map_or(0.0, |error| error.as_f64());
                bar.set_message(format!("generation {done} of {all}, {} {least:.3e}", settings.error_function()));
                backend.take_notes().into_iter().for_each(|text| bar.suspend(|| note(text)));
                if Instant::now() >= next_checkpoint && done < all {
                    let began = Instant::now();
                    bar.suspend(|| checkpoint.save(training));
                    next_checkpoint = Instant::now() + CHECKPOINT_INTERVAL.max(began.elapsed() * WORK_PER_CHECKPOINT);
                }
                Ok(())
            })?;
            // Most pairs are never looked at in finding the nearest cases, so only evolution has a rate.
            let pace = is_evolved.then(|| pace(progress.done(), start.elapsed()));
            // The fit can be long, and can be killed.
            if training.generation() < training.generations() || checkpoint.path.is_some() {
                bar.suspend(|| checkpoint.save(&training));
            }
            if training.is_hurried(&progress) {
                bar.suspend(|| note("to keep the time limit, the profile comes from a sample of the cases"));
            }
            bar.set_message("fitting the model");
            Ok::<_, Error>((kind(training.model(&progress)?), pace))
        })?;
        tell_backend_notes(backend);

        let (done, all) = (training.generation(), training.generations());
        // Saving takes memory too.
        drop(training);
        let is_finished = done == all;
        let is_in_the_way = !is_finished && progress.was_asked_to_stop() && asked.is_file();
        let output = if is_in_the_way { OutputFile::create(free_stopped_model(&asked), &[])? } else { self.output };
        let path = output.path().to_owned();
        output.save(|file| model.write(file))?;
        match (is_finished, &checkpoint.path) {
            (true, Some(own)) => std::fs::remove_file(own).map_err(Error::io(own))?,
            (true, None) => {}
            (false, own) => note(format!(
                "stopped early, after {done} of {all} generations; the best model so far is saved{}{}",
                if is_in_the_way {
                    format!(" as {}, so that {} stays", shown(&path), shown(&asked))
                } else {
                    String::new()
                },
                if own.is_some() { ", and the same command with --resume carries on" } else { "" }
            )),
        }
        tell(pace.unwrap_or_default());
        Ok((model, path))
    }

    /// Resumes the furthest checkpoint of the same data and options, if that was asked for, and gives its path.
    fn start<M>(&self, training: &mut Training<M>) -> Result<Option<PathBuf>> {
        if self.resume && !self.output.is_file() {
            wrong_call(
                message!("a model that goes to a stream has no checkpoint"; "drop " [resume] ", or name a file"),
            );
        }
        let found = if self.output.is_file() { checkpoints(self.output.path()) } else { Vec::new() };
        let Some(first) = found.first() else {
            if self.resume {
                note("there is no checkpoint to resume, so this starts afresh");
            }
            return Ok(None);
        };
        if !self.resume {
            note(message!("starting afresh, and keeping {}", first.display(); [resume] " would carry on from it"));
            return Ok(None);
        }
        let fitting =
            found.iter().filter_map(|path| training.resume(path).ok().map(|()| (training.generation(), path)));
        // Where none fits, the first says why.
        let path = fitting.max().map_or(first, |(_, path)| path);
        training.resume(path)?;
        note(format!("resuming after generation {} from {}", training.generation(), path.display()));
        Ok(Some(path.clone()))
    }
}

fn pace(pairs: u64, time: Duration) -> String {
    let seconds = time.as_secs_f64();
    let millions = count((pairs as f64 / seconds.max(1e-9) / 1e6) as u64);
    format!("Evolved for {seconds:.1} s, at {millions} million pair evaluations a second\n")
}
