//! Writing results without harming a file, a spreadsheet or a terminal.

mod file;
mod text;

pub use file::OutputFile;
pub(crate) use text::{counted, listed, quoted};
pub use text::{spreadsheet_text, terminal_text};
