//! `--group`, `--time` and `--calibrate-by` in every command that takes them.

use crate::support::{Scratch, assert_mentions};

/// Patients with four visits each, in two clinics.
fn visits() -> Scratch {
    let scratch = Scratch::new();
    let row = |row: usize| {
        let (patient, dose) = (row / 4, row * 37 % 23);
        let clinic = ["north", "<b>south</b>"][patient % 2];
        format!("p{patient},2024-{:02}-{:02},{clinic},{dose},{}\n", 1 + row / 20, 1 + row % 20, dose + patient * 7 % 11)
    };
    scratch.write("visits.csv", format!("patient,day,clinic,dose,level\n{}", (0..200).map(row).collect::<String>()));
    scratch.write("new.csv", "day,clinic,dose\n2024-11-01,north,5\n2023-11-01,north,5\n");
    scratch
}

#[test]
fn a_model_remembers_all_three_and_shows_where_its_promise_holds() {
    let scratch = visits();
    let summary = scratch.ok("train visits.csv --group patient --time day --calibrate-by clinic");
    assert_mentions(&summary, &["a new patient", "a later day", "each clinic"]);
    let answers = scratch.json("predict visits.model.json new.csv --json");
    assert_eq!([&answers[0]["outside"], &answers[1]["outside"]], ["", "day"]);
    assert_mentions(&scratch.ok("inspect visits.model.json"), &["By day", "By clinic", "north"]);
    scratch.ok("inspect visits.model.json -o page.html");
    assert_mentions(&scratch.read("page.html"), &["&lt;b&gt;south"]);
}

#[test]
fn evaluate_and_a_study_make_the_same_splits_for_each_option() {
    let scratch = visits();
    for (option, key, words) in [
        ("--group patient", "group = 'patient'", "in whole groups"),
        ("--time day", "time = 'day'", "By day"),
        ("--calibrate-by clinic", "calibrate-by = 'clinic'", "By clinic"),
    ] {
        let command = format!("evaluate visits.csv --folds 3 --no-baselines {option}");
        assert_mentions(&scratch.ok(&format!("{command} -o answers.csv")), &[words]);
        scratch.write(
            "study.toml",
            format!("folds = 3\nbaselines = []\n[[data]]\npath = 'visits.csv'\n[settings]\n{key}"),
        );
        scratch.ok("study study.toml -o study");
        let results = scratch.read("study/results.csv");
        let run = results.lines().nth(1).unwrap().split(',').nth(1).unwrap();
        assert_eq!(scratch.read(&format!("study/predictions/{run}.csv")), scratch.read("answers.csv"));
    }
    assert_mentions(&scratch.ok("evaluate visits.csv --target clinic --group patient"), &["in whole groups"]);
}

#[test]
fn a_column_that_cannot_serve_is_refused() {
    let scratch = visits();
    scratch.write("blank.csv", scratch.read("visits.csv").replace("2024-01-02", ""));
    for (arguments, words) in [
        ("visits.csv --group patent", "patient"),
        ("visits.csv --group level --target level", "is the target"),
        ("visits.csv --time clinic", "dates or numbers"),
        ("blank.csv --time day", "line 3"),
        ("visits.csv --calibrate-by day", "few symbols"),
        ("visits.csv --group clinic --calibrate-by clinic", "no attribute"),
    ] {
        for command in ["train", "evaluate"] {
            scratch.fails(&format!("{command} {arguments}"), 1, &[words]);
        }
    }
    scratch.fails("train visits.csv --calibrate-by clinic --uncalibrated", 2, &["--calibrate-by"]);
}
