//! Cases and saved classifiers that were tampered with.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use serde_json::{Value, json};

use crate::Progress;
use crate::lid::{Classifier, ClassifierMethod, ClassifierSettings};
use crate::read::tests::nested::{CASES, read};

fn saved(method: ClassifierMethod) -> Value {
    let settings = ClassifierSettings { method, agents: 2, ..ClassifierSettings::default() };
    let cases = read(CASES, json!({"id": "name"})).unwrap().cases;
    serde_json::to_value(Classifier::train(cases, &settings, &Progress::default()).unwrap()).unwrap()
}

#[test]
fn an_edited_classifier_is_refused() {
    use ClassifierMethod::{CLid, Committee, Lid};
    for (method, place, value, expected) in [
        (CLid, "/patterns/0/class", json!("moss"), "pattern 1"),
        (CLid, "/patterns/0/endorsing", json!(9), "pattern 1"),
        (CLid, "/patterns/0/term", json!([]), "pattern 1"),
        (CLid, "/patterns/1/term/0/feature", json!("root"), "pattern 2"),
        (Lid, "/settings/method", json!("c-lid"), "do not suit"),
        (Lid, "/cases/attributes/rows", json!(1u64 << 40), "the limit is"),
        (Lid, "/cases/attributes/paths/0/cases/0", json!(3), "do not match"),
        (Committee, "/agents/0/rows/0", json!(99), "exactly one agent"),
    ] {
        let mut model = saved(method);
        *model.pointer_mut(place).unwrap() = value;
        let message = serde_json::from_value::<Classifier>(model).unwrap_err().to_string();
        assert!(message.contains(expected), "{place}: {message}");
    }
}

/// Overwrites a few bytes with others of the same text.
fn damaged(text: &str, random: &mut Pcg64) -> String {
    let mut bytes = text.as_bytes().to_vec();
    for _ in 0..random.random_range(1..3) {
        let (to, from) = (random.random_range(0..bytes.len()), random.random_range(0..bytes.len()));
        bytes[to] = if bytes[to].is_ascii_digit() { random.random_range(b'0'..=b'9') } else { bytes[from] };
    }
    String::from_utf8(bytes).unwrap()
}

#[test]
fn damaged_cases_and_classifiers_are_refused_or_still_answer() {
    use ClassifierMethod::{Antiunify, CLid, Committee, Lid};
    let (mut random, mut usable) = (Pcg64::seed_from_u64(1), 0);
    for method in [Lid, CLid, Antiunify, Committee] {
        let (model, settings) = (saved(method).to_string(), ClassifierSettings { method, ..Default::default() });
        for _ in 0..1000 {
            let cases = read(&damaged(CASES, &mut random), json!({}));
            let fitted =
                cases.and_then(|reading| Classifier::train(reading.cases, &settings, &Progress::default())).ok();
            for classifier in fitted.into_iter().chain(serde_json::from_str(&damaged(&model, &mut random)).ok()) {
                let Ok(answers) = classifier.classify(&classifier.cases().attributes) else { continue };
                assert_eq!(answers.len(), classifier.cases().rows());
                for (row, answer) in answers.iter().enumerate() {
                    // A term subsumes its query, and its counts are those of the cases that it subsumes.
                    let Some(set) = classifier.discriminatory_set(answer) else { continue };
                    let endorsing = set.iter().filter(|&&case| classifier.labels()[case] == answer.label()).count();
                    let reason = answer.reason();
                    assert!(set.contains(&row), "case {row} does not satisfy {}", reason.term);
                    assert_eq!(
                        [reason.endorsing, reason.counterexamples],
                        [endorsing, set.len() - endorsing].map(|n| n as u32)
                    );
                }
                usable += 1;
            }
        }
    }
    assert!(usable > 100, "only {usable} damaged files got past the parsers");
}
