//! Users' text in a page.

use html_escape::encode_text;

use crate::output::terminal_text;

/// Text with neither markup nor control characters.
pub fn page_text(text: &str) -> String {
    encode_text(&terminal_text(text)).into_owned()
}
