//! The files that hold models and checkpoints.
//!
//! A model and a checkpoint are each one JSON object: a `format` number, a `checksum`, and the content under the name
//! of its kind. The checksum is that of the content as this crate writes it, so reformatting does no harm but any
//! change of a value is found.

use std::io::Write;
use std::path::Path;

use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};

use super::Model;
use super::regression::{Regressor, Stored};
use crate::error::refuse;
use crate::input::read_text;
use crate::lid::Classifier;
use crate::limits::MAX_JSON_BYTES;
use crate::output::OutputFile;
use crate::{Error, Result};

/// The version of the files that this release writes.
const FORMAT: u64 = 1;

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

/// Whether some JSON claims to be what [`seal`] writes.
pub(super) fn is_sealed(json: &str) -> bool {
    serde_json::from_str::<Version>(json).is_ok_and(|version| version.format.is_some())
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

impl Regressor {
    fn write(&self, out: impl Write) -> std::io::Result<()> {
        seal(&Content::<_, ()>::Regression(self.stored()), out)
    }

    /// Like [`Model::save`].
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        OutputFile::create(path, &[])?.save(|file| self.write(file))
    }
}

impl Classifier {
    fn write(&self, out: impl Write) -> std::io::Result<()> {
        seal(&Content::<(), _>::Classification(self), out)
    }

    /// Like [`Model::save`].
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        OutputFile::create(path, &[])?.save(|file| self.write(file))
    }
}

impl Model {
    /// Writes the model as JSON. The same training gives the same bytes.
    pub fn write(&self, out: impl Write) -> std::io::Result<()> {
        match self {
            Model::Regression(regressor) => regressor.write(out),
            Model::Classification(classifier) => classifier.write(out),
        }
    }

    /// Writes a model file, which appears whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        OutputFile::create(path, &[])?.save(|file| self.write(file))
    }

    /// Opens a model file.
    pub fn read(path: impl AsRef<Path>) -> Result<Model> {
        let path = path.as_ref();
        Model::from_json(&read_text(path, "a model", MAX_JSON_BYTES)?).map_err(|error| error.at(path.display()))
    }

    /// Opens what [`Model::write`] wrote.
    pub fn from_json(json: &str) -> Result<Model> {
        match unseal::<Content<Stored, Classifier>>(json, "model")? {
            Content::Regression(stored) => Ok(Model::Regression(Regressor::from_stored(stored)?)),
            Content::Classification(classifier) => Ok(Model::Classification(classifier)),
        }
    }
}
