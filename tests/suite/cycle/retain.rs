//! `add` and `remove`.

use std::process::Stdio;

use serde_json::Value;

use super::{VALUER, number, rows_of};
use crate::support::{Scratch, assert_mentions};

/// Each query's cases in order, as far as they `count`.
fn ranking(scratch: &Scratch, model: &str, queries: &str, counts: impl Fn(&Value) -> bool) -> Vec<[Value; 3]> {
    let rows = scratch.json(&format!("retrieve {model} {queries} -k 9999 --json"));
    let counted = rows.iter().filter(|row| counts(&row["case"]));
    counted.map(|row| ["query", "case", "similarity"].map(|key| row[key].clone())).collect()
}

fn labels_inside(scratch: &Scratch, model: &str, cases: &str) -> usize {
    let answers = scratch.json(&format!("predict {model} {cases} --keep y --json"));
    let label = |answer: &Value| answer["y"].as_str().unwrap().parse::<f64>().unwrap();
    answers
        .iter()
        .filter(|answer| (number(&answer["lower"])..=number(&answer["upper"])).contains(&label(answer)))
        .count()
}

/// Cases of some days with twenty kinds, whose labels scatter by so much.
fn days(days: std::ops::Range<u64>, scatter: f64) -> String {
    let row = |day: u64| {
        let draw =
            |stream: u64| (xxhash_rust::xxh3::xxh3_64_with_seed(&day.to_le_bytes(), stream) % 1000) as f64 / 1000.0;
        let kind = (draw(1) * 20.0).floor();
        format!("{day},k{kind},{},{:.3}\n", draw(2), 100.0 + kind + 10.0 * draw(2) + scatter * (draw(3) - 0.5))
    };
    format!("day,kind,x,y\n{}", days.map(row).collect::<String>())
}

#[test]
fn new_cases_are_answered_first_and_old_comparables_keep_their_order() {
    let scratch = Scratch::new();
    scratch.write("old.csv", days(0..200, 4.0));
    scratch.write("new.csv", days(200..260, 4.0).replace("k3,", "k-new,"));
    scratch.write("asked.csv", days(300..305, 4.0));
    for method in ["weighted", "ccbi --adapt", "ccbi --uncalibrated"] {
        scratch.ok(&format!("train old.csv --ignore day --generations 2 --method {method}"));
        let report = &scratch.json("add old.model.json new.csv -o more.json --json")[0];
        assert_eq!(report["inside"], labels_inside(&scratch, "old.model.json", "new.csv"), "{method}");
        assert!(report["added"] == 60 && report["cases"] == 260);
        let before = ranking(&scratch, "old.model.json", "asked.csv", |_| true);
        assert!(ranking(&scratch, "more.json", "asked.csv", |case| number(case) <= 201.0) == before);
        let found = scratch.json("retrieve more.json new.csv --json");
        let is_itself =
            |row: &&Value| number(&row["case"]) == number(&row["query"]) + 200.0 && row["similarity"] == 1.0;
        assert_eq!(found.iter().filter(is_itself).count(), 60, "{method}");

        let new: Vec<String> = (202..262).map(|line| line.to_string()).collect();
        scratch.ok(&format!("remove more.json {}", new.join(" ")));
        let [old, again] =
            ["old.model.json", "more.json"].map(|model| scratch.ok(&format!("predict {model} asked.csv")));
        assert_eq!(old, again, "{method}");
    }
}

#[test]
fn what_was_learned_of_a_symbol_outlasts_its_cases() {
    let scratch = Scratch::new();
    scratch.write("old.csv", days(0..300, 1.0));
    scratch.write("asked.csv", days(300..340, 1.0));
    scratch.ok("train old.csv --ignore day");
    let is_gone = |line: &str| ["k0,", "k7,", "k19,"].iter().any(|kind| line.contains(kind));
    let gone: Vec<f64> =
        scratch.read("old.csv").lines().zip(1..).filter(|(line, _)| is_gone(line)).map(|(_, at)| at.into()).collect();
    let names: Vec<String> = gone.iter().map(f64::to_string).collect();
    scratch.ok(&format!("remove old.model.json {} -o less.json", names.join(" ")));
    let left = ranking(&scratch, "old.model.json", "asked.csv", |case| !gone.contains(&number(case)));
    assert!(ranking(&scratch, "less.json", "asked.csv", |_| true) == left);
    let [old, less] =
        ["old.model.json", "less.json"].map(|model| scratch.json(&format!("predict {model} asked.csv --json")));
    assert!(old.iter().zip(&less).all(|(old, less)| (number(&old["point"]) - number(&less["point"])).abs() < 1.0));
}

#[test]
fn the_confidence_follows_a_drift() {
    let scratch = Scratch::new();
    scratch.write("old.csv", days(0..1500, 2.0));
    scratch.write("new.csv", days(1500..1800, 8.0));
    scratch.write("next.csv", days(1800..2000, 8.0));
    let [before, after, unweighted] =
        [("--time day", false), ("--time day", true), ("", true)].map(|(options, adds)| {
            scratch.ok(&format!("train old.csv {options}"));
            if adds {
                assert_mentions(
                    &scratch.ok("add old.model.json new.csv"),
                    &["is due again", "too few for 90%", "times those"],
                );
            }
            labels_inside(&scratch, "old.model.json", "next.csv")
        });
    assert!(before < 100 && unweighted < after && (170..=196).contains(&after), "{before}, {after}, {unweighted}");
}

#[test]
fn old_comparables_are_brought_up_to_the_level_of_the_new() {
    let scratch = Scratch::new();
    let risen = |days: String| {
        let rise = |line: &str| match line.rsplit_once(',').map(|(rest, label)| (rest, label.parse::<f64>())) {
            Some((rest, Ok(label))) => format!("{rest},{}\n", label + 8.0),
            _ => format!("{line}\n"),
        };
        days.lines().map(rise).collect::<String>()
    };
    scratch.write("old.csv", days(0..600, 2.0));
    scratch.write("new.csv", risen(days(600..720, 2.0)));
    scratch.write("next.csv", risen(days(720..750, 2.0)));
    scratch.ok("train old.csv --time day");
    scratch.ok("add old.model.json new.csv");
    for why in scratch.json("explain old.model.json next.csv --keep y -k 31 --json") {
        assert!((number(&why["point"]) - why["kept"]["y"].as_str().unwrap().parse::<f64>().unwrap()).abs() < 3.0);
        let is_old = |case: &&Value| case["id"].as_str().unwrap().parse::<u32>().unwrap() < 600;
        let mut old = why["carriers"].as_array().unwrap().iter().filter(is_old);
        assert!(old.all(|case| (number(&case["adjustments"][0]) - 8.0).abs() < 2.0));
    }
}

#[test]
fn copies_and_known_groups_do_not_calibrate() {
    let scratch = Scratch::new();
    scratch.write("old.csv", days(0..200, 4.0));
    scratch.write("new.csv", days(200..260, 4.0).replace("k3,", "k-new,"));
    let calibrating = || scratch.json("inspect old.model.json --json")[0]["calibration"]["cases"].as_u64().unwrap();
    scratch.ok("train old.csv --ignore day");
    let answers = scratch.ok("predict old.model.json new.csv");
    assert_eq!(scratch.json("add old.model.json old.csv --json")[0]["copies"], 200);
    assert_eq!(scratch.ok("predict old.model.json new.csv"), answers);

    scratch.ok("train old.csv --ignore day --group kind");
    let before = calibrating();
    scratch.ok("add old.model.json new.csv");
    assert_eq!(calibrating() - before, scratch.read("new.csv").matches("k-new").count() as u64);
}

#[test]
fn an_identifier_replaces_its_case_and_a_removed_one_leaves_the_file() {
    let scratch = Scratch::new();
    scratch.ok(VALUER);
    let first = rows_of("valuer/sales.csv", |row| row < 3);
    let cells: Vec<&str> = first.lines().nth(1).unwrap().split(',').collect();
    scratch.write("again.csv", first.replace(cells[1], "1 Other Road"));
    let report = &scratch.json("add sales.model.json again.csv --json")[0];
    assert_eq!(["added", "replaced", "unchanged", "cases"].map(|key| number(&report[key])), [1.0, 1.0, 2.0, 400.0]);
    let has = |text: &str| scratch.read("sales.model.json").contains(&format!("\"{text}\""));
    assert!(has("1 Other Road") && !has(cells[1]));
    scratch.ok(&format!("remove sales.model.json {}", cells[0]));
    assert!(!has("1 Other Road") && !has(cells[0]));

    // A query with a blank has the calibration cases answered again, the retained ones too.
    scratch.ok("add sales.model.json @valuer/new-sales.csv");
    scratch.write(
        "blank.csv",
        "district,area,built,condition,sold\nHarbour,,1980,good,2026-02-01\nHarbour,1500,1980,good,2026-02-01\n",
    );
    let widths: Vec<f64> = scratch
        .json("predict sales.model.json blank.csv --json")
        .iter()
        .map(|one| number(&one["upper"]) - number(&one["lower"]))
        .collect();
    assert!(widths[0] > 1.5 * widths[1], "{widths:?}");
}

#[test]
fn a_change_that_fails_leaves_the_model_as_it_was() {
    let scratch = Scratch::new();
    scratch.ok(VALUER);
    let model = scratch.read("sales.model.json");
    let new = rows_of("valuer/new-sales.csv", |_| true);
    scratch.write("twice.csv", format!("{new}{}\n", new.lines().nth(1).unwrap()));
    scratch.write("nameless.csv", new.replace("parcel", "plot"));
    scratch
        .write("timeless.csv", "parcel,district,area,built,condition,sold,price\nP-1,Harbour,900,1980,good,,$200000\n");
    scratch.write("negative.csv", new.replace("\"$", "\"-$"));
    scratch.fails("add sales.model.json negative.csv", 1, &["negative.csv", "above 0"]);
    scratch.fails("add sales.model.json twice.csv", 1, &["twice.csv", "two of the new cases"]);
    scratch.fails("add sales.model.json nameless.csv", 1, &["'parcel'"]);
    scratch.fails("add sales.model.json timeless.csv", 1, &["P-1", "'sold'"]);
    scratch.fails("add sales.model.json @valuer/subjects.csv", 1, &["'price'"]);
    scratch.fails("add sales.model.json twice.csv -o twice.csv", 1, &["overwrite"]);
    scratch.fails("remove sales.model.json P-9415 P-0", 1, &["'P-0'", "none was removed"]);
    let sales = rows_of("valuer/sales.csv", |_| true);
    let names: Vec<&str> = sales.lines().skip(1).map(|line| line.split(',').next().unwrap()).collect();
    scratch.fails(&format!("remove sales.model.json {}", names.join(" ")), 1, &["too few"]);
    scratch.fails(&format!("remove sales.model.json {}", names[100..].join(" ")), 1, &["to calibrate on"]);
    assert!(scratch.read("sales.model.json") == model);

    // A rolling window takes out all that the first folds learned from.
    scratch.ok(&format!("remove sales.model.json {}", names[..300].join(" ")));
    scratch.write("blank.csv", "district,area,built,condition,sold\nHarbour,,1980,good,2026-02-01\n");
    assert!(number(&scratch.json("predict sales.model.json blank.csv --json")[0]["lower"]) > 0.0);
}

#[test]
fn additions_at_once_lose_no_case() {
    let scratch = Scratch::new();
    scratch.write("old.csv", days(0..500, 4.0));
    scratch.ok("train old.csv --id day");
    (0..6).for_each(|part| scratch.write(&format!("{part}.csv"), days(500 + 10 * part..510 + 10 * part, 4.0)));
    let start = |part| {
        scratch.command(&format!("add old.model.json {part}.csv")).stdout(Stdio::null()).stderr(Stdio::null()).spawn()
    };
    let running: Vec<_> = (0..6).map(start).collect();
    assert!(running.into_iter().all(|child| child.unwrap().wait().unwrap().success()));
    assert_eq!(scratch.json("inspect old.model.json --json")[0]["cases"], 560);
    assert_eq!(std::fs::read_dir(scratch.path("")).unwrap().count(), 8);
}
