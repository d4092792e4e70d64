//! Relational cases, flattened: a feature is a path from the root, and a case has a set of values at each path.

mod builder;
mod flatten;
mod numeric;
mod objects;
mod queries;
mod read;

pub(super) use builder::NestedBuilder;
pub(super) use queries::NestedQueries;
pub(crate) use read::is_nested_file;
pub(super) use read::{NamedPaths, read_nested_source};
