//! Columns of dates.

use super::TextColumn;
use crate::cases::DateOrder::{self, DayFirst, MonthFirst};
use crate::cases::cell::{date, is_placeholder};
use crate::cases::findings::Findings;
use crate::message::{message, remedy};

impl TextColumn<'_> {
    pub(super) fn has_dates(self) -> bool {
        let sample = self.present().filter(|cell| !is_placeholder(cell)).take(200);
        sample.clone().filter(|cell| date::is_date(cell)).count() * 2 > sample.count()
    }

    /// Reads dates in the given order, or else in the one that they show, which is then kept.
    pub fn dates(self, order: &mut Option<DateOrder>, findings: &mut Findings) -> Vec<f64> {
        let mut ambiguous = None;
        for (row, cell) in self.cells.iter().enumerate() {
            if order.is_some() {
                break;
            }
            // A date that starts with its year reads the same either way.
            if cell.bytes().take_while(u8::is_ascii_digit).count() == 4 {
                continue;
            }
            match (date::parse(cell, DayFirst), date::parse(cell, MonthFirst)) {
                (Some(_), None) => *order = Some(DayFirst),
                (None, Some(_)) => *order = Some(MonthFirst),
                (one, other) if one != other => ambiguous = ambiguous.or(Some(row)),
                _ => {}
            }
        }
        if let (None, Some(row)) = (*order, ambiguous) {
            let problem = message!(
                "may have its day or its month first";
                "say which with " [date_order = "day-first"] " or " [date_order = "month-first"]
            );
            findings.problem(self.cite(row, problem));
        }
        let other_order = if order.is_some() { remedy!(", or see "[date_order]) } else { Vec::new() };
        let what = match order {
            None => "a date",
            Some(DayFirst) => "a date with the day first",
            Some(MonthFirst) => "a date with the month first",
        };
        self.accept(self.quantities(|cell| date::parse(cell, order.unwrap_or(DayFirst))), what, &other_order, findings)
    }
}
