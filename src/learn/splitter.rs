//! The one place where cases are divided, for training and for evaluation alike.
//!
//! ```text
//! order   | a a a | b | c c | d d d | e | f f |     A *unit* is a group, a moment, or a row with its copies.
//! runs    |    run 0  |    run 1    |               Each is made of whole units, and is the test of one split.
//! ```
//!
//! Units are in a random order or, with a time, the latest first.

use std::ops::Range;

use indexmap::IndexMap;
use rand::seq::SliceRandom;

use super::apart::Apart;
use super::copies::Repeats;
use crate::cases::Cases;
use crate::random::{Random, stream};

pub struct Splitter {
    order: Vec<usize>,
    /// Where each unit ends in the order.
    ends: Vec<usize>,
    apart: Apart,
}

impl Splitter {
    /// The order in which a training divides some rows that are no copies.
    pub fn for_training(cases: &Cases, rows: Vec<usize>, seed: u64) -> Splitter {
        Splitter::new(rows, Apart::of(cases), None, &mut stream(seed, &[]))
    }

    /// An order that has nothing to do with that of a training with this seed. If some last cases are `pinned`, they
    /// come first, and each case is a unit. Copies are looked for only if it may have any.
    pub fn for_evaluation(cases: &Cases, seed: u64, pinned: usize, has_copies: bool) -> Splitter {
        let mut order: Vec<usize> = (0..cases.rows()).rev().collect();
        let random = &mut stream(seed, &[u64::MAX]);
        if pinned > 0 {
            order[pinned..].shuffle(random);
            return Splitter { ends: (1..=order.len()).collect(), order, apart: Apart::default() };
        }
        let originals = (has_copies && !cases.attributes.is_nested()).then(|| {
            let mut originals: Vec<u64> = (0..cases.rows() as u64).collect();
            Repeats::of(cases).copies.into_iter().for_each(|(copy, original)| originals[copy] = original as u64);
            originals
        });
        Splitter::new(order, Apart::of(cases), originals.as_deref(), random)
    }

    fn new(mut order: Vec<usize>, apart: Apart, originals: Option<&[u64]>, random: &mut Random) -> Splitter {
        let sizes: Vec<usize> = if let Some(times) = &apart.times {
            order.sort_by(|&a, &b| times[b].total_cmp(&times[a]));
            order.chunk_by(|&a, &b| times[a] == times[b]).map(<[_]>::len).collect()
        } else if let Some(keys) = apart.groups.as_deref().or(originals) {
            let mut units: IndexMap<u64, Vec<usize>> = IndexMap::new();
            order.iter().for_each(|&row| units.entry(keys[row]).or_default().push(row));
            let mut units: Vec<Vec<usize>> = units.into_values().collect();
            units.shuffle(random);
            order = units.concat();
            units.iter().map(Vec::len).collect()
        } else {
            order.shuffle(random);
            vec![1; order.len()]
        };
        let mut ends = sizes;
        (1..ends.len()).for_each(|unit| ends[unit] += ends[unit - 1]);
        Splitter { order, ends, apart }
    }

    pub fn units(&self) -> usize {
        self.ends.len()
    }

    pub fn cases(&self) -> usize {
        self.order.len()
    }

    /// What a message calls the units.
    pub fn unit_name(&self) -> &'static str {
        match (&self.apart.groups, &self.apart.times) {
            (Some(_), Some(_)) => "groups and times",
            (Some(_), None) => "groups",
            (None, Some(_)) => "times",
            (None, None) => "different cases",
        }
    }

    /// Cuts the first `cases` of the order into `count` runs of about one size, or fewer if the units are fewer.
    pub fn runs(&self, count: usize, cases: usize) -> Vec<Range<usize>> {
        let units_within = |cases: usize| self.ends.partition_point(|&end| end <= cases);
        let all = units_within(cases).max(1);
        let count = count.min(all);
        let mut runs: Vec<Range<usize>> = Vec::with_capacity(count);
        let mut units = 0;
        for run in 1..=count {
            units = units_within(run * cases / count).clamp(units + 1, all - (count - run));
            runs.push(runs.last().map_or(0, |last| last.end)..self.ends[units - 1]);
        }
        if self.apart.times.is_some() {
            runs.reverse();
        }
        runs
    }

    /// Up to `most` cases of a run, spread evenly over it, in rising order.
    pub fn inside(&self, run: Range<usize>, most: usize) -> Vec<usize> {
        let mut rows = self.order[run].to_vec();
        if let Apart { groups: Some(groups), times: Some(_) } = &self.apart {
            // Groups that last would leave nothing to learn from, so only every other one is tested.
            let mut tested: Vec<u64> = rows.iter().map(|&row| groups[row]).collect();
            tested.sort_unstable();
            tested.dedup();
            rows.retain(|&row| tested.binary_search(&groups[row]).is_ok_and(|place| place % 2 == 0));
        }
        let mut rows = spread_evenly(&rows, most);
        rows.sort_unstable();
        rows
    }

    /// The first `most` cases that are not in a run and may inform those that are, in rising order.
    pub fn outside(&self, run: Range<usize>, most: usize) -> Vec<usize> {
        let may_inform = self.apart.may_inform(&self.inside(run.clone(), usize::MAX));
        let others = self.order[..run.start].iter().chain(&self.order[run.end..]).copied();
        // They are most of the rows, so marking them is quicker than sorting them.
        let mut is_taken = vec![false; self.order.iter().max().map_or(0, |last| last + 1)];
        others.filter(|&row| may_inform(row)).take(most).for_each(|row| is_taken[row] = true);
        (0..is_taken.len()).filter(|&row| is_taken[row]).collect()
    }
}

/// Up to `most` of some items, at even steps.
pub fn spread_evenly<T: Copy>(items: &[T], most: usize) -> Vec<T> {
    let count = items.len().min(most);
    (0..count).map(|step| items[step * items.len() / count]).collect()
}

/// Of so many rows, those that are not left out.
pub fn all_but<'a>(rows: usize, left_out: impl IntoIterator<Item = &'a usize>) -> Vec<usize> {
    let mut stays = vec![true; rows];
    left_out.into_iter().for_each(|&row| stays[row] = false);
    (0..rows).filter(|&row| stays[row]).collect()
}
