//! The measures that a user names, which may be those of a model.

use std::path::Path;

use super::Model;
use super::envelope::is_sealed;
use crate::error::{Error, Result, refuse};
use crate::input::read_text;
use crate::limits::{MAX_JSON_BYTES, MAX_POPULATION};
use crate::measure::{MeasureFile, MeasureSource};
use crate::message::message;

const EXAMPLE: &str = r#"{"attributes": {"length": {"weight": 1, "points": [[-1, 0], [0, 1], [1, 0]]}}}"#;

/// Reads a file with a measure, with JSON Lines of them, or with a model; or takes the word `uniform` or `euclidean`.
/// There is at least one.
pub fn read_measures(name: impl AsRef<Path>) -> Result<Vec<MeasureSource>> {
    let name = name.as_ref();
    if let Some(baseline) = name.to_str().and_then(MeasureSource::baseline) {
        return Ok(vec![baseline]);
    }
    let json = read_text(name, "a file of measures", MAX_JSON_BYTES)?;
    let measures = if is_sealed(&json) { of_model(&json) } else { of_lines(&json) };
    Ok(measures.map_err(|error| error.at(name))?.into_iter().map(MeasureSource::Given).collect())
}

fn of_model(json: &str) -> Result<Vec<MeasureFile>> {
    Ok(vec![Model::from_json(json)?.measure()?.clone()])
}

fn of_lines(json: &str) -> Result<Vec<MeasureFile>> {
    let mut measures = Vec::new();
    for measure in serde_json::Deserializer::from_str(json).into_iter() {
        if measures.len() == MAX_POPULATION {
            refuse!("the limit is {MAX_POPULATION} measures in a file"; "split it");
        }
        let number = measures.len() + 1;
        let malformed = |cause| Error::Input(message!("measure {number}: {cause}"; "a measure looks like {EXAMPLE}"));
        measures.push(measure.map_err(malformed)?);
    }
    if measures.is_empty() {
        refuse!("the file has no measure"; "write one as JSON, or name `uniform` or `euclidean`");
    }
    Ok(measures)
}
