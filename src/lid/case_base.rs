//! Indexed cases. A fold or an agent is a subset of one index, and nothing outside the subset affects its answers.

use std::cmp::Reverse;
use std::sync::Arc;

use super::case_set::{CaseSet, ClassCounts};
use super::descriptions::{Coded, Descriptions, feature_of};
use super::entropy::Entropies;
use super::step::{Step, narrow_by_each};
use super::term::Test;
use crate::Result;
use crate::cases::{Cases, Column};
use crate::error::refuse;
use crate::infer::{Priors, priors};

/// A feature with more symbols than this gets no bitsets, and no ≠ while a discriminatory set has that many.
pub(super) const FEW_SYMBOLS: usize = 64;

/// A term gives up so much of its class's share to be shorter.
const SLACK: f64 = 0.05;

/// The cases, arranged for counting.
#[derive(Debug)]
pub(super) struct Index {
    pub cases: Descriptions,
    /// The names of the classes, sorted.
    pub classes: Arc<[String]>,
    /// The class of each row.
    pub labels: Vec<u32>,
    /// The row at each position of a [`CaseSet`].
    pub rows: Vec<u32>,
    positions: Vec<u32>,
    pub entropies: Entropies,
    pub features_by_atom: Vec<u32>,
    /// For a feature with bitsets, the slot of "is known". Those of its symbols follow.
    pub first_slots: Vec<Option<usize>>,
    /// For each slot, the slot of "is known" of its feature.
    pub known_slots: Vec<usize>,
    /// Word by word, each slot's bits.
    bitsets: Vec<u64>,
}

impl Index {
    fn new(cases: Descriptions, classes: Arc<[String]>, labels: Vec<u32>) -> Index {
        let mut rows: Vec<u32> = (0..cases.rows() as u32).collect();
        rows.sort_by_key(|&row| labels[row as usize]);
        let mut positions = vec![0; rows.len()];
        rows.iter().zip(0..).for_each(|(&row, position)| positions[row as usize] = position);

        let features_by_atom = cases.features_by_atom();
        let mut uses = vec![0; cases.features.len()];
        for row in 0..rows.len() as u32 {
            cases.row(row).iter().for_each(|&atom| uses[features_by_atom[atom as usize] as usize] += 1);
        }
        let (mut first_slots, mut known_slots) = (Vec::new(), Vec::new());
        for (feature, uses) in cases.features.iter().zip(uses) {
            // Bitsets take at most a word for each value that they index, so a rare path gets none.
            let symbols = feature.symbols.as_ref().map(Vec::len);
            let slots = symbols.filter(|&count| count <= FEW_SYMBOLS && count * rows.len() <= 64 * uses);
            let first = known_slots.len();
            first_slots.push(slots.map(|_| first));
            known_slots.resize(first + slots.map_or(0, |count| count + 1), first);
        }

        let mut bitsets = vec![0; rows.len().div_ceil(64) * known_slots.len()];
        for (position, &row) in rows.iter().enumerate() {
            let word = &mut bitsets[position / 64 * known_slots.len()..];
            for &atom in cases.row(row) {
                let feature = features_by_atom[atom as usize];
                if let Some(known) = first_slots[feature as usize] {
                    word[known] |= 1 << (position % 64);
                    word[known + 1 + (atom - cases.atoms_of(feature).start) as usize] |= 1 << (position % 64);
                }
            }
        }
        let entropies = Entropies::up_to(rows.len());
        Index {
            cases,
            classes,
            labels,
            rows,
            positions,
            entropies,
            features_by_atom,
            first_slots,
            known_slots,
            bitsets,
        }
    }

    /// Every slot's bits for one word of cases.
    #[inline]
    pub fn slots(&self, word: u32) -> &[u64] {
        &self.bitsets[word as usize * self.known_slots.len()..][..self.known_slots.len()]
    }

    /// The cases of `set` that satisfy `step`.
    pub fn narrow(&self, set: &CaseSet, step: &Step) -> CaseSet {
        match (self.first_slots[step.feature as usize], step.test) {
            (Some(known), Test::Is(symbol)) => set.masked(|chunk| self.slots(chunk.word)[known + 1 + symbol as usize]),
            (Some(known), Test::IsNot(symbol)) => set.masked(|chunk| {
                let slots = self.slots(chunk.word);
                slots[known] & !slots[known + 1 + symbol as usize]
            }),
            _ => set.masked(|chunk| {
                let bit = |at: u32| u64::from(self.cases.satisfies(self.rows[at as usize], step)) << (at % 64);
                chunk.positions().map(bit).sum()
            }),
        }
    }

    /// The rows of a set, in the order of their file.
    pub fn rows_of(&self, set: &CaseSet) -> Vec<u32> {
        let mut rows: Vec<_> = set.positions().map(|position| self.rows[position as usize]).collect();
        rows.sort_unstable();
        rows
    }
}

/// A term, the class that it speaks for, and how the cases that it subsumes bear that out.
#[derive(Clone, Debug)]
pub(super) struct Finding {
    pub steps: Vec<Step>,
    pub class: u32,
    pub endorsing: u32,
    pub counterexamples: u32,
    /// Empty for an agent's justification.
    pub class_counts: ClassCounts,
}

impl Finding {
    pub fn confidence(&self) -> f64 {
        f64::from(self.endorsing) / f64::from(self.endorsing + self.counterexamples)
    }
}

/// The names of a target's classes, sorted, and each row's index into them.
pub(crate) fn classes_of(target: &Column) -> (Vec<String>, Vec<u32>) {
    let feature = feature_of(target, None);
    let Coded { codes, numbers, .. } = Coded::new(target, None, &feature);
    (feature.symbols.unwrap_or_else(|| numbers.iter().map(|&number| target.number_text(number)).collect()), codes)
}

/// The cases that one problem solver knows.
#[derive(Clone, Debug)]
pub(super) struct CaseBase {
    pub index: Arc<Index>,
    pub members: CaseSet,
    pub class_counts: ClassCounts,
}

impl CaseBase {
    pub fn new(cases: &Cases) -> Result<CaseBase> {
        cases.check()?;
        if cases.rows() == 0 {
            refuse!("there are no cases to learn from");
        }
        let (classes, labels) = classes_of(&cases.target);
        let index = Index::new(Descriptions::of_cases(&cases.attributes), classes.into(), labels);
        let members = CaseSet::all(index.rows.iter().map(|&row| index.labels[row as usize]));
        Ok(CaseBase { class_counts: members.class_counts(), index: Arc::new(index), members })
    }

    /// The members among the given rows.
    pub fn subset(&self, rows: impl IntoIterator<Item = usize>) -> CaseBase {
        let mut words = vec![0u64; self.index.rows.len().div_ceil(64)];
        for position in rows.into_iter().map(|row| self.index.positions[row]) {
            words[position as usize / 64] |= 1 << (position % 64);
        }
        let members = self.members.masked(|chunk| words[chunk.word as usize]);
        CaseBase { class_counts: members.class_counts(), index: self.index.clone(), members }
    }

    pub fn priors(&self) -> Priors {
        let labels = self.class_counts.iter().flat_map(|&(class, count)| std::iter::repeat_n(class, count as usize));
        priors(labels, self.index.classes.len())
    }

    /// The discriminatory set of a term.
    pub fn subsumed(&self, steps: &[Step]) -> CaseSet {
        steps.iter().fold(self.members.clone(), |set, step| self.index.narrow(&set, step))
    }

    /// Visits the discriminatory set of each term; sorted terms cost the least.
    pub fn for_each_subsumed<'a>(
        &self,
        terms: impl IntoIterator<Item = &'a [Step]>,
        visit: impl FnMut(usize, &CaseSet),
    ) {
        narrow_by_each(terms, self.members.clone(), |set, step| self.index.narrow(set, step), visit);
    }

    /// The shortest beginning of a term that has its class, and nearly its share of that class.
    pub fn shortened(&self, whole: &Finding) -> Finding {
        let mut set = self.members.clone();
        for (last, step) in whole.steps.iter().enumerate() {
            set = self.index.narrow(&set, step);
            let part = self.finding(whole.steps[..=last].to_vec(), &set);
            if part.class == whole.class && part.confidence() >= whole.confidence() - SLACK {
                return part;
            }
        }
        whole.clone()
    }

    /// What a term says, given its discriminatory set. A tie goes to the class that is commoner here.
    pub fn finding(&self, steps: Vec<Step>, set: &CaseSet) -> Finding {
        let class_counts = set.class_counts();
        let overall = |class| self.class_counts[self.class_counts.partition_point(|known| known.0 < class)].1;
        let best = class_counts.iter().max_by_key(|&&(class, count)| (count, overall(class), Reverse(class)));
        let (class, endorsing) = best.copied().unwrap_or_default();
        let counterexamples = class_counts.iter().map(|(_, count)| count).sum::<u32>() - endorsing;
        Finding { steps, class, endorsing, counterexamples, class_counts }
    }
}
