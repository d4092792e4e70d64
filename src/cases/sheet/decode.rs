//! Bytes in any encoding, as UTF-8.

use std::io::{Cursor, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::Source;
use crate::error::{Error, Result, refuse};
use crate::output::quoted;

/// The start of a file that decides its encoding. Its first letter beyond ASCII may come late.
const HEAD_BYTES: u64 = 16 << 20;
/// The bytes from that letter on that the detector weighs.
const WEIGHED_BYTES: usize = 1 << 17;

/// The stream as UTF-8, and its encoding: that of its byte-order mark, the one that `label` names, or the likeliest.
pub fn decode<'a>(source: Source<'a>, label: Option<&str>) -> Result<(Box<dyn Read + Send + 'a>, &'static Encoding)> {
    let given = label.map(named).transpose()?;
    let (Source { name, mut bytes }, mut head) = (source, Vec::new());
    // A byte-order mark has at most three bytes.
    bytes
        .by_ref()
        .take(if given.is_some() { 3 } else { HEAD_BYTES })
        .read_to_end(&mut head)
        .map_err(Error::io(name))?;
    let encoding = match Encoding::for_bom(&head).map(|(encoding, _)| encoding).or(given) {
        Some(encoding) => encoding,
        // Workbooks, archives and Parquet all have a zero in their header.
        None if head.iter().take(32).any(|&byte| byte == 0) => {
            refuse!("this is not a text file"; "unpack it or save it as CSV, or name its encoding with " [encoding])
        }
        None => likeliest(&head),
    };
    // UTF-8 passes as it is, so that a bad byte is refused and not replaced.
    let decoder = DecodeReaderBytesBuilder::new()
        .encoding((encoding != encoding_rs::UTF_8).then_some(encoding))
        .utf8_passthru(true)
        .strip_bom(true)
        .build(Cursor::new(head).chain(bytes));
    Ok((Box::new(decoder), encoding))
}

fn named(label: &str) -> Result<&'static Encoding> {
    let Some(encoding) = Encoding::for_label_no_replacement(label.as_bytes()) else {
        refuse!("{} is no known encoding", quoted(label); "try " [encoding = "utf-8"] ", utf-16le or windows-1252");
    };
    Ok(encoding)
}

fn likeliest(head: &[u8]) -> &'static Encoding {
    let start = Encoding::ascii_valid_up_to(head);
    let end = head.len().min(start + WEIGHED_BYTES);
    // The detector rules UTF-8 out for one bad byte, which would garble all other lines in place of naming that one.
    let pieces = || head[start..end].utf8_chunks();
    let letters = pieces().flat_map(|piece| piece.valid().chars()).filter(|letter| !letter.is_ascii()).count();
    if letters >= pieces().filter(|piece| !piece.invalid().is_empty()).count() {
        return encoding_rs::UTF_8;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&head[..end], end == head.len());
    // The detector weighs letters, and the bytes of £ and ¥ are letters elsewhere. A Western domain tells it of prices.
    let is_price = |bytes: &[u8]| matches!(bytes, [0..=b'@', 0xa3 | 0xa5, b'0'..=b'9']);
    detector.guess(head[..end].windows(3).any(is_price).then_some(b"uk"), Utf8Detection::Deny)
}
