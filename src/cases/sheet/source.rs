//! Where the bytes of cases or queries come from.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::input::input_name;
use crate::{Error, Result};

/// A stream of bytes, and its name in messages.
pub struct Source<'a> {
    pub name: String,
    pub bytes: Box<dyn Read + Send + 'a>,
}

impl<'a> Source<'a> {
    pub fn new(bytes: impl Read + Send + 'a, name: &str) -> Source<'a> {
        Source { name: name.to_owned(), bytes: Box::new(bytes) }
    }

    /// Opens a file, or standard input for `-`.
    pub fn open(path: &Path) -> Result<Source<'static>> {
        if path == Path::new("-") {
            return Ok(Source::new(io::stdin(), &input_name(path)));
        }
        Ok(Source::new(File::open(path).map_err(Error::io(path))?, &input_name(path)))
    }
}
