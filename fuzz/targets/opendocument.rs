//! The count of a workbook's repeated cells. The archive is no whole workbook, so calamine reads nothing of it.

#![no_main]

mod tables;

use std::io::{Cursor, Write};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    archive.start_file("content.xml", SimpleFileOptions::default()).unwrap();
    archive.write_all(bytes).unwrap();
    tables::check(&archive.finish().unwrap().into_inner(), "cases");
});
