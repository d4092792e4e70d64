//! CCBI under a solution similarity, from the command line.

use serde_json::json;

use crate::support::{Scratch, assert_mentions};

const PLATEAU: &str = r#"{"points": [[-4, 0], [-2, 1], [2, 1], [4, 0]]}"#;

#[test]
fn each_case_gets_its_precise_set_inside_its_credible_set() {
    let scratch = Scratch::new();
    scratch.write("cases.csv", "x,y\n1,1\n2,2\n3,3\n4,4\n5,5\n6,6\n7,7\n");
    scratch.write("plateau.json", PLATEAU);
    let call = "score cases.csv --solution-similarity plateau.json --per-case";
    let cases = scratch.json(&format!("{call} --json")).remove(0)["cases"].take();
    assert_eq!((&cases[0]["precise"], &cases[3]["precise"]), (&json!(["1", "2", "3"]), &json!(["4"])));
    for case in cases.as_array().unwrap() {
        let [precise, set, left_out] = ["precise", "set", "set-loo"].map(|key| case[key].as_array().unwrap());
        assert!(precise.iter().all(|label| set.contains(label)) && set.iter().all(|label| left_out.contains(label)));
        assert!(case.get("lower").is_none());
    }
    assert_mentions(&scratch.ok(call), &["set-loo", "precise", "1|2|3"]);
}

#[test]
fn a_straight_line_over_the_range_counts_like_numbers() {
    let scratch = Scratch::new();
    scratch.write("line.json", r#"{"points": [[-20, 0], [0, 1], [20, 0]]}"#);
    let [numbers, solutions] = ["", "--solution-similarity line.json"]
        .map(|option| scratch.json(&format!("score @liver.csv {option} --bins 40 --json")).remove(0));
    for key in ["pii", "pci", "pci-loo", "profile", "boundary"] {
        assert_eq!(numbers[key], solutions[key], "{key}");
    }
}

#[test]
fn labels_may_be_spelt_in_other_ways_or_be_given_positions() {
    let scratch = Scratch::new();
    scratch.write("numbers.csv", "x,y\n1,0.5\n2,0.5\n4,1\n8,2\n");
    scratch.write("classes.csv", "x,y\n1,low\n2,low\n4,mid\n8,high\n");
    scratch.write("numbers.json", r#"{"table": {"0.50": {"1.0": 0.5}, "1": {"2e0": 0.5}, "9": {"1": 1}}}"#);
    scratch.write("classes.json", r#"{"table": {"LOW": {"Mid": 0.5}, "mid": {"high": 0.5}}}"#);
    let line = r#"{"positions": {"low": 0, "mid": 1, "high": 2}, "points": [[-1, 0], [0, 1], [2, 0]]}"#;
    scratch.write("line.json", line);
    let score =
        |data: &str, file: &str| scratch.json(&format!("score {data}.csv --solution-similarity {file}.json --json"));
    assert_eq!(score("numbers", "numbers"), score("classes", "classes"));
    assert_eq!(score("classes", "line"), score("classes", "classes"));
    assert_ne!(scratch.json("score classes.csv --json"), score("classes", "classes"));
}

#[test]
fn a_bad_solution_similarity_is_refused() {
    let scratch = Scratch::new();
    for (content, parts) in [
        (r#"{"table": {"acc": {"good": 1.5}}}"#, &["'acc' and 'good'", "from 0 to 1"][..]),
        (r#"{"table": {"cheap": {"dear": 0.5}}}"#, &["none of the labels", "'vgood'"]),
        (r#"{"table": {"acc": {"good": 0.5, "good": 1}}}"#, &["bad.json", "twice"]),
        (r#"{"table": {}, "points": [[0, 1]]}"#, &["either"]),
        (r#"{"points": [[0, 2]]}"#, &["from 0 to 1"]),
        (r#"{"points": [[1, 1], [0, 0]]}"#, &["bad.json", "rising"]),
        (r#"{"positions": {"unacc": 0, "acc": 1, "good": 2}, "points": [[0, 1]]}"#, &["'vgood' has none"]),
        (PLATEAU, &["--solution-similarity", "`positions`"]),
        (r#"{"tabel": {}}"#, &["bad.json", "tabel", "looks like"]),
    ] {
        scratch.write("bad.json", content);
        scratch.fails("score @car.csv --solution-similarity bad.json", 1, parts);
    }
    scratch.write("plateau.json", PLATEAU);
    scratch.write("many.csv", (0..257).fold("x,y\n".to_owned(), |rows, y| format!("{rows}{},{y}\n", y % 7)));
    scratch.fails("score many.csv --solution-similarity plateau.json", 1, &["257 distinct values", "256"]);
}

#[test]
fn crosscheck_and_speed_take_solutions() {
    let scratch = Scratch::new();
    let check = &scratch.json("crosscheck @zoo.csv --backend cpu --population 2 --json")[0];
    assert_eq!((&check["comparisons"][1]["cases"], &check["differences"]), (&json!(101), &json!([])));
    scratch.write("cases.csv", "x,y\n1,1\n2,2\n3,3\n4,4\n5,5\n6,6\n7,7\n");
    scratch.write("plateau.json", PLATEAU);
    let call = "speed cases.csv --solution-similarity plateau.json --backend cpu --population 2 --seconds 1 --json";
    assert_eq!(scratch.json(call)[0]["throughput"][0]["cases"], 7);
}
