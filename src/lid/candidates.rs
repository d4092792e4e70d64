//! Scores every condition that could narrow a discriminatory set. No query is involved, so all queries share the work.

use fearless_simd::{Level, dispatch};

use super::case_base::{FEW_SYMBOLS, Index};
use super::case_set::{CaseSet, count};
use super::entropy::Division;
use super::settings::{Conditions, Grammar};
use super::step::Step;
use super::term::Test;

/// A condition that keeps some of the set, but not all.
#[derive(Clone, Copy, Debug)]
pub(super) struct Candidate {
    pub step: Step,
    /// The López de Mántaras distance between "satisfies it or not" and the classes.
    pub distance: f64,
    /// How many cases satisfy it.
    pub coverage: u32,
}

/// The candidates, with those of one feature together and its = conditions in order of symbol.
pub(super) fn candidates(index: &Index, set: &CaseSet, grammar: Grammar) -> Vec<Candidate> {
    let with_unequal = grammar.conditions == Conditions::EqualOrNot;
    let class_sizes: Vec<u32> = set.by_class().map(count).collect();
    let division = Division::new(&index.entropies, &class_sizes);
    let found = Vec::with_capacity(2 * index.known_slots.len());
    let mut scorer =
        Scorer { index, with_unequal, min_support: grammar.min_support, class_sizes: &class_sizes, division, found };
    if !index.known_slots.is_empty() {
        scorer.score_bitsets(set);
    }
    if index.first_slots.contains(&None) {
        scorer.score_the_rest(set);
    }
    scorer.found
}

/// One value of one case, packed so that sorting orders by atom.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Sighting(u64);

impl Sighting {
    /// The case has no smaller value of this feature.
    const LEAST: u64 = 1;
    /// The case has no larger value of this feature.
    const MOST: u64 = 2;

    fn atom(self) -> u32 {
        (self.0 >> 32) as u32
    }

    /// Counts among the classes of the set.
    fn class(self) -> usize {
        (self.0 as u32 >> 2) as usize
    }
}

/// The classes of the sightings that have all the `flags`.
fn classes(sightings: &[Sighting], flags: u64) -> impl Iterator<Item = usize> + Clone {
    sightings.iter().filter(move |sighting| sighting.0 & flags == flags).map(|sighting| sighting.class())
}

fn by_atom(sightings: &[Sighting]) -> impl Iterator<Item = &[Sighting]> {
    sightings.chunk_by(|one, next| one.atom() == next.atom())
}

/// The cases that a condition keeps, and the weight of the blocks that it makes with the classes.
#[derive(Clone, Copy, Default)]
struct Tally {
    inside: u32,
    joint_weight: i64,
}

struct Scorer<'a> {
    index: &'a Index,
    with_unequal: bool,
    min_support: u32,
    class_sizes: &'a [u32],
    /// Has every case outside between uses.
    division: Division<'a>,
    found: Vec<Candidate>,
}

impl Scorer<'_> {
    fn offer(&mut self, feature: u32, test: Test<u32>, score: Option<(f64, u32)>) {
        let score = score.filter(|&(_, coverage)| coverage.min(self.division.cases - coverage) >= self.min_support);
        self.found.extend(score.map(|(distance, coverage)| Candidate {
            step: Step { feature, test },
            distance,
            coverage,
        }));
    }

    fn score_bitsets(&mut self, set: &CaseSet) {
        let index = self.index;
        let tallies = dispatch!(Level::new(), _simd => tally_slots(index, set, self.class_sizes));
        for (feature, first) in (0..).zip(&index.first_slots) {
            let Some(known) = first else { continue };
            let symbols = index.cases.features[feature as usize].symbols.as_ref().map_or(0, Vec::len);
            for (symbol, [equal, unequal]) in (0..).zip(&tallies[known + 1..][..symbols]) {
                self.offer(feature, Test::Is(symbol), self.division.score_of(equal.inside, equal.joint_weight));
                if self.with_unequal && equal.inside > 0 {
                    self.offer(
                        feature,
                        Test::IsNot(symbol),
                        self.division.score_of(unequal.inside, unequal.joint_weight),
                    );
                }
            }
        }
    }

    /// Numbers, and symbols that have no bitsets.
    fn score_the_rest(&mut self, set: &CaseSet) {
        let Index { cases, rows, features_by_atom, first_slots, .. } = self.index;
        let mut sightings = vec![Vec::new(); first_slots.len()];
        for (class, chunks) in (0u64..).zip(set.by_class()) {
            for position in chunks.iter().flat_map(|chunk| chunk.positions()) {
                let mut atoms = cases.row(rows[position as usize]);
                while let [first, rest @ ..] = atoms {
                    let feature = features_by_atom[*first as usize];
                    let end = cases.atoms_of(feature).end;
                    let values;
                    (values, atoms) = atoms.split_at(1 + rest.iter().take_while(|&&atom| atom < end).count());
                    if first_slots[feature as usize].is_none() {
                        for (at, &atom) in values.iter().enumerate() {
                            let least = u64::from(at == 0) * Sighting::LEAST;
                            let most = u64::from(at + 1 == values.len()) * Sighting::MOST;
                            sightings[feature as usize]
                                .push(Sighting(u64::from(atom) << 32 | class << 2 | least | most));
                        }
                    }
                }
            }
        }
        for (feature, mut sightings) in (0..).zip(sightings).filter(|(_, sightings)| !sightings.is_empty()) {
            sightings.sort_unstable();
            match cases.features[feature as usize].symbols {
                Some(_) => self.score_symbols(feature, &sightings),
                None => self.score_numbers(feature, &sightings),
            }
        }
    }

    /// Offers a test that the given cases pass (`by` 1), or that they alone of those inside fail (`by` −1).
    fn try_moving(&mut self, feature: u32, test: Test<u32>, cases: impl Iterator<Item = usize> + Clone, by: i32) {
        self.division.shift(cases.clone(), by);
        self.offer(feature, test, self.division.score());
        self.division.shift(cases, -by);
    }

    fn score_symbols(&mut self, feature: u32, sightings: &[Sighting]) {
        let first_atom = self.index.cases.atoms_of(feature).start;
        for same in by_atom(sightings) {
            self.try_moving(feature, Test::Is(same[0].atom() - first_atom), classes(same, 0), 1);
        }
        // Ruling out one of very many symbols at a time would make endless terms.
        if self.with_unequal && by_atom(sightings).nth(FEW_SYMBOLS).is_none() {
            self.division.shift(classes(sightings, Sighting::LEAST), 1);
            for same in by_atom(sightings) {
                self.try_moving(feature, Test::IsNot(same[0].atom() - first_atom), classes(same, 0), -1);
            }
            self.division.shift(classes(sightings, Sighting::LEAST), -1);
        }
    }

    /// Chooses one cut on the cases whose value is known, and offers both of its sides.
    fn score_numbers(&mut self, feature: u32, sightings: &[Sighting]) {
        let mut known_sizes = vec![0; self.class_sizes.len()];
        classes(sightings, Sighting::MOST).for_each(|class| known_sizes[class] += 1);
        let mut known = Division::new(&self.index.entropies, &known_sizes);
        let (mut best, mut passed) = (None, 0);
        for same in by_atom(sightings) {
            known.shift(classes(same, Sighting::MOST), 1);
            passed += same.len();
            if let Some((distance, below)) = known.score()
                && below.min(known.cases - below) >= self.min_support
            {
                let merit = (distance, below.abs_diff(known.cases - below));
                if best.is_none_or(|(best_merit, _, _)| merit < best_merit) {
                    best = Some((merit, passed, below));
                }
            }
        }
        let Some(((distance, _), split, below)) = best else { return };
        let [low, high] = [split - 1, split].map(|at| self.index.cases.number(sightings[at].atom()));
        let cut = midpoint(low, high);
        if known.cases == self.division.cases && sightings.len() == known.cases as usize {
            self.offer(feature, Test::AtMost(cut), Some((distance, below)));
            self.offer(feature, Test::Above(cut), Some((distance, known.cases - below)));
        } else {
            self.try_moving(feature, Test::AtMost(cut), classes(&sightings[..split], Sighting::LEAST), 1);
            self.try_moving(feature, Test::Above(cut), classes(&sightings[split..], Sighting::MOST), 1);
        }
    }
}

/// For each slot, the tallies of = and of ≠.
#[inline(always)]
fn tally_slots(index: &Index, set: &CaseSet, class_sizes: &[u32]) -> Vec<[Tally; 2]> {
    let mut tallies = vec![[Tally::default(); 2]; index.known_slots.len()];
    let mut counts = vec![0u32; tallies.len()];
    for (chunks, &size) in set.by_class().zip(class_sizes) {
        counts.fill(0);
        for chunk in chunks {
            for (count, bits) in counts.iter_mut().zip(index.slots(chunk.word)) {
                *count += (bits & chunk.bits).count_ones();
            }
        }
        for ((tallies, &count), &known) in tallies.iter_mut().zip(&counts).zip(&index.known_slots) {
            for (tally, inside) in tallies.iter_mut().zip([count, counts[known] - count]) {
                tally.inside += inside;
                tally.joint_weight += index.entropies.split_weight(inside, size);
            }
        }
    }
    tallies
}

/// Halfway between two numbers, without the stray last digit that binary arithmetic can leave.
pub(super) fn midpoint(low: f64, high: f64) -> f64 {
    let middle = low.midpoint(high);
    let tidy = format!("{middle:.13e}").parse().unwrap_or(middle);
    [tidy, middle].into_iter().find(|cut| (low..high).contains(cut)).unwrap_or(low)
}

#[cfg(test)]
mod tests {
    use super::midpoint;

    #[test]
    fn a_cut_is_tidy_and_always_separates() {
        assert_eq!(midpoint(0.1, 0.2), 0.15);
        assert_eq!(midpoint(-f64::MAX, f64::MAX), 0.0);
        for low in [0.1, 1e300, -7.0, 5e-324] {
            assert_eq!(midpoint(low, f64::next_up(low)), low);
        }
    }
}
