//! A file that appears whole or not at all.

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use same_file::Handle;
use tempfile::NamedTempFile;

use super::turn::Turn;
use crate::error::{Error, Result, refuse};

/// The drafts that this process may still have.
static DRAFTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn drafts() -> MutexGuard<'static, Vec<PathBuf>> {
    DRAFTS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// For a process that is about to end without dropping its outputs. No draft can be made afterwards.
pub fn remove_drafts() {
    let drafts = drafts();
    drafts.iter().for_each(|draft| drop(fs::remove_file(draft)));
    std::mem::forget(drafts);
}

/// A buffered output that replaces its file on [`commit`](Self::commit), and leaves it alone if dropped.
///
/// A device, a pipe and `-` (standard output) cannot be replaced, so they are written as the bytes come.
pub struct OutputFile {
    path: PathBuf,
    sink: Sink,
}

enum Sink {
    Stream(BufWriter<Box<dyn Write + Send>>),
    /// The draft is made by the first write, so that a process killed during its work leaves nothing behind.
    Replacement {
        destination: PathBuf,
        draft: Option<BufWriter<NamedTempFile>>,
    },
}

impl OutputFile {
    /// Checks, before the work starts, that `path` can be written and is none of the `inputs`.
    pub fn create(path: impl AsRef<Path>, inputs: &[&Path]) -> Result<OutputFile> {
        let path = path.as_ref();
        if let Some(input) = inputs.iter().find(|input| is_same_file(path, input)) {
            refuse!(at path, "this would overwrite the input {}", input.display(); "choose another output");
        }
        let sink = Sink::open(path).map_err(Error::io(format!("cannot write {}", path.display())))?;
        Ok(OutputFile { path: path.to_owned(), sink })
    }

    /// The path that was asked for.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether it replaces a file, and is no stream.
    pub fn is_file(&self) -> bool {
        matches!(self.sink, Sink::Replacement { .. })
    }

    /// Waits until no other process is between reading this file and replacing it. A stream needs no turn.
    pub fn take_turn(&self) -> Result<Option<Turn>> {
        let Sink::Replacement { destination, .. } = &self.sink else { return Ok(None) };
        Turn::wait_for(destination).map(Some).map_err(Error::io(format!("cannot lock {}", self.path.display())))
    }

    /// Writes the whole content, and puts it in place.
    pub fn save(mut self, content: impl FnOnce(&mut OutputFile) -> io::Result<()>) -> Result<()> {
        content(&mut self).map_err(Error::io(&self.path))?;
        self.commit()
    }

    /// Puts what was written in place.
    pub fn commit(self) -> Result<()> {
        self.sink.commit().map_err(Error::io(&self.path))
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match &mut self.sink {
            Sink::Stream(stream) => stream.write(bytes),
            Sink::Replacement { draft: Some(draft), .. } => draft.write(bytes),
            Sink::Replacement { destination, draft } => draft.insert(new_draft(destination)?).write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        match &mut self.sink {
            Sink::Stream(stream) => stream.flush(),
            Sink::Replacement { draft, .. } => draft.as_mut().map_or(Ok(()), Write::flush),
        }
    }
}

impl Sink {
    fn open(path: &Path) -> io::Result<Sink> {
        let stream = |writer: Box<dyn Write + Send>| Ok(Sink::Stream(BufWriter::new(writer)));
        if path == Path::new("-") || path == Path::new("/dev/stdout") {
            return stream(Box::new(io::stdout()));
        }
        match OpenOptions::new().write(true).open(path) {
            Ok(file) if !file.metadata()?.is_file() => return stream(Box::new(file)),
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            Err(error) if path.file_name().is_none() || path.to_string_lossy().ends_with(std::path::is_separator) => {
                return Err(error);
            }
            _ => {}
        }
        // The open above fails on a loop of links, so this ends.
        let mut destination = std::path::absolute(path)?;
        while let Ok(link) = fs::read_link(&destination) {
            destination.pop();
            destination.push(link);
        }
        new_draft(&destination)?;
        Ok(Sink::Replacement { destination, draft: None })
    }

    fn commit(self) -> io::Result<()> {
        match self {
            Sink::Stream(mut stream) => stream.flush(),
            Sink::Replacement { destination, draft } => {
                let draft = draft.map_or_else(|| new_draft(&destination), Ok)?.into_inner()?;
                draft.as_file().sync_all()?;
                draft.persist(destination)?;
                Ok(())
            }
        }
    }
}

/// A temporary file beside `destination`, with its permissions or else those of any new file.
fn new_draft(destination: &Path) -> io::Result<BufWriter<NamedTempFile>> {
    let folder = destination.parent().unwrap_or(destination);
    let mut drafts = drafts();
    let draft = tempfile::Builder::new().prefix(".casebound-").make_in(folder, |path| File::create_new(path))?;
    drafts.retain(|earlier| earlier.exists());
    drafts.push(draft.path().to_owned());
    if let Ok(old) = fs::metadata(destination) {
        draft.as_file().set_permissions(old.permissions())?;
    }
    Ok(BufWriter::new(draft))
}

fn is_same_file(output: &Path, input: &Path) -> bool {
    // Only regular files are opened: opening a named pipe would wait for its other end.
    let handle = |path: &Path| path.is_file().then(|| Handle::from_path(path).ok()).flatten();
    let input = if input == Path::new("-") { Handle::stdin().ok() } else { handle(input) };
    input.is_some() && input == handle(output)
}
