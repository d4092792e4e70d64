//! Input and output as the binary's users meet them.

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::time::Duration;

use crate::support::{Scratch, assert_mentions, data};

const QUICK: &str = "--generations 2 --population 4";

fn servo() -> String {
    std::fs::read_to_string(data("servo.csv")).unwrap()
}

/// A folder with `clean.csv` and its model, `clean.model.json`.
fn trained() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("clean.csv", servo());
    scratch.ok(&format!("train clean.csv {QUICK}"));
    scratch
}

#[test]
fn every_dialect_gives_the_same_scores_and_answers() {
    let (scratch, clean) = (trained(), servo());
    let (scores, answers) = (scratch.ok("score clean.csv --json"), scratch.ok("predict clean.model.json clean.csv"));
    let body = clean.split_once('\n').unwrap().1;
    let german =
        format!("\u{feff}Messwerte\r\n\r\n{}", clean.replace(',', ";").replace('.', ",").replace('\n', "\r\n"));
    let arff = "@relation servo\n@attribute motor {A,B,C,D,E}\n@attribute screw string\n@attribute pgain real\n\
        @attribute vgain integer\n@attribute rise_time numeric\n@data\n";
    for (name, bytes) in [
        ("german.csv", german.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("servo.data", body.replace(',', "   ").into_bytes()),
        ("servo.arff", format!("{arff}{body}").into_bytes()),
    ] {
        scratch.write(name, bytes);
        assert_eq!(scratch.ok(&format!("score {name} --json")), scores, "{name}");
        assert_eq!(scratch.ok(&format!("predict clean.model.json {name}")), answers, "{name}");
        scratch.ok(&format!("train {name} {QUICK} -o other.json"));
        assert_eq!(scratch.ok(&format!("predict other.json {name}")), answers, "{name}");

        let piped = scratch.command("score - --json").stdin(File::open(scratch.path(name)).unwrap()).output().unwrap();
        assert_eq!(String::from_utf8(piped.stdout).unwrap(), scores, "{name}");
    }
}

#[test]
fn a_dry_run_shows_every_problem_and_the_named_options_settle_them() {
    let scratch = Scratch::new();
    let rows = "1,01/02/2024,5\nlost,02/02/2024,inf\n3,03/02/2024\n4,04/02/2024,7\n6,05/02/2024,9\nTotal,,21\n";
    scratch.write("messy.csv", format!("size,day,price\n{rows}"));
    let problems =
        ["--missing 'lost'", "--missing 'inf'", "--skip 4", "--date-order", "--skip 7", "did you mean 'size'?"];
    scratch.fails("train messy.csv --dry-run --ignore sise", 1, &problems);
    let settled = scratch.ok("train messy.csv --dry-run --missing lost,inf --skip 4,7 --date-order day-first");
    assert_mentions(&settled, &["3 cases", "1 to 6", "2024-02-01 to 2024-02-05", "target"]);
    assert!(!scratch.path("messy.model.json").exists());
    scratch.write("constant.csv", "x,y\n1,5\n2,5\n");
    scratch.fails("train constant.csv --dry-run", 1, &["constant.csv", "the same in every case"]);
}

#[test]
fn no_output_replaces_an_input_or_a_good_file() {
    let scratch = trained();
    scratch.fails("train clean.csv -o ./clean.csv", 1, &["overwrite"]);
    scratch.fails("predict clean.model.json clean.csv -o clean.model.json", 1, &["overwrite"]);
    scratch.fails("similarity clean.csv -o clean.csv", 1, &["overwrite"]);
    assert_eq!(scratch.read("clean.csv"), servo());

    scratch.write("answers.csv", "earlier answers");
    scratch.write("late.csv", format!("motor,screw,pgain,vgain\n{}A,B,oops,1\n", "A,B,3,1\n".repeat(5000)));
    scratch.fails("predict clean.model.json late.csv -o answers.csv", 1, &["late.csv: line 5002, column 'pgain'"]);
    assert_eq!(scratch.read("answers.csv"), "earlier answers");
}

#[test]
fn users_text_is_neither_a_formula_nor_a_terminal_command() {
    let scratch = Scratch::new();
    scratch.write("odd.csv", servo().replace("motor", "=mo\x1b[2Jtor").replace("E,", "\x1b[31mE,"));
    for command in [
        format!("train odd.csv {QUICK}"),
        "train odd.csv --dry-run".into(),
        "explain odd.model.json odd.csv --row 1".into(),
    ] {
        let output = scratch.run(&command);
        assert!(output.status.success() && ![output.stdout, output.stderr].concat().contains(&0x1b), "{command}");
    }
    scratch.write("q.csv", "=mo\x1b[2Jtor,screw,pgain,vgain,@tag,delta\nnew,A,3,1,=1+1,-2.5\n");
    let answers = scratch.ok("predict odd.model.json q.csv --id 5 --keep delta");
    assert_mentions(&answers, &["'@tag,delta,", "\n'=1+1,-2.5,", ",'=mo"]);
}

#[test]
fn a_pipe_is_answered_line_by_line() {
    let scratch = trained();
    let mut command = scratch.command("predict clean.model.json -");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut queries, output) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()));
    let (sender, answers) = std::sync::mpsc::channel();
    std::thread::spawn(move || output.lines().try_for_each(|line| sender.send(line.unwrap())));

    let expected = scratch.ok("predict clean.model.json clean.csv");
    for (row, (query, answer)) in servo().lines().zip(expected.lines()).take(4).enumerate() {
        write!(queries, "{query}\r\n").unwrap();
        assert_eq!(answers.recv_timeout(Duration::from_secs(60)).as_deref(), Ok(answer), "line {row}");
    }
    drop(queries);
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_target_of_two_numbers_is_classes_unless_the_options_are_for_numbers() {
    let scratch = Scratch::new();
    scratch.write("sold.csv", format!("x,sold\n{}", (0..40).map(|x| format!("{x},{}\n", x / 20)).collect::<String>()));
    for (options, column) in [("", "class"), ("--numeric sold", "lower"), ("--adapt", "lower")] {
        scratch.ok(&format!("train sold.csv {options}"));
        assert!(scratch.ok("predict sold.model.json sold.csv").starts_with(column), "{options}");
    }
    assert_mentions(&scratch.ok("evaluate sold.csv"), &["Accuracy"]);
    for (keys, task) in [("", "classification"), ("numeric = ['sold']", "regression")] {
        scratch.write("study.toml", format!("[[data]]\npath = 'sold.csv'\n{keys}\n"));
        scratch.ok(&format!("study study.toml -o {task}"));
        assert_mentions(&scratch.read(&format!("{task}/results.csv")), &[task]);
    }
}
