//! A file as numbered lines of text.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, ErrorKind};

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::Dialect;
use super::source::{BUFFER_BYTES, Bytes, Source, check_size};
use crate::error::{Error, Result, refuse};
use crate::limits::{MAX_LINE_BYTES, MAX_LINES};
use crate::message::Place;
use crate::output::quoted;

/// The lines of a stream, which may end in LF, CRLF or CR.
pub struct Lines<'a> {
    /// The stream as UTF-8.
    text: Source<'a>,
    after_return: bool,
    count: usize,
    bytes: usize,
    skip: Vec<usize>,
    ahead: VecDeque<Line>,
}

/// One line, without its end.
#[derive(Clone, Default)]
pub struct Line {
    pub number: usize,
    pub text: String,
}

/// The bytes as UTF-8. A byte-order mark overrules the given encoding.
pub fn decoded<'a>(bytes: BufReader<Bytes<'a>>, label: Option<&str>) -> Result<Bytes<'a>> {
    let label = label.unwrap_or("utf-8");
    let Some(encoding) = Encoding::for_label_no_replacement(label.as_bytes()) else {
        refuse!("{} is no known encoding", quoted(label); "try " [encoding = "windows-1252"] ", utf-8 or utf-16le");
    };
    // UTF-8 passes as it is, so that a bad byte is refused and not replaced.
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder.encoding((encoding != UTF_8).then_some(encoding)).utf8_passthru(encoding == UTF_8);
    Ok(Box::new(decoder.bom_override(true).strip_bom(true).build(bytes)))
}

pub fn utf8(bytes: Vec<u8>, first_line: usize) -> Result<String> {
    String::from_utf8(bytes).or_else(|error| {
        let ends = memchr::memchr_iter(b'\n', &error.as_bytes()[..error.utf8_error().valid_up_to()]).count();
        refuse!(
            at Place::Line(first_line + ends), "it is not UTF-8";
            "save the file as UTF-8, or name its encoding, such as " [encoding = "windows-1252"]
        )
    })
}

impl<'a> Lines<'a> {
    pub fn new(mut source: Source<'a>, dialect: &Dialect) -> Result<Self> {
        let mut text = decoded(source.bytes, dialect.encoding.as_deref())?;
        if let Some(relay) = source.relay.filter(|_| source.is_streamed) {
            text = relay(text);
        }
        source.bytes = BufReader::with_capacity(BUFFER_BYTES, text);
        let mut skip = dialect.skip.clone();
        skip.sort_unstable();
        Ok(Lines { text: source, skip, ..Lines::of(Vec::new()) })
    }

    /// Lines that are already in memory.
    pub fn of(lines: Vec<Line>) -> Self {
        let text = Source::new(std::io::empty(), "");
        Lines { text, after_return: false, count: 0, bytes: 0, skip: Vec::new(), ahead: lines.into() }
    }

    /// The lines that come next: enough to tell how the file is written, or all that a pipe has to give.
    pub fn sample(&mut self) -> Result<&[Line]> {
        let mut line = Line::default();
        while (self.ahead.len() < 30 || self.ahead.len() < 1000 && self.bytes < MAX_LINE_BYTES)
            && (self.ahead.is_empty() || self.fill()?)
            && self.read_from_source(&mut line)?
        {
            self.ahead.push_back(line.clone());
        }
        Ok(self.ahead.make_contiguous())
    }

    /// All the lines to come, within the limits.
    pub fn all(&mut self) -> Result<&[Line]> {
        self.text.is_streamed = false;
        let mut line = Line::default();
        while self.read_from_source(&mut line)? {
            self.ahead.push_back(line.clone());
        }
        Ok(self.ahead.make_contiguous())
    }

    /// Forgets the sampled lines before the one with this number.
    pub fn skip_to(&mut self, number: usize) {
        self.ahead.retain(|line| line.number >= number);
    }

    /// Reads the next line, or returns false at the end.
    pub fn read(&mut self, line: &mut Line) -> Result<bool> {
        let Some(sampled) = self.ahead.pop_front() else { return self.read_from_source(line) };
        *line = sampled;
        Ok(true)
    }

    /// Whether reading would not have to wait for a pipe.
    pub fn is_ready(&mut self) -> Result<bool> {
        Ok(!self.ahead.is_empty() || self.fill()?)
    }

    fn read_from_source(&mut self, line: &mut Line) -> Result<bool> {
        let mut bytes = std::mem::take(&mut line.text).into_bytes();
        while self.read_bytes(&mut bytes)? {
            self.count += 1;
            self.bytes += bytes.len();
            let number = self.count;
            if bytes.len() > MAX_LINE_BYTES {
                refuse!(
                    at Place::Line(number), "it is longer than the limit of {MAX_LINE_BYTES} bytes"; "is this a table?"
                );
            }
            if !self.text.is_streamed {
                check_size(self.bytes)?;
                if number > MAX_LINES {
                    refuse!("there are more lines than the limit of {MAX_LINES}"; "use a sample");
                }
            }
            if self.skip.binary_search(&number).is_err() {
                *line = Line { number, text: utf8(bytes, number)? };
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Stops early once the line is too long.
    fn read_bytes(&mut self, bytes: &mut Vec<u8>) -> Result<bool> {
        bytes.clear();
        while bytes.len() <= MAX_LINE_BYTES {
            while !self.fill()? {}
            let buffer = self.text.bytes.buffer();
            if buffer.is_empty() {
                return Ok(!bytes.is_empty());
            }
            let end = memchr::memchr2(b'\n', b'\r', buffer);
            let piece = &buffer[..end.unwrap_or(buffer.len())];
            bytes.extend_from_slice(piece);
            self.after_return = end.is_some_and(|end| buffer[end] == b'\r');
            let used = piece.len() + usize::from(end.is_some());
            self.text.bytes.consume(used);
            if end.is_some() {
                break;
            }
        }
        Ok(true)
    }

    /// Fills the buffer past the LF of a CRLF, or returns false during a pause.
    fn fill(&mut self) -> Result<bool> {
        match self.text.bytes.fill_buf() {
            Ok([b'\n', ..]) if self.after_return => {
                self.after_return = false;
                self.text.bytes.consume(1);
                self.fill()
            }
            Ok(_) => Ok(true),
            Err(cause) if cause.kind() == ErrorKind::Interrupted => Ok(false),
            Err(cause) => Err(Error::io(&self.text.name)(cause)),
        }
    }
}
