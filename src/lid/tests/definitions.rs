//! The classifiers against their definitions, written out slowly.

use super::*;
use crate::lid::{Source, shared_term};

fn entropy<T: Ord>(items: impl IntoIterator<Item = T>) -> f64 {
    let counts = counts(items);
    let total = f64::from(counts.values().sum::<u32>());
    counts.values().map(|&count| f64::from(count) / total).map(|share| -share * share.log2()).sum()
}

/// Rounded, so that equal distances tie.
fn distance<T: Ord>(cases: &[&Case], block: impl Fn(&Case) -> T) -> i64 {
    let separate = entropy(cases.iter().map(|case| block(case))) + entropy(cases.iter().map(|case| &case.class));
    ((2.0 - separate / entropy(cases.iter().map(|case| (block(case), &case.class)))) * 1e9).round() as i64
}

#[test]
fn a_term_subsumes_its_query_and_exactly_its_discriminatory_set() {
    for (world, settings) in worlds_and_settings(15) {
        let (classifier, answers) = world.ask(&settings);
        for (query, answer) in world.queries.iter().zip(&answers) {
            for reason in answer.reasons() {
                assert!(subsumes(&reason.term, query), "{} on {query:?}", reason.term);
                let rows = world.subsumed(&reason.term);
                assert_eq!(reason.endorsing, world.class_counts(&rows)[reason.class], "{settings:?}");
                assert_eq!((reason.endorsing + reason.counterexamples) as usize, rows.len(), "{settings:?}");
            }
            assert_eq!(answer.set()[0], answer.class());
            assert!((answer.probabilities().iter().map(|(_, share)| share).sum::<f64>() - 1.0).abs() < 1e-12);
            if settings.method != ClassifierMethod::Committee {
                let rows = world.subsumed(&answer.term());
                assert_eq!(BTreeMap::from_iter(answer.class_counts()), world.class_counts(&rows));
                assert_eq!(classifier.discriminatory_set(answer), Some(rows));
            }
        }
    }
}

/// Every test of one path that LID considers on these cases.
fn tests_of(cases: &[&Case], path: usize, with_unequal: bool) -> Vec<Test> {
    if !PATHS[path].1 {
        let symbols = counts(cases.iter().flat_map(|case| &case.values[path]).map(|value| value.as_str().unwrap()));
        let names = || symbols.keys().map(|&symbol| symbol.to_owned());
        return names()
            .map(Test::Is)
            .chain(names().map(Test::IsNot).filter(|_| with_unequal && symbols.len() <= 64))
            .collect();
    }
    let known: Vec<_> = cases.iter().copied().filter(|case| !case.values[path].is_empty()).collect();
    let mut all: Vec<_> = known.iter().flat_map(|case| numbers(&case.values[path])).collect();
    all.sort_by(f64::total_cmp);
    all.dedup();
    let merit = |cut: f64| {
        let is_above = |case: &Case| passes(&case.values[path], &Test::Above(cut));
        let above = known.iter().filter(|case| is_above(case)).count();
        (0 < above && above < known.len()).then(|| (distance(&known, is_above), above.abs_diff(known.len() - above)))
    };
    let cuts = all.windows(2).map(|pair| (pair[0] + pair[1]) / 2.0).filter_map(|cut| Some((merit(cut)?, cut)));
    cuts.min_by_key(|&(merit, _)| merit).map_or(Vec::new(), |(_, cut)| vec![Test::AtMost(cut), Test::Above(cut)])
}

#[test]
fn lid_follows_its_definition() {
    let all_conditions = [Conditions::EqualOrNot, Conditions::Equal, Conditions::AllValues];
    for (seed, conditions) in (0..10).flat_map(|seed| all_conditions.map(|conditions| (seed, conditions))) {
        let world = World::new(seed);
        let all: Vec<_> = world.cases.iter().collect();
        let rank_of_path = |path: usize| match (conditions, PATHS[path].1) {
            (Conditions::AllValues, false) => distance(&all, |case| {
                counts(case.values[path].iter().map(Value::to_string)).into_keys().collect::<Vec<_>>()
            }),
            (Conditions::AllValues, true) => {
                let by = |test: &Test| distance(&all, |case| passes(&case.values[path], test));
                tests_of(&all, path, false).iter().map(by).min().unwrap()
            }
            _ => 0,
        };
        let ranks: Vec<_> = (0..PATHS.len()).map(rank_of_path).collect();
        let (_, answers) = world.ask(&ClassifierSettings { conditions, ..ClassifierSettings::default() });
        for (query, answer) in world.queries.iter().zip(&answers) {
            let (mut rows, mut used): (Vec<_>, _) = ((0..world.cases.len()).collect(), Vec::new());
            while world.class_counts(&rows).len() > 1 {
                let set: Vec<_> = rows.iter().map(|&row| &world.cases[row]).collect();
                let tests = |path| {
                    tests_of(&set, path, conditions == Conditions::EqualOrNot).into_iter().map(move |test| (path, test))
                };
                let is_open =
                    |path: &usize| !(conditions == Conditions::AllValues && PATHS[*path].1 && used.contains(path));
                let options = (0..PATHS.len())
                    .filter(is_open)
                    .flat_map(tests)
                    .filter(|(path, test)| passes(&query.values[*path], test));
                let scored = options.map(|(path, test)| {
                    let kept: Vec<_> =
                        rows.iter().copied().filter(|&row| passes(&world.cases[row].values[path], &test)).collect();
                    (
                        (
                            ranks[path],
                            distance(&set, |case| passes(&case.values[path], &test)),
                            rows.len() - kept.len(),
                            path,
                        ),
                        kept,
                    )
                });
                let useful = scored.filter(|(_, kept)| !kept.is_empty() && kept.len() < rows.len());
                let Some(((.., path), kept)) = useful.min_by_key(|&(merit, _)| merit) else { break };
                rows = kept;
                used.push(path);
            }
            assert_eq!(world.subsumed(&answer.term()), rows, "seed {seed}, {conditions}: {}", answer.term());
            assert_eq!(answer.is_ambiguous(), world.class_counts(&rows).len() > 1);
        }
    }
}

/// Every test without ≠, on the values that occur, that all the cases pass.
fn common_tests(cases: &[&Case]) -> Vec<(usize, Test)> {
    let halves = || (-6..7).map(|half| f64::from(half) / 2.0);
    let tests = |path: usize| -> Vec<Test> {
        match PATHS[path].1 {
            true => halves().flat_map(|end| [Test::AtMost(end), Test::Above(end - 0.25)]).collect(),
            false => cases[0].values[path].iter().map(|value| Test::Is(value.as_str().unwrap().to_owned())).collect(),
        }
    };
    let all = (0..PATHS.len()).flat_map(|path| tests(path).into_iter().map(move |test| (path, test)));
    all.filter(|(path, test)| cases.iter().all(|case| passes(&case.values[*path], test))).collect()
}

/// Whether the term subsumes the cases, and implies every condition that they all satisfy.
fn is_most_specific(term: &Term, cases: &[&Case]) -> bool {
    let is_implied = |(path, common): &(usize, Test)| {
        let mut own = term.conditions.iter().filter(|condition| path_of(&condition.feature) == *path);
        own.any(|condition| match (&condition.test, common) {
            (Test::Between(_, high), Test::AtMost(cut)) => high <= cut,
            (Test::Between(low, _), Test::Above(cut)) => low > cut,
            (own, common) => own == common,
        })
    };
    cases.iter().all(|case| subsumes(term, case)) && common_tests(cases).iter().all(is_implied)
}

#[test]
fn retrieval_takes_the_anti_unifier_of_least_entropy() {
    for world in [0, 1, 2, 3, 5, 7].map(World::new) {
        let (_, answers) = world.ask(&ClassifierSettings { method: ClassifierMethod::Antiunify, ..Default::default() });
        let merit = |rows: Vec<usize>| (entropy(rows.iter().map(|&row| &world.cases[row].class)) * 1e6).round() as i64;
        for (query, answer) in world.queries.iter().zip(&answers).take(10) {
            let term = answer.term();
            assert!(world.cases.iter().any(|case| is_most_specific(&term, &[query, case])), "{term}");
            let cover = |case| {
                let tests = common_tests(&[query, case]);
                let is_covered =
                    |row: &usize| tests.iter().all(|(path, test)| passes(&world.cases[*row].values[*path], test));
                (0..world.cases.len()).filter(is_covered).collect()
            };
            assert_eq!(Some(merit(world.subsumed(&term))), world.cases.iter().map(cover).map(merit).min());
        }
    }
}

#[test]
fn a_shared_term_subsumes_the_query_and_the_cases_and_no_more_specific_term_does() {
    for world in (0..40).step_by(2).map(World::new) {
        let (cases, queries) = (table(&world.cases), table(&world.queries));
        for (row, query) in world.queries.iter().enumerate() {
            let rows = &[row, 29, 3][..1 + row % 3];
            let term = shared_term(&queries, row, &cases, rows).unwrap();
            let all: Vec<_> = rows.iter().map(|&row| &world.cases[row]).chain([query]).collect();
            assert!(is_most_specific(&term, &all), "{term} for {all:?}");
        }
    }
}

#[test]
fn each_reuse_policy_asks_whom_it_should() {
    let mut overruled = BTreeMap::new();
    for (world, settings) in worlds_and_settings(12).filter(|(_, settings)| settings.method == ClassifierMethod::CLid) {
        let (classifier, answers) = world.ask(&settings);
        let (_, plain) = world.ask(&ClassifierSettings::default());
        let patterns = classifier.terms(usize::MAX);
        let is_clear = |good, bad| if settings.caching == Caching::Pure { bad == 0 } else { good >= 2 * bad };
        assert!(patterns.iter().all(|pattern| is_clear(pattern.endorsing, pattern.counterexamples)));
        for ((query, answer), lid) in world.queries.iter().zip(&answers).zip(&plain) {
            let matching =
                patterns.iter().filter(|pattern| subsumes(&pattern.term, query)).map(|pattern| pattern.class);
            let mut votes = counts(matching);
            match settings.reuse {
                Reuse::LidFirst if lid.is_ambiguous() && !votes.is_empty() => {}
                Reuse::PatternsFirst if votes.len() == 1 => {}
                Reuse::Majority => *votes.entry(lid.class()).or_default() += 1,
                _ => votes = counts([lid.class()]),
            }
            assert_eq!(counts(answer.reasons().map(|reason| reason.class)), votes);
            assert_eq!(votes.get(answer.class()), votes.values().max());
            *overruled.entry(settings.reuse.to_string()).or_insert(false) |= answer.class() != lid.class();
        }
    }
    assert!(overruled["majority"] && overruled["patterns-first"]);
}

#[test]
fn an_agent_justifies_from_its_own_cases_and_is_weighed_by_everyones() {
    for world in (0..6).map(World::new) {
        let (committee, answers) =
            world.ask(&ClassifierSettings { method: ClassifierMethod::Committee, ..Default::default() });
        for (number, agent) in committee.agents().iter().enumerate() {
            let cases = agent.rows.iter().map(|&row| world.cases[row as usize].clone()).collect();
            let (_, alone) =
                World { cases, queries: world.queries.clone(), ..world }.ask(&ClassifierSettings::default());
            for (answer, own) in answers.iter().zip(alone) {
                let reason = answer.reasons().find(|reason| reason.source == Source::Agent(number)).unwrap();
                let rows = world.subsumed(&own.term());
                assert_eq!((reason.class, world.subsumed(&reason.term)), (own.class(), rows.clone()));
                assert_eq!(reason.weight, f64::from(world.class_counts(&rows)[own.class()]) / rows.len() as f64);
            }
        }
    }
}
