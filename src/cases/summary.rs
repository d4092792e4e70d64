//! Says which columns were read as what.

use super::{Cases, Column, Notation, Symbols, Values, extent};
use crate::output::{counted, listed, quoted, terminal_text};

impl Cases {
    /// A few lines, safe on a terminal, that name the target and the attributes of each type.
    pub fn describe(&self) -> String {
        let target = &self.target;
        let mut lines = vec![format!("{:<9} {} ({})", "target", terminal_text(&target.name), target.contents())];
        for wanted in ["numeric", "dates", "symbolic"] {
            let columns = self.attributes.columns().iter().filter(|column| column.kind() == wanted);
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

impl Column {
    /// Its type, in a word.
    pub(crate) fn kind(&self) -> &'static str {
        match self.values {
            Values::Symbols(_) => "symbolic",
            _ if self.holds_dates() => "dates",
            _ => "numeric",
        }
    }

    /// Its symbols or its range, in a line.
    pub(crate) fn contents(&self) -> String {
        let mut text = match &self.values {
            Values::Symbols(Symbols { names, .. }) => {
                format!("{}: {}", counted(names.len(), "symbol"), listed(names.iter().map(|name| quoted(name))))
            }
            Values::Numbers(numbers) => {
                let (least, most) = extent(numbers);
                let text = |end: f64| if end.abs() < 1e16 { self.number_text(end) } else { format!("{end:e}") };
                format!("{} to {}", text(least), text(most))
            }
        };
        if let Notation::Unit(unit) = &self.notation {
            text += &format!(", written with {}", quoted(unit));
        }
        match self.missing_rows() {
            0 => text,
            missing if missing == self.rows() => "no values".to_owned(),
            missing => format!("{text}; {missing} missing"),
        }
    }
}
