//! A finished drawing.

use base64::prelude::{BASE64_STANDARD, Engine};
use html_escape::encode_text;

/// A drawing with a caption.
#[derive(Clone, Debug)]
pub struct Figure {
    /// Safe on every file system.
    pub file_name: String,
    caption: String,
    /// A whole SVG document.
    pub svg: String,
}

impl Figure {
    pub fn new(name: &str, caption: String, svg: String) -> Figure {
        let words = name.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let stem: String = words.collect::<Vec<_>>().join("-").to_lowercase().chars().take(80).collect();
        Figure { file_name: format!("{stem}.svg"), caption, svg }
    }

    pub fn html(&self) -> String {
        let Figure { file_name, caption, svg } = self;
        format!(
            "<figure>\n{svg}<figcaption>{} <a download=\"{file_name}\" href=\"data:image/svg+xml;base64,{}\">\
             Save as SVG</a></figcaption>\n</figure>\n",
            encode_text(caption),
            BASE64_STANDARD.encode(svg)
        )
    }
}
