//! Random tables and nested cases, and what it means for a term to subsume one.

mod damage;
mod definitions;
mod independence;

use std::collections::BTreeMap;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use serde_json::{Value, json};

use super::{
    Answer, Caching, Classifier, ClassifierMethod, ClassifierSettings, Conditions, Dealing, Reuse, Term, Test, Vote,
};
use crate::Progress;
use crate::cases::{Cases, Column, ReadOptions, Table, read_nested_cases_from};

/// The paths in order, each with whether it leads to numbers.
const PATHS: [(&str, bool); 6] =
    [("a", false), ("b", false), ("c", true), ("part", false), ("part.kind", false), ("part.size", true)];

#[derive(Clone, Debug)]
struct Case {
    values: [Vec<Value>; 6],
    class: String,
}

struct World {
    nested: bool,
    cases: Vec<Case>,
    queries: Vec<Case>,
}

impl World {
    /// Odd seeds give nested cases. Some seeds give a feature more symbols than get bitsets.
    fn new(seed: u64) -> World {
        let mut random = Pcg64::seed_from_u64(seed);
        let (nested, unknown) = (seed % 2 == 1, [0.0, 0.1, 0.4][seed as usize % 3]);
        let (rows, many) = if seed % 5 == 4 { (400, 300) } else { (random.random_range(30..150), 4) };
        let mut case = |_| {
            let values: [Vec<Value>; 6] = std::array::from_fn(|path| {
                let members = if nested && path >= 3 { random.random_range(1..4) } else { 1 };
                let members = if random.random_bool(unknown) { 0 } else { members };
                let value = |_| match (PATHS[path].1, path) {
                    (true, _) => json!(f64::from(random.random_range(-6..7)) / 2.0),
                    (false, 1) => json!(format!("s{}", random.random_range(0..many))),
                    (false, _) => json!(format!("s{}", random.random_range(0..3))),
                };
                (0..members).map(value).collect()
            });
            let rule =
                u32::from(values[0].contains(&json!("s0"))) + u32::from(numbers(&values[5]).any(|size| size > 1.0));
            Case {
                class: format!("k{}", if random.random_bool(0.2) { random.random_range(0..4) } else { rule }),
                values,
            }
        };
        World { nested, cases: (0..rows).map(&mut case).collect(), queries: (0..25).map(&mut case).collect() }
    }

    fn read(&self, cases: &[Case]) -> Cases {
        if !self.nested {
            let classes = Column::symbols("class", cases.iter().map(|case| Some(case.class.as_str())));
            return Cases::new(table(cases), classes).unwrap();
        }
        let line = |Case { values: [a, b, c, sorts, kinds, sizes], class }: &Case| {
            let parts = sorts.iter().map(|sort| json!({"_sort": sort}));
            let parts: Vec<_> = parts.chain([json!({"kind": kinds}), json!({"size": sizes})]).collect();
            json!({"part": parts, "c": c.first(), "b": b, "a": a.first(), "class": class}).to_string()
        };
        let text = cases.iter().map(line).collect::<Vec<_>>().join("\n");
        read_nested_cases_from(text.as_bytes(), "cases", &ReadOptions::default()).unwrap().cases
    }

    fn ask(&self, settings: &ClassifierSettings) -> (Classifier, Vec<Answer>) {
        let classifier = Classifier::train(self.read(&self.cases), settings, &Progress::default()).unwrap();
        let answers = classifier.classify(&self.read(&self.queries).attributes).unwrap();
        assert_eq!(answers.len(), self.queries.len());
        (classifier, answers)
    }

    fn subsumed(&self, term: &Term) -> Vec<usize> {
        (0..self.cases.len()).filter(|&row| subsumes(term, &self.cases[row])).collect()
    }

    fn class_counts(&self, rows: &[usize]) -> BTreeMap<&str, u32> {
        counts(rows.iter().map(|&row| self.cases[row].class.as_str()))
    }
}

fn table(cases: &[Case]) -> Table {
    let column = |(path, &(name, numeric)): (usize, &(&str, bool))| {
        let cells = cases.iter().map(|case| case.values[path].first());
        match numeric {
            true => Column::numbers(name, cells.map(|cell| cell.and_then(Value::as_f64).unwrap_or(f64::NAN)).collect()),
            false => Column::symbols(name, cells.map(|cell| cell.and_then(Value::as_str))),
        }
    };
    Table::new(PATHS.iter().enumerate().map(column).collect()).unwrap()
}

fn numbers(values: &[Value]) -> impl Iterator<Item = f64> {
    values.iter().filter_map(Value::as_f64)
}

fn path_of(feature: &str) -> usize {
    PATHS.iter().position(|&(name, _)| name == feature).unwrap()
}

fn passes(values: &[Value], test: &Test) -> bool {
    match test {
        Test::Is(symbol) => values.iter().any(|value| value == symbol),
        Test::IsNot(symbol) => !values.is_empty() && values.iter().all(|value| value != symbol),
        Test::AtMost(cut) => numbers(values).any(|number| number <= *cut),
        Test::Above(cut) => numbers(values).any(|number| number > *cut),
        Test::Between(low, high) => numbers(values).any(|one| one >= *low) && numbers(values).any(|one| one <= *high),
    }
}

fn subsumes(term: &Term, case: &Case) -> bool {
    term.conditions.iter().all(|condition| passes(&case.values[path_of(&condition.feature)], &condition.test))
}

fn counts<T: Ord>(items: impl IntoIterator<Item = T>) -> BTreeMap<T, u32> {
    let mut counts = BTreeMap::new();
    items.into_iter().for_each(|item| *counts.entry(item).or_default() += 1);
    counts
}

fn every_kind_of_settings() -> Vec<ClassifierSettings> {
    let with = |method| ClassifierSettings { method, ..ClassifierSettings::default() };
    let [lid, c_lid, antiunify, committee] =
        [ClassifierMethod::Lid, ClassifierMethod::CLid, ClassifierMethod::Antiunify, ClassifierMethod::Committee]
            .map(with);
    vec![
        ClassifierSettings { conditions: Conditions::Equal, ..lid.clone() },
        ClassifierSettings { conditions: Conditions::AllValues, ..lid.clone() },
        ClassifierSettings { reuse: Reuse::LidFirst, caching: Caching::Majority, ..c_lid.clone() },
        ClassifierSettings { reuse: Reuse::PatternsFirst, ..c_lid.clone() },
        ClassifierSettings { shortlist: 20, ..antiunify.clone() },
        ClassifierSettings { shortlist: 1, ..antiunify.clone() },
        ClassifierSettings { dealing: Dealing::Skewed, agents: 30, vote: Vote::Plain, ..committee.clone() },
        lid,
        c_lid,
        antiunify,
        committee,
    ]
}

fn worlds_and_settings(seeds: u64) -> impl Iterator<Item = (World, ClassifierSettings)> {
    (0..seeds).flat_map(|seed| every_kind_of_settings().into_iter().map(move |settings| (World::new(seed), settings)))
}
