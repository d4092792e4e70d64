//! `casebound study`.

use std::collections::BTreeMap;
use std::process::Stdio;

use crate::support::{Scratch, data};

type Row = BTreeMap<String, String>;

const STUDY: &str = r#"
repeats = 3
baselines = ["euclidean", "knn-3"]
split = "40/30"

[settings]
uncalibrated = true
generations = 4
population = 8
error = ["pii", "width"]

[[data]]
path = "servo.csv"
"#;

/// A folder with a study whose paths only work relative to its file.
fn scratch(study: &str) -> Scratch {
    let scratch = Scratch::new();
    std::fs::create_dir(scratch.path("in")).unwrap();
    scratch.write("in/servo.csv", std::fs::read(data("servo.csv")).unwrap());
    scratch.write("in/study.toml", study);
    scratch
}

fn rows(scratch: &Scratch, name: &str) -> Vec<Row> {
    csv::Reader::from_path(scratch.path(name)).unwrap().deserialize().map(Result::unwrap).collect()
}

/// The rows of a folder's results, without what depends on the machine.
fn untimed(scratch: &Scratch, folder: &str) -> Vec<Row> {
    let mut rows = rows(scratch, &format!("{folder}/results.csv"));
    rows.iter_mut().for_each(|row| row.retain(|column, _| !["seconds", "threads", "hardware"].contains(&&**column)));
    rows
}

/// Runs the study, and checks how many runs it found to do.
#[track_caller]
fn run(scratch: &Scratch, options: &str, runs: usize) {
    scratch.fails(&format!("study in/study.toml {options}"), 0, &[&format!("Runs to do: {runs};")]);
}

fn number(row: &Row, column: &str) -> f64 {
    row[column].parse().unwrap()
}

#[test]
fn a_study_agrees_with_its_own_files_and_with_evaluate() {
    let scratch = scratch(STUDY);
    run(&scratch, "-o out", 12);
    let results = rows(&scratch, "out/results.csv");
    let of = |name: &'static str| results.iter().filter(move |row| row["name"] == name);
    assert!(of("pii").zip(of("knn-3")).all(|(one, other)| one["split"] == other["split"]));

    let row = of("width").nth(1).unwrap();
    let answers = rows(&scratch, &format!("out/predictions/{}.csv", row["key"]));
    let holds = |one: &&Row| {
        one["status"] != "empty" && (number(one, "lower")..=number(one, "upper")).contains(&number(one, "label"))
    };
    assert_eq!(answers.iter().filter(holds).count() as f64 / 30.0, number(row, "confidence"));
    let split = rows(&scratch, &format!("out/splits/{}.csv", row["split"]));
    assert!(
        split
            .iter()
            .filter(|case| case["part"] == "test")
            .map(|case| &case["row"])
            .eq(answers.iter().map(|one| &one["row"]))
    );
    let curve = rows(&scratch, &format!("out/curves/{}.csv", row["key"]));
    assert_eq!((curve.len(), &curve[3]["imprecision"]), (4, &row["imprecision"]));

    let options = "--split 40/30 --uncalibrated --generations 4 --population 8 --error width --seed 2 --json";
    let evaluated = scratch.json(&format!("evaluate in/servo.csv {options}")).remove(0);
    assert_eq!(evaluated["methods"][0]["imprecision"]["mean"], number(row, "imprecision"));

    let sum = |name| of(name).map(|row| number(row, "imprecision")).sum::<f64>();
    let summary = rows(&scratch, "out/summary.csv");
    let wanted = |row: &&Row| [&row["name"], &row["baseline"], &row["metric"]] == ["pii", "euclidean", "imprecision"];
    let change = summary.iter().find(wanted).unwrap();
    assert!((number(change, "value") - (sum("pii") / sum("euclidean") - 1.0)).abs() < 1e-12);
    assert!(number(change, "low") < number(change, "value"));
    assert!(scratch.read("out/report.html").contains(&scratch.read("out/figures/curves-1-servo-40.svg")));
}

#[test]
fn a_study_cut_anywhere_resumes_to_the_same_result() {
    let scratch = scratch(STUDY);
    run(&scratch, "-o out --threads 3", 12);
    let (whole, text) = (untimed(&scratch, "out"), scratch.read("out/results.csv"));
    run(&scratch, "-o out", 0);
    assert_eq!(scratch.read("out/results.csv"), text);
    for cut in [text.len() - 1, text.len() - 20, text.len() / 2, 40] {
        scratch.write("out/results.csv", &text[..cut]);
        run(&scratch, "-o out --threads 1", 12 - text[..cut].matches('\n').count().saturating_sub(1));
        assert_eq!(untimed(&scratch, "out"), whole);
    }
}

#[test]
fn a_change_reruns_only_what_it_touches_and_loses_nothing() {
    let scratch = scratch(STUDY);
    run(&scratch, "-o out", 12);
    let first = scratch.read("out/results.csv");
    let changes = [
        ("generations = 4", "generations = 5", 6),
        ("repeats = 3", "repeats = 4", 4),
        ("40/30", "40/31", 12),
        ("uncalibrated = true", "uncalibrated = true\nbins = 7", 9),
        ("[[data]]", "[[data]]\nignore = [\"1\"]", 12),
        ("[[data]]", "[[data]]\nname = \"renamed\"", 0),
    ];
    for (from, to, runs) in changes {
        scratch.write("in/study.toml", STUDY.replace(from, to));
        run(&scratch, "-o out", runs);
    }
    assert!(rows(&scratch, "out/results.csv").iter().all(|row| row["data"] == "renamed"));
    scratch.write("in/study.toml", STUDY);
    let cases = scratch.read("in/servo.csv");
    scratch.write("in/servo.csv", format!("{}1\n", cases.trim_end()));
    run(&scratch, "-o out", 12);
    scratch.write("in/servo.csv", cases);
    run(&scratch, "-o out", 0);
    let again = rows(&scratch, "out/results.csv");
    scratch.write("first.csv", first);
    assert_eq!(again, rows(&scratch, "first.csv"));
}

#[test]
fn shards_make_the_whole_in_one_folder_or_merged_from_several() {
    let scratch = scratch(STUDY);
    run(&scratch, "-o whole", 12);
    let start = |shard| {
        let mut command = scratch.command(&format!("study in/study.toml -o shared --shard {shard}/3"));
        command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
    };
    assert!([1, 2, 3].map(start).iter_mut().all(|child| child.wait().unwrap().success()));
    run(&scratch, "-o one --shard 1/2", 6);
    assert!(scratch.read("one/report.html").contains("not the whole study"));
    run(&scratch, "-o two --shard 2/2", 6);
    run(&scratch, "-o merged --merge one two", 0);
    for folder in ["shared", "merged"] {
        assert_eq!(untimed(&scratch, folder), untimed(&scratch, "whole"));
        assert!(!scratch.read(&format!("{folder}/report.html")).contains("not the whole study"));
        let figure = |folder: &str| scratch.read(&format!("{folder}/figures/curves-1-servo-40.svg"));
        assert_eq!(figure(folder), figure("whole"));
    }
}

#[test]
fn a_failed_run_does_not_stop_the_rest() {
    let scratch = scratch(&STUDY.replace("uncalibrated = true", "confidence = [0.999, 0.8]"));
    scratch.fails("study in/study.toml -o out", 1, &["9 of 21 runs failed", "needs at least 999"]);
    let results = rows(&scratch, "out/results.csv");
    assert_eq!(results.len(), 21);
    assert!(results.iter().all(|row| (row["status"] == "failed") == (row["asked_confidence"] == "0.999")));
    scratch.fails("study in/study.toml -o out", 1, &["Runs to do: 9;"]);
}

#[test]
fn folds_sizes_and_every_kind_of_setting_make_a_grid() {
    let study = r#"
        seeds = [5, 9]
        folds = 2
        sizes = [30, 60]
        baselines = []
        curves = false
        settings = { generations = 2, population = 4 }
        data = [{ path = "servo.csv", name = "=<b>&" }]
        method = [
            { name = "edges", bin-edges = [[0.5], [0.5, 0.9]], max-train = 40, weights-only = true },
            { name = "own", method = "weighted", adapt = [false, true], log-target = true, init = "start.json" },
        ]"#;
    let scratch = scratch(study);
    scratch.write("in/start.json", r#"{"attributes": {"pgain": {"weight": 1}}}"#);
    run(&scratch, "-o out", 16);
    let results = rows(&scratch, "out/results.csv");
    let last: Vec<_> = results[8..].iter().step_by(2).map(|row| [&*row["name"], &row["train"], &row["test"]]).collect();
    assert_eq!(
        last[1..],
        [["edges, bin-edges [0.5,0.9]", "40", "167"], ["own", "60", "167"], ["own, adapt", "60", "167"]]
    );
    assert_eq!(results[0]["data"], "'=<b>&");
    assert!(!scratch.path("out/curves").exists() && !scratch.read("out/report.html").contains("<b>"));
    scratch.write("in/start.json", r#"{"attributes": {"vgain": {"weight": 1}}}"#);
    run(&scratch, "-o out", 8);
}

#[test]
fn a_wrong_study_is_refused_before_any_run() {
    let scratch = scratch(STUDY);
    let hundred = format!("{:?}", (1..=100).collect::<Vec<_>>());
    let absurd = format!("population = {hundred}\nbins = {hundred}");
    let faults = [
        ("repeats = 3", "repeat = 3", &["line 2", "`repeat`", "`repeats`"][..]),
        ("population = 8", "populaton = 8", &["[settings]", "`populaton`", "`population`", "`max-train`"]),
        ("population = 8", "population = \"many\"", &["population", "many"]),
        ("population = 8", "population = []", &["population", "empty"]),
        ("population = 8", "population = [8, 8]", &["two methods"]),
        ("population = 8", "seed = 8", &["top of the file"]),
        ("population = 8", &absurd, &["limit"]),
        ("repeats = 3", "repeats = 90000", &["360000 runs"]),
        ("repeats = 3", "repeats = 0", &["at least one repeat"]),
        ("repeats = 3", "loo = true", &["exclude"]),
        ("repeats = 3", "sizes = [500]", &["[[data]] 1", "137"]),
        ("repeats = 3", "task = \"ranking\"", &["ranking"]),
        ("knn-3", "forest", &["forest", "uniform"]),
        ("[[data]]", "[[data]]\nsize = 3", &["[[data]] 1", "`size`", "`sizes`"]),
        ("servo.csv", "none.csv", &["none.csv"]),
        ("[[data]]", "[data]", &["double brackets"]),
    ];
    for (from, to, parts) in faults {
        scratch.write("in/study.toml", STUDY.replace(from, to));
        scratch.fails("study in/study.toml -o out", 1, parts);
    }
    assert!(!scratch.path("out").exists());

    scratch.write("in/study.toml", STUDY);
    scratch.fails("study in/study.toml -o out --shard 0/2", 2, &["from 1"]);
    scratch.write("in/results.csv", "my,own\n1,2\n");
    scratch.fails("study in/study.toml -o in", 1, &["no study wrote"]);
    assert_eq!(scratch.read("in/results.csv"), "my,own\n1,2\n");
    scratch.write("in/results.csv", "format,key,new\n2,abc,1\n");
    scratch.fails("study in/study.toml -o in", 1, &["format 2"]);
}

#[test]
fn the_shipped_studies_are_valid() {
    for (name, runs) in [("table1", 600), ("servo", 680), ("scaling", 216)] {
        let scratch = Scratch::new();
        let command = format!("study @../benches/studies/{name}.toml -o out --report-only --json");
        assert_eq!(scratch.json(&command)[0]["missing"], runs);
    }
}
