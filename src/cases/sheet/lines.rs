//! A file as numbered lines of text.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read};

use encoding_rs::Encoding;

use super::Source;
use super::decode::decode;
use crate::cases::Dialect;
use crate::error::{Error, Result, refuse};
use crate::limits::MAX_LINE_BYTES;
use crate::message::Place;

const BUFFER_BYTES: usize = 1 << 16;

/// The lines of a stream, which may end in LF, CRLF or CR.
pub struct Lines<'a> {
    file: String,
    source: BufReader<Box<dyn Read + Send + 'a>>,
    pub encoding: &'static Encoding,
    after_return: bool,
    count: usize,
    skip: Vec<usize>,
    ahead: VecDeque<Line>,
}

/// One line, without its end.
#[derive(Clone, Default)]
pub struct Line {
    pub number: usize,
    pub text: String,
}

impl<'a> Lines<'a> {
    pub fn new(source: Source<'a>, dialect: &Dialect) -> Result<Self> {
        let (file, mut skip) = (source.name.clone(), dialect.skip.clone());
        let (text, encoding) = decode(source, dialect.encoding.as_deref())?;
        let source = BufReader::with_capacity(BUFFER_BYTES, text);
        skip.sort_unstable();
        Ok(Lines { file, source, encoding, after_return: false, count: 0, skip, ahead: VecDeque::new() })
    }

    /// The lines that come next: enough to tell how the file is written.
    pub fn sample(&mut self) -> Result<&[Line]> {
        let mut bytes: usize = self.ahead.iter().map(|line| line.text.len()).sum();
        while self.ahead.len() < 30 || self.ahead.len() < 1000 && bytes < MAX_LINE_BYTES {
            let mut line = Line::default();
            if !self.read_from_source(&mut line)? {
                break;
            }
            bytes += line.text.len();
            self.ahead.push_back(line);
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

    fn read_from_source(&mut self, line: &mut Line) -> Result<bool> {
        let mut bytes = std::mem::take(&mut line.text).into_bytes();
        loop {
            if !self.read_bytes(&mut bytes).map_err(|cause| Error::io(&self.file)(cause))? {
                return Ok(false);
            }
            self.count += 1;
            let number = self.count;
            if bytes.len() > MAX_LINE_BYTES {
                refuse!(
                    at Place::Line(number), "it is longer than the limit of {MAX_LINE_BYTES} bytes"; "is this a table?"
                );
            }
            if self.skip.binary_search(&number).is_err() {
                let Ok(text) = String::from_utf8(bytes) else {
                    refuse!(
                        at Place::Line(number), "it is not UTF-8";
                        "save the whole file in one encoding, or name it with " [encoding]
                    );
                };
                *line = Line { number, text };
                return Ok(true);
            }
        }
    }

    /// Stops early once the line is too long.
    fn read_bytes(&mut self, bytes: &mut Vec<u8>) -> io::Result<bool> {
        bytes.clear();
        while bytes.len() <= MAX_LINE_BYTES {
            let buffer = self.source.fill_buf()?;
            let Some(&first) = buffer.first() else { return Ok(!bytes.is_empty()) };
            if std::mem::take(&mut self.after_return) && first == b'\n' {
                self.source.consume(1);
                continue;
            }
            let end = memchr::memchr2(b'\n', b'\r', buffer);
            let piece = &buffer[..end.unwrap_or(buffer.len())];
            bytes.extend_from_slice(piece);
            self.after_return = end.is_some_and(|end| buffer[end] == b'\r');
            let used = piece.len() + usize::from(end.is_some());
            self.source.consume(used);
            if end.is_some() {
                break;
            }
        }
        Ok(true)
    }
}
