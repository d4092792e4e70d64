//! For researchers with cases or a measure of their own: nested cases with numbers, and `evaluate --matrix`.

use serde_json::json;

use crate::support::{Scratch, assert_mentions};

/// Flats as nested cases, and the same as a table.
fn flats(scratch: &Scratch) {
    let mut nested = String::new();
    let mut table = "site,site.floor,size.area,rent\n".to_owned();
    for flat in 0..60 {
        let (area, site) = (30 + flat * 7 % 61, ["town", "village"][flat % 2]);
        let floor = (flat % 5 > 0).then_some(flat % 4);
        let rent = 9 * area + 100 * (flat % 2) + flat % 7;
        nested +=
            &format!("{}\n", json!({"size": {"area": area}, "site": {"_sort": site, "floor": floor}, "rent": rent}));
        table += &format!("{site},{},{area},{rent}\n", floor.map_or(String::new(), |floor| floor.to_string()));
    }
    scratch.write("flats.jsonl", nested);
    scratch.write("flats.csv", table);
}

#[test]
fn nested_cases_with_numbers_are_learned_and_asked_like_their_table() {
    let scratch = Scratch::new();
    flats(&scratch);
    scratch.ok("train flats.jsonl --target rent --generations 1 -o nested.json");
    scratch.ok("train flats.csv --generations 1 -o table.json");
    let expected = scratch.ok("predict table.json flats.csv");
    assert_eq!(scratch.ok("predict nested.json flats.jsonl"), expected);
    assert_eq!(scratch.ok("predict nested.json flats.csv"), expected);
    assert_eq!(scratch.ok("score flats.jsonl --target rent --json"), scratch.ok("score flats.csv --json"));

    scratch.write("few.jsonl", r#"{"size": {"area": 50}, "tags": ["a", "b"], "rent": 460}"#);
    let found =
        scratch.json("evaluate flats.jsonl --target rent --generations 0 --test few.jsonl --no-baselines --json");
    assert!(found[0]["methods"][0]["point_error"]["mean"].as_f64().unwrap() < 150.0);
    assert_mentions(&scratch.ok("explain nested.json few.jsonl"), &["size.area"]);
}

#[test]
fn several_values_at_a_path_are_refused_for_numbers_and_else_leave_classes() {
    let scratch = Scratch::new();
    flats(&scratch);
    scratch.ok("train flats.jsonl --target rent --generations 0 -o model.json");
    scratch.write("twice.jsonl", "{}\n{\"size\": {\"area\": [50, 60]}}\n");
    scratch.fails("predict model.json twice.jsonl", 1, &["line 2", "'size.area' has several values"]);
    scratch.write("other.jsonl", r#"{"colour": "red"}"#);
    scratch.fails("predict model.json other.jsonl", 1, &["none of the model's paths"]);

    scratch.write("tagged.jsonl", scratch.read("flats.jsonl") + r#"{"tags": ["a", "b"], "rent": 460}"#);
    scratch.fails("train tagged.jsonl --target rent --adapt", 1, &["line 61", "--ignore tags"]);
    scratch.ok("train tagged.jsonl --target rent --adapt --generations 0 --ignore tags -o model.json");
    let notes = scratch.run("train tagged.jsonl --target rent -o classes.json").stderr;
    assert_mentions(&String::from_utf8_lossy(&notes), &["as classes, since 'tags' has several values"]);
    scratch.fails("train @parcels.jsonl --adapt", 1, &["line 1", "numbers are needed"]);
}
