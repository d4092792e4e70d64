//! What a reader has to say about a file.

use crate::error::{Error, Result};
use crate::output::{counted, terminal_text};

/// Notes and problems are collected, so that one run can show them all.
#[derive(Default)]
pub(super) struct Findings {
    /// The file's name; empty for a table in memory.
    pub file: String,
    pub notes: Vec<String>,
    pub problems: Vec<String>,
}

impl Findings {
    pub fn about(file: &str) -> Findings {
        Findings { file: terminal_text(file).into_owned(), ..Findings::default() }
    }

    /// Something that was decided for the user.
    pub fn note(&mut self, message: String) {
        self.notes.push(self.placed(message));
    }

    /// Something that the user has to settle.
    pub fn problem(&mut self, message: String) {
        self.problems.push(self.placed(message));
    }

    /// Keeps a refusal as one more problem. Other errors pass.
    pub fn absorb<T>(&mut self, result: Result<T>) -> Result<Option<T>> {
        match result {
            Ok(value) => Ok(Some(value)),
            Err(Error::Input(message)) => {
                self.problem(message);
                Ok(None)
            }
            Err(other) => Err(other),
        }
    }

    /// Passes a result on if there is no problem, and otherwise fails with the first few.
    pub fn conclude<T>(&mut self, result: Result<T>) -> Result<T> {
        const SHOWN: usize = 5;
        match (self.absorb(result)?, self.problems.len()) {
            (Some(value), 0) => Ok(value),
            (_, ..=SHOWN) => Err(Error::Input(self.problems.join("\n"))),
            (_, all) => {
                let more = counted(all - SHOWN, "more problem");
                Err(Error::Input(format!("{}\nand {more}", self.problems[..SHOWN].join("\n"))))
            }
        }
    }

    fn placed(&self, message: String) -> String {
        if self.file.is_empty() { message } else { format!("{}: {message}", self.file) }
    }
}
