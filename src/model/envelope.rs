//! What models and checkpoints are wrapped in: one JSON object with a `format`, a `checksum` and the `content`.

use std::io::Write;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::digest::checksum;
use crate::error::refuse;
use crate::message::message;
use crate::{Error, Result};

/// The version of the files that this release writes.
pub const FORMAT: u64 = 2;

pub fn seal(content: &impl Serialize, mut out: impl Write) -> std::io::Result<()> {
    let json = serde_json::to_vec(content)?;
    write!(out, r#"{{"format":{FORMAT},"checksum":"{}","content":"#, checksum(&json)?)?;
    out.write_all(&json)?;
    writeln!(out, "}}")
}

/// A later format may change anything but `format`, so nothing else is looked into yet.
#[derive(Deserialize)]
struct Keys<'a> {
    format: Option<u64>,
    #[serde(borrow)]
    checksum: Option<&'a RawValue>,
    #[serde(borrow)]
    content: Option<&'a RawValue>,
}

/// Whether some JSON claims to be what [`seal`] writes.
pub fn is_sealed(json: &str) -> bool {
    serde_json::from_str::<Keys>(json).is_ok_and(|keys| keys.format.is_some())
}

/// A file of a format that this release knows, with its content as it was read.
pub struct Envelope<'a> {
    pub format: u64,
    pub checksum: &'a str,
    pub content: &'a str,
    /// What messages call it.
    what: &'static str,
}

fn torn(what: &str, cause: serde_json::Error) -> Error {
    Error::Input(message!("not a whole casebound {what} ({cause})"; "give the file that training wrote"))
}

impl<'a> Envelope<'a> {
    pub fn open(json: &'a str, what: &'static str) -> Result<Envelope<'a>> {
        match serde_json::from_str(json).map_err(|cause| torn(what, cause))? {
            Keys { format: Some(format), .. } if format > FORMAT => refuse!(
                "this {what} has format {format}, and this casebound reads up to format {FORMAT}"; "install a newer one"
            ),
            Keys { format: Some(format @ 1..), checksum: Some(checksum), content: Some(content) } => {
                Ok(Envelope { format, checksum: checksum.get().trim_matches('"'), content: content.get(), what })
            }
            _ => refuse!(
                "not a casebound {what}: it needs the keys `format`, `checksum` and `content`";
                "give the file that training wrote"
            ),
        }
    }

    /// The content, unchecked.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_str(self.content).map_err(|cause| torn(self.what, cause))
    }

    /// The content of a file of today's format, if its checksum is right.
    pub fn checked<T: DeserializeOwned + Send>(&self) -> Result<T> {
        let (found, content) = rayon::join(|| checksum(self.content.as_bytes()), || self.parse());
        if found.is_ok_and(|found| found == self.checksum) { content } else { Err(self.changed()) }
    }

    pub fn changed(&self) -> Error {
        Error::Input(message!(
            "this {} was changed or damaged after it was saved (its checksum is wrong)", self.what;
            "restore it, or train again"
        ))
    }
}
