//! What can go wrong.

use std::path::Path;

use crate::message::{Message, Place, Setting};

/// The result of every fallible call in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The data, a measure, a model or a setting cannot be used.
    #[error("{0}")]
    Input(Message),
    /// A file could not be read or written.
    #[error("{place}: {cause}")]
    Io {
        /// The file's name.
        place: String,
        /// What the operating system said.
        cause: std::io::Error,
    },
    /// The GPU is missing or too small, or gave an incomplete or wrong result.
    #[error("{0}")]
    Gpu(Message),
    /// The caller asked for the work to stop before there was a result.
    #[error("stopped before there was a result")]
    Stopped,
}

impl From<Error> for Message {
    fn from(error: Error) -> Message {
        match error {
            Error::Input(message) | Error::Gpu(message) => message,
            other => other.to_string().into(),
        }
    }
}

impl Error {
    /// For `map_err`: names the file that an I/O error is about.
    pub fn io(path: impl AsRef<Path>) -> impl FnOnce(std::io::Error) -> Error {
        move |cause| Error::Io { place: path.as_ref().display().to_string(), cause }
    }

    /// Puts a place, such as a file or a line, before a message about input.
    pub fn at(self, place: impl Into<Place>) -> Error {
        match self {
            Error::Input(message) => Error::Input(message.at(place)),
            other => other,
        }
    }

    /// Its text for a front end that writes settings in its own way.
    pub fn spelled(&self, spell: fn(&Setting) -> String) -> String {
        match self {
            Error::Input(message) | Error::Gpu(message) => message.spelled(spell),
            other => other.to_string(),
        }
    }
}

/// Returns early with an [`Error::Input`]. It takes what [`message`](crate::message::message) takes.
macro_rules! refuse {
    ($($message:tt)*) => {
        return Err($crate::Error::Input($crate::message::message!($($message)*)))
    };
}
pub(crate) use refuse;
