//! The files that hold models, checkpoints and measures.
//!
//! A model and a checkpoint are each one JSON object: a `format` number, a `checksum`, and the content under the name
//! of its kind. The checksum is that of the content as this crate writes it, so reformatting does no harm but any
//! change of a value is found.

use std::io::{Read, Write};
use std::path::Path;

use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};

use super::Model;
use super::regression::{Regressor, Stored};
use crate::error::refuse;
use crate::lid::Classifier;
use crate::limits::{MAX_JSON_BYTES, MAX_POPULATION};
use crate::measure::{MeasureFile, MeasureSource};
use crate::{Error, Result};

/// The version of the files that this release writes.
pub const FORMAT: u64 = 1;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Envelope<T> {
    format: u64,
    checksum: String,
    content: T,
}

#[derive(Deserialize)]
struct Version {
    format: Option<u64>,
    content: Option<IgnoredAny>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Content<R, C> {
    Regression(R),
    Classification(C),
}

/// A digest of a value's JSON.
pub(crate) fn checksum(value: &impl Serialize) -> String {
    let mut hasher = std::io::BufWriter::new(xxhash_rust::xxh3::Xxh3::new());
    serde_json::to_writer(&mut hasher, value).expect("hashing cannot fail");
    format!("{:016x}", hasher.into_inner().map_or(0, |hasher| hasher.digest()))
}

pub(crate) fn seal(content: &impl Serialize, mut out: impl Write) -> std::io::Result<()> {
    serde_json::to_writer(&mut out, &Envelope { format: FORMAT, checksum: checksum(content), content })?;
    writeln!(out)
}

/// Opens what [`seal`] wrote; `what` names it in messages.
pub(crate) fn unseal<T: Serialize + DeserializeOwned>(json: &str, what: &str) -> Result<T> {
    let damaged =
        |cause| Error::Input(format!("not a whole casebound {what} ({cause}); give the file that `train` wrote"));
    match serde_json::from_str::<Version>(json).map_err(damaged)? {
        Version { format: Some(format), .. } if format > FORMAT => {
            refuse!(
                "this {what} has format {format}, and this casebound reads up to format {FORMAT}; install a newer one"
            )
        }
        Version { format: Some(FORMAT), content: Some(_) } => {}
        _ => refuse!(
            "not a casebound {what}: it needs the keys `format` and `content`; give the file that `train` wrote"
        ),
    }
    let envelope: Envelope<T> = serde_json::from_str(json).map_err(damaged)?;
    if envelope.checksum != checksum(&envelope.content) {
        refuse!(
            "this {what} was changed or damaged after it was saved (its checksum is wrong); restore it, or train again"
        );
    }
    Ok(envelope.content)
}

/// The text of a file in UTF-8 or, with a byte-order mark, UTF-16.
pub(crate) fn read_json(path: &Path) -> Result<String> {
    let file = std::fs::File::open(path).map_err(Error::io(path))?;
    if file.metadata().map_err(Error::io(path))?.len() > MAX_JSON_BYTES {
        refuse!("{}: it is larger than the limit of {} GiB", path.display(), MAX_JSON_BYTES >> 30);
    }
    let mut text = String::new();
    encoding_rs_io::DecodeReaderBytes::new(file.take(MAX_JSON_BYTES))
        .read_to_string(&mut text)
        .map_err(Error::io(path))?;
    Ok(text)
}

impl Model {
    /// Writes the model as JSON. The same training gives the same bytes.
    pub fn write(&self, out: impl Write) -> std::io::Result<()> {
        match self {
            Model::Regression(regressor) => seal(&Content::<_, ()>::Regression(regressor.stored()), out),
            Model::Classification(classifier) => seal(&Content::<(), _>::Classification(classifier), out),
        }
    }

    /// Opens a model file.
    pub fn read(path: impl AsRef<Path>) -> Result<Model> {
        Model::from_json(&read_json(path.as_ref())?).map_err(|error| error.at(path.as_ref().display()))
    }

    /// Opens what [`Model::write`] wrote.
    pub fn from_json(json: &str) -> Result<Model> {
        match unseal::<Content<Stored, Classifier>>(json, "model")? {
            Content::Regression(stored) => Ok(Model::Regression(Regressor::from_stored(stored)?)),
            Content::Classification(classifier) => Ok(Model::Classification(classifier)),
        }
    }
}

/// The measures that a user names: `uniform`, `euclidean`, or a file with one, with JSON Lines of them, or with a
/// model. Each comes with its place, for messages.
pub fn read_measures(name: &Path) -> Result<Vec<(String, MeasureSource)>> {
    let place = name.display().to_string();
    match place.to_lowercase().as_str() {
        "uniform" => return Ok(vec![(place, MeasureSource::Uniform)]),
        "euclidean" => return Ok(vec![(place, MeasureSource::Euclidean)]),
        _ => {}
    }
    let json = read_json(name)?;
    if serde_json::from_str::<Version>(&json).is_ok_and(|version| version.format.is_some()) {
        let Model::Regression(regressor) = Model::from_json(&json).map_err(|error| error.at(&place))? else {
            refuse!("{place}: a classifier has no similarity measure; give a model of a numeric target");
        };
        return Ok(regressor
            .measures()
            .map(|measure| (place.clone(), MeasureSource::Given(measure.clone())))
            .collect());
    }
    let mut measures = Vec::new();
    for measure in serde_json::Deserializer::from_str(&json).into_iter::<MeasureFile>() {
        let place = format!("{place}, measure {}", measures.len() + 1);
        let example = r#"{"attributes": {"length": {"weight": 1, "points": [[-1, 0], [0, 1], [1, 0]]}}}"#;
        let measure =
            measure.map_err(|cause| Error::Input(format!("{place}: {cause}; a measure looks like {example}")))?;
        if measures.len() == MAX_POPULATION {
            refuse!("{place}: the limit is {MAX_POPULATION} measures in a file; split it");
        }
        measures.push((place, MeasureSource::Given(measure)));
    }
    if measures.is_empty() {
        refuse!("{place}: the file has no measure; write one as JSON, or name `uniform` or `euclidean`");
    }
    Ok(measures)
}
