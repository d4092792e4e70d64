//! Evolution that shows its progress and survives a signal, a time limit or a kill.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::cases::Cases;
use crate::cli::console::{note, tell, tell_backend_notes, with_bar};
use crate::model::{RegressionSettings, Regressor, Training};
use crate::output::{OutputFile, count, terminal_text};
use crate::score::Backend;
use crate::{Error, Progress, Result};

/// The least time between checkpoints.
const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(2);
/// Checkpoints take at most about one part in so many of the time.
const WORK_PER_CHECKPOINT: u32 = 50;
/// From this many cases the default generations are few, and `--sample` gives more for the time.
const SAMPLE_HINT_FROM: usize = 20_000;

pub struct LongRun<'a> {
    /// `None` if the model goes to a stream.
    checkpoint: Option<PathBuf>,
    inputs: Vec<&'a Path>,
    progress: Arc<Progress>,
    /// Whether the checkpoint is this run's own, and whether the run was cut short.
    owns_checkpoint: bool,
    cut_short: bool,
}

impl<'a> LongRun<'a> {
    pub fn new(model: &OutputFile, inputs: Vec<&'a Path>, time_limit: Option<Duration>) -> LongRun<'a> {
        let checkpoint =
            model.is_file().then(|| [model.path().as_os_str(), ".checkpoint".as_ref()].join("".as_ref()).into());
        let progress = Arc::new(time_limit.map_or_else(Progress::default, Progress::with_time_limit));
        LongRun { checkpoint, inputs, progress, owns_checkpoint: false, cut_short: false }
    }

    pub fn train(
        &mut self,
        cases: &Cases,
        settings: &RegressionSettings,
        backend: &Backend,
        resume: bool,
    ) -> Result<Regressor> {
        self.stop_on_signal()?;
        let mut training = Training::new(cases, settings, backend)?;
        tell(format_args!("Backend: {}", terminal_text(&training.backend()?.to_string())));
        if cases.rows() >= SAMPLE_HINT_FROM && settings.sample.is_none() && settings.generations.is_none() {
            note(format_args!(
                "so many cases leave time for only {} generations; --sample 4000 allows many more",
                training.generations()
            ));
        }
        match self.checkpoint.as_deref().filter(|path| path.exists()) {
            Some(path) if resume => {
                training.resume(path)?;
                self.owns_checkpoint = true;
                note(format_args!("resuming after generation {} from {}", training.generation(), path.display()));
            }
            Some(path) => {
                note(format_args!("starting afresh; with --resume this would carry on from {}", path.display()))
            }
            None if resume => note("there is no checkpoint to resume, so this starts afresh"),
            None => {}
        }

        let (progress, start) = (self.progress.clone(), Instant::now());
        let mut next_checkpoint = start + CHECKPOINT_INTERVAL;
        let (regressor, evolving) = with_bar("generation 1", &progress, |bar| {
            training.run(&progress, |training| {
                let (done, all, error) = (training.generation(), training.generations(), settings.error_function());
                let least = training.least_error().map_or(0.0, |error| error.as_f64());
                bar.set_message(format!("generation {done} of {all}, {error} {least:.3e}"));
                backend.take_notes().into_iter().for_each(|text| bar.suspend(|| note(text)));
                if Instant::now() >= next_checkpoint && done < all {
                    let began = Instant::now();
                    // Losing the means to resume is no reason to lose the run.
                    self.save_checkpoint(training).unwrap_or_else(|error| bar.suspend(|| note(error)));
                    next_checkpoint = Instant::now() + CHECKPOINT_INTERVAL.max(began.elapsed() * WORK_PER_CHECKPOINT);
                }
                Ok(())
            })?;
            let evolving = start.elapsed();
            bar.set_message("fitting the model");
            Ok::<_, Error>((training.model()?, evolving))
        })?;
        tell_backend_notes(backend);

        self.cut_short = training.generation() < training.generations();
        if self.cut_short {
            self.save_checkpoint(&training).unwrap_or_else(note);
            note(format_args!(
                "stopped early, after {} of {} generations; the best model so far is saved{}",
                training.generation(),
                training.generations(),
                if self.owns_checkpoint { ", and the same command with --resume carries on" } else { "" }
            ));
        }
        let rate = progress.done() as f64 / evolving.as_secs_f64().max(1e-9);
        tell(format_args!(
            "Evolved for {:.1} s, at {} million pair evaluations a second\n",
            evolving.as_secs_f64(),
            count((rate / 1e6) as u64)
        ));
        Ok(regressor)
    }

    /// Removes the checkpoint of a finished run, once its model is safe.
    pub fn finish(self) -> Result<()> {
        match self.checkpoint {
            Some(path) if self.owns_checkpoint && !self.cut_short => {
                std::fs::remove_file(&path).map_err(Error::io(&path))
            }
            _ => Ok(()),
        }
    }

    fn save_checkpoint(&mut self, training: &Training) -> Result<()> {
        let Some(path) = &self.checkpoint else { return Ok(()) };
        OutputFile::create(path, &self.inputs)?.save(|file| training.write_checkpoint(file))?;
        self.owns_checkpoint = true;
        Ok(())
    }

    /// Ctrl-C and SIGTERM end the evolution. One that comes a second or more later ends the program: `timeout` and
    /// job schedulers often send the same signal twice at once.
    fn stop_on_signal(&self) -> Result<()> {
        let (progress, mut first) = (self.progress.clone(), None);
        let handler = move || {
            if first.get_or_insert_with(Instant::now).elapsed() >= Duration::from_secs(1) {
                tell("error: stopped again, so the model was not saved");
                std::process::exit(1);
            }
            progress.stop();
        };
        ctrlc::set_handler(handler).map_err(|cause| Error::Input(format!("signals cannot be caught: {cause}")))
    }
}
