//! Dates, which a column holds as days since 1970-01-01.

use jiff::SignedDuration;
use jiff::civil::{DateTime, Time};

pub const EPOCH: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);
const DAY_SECONDS: f64 = 86_400.0;

/// How to read a date that ends with its year.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum DateOrder {
    /// 31/01/2024
    DayFirst,
    /// 01/31/2024
    MonthFirst,
}

pub fn days(moment: DateTime) -> f64 {
    moment.duration_since(EPOCH).as_secs_f64() / DAY_SECONDS
}

/// The moment, to the second.
pub fn moment(days: f64) -> Option<DateTime> {
    EPOCH.checked_add(SignedDuration::try_from_secs_f64((days * DAY_SECONDS).round()).ok()?).ok()
}

/// The ISO form.
pub fn text(moment: DateTime) -> String {
    if moment.time() == Time::midnight() { moment.date().to_string() } else { moment.to_string() }
}
