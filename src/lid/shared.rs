//! A short similitude term for an answer that the nearest cases gave.
//!
//! Of the conditions that the query shares with the cases that decided, it takes those that best set their class apart
//! among all cases.

use std::sync::Arc;

use rayon::prelude::*;

use super::answer::Answer;
use super::candidates::midpoint;
use super::case_base::{CaseBase, Finding, Index};
use super::case_set::{CaseSet, count};
use super::decision::{Decision, Source};
use super::descriptions::{Descriptions, RowValues};
use super::explain::{ClassExplanation, spell_out};
use super::step::Step;
use super::term::Test;
use crate::Result;
use crate::cases::{Cases, Table};
use crate::infer::Verdict;

const MOST_CONDITIONS: usize = 4;
/// A number is cut only between so many parts of the cases, so that each cut can have a bitset.
const PARTS: usize = 24;
/// ≠ says little of an attribute with more symbols.
const MOST_SYMBOLS_FOR_UNEQUAL: usize = 8;
/// Conditions are chosen on about so many chunks of cases. They are counted on all.
const SAMPLE_CHUNKS: usize = 64;
/// A further condition must gain at least this, in nats.
const LEAST_GAIN: f64 = 0.5;

/// The cuts of one numeric feature.
#[derive(Default)]
struct Cuts {
    cuts: Vec<f64>,
    /// For each cut, the cases at or below it; and then those that have a value.
    bitsets: Vec<Vec<u64>>,
}

impl Cuts {
    fn new(index: &Index, feature: u32) -> Cuts {
        let known = index.rows.iter().enumerate().filter_map(|(position, &row)| {
            index.cases.values(row, feature).extremes().map(|(number, _)| (number, position))
        });
        let mut known: Vec<(f64, usize)> = known.collect();
        known.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let has_few_values = index.cases.atoms_of(feature).len() <= PARTS;
        let mut found = Cuts::default();
        let mut bits = vec![0u64; index.rows.len().div_ceil(64)];
        let mut last_cut = 0;
        for (place, &(number, position)) in known.iter().enumerate() {
            let is_due = has_few_values || (place - last_cut) * PARTS >= known.len();
            if place > 0 && number > known[place - 1].0 && is_due {
                found.cuts.push(midpoint(known[place - 1].0, number));
                found.bitsets.push(bits.clone());
                last_cut = place;
            }
            bits[position / 64] |= 1 << (position % 64);
        }
        found.bitsets.push(bits);
        found
    }

    /// The cases of a set that pass a test at one of the cuts.
    fn narrow(&self, set: &CaseSet, cut: f64, is_above: bool) -> CaseSet {
        let below = &self.bitsets[self.cuts.partition_point(|&other| other < cut)];
        let known = &self.bitsets[self.cuts.len()];
        set.masked(|chunk| below[chunk.word as usize] ^ if is_above { known[chunk.word as usize] } else { 0 })
    }
}

/// Flat cases, ready to be counted.
pub(crate) struct SharedTerms {
    base: CaseBase,
    sample: CaseSet,
    /// For each feature; empty for symbols.
    cuts: Vec<Cuts>,
}

impl SharedTerms {
    pub fn new(cases: &Cases) -> Result<SharedTerms> {
        let base = CaseBase::new(cases)?;
        let features = base.index.cases.features.par_iter().enumerate();
        let cuts = features.map(|(at, feature)| match feature.symbols {
            Some(_) => Cuts::default(),
            None => Cuts::new(&base.index, at as u32),
        });
        let sample = base.members.thinned(base.members.chunks().len().div_ceil(SAMPLE_CHUNKS));
        Ok(SharedTerms { cuts: cuts.collect(), sample, base })
    }

    /// Each query's verdict with its term. `deciding` has, for each, the rows that the term must subsume too.
    pub fn answers(&self, queries: &Table, verdicts: Vec<Verdict>, deciding: &[Vec<usize>]) -> Result<Vec<Answer>> {
        let index = &*self.base.index;
        let queries = Descriptions::of_queries(&index.cases.features, queries)?;
        let answer = |(query, (verdict, rows)): (usize, (Verdict, &Vec<usize>))| {
            let steps = self.choose(self.shared(&queries, query as u32, rows), verdict.label);
            let set = steps.iter().fold(self.base.members.clone(), |set, step| self.narrow(&set, step));
            let endorsing = set.count_of(verdict.label);
            let counterexamples = count(set.chunks()) - endorsing;
            let finding =
                Finding { steps, class: verdict.label, endorsing, counterexamples, class_counts: set.class_counts() };
            let decision =
                Decision { is_ambiguous: verdict.set.len() > 1, ..Decision::alone(Source::Shared, Arc::new(finding)) };
            Answer::new(index, decision, verdict)
        };
        Ok(verdicts.into_par_iter().zip(deciding).enumerate().with_min_len(16).map(answer).collect())
    }

    /// Spells out one of those answers, which is to a row of the `queries`.
    pub fn explanation(
        &self,
        method: String,
        cases: &Cases,
        answer: &Answer,
        queries: &Table,
        row: usize,
    ) -> ClassExplanation<'_> {
        spell_out(method, &self.base, cases, answer, queries, row)
    }

    fn narrow(&self, set: &CaseSet, step: &Step) -> CaseSet {
        match step.test {
            Test::AtMost(cut) => self.cuts[step.feature as usize].narrow(set, cut, false),
            Test::Above(cut) => self.cuts[step.feature as usize].narrow(set, cut, true),
            _ => self.base.index.narrow(set, step),
        }
    }

    /// The tightest conditions that a query and some cases all satisfy.
    fn shared(&self, queries: &Descriptions, query: u32, rows: &[usize]) -> Vec<Step> {
        let cases = &self.base.index.cases;
        let mut steps = Vec::new();
        for (feature, (described, Cuts { cuts, .. })) in (0..).zip(cases.features.iter().zip(&self.cuts)) {
            let own = queries.values(query, feature);
            let all: Vec<RowValues> = rows.iter().map(|&row| cases.values(row as u32, feature)).chain([own]).collect();
            let is_shared = |test: &Test<u32>| all.iter().all(|values| values.satisfy(test));
            let mut tests = Vec::new();
            if let Some(symbols) = &described.symbols {
                let known = 0..symbols.len() as u32;
                tests.extend(own.symbols().filter(|symbol| known.contains(symbol)).map(Test::Is).filter(is_shared));
                if (3..=MOST_SYMBOLS_FOR_UNEQUAL).contains(&symbols.len()) {
                    tests.extend(known.map(Test::IsNot).filter(is_shared));
                }
            } else if let Some((number, _)) = own.extremes() {
                let (below, above) = cuts.split_at(cuts.partition_point(|&cut| cut < number));
                tests.extend(above.iter().map(|&cut| Test::AtMost(cut)).find(is_shared));
                tests.extend(below.iter().rev().map(|&cut| Test::Above(cut)).find(is_shared));
            }
            steps.extend(tests.into_iter().map(|test| Step { feature, test }));
        }
        steps
    }

    /// A condition, and those at each looser cut.
    fn loosened(&self, step: Step) -> Vec<Step> {
        let cuts = self.cuts[step.feature as usize].cuts.iter().copied();
        let tests = match step.test {
            Test::AtMost(tight) => cuts.filter(|&cut| cut >= tight).map(Test::AtMost).collect(),
            Test::Above(tight) => cuts.rev().filter(|&cut| cut <= tight).map(Test::Above).collect(),
            test => vec![test],
        };
        tests.into_iter().map(|test| Step { test, ..step }).collect()
    }

    /// Takes the condition with the greatest gain, as Quinlan's FOIL reckons it, for as long as there is one.
    fn choose(&self, shared: Vec<Step>, class: u32) -> Vec<Step> {
        let purity = |set: &CaseSet| libm::log(f64::from(set.count_of(class)) / f64::from(count(set.chunks())));
        let mut set = self.sample.clone();
        let mut steps = Vec::new();
        while steps.len() < MOST_CONDITIONS && !set.is_unanimous() {
            let before = purity(&set);
            let gain = |step: &Step| {
                let narrowed = self.narrow(&set, step);
                f64::from(narrowed.count_of(class)) * (purity(&narrowed) - before)
            };
            let least = if steps.is_empty() { 0.0 } else { LEAST_GAIN };
            let best = |steps: &[Step]| {
                let gains = steps.iter().map(|step| (gain(step), *step)).filter(|&(gain, _)| gain > least);
                gains.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|(_, step)| step)
            };
            let Some(step) = best(&shared).and_then(|step| best(&self.loosened(step))) else { break };
            steps.push(step);
            set = self.narrow(&set, &step);
        }
        steps
    }
}
