//! Keeps users' text from acting as a formula or as a terminal command.

use std::borrow::Cow;

/// A CSV cell that a spreadsheet shows as text: one that could start a formula gets a leading `'`.
///
/// Signed numbers are left alone. The CSV writer still has to quote the cell.
pub fn spreadsheet_text(text: &str) -> Cow<'_, str> {
    let could_be_formula = text.starts_with(['\t', '\r', '\n'])
        || text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    let harmless = matches!(text, "+" | "-") || text.parse::<f64>().is_ok_and(f64::is_finite);
    if could_be_formula && !harmless { format!("'{text}").into() } else { text.into() }
}

/// Text for one line of a terminal, with control characters and changes of direction spelt out as escapes.
pub fn terminal_text(text: &str) -> Cow<'_, str> {
    let acts =
        |letter: char| letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(acts) {
        return text.into();
    }
    let mut visible = String::new();
    for letter in text.chars() {
        if acts(letter) { visible.extend(letter.escape_default()) } else { visible.push(letter) }
    }
    visible.into()
}

/// A name or a cell as a message repeats it: in quotes, harmless and not too long.
pub fn quoted(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("'{}…'", terminal_text(&text[..end])),
        None => format!("'{}'", terminal_text(text)),
    }
}

/// The first few items, and how many more there are.
pub fn listed(items: impl IntoIterator<Item = impl ToString>) -> String {
    let mut items = items.into_iter().fuse();
    let shown = items.by_ref().take(8).map(|item| item.to_string()).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// "1 case" or "2 cases".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Displays the variants of a plain enum under the names that they have in files and options.
macro_rules! display_as_serialised {
    ($name:ty) => {
        impl std::fmt::Display for $name {
            fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
                serde::Serialize::serialize(self, out)
            }
        }
    };
}
pub(crate) use display_as_serialised;
