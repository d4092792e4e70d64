//! Says which columns were read as what.

use super::roles::Role;
use super::{Cases, Column, Notation, Values};
use crate::output::{counted, listed, quoted, terminal_text};

impl Cases {
    /// A few lines, safe on a terminal, that name the target and the attributes of each type.
    pub fn describe(&self) -> String {
        let target = &self.target;
        let mut lines = vec![format!("{:<9} {} ({})", "target", terminal_text(&target.name), contents(target))];
        for wanted in ["numeric", "dates", "symbolic"] {
            let columns = self.attributes.columns().iter().filter(|column| kind(column) == wanted);
            let mut names: Vec<_> = columns.map(|column| terminal_text(&column.name)).collect();
            if names.len() > 40 {
                let more = names.drain(30..).count();
                names.push(format!("and {more} more").into());
            }
            if !names.is_empty() {
                lines.push(format!("{wanted:<9} {}", names.join(", ")));
            }
        }
        lines.extend(self.groups.iter().map(|groups| format!("{:<9} {}", "group", terminal_text(&groups.name))));
        lines.extend(self.time.iter().map(|name| format!("{:<9} {}", "time", terminal_text(name))));
        lines.extend(self.kept.iter().map(|kept| format!("{:<9} {}", "kept", terminal_text(&kept.name))));
        lines.join("\n")
    }
}

/// One column of a dry run; `column` is `None` if it was left out.
pub(super) fn column_line(index: usize, name: &str, column: Option<&Column>, role: Role, is_id: bool) -> String {
    let reading = match column {
        Some(column) if role == Role::Target => format!("target    {}", contents(column)),
        Some(column) if role == Role::Group => format!("group     {}", contents(column)),
        Some(column) => format!("{:<9} {}", kind(column), contents(column)),
        None if is_id => "names the cases".to_owned(),
        None => "left out".to_owned(),
    };
    format!("{:>4}  {:<24} {reading}", index + 1, terminal_text(name))
}

fn kind(column: &Column) -> &'static str {
    match (&column.values, &column.notation) {
        (Values::Symbols(_), _) => "symbolic",
        (_, Notation::Dates(_)) => "dates",
        _ => "numeric",
    }
}

fn contents(column: &Column) -> String {
    let mut text = match &column.values {
        Values::Symbols(symbols) => {
            format!(
                "{}: {}",
                counted(symbols.names.len(), "symbol"),
                listed(symbols.names.iter().map(|name| quoted(name)))
            )
        }
        Values::Numbers(numbers) => {
            let ends = [f64::min, f64::max].map(|pick| numbers.iter().copied().fold(f64::NAN, pick));
            let [least, most] =
                ends.map(|end| if end.abs() < 1e16 { column.number_text(end) } else { format!("{end:e}") });
            format!("{least} to {most}")
        }
    };
    if let Notation::Unit(unit) = &column.notation {
        text += &format!(", written with {}", quoted(unit));
    }
    match column.missing_rows() {
        0 => text,
        missing => format!("{text}; {missing} missing"),
    }
}
