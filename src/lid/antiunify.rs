//! Retrieval by anti-unification: of all that the query shares with each case, take what best predicts a class.
//!
//! The anti-unifier with one case subsumes another exactly when the other shares at least as much with the query on
//! every feature. That other is then no farther from the query, so the nearest cases can be ranked among themselves.

use std::cmp::Reverse;
use std::sync::Arc;

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::case_base::{CaseBase, Finding};
use super::case_set::CaseSet;
use super::decision::{Decision, Source};
use super::descriptions::Descriptions;
use super::distances::Distances;
use super::entropy::Entropies;
use super::step::{Step, anti_unifier};
use super::term::Test;

/// Nothing outranks a near and unanimous anti-unifier, so a few cases usually settle the ranking.
const FIRST_TRY: usize = 64;

pub(super) fn decide(base: &CaseBase, shortlist: usize, queries: &Descriptions, rows: &[u32]) -> Vec<Decision> {
    let cases = Distances::new(base);
    let answer = |&query: &u32| {
        let distances = cases.of_query(queries, query, 1.0);
        let retrieval = Retrieval { base, queries, query, cases: &cases, distances };
        let settled = retrieval.best_of(shortlist.min(FIRST_TRY)).filter(|finding| finding.counterexamples == 0);
        let finding = settled.or_else(|| retrieval.best_of(shortlist)).unwrap_or_else(|| retrieval.first_nearest());
        Decision::alone(Source::AntiUnifier, Arc::new(finding))
    };
    rows.par_iter().map(answer).collect()
}

struct Retrieval<'a> {
    base: &'a CaseBase,
    queries: &'a Descriptions,
    query: u32,
    cases: &'a Distances,
    /// From the query to each of the cases.
    distances: Vec<f32>,
}

impl Retrieval<'_> {
    fn term(&self, row: u32) -> Vec<Step> {
        anti_unifier(self.queries, self.query, &self.base.index.cases, &[row])
    }

    /// The top-ranking anti-unifier with one of the nearest `count` cases, unless more than that many are the nearest.
    fn best_of(&self, count: usize) -> Option<Finding> {
        let index = &*self.base.index;
        // Cases as far as the first one left out are left out too: it might belong to their discriminatory sets.
        let limit = self.cases.nearest(&self.distances, count + 1).get(count).map_or(f32::INFINITY, |case| case.0);
        let cases = self.cases.rows.iter().copied().zip(self.distances.iter().copied());
        let (rows, distances): (Vec<u32>, Vec<f32>) = cases.filter(|&(_, distance)| distance < limit).unzip();
        let all = CaseSet::all(rows.iter().map(|&row| index.labels[row as usize]));
        let (best, covers) = dispatch!(Level::new(), _simd => {
            let covers = Covers::new(self.queries, self.query, &index.cases, &rows);
            (covers.best(&all, &index.entropies, &distances, &rows), covers)
        });
        best.map(|best| {
            self.base.finding(self.term(rows[best]), &all.masked(|chunk| covers.of(best)[chunk.word as usize]))
        })
    }

    fn first_nearest(&self) -> Finding {
        let steps = self.cases.nearest(&self.distances, 1).first().map_or(Vec::new(), |&(_, row)| self.term(row));
        let set = self.base.subsumed(&steps);
        self.base.finding(steps, &set)
    }
}

/// For each shortlisted case, the bitset of those that its anti-unifier with the query subsumes.
struct Covers {
    words: usize,
    bits: Vec<u64>,
}

impl Covers {
    #[inline(always)]
    fn new(queries: &Descriptions, query: u32, cases: &Descriptions, rows: &[u32]) -> Covers {
        let words = rows.len().div_ceil(64);
        let mut covers = Covers { words, bits: vec![u64::MAX; words * rows.len()] };
        for (feature, described) in (0..).zip(cases.features.iter()) {
            let own = queries.values(query, feature);
            let Some((own_least, own_most)) = own.extremes() else { continue };
            let values = || rows.iter().map(|&row| cases.values(row, feature)).enumerate();
            if described.symbols.is_some() {
                for test in own.symbols().map(Test::Is) {
                    let sharing: Vec<_> =
                        values().filter(|(_, own)| own.satisfy(&test)).map(|(at, _)| (0.0, at)).collect();
                    covers.require(&sharing);
                }
                continue;
            }
            // The two ends of the range that the query would share with each case; a higher key is a tighter end.
            let known = values().filter_map(|(at, values)| Some((values.extremes()?, at)));
            let ends = |((least, most), at): ((f64, f64), _)| ((own_most.min(most), at), (-own_least.max(least), at));
            let (lows, highs): (Vec<_>, Vec<_>) = known.map(ends).unzip();
            for mut keys in [lows, highs] {
                keys.sort_unstable_by(|one, other| other.0.total_cmp(&one.0));
                covers.require(&keys);
            }
        }
        covers
    }

    /// Given cases by falling key, lets each of them cover only those whose key is at least its own.
    #[inline(always)]
    fn require(&mut self, keys: &[(f64, usize)]) {
        let mut allowed = vec![0u64; self.words];
        for equal in keys.chunk_by(|one, next| one.0 == next.0) {
            for &(_, at) in equal {
                allowed[at / 64] |= 1 << (at % 64);
            }
            for &(_, at) in equal {
                for (bits, allowed) in self.bits[at * self.words..][..self.words].iter_mut().zip(&allowed) {
                    *bits &= allowed;
                }
            }
        }
    }

    #[inline(always)]
    fn of(&self, case: usize) -> &[u64] {
        &self.bits[case * self.words..][..self.words]
    }

    /// The case whose cover has the least entropy; then the nearest, the one with the largest cover, and the first.
    ///
    /// Distance comes before size because with many features most covers are unanimous, a far case's too.
    #[inline(always)]
    fn best(&self, all: &CaseSet, entropies: &Entropies, distances: &[f32], rows: &[u32]) -> Option<usize> {
        let classes: Vec<_> = all.by_class().collect();
        let (mut best, mut sizes) = (None, vec![0; classes.len()]);
        for case in 0..rows.len() {
            let cover = self.of(case);
            for (size, chunks) in sizes.iter_mut().zip(&classes) {
                *size = 0;
                for chunk in *chunks {
                    *size += (cover[chunk.word as usize] & chunk.bits).count_ones();
                }
            }
            let entropy = entropies.entropy(sizes.iter().copied());
            let rank = (entropy, distances[case], Reverse(sizes.iter().sum::<u32>()), rows[case], case);
            if best.is_none_or(|best| rank < best) {
                best = Some(rank);
            }
        }
        best.map(|rank| rank.4)
    }
}
