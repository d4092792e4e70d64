//! The cycle for a symbolic target.

use serde_json::Value;

use super::{number, rows_of};
use crate::support::{Scratch, assert_mentions};

#[test]
fn every_method_answers_new_cases_and_then_retains_them() {
    let scratch = Scratch::new();
    scratch.write("old.csv", rows_of("vote.csv", |row| row < 300));
    scratch.write("new.csv", rows_of("vote.csv", |row| row >= 300));
    scratch.write("asked.csv", rows_of("vote.csv", |row| row < 3));
    for method in ["weighted", "lid", "c-lid", "antiunify", "committee"] {
        scratch.ok(&format!("train old.csv --method {method}"));
        let answers = scratch.json("predict old.model.json new.csv --keep class --json");
        let inside = answers.iter().filter(|answer| answer["set"].as_array().unwrap().contains(&answer["query_class"]));
        let report = &scratch.json("add old.model.json new.csv -o more.json --json")[0];
        assert!(report["inside"] == inside.count() && report["cases"] == 435, "{method}: {report}");

        let [before, mut after] = ["old.model.json", "more.json"]
            .map(|model| scratch.json(&format!("retrieve {model} asked.csv -k 999 --json")));
        after.retain(|row| number(&row["case"]) <= 301.0);
        assert!(
            before
                .iter()
                .zip(&after)
                .all(|(old, new)| old["case"] == new["case"] && old["similarity"] == new["similarity"])
        );
        let checks = |model: &str| number(&scratch.json(&format!("inspect {model} --json"))[0]["held_out"]["cases"]);
        assert!(checks("more.json") > checks("old.model.json") + 60.0, "{method}");
        assert_eq!(scratch.json("predict more.json new.csv --json").len(), 135);

        let new: Vec<String> = (302..437).map(|line| line.to_string()).collect();
        scratch.ok(&format!("remove more.json {}", new.join(" ")));
        if method != "c-lid" {
            assert!(scratch.json("predict more.json new.csv --keep class --json") == answers, "{method}");
        }
    }
}

#[test]
fn a_class_can_come_and_go() {
    let scratch = Scratch::new();
    scratch.write("old.csv", rows_of("iris.csv", |row| row >= 50));
    scratch.write("new.csv", rows_of("iris.csv", |row| row < 15));
    scratch.write("next.csv", rows_of("iris.csv", |row| (15..50).contains(&row)));
    for method in ["weighted", "c-lid"] {
        scratch.ok(&format!("train old.csv --method {method}"));
        let report = scratch.ok("add old.model.json new.csv");
        assert_mentions(&report, &["0 of 15", "is due again"]);
        assert_eq!(report.contains("without the class 'Iris-setosa'"), method == "weighted");
        let right = || {
            scratch
                .json("predict old.model.json next.csv --json")
                .iter()
                .filter(|answer| answer["class"] == "Iris-setosa")
                .count()
        };
        assert!(right() >= 33, "{method}");
        scratch.ok(&format!("remove old.model.json {}", (102..117).map(|line| format!("{line} ")).collect::<String>()));
        assert!(right() == 0 && !scratch.read("old.model.json").contains("setosa"));
    }
}

#[test]
fn c_lid_caches_the_terms_of_new_cases_and_drops_those_that_they_refute() {
    let scratch = Scratch::new();
    scratch.write("old.csv", format!("colour,size,kind\n{}", "red,big,a\nblue,big,b\n".repeat(6)));
    scratch.write("new.csv", "colour,size,kind\ngreen,big,c\nred,small,b\n");
    scratch.ok("train old.csv --method c-lid --conditions equal --caching pure");
    let patterns = || -> Vec<Value> {
        let terms = scratch.json("inspect old.model.json --json")[0]["terms"].clone();
        terms.as_array().unwrap().iter().map(|term| term["explanation"].clone()).collect()
    };
    assert!(patterns().contains(&"colour = red".into()));
    scratch.ok("add old.model.json new.csv");
    let now = patterns();
    assert!(
        now.contains(&"colour = green".into())
            && now.contains(&"colour = blue".into())
            && !now.contains(&"colour = red".into()),
        "{now:?}"
    );
}

#[test]
fn nested_cases_are_added_without_what_the_training_left_out() {
    let scratch = Scratch::new();
    let case = |number: u32| {
        format!(
            r#"{{"secret": "s{number}", "zone": {}, "tags": ["t", "u{}"], "kind": "k{}"}}"#,
            number % 3,
            number % 2,
            number % 3
        )
    };
    scratch.write("old.jsonl", (0..30).map(|number| case(number) + "\n").collect::<String>());
    scratch.write("new.jsonl", case(31));
    scratch.ok("train old.jsonl --ignore secret --symbolic zone");
    assert_mentions(&scratch.ok("add old.model.json new.jsonl"), &["1 of 1"]);
    assert!(!scratch.read("old.model.json").contains("s31"));
    let why = &scratch.json("explain old.model.json new.jsonl --json")[0];
    assert!(why["endorsing"] == 11 && why["precedents"][0]["values"]["tags"] == "t, u1", "{why}");
    assert_mentions(&scratch.ok("remove old.model.json 31 1"), &["leaves 29"]);
}

#[test]
fn a_grid_shows_the_votes_or_the_precedents() {
    let scratch = Scratch::new();
    scratch.ok("train @iris.csv");
    let why = &scratch.json("explain iris.model.json @iris.csv --row 71 --json")[0];
    let vote = |class: &Value| -> f64 {
        why["voters"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|voter| voter["class"] == *class)
            .map(|voter| number(&voter["weight"]))
            .sum()
    };
    assert!((number(&why["support"]["disagreement"]) + vote(&why["class"]) - 1.0).abs() < 1e-5);
    let page = scratch.ok("explain iris.model.json @iris.csv --row 71 -k 3");
    let total = format!("{:.1}%", 100.0 * vote(&"Iris-virginica".into()));
    assert!(page.lines().any(|line| line.contains("Votes for Iris-virginica") && line.contains(&total)), "{page}");
    assert_mentions(&page, &["1: line 72", "28 others", "The support is"]);

    scratch.ok("train @iris.csv --method lid");
    let why = &scratch.json("explain iris.model.json @iris.csv --row 7 -k 2 --json")[0];
    let precedents = why["precedents"].as_array().unwrap();
    assert!(precedents.len() == 2 && precedents[0]["id"] == "8" && precedents[0]["values"] == why["query"], "{why}");
}
