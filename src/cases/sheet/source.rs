//! Where the bytes of cases or queries come from.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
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

    /// Whether the text begins as a JSON object does. No byte is used up.
    pub fn starts_with_object(&mut self) -> Result<bool> {
        let mut bytes = BufReader::new(std::mem::replace(&mut self.bytes, Box::new(io::empty())));
        let start = bytes.fill_buf().map_err(Error::io(&self.name))?;
        let start = start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(start).trim_ascii_start();
        let is_object =
            start.strip_prefix(b"{").is_some_and(|rest| matches!(rest.trim_ascii_start(), [b'"' | b'}', ..]));
        self.bytes = Box::new(bytes);
        Ok(is_object)
    }

    /// Opens a file, or standard input for `-`.
    pub fn open(path: &Path) -> Result<Source<'static>> {
        if path == Path::new("-") {
            return Ok(Source::new(io::stdin(), &input_name(path)));
        }
        Ok(Source::new(File::open(path).map_err(Error::io(path))?, &input_name(path)))
    }
}
