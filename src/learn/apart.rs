//! Which cases may inform the answer to which.
//!
//! A query comes from a new group, or later than all cases. A case stands for such a query only if it is kept apart
//! from its own group, and from all that is not earlier.

use std::collections::HashSet;

use crate::cases::Cases;

#[derive(Clone, Default)]
pub struct Apart {
    pub groups: Option<Vec<u64>>,
    pub times: Option<Vec<f64>>,
}

impl Apart {
    pub fn of(cases: &Cases) -> Apart {
        Apart { groups: cases.group_keys(), times: cases.times().map(<[f64]>::to_vec) }
    }

    pub fn select(&self, rows: &[usize]) -> Apart {
        Apart {
            groups: self.groups.as_ref().map(|groups| rows.iter().map(|&row| groups[row]).collect()),
            times: self.times.as_ref().map(|times| rows.iter().map(|&row| times[row]).collect()),
        }
    }

    /// Whether it keeps any case from any other.
    pub fn is_needed(&self) -> bool {
        self.groups.is_some() || self.times.is_some()
    }

    /// Whether a case may inform the answers to all of the `asked` ones, unless it is one of those.
    pub fn may_inform<'a>(&'a self, asked: &[usize]) -> impl Fn(usize) -> bool + use<'a> {
        let taken: HashSet<u64> = self.groups.iter().flat_map(|groups| asked.iter().map(|&row| groups[row])).collect();
        let first = self.times.iter().flat_map(|times| asked.iter().map(|&row| times[row])).fold(f64::MAX, f64::min);
        move |case| {
            self.groups.as_ref().is_none_or(|groups| !taken.contains(&groups[case]))
                && self.times.as_ref().is_none_or(|times| times[case] < first)
        }
    }
}
