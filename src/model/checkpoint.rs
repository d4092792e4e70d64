//! Saving a training that is not finished, and carrying it on.

use std::path::Path;

use super::content::Checkpoint;
use super::digest::fingerprint;
use super::envelope::{Envelope, seal};
use super::learning::{RegressionMethod, RegressionSettings, Training};
use super::migrate;
use crate::Result;
use crate::error::refuse;
use crate::input::read_text;
use crate::limits::MAX_JSON_BYTES;
use crate::output::OutputFile;

impl<Model> Training<'_, Model> {
    /// Writes what [`Training::resume`] needs. The file appears whole or not at all.
    pub fn save_checkpoint(&self, path: impl AsRef<Path>) -> Result<()> {
        let checkpoint = Checkpoint {
            cases: fingerprint(&self.cases.without_encoding()),
            settings: fingerprint(&self.settings),
            state: self.course.state(),
            roles: self.given_roles.clone(),
        };
        OutputFile::create(path, &[])?.save(|file| seal(&checkpoint, file))
    }

    /// Carries on from a checkpoint of the same cases and settings, as if there had been no break.
    pub fn resume(&mut self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let json = read_text(path, "a checkpoint", MAX_JSON_BYTES)?;
        let opened =
            Envelope::open(&json, "checkpoint").and_then(|file| migrate::checkpoint(&file, self.cases, &self.settings));
        let Checkpoint { cases, settings, state, roles } = opened.map_err(|error| error.at(path))?;
        if cases != fingerprint(&self.cases.without_encoding()) {
            refuse!(at path, "this checkpoint is from other data"; "give the same file and columns, or leave out " [resume]);
        }
        let of_ccbi = RegressionSettings { method: RegressionMethod::Ccbi, ..self.settings.clone() };
        if of_ccbi != self.settings && settings == fingerprint(&of_ccbi) {
            refuse!(at path, "this checkpoint is from ccbi"; "add " [method = RegressionMethod::Ccbi]);
        }
        let is_ours = settings == fingerprint(&self.settings);
        let mut earlier = roles
            .filter(|_| is_ours)
            .map(|roles| self.with_roles(roles))
            .transpose()
            .map_err(|error| error.at(path))?;
        if !is_ours || !earlier.as_mut().unwrap_or(self).course.restore(state) {
            refuse!(at path, "this checkpoint is from other options"; "give the same ones, or leave out " [resume]);
        }
        if let Some(earlier) = earlier {
            *self = earlier;
        }
        Ok(())
    }
}
