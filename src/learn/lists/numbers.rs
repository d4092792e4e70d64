//! Learning for a numeric target.

use super::additive::Additive;
use super::axis::{pick, select, typical_size};
use super::clusters::Clusters;
use super::surface::{Row, dot, seated};
use super::target::{Example, Ground, Judgement, Target};

/// Labels with a median of 0 and a median size of 1.
pub struct Numbers(pub Vec<f32>);

pub struct NumberTrend {
    pub additive: Additive,
    /// Its value at every case.
    pub fitted: Vec<f32>,
    /// The typical size of its errors.
    pub unit: f32,
}

impl Numbers {
    /// How far each adjusted label of a list lies from the query's, and the whole additive adjustment; both in units.
    fn adjusted_misses(&self, trend: &NumberTrend, share: f32, &(query, ref list): &Example) -> (Row, Row) {
        let changes = seated(list.iter().map(|&case| (trend.fitted[query] - trend.fitted[case]) / trend.unit));
        let gaps = seated(list.iter().map(|&case| (self.0[case] - self.0[query]) / trend.unit));
        // The limit keeps a wild label from drowning a whole batch.
        (std::array::from_fn(|seat| (gaps[seat] + share * changes[seat]).clamp(-20.0, 20.0)), changes)
    }
}

impl Target for Numbers {
    type Trend = NumberTrend;

    const SPACES_SYMBOLS: bool = false;

    fn trend(&self, ground: &Ground, seen: &[usize], clusters: &Clusters) -> NumberTrend {
        let Numbers(labels) = self;
        let additive =
            Additive::of_labels(&ground.axes(), &select(&ground.places, seen), &pick(labels, seen), clusters);
        let fitted: Vec<f32> = (0..labels.len()).map(|case| additive.at(&ground.places, case)).collect();
        let unit = typical_size(&seen.iter().map(|&case| labels[case] - fitted[case]).collect::<Vec<_>>());
        NumberTrend { additive, fitted, unit }
    }

    fn effects(&self, _: &Ground, trend: &NumberTrend) -> Vec<Vec<f32>> {
        trend.additive.effects.clone()
    }

    fn misses(&self, trend: &NumberTrend, example: &Example) -> Row {
        self.adjusted_misses(trend, 1.0, example).0
    }

    fn judge(&self, trend: &NumberTrend, share: f32, example: &Example, influences: &Row) -> Judgement {
        let (misses, changes) = self.adjusted_misses(trend, share, example);
        // The loss is the square of an error up to about 4 units, and then straight.
        let error = dot(influences, &misses);
        let slope = error / (1.0 + error * error / 16.0).sqrt();
        Judgement {
            error: error.abs() * trend.unit,
            pulls: misses.map(|miss| slope * miss),
            by_share: slope * dot(influences, &changes),
        }
    }
}
