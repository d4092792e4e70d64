//! A measure and its cases as a myCBR project: a ZIP file of three XML documents.

mod names;
mod plain;
mod xml;

use std::io::{BufWriter, Cursor};

use indexmap::IndexSet;
use names::Namer;
use plain::Plain;
use xml::{Attribute, Xml};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::Export;
use super::deviation::deviation;
use crate::cases::{Cases, Column, Values};
use crate::measure::MeasureFile;
use crate::output::counted;
use crate::{Error, Result};

pub fn project(measure: &MeasureFile, cases: &Cases, name: &str) -> Result<Export> {
    let measure = measure.bind(&cases.attributes)?;
    let Plain { columns, measure: plain, originals, mut notes } = Plain::new(&measure, &cases.attributes);

    let mut namer = Namer::default();
    let all: Vec<&Column> = columns.iter().chain([&cases.target]).chain(&originals).collect();
    let names = namer.distinct(all.iter().map(|column| &column.name));
    let attributes = all.iter().zip(names).enumerate().map(|(index, (column, name))| {
        let symbols = match &column.values {
            Values::Symbols(symbols) => namer.distinct(&symbols.names),
            Values::Numbers(_) => IndexSet::new(),
        };
        Attribute { name, symbols, column, local: plain.locals.get(index) }
    });
    let attributes: Vec<Attribute> = attributes.collect();
    let ids = namer.distinct((0..cases.rows()).map(|row| cases.ids.text(row).unwrap_or_default()));
    if namer.changed > 0 {
        notes.push(format!(
            "changed {} that XML or myCBR cannot hold, or that came twice",
            counted(namer.changed, "name")
        ));
    }
    notes.push(format!(
        "in myCBR, which does not round to integers, {}",
        deviation(&cases.attributes, &measure, &columns, &plain)?
    ));

    // myCBR unpacks the entries beside the project, so their names must not be paths.
    let name = name.replace(|letter: char| !letter.is_alphanumeric() && !"-_. ".contains(letter), "_");
    let bytes = archive(&name, &attributes, plain.locals[0].missing, &ids).map_err(Error::io("the myCBR project"))?;
    Ok(Export { bytes, notes })
}

fn archive(name: &str, attributes: &[Attribute], missing: f64, ids: &IndexSet<String>) -> std::io::Result<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file(format!("{name}.myCBR"), SimpleFileOptions::default())?;
    Xml::document(BufWriter::new(&mut zip), name, |xml| xml.model(attributes, missing, ids.len()))?;
    zip.start_file(format!("{name}.myCB"), SimpleFileOptions::default())?;
    Xml::document(BufWriter::new(&mut zip), name, |xml| xml.cases(attributes, ids))?;
    zip.start_file(format!("{name}.myExp"), SimpleFileOptions::default())?;
    Xml::document(&mut zip, name, |_| Ok(()))?;
    Ok(zip.finish()?.into_inner())
}
