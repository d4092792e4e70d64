//! Bytes in any encoding, as numbered lines of text.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Cursor, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::cases::Dialect;
use crate::error::{Error, Result, refuse};
use crate::limits::MAX_LINE_BYTES;
use crate::output::quoted;

const BUFFER_BYTES: usize = 1 << 16;

/// The lines of a stream, which may end in LF, CRLF or CR.
pub struct Lines<'a> {
    file: String,
    source: BufReader<Box<dyn Read + Send + 'a>>,
    /// Unknown for as long as the stream is ASCII, which may be many megabytes.
    encoding: Option<&'static Encoding>,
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
    pub fn new(source: Box<dyn Read + Send + 'a>, file: &str, dialect: &Dialect) -> Result<Self> {
        let mut lines = Lines {
            file: file.to_owned(),
            source: BufReader::with_capacity(BUFFER_BYTES, source),
            encoding: None,
            after_return: false,
            count: 0,
            skip: dialect.skip.clone(),
            ahead: VecDeque::new(),
        };
        lines.skip.sort_unstable();
        if let Some(label) = &dialect.encoding {
            let Some(encoding) = Encoding::for_label_no_replacement(label.as_bytes()) else {
                refuse!("{} is no known encoding; try --encoding utf-8, utf-16le or windows-1252", quoted(label));
            };
            lines.decode(Some(encoding)).map_err(Error::io(file))?;
        }
        Ok(lines)
    }

    /// The encoding, unless all was ASCII so far.
    pub fn encoding(&self) -> Option<&'static Encoding> {
        self.encoding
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
            if number == 1 && is_binary(&bytes) {
                refuse!("this is not a text file; unpack it or save it as CSV, or name its encoding with --encoding");
            }
            if bytes.len() > MAX_LINE_BYTES {
                refuse!("line {number} is longer than the limit of {MAX_LINE_BYTES} bytes; is this a table?");
            }
            if self.skip.binary_search(&number).is_err() {
                let Ok(text) = String::from_utf8(bytes) else {
                    refuse!(
                        "line {number} is not UTF-8; save the whole file in one encoding, or name it with --encoding"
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
            if self.encoding.is_none() && !piece.is_ascii() {
                if self.count == 0 && bytes.is_empty() && is_binary(piece) && Encoding::for_bom(piece).is_none() {
                    bytes.extend_from_slice(piece);
                    break;
                }
                self.decode(None)?;
                continue;
            }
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

    /// Decodes the rest of the stream.
    fn decode(&mut self, given: Option<&'static Encoding>) -> io::Result<()> {
        let mut rest = std::mem::replace(&mut self.source, BufReader::new(Box::new(io::empty())));
        let mut head = Vec::new();
        rest.by_ref().take(2 * BUFFER_BYTES as u64).read_to_end(&mut head)?;
        let encoding = Encoding::for_bom(&head).map(|(encoding, _)| encoding).or(given).unwrap_or_else(|| {
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            detector.feed(&head, head.len() < 2 * BUFFER_BYTES);
            detector.guess(None, Utf8Detection::Allow)
        });
        let decoder = DecodeReaderBytesBuilder::new()
            .encoding((encoding != encoding_rs::UTF_8).then_some(encoding))
            .utf8_passthru(true)
            .strip_bom(true)
            .build(Cursor::new(head).chain(rest));
        self.source = BufReader::with_capacity(BUFFER_BYTES, Box::new(decoder));
        self.encoding = Some(encoding);
        Ok(())
    }
}

/// Whether a file's first line is that of a workbook, an archive, Parquet, or UTF-16 with no mark.
fn is_binary(start: &[u8]) -> bool {
    let signatures: [&[u8]; 4] = [b"PK\x03\x04", b"\x1f\x8b", b"\xd0\xcf\x11\xe0", b"PAR1\x15"];
    signatures.iter().any(|signature| start.starts_with(signature)) || start.iter().take(4).any(|&byte| byte == 0)
}
