//! What a training does, whichever its method.

use serde::{Deserialize, Serialize};

use super::settings::RegressionSettings;
use crate::infer::Effort;
use crate::learn::SearchesState;
use crate::learn::lists::ListsState;
use crate::score::{ErrorValue, Plan};
use crate::{Progress, Result};

/// All that a checkpoint needs.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum State {
    Searches(SearchesState),
    Lists(ListsState),
}

/// One method's way from cases to a model. Its work is counted in pairs of cases.
pub trait Course<Model>: Send + Sync {
    /// The generations that are done.
    fn generation(&self) -> usize;
    fn generations(&self) -> usize;
    fn least_error(&self) -> Option<ErrorValue>;
    /// The backend that the generations get, and why.
    fn plan(&self) -> Result<Plan>;
    fn pairs_left(&self) -> u64;
    /// The most work of [`Course::finish`]. It is the same for both efforts if there is no way to hurry.
    fn pairs_to_finish(&self, effort: Effort) -> u64;
    /// One generation. If it fails, nothing has changed.
    fn step(&mut self, progress: &Progress) -> Result<()>;
    fn state(&self) -> State;
    /// Carries on from a state, unless it cannot be one of this course.
    fn restore(&mut self, state: State) -> bool;
    /// Fits and calibrates the best measure so far. The model records these settings.
    fn finish(&self, settings: RegressionSettings, effort: Effort, progress: &Progress) -> Result<Model>;
}
