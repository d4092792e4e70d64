//! What the reader advises works when it is pasted into a shell.

use std::process::{Command, Output};

use regex::Regex;

use crate::support::Scratch;

/// Options that stand without a value. Any other without one is only mentioned.
const FLAGS: [&str; 2] = ["--keep-totals", "--case-sensitive"];

fn run(scratch: &Scratch, arguments: &str) -> (Output, String) {
    let line = format!("'{}' {arguments}", env!("CARGO_BIN_EXE_casebound"));
    let output = Command::new("sh").args(["-c", &line]).current_dir(scratch.path("")).output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr).into_owned();
    (output, said)
}

/// Runs the command with each option that it advises, which must succeed and end that advice.
#[track_caller]
fn follow_all_advice(scratch: &Scratch, command: &str, count: usize) {
    let value = r"'(?:'\\''|[^'])*'|[0-9,]*[0-9]|yes\b|no\b|point|comma|[a-z]+-first|windows-1252|utf-\w+|NA";
    let option = Regex::new(&format!("--[a-z-]+( (?:{value}))?")).unwrap();
    let (_, said) = run(scratch, command);
    let complete = option.captures_iter(&said).filter(|found| found.get(1).is_some() || FLAGS.contains(&&found[0]));
    let remedies: Vec<_> = complete.map(|found| found[0].to_owned()).collect();
    assert_eq!(remedies.len(), count, "{said}");
    for remedy in remedies {
        let (output, now) = run(scratch, &format!("{command} {remedy}"));
        assert!(output.status.success() && !now.contains(&remedy), "{said}\n{remedy}: {now}");
    }
}

#[test]
fn advice_on_cases_works() {
    let scratch = Scratch::new();
    let with_cell = |name: &str, cell: &str| format!("{name},y\n1.5,1\n2.5,2\n\"{cell}\",3\n4.5,5\n").into_bytes();
    let numbered =
        |header: &str, row: fn(usize) -> String| format!("{header}\n{}", (1..30).map(row).collect::<String>());
    let files = [
        (with_cell("x", "lost"), 3),
        (with_cell("x", "none, yet"), 3),
        (with_cell("x", "0,50 kms"), 3),
        (with_cell("x", "-$5 or so"), 3),
        (with_cell("x", "inf"), 1),
        (with_cell("x", &"long ".repeat(20)), 2),
        (with_cell("Ann's size", "don't know"), 3),
        (with_cell("\"size, net\"", "a=b"), 3),
        (with_cell("-x", "7%"), 3),
        ("x,y\n1,2\n\"two\nlines\"\n3,4\n5,7\n".into(), 1),
        ("x,y\n1,2\n2,3,4\n3,4\n5,7\n".into(), 1),
        ("kind,y\na,1\nb,2\na,4\nTotal,7\n".into(), 2),
        ("x;y\n1,234;1\n2,500;2\n3,500;4\n".into(), 2),
        ("x,y\n01/02/2024,1\n02/02/2024,2\n03/02/2024,4\n".into(), 2),
        (b"x,y\nK\xf6ln,1\nBonn,2\nBonn,4\n".to_vec(), 1),
        ("x,y\n1,2\n3,4\n5,7\n".encode_utf16().flat_map(u16::to_le_bytes).collect(), 1),
        (std::fs::read("tests/files/two-sheets.xlsx").unwrap(), 1),
        (",x,y\n0,1,2\n1,3,4\n2,4,7\n".into(), 1),
        ("x,y\nRed,1\nred,2\nNA,4\n".into(), 2),
        ("x,y\n2,1\n3,2\n4+,4\n".into(), 1),
        ("x,y\n3 kg,1\n4 kg,2\n5 kg,4\n".into(), 1),
        ("x,z,y\n1,5,1\n2,3,2\n4,9,4\n".into(), 1),
        ("x,y\n5,0\n3,1\n9,1\n".into(), 1),
        (numbered("order id,n,x,y", |row| format!("c{row},{row},{},{}\n", row % 5, row % 7)).into(), 2),
    ];
    for (bytes, remedies) in files {
        scratch.write("cases", bytes);
        follow_all_advice(&scratch, "train cases --dry-run", remedies);
    }
}

#[test]
fn advice_on_queries_works() {
    let scratch = Scratch::new();
    scratch.write("cases", b"size,town,y\n1,K\xf6ln,a\n2,Bonn,b\n");
    scratch.ok("train cases --encoding windows-1252 -o legacy.json");
    scratch.write("queries", "size,town\n1,Köln\n");
    follow_all_advice(&scratch, "predict legacy.json queries", 1);

    scratch.write("cases", "size,town,y\n1,Köln,a\n2,Bonn,b\n");
    scratch.ok("train cases");
    scratch.write("queries", "Town,Size\nBonn,\"1, or 2\"\n");
    follow_all_advice(&scratch, "predict cases.model.json queries", 2);
}
