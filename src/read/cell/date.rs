//! Dates as people write them, or as a file's pattern has them.

use jiff::Timestamp;
use jiff::civil::{Date, DateTime, Time};
use jiff::fmt::strtime::BrokenDownTime;
use jiff::tz::Offset;

use crate::cases::DateOrder;
use crate::cases::dates::EPOCH;
use crate::error::{Result, refuse};
use crate::output::quoted;

const MONTHS: &str = "january february march april may june july august september october november december";

/// A date with its time. One with an offset has been moved to UTC.
#[derive(Clone, Copy, PartialEq)]
pub struct Written {
    pub moment: DateTime,
    /// Whether the year had two digits, so that its century is still open.
    pub has_short_year: bool,
}

/// Without an order, the day comes first.
pub fn parse(cell: &str, order: Option<DateOrder>) -> Option<Written> {
    if !(6..=48).contains(&cell.len()) {
        return None;
    }
    let Some(colon) = cell.find(':') else { return calendar(cell, Time::midnight(), order) };
    let cell = cell.strip_suffix(" UTC").unwrap_or(cell);
    let iso = match cell.get(colon..)?.contains(['+', '-', 'Z', 'z']) {
        true => cell.parse::<Timestamp>().map(|instant| Offset::UTC.to_datetime(instant)),
        false => cell.parse(),
    };
    if let Ok(moment) = iso {
        return Some(Written { moment, has_short_year: false });
    }
    let gap = cell[..colon].rfind([' ', 'T'])?;
    calendar(&cell[..gap], clock(&cell[gap + 1..])?, order)
}

pub fn is_date(cell: &str) -> bool {
    parse(cell, None).or_else(|| parse(cell, Some(DateOrder::MonthFirst))).is_some()
}

pub fn clock(text: &str) -> Option<Time> {
    ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S %p", "%I:%M %p"].into_iter().find_map(|format| Time::strptime(format, text).ok())
}

fn calendar(text: &str, time: Time, order: Option<DateOrder>) -> Option<Written> {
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
        Some(year) if order == Some(DateOrder::MonthFirst) => (year, first, second),
        Some(year) => (year, second, first),
    };
    let has_short_year = year.len() == 2;
    let year =
        year.parse::<i16>().ok().filter(|_| matches!(year.len(), 2 | 4))? + if has_short_year { 2000 } else { 0 };
    let date = Date::new(year, month.parse().ok().or_else(|| month_by_name(month))?, day.parse().ok()?).ok()?;
    Some(Written { moment: date.to_datetime(time), has_short_year })
}

fn month_by_name(name: &str) -> Option<i8> {
    let starts = |month: &str| month.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name));
    let is_name = name.len() >= 3 && name.starts_with(char::is_alphabetic);
    is_name.then(|| MONTHS.split(' ').position(starts))?.map(|index| index as i8 + 1)
}

/// What the pattern leaves out is as at the start of 1970.
pub fn parse_by(pattern: &str, cell: &str) -> Option<Written> {
    let parts = BrokenDownTime::parse(pattern, cell).ok()?;
    let date = Date::new(parts.year().unwrap_or(EPOCH.year()), parts.month().unwrap_or(1), parts.day().unwrap_or(1));
    let moment = date.ok()?.to_datetime(if parts.hour().is_some() { parts.to_time().ok()? } else { Time::midnight() });
    let moment = moment.checked_sub(parts.offset().unwrap_or(Offset::UTC).duration_since(Offset::UTC)).ok()?;
    Some(Written { moment, has_short_year: pattern.contains("%y") })
}

/// A pattern of Java's, such as `yyyy-MM-dd'T'HH:mm`, for [`parse_by`].
pub fn strptime_pattern(java: &str) -> Result<String> {
    let (mut pattern, mut is_quoted) = (String::new(), false);
    for run in java.chars().collect::<Vec<_>>().chunk_by(|a, b| a == b && a.is_ascii_alphabetic()) {
        let letters = String::from_iter(run);
        is_quoted ^= letters == "'";
        pattern += match (run[0], run.len()) {
            ('\'', _) => "",
            ('%', _) => "%%",
            (letter, _) if is_quoted || !letter.is_ascii_alphabetic() => &letters,
            ('y', 2) => "%y",
            ('y', _) => "%Y",
            ('M', 1 | 2) => "%m",
            ('M', 3) => "%b",
            ('M', _) => "%B",
            ('d', _) => "%d",
            ('H', _) => "%H",
            ('h', _) if java.contains('a') => "%I",
            ('h', _) => "%H",
            ('m', _) if java.contains(['H', 'h']) => "%M",
            ('s', _) if java.contains('m') => "%S",
            ('S', 3) if java.contains('s') => "%f",
            ('a', _) => "%p",
            ('E', 1..=3) => "%a",
            ('X', 3) => "%:z",
            ('Z' | 'X', _) => "%z",
            _ => refuse!(
                "the date pattern {} has {}, which is not read here", quoted(java), quoted(&letters);
                "write the dates as yyyy-MM-dd, or declare the attribute a string"
            ),
        };
    }
    Ok(pattern)
}
