//! Reading nested cases, and loading classifiers that were tampered with.

use casebound::cases::{NestedCases, ReadOptions, read_nested_cases_from};
use casebound::lid::{Classifier, ClassifierMethod, ClassifierSettings};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use serde_json::{Value, json};

const CASES: &str = r#"{"name": "a", "stem": {"_sort": "woody", "height": 3}, "tags": ["x", {"_sort": "y", "n": 1}], "kind": "tree"}

{"stem": {"_sort": "soft", "height": 0.5, "a.b": true}, "tags": "x", "kind": "herb", "name": "b"}
{"name": "c", "stem": null, "tags": [], "kind": null}
{"name": "d", "stem": "none", "tags": ["z", "?"], "kind": 7}
"#;

fn read(text: &str, options: Value) -> casebound::Result<NestedCases> {
    let options: ReadOptions = serde_json::from_value(options).unwrap();
    read_nested_cases_from(text.as_bytes(), "cases.jsonl", &options)
}

/// Each value as `case path=value`.
fn facts(cases: &NestedCases) -> Vec<String> {
    let mut facts = Vec::new();
    for path in cases.attributes.paths() {
        for (cell, case) in path.cases.iter().enumerate() {
            facts.push(format!("{case} {}={}", path.column.name, path.column.text(cell).unwrap()));
        }
    }
    facts
}

#[test]
fn a_feature_is_a_path_and_each_member_of_a_set_gives_its_own() {
    let cases = read(CASES, json!({"id": "name", "missing": ["?"]})).unwrap();
    assert_eq!(
        facts(&cases).join(", "),
        "0 stem=woody, 1 stem=soft, 2 stem=none, 1 stem.\"a.b\"=true, 0 stem.height=3, 1 stem.height=0.5, \
         0 tags=x, 0 tags=y, 1 tags=x, 2 tags=z, 0 tags.n=1"
    );
    assert_eq!([0, 1, 2].map(|row| cases.target.text(row).unwrap()), ["tree", "herb", "7"]);
    assert_eq!(cases.ids.text(2).unwrap(), "d");
    assert!(cases.notes[0].contains("left out 1 case") && cases.notes[0].contains("line 4"), "{:?}", cases.notes);
}

#[test]
fn options_choose_the_class_and_leave_out_branches() {
    let cases = read(CASES, json!({"target": "name", "ignore": ["stem", "tags"]})).unwrap();
    assert_eq!(facts(&cases), ["0 kind=tree", "1 kind=herb", "3 kind=7"]);
    assert_eq!(cases.ids.text(1).unwrap(), "3");
}

#[test]
fn bad_input_is_refused_with_its_place() {
    let deep = format!("{{\"a\": {}1{}, \"k\": 1}}", "[".repeat(40), "]".repeat(40));
    let long = format!("{{\"a\": \"{}\", \"k\": 1}}", "x".repeat(1 << 20));
    let wide: String = (0..6000).map(|key| format!("{{\"a\": {{\"p{key}\": 1}}, \"k\": 1}}\n")).collect();
    for (text, options, expected) in [
        ("", json!({}), "no cases"),
        ("{}", json!({}), "line 1 has no key"),
        ("{\"k\": 1}", json!({}), "no value besides"),
        ("{\"a\": 1, \"k\": 1}\n{\"a\": ", json!({}), "line 2: EOF"),
        ("[{\"a\": 1}]", json!({}), "line 1: this is not an object"),
        ("{\"k\": 1, \"a\": {}}", json!({}), "--target"),
        ("{\"a\": 1e999, \"k\": 1}", json!({}), "out of range"),
        (&deep, json!({}), "limit of 32 levels"),
        (&"[".repeat(100_000), json!({}), "line 1"),
        (&long, json!({}), "longer than the limit"),
        (&wide, json!({}), "line 5001"),
        (CASES, json!({"target": "kinds"}), "did you mean 'kind'"),
        (CASES, json!({"ignore": ["height"]}), "no case has the path 'height'"),
    ] {
        let message = read(text, options).unwrap_err().to_string();
        assert!(message.starts_with("cases.jsonl: ") && message.contains(expected), "{expected}: {message}");
    }
}

fn saved(method: ClassifierMethod) -> Value {
    let settings = ClassifierSettings { method, agents: 2, ..ClassifierSettings::default() };
    serde_json::to_value(Classifier::fit(read(CASES, json!({"id": "name"})).unwrap(), &settings).unwrap()).unwrap()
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
        (Lid, "/cases/problems/nested/rows", json!(1u64 << 40), "classes"),
        (Lid, "/cases/problems/nested/paths/0/cases/0", json!(3), "do not match"),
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
            let fitted = cases.and_then(|cases| Classifier::fit(cases, &settings)).ok();
            for classifier in fitted.into_iter().chain(serde_json::from_str(&damaged(&model, &mut random)).ok()) {
                let Ok(answers) = classifier.classify(&classifier.cases().problems) else { continue };
                assert!(answers.iter().all(|answer| classifier.classes().iter().any(|class| class == answer.class())));
                usable += 1;
            }
        }
    }
    assert!(usable > 100, "only {usable} damaged files got past the parsers");
}
