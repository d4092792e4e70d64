//! Relational cases, flattened: a feature is a path from the root, and a case has a set of values at each path.

mod cases;
mod flatten;
mod numeric;
mod queries;

pub use cases::{NamedPaths, read_nested};
pub use queries::NestedQueries;
