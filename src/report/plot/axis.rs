//! An axis as a report asks for it, and as it is ruled once its values are known.

use std::ops::Range;

use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};
use plotters::coord::types::RangedCoordf64;

use crate::cases::Column;
use crate::output::{count, number};

/// How values lie along an axis, and how its ticks read.
#[derive(Clone, Debug, Default)]
enum Scale {
    #[default]
    Linear,
    Percent,
    /// With the values that should have ticks, if there is room.
    Logarithmic(Vec<f64>),
    /// A column without its rows, which knows how to write a day.
    Dates(Column),
    /// One for each whole number from 0.
    Names(Vec<String>),
}

/// One axis of a panel.
#[derive(Clone, Debug, Default)]
pub struct Axis {
    pub(super) title: String,
    scale: Scale,
    /// Ends that do not follow the values.
    least: Option<f64>,
    most: Option<f64>,
}

impl Axis {
    pub fn linear(title: impl Into<String>) -> Axis {
        Axis { title: title.into(), ..Axis::default() }
    }

    pub fn percent(title: impl Into<String>) -> Axis {
        Axis { scale: Scale::Percent, ..Axis::linear(title) }
    }

    pub fn logarithmic(title: impl Into<String>) -> Axis {
        Axis::logarithmic_at(title, Vec::new())
    }

    pub fn logarithmic_at(title: impl Into<String>, ticks: Vec<f64>) -> Axis {
        Axis { scale: Scale::Logarithmic(ticks), ..Axis::linear(title) }
    }

    /// For the values of a numeric column.
    pub fn of_column(title: impl Into<String>, column: &Column) -> Axis {
        let scale = if column.holds_dates() { Scale::Dates(column.select(&[])) } else { Scale::Linear };
        Axis { scale, ..Axis::linear(title) }
    }

    pub fn names(title: impl Into<String>, names: Vec<String>) -> Axis {
        let ends = Axis::linear(title).between(-0.5, names.len() as f64 - 0.5);
        Axis { scale: Scale::Names(names), ..ends }
    }

    pub fn starting_at(self, least: f64) -> Axis {
        Axis { least: Some(least), ..self }
    }

    pub fn between(self, least: f64, most: f64) -> Axis {
        Axis { least: Some(least), most: Some(most), ..self }
    }

    pub(super) fn has_names(&self) -> bool {
        matches!(self.scale, Scale::Names(_))
    }

    /// The axis for these values, with about as many ticks as `room`.
    pub(super) fn rule(&self, values: impl Iterator<Item = f64>, room: usize) -> Ruler {
        let logarithmic = matches!(self.scale, Scale::Logarithmic(_));
        let place = |value: f64| if logarithmic { value.log10() } else { value };
        let places: Vec<f64> = values.map(place).filter(|place| place.is_finite()).collect();
        let (least, most) = crate::cases::extent(&places);
        let (least, most) = (self.least.map_or(least, place), self.most.map_or(most, place));
        let is_flat = most - least <= 1e-9 * most.abs();
        let padding = if is_flat { (0.1 * most.abs()).max(0.01) } else { 0.04 * (most - least) };
        let pad = |fixed: Option<f64>| if fixed.is_none() || is_flat { padding } else { 0.0 };
        let (least, mut most) = (least - pad(self.least), most + pad(self.most));
        if matches!(self.scale, Scale::Percent) && least < 1.0 {
            most = most.min(1.005);
        }

        let even = |room: usize| RangedCoordf64::from(least..most).key_points(room);
        let labelled =
            |values: Vec<f64>, text: &dyn Fn(f64) -> String| values.into_iter().map(|at| (at, text(at))).collect();
        let ticks = match &self.scale {
            Scale::Linear => labelled(even(room), &tick_text),
            Scale::Percent => labelled(even(room), &|share| format!("{}%", tick_text(100.0 * share))),
            Scale::Logarithmic(ticks)
                if ticks.len() > 1
                    && ticks.is_sorted_by(|&a, &b| place(b / a) * room as f64 > 0.7 * (most - least)) =>
            {
                labelled(ticks.clone(), &tick_text)
            }
            Scale::Logarithmic(_) => labelled(round_numbers(least..most, room), &tick_text),
            Scale::Dates(column) => labelled(even(room.div_ceil(2)), &|day| column.number_text(day)),
            Scale::Names(names) => names.iter().enumerate().map(|(at, name)| (at as f64, name.clone())).collect(),
        };
        Ruler { places: least..most, logarithmic, ticks }
    }
}

/// A round number without the noise of floating point.
fn tick_text(value: f64) -> String {
    match value.abs() {
        size if size < 1e-14 => "0".into(),
        size if !(1e-4..1e12).contains(&size) => number(value).replace(".000e", "e"),
        size if size >= 1e4 && value.fract() == 0.0 => {
            format!("{}{}", if value < 0.0 { "-" } else { "" }, count(size as u64))
        }
        _ => ((value * 1e9).round() / 1e9).to_string(),
    }
}

/// Ticks for a logarithmic axis: the densest of some round series that has room.
fn round_numbers(powers: Range<f64>, room: usize) -> Vec<f64> {
    let series = |digits: &[f64]| {
        let decades = powers.start.floor() as i32..=powers.end.ceil() as i32;
        let all = decades.flat_map(|power| digits.iter().map(move |digit| digit * 10f64.powi(power)));
        all.filter(|value| powers.contains(&value.log10())).collect::<Vec<_>>()
    };
    let choices: [&[f64]; 3] = [&[1.0, 1.5, 2.0, 3.0, 4.0, 5.0, 7.0], &[1.0, 2.0, 5.0], &[1.0, 3.0]];
    choices.into_iter().map(series).find(|ticks| ticks.len() <= room).unwrap_or_else(|| series(&[1.0]))
}

/// An axis with its ends and ticks.
#[derive(Clone)]
pub(super) struct Ruler {
    /// The ends, or their logarithms.
    places: Range<f64>,
    logarithmic: bool,
    pub ticks: Vec<(f64, String)>,
}

impl Ranged for Ruler {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (first, last): (i32, i32)) -> i32 {
        let place = if self.logarithmic { value.max(f64::MIN_POSITIVE).log10() } else { *value };
        let share = (place - self.places.start) / (self.places.end - self.places.start);
        first + (f64::from(last - first) * share.clamp(0.0, 1.0)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        self.ticks.iter().map(|tick| tick.0).filter(|_| !hint.weight().allow_light_points()).collect()
    }

    fn range(&self) -> Range<f64> {
        let value = |place: f64| if self.logarithmic { 10f64.powf(place) } else { place };
        value(self.places.start)..value(self.places.end)
    }
}

impl ValueFormatter<f64> for Ruler {
    fn format_ext(&self, value: &f64) -> String {
        self.ticks.iter().find(|tick| tick.0 == *value).map(|tick| tick.1.clone()).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::tick_text;

    #[test]
    fn ticks_of_every_size_are_easy_to_read() {
        let ticks = [0.1 + 0.2, 2500.0, -2e4, 1.15e10, 2e13, 1e-5].map(tick_text);
        assert_eq!(ticks, ["0.3", "2500", "-20,000", "11,500,000,000", "2e13", "1e-5"]);
    }
}
