//! A measure as JSON that a person can read and edit.

use serde_json::Value;

use crate::measure::MeasureFile;
use crate::output::terminal_text;

/// Objects down to an attribute's keys get a line for each entry; a function or a table stays on one line.
const OPEN_LEVELS: usize = 3;

/// The text is a Python literal too, unless an attribute is fixed: a measure has no other `true`, `false` or `null`.
pub fn text(measure: &MeasureFile) -> String {
    layout(&serde_json::to_value(measure).expect("a measure has string keys"), 0) + "\n"
}

fn layout(value: &Value, level: usize) -> String {
    match value {
        Value::Object(entries) if level < OPEN_LEVELS => {
            let indent = "    ".repeat(level);
            let line = |(key, value): (&String, &Value)| {
                format!("{indent}    {}: {}", layout(&Value::from(key.as_str()), level), layout(value, level + 1))
            };
            format!("{{\n{}\n{indent}}}", entries.iter().map(line).collect::<Vec<_>>().join(",\n"))
        }
        _ => value.to_string().chars().map(visible).collect(),
    }
}

/// Spells out what would act on a terminal or reorder the text in an editor.
fn visible(letter: char) -> String {
    let text = letter.to_string();
    if terminal_text(&text) == text { text } else { format!("\\u{:04x}", u32::from(letter)) }
}
