//! CCBI under a solution similarity, from the command line.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::support::{Scratch, assert_mentions, data};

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

/// With no search, a case that is asked again must get the set that `score` gives it.
#[test]
fn an_uncalibrated_model_gives_the_credible_sets_of_the_definition() {
    let scratch = Scratch::new();
    scratch.write("plateau.json", r#"{"points": [[-30, 0], [-1, 1], [2, 1], [20, 0]]}"#);
    let options = "--solution-similarity plateau.json --bins 40";
    scratch.ok(&format!("train @liver.csv {options} --uncalibrated --generations 0 -o model.json"));
    let scored = scratch.json(&format!("score @liver.csv {options} --measures model.json --per-case --json")).remove(0);
    let sorted = |set: &Value| set.as_array().unwrap().iter().map(Value::to_string).collect::<BTreeSet<_>>();
    let expected: Vec<_> = scored["cases"].as_array().unwrap().iter().map(|case| sorted(&case["set"])).collect();
    let found: Vec<_> =
        scratch.json("predict model.json @liver.csv --json").iter().map(|one| sorted(&one["set"])).collect();
    assert_eq!(found, expected);
    assert!(found.iter().any(|set| (2..16).contains(&set.len())));
    scratch.fails("predict model.json @liver.csv --confidence 0.8", 1, &["uncalibrated"]);

    scratch.write(
        "query.csv",
        std::fs::read_to_string(data("liver.csv")).unwrap().split_inclusive('\n').take(2).collect::<String>(),
    );
    let why = scratch.json("explain model.json query.csv --json").remove(0);
    let exclusions = why["exclusions"].as_array().unwrap();
    assert_eq!(exclusions.len() + found[0].len(), 16);
    for one in exclusions {
        assert!(one["solution_similarity"].as_f64() < one["profile"].as_f64() && one["excluding_cases"] != 0, "{one}");
    }
}

#[test]
fn a_set_is_empty_where_cases_contradict_each_other() {
    let scratch = Scratch::new();
    scratch.write("cases.csv", "x,y\n0,a\n1,a\n9,b\n10,b\n");
    scratch.write("queries.csv", "x\n0.5\n5\n");
    scratch.ok("train cases.csv --uncalibrated --bins 2 --generations 0 -o model.json");
    let answers = scratch.json("predict model.json queries.csv --json");
    assert_eq!(
        (&answers[0]["set"], &answers[1]["set"], &answers[1]["status"]),
        (&json!(["a"]), &json!([]), &json!("empty"))
    );
    assert_mentions(
        &scratch.ok("explain model.json queries.csv"),
        &["credible set is a", "no pair this similar", "is empty"],
    );
    assert_mentions(&scratch.ok("inspect model.json"), &["none is promised"]);

    // A retained case that is like both kinds opens the profile, and taking it out closes it again.
    scratch.write("more.csv", "x,y\n5,c\n");
    scratch.ok("add model.json more.csv -o more.json");
    assert_eq!(scratch.json("predict more.json queries.csv --json")[1]["set"].as_array().unwrap().len(), 3);
    scratch.ok("remove more.json 6 -o again.json");
    assert_eq!(scratch.json("predict again.json queries.csv --json"), answers);
}

#[test]
fn calibrated_sets_hold_their_confidence_and_a_search_lowers_the_error() {
    let scratch = Scratch::new();
    let call = "evaluate @car.csv --solution-similarity @car-solutions.json --split 300/1000 --generations 8 --json";
    let methods = scratch.json(call).remove(0)["methods"].take();
    let mean = |method: usize, metric: &str| methods[method][metric]["mean"].as_f64().unwrap();
    assert_eq!((&methods[0]["name"], &methods[2]["name"]), (&json!("ccbi"), &json!("uniform")));
    assert!(mean(0, "confidence") > 0.86 && mean(0, "empty") == 0.0 && mean(0, "set_size") < 2.0, "{}", methods[0]);
    assert!(mean(0, "precise") > 0.0 && mean(0, "precise") <= mean(0, "accuracy"), "{}", methods[0]);

    scratch.ok("train @zoo.csv --error pii --generations 10 --uncalibrated -o model.json");
    let pii = |measure: &str| scratch.json(&format!("score @zoo.csv --measures {measure} --json"))[0]["pii"].as_u64();
    assert!(pii("model.json") < pii("uniform"));
}

#[test]
fn a_calibrated_model_keeps_its_starting_measure_unless_held_out_cases_favour_the_search() {
    let scratch = Scratch::new();
    let row = |case: usize| {
        format!("{},{},{},{}\n", case % 50, case * 37 % 41, case * 17 % 43, ["low", "high"][case % 50 / 25])
    };
    scratch.write("easy.csv", format!("x,noise,more,y\n{}", (0..150).map(row).collect::<String>()));
    for (data, is_kept) in [("easy.csv --generations 15", false), ("@soybean.csv --generations 2", true)] {
        let summary = scratch.json(&format!("train {data} --method ccbi --population 12 --json"));
        assert_eq!(summary[0]["kept_start"], is_kept, "{data}");
    }
}

#[test]
fn a_study_takes_a_solution_similarity_for_each_data_set() {
    let scratch = Scratch::new();
    let set =
        |name: &str, file: &str, key: &str| format!("[[data]]\nname = {name:?}\npath = {:?}\n{key}\n", data(file));
    let study = [
        "split = \"100/100\"\nbaselines = []\n[settings]\nuncalibrated = true\ngenerations = 0\n".to_owned(),
        set("plain", "liver.csv", ""),
        set("all alike", "liver.csv", "solution-similarity = { points = [[0, 1]] }"),
    ];
    scratch.write("study.toml", study.concat());
    scratch.ok("study study.toml -o results");
    let results = scratch.read("results/results.csv");
    let mut rows = csv::Reader::from_reader(results.as_bytes()).into_deserialize::<BTreeMap<String, String>>();
    let mut precise = || rows.next().unwrap().unwrap()["precise"].parse::<f64>().unwrap();
    assert!(precise() < 0.2 && precise() > 0.9);
}

#[test]
fn options_that_do_not_go_with_solutions_are_refused() {
    let scratch = Scratch::new();
    scratch.write("plateau.json", PLATEAU);
    let train = "train @liver.csv --solution-similarity plateau.json";
    scratch.fails(&format!("{train} --method weighted"), 2, &["--solution-similarity", "--method ccbi"]);
    scratch.fails(&format!("{train} --adapt"), 2, &["are classes"]);
    scratch.fails(&format!("{train} -o plateau.json"), 1, &["plateau.json"]);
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
