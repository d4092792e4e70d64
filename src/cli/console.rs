//! Results on standard output; notes and progress on standard error.

use std::fmt::Display;
use std::io::Write;
use std::path::Path;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};
use serde::Serialize;

use crate::message::spell_option;
use crate::output::terminal_text;
use crate::score::Backend;
use crate::{Error, Message, Progress, Result};

const TICK: Duration = Duration::from_millis(200);
const BAR_STEPS: f64 = 1000.0;

/// Writes a result.
pub fn print(text: impl Display) -> Result<()> {
    std::io::stdout().write_all(text.to_string().as_bytes()).map_err(Error::io("standard output"))
}

/// Writes a result as one line of JSON.
pub fn print_json(value: &impl Serialize) -> Result<()> {
    print(format_args!("{}\n", serde_json::to_string(value).expect("results have string keys")))
}

/// Writes a line for the user. If nobody reads standard error any more, the work still goes on.
pub fn tell(text: impl Display) {
    let _ = writeln!(std::io::stderr(), "{text}");
}

/// Tells something that was decided or went wrong on the way.
pub fn note(message: impl Into<Message>) {
    tell(format_args!("note: {}", terminal_text(&message.into().spelled(spell_option))));
}

/// A path as a message shows it.
pub fn shown(path: &Path) -> String {
    terminal_text(&path.to_string_lossy()).into_owned()
}

pub fn tell_saved(path: &Path) {
    tell(format_args!("Saved {}", shown(path)));
}

pub fn tell_backend_notes(backend: &Backend) {
    backend.take_notes().into_iter().for_each(note);
}

/// Runs a job under a bar that follows `progress`, if standard error is a terminal. The job may set its message.
pub fn with_bar<T>(title: &'static str, progress: &Progress, job: impl FnOnce(&ProgressBar) -> T) -> T {
    let style = ProgressStyle::with_template("{bar:24} {percent:>3}% {prefix}  {wide_msg}").expect("a valid template");
    let bar = ProgressBar::new(BAR_STEPS as u64).with_style(style).with_message(title);
    let ((running, ended), start) = (channel::<()>(), Instant::now());
    let result = std::thread::scope(|scope| {
        let (shown, _running) = (&bar, running);
        scope.spawn(move || {
            while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                let fraction = progress.fraction();
                if let Ok(left) =
                    Duration::try_from_secs_f64(start.elapsed().as_secs_f64() * (1.0 - fraction) / fraction)
                {
                    shown.set_prefix(format!("{} left", HumanDuration(left)));
                }
                shown.set_position((fraction * BAR_STEPS) as u64);
            }
        });
        job(&bar)
    });
    bar.finish_and_clear();
    result
}
