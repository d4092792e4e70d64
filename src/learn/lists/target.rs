//! What learning asks of a target. All else is the same for numbers and for classes.

use super::axis::{Axis, Masses, Places};
use super::clusters::Clusters;
use super::surface::Row;

/// The cases' attributes, as all members see them.
pub struct Ground {
    pub axes: Vec<Axis>,
    pub places: Places,
    pub masses: Masses,
}

impl Ground {
    pub fn axes(&self) -> Vec<&Axis> {
        self.axes.iter().collect()
    }
}

/// A case as a query, with its nearest other cases.
pub type Example = (usize, Vec<usize>);

/// How good the answer to one example is.
pub struct Judgement {
    /// The size of its error, for the learning curve.
    pub error: f32,
    /// The loss's slope with respect to each seat's influence.
    pub pulls: Row,
    /// Its slope with respect to the share of the adjustment.
    pub by_share: f32,
}

/// The labels of all cases.
pub trait Target: Send + Sync {
    /// What an additive model makes of the labels that one member sees.
    type Trend: Send + Sync;

    /// Whether the gaps between an attribute's symbols are learned one by one.
    const SPACES_SYMBOLS: bool;

    fn trend(&self, ground: &Ground, seen: &[usize], clusters: &Clusters) -> Self::Trend;

    /// For each attribute and slot, one number for its effect. Their size gives the first weights, and their order
    /// that of the symbols.
    fn effects(&self, ground: &Ground, trend: &Self::Trend) -> Vec<Vec<f32>>;

    /// How far each case of a list is from the query's label. The weighted mean of these should be 0.
    fn misses(&self, trend: &Self::Trend, example: &Example) -> Row;

    fn judge(&self, trend: &Self::Trend, share: f32, example: &Example, influences: &Row) -> Judgement;
}
