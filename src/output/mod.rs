//! Writing results for people, without harming a file, a spreadsheet or a terminal.

mod csv;
mod file;
mod numbers;
mod table;
#[cfg(test)]
mod tests;
mod text;
mod turn;

pub use file::{OutputFile, remove_drafts};
pub use numbers::{count, level, number, percent};
pub use table::{capped, header, is_right_aligned, table, with_header};
pub(crate) use text::display_as_serialised;
pub use text::{counted, listed, quoted, spreadsheet_text, terminal_text};

pub use self::csv::{csv_number, write_csv, write_record};
