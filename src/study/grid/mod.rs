//! A study: a grid of methods, data sets and seeds, whose results are kept in a folder.

mod contenders;
mod estimate;
mod file;
mod lock;
mod results;
mod runner;
mod runs;
mod summary;

pub use estimate::Estimate;
pub use file::{StudyFile, spell_key};
pub use lock::Shard;
pub use results::Folder;
pub use runs::Study;
pub use summary::{Change, Group, Means, Summary};
