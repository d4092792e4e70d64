//! What each release stored still opens, whole. `tests/released/README.md` says how the files were made.

use std::path::Path;

use serde_json::Value;

use crate::support::{Scratch, assert_mentions, generation_of};

const FORMATS: [&str; 2] = ["format-1", "format-2"];

/// Each model, with the file of its queries.
const MODELS: [(&str, &str); 10] = [
    ("ccbi", "numbers-queries.csv"),
    ("ccbi-adapt-log", "numbers-queries.csv"),
    ("ccbi-uncalibrated", "numbers-queries.csv"),
    ("ccbi-held-out", "many-queries.csv"),
    ("weighted", "numbers-queries.csv"),
    ("lid", "classes-queries.csv"),
    ("c-lid", "classes-queries.csv"),
    ("antiunify", "classes-queries.csv"),
    ("committee", "classes-queries.csv"),
    ("nested", "nested-queries.jsonl"),
];

/// Those that format 1 could not hold. They answer `classes-queries.csv`.
const NEW_IN_FORMAT_2: [&str; 3] = ["weighted-classes", "ccbi-classes", "lid-calibrated"];

fn copy(from: &Path, to: &Path) {
    for entry in from.read_dir().unwrap().map(Result::unwrap) {
        let to = to.join(entry.file_name());
        if entry.path().is_dir() {
            std::fs::create_dir_all(&to).unwrap();
            copy(&entry.path(), &to);
        } else {
            std::fs::write(to, std::fs::read(entry.path()).unwrap()).unwrap();
        }
    }
}

/// The files of a format, beside the cases and queries that all formats share.
fn stored(format: &str) -> Scratch {
    let scratch = Scratch::new();
    for folder in ["format-1", format] {
        copy(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released").join(folder), &scratch.path(""));
    }
    scratch
}

/// JSON as other tools write it back: indented, with sorted keys, and with whole numbers that have no point.
fn reformatted(json: &str) -> String {
    fn respell(value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(respell),
            Value::Object(entries) => entries.values_mut().for_each(respell),
            Value::Number(number) if number.is_f64() => {
                let real = number.as_f64().unwrap();
                if real.fract() == 0.0 && real.is_sign_positive() {
                    *value = (real as u64).into();
                }
            }
            _ => {}
        }
    }
    let mut value: Value = serde_json::from_str(json).unwrap();
    value.sort_all_objects();
    respell(&mut value);
    format!("{value:#}")
}

/// Asserts that points and ends differ by a small share of the widths, and that those are alike.
fn assert_nearly_alike(found: &str, expected: &str) {
    let numbers = |csv: &str| -> Vec<Vec<f64>> {
        csv.lines().skip(1).map(|line| line.split(',').take(3).map(|cell| cell.parse().unwrap()).collect()).collect()
    };
    let (found, expected) = (numbers(found), numbers(expected));
    let widths = |rows: &[Vec<f64>]| rows.iter().map(|row| row[2] - row[0]).sum::<f64>();
    let gaps = |cell: usize| {
        found.iter().zip(&expected).map(|(a, b)| (a[cell] - b[cell]).abs()).sum::<f64>() / widths(&expected)
    };
    assert!(gaps(1) < 0.05 && gaps(0) < 0.1 && gaps(2) < 0.1, "{:?}", [0, 1, 2].map(gaps));
    assert!((widths(&found) / widths(&expected) - 1.0).abs() < 0.1);
}

/// What an answer of a classifier says besides its calibration, which the first samples did not have.
fn uncalibrated_cells(answers: &str) -> Vec<Vec<String>> {
    let mut reader = csv::Reader::from_reader(answers.as_bytes());
    let names = reader.headers().unwrap().clone();
    let places = ["class", "support", "against", "class_counts", "explanation"]
        .map(|name| names.iter().position(|own| own == name).unwrap());
    reader.records().map(|row| places.iter().map(|&place| row.as_ref().unwrap()[place].to_owned()).collect()).collect()
}

#[test]
fn each_model_gives_its_answers_however_it_is_formatted_and_not_if_it_is_changed() {
    for format in FORMATS {
        let scratch = stored(format);
        for (name, queries) in MODELS {
            let model = scratch.read(&format!("{name}.model.json"));
            let answers = scratch.read(&format!("{name}.answers.csv"));
            for (json, seed) in [(model.clone(), "\"seed\":"), (reformatted(&model), "\"seed\": ")] {
                scratch.write("model.json", &json);
                let found = scratch.ok(&format!("predict model.json {queries}"));
                if (format, name) == ("format-1", "weighted") {
                    assert_nearly_alike(&found, &answers);
                } else if answers.contains("class_counts") && !answers.contains(",set,") {
                    assert_eq!(uncalibrated_cells(&found), uncalibrated_cells(&answers), "{name}");
                } else {
                    assert_eq!(found, answers, "{name}");
                }
                scratch.write("model.json", json.replacen(seed, &format!("{seed}7"), 1));
                scratch.fails(&format!("predict model.json {queries}"), 1, &["checksum"]);
            }
        }
    }
}

#[test]
fn each_calibrated_classifier_gives_its_answers() {
    let scratch = stored("format-2");
    for name in NEW_IN_FORMAT_2 {
        scratch.write("model.json", reformatted(&scratch.read(&format!("{name}.model.json"))));
        assert_eq!(scratch.ok("predict model.json classes-queries.csv"), scratch.read(&format!("{name}.answers.csv")));
    }
}

#[test]
fn a_model_that_is_saved_again_has_todays_format_and_loses_nothing() {
    let scratch = stored("format-1");
    for (name, queries) in MODELS {
        let old = format!("{name}.model.json");
        casebound::model::Model::read(scratch.path(&old)).unwrap().save(scratch.path("new.json")).unwrap();
        assert!(scratch.read("new.json").starts_with("{\"format\":2,"));
        for command in [format!("explain MODEL {queries} --json"), "inspect MODEL --json".into()] {
            assert!(scratch.ok(&command.replace("MODEL", &old)) == scratch.ok(&command.replace("MODEL", "new.json")));
        }
    }
}

#[test]
fn a_checkpoint_resumes_to_the_model_of_an_unbroken_run() {
    const TRAIN: &str = "train numbers.csv --generations 3000 --uncalibrated";
    for scratch in FORMATS.map(stored) {
        let checkpoint = scratch.read("unfinished.model.json.checkpoint");
        let reached = generation_of(&checkpoint);
        scratch.ok(&format!("train numbers.csv --generations {reached} --uncalibrated -o unbroken.json"));
        for json in [reformatted(&checkpoint), checkpoint] {
            scratch.write("unfinished.model.json.checkpoint", json);
            let resumed = format!("resuming after generation {reached} ");
            scratch.fails(&format!("{TRAIN} -o unfinished.model.json --resume --time-limit 0.000001"), 0, &[&resumed]);
            assert!(scratch.read("unfinished.model.json") == scratch.read("unbroken.json"));
        }
    }
}

#[test]
fn a_checkpoint_of_weighted_carries_on_in_either_format() {
    const TRAIN: &str = "train numbers.csv --method weighted --generations 100 -o weighted-unfinished.model.json";
    let old = stored("format-1");
    old.fails(&format!("{TRAIN} --resume"), 0, &["resuming"]);
    // Only a measure that evolved on all pairs has levels.
    assert_mentions(&old.ok("export weighted-unfinished.model.json --to json"), &["levels"]);

    let new = stored("format-2");
    new.fails(&format!("{TRAIN} --resume"), 0, &["resuming"]);
    let resumed = new.read("weighted-unfinished.model.json");
    new.ok(TRAIN);
    assert!(resumed == new.read("weighted-unfinished.model.json"));
}

#[test]
fn a_checkpoint_that_started_from_a_weighted_model_resumes() {
    const TRAIN: &str = "train numbers.csv --method ccbi --generations 3000 --init weighted.model.json";
    let resume = format!("{TRAIN} -o from-weighted.model.json --resume --time-limit 0.000001");
    let old = stored("format-1");
    old.fails(&resume, 0, &["resuming"]);
    let other = "train numbers.csv --generations 3000 --uncalibrated --init weighted.model.json";
    old.fails(&format!("{other} -o unfinished.model.json --resume"), 1, &["other options"]);
}

#[test]
fn a_checkpoint_of_the_former_default_names_its_method() {
    let scratch = Scratch::new();
    scratch.ok("train @servo.csv --method ccbi --time-limit 0.000001");
    scratch.fails("train @servo.csv --resume", 1, &["from ccbi", "--method ccbi"]);
}

#[test]
fn a_study_keeps_its_rows() {
    let scratch = stored("format-1");
    let before = ["results.csv", "summary.csv"].map(|name| scratch.read(&format!("study/{name}")));
    let output = scratch.run("study study.toml -o study");
    assert_mentions(&String::from_utf8_lossy(&output.stderr), &["Runs to do: 0; done before: 6"]);
    assert_eq!(["results.csv", "summary.csv"].map(|name| scratch.read(&format!("study/{name}"))), before);
}
