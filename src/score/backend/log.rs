//! What the scorers of one backend tell it.

use std::fmt::Display;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

#[derive(Debug, Default)]
pub struct Log {
    notes: Mutex<Vec<String>>,
    used_gpu: AtomicBool,
    gpu_dismissed: AtomicBool,
}

impl Log {
    pub fn used_gpu(&self) -> bool {
        self.used_gpu.load(Relaxed)
    }

    pub fn note_gpu_result(&self) {
        self.used_gpu.store(true, Relaxed);
    }

    pub fn is_gpu_dismissed(&self) -> bool {
        self.gpu_dismissed.load(Relaxed)
    }

    /// Gives the GPU up for the rest of the run.
    pub fn dismiss_gpu(&self, cause: impl Display) {
        self.gpu_dismissed.store(true, Relaxed);
        self.note_switch(cause);
    }

    pub fn take_notes(&self) -> Vec<String> {
        std::mem::take(&mut self.notes.lock().expect("no holder panics"))
    }

    pub fn note_switch(&self, cause: impl Display) {
        let note = format!("{cause}; the CPU took over, which gives the same result");
        let mut notes = self.notes.lock().expect("no holder panics");
        if !notes.contains(&note) {
            notes.push(note);
        }
    }
}
