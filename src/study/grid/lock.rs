//! Shards of a study, and how those that share a folder take turns.

use std::fs::{self, File, OpenOptions};
use std::io::{ErrorKind, Write};
use std::path::Path;
use std::str::FromStr;

use crate::error::refuse;
use crate::output::quoted;
use crate::{Error, Result};

/// One of some parts of a study, which together have each run once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    /// From 0.
    pub index: usize,
    pub count: usize,
}

impl Default for Shard {
    /// The whole study.
    fn default() -> Shard {
        Shard { index: 0, count: 1 }
    }
}

impl FromStr for Shard {
    type Err = Error;

    /// Reads `I/N`, with I from 1.
    fn from_str(text: &str) -> Result<Shard> {
        match text.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok())) {
            Some((index, count)) if (1..=count).contains(&index) => Ok(Shard { index: index - 1, count }),
            _ => refuse!("{} is no shard", quoted(text); "give I/N with I from 1 to N, such as 2/8"),
        }
    }
}

/// Holds off other processes until the result is dropped, or this one ends. `lock` is the operating system's call.
///
/// Some file systems have no locks. The folder then belongs to the first shard that uses it, and others are refused.
pub fn take_turn(folder: &Path, purpose: &str, shard: Shard, lock: fn(&File) -> std::io::Result<()>) -> Result<File> {
    let path = folder.join(format!(".{purpose}.lock"));
    let file = OpenOptions::new().create(true).append(true).open(&path).map_err(Error::io(&path))?;
    let Some(cause) = lock(&file).err().filter(|_| shard.count > 1) else { return Ok(file) };
    let claim = folder.join(".shard");
    let own = format!("{}/{}", shard.index + 1, shard.count);
    match File::create_new(&claim) {
        Err(found) if found.kind() == ErrorKind::AlreadyExists => {}
        created => created.and_then(|mut claim| claim.write_all(own.as_bytes())).map_err(Error::io(&claim))?,
    }
    if fs::read_to_string(&claim).map_err(Error::io(&claim))? != own {
        refuse!(
            at folder, "another shard uses this folder, and its files cannot be locked ({cause})";
            "give each shard a folder of its own, and merge them afterwards"
        );
    }
    Ok(file)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn without_locks_a_folder_serves_the_whole_study_or_one_shard() {
        let folder = tempfile::tempdir().unwrap();
        let turn =
            |shard: &str| take_turn(folder.path(), "results", shard.parse()?, |_| Err(ErrorKind::Unsupported.into()));
        for shard in ["1/1", "2/3", "2/3", "1/1"] {
            turn(shard).unwrap();
        }
        assert!(turn("1/3").unwrap_err().to_string().contains("a folder of its own"));
    }
}
