//! An option works or is refused, in the same way wherever it is given.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::support::{Scratch, assert_mentions, data};

#[test]
fn the_command_line_and_a_study_refuse_the_same_settings_each_in_its_own_words() {
    let scratch = Scratch::new();
    for (task, file, options, keys, parts) in [
        (
            "classification",
            "iris.csv",
            "--method lid --agents 9",
            "method = 'lid'\nagents = 9",
            ["--agents: ", "`agents`: "],
        ),
        (
            "classification",
            "iris.csv",
            "--reuse majority --vote plain",
            "reuse = 'majority'\nvote = 'plain'",
            ["--method committee", "`method = \"committee\"`"],
        ),
        (
            "regression",
            "servo.csv",
            "--method weighted --bins 9",
            "method = 'weighted'\nbins = 9",
            ["--method ccbi", "`method = \"ccbi\"`"],
        ),
        ("regression", "servo.csv", "--error weighted-loo", "error = 'weighted-loo'", ["weighted-loo"; 2]),
        (
            "regression",
            "servo.csv",
            "--uncalibrated --confidence 0.8",
            "uncalibrated = true\nconfidence = 0.8",
            ["--confidence", "`confidence`"],
        ),
    ] {
        scratch.fails(&format!("train @{file} {options}"), 2, &parts[..1]);
        scratch.fails(&format!("evaluate @{file} {options}"), 2, &parts[..1]);
        scratch.write("study.toml", format!("task = '{task}'\n[[data]]\npath = '{}'\n[settings]\n{keys}", data(file)));
        scratch.fails("study study.toml -o out", 1, &parts[1..]);
    }
}

#[test]
fn an_option_of_one_method_selects_it() {
    let scratch = Scratch::new();
    for (options, method) in
        [("--agents 3", "committee"), ("--conditions equal", "lid"), ("--reuse lid-first", "c-lid")]
    {
        assert_eq!(scratch.json(&format!("train @iris.csv {options} --json"))[0]["method"], method);
    }
    for (options, method) in [
        ("--adapt --log-target", "weighted"),
        ("--error pci-loo", "ccbi"),
        ("--bins 9", "ccbi"),
        ("--bin-edges 0.5", "ccbi"),
        ("--uncalibrated", "ccbi"),
    ] {
        assert_eq!(scratch.json(&format!("train @servo.csv {options} --generations 1 --json"))[0]["method"], method);
    }
}

#[test]
fn what_a_command_would_drop_is_refused() {
    let scratch = Scratch::new();
    scratch.ok("train @iris.csv --method lid -o model.json");
    for (command, status, part) in [
        ("explain model.json @iris.csv -o why.csv", 2, ".html"),
        ("predict model.json @iris.csv -o answers.xlsx", 2, ".csv"),
        ("inspect model.json -o report.json", 2, ".html"),
        ("evaluate @iris.csv -o answers.json", 2, ".csv"),
        ("similarity @iris.csv -o matrix.json", 2, ".npy"),
        ("predict model.json @iris.csv --backend gpu", 1, "only on the CPU"),
        ("evaluate @iris.csv --method lid --backend reference", 1, "only on the CPU"),
        ("train @iris.csv --method lid --backend gpu", 2, "only on the CPU"),
        ("train @iris.csv --method lid --time-limit 5", 2, "--time-limit"),
        ("train @servo.csv --resume -o -", 2, "--resume"),
        ("train @servo.csv --dry-run --json", 2, "--json"),
        ("train @parcels.jsonl --separator tab", 1, "--separator"),
        ("score @servo.csv --backend cpu --adapter any", 2, "--adapter"),
        ("crosscheck @servo.csv --measures uniform --population 3", 2, "--population"),
        ("speed --target y", 2, "no file"),
    ] {
        scratch.fails(command, status, &[part]);
    }
}

#[test]
fn kept_columns_and_the_name_of_an_output_are_heeded() {
    let scratch = Scratch::new();
    scratch.ok("train @iris.csv -o model.json");
    let command = "explain model.json @iris.csv --row 51 --keep class";
    assert_eq!(scratch.json(&format!("{command} --json"))[0]["kept"]["class"], "Iris-versicolor");
    assert_mentions(&scratch.ok(command), &["Query 51 (line 52, class Iris-versicolor)"]);
    scratch.ok("predict model.json @iris.csv -o answers.jsonl");
    assert_eq!(scratch.read("answers.jsonl"), scratch.ok("predict model.json @iris.csv --json"));
}

#[test]
fn a_pipe_that_closes_during_the_answers_of_an_evaluation_is_no_failure() {
    let scratch = Scratch::new();
    let mut command = scratch.command("evaluate @car.csv --method lid --repeats 5 --no-baselines -o -");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let header = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    assert!(header.starts_with("seed,fold") && child.wait().unwrap().success());
}
