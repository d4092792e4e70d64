//! Lets the processes that change one file take turns.

use std::ffi::OsString;
use std::fs::{self, File, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};

use same_file::Handle;

/// Holds off every other process that wants its turn at the same file, until this is dropped or the process ends.
///
/// The lock is on an empty file beside it, since the file itself is replaced.
pub struct Turn {
    path: PathBuf,
    _locked: File,
}

impl Turn {
    pub fn wait_for(file: &Path) -> io::Result<Turn> {
        let name = [".".as_ref(), file.file_name().unwrap_or_default(), ".lock".as_ref()];
        let path = file.with_file_name(name.into_iter().collect::<OsString>());
        loop {
            let locked = OpenOptions::new().create(true).truncate(false).write(true).open(&path)?;
            locked.lock()?;
            // Whoever had it last has removed it, and a third may have made a new one.
            if Handle::from_path(&path).ok() == Some(Handle::from_file(locked.try_clone()?)?) {
                return Ok(Turn { path, _locked: locked });
            }
        }
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        drop(fs::remove_file(&self.path));
    }
}
