//! What the library has to say, kept in parts so that each front end can spell it in its own way.
//!
//! ```text
//! sales.csv: line 7, column 'price': 'n.a.' is not a number; correct it, or pass --missing 'n.a.'
//! └──────────── places ────────────┘ └────── problem ─────┘  └──── remedy, with a setting ─────┘
//! ```

use std::fmt;
use std::path::Path;

use crate::output::quoted;

/// A problem or a note, with where it is and what to do about it. It displays with the names that Rust has.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Message {
    /// Where it is, from the outermost place inwards.
    pub places: Vec<Place>,
    /// What is wrong, or what was decided.
    pub problem: String,
    /// What to do about it; empty if there is nothing to do.
    pub remedy: Vec<Phrase>,
    /// Other problems that were found in the same input.
    pub others: Vec<Message>,
}

/// One step of the way to a problem.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Place {
    /// A file, or a stream that has this name.
    File(String),
    /// A line of a file, from 1.
    Line(usize),
    /// A column, by its name.
    Column(String),
    /// The setting whose value is at fault.
    Setting(Setting),
    /// Anything else, in words.
    Part(String),
}

/// A piece of a remedy.
#[derive(Clone, Debug, PartialEq)]
pub enum Phrase {
    /// Plain words.
    Text(String),
    /// A setting to give or to leave out.
    Setting(Setting),
}

/// Something that a user can set, whether as an option, a parameter, a key or a field.
#[derive(Clone, Debug, PartialEq)]
pub struct Setting {
    /// Its name as a field, such as `log_target`.
    pub name: &'static str,
    /// The value to give it, if that matters.
    pub value: Option<String>,
}

impl Place {
    pub(crate) fn file(path: &Path) -> Place {
        Place::File(path.display().to_string())
    }

    pub(crate) fn setting(name: &'static str) -> Place {
        Place::Setting(Setting { name, value: None })
    }
}

impl From<String> for Place {
    fn from(part: String) -> Place {
        Place::Part(part)
    }
}

impl From<&str> for Place {
    fn from(part: &str) -> Place {
        Place::Part(part.into())
    }
}

impl From<&Path> for Place {
    fn from(path: &Path) -> Place {
        Place::file(path)
    }
}

impl Message {
    /// Puts a place before those that it has.
    pub fn at(mut self, place: impl Into<Place>) -> Message {
        self.places.insert(0, place.into());
        self
    }

    /// The whole text, a line for each problem, with each setting as `spell` writes it.
    pub fn spelled(&self, spell: fn(&Setting) -> String) -> String {
        let mut text = String::new();
        for (index, place) in self.places.iter().enumerate() {
            text += &match place {
                Place::File(words) | Place::Part(words) => words.clone(),
                Place::Line(line) => format!("line {line}"),
                Place::Column(name) => format!("column {}", quoted(name)),
                Place::Setting(setting) => spell(setting),
            };
            let column_follows = matches!(self.places.get(index + 1), Some(Place::Column(_)));
            text += if column_follows && !matches!(place, Place::File(_)) { ", " } else { ": " };
        }
        text += &self.problem;
        if !self.remedy.is_empty() {
            text += "; ";
        }
        for phrase in &self.remedy {
            match phrase {
                Phrase::Text(words) => text += words,
                Phrase::Setting(setting) => text += &spell(setting),
            }
        }
        self.others.iter().fold(text, |text, other| format!("{text}\n{}", other.spelled(spell)))
    }
}

/// A setting as the command line has it.
pub(crate) fn spell_option(Setting { name, value }: &Setting) -> String {
    let value = value.as_ref().map(|value| format!(" {value}"));
    format!("--{}{}", name.replace('_', "-"), value.unwrap_or_default())
}

impl From<String> for Message {
    fn from(problem: String) -> Message {
        Message { problem, ..Message::default() }
    }
}

impl From<&str> for Message {
    fn from(problem: &str) -> Message {
        problem.to_owned().into()
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.value {
            Some(value) => write!(out, "`{}: {value}`", self.name),
            None => write!(out, "`{}`", self.name),
        }
    }
}

impl fmt::Display for Message {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.spelled(Setting::to_string))
    }
}

/// The phrases of a remedy: format strings, `(expressions)` to display, and `[settings]` with or without `= a value`.
macro_rules! remedy {
    (@ $text:literal) => { $crate::Phrase::Text(format!($text)) };
    (@ ($shown:expr)) => { $crate::Phrase::Text($shown.to_string()) };
    (@ [$name:ident]) => { $crate::Phrase::Setting($crate::Setting { name: stringify!($name), value: None }) };
    (@ [$name:ident = $value:expr]) => {
        $crate::Phrase::Setting($crate::Setting { name: stringify!($name), value: Some($value.to_string()) })
    };
    ($($phrase:tt)*) => { vec![$($crate::message::remedy!(@ $phrase)),*] };
}

/// A [`Message`]: the arguments of `format!`, and after a semicolon a [`remedy`]. `at PLACE,` may come first.
macro_rules! message {
    (at $place:expr, $($rest:tt)+) => { $crate::message::message!($($rest)+).at($place) };
    ($problem:literal $(, $argument:expr)* $(,)? $(; $($phrase:tt)+)?) => {
        $crate::Message {
            remedy: $crate::message::remedy!($($($phrase)+)?),
            ..$crate::Message::from(format!($problem $(, $argument)*))
        }
    };
}

pub(crate) use {message, remedy};
