//! `casebound evaluate`.

use serde_json::Value;

use crate::support::{Scratch, data};

const QUICK: &str = "--generations 3 --population 8";

fn method<'a>(result: &'a Value, name: &str) -> &'a Value {
    result["methods"].as_array().unwrap().iter().find(|method| method["name"] == name).unwrap()
}

#[track_caller]
fn assert_mean(method: &Value, metric: &str, expected: f64) {
    let found = method[metric]["mean"].as_f64().unwrap();
    assert!((found - expected).abs() < 1e-9, "{metric}: {found} is not {expected}");
}

#[test]
fn metrics_are_those_worked_out_by_hand() {
    // With two bins the radii are 10 for far pairs and 1 for near ones. The query at 0.5 gets [0, 1], that at 9.5
    // gets [9, 10], and that at 5.1 is near both 1 and 9, whose labels contradict each other.
    let scratch = Scratch::new();
    scratch.write("train.csv", "x,y\n0,0\n1,1\n9,9\n10,10\n");
    scratch.write("test.csv", "x,y\n0.5,0.25\n9.5,12\n5.1,5\n");
    let result = scratch.json("evaluate train.csv --test test.csv --uncalibrated --bins 2 --generations 0 --json");
    let euclidean = method(&result[0], "euclidean");
    assert_mean(euclidean, "confidence", 1.0 / 3.0);
    assert_mean(euclidean, "empty", 1.0 / 3.0);
    assert_mean(euclidean, "imprecision", 1.0);
    assert_mean(euclidean, "point_error", (0.25 + 2.5) / 2.0);
    assert_mean(euclidean, "interval_score", (1.0 + 41.0) / 2.0);
    assert_mean(method(&result[0], "knn-1"), "point_error", (0.25 + 3.0 + 4.0) / 3.0);
    assert_mean(method(&result[0], "knn-2"), "point_error", (0.25 + 2.5 + 0.0) / 3.0);
    assert_mean(method(&result[0], "knn-9"), "point_error", (4.75 + 7.0 + 0.0) / 3.0);
    assert!(method(&result[0], "knn-1").get("confidence").is_none());
}

/// The given cells of each row of a CSV text, without its header.
fn columns(text: &str, wanted: [&str; 3]) -> Vec<[String; 3]> {
    let mut rows = text.lines().map(|line| line.split(',').collect::<Vec<_>>());
    let header = rows.next().unwrap();
    let places = wanted.map(|name| header.iter().position(|&column| column == name).unwrap());
    rows.map(|row| places.map(|place| row[place].to_owned())).collect()
}

#[test]
fn nothing_from_a_test_case_reaches_training() {
    let scratch = Scratch::new();
    let servo = std::fs::read_to_string(data("servo.csv")).unwrap();
    let mut lines: Vec<&str> = servo.lines().collect();
    scratch.write("cases.csv", &servo);
    scratch.ok("evaluate cases.csv --split 60/20 --generations 0 --no-baselines -o answers.csv");
    let tested = columns(&scratch.read("answers.csv"), ["row", "id", "label"]);
    let tested: Vec<usize> = tested.iter().map(|[row, ..]| row.parse().unwrap()).collect();
    // A test case with new symbols, and numbers and a label far outside the others' range.
    lines[tested[0]] = "Y,Z,900,-700,5000";
    scratch.write("changed.csv", lines.join("\n"));

    for options in ["--uncalibrated", "--adapt", "--method weighted", "--init euclidean --generations 0"] {
        let quick = if options.contains("generations") { "" } else { QUICK };
        let [before, after] = ["cases", "changed"].map(|file| {
            scratch.ok(&format!("evaluate {file}.csv --split 60/20 {quick} {options} --no-baselines -o answers.csv"));
            columns(&scratch.read("answers.csv"), ["lower", "point", "upper"])
        });
        assert_eq!(before[1..], after[1..], "{options}");
        assert_ne!(before[0], after[0], "{options}");
    }
}

#[test]
fn a_test_file_gets_the_answers_of_train_and_predict() {
    let scratch = Scratch::new();
    let cases = std::fs::read_to_string(data("auto-mpg.csv")).unwrap();
    let lines: Vec<&str> = cases.lines().collect();
    scratch.write("old.csv", lines[..120].join("\n"));
    scratch.write("new.csv", [&lines[..1], &lines[350..]].concat().join("\n"));
    let options = format!("{QUICK} --seed 7 --confidence 0.8 --log-target");
    scratch.ok(&format!("evaluate old.csv --test new.csv {options} --no-baselines -o answers.csv"));
    scratch.ok(&format!("train old.csv {options} -o model.json"));
    let ends = ["lower", "point", "upper"];
    assert_eq!(columns(&scratch.read("answers.csv"), ends), columns(&scratch.ok("predict model.json new.csv"), ends));
}

#[test]
fn the_result_does_not_depend_on_the_threads() {
    let scratch = Scratch::new();
    let [one, three] = [1, 3].map(|threads| {
        let command = format!("evaluate @servo.csv --folds 3 --repeats 2 {QUICK} --threads {threads} --json");
        let mut result = scratch.json(&command).remove(0);
        result["methods"].as_array_mut().unwrap().iter_mut().for_each(|method| method["seconds"] = Value::Null);
        result
    });
    assert_eq!(one, three);
    assert_eq!(one["methods"].as_array().unwrap().len(), 12);
    assert_eq!(method(&one, "weighted")["imprecision"]["splits"].as_array().unwrap().len(), 6);
}

#[test]
fn impossible_splits_are_refused() {
    let scratch = Scratch::new();
    scratch.fails("evaluate @servo.csv --split 200/1000", 1, &["servo.csv", "167", "0.8/0.2"]);
    scratch.fails("evaluate @servo.csv --split 0.9/0.3", 2, &["more than all"]);
    scratch.fails("evaluate @servo.csv --folds 500", 1, &["500 folds"]);
    scratch.fails("evaluate @servo.csv --folds 5 --loo", 2, &["--loo"]);
    scratch.fails("evaluate @servo.csv --split 5/5", 1, &["5 training cases", "needs at least 9"]);
    scratch.fails("evaluate @abalone.csv --loo --repeats 1000", 1, &["limits"]);
    scratch.write("cases.csv", "x,y\n1,2\n");
    scratch.fails("evaluate cases.csv -o cases.csv", 1, &["overwrite"]);
}
