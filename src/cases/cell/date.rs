//! Dates, as days since 1970-01-01.

use jiff::civil::{Date, DateTime, Time};
use jiff::{SignedDuration, Timestamp};

use crate::cases::DateOrder;

const EPOCH: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);
const DAY_SECONDS: f64 = 86_400.0;
const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// A date with an optional time. One with an offset is moved to UTC.
pub fn parse(cell: &str, order: DateOrder) -> Option<f64> {
    if !(6..=48).contains(&cell.len()) {
        return None;
    }
    let (date, time) = match cell.find(':') {
        None => (cell, Time::midnight()),
        Some(colon) => {
            let in_utc = cell.strip_suffix(" UTC").unwrap_or(cell);
            if let Ok(instant) = in_utc.parse::<Timestamp>() {
                return Some(instant.as_duration().as_secs_f64() / DAY_SECONDS);
            }
            let gap = cell[..colon].rfind([' ', 'T'])?;
            (&cell[..gap], clock(&in_utc[gap + 1..])?)
        }
    };
    Some(calendar(date, order)?.to_datetime(time).duration_since(EPOCH).as_secs_f64() / DAY_SECONDS)
}

pub fn is_date(cell: &str) -> bool {
    parse(cell, DateOrder::DayFirst).or_else(|| parse(cell, DateOrder::MonthFirst)).is_some()
}

/// The ISO form, to the second.
pub fn text(days: f64) -> Option<String> {
    let moment = EPOCH.checked_add(SignedDuration::try_from_secs_f64((days * DAY_SECONDS).round()).ok()?).ok()?;
    Some(if moment.time() == Time::midnight() { moment.date().to_string() } else { moment.to_string() })
}

fn clock(text: &str) -> Option<Time> {
    ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S %p", "%I:%M %p"].into_iter().find_map(|format| Time::strptime(format, text).ok())
}

fn calendar(text: &str, order: DateOrder) -> Option<Date> {
    let mut parts = text.split(['-', '/', '.', ' ', ',']).filter(|part| !part.is_empty());
    let (first, second, third) = (parts.next()?, parts.next()?, parts.next());
    if parts.next().is_some() {
        return None;
    }
    let named = |part| month_by_name(part).is_some();
    let gap = text.strip_prefix(first)?.chars().next()?;
    let (year, month, day) = match third {
        None if first.len() == 4 && second.len() == 2 && gap == '-' => (first, second, "1"),
        None if named(first) && second.len() == 4 => (second, first, "1"),
        None => return None,
        Some(year) if named(first) => (year, first, second),
        Some(day) if first.len() == 4 && named(second) => (first, second, day),
        Some(year) if named(second) => (year, second, first),
        Some(_) if !"-/.".contains(gap) || text.matches(gap).count() != 2 => return None,
        Some(day) if first.len() == 4 => (first, second, day),
        // 1.2.10 is more often a version, and 10-11-12 a code.
        Some(year) if year.len() == 2 && gap != '/' && (gap == '-' || text.len() < 8) => return None,
        Some(year) if order == DateOrder::DayFirst || gap == '.' => (year, second, first),
        Some(year) => (year, first, second),
    };
    let year = match (year.len(), year.parse::<i16>().ok()?) {
        (4, year) => year,
        (2, year) => year + if year < 69 { 2000 } else { 1900 },
        _ => return None,
    };
    Date::new(year, month.parse().ok().or_else(|| month_by_name(month))?, day.parse().ok()?).ok()
}

fn month_by_name(name: &str) -> Option<i8> {
    let starts =
        |month: &str| name.len() >= 3 && month.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name));
    MONTHS.into_iter().position(starts).map(|index| index as i8 + 1)
}
