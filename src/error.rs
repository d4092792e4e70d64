//! What can go wrong, in words that say where and what to do about it.

use std::path::Path;

/// The result of every fallible call in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The data, a measure, a model or a setting cannot be used.
    #[error("{0}")]
    Input(String),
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
    Gpu(String),
    /// The caller asked for the work to stop before there was a result.
    #[error("stopped before there was a result")]
    Stopped,
}

impl Error {
    /// For `map_err`: names the file that an I/O error is about.
    pub fn io(path: impl AsRef<Path>) -> impl FnOnce(std::io::Error) -> Error {
        move |cause| Error::Io { place: path.as_ref().display().to_string(), cause }
    }

    /// Puts a place, such as a file or a line, before a message about input.
    pub fn at(self, place: impl std::fmt::Display) -> Error {
        match self {
            Error::Input(message) => Error::Input(format!("{place}: {message}")),
            other => other,
        }
    }
}

/// Returns early with an [`Error::Input`].
macro_rules! refuse {
    ($($message:tt)*) => {
        return Err($crate::Error::Input(format!($($message)*)))
    };
}
pub(crate) use refuse;
