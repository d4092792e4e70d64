//! How much each error counts in a calibration, once cases in time are being added.

use super::calibration::Margins;
use crate::cases::{Cases, sorted_present};
use crate::learn::{Role, Roles};

/// An error counts half as much once so many later ones have come, or a twentieth of all if that is more.
const LEAST_HALF_LIFE: f64 = 100.0;
const HALF_LIVES: f64 = 20.0;

/// When a case that calibrates came.
#[derive(Clone, Copy, Debug)]
pub struct Arrival {
    time: f64,
    /// Whether it was added after the training.
    is_retained: bool,
}

impl Arrival {
    /// Gives that of each row, unless the cases have no time.
    pub fn of_rows<'a>(cases: &'a Cases, roles: &'a Roles) -> impl Fn(usize) -> Option<Arrival> {
        let times = cases.times();
        move |row| Some(Arrival { time: times?[row], is_retained: roles.of(row) == Role::Retained })
    }
}

/// Margins that count by when their cases came, or else alike.
pub fn by_recency(margins: impl Iterator<Item = (f64, Option<Arrival>)>) -> Margins {
    let (margins, arrivals): (Vec<f64>, Vec<_>) = margins.unzip();
    match arrivals.into_iter().collect::<Option<Vec<_>>>() {
        Some(arrivals) => Margins::weighted(margins.into_iter().zip(recency_weights(&arrivals))),
        None => Margins::new(margins),
    }
}

/// The weight of a retained case falls with the cases that came later. Those of the training count alike, and together
/// as much as an endless past of retained ones would. So the first retained case changes a margin only a little.
fn recency_weights(arrivals: &[Arrival]) -> Vec<f64> {
    let trained = || arrivals.iter().filter(|arrival| !arrival.is_retained);
    if trained().count() == arrivals.len() {
        return vec![1.0; arrivals.len()];
    }
    let times = sorted_present(&arrivals.iter().map(|arrival| arrival.time).collect::<Vec<_>>());
    let half_life = LEAST_HALF_LIFE.max(arrivals.len() as f64 / HALF_LIVES);
    let faded = |time: f64| {
        let later = times.len() - times.partition_point(|&other| other <= time);
        libm::exp2(-(later as f64) / half_life)
    };
    let share_of_past = (half_life / std::f64::consts::LN_2 / trained().count() as f64).min(1.0);
    let of_training = share_of_past * faded(trained().map(|arrival| arrival.time).fold(f64::MIN, f64::max));
    arrivals.iter().map(|arrival| if arrival.is_retained { faded(arrival.time) } else { of_training }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hundred_later_errors_take_about_half_of_the_weight() {
        let arrivals: Vec<Arrival> =
            (0..1100).map(|day| Arrival { time: day.into(), is_retained: day >= 1000 }).collect();
        let weights = recency_weights(&arrivals);
        let recent = weights[1000..].iter().sum::<f64>() / weights.iter().sum::<f64>();
        assert!((recent - 0.5).abs() < 0.01, "{recent}");
        assert!(weights.is_sorted() && weights[0] == weights[999]);
    }
}
