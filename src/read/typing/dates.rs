//! Columns of dates.

use std::collections::BTreeSet;

use jiff::ToSpan;

use super::TextColumn;
use crate::cases::DateOrder::{self, DayFirst, MonthFirst};
use crate::cases::dates::{EPOCH, days, moment};
use crate::message::{message, remedy};
use crate::read::cell::date::{self, Written};
use crate::read::cell::is_placeholder;
use crate::read::cells::Declared;
use crate::read::findings::Findings;

impl TextColumn<'_> {
    pub(super) fn has_dates(self) -> bool {
        let sample = self.present().filter(|cell| !is_placeholder(cell)).take(200);
        sample.clone().filter(|cell| date::is_date(cell)).count() * 2 > sample.count()
    }

    /// Reads dates in the given order, or else in the one that they show, which is then kept. For queries, `cases` is
    /// the middle of the cases' dates.
    pub fn dates(self, order: &mut Option<DateOrder>, cases: Option<f64>, findings: &mut Findings) -> Vec<f64> {
        let pattern = if let Declared::Date(pattern, _) = self.declared { pattern.as_deref() } else { None };
        if order.is_none() && pattern.is_none() {
            *order = self.shown_order(findings);
        }
        let are_times_of_day = cases.is_some_and(|middle| (0.0..1.0).contains(&middle));
        let parse = |cell| match pattern {
            Some(pattern) => date::parse_by(pattern, cell),
            None => date::parse(cell, *order).or_else(|| {
                let time = date::clock(cell).filter(|_| are_times_of_day)?;
                Some(Written { moment: EPOCH.date().to_datetime(time), has_short_year: false })
            }),
        };
        let mut short = Vec::new();
        let mut read = self.quantities(|row, cell| {
            let written = parse(cell)?;
            short.extend(written.has_short_year.then_some((row, written.moment)));
            Some(days(written.moment))
        });
        let first_year = match cases.and_then(moment) {
            Some(middle) => middle.year() - 50,
            None => first_year(&short.iter().map(|(_, moment)| moment.year() % 100).collect()),
        };
        for (row, moment) in short {
            let year = first_year + (moment.year() - first_year).rem_euclid(100);
            read.values[row] = days(moment.saturating_add((year - moment.year()).years()));
        }
        let (what, remedy) = match (pattern, order) {
            (Some(_), _) => ("a date in the declared pattern", Vec::new()),
            (None, None) => ("a date", Vec::new()),
            (None, Some(DayFirst)) => ("a date with the day first", remedy!(", or see "[date_order])),
            (None, Some(MonthFirst)) => ("a date with the month first", remedy!(", or see "[date_order])),
        };
        self.accept(read, what, &remedy, findings)
    }

    /// It is a problem if the order matters and no date shows it.
    fn shown_order(self, findings: &mut Findings) -> Option<DateOrder> {
        let mut ambiguous = None;
        // A date that starts with its year reads the same either way.
        let starts_with_year = |cell: &str| cell.bytes().take_while(u8::is_ascii_digit).count() == 4;
        for (row, cell) in self.cells.iter().enumerate().filter(|(_, cell)| !starts_with_year(cell)) {
            match (date::parse(cell, Some(DayFirst)), date::parse(cell, Some(MonthFirst))) {
                (Some(_), _) if cell.trim_start_matches(|digit: char| digit.is_ascii_digit()).starts_with('.') => {}
                (Some(_), None) => return Some(DayFirst),
                (None, Some(_)) => return Some(MonthFirst),
                (one, other) if one != other => ambiguous = ambiguous.or(Some(row)),
                _ => {}
            }
        }
        let problem = message!(
            "may have its day or its month first";
            "say which with " [date_order = "day-first"] " or " [date_order = "month-first"]
        );
        findings.problem(self.cite(ambiguous?, problem));
        None
    }
}

/// Where the run starts that some years of two digits form: after their widest gap, with its middle near 2000.
fn first_year(years: &BTreeSet<i16>) -> i16 {
    let last = years.last().copied().unwrap_or_default();
    let gap_before = |&year: &i16| year - years.range(..year).next_back().unwrap_or(&(last - 100));
    // As by convention, a run starts from 69 on, unless that would cut it where it is dense.
    let usual = years.range(69..).chain(years).next().copied().unwrap_or_default();
    let widest = years.iter().copied().max_by_key(|year| (gap_before(year), *year == usual)).unwrap_or_default();
    let start = if gap_before(&usual) >= 25 { usual } else { widest };
    let middle = start + (100 - gap_before(&start)) / 2;
    start + if middle < 50 { 2000 } else { 1900 }
}
