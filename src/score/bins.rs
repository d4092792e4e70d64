//! The partition of the similarities from 0 to 1 into the intervals of a profile.

use serde::{Deserialize, Serialize};

use crate::error::refuse;
use crate::limits::MAX_BINS;
use crate::measure::ONE;
use crate::{Error, Result};

/// A similarity this little below an edge counts as on it.
const EDGE_SLACK: f64 = 1e-9;

/// Intervals that cover the similarities. Each includes its lower edge, and the last also 1.
///
/// Its stored form is the number of equal bins, or the list of edges.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Stored", into = "Stored")]
pub struct Bins {
    edges: Vec<f64>,
    floors: Vec<u32>,
    equal: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "a number of bins or a list of edges")]
enum Stored {
    Count(usize),
    Edges(Vec<f64>),
}

impl TryFrom<Stored> for Bins {
    type Error = Error;

    fn try_from(stored: Stored) -> Result<Bins> {
        match stored {
            Stored::Count(count) => Bins::equal(count),
            Stored::Edges(edges) => Bins::with_edges(&edges),
        }
    }
}

impl From<Bins> for Stored {
    fn from(bins: Bins) -> Stored {
        if bins.equal { Stored::Count(bins.count()) } else { Stored::Edges(bins.edges) }
    }
}

impl Default for Bins {
    /// The paper's 15 equal bins.
    fn default() -> Bins {
        Bins::equal(15).expect("within the limit")
    }
}

impl Bins {
    /// So many bins of equal width.
    pub fn equal(count: usize) -> Result<Bins> {
        if !(1..=MAX_BINS).contains(&count) {
            refuse!("the number of bins must be from 1 to {MAX_BINS}, not {count}");
        }
        let edges: Vec<f64> = (0..=count).map(|edge| edge as f64 / count as f64).collect();
        Ok(Bins { equal: true, ..Bins::with_edges(&edges)? })
    }

    /// The bins between rising edges; the outer edges 0 and 1 may be left out.
    pub fn with_edges(edges: &[f64]) -> Result<Bins> {
        let inner = edges.strip_prefix(&[0.0]).unwrap_or(edges);
        let inner = inner.strip_suffix(&[1.0]).unwrap_or(inner);
        let edges = [&[0.0], inner, &[1.0]].concat();
        if edges.len() > MAX_BINS + 1 {
            refuse!("these edges make {} bins, and the limit is {MAX_BINS}", edges.len() - 1);
        }
        let floor = |edge: &f64| ((edge - EDGE_SLACK) * f64::from(ONE)).ceil() as u32;
        let mut floors: Vec<u32> = edges[..edges.len() - 1].iter().map(floor).collect();
        floors.push(ONE + 1);
        if !edges.is_sorted_by(|a, b| a < b) || !floors.is_sorted_by(|a, b| a < b) {
            refuse!("bin edges must rise from 0 to 1, at least 1/{ONE} apart, such as 0.5,0.8,0.95");
        }
        Ok(Bins { edges, floors, equal: false })
    }

    /// The number of bins.
    pub fn count(&self) -> usize {
        self.edges.len() - 1
    }

    /// All edges, from 0 to 1.
    pub fn edges(&self) -> &[f64] {
        &self.edges
    }

    /// The least integer similarity of each bin, and then `ONE + 1`.
    pub(crate) fn floors(&self) -> &[u32] {
        &self.floors
    }

    /// The radii of these bins from those of finer ones, or `None` if one of these floors is not among theirs.
    pub(crate) fn merged_radii(&self, fine: &Bins, radii: &[Option<u32>]) -> Option<Vec<Option<u32>>> {
        let place = |floor: &u32| fine.floors.binary_search(floor).ok();
        self.floors.windows(2).map(|bin| radii[place(&bin[0])?..place(&bin[1])?].iter().copied().max()).collect()
    }

    /// Whether the bin of a similarity is `min(similarity × count / ONE, count − 1)`.
    pub(crate) fn are_equal(&self) -> bool {
        self.equal
    }

    /// The bin of an integer similarity.
    #[inline]
    pub(crate) fn of(&self, similarity: u32) -> usize {
        if self.equal {
            (similarity as usize * self.count() / ONE as usize).min(self.count() - 1)
        } else {
            self.floors.partition_point(|&floor| floor <= similarity) - 1
        }
    }

    /// The bin of a supplied similarity from 0 to 1.
    pub(crate) fn of_real(&self, similarity: f64) -> usize {
        let lifted = similarity + EDGE_SLACK;
        let bin = if self.equal {
            (lifted * self.count() as f64) as usize
        } else {
            self.edges.partition_point(|&edge| edge <= lifted) - 1
        };
        bin.min(self.count() - 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_formula_the_floors_and_real_numbers_agree() {
        for count in 1..=MAX_BINS {
            let bins = Bins::equal(count).unwrap();
            let by_edges = Bins::with_edges(bins.edges()).unwrap();
            for similarity in bins.floors().iter().flat_map(|&floor| [floor.saturating_sub(1), floor.min(ONE)]) {
                assert_eq!(bins.of(similarity), by_edges.of(similarity));
                assert_eq!(bins.of(similarity), bins.of_real(f64::from(similarity) / f64::from(ONE)));
            }
        }
    }

    #[test]
    fn bad_edges_are_refused() {
        for edges in [&[0.5, 0.4][..], &[1.5], &[-0.1], &[f64::NAN], &[0.50001, 0.50002]] {
            assert!(Bins::with_edges(edges).is_err(), "{edges:?}");
        }
    }
}
