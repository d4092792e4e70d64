//! Nested cases.

use serde_json::{Value, json};

use crate::cases::{Cases, ReadOptions, Reading, read_nested_cases_from};

pub const CASES: &str = r#"{"name": "a", "stem": {"_sort": "woody", "height": 3}, "tags": ["x", {"_sort": "y", "n": 1}], "kind": "tree"}

{"stem": {"_sort": "soft", "height": 0.5, "a.b": true}, "tags": "x", "kind": "herb", "name": "b"}
{"name": "c", "stem": null, "tags": [], "kind": null}
{"name": "d", "stem": "none", "tags": ["z", "?"], "kind": 7}
"#;

pub fn read(text: &str, options: Value) -> crate::Result<Reading> {
    let options: ReadOptions = serde_json::from_value(options).unwrap();
    read_nested_cases_from(text.as_bytes(), "cases.jsonl", &options)
}

/// Each value as `case path=value`.
fn facts(cases: &Cases) -> Vec<String> {
    let mut facts = Vec::new();
    for (path, owners) in cases.attributes.features() {
        for (cell, case) in owners.unwrap().iter().enumerate() {
            facts.push(format!("{case} {}={}", path.name, path.text(cell).unwrap()));
        }
    }
    facts
}

#[test]
fn a_feature_is_a_path_and_each_member_of_a_set_gives_its_own() {
    let Reading { cases, notes } = read(CASES, json!({"id": "name", "missing": ["?"]})).unwrap();
    assert_eq!(
        facts(&cases).join(", "),
        "0 stem=woody, 1 stem=soft, 2 stem=none, 1 stem.\"a.b\"=true, 0 stem.height=3, 1 stem.height=0.5, \
         0 tags=x, 0 tags=y, 1 tags=x, 2 tags=z, 0 tags.n=1"
    );
    assert_eq!([0, 1, 2].map(|row| cases.target.text(row).unwrap()), ["tree", "herb", "7"]);
    assert_eq!(cases.ids.text(2).unwrap(), "d");
    assert!(notes[0].contains("left out 1 case") && notes[0].contains("line 4"), "{:?}", notes);
}

#[test]
fn options_choose_the_class_and_leave_out_branches() {
    let cases = read(CASES, json!({"target": "name", "ignore": ["stem", "tags"]})).unwrap().cases;
    assert_eq!(facts(&cases), ["0 kind=tree", "1 kind=herb", "3 kind=7"]);
    assert_eq!(cases.ids.text(1).unwrap(), "3");
}

#[test]
fn selected_cases_keep_their_own_values_and_no_trace_of_the_others() {
    let cases = read(CASES, json!({"id": "name", "missing": ["?"]})).unwrap().cases.select(&[2, 1]);
    assert_eq!(
        facts(&cases).join(", "),
        "0 stem=none, 1 stem=soft, 1 stem.\"a.b\"=true, 1 stem.height=0.5, 0 tags=z, 1 tags=x"
    );
}

#[test]
fn bad_input_is_refused_with_its_place() {
    let deep = format!("{{\"a\": {}1{}, \"k\": 1}}", "[".repeat(40), "]".repeat(40));
    let long = format!("{{\"a\": \"{}\", \"k\": 1}}", "x".repeat(1 << 20));
    let wide: String = (0..6000).map(|key| format!("{{\"a\": {{\"p{key}\": 1}}, \"k\": 1}}\n")).collect();
    for (text, options, expected) in [
        ("", json!({}), "no cases"),
        ("{}", json!({}), "line 1: it has no key"),
        ("{\"k\": 1}", json!({}), "no value besides"),
        ("{\"a\": 1, \"k\": 1}\n{\"a\": ", json!({}), "line 2: EOF"),
        ("[{\"a\": 1, \"k\": 1}, 5]", json!({}), "line 2: this is not an object"),
        ("{\"k\": 1, \"a\": {}}", json!({}), "`target`"),
        ("{\"a\": 1e999, \"k\": 1}", json!({}), "out of range"),
        ("{\"a\": -Infinity, \"k\": 1}", json!({}), "out of range"),
        (&deep, json!({}), "limit of 32 levels"),
        (&"[".repeat(100_000), json!({}), "line 1"),
        (&long, json!({}), "longer than the limit"),
        (&wide, json!({}), "line 5001"),
        (CASES, json!({"target": "kinds"}), "did you mean 'kind'"),
        (CASES, json!({"dialect": {"decimal": "comma"}}), "`decimal`: this is for tables"),
        (CASES, json!({"ignore": ["height"]}), "no case has the path 'height'"),
    ] {
        let message = read(text, options).unwrap_err().to_string();
        assert!(message.starts_with("cases.jsonl: ") && message.contains(expected), "{expected}: {message}");
    }
}
