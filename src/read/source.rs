//! Where the bytes of cases or queries come from.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::Duration;

use crate::error::{Error, Result, refuse};
use crate::input::input_name;
use crate::limits::MAX_TEXT_BYTES;

pub const BUFFER_BYTES: usize = 1 << 16;

/// A pipe that is silent for so long may be waiting for answers.
const PAUSE: Duration = Duration::from_millis(20);

pub type Bytes<'a> = Box<dyn Read + Send + 'a>;

/// A stream of bytes, and its name in messages.
pub struct Source<'a> {
    pub name: String,
    pub bytes: BufReader<Bytes<'a>>,
    /// Whether its lines are dealt with as they come, so that there may be any number of them.
    pub is_streamed: bool,
    /// For a pipe: makes reading fail with `Interrupted` during a pause.
    pub relay: Option<fn(Bytes<'a>) -> Bytes<'a>>,
}

impl<'a> Source<'a> {
    pub fn new(bytes: impl Read + Send + 'a, name: &str) -> Source<'a> {
        let bytes = BufReader::with_capacity(BUFFER_BYTES, Box::new(bytes) as Bytes);
        Source { name: name.to_owned(), bytes, is_streamed: false, relay: None }
    }

    /// Opens a file, or standard input for `-`.
    pub fn open(path: &Path) -> Result<Source<'static>> {
        if path == Path::new("-") {
            return Ok(Source { relay: Some(relay), ..Source::new(io::stdin(), &input_name(path)) });
        }
        let source = Source::new(File::open(path).map_err(Error::io(path))?, &input_name(path));
        Ok(if path.is_file() { source } else { Source { relay: Some(relay), ..source } })
    }

    pub fn streamed(self) -> Source<'a> {
        Source { is_streamed: true, ..self }
    }

    /// The first bytes, which stay to be read.
    pub fn start(&mut self) -> Result<&[u8]> {
        self.bytes.fill_buf().map_err(Error::io(&self.name))
    }

    /// What is inside, if this is gzip.
    pub fn unpacked(mut self) -> Result<Source<'a>> {
        if self.start()?.starts_with(b"\x1f\x8b") {
            self.bytes = BufReader::new(Box::new(flate2::bufread::MultiGzDecoder::new(self.bytes)));
        }
        Ok(self)
    }
}

/// All bytes, for a format that cannot be read from front to back.
pub fn read_whole(source: impl Read, name: &str) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(MAX_TEXT_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(Error::io(name))?;
    check_size(bytes.len()).map(|()| bytes)
}

pub fn check_size(bytes: usize) -> Result<()> {
    if bytes > MAX_TEXT_BYTES {
        refuse!("it holds more than the limit of {MAX_TEXT_BYTES} bytes"; "use a sample, or remove columns");
    }
    Ok(())
}

/// Reads on a thread, since that is the portable way to wait for only so long.
fn relay(mut bytes: Bytes<'static>) -> Bytes<'static> {
    let (sender, chunks) = sync_channel(16);
    std::thread::spawn(move || {
        let mut buffer = vec![0; BUFFER_BYTES];
        loop {
            let chunk = bytes.read(&mut buffer).map(|length| buffer[..length].to_vec());
            if chunk.as_ref().is_ok_and(Vec::is_empty) || sender.send(chunk).is_err() {
                break;
            }
        }
    });
    Box::new(Relay { chunks, chunk: Cursor::default() })
}

struct Relay {
    chunks: Receiver<io::Result<Vec<u8>>>,
    chunk: Cursor<Vec<u8>>,
}

impl Read for Relay {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.chunk.fill_buf()?.is_empty() {
            self.chunk = match self.chunks.recv_timeout(PAUSE) {
                Ok(chunk) => Cursor::new(chunk?),
                Err(RecvTimeoutError::Timeout) => return Err(io::ErrorKind::Interrupted.into()),
                Err(RecvTimeoutError::Disconnected) => return Ok(0),
            };
        }
        self.chunk.read(buffer)
    }
}
