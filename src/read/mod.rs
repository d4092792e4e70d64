//! Files as cases and queries, which go the same way:
//!
//! ```text
//! source ─ format ─┬─ sheet ─┬─ roles, typing ─ table ─ cases
//! bytes    records │ columns └─ matching ─ queries, with a model's types
//!                  └─ nested ─ cases or queries, from JSON that is no table
//! ```

mod cell;
mod cells;
mod files;
mod findings;
mod format;
mod lines;
mod matching;
mod matrix;
mod nested;
mod options;
mod queries;
mod roles;
mod sheet;
mod source;
mod table;
#[cfg(test)]
pub mod tests;
mod totals;
mod typing;

pub use cell::missing_words;
pub use cell::number::is_currency;
pub use files::{
    Reading, dry_run, read_cases, read_cases_from, read_classified_cases, read_file, read_more, read_nested_cases_from,
};
pub use format::guard::quiet_guarded_panics;
pub use matrix::read_matrix;
pub use options::{Decimal, Dialect, LabelKind, QueryOptions, ReadOptions, Separator};
pub use queries::QueryReader;
