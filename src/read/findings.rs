//! What a reader has to say about a file.

use crate::error::{Error, Result};
use crate::message::{Message, Place, message};
use crate::output::{counted, quoted, terminal_text};

/// Notes and problems are collected, so that one run can show them all.
#[derive(Default)]
pub struct Findings {
    /// The file's name; empty for a table in memory.
    pub file: String,
    pub notes: Vec<Message>,
    pub problems: Vec<Message>,
}

impl Findings {
    pub fn about(file: &str) -> Findings {
        Findings { file: terminal_text(file).into_owned(), ..Findings::default() }
    }

    /// Something that was decided for the user.
    pub fn note(&mut self, message: Message) {
        self.notes.push(self.placed(message));
    }

    /// Something that the user has to settle.
    pub fn problem(&mut self, message: Message) {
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
        if let Some(value) = self.absorb(result)?.filter(|_| self.problems.is_empty()) {
            return Ok(value);
        }
        let mut others: Vec<Message> = self.problems.iter().take(SHOWN).skip(1).cloned().collect();
        if self.problems.len() > SHOWN {
            others.push(message!("and {}", counted(self.problems.len() - SHOWN, "more problem")));
        }
        let mut first = self.problems[0].clone();
        first.others.append(&mut others);
        Err(Error::Input(first))
    }

    fn placed(&self, message: Message) -> Message {
        if self.file.is_empty() { message } else { message.at(Place::File(self.file.clone())) }
    }
}

/// A value for an option in a remedy, as a shell takes it. There is none for text that a message would alter.
pub fn argument(text: &str) -> Option<String> {
    (quoted(text) == format!("'{text}'")).then(|| format!("'{}'", text.replace('\'', r"'\''")))
}

/// How an option names a column: by its number, if its name would be taken apart.
pub fn column_reference(name: &str, index: usize) -> String {
    let is_plain = argument(name).is_some() && !name.contains([',', '=', '"']) && !name.starts_with('-');
    if is_plain { name.to_owned() } else { (index + 1).to_string() }
}
