//! The folder of a study's results, which several processes may share and any of them may leave at any moment.
//!
//! `results.csv` has a line for each run of the present study. A run is saved by appending its line, after its other
//! files, so a last line without its line break is torn and is dropped. Rows that a changed study no longer has are
//! kept in `earlier-results.csv`, and come back if it has them again. Columns are found by name.

use std::fs::{self, File, OpenOptions};
use std::io::{BufRead, BufReader, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use indexmap::{IndexMap, IndexSet};

use super::lock::{Shard, take_turn};
use crate::error::refuse;
use crate::message::message;
use crate::output::{OutputFile, terminal_text, write_csv};
use crate::{Error, Result};

/// The version of these files. It rises only if a column changes its meaning.
pub const FORMAT: u32 = 1;
const RESULTS: &str = "results.csv";
const EARLIER: &str = "earlier-results.csv";
/// The folders with a file for each run, and the column that names the file.
const PARTS: [(&str, &str); 3] = [("splits", "split"), ("predictions", "key"), ("curves", "key")];

/// The cells of a row, by column.
pub type Row = IndexMap<String, String>;

/// A row's cell, which is empty if it lacks that column.
pub fn text<'a>(row: &'a Row, column: &str) -> &'a str {
    row.get(column).map_or("", String::as_str)
}

pub fn number(row: &Row, column: &str) -> f64 {
    text(row, column).parse().unwrap_or(f64::NAN)
}

pub fn succeeded(row: &Row) -> bool {
    text(row, "status") == "ok"
}

/// The whole rows of a CSV file; one that is not there has none.
fn read_rows(path: &Path) -> Result<Vec<Row>> {
    let bytes = match fs::read(path) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Vec::new(),
        other => other.map_err(Error::io(path))?,
    };
    let whole = &bytes[..bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1)];
    csv::Reader::from_reader(whole)
        .deserialize()
        .collect::<Result<_, _>>()
        .map_err(|cause| Error::Input(message!(at path, "{cause}"; "remove that line, or choose another folder")))
}

/// The rows of a file of results. Any other file of that name is refused, so that it is not replaced.
fn read_results(path: &Path) -> Result<Vec<Row>> {
    let mut start = Vec::new();
    if let Ok(file) = File::open(path) {
        file.take(32).read_to_end(&mut start).map_err(Error::io(path))?;
    }
    let start = String::from_utf8_lossy(&start).replace(['"', '\u{feff}'], "");
    if !start.is_empty() && !start.starts_with("format,key,") {
        refuse!(at path, "no study wrote this file"; "move it, or choose another folder");
    }
    let rows = read_rows(path)?;
    if let Some(row) = rows.iter().find(|row| number(row, "format") > f64::from(FORMAT)) {
        let format = number(row, "format");
        refuse!(at path, "it has format {format}, and this casebound reads up to {FORMAT}"; "install a newer one");
    }
    Ok(rows)
}

/// The cells of a row under a header, each on one line.
fn line(header: &IndexSet<String>, row: &Row) -> Vec<String> {
    header.iter().map(|column| terminal_text(text(row, column)).into_owned()).collect()
}

/// The folder of a study's results.
pub struct Folder<'a> {
    path: &'a Path,
    inputs: Vec<&'a Path>,
    /// The part of the study that this process does.
    pub(super) shard: Shard,
    results_turn: Mutex<()>,
}

impl<'a> Folder<'a> {
    /// Makes the folder if it is not there. None of the `inputs` will be replaced.
    pub fn open(path: &'a Path, inputs: Vec<&'a Path>, shard: Shard) -> Result<Folder<'a>> {
        fs::create_dir_all(path).map_err(Error::io(format!("cannot make the folder {}", path.display())))?;
        read_results(&path.join(RESULTS))?;
        Ok(Folder { path, inputs, shard, results_turn: Mutex::default() })
    }

    /// Writes a file of the folder, or of a folder in it, whole or not at all.
    pub fn write(
        &self,
        name: impl AsRef<Path>,
        content: impl FnOnce(&mut OutputFile) -> std::io::Result<()>,
    ) -> Result<()> {
        let path = self.path.join(name);
        fs::create_dir_all(path.parent().unwrap_or(self.path)).map_err(Error::io(&path))?;
        OutputFile::create(&path, &self.inputs)?.save(content)
    }

    /// Holds off other processes until the result is dropped.
    pub fn lock(&self, purpose: &str) -> Result<File> {
        take_turn(self.path, purpose, self.shard, File::lock)
    }

    /// Holds off other threads too.
    fn lock_results(&self) -> Result<(MutexGuard<'_, ()>, File)> {
        Ok((self.results_turn.lock().unwrap_or_else(PoisonError::into_inner), self.lock("results")?))
    }

    pub(super) fn part(kind: &str, key: &str) -> PathBuf {
        Path::new(kind).join(format!("{key}.csv"))
    }

    pub(super) fn has(&self, name: &Path) -> bool {
        self.path.join(name).exists()
    }

    pub(super) fn curve(&self, key: &str) -> Result<Vec<Row>> {
        read_rows(&self.path.join(Folder::part("curves", key)))
    }

    fn write_rows(&self, name: &str, rows: &[Row]) -> Result<()> {
        let header: IndexSet<String> = rows.iter().flat_map(Row::keys).cloned().collect();
        let lines = rows.iter().map(|row| line(&header, row));
        let first = (!rows.is_empty()).then(|| header.iter().cloned().collect());
        self.write(name, |file| write_csv(first.into_iter().chain(lines), file))
    }

    /// Adds a row to `results.csv`.
    pub(super) fn append(&self, row: Row) -> Result<()> {
        let _lock = self.lock_results()?;
        let path = self.path.join(RESULTS);
        if !append_in_place(&path, &row).map_err(Error::io(&path))? {
            self.write_rows(RESULTS, &[read_results(&path)?, vec![row]].concat())?;
        }
        Ok(())
    }

    /// Leaves in `results.csv` the rows for `wanted`, in that order and with their names, and gives each one's result.
    pub(super) fn arrange(&self, wanted: &[Row]) -> Result<Vec<Option<Row>>> {
        let _lock = self.lock_results()?;
        let (earlier, present) = (read_results(&self.path.join(EARLIER))?, read_results(&self.path.join(RESULTS))?);
        let keys: IndexSet<&str> = wanted.iter().map(|row| text(row, "key")).collect();
        let leaving: Vec<&Row> = present.iter().filter(|row| !keys.contains(text(row, "key"))).collect();
        if !leaving.is_empty() {
            let kept: Vec<Row> = best_by_key(earlier.iter().chain(leaving)).into_values().cloned().collect();
            self.write_rows(EARLIER, &kept)?;
        }
        let known = best_by_key(earlier.iter().chain(&present));
        let result = |wanted: &Row| {
            let mut row = wanted.clone();
            for (column, cell) in known.get(text(wanted, "key"))?.iter() {
                if !cell.is_empty() && text(wanted, column).is_empty() {
                    row.insert(column.clone(), cell.clone());
                }
            }
            Some(row)
        };
        let results: Vec<Option<Row>> = wanted.iter().map(result).collect();
        self.write_rows(RESULTS, &results.iter().flatten().cloned().collect::<Vec<_>>())?;
        Ok(results)
    }

    /// Copies the finished runs among `wanted` from another folder, and counts them.
    pub(super) fn merge(&self, other: &Path, wanted: &[Row]) -> Result<usize> {
        if !other.join(RESULTS).is_file() {
            refuse!(at other, "it has no {RESULTS} to merge"; "give the folder that a shard wrote");
        }
        let rows = [read_results(&other.join(EARLIER))?, read_results(&other.join(RESULTS))?].concat();
        let (offered, mut taken) = (best_by_key(&rows), Vec::new());
        for wanted in wanted {
            let Some(&row) = offered.get(text(wanted, "key")).filter(|row| succeeded(row)) else { continue };
            for name in PARTS.map(|(kind, column)| Folder::part(kind, text(wanted, column))) {
                if other.join(&name).is_file() && !self.has(&name) {
                    self.write(&name, |file| std::io::copy(&mut File::open(other.join(&name))?, file).map(drop))?;
                }
            }
            taken.push(row.clone());
        }
        let _lock = self.lock_results()?;
        let count = taken.len();
        self.write_rows(RESULTS, &[read_results(&self.path.join(RESULTS))?, taken].concat())?;
        Ok(count)
    }
}

/// For each key its first success, or else its last failure.
fn best_by_key<'a>(rows: impl IntoIterator<Item = &'a Row>) -> IndexMap<&'a str, &'a Row> {
    let mut best = IndexMap::<&str, &Row>::new();
    for row in rows {
        if !best.get(text(row, "key")).is_some_and(|known| succeeded(known)) {
            best.insert(text(row, "key"), row);
        }
    }
    best
}

/// Appends a row, unless the file is empty, ends in a torn line or lacks one of the row's columns.
fn append_in_place(path: &Path, row: &Row) -> std::io::Result<bool> {
    let mut file = OpenOptions::new().read(true).append(true).create(true).open(path)?;
    let (mut first, mut last) = (String::new(), [0]);
    if BufReader::new(&file).read_line(&mut first)? == 0 {
        return Ok(false);
    }
    file.seek(SeekFrom::End(-1))?;
    file.read_exact(&mut last)?;
    let header: IndexSet<String> = first.trim_end().split(',').map(String::from).collect();
    if last != *b"\n" || row.iter().any(|(column, cell)| !cell.is_empty() && !header.contains(column)) {
        return Ok(false);
    }
    write_csv([line(&header, row)], &mut file)?;
    file.flush()?;
    file.sync_data()?;
    Ok(true)
}
