//! Measures a zipped workbook before calamine unpacks it into memory.

use std::error::Error;
use std::io::{BufReader, Cursor, Read};

use quick_xml::events::{BytesStart, Event};

use crate::limits::MAX_TEXT_BYTES;

const LIMIT: u64 = MAX_TEXT_BYTES as u64;

/// The bytes of all its parts, counted until they pass the limit. The sizes that the file states may be false.
pub fn unpacked_size(bytes: &[u8]) -> Result<usize, Box<dyn Error>> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes))?;
    let mut size = 0;
    for index in 0..archive.len() {
        let mut part = archive.by_index(index)?.take(LIMIT + 1 - size);
        size += std::io::copy(&mut part, &mut std::io::sink())?;
    }
    if size <= LIMIT
        && let Ok(content) = archive.by_name("content.xml")
    {
        size = size.max(size_without_repeats(content)?);
    }
    Ok(usize::try_from(size).unwrap_or(usize::MAX))
}

/// OpenDocument writes equal cells or rows once, with a count. Empty ones cost nothing at the end of a row.
fn size_without_repeats(content: impl Read) -> Result<u64, Box<dyn Error>> {
    let mut xml = quick_xml::Reader::from_reader(BufReader::new(content));
    let mut buffer = Vec::new();
    // Floating point cannot overflow. `pending` is the size of the cells since the last one with a value.
    let (mut size, mut pending, mut rows, mut columns, mut has_value) = (0.0, 0.0, 1.0, 1.0, false);
    loop {
        buffer.clear();
        match xml.read_event_into(&mut buffer)? {
            Event::Start(tag) | Event::Empty(tag) if tag.local_name().as_ref() == "table-row" => {
                rows = repeats(&tag, "table:number-rows-repeated")?;
                (pending, has_value) = (0.0, false);
            }
            Event::Start(tag) | Event::Empty(tag) if tag.local_name().as_ref().ends_with("table-cell") => {
                columns = repeats(&tag, "table:number-columns-repeated")?;
                has_value = tag.contains("value") || tag.contains("formula");
            }
            Event::Eof => return Ok(size as u64),
            _ => {}
        }
        pending += rows * columns * buffer.len() as f64;
        if has_value {
            size += std::mem::take(&mut pending);
        }
    }
}

fn repeats(tag: &BytesStart, attribute: &str) -> Result<f64, Box<dyn Error>> {
    Ok(tag.try_get_attribute(attribute)?.map_or(Ok(1), |count| count.value.parse::<u32>())?.into())
}
