//! Names that XML can hold and that myCBR does not take for its own.

use indexmap::IndexSet;

pub const SPECIAL_VALUES: [&str; 3] = ["_others_", "_unknown_", "_undefined_"];

/// Gives out distinct names, and counts those that it had to change.
#[derive(Default)]
pub struct Namer {
    pub changed: usize,
}

impl Namer {
    /// One name for each of `wanted`, in order.
    pub fn distinct(&mut self, wanted: impl IntoIterator<Item = impl AsRef<str>>) -> IndexSet<String> {
        let mut names = IndexSet::new();
        for wanted in wanted {
            let mut name: String = wanted.as_ref().chars().map(xml_letter).collect();
            while is_reserved(&name) || names.contains(&name) {
                name += &format!(" ({})", names.len() + 1);
            }
            self.changed += usize::from(name != wanted.as_ref());
            names.insert(name);
        }
        names
    }
}

fn is_reserved(name: &str) -> bool {
    // Every concept inherits an attribute of this name from its project.
    name.is_empty() || name == "inheritanceDesc" || SPECIAL_VALUES.contains(&name)
}

/// XML 1.0 has no way to write these, not even as references.
fn xml_letter(letter: char) -> char {
    match letter {
        '\t' | '\n' | '\r' => letter,
        '\0'..' ' | '\u{fffe}' | '\u{ffff}' => char::REPLACEMENT_CHARACTER,
        _ => letter,
    }
}
