//! The form that an output's name promises.

use std::path::Path;

use super::ending::wrong_call;
use crate::Result;
use crate::message::message;
use crate::output::OutputFile;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Text,
    Csv,
    Json,
    Html,
    Npy,
}

impl Form {
    /// The form among those that a command `writes` which a file's name asks for, or else the first of them. A name
    /// that promises any other is a wrong call.
    pub fn of(path: &Path, writes: &[Form]) -> Form {
        let promised = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("csv") => Some(Form::Csv),
            Some("json" | "jsonl") => Some(Form::Json),
            Some("html" | "htm") => Some(Form::Html),
            Some("npy") => Some(Form::Npy),
            Some("xlsx" | "xls" | "ods" | "parquet" | "pdf" | "docx" | "png" | "svg" | "gz" | "zip") => None,
            _ => return writes[0],
        };
        promised.filter(|form| writes.contains(form)).unwrap_or_else(|| {
            let endings: Vec<String> = writes.iter().map(|form| form.ending().to_owned()).collect();
            wrong_call(message!(at path, "this command does not write such a file"; "name one that ends in " (endings.join(" or "))))
        })
    }

    /// Opens the output of a command that writes one form.
    pub fn create(path: &Path, writes: Form, inputs: &[&Path]) -> Result<OutputFile> {
        let output = OutputFile::create(path, inputs)?;
        Form::of(path, &[writes]);
        Ok(output)
    }

    fn ending(self) -> &'static str {
        match self {
            Form::Text => ".txt",
            Form::Csv => ".csv",
            Form::Json => ".json",
            Form::Html => ".html",
            Form::Npy => ".npy",
        }
    }
}
