//! Input files: their names in messages, and the whole text of one.

use std::io::Read;
use std::path::Path;

use crate::error::{Error, Result, refuse};

/// What messages call a file of cases or queries.
pub fn input_name(path: &Path) -> String {
    if path == Path::new("-") { "standard input".to_owned() } else { path.display().to_string() }
}

/// The name that a file has once it is unpacked.
pub fn unpacked_name(path: &Path) -> &Path {
    let is_packed = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("gz"));
    path.file_stem().filter(|_| is_packed).map_or(path, Path::new)
}

/// The text of a file in UTF-8 or, with a byte-order mark, UTF-16. `what` it should be is named if it is too large.
pub fn read_text(path: &Path, what: &str, most_bytes: u64) -> Result<String> {
    let (file, mut text) = (std::fs::File::open(path).map_err(Error::io(path))?, String::new());
    // A pipe tells no length, so what comes is counted too.
    let stated = file.metadata().map_err(Error::io(path))?.len();
    let mut decoded = encoding_rs_io::DecodeReaderBytes::new(file).take(most_bytes + 1);
    if stated > most_bytes || decoded.read_to_string(&mut text).map_err(Error::io(path))? as u64 > most_bytes {
        refuse!(at path, "this is too large for {what}"; "the limit is " (most_bytes >> 20) " MiB");
    }
    Ok(text)
}
