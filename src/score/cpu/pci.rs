//! From credible sets to PCI.
//!
//! Case x's share is the sum of W(x, u) over the other cases u in its credible set, less the ties at the set's ends.
//! W(x, u) counts the cases that are no nearer to u than to x. It does not depend on the measure, so one row of its
//! prefix sums serves the whole population.

use rayon::prelude::*;

use super::bounds::Bounds;
use crate::score::ranks::Ranks;

/// The distinct labels in a credible set: the first, and one past the last.
pub type Covered = [u32; 2];

impl Bounds {
    /// The set with one more case taken in.
    pub fn with(mut self, label: u32, radius: u32) -> Bounds {
        let (lower, upper) = (i64::from(label) - i64::from(radius), i64::from(label) + i64::from(radius));
        if lower >= self.lower {
            self.lower_ties = 1 + if lower == self.lower { self.lower_ties } else { 0 };
            self.lower = lower;
        }
        if upper <= self.upper {
            self.upper_ties = u32::from(radius > 0) + if upper == self.upper { self.upper_ties } else { 0 };
            self.upper = upper;
        }
        self
    }

    /// The labels that the set of a case covers, and what must come off their sum of W: the pairs whose distance is
    /// exactly the radius, and with `left_out` those of the case itself.
    #[inline]
    pub fn cover(&self, label: u32, left_out: bool, ranks: &Ranks) -> (Covered, u64) {
        // The profile is consistent with the cases, so the set holds the case's own label and is not empty.
        let (first, end) = (ranks.distinct_below(self.lower), ranks.distinct_below(self.upper + 1));
        let others_at = |distinct: usize, bound: i64| {
            let others = ranks.cases_of(distinct).len() as u64 - u64::from(bound == i64::from(label));
            if i64::from(ranks.distinct[distinct]) == bound { others } else { 0 }
        };
        let ties = others_at(first, self.lower) * u64::from(self.lower_ties)
            + others_at(end - 1, self.upper) * u64::from(self.upper_ties);
        let own = if left_out { u64::from(ranks.cases_before[end] - ranks.cases_before[first] - 1) } else { 0 };
        ([first as u32, end as u32], ties + own)
    }
}

/// For each list of covered labels, which has an entry for each case, the sum of W over all its entries.
pub fn covered_sums(lists: &[&[Covered]], ranks: &Ranks) -> Vec<u128> {
    let add_label = |(mut sums, mut prefix): (Vec<u128>, Vec<u64>), own: usize| {
        let cases = ranks.cases_of(own);
        let all = lists.iter().flat_map(|list| &list[cases.clone()]);
        let [first, end] =
            all.fold([own as u32; 2], |[first, end], covered| [first.min(covered[0]), end.max(covered[1])]);
        prefix_sums(own, [first, end], ranks, &mut prefix);
        for (sum, list) in sums.iter_mut().zip(lists) {
            for covered in &list[cases.clone()] {
                *sum += u128::from(prefix[(covered[1] - first) as usize] - prefix[(covered[0] - first) as usize]);
            }
        }
        (sums, prefix)
    };
    let none = || vec![0; lists.len()];
    let labels = (0..ranks.distinct.len()).into_par_iter().with_min_len(64);
    let parts = labels.fold(|| (none(), Vec::new()), add_label).map(|(sums, _)| sums);
    parts.reduce(none, |sums, more| sums.iter().zip(more).map(|(sum, more)| sum + more).collect())
}

/// The running sums, from 0, of W over the other cases with the covered labels, for a case with the label `own`.
/// `prefix` starts empty or as the last call left it, and may stay longer than they are.
pub fn prefix_sums(own: usize, [first, end]: Covered, ranks: &Ranks, prefix: &mut Vec<u64>) {
    let (first, end, label, all) = (first as usize, end as usize, ranks.distinct[own], ranks.labels.len() as u32);
    prefix.resize(prefix.len().max(end - first + 1), 0);
    let (below, rest) = prefix[1..=end - first].split_at_mut(own - first);
    let (same, above) = rest.split_first_mut().expect("a set holds its own label");
    // The cases on x's side of the midpoint, the midpoint included.
    let before = |bound: u32| ranks.cases_before[ranks.place_of(bound)];
    *same = run_up(0, first, below, ranks, |other| all - before((label + other).div_ceil(2)));
    *same += (ranks.cases_of(own).len() as u64 - 1) * u64::from(all);
    run_up(*same, own + 1, above, ranks, |other| before((label + other) / 2 + 1));
}

/// Carries a running sum of `each` label's value, once for each of its cases, over the distinct labels from `first`.
#[inline(always)]
fn run_up(mut sum: u64, first: usize, sums: &mut [u64], ranks: &Ranks, each: impl Fn(u32) -> u32) -> u64 {
    let (labels, cases_before) = (&ranks.distinct[first..][..sums.len()], &ranks.cases_before[first..][..=sums.len()]);
    for place in 0..sums.len() {
        sum += u64::from(cases_before[place + 1] - cases_before[place]) * u64::from(each(labels[place]));
        sums[place] = sum;
    }
    sum
}
