//! Sorted labels, and the counts over them that turn triples and quadruples into pairs.

use std::ops::Range;
use std::sync::OnceLock;

use rayon::prelude::*;

/// Labels in rising order, with constant-time ranks.
#[derive(Debug)]
pub struct Ranks {
    /// Every label, in steps above the smallest.
    pub labels: Vec<u32>,
    /// The distinct labels.
    pub distinct: Vec<u32>,
    /// For each distinct label the number of cases below it, and then the number of all.
    pub cases_before: Vec<u32>,
    /// For each bucket of `1 << shift` steps, the number of distinct labels below it, and the next three labels.
    buckets: Vec<[u32; 4]>,
    shift: u32,
    /// Boxed, since a cell in the struct itself would make hot loops reload every other field.
    nearer_triples: Box<OnceLock<u128>>,
}

impl Ranks {
    pub fn new(labels: Vec<u32>) -> Ranks {
        let mut cases_before: Vec<u32> = (0..labels.len())
            .filter(|&case| case == 0 || labels[case - 1] != labels[case])
            .map(|case| case as u32)
            .collect();
        let distinct: Vec<u32> = cases_before.iter().map(|&case| labels[case as usize]).collect();
        cases_before.push(labels.len() as u32);

        // With more buckets than labels, few lookups have to pass more than two labels in their bucket. Very many labels
        // get half as many, to save memory.
        let most = (4 * distinct.len()).min((2 * distinct.len()).max(1 << 20));
        let span = labels[labels.len() - 1];
        let shift = (0..32).find(|shift| (span >> shift) as usize <= most).expect("31 leaves 0");
        let label = |index: usize| distinct.get(index).copied().unwrap_or(u32::MAX);
        let mut first = 0;
        let bucket = |bucket: u32| {
            while label(first) >> shift < bucket && first < distinct.len() {
                first += 1;
            }
            [first as u32, label(first), label(first + 1), label(first + 2)]
        };
        let buckets = (0..((span + 1) >> shift) + 2).map(bucket).collect();
        Ranks { labels, distinct, cases_before, buckets, shift, nearer_triples: Box::default() }
    }

    /// The largest label. Among numbers the smallest is 0.
    #[inline(always)]
    pub fn span(&self) -> u32 {
        self.distinct[self.distinct.len() - 1]
    }

    /// The number of distinct labels below `bound`.
    #[inline(always)]
    pub fn distinct_below(&self, bound: i64) -> usize {
        self.place_of(bound.clamp(0, i64::from(self.span()) + 1) as u32)
    }

    /// The same for a bound that is at most one above the span.
    #[inline(always)]
    pub fn place_of(&self, bound: u32) -> usize {
        let bucket = (bound >> self.shift) as usize;
        let [before, first, second, third] = self.buckets[bucket];
        if third < bound {
            self.search(bucket, bound)
        } else {
            before as usize + usize::from(first < bound) + usize::from(second < bound)
        }
    }

    #[cold]
    fn search(&self, bucket: usize, bound: u32) -> usize {
        let (first, end) = (self.buckets[bucket][0] as usize, self.buckets[bucket + 1][0] as usize);
        first + self.distinct[first..end].partition_point(|&label| label < bound)
    }

    /// The number of cases whose label is below `bound`.
    #[inline(always)]
    pub fn below(&self, bound: i64) -> u32 {
        self.cases_before[self.distinct_below(bound)]
    }

    /// The number of cases whose label is less than `distance` from `label`.
    #[inline(always)]
    pub fn nearer_than(&self, label: u32, distance: u32) -> u32 {
        let (label, distance) = (i64::from(label), i64::from(distance));
        self.below(label + distance).saturating_sub(self.below(label - distance + 1))
    }

    /// The cases that have a distinct label.
    #[inline(always)]
    pub fn cases_of(&self, distinct: usize) -> Range<usize> {
        self.cases_before[distinct] as usize..self.cases_before[distinct + 1] as usize
    }

    /// The number of (x, y, u) with u nearer to y than x is: the part of PII that no measure changes.
    pub fn nearer_triples(&self) -> u128 {
        if let Some(&known) = self.nearer_triples.get() {
            return known;
        }
        // Of the pairs (x, u) at unequal distances from y, half have u nearer. Equal distances come from equal
        // labels, or from labels that mirror each other in y's.
        let count = |distinct: usize| self.cases_of(distinct).len() as u64;
        let equal_labels: u64 = (0..self.distinct.len()).map(|distinct| count(distinct).pow(2)).sum();
        let unequal_labels = (self.labels.len() as u64).pow(2) - equal_labels;
        let for_label = |(centre, &label): (usize, &u32)| {
            let others = if centre < self.distinct.len() / 2 { 0..centre } else { centre + 1..self.distinct.len() };
            let mirrored = others.map(|other| {
                let mirror = 2 * i64::from(label) - i64::from(self.distinct[other]);
                let at = self.distinct_below(mirror);
                if self.distinct.get(at).is_some_and(|&found| i64::from(found) == mirror) {
                    count(other) * count(at)
                } else {
                    0
                }
            });
            u128::from(count(centre)) * u128::from(unequal_labels / 2 - mirrored.sum::<u64>())
        };
        let triples = self.distinct.par_iter().enumerate().with_min_len(256).map(for_label).sum();
        *self.nearer_triples.get_or_init(|| triples)
    }

    /// PII, from the sum over all pairs (x, y) of the cases nearer to y than the pair's radius, and from the number of
    /// pairs whose distance is their radius.
    pub fn pii(&self, within_radius: u128, at_radius: u64) -> u128 {
        within_radius + u128::from(at_radius) - self.nearer_triples() - (self.labels.len() as u128).pow(2)
    }
}
