//! The answers to queries on every backend, against the reference, on seeded awkward problems.

use std::ops::Range;
use std::sync::Arc;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::cpu::SimdLevel;
use super::ranks::Ranks;
use super::samples::{Recipe, varied_measures};
use super::*;
use crate::cases::{Labels, Solutions};
use crate::measure::{FixedMeasure, Form, Measure};
use crate::random::stream;
use crate::{Error, Progress};

/// A problem with ties, duplicates, gaps and odd sizes in seeded doses, and measures of every kind for it.
pub struct Awkward {
    seed: u64,
    pub problem: Arc<Problem>,
    pub measures: Vec<FixedMeasure>,
    /// For each measure, queries with missing values, unknown symbols and numbers past the cases' range.
    outside: Vec<Probes>,
}

impl Awkward {
    pub fn new(seed: u64, cases: Range<usize>) -> Awkward {
        let random = &mut rand_pcg::Pcg64Mcg::seed_from_u64(seed);
        let numeric = random.random_range(0..5);
        let recipe = Recipe {
            cases: random.random_range(cases),
            numeric,
            symbolic: random.random_range(usize::from(numeric == 0)..3),
            numbers: *[2, 7, 1_000_000].choose(random).unwrap(),
            symbols: *[2, 6, 2000].choose(random).unwrap(),
            label_span: *[1, 3, 20, 70_000, (1 << 30) - 3].choose(random).unwrap(),
            missing: *[0.0, 0.0, 0.2].choose(random).unwrap(),
        };
        let bins = match seed % 8 {
            0 => Bins::with_edges(&[0.3, 0.5, 0.55, 0.8, 0.99]),
            1 => Bins::equal(random.random_range(1..=256)),
            other => Bins::equal([1, 2, 15, 15, 65, 256][other as usize - 2]),
        };
        let (table, labels) = recipe.cases(seed);
        let problem = Problem::new(&table, Labels::new("y", &labels).unwrap(), bins.unwrap(), None);
        let real = varied_measures(&table, 5, seed);
        let measures = problem.quantise(&real).unwrap();
        let (numbers, symbols) = (recipe.numbers + recipe.numbers / 2, recipe.symbols + 2);
        let (queries, _) = Recipe { cases: 37, numbers, symbols, missing: 0.1, ..recipe }.cases(seed + 1);
        let outside =
            real.iter().zip(&measures).map(|(real, fixed)| Probes::outside(real.probes(fixed, &table, &queries)));
        Awkward { seed, problem: Arc::new(problem), outside: outside.collect(), measures }
    }

    /// The same cases with so many solutions, of which some may have no case. Their similarities have ties, and
    /// need be neither symmetric nor 1 for equals.
    pub fn with_solutions(mut self, count: usize) -> Awkward {
        let random = &mut stream(self.seed, &[2]);
        let grain = *[0, 1, 4, 1_000_000].choose(random).unwrap();
        let table: Vec<f64> = (0..count * count).map(|_| f64::from(random.random_range(0..=grain))).collect();
        let similarity = |a: usize, b: usize| match grain {
            0 => f64::from(a == b),
            _ => table[a * count + b] / f64::from(grain),
        };
        let solutions = Solutions::new((0..count).map(|name| name.to_string()).collect(), similarity);
        let old = &*self.problem;
        let place = |&step: &u32| (u64::from(step) * count as u64 / (u64::from(old.ranks.span()) + 1)) as u32;
        let grid = Labels::of_solutions(solutions.into(), old.grid.steps().iter().map(place).collect());
        let ranks = Ranks::new(old.ranks.labels.iter().map(place).collect()).into();
        self.problem = Arc::new(Problem { grid, ranks, ..old.clone() });
        self
    }

    /// For outside queries, and for no queries at all.
    pub fn assert_tallies_equal_reference(&self, scorer: &dyn Scorer) {
        let reference = ReferenceScorer::new(Arc::clone(&self.problem));
        for (measure, outside) in self.measures.iter().zip(&self.outside) {
            for queries in [outside, &Probes::of_cases(&self.problem, measure, [])] {
                let ask = |scorer: &dyn Scorer| scorer.tallies(measure, queries, &Progress::default()).unwrap();
                assert!(ask(scorer) == ask(&reference), "seed {}", self.seed);
            }
        }
    }

    /// Asks for outside queries, a run of cases, scattered cases and no queries at all.
    pub fn assert_answers_equal_reference(&self, scorers: &[Box<dyn Scorer>]) {
        let Awkward { seed, problem, .. } = self;
        let reference = ReferenceScorer::new(Arc::clone(problem));
        let size = problem.size();
        let random = &mut stream(*seed, &[1]);
        for (measure, outside) in self.measures.iter().zip(&self.outside) {
            let measure = Arc::new(measure.clone());
            let run = Probes::of_cases(problem, &measure, (random.random_range(0..size)..size).take(150));
            let scattered = Probes::of_cases(problem, &measure, (0..35).map(|_| random.random_range(0..size)));
            for queries in [outside, &run, &scattered, &Probes::of_cases(problem, &measure, [])] {
                let count = Reach::Count(*[0, 1, 3, 10, 64, usize::MAX].choose(random).unwrap());
                let within = Reach::Within(*[0, 1, 500, 6000, u32::MAX].choose(random).unwrap());
                let radii: Vec<u32> =
                    (0..problem.bins.count()).map(|_| random.random_range(0..=problem.ranks.span())).collect();
                let answers = |scorer: &dyn Scorer| {
                    let progress = Progress::default();
                    let nearest =
                        [count, within].map(|reach| scorer.nearest(&measure, queries, reach, &progress).unwrap());
                    let sets = scorer.credible_sets(&measure, &radii, queries, &progress).unwrap();
                    assert_eq!(progress.done(), (3 * queries.len() * size) as u64);
                    (nearest, sets)
                };
                let expected = answers(&reference);
                for (index, scorer) in scorers.iter().enumerate() {
                    assert!(answers(&**scorer) == expected, "seed {seed}, scorer {index}, {count:?}, {within:?}");
                }
            }
        }
    }

    pub fn assert_stops(&self, scorer: &dyn Scorer) {
        let (measure, queries) = (Arc::new(self.measures[0].clone()), &self.outside[0]);
        let stopped = Progress::default();
        stopped.stop();
        for reach in [Reach::Count(3), Reach::Within(3)] {
            assert!(matches!(scorer.nearest(&measure, queries, reach, &stopped), Err(Error::Stopped)));
        }
        let radii = vec![0; self.problem.bins.count()];
        assert!(matches!(scorer.credible_sets(&measure, &radii, queries, &stopped), Err(Error::Stopped)));
    }
}

#[test]
fn every_level_answers_queries_like_the_reference() {
    for seed in 0..60 {
        let awkward = Awkward::new(seed, [2..12, 28..140, 28..140, 300..1500][seed as usize % 4].clone());
        let at = |level| Box::new(CpuScorer::new(Arc::clone(&awkward.problem)).at(level)) as Box<dyn Scorer>;
        awkward.assert_answers_equal_reference(&SimdLevel::available().into_iter().map(at).collect::<Vec<_>>());
    }
}

/// Past 4,096 cases the index has three tiers. Boxes bound only the losses that never fall, so most are made so.
#[test]
fn the_index_skips_no_nearest_case() {
    for seed in 0..16 {
        let mut awkward =
            Awkward::new(seed, if seed < 4 { 4096 + seed as usize..4097 + seed as usize } else { 4200..9000 });
        let reference = ReferenceScorer::new(Arc::clone(&awkward.problem));
        let scorers: Vec<_> = SimdLevel::available()
            .into_iter()
            .map(|level| CpuScorer::new(Arc::clone(&awkward.problem)).at(level))
            .collect();
        for (mut measure, outside) in awkward.measures.drain(..).zip(&awkward.outside) {
            for local in measure.locals.iter_mut().skip(usize::from(seed % 4 == 0)) {
                if let Form::Difference(difference) = &mut local.form {
                    for ramps in difference.below.iter_mut().chain([&mut difference.above]) {
                        ramps.truncate(ramps.iter().take_while(|ramp| !ramp.lowers).count());
                    }
                }
            }
            let measure = Arc::new(measure);
            let cases = Probes::of_cases(&awkward.problem, &measure, (0..4096).step_by(300));
            for (queries, count) in [(outside, 10), (&cases, 70)] {
                let ask = |scorer: &dyn Scorer| {
                    scorer.nearest(&measure, queries, Reach::Count(count), &Progress::default()).unwrap()
                };
                let expected = ask(&reference);
                assert!(scorers.iter().all(|scorer| ask(scorer) == expected), "seed {seed}, {count} cases");
            }
        }
    }
}

#[test]
fn symbols_that_outnumber_a_word_are_told_apart() {
    let (table, labels) = Recipe { symbolic: 1, symbols: u32::MAX, ..Recipe::continuous(66_000, 0) }.cases(0);
    let problem = Arc::new(Problem::new(&table, Labels::on_grid(&labels), Bins::default(), None));
    let measure = Arc::new(Measure::uniform(&table).quantise(&problem.cases).unwrap());
    let queries = Probes::outside(vec![vec![Some(3), Some(65_539)]]);
    let ask = |scorer: &dyn Scorer| scorer.nearest(&measure, &queries, Reach::Count(2), &Progress::default()).unwrap();
    assert_eq!(ask(&CpuScorer::new(Arc::clone(&problem))), ask(&ReferenceScorer::new(problem)));
}

#[test]
fn queries_can_be_stopped() {
    let awkward = Awkward::new(1, 40..41);
    awkward.assert_stops(&CpuScorer::new(Arc::clone(&awkward.problem)));
    awkward.assert_stops(&ReferenceScorer::new(Arc::clone(&awkward.problem)));
}

#[test]
fn a_row_gives_its_neighbours_and_its_set() {
    let (table, _) = Recipe::continuous(4, 1).cases(0);
    // The problem's order is that of the rows 3, 2, 1, 0.
    let problem = Problem::new(&table, Labels::on_grid(&[9.0, 5.0, 2.0, 0.0]), Bins::equal(2).unwrap(), None);
    let measure = &problem.quantise(&varied_measures(&table, 1, 0)).unwrap()[0];
    let queries = Probes::of_cases(&problem, measure, [1]);
    let row = [20_000, 30_000, 100, 20_000];
    let cases = |reach| queries.nearest(0, &row, &problem, reach).iter().map(|near| near.case).collect::<Vec<_>>();
    assert_eq!(cases(Reach::Count(9)), [3, 0, 2]);
    assert_eq!(cases(Reach::Within(19_900)), [0, 3]);
    assert_eq!(cases(Reach::Within(19_901)), [0, 2, 3]);
    assert_eq!(queries.credible_set(0, &row, &problem, &[1, 6]), [4, 6]);
}

#[test]
fn the_least_keys_are_the_start_of_the_sorted_ones() {
    let random = &mut stream(0, &[]);
    for count in [0, 1, 2, 7, 50, 199, 200, usize::MAX] {
        let mut keys: Vec<u8> = (0..200).map(|_| random.random_range(0..60)).collect();
        let found = least(keys.clone(), count);
        keys.sort();
        assert_eq!(found, keys[..count.min(200)]);
    }
}

#[test]
fn merged_radii_are_those_of_the_coarse_bins() {
    let Awkward { problem, measures, .. } = Awkward::new(5, 60..61);
    let radii = |bins: &Bins| {
        let mut scorer = CpuScorer::new(Arc::new(problem.with_bins(bins.clone())));
        scorer.summarise(&measures, Wanted::of(&[ErrorFunction::Str]), &Progress::default()).unwrap().remove(0).radii
    };
    let fine = Bins::equal(240).unwrap();
    for coarse in [Bins::equal(1), Bins::equal(15), Bins::equal(240), Bins::with_edges(&[0.5, 0.95])] {
        let coarse = coarse.unwrap();
        assert_eq!(coarse.merged_radii(&fine, &radii(&fine)), Some(radii(&coarse)));
    }
    assert_eq!(Bins::equal(7).unwrap().merged_radii(&fine, &radii(&fine)), None);
}

#[test]
fn error_values_read_back_exactly() {
    let values = [ErrorValue::Count(u64::MAX.into()), ErrorValue::Count((1 << 64) + 1), ErrorValue::Real(2.0)];
    let text = serde_json::to_value(values).unwrap().to_string();
    assert_eq!(text, r#"[18446744073709551615,"18446744073709551617",2.0]"#);
    assert_eq!(serde_json::from_str::<[ErrorValue; 3]>(&text).unwrap(), values);
}
