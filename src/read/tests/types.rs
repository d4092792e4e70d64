//! Odd cells, and the options that settle a column's type.

use super::formats::file;
use super::queries::ask;
use super::reading::{assert_mentions, cells, column, options, read, read_with, refusal, refusal_with, with_column};
use crate::cases::{LabelKind, ReadOptions};
use crate::read::missing_words;

#[test]
fn an_odd_cell_changes_no_other() {
    let cases = read(file("one-odd-cell.csv"));
    assert_eq!(cases.target.contents(), "21250 to 60250");
    assert_eq!(cells(&cases.attributes.columns()[0].select(&[6, 7, 8])), "16500 0 18500");
    assert_eq!(cells(&read(file("lakh.csv")).target.select(&[0, 9])), "125000 1025000");

    let text = String::from_utf8(file("one-odd-cell.csv")).unwrap();
    for odd in ["\"0,500 kms", "\"12,50 kms"] {
        let text = text.replace("\"0,000 kms", odd);
        assert_mentions(&refusal(&text), &["line 9, column 'km'"]);
        assert_eq!(read_with(&text, &options(r#"{"numeric": ["km"]}"#)).cases.target, cases.target);
        for separator in [";", "\t"] {
            let text = text.replace(",\"", "\t\"").replace("\",", "\"\t").replace(",P", "\tP").replace(",D", "\tD");
            let text = text.replacen(',', "\t", 3).replace('\t', separator);
            assert_mentions(&refusal(text), &["column 'price'", "`decimal"]);
        }
    }
    assert_eq!(read(text.replace("kms\",2,", "kms\",2.5,").replacen("2.5", "2", 5)).target, cases.target);
    assert_eq!(read(text.replacen("kms\",2,", "kms\",\"2,5\",", 1)).target, cases.target);
    assert_eq!(cells(&read("x,y\n\"0,5\",\"1,234\"\n\"1,5\",\"2,500\"\n").target), "1.234 2.5");
}

#[test]
fn grades_and_open_ends_are_symbols() {
    assert!(cells(&read(file("grades.csv")).attributes.columns()[0]).starts_with("'2+' '2' '2-' '1+'"));
    assert!(cells(&read(file("doors.csv")).attributes.columns()[0]).starts_with("'2' '3' '4' '4+'"));
    assert_eq!(column(&["2", "2-", "1"], ','), "'2' '2-' '1'");
    assert_eq!(column(&["8", "9", "10+"], ','), "'8' '9' '10+'");
    assert_eq!(column(&["25", "2-", "+3"], ','), "25 -2 3");
}

#[test]
fn dates_with_points_follow_a_given_order() {
    let days = |json| read_with(file("dates-with-points.csv"), &options(json)).cases;
    assert_eq!(cells(&days("{}").attributes.columns()[0]), "2024-02-01 2024-03-01 2024-04-01");
    let month_first = days(r#"{"dialect": {"date-order": "month-first"}}"#);
    assert_eq!(cells(&month_first.attributes.columns()[0]), "2024-01-02 2024-01-03 2024-01-04");
    assert_eq!(ask(&month_first, "day\n01.05.2024\n"), "2024-01-05");
}

#[test]
fn years_of_two_digits_form_one_run() {
    let births = read(file("birth-years.csv"));
    assert_eq!(cells(&births.attributes.columns()[0]), "1955-01-31 1968-02-15 1970-03-20 1999-04-21");
    assert_eq!(ask(&births, "born\n1/31/40\n1/31/05\n"), "1940-01-31 2005-01-31");
    assert_eq!(column(&["1/31/45", "1/31/62"], ','), "1945-01-31 1962-01-31");
    assert_eq!(column(&["1/31/99", "2/29/00", "1/31/30"], ','), "1999-01-31 2000-02-29 2030-01-31");
    assert_eq!(column(&["1/31/25", "1/31/55"], ','), "2025-01-31 2055-01-31");
}

#[test]
fn a_numeric_column_loses_what_is_no_number() {
    let text = with_column(&["1056", "1133 - 1384", "2100 - 2850", "inf", "about 900", "1200"], ',');
    let reading = read_with(&text, &options(r#"{"numeric": ["x"]}"#));
    assert_eq!(cells(&reading.cases.attributes.columns()[0]), "1056 _ _ _ _ 1200");
    assert_mentions(&reading.notes.concat(), &["'1133 - 1384'", "4 cells"]);
    let stored = serde_json::from_str(&serde_json::to_string(&reading.cases).unwrap()).unwrap();
    assert_eq!(ask(&stored, "x\n5 - 6\n7\n"), "_ 7");
    assert_eq!(cells(&read_with(&text, &options(r#"{"numeric": ["x"], "target": "x"}"#)).cases.target), "1056 1200");
    assert_mentions(&refusal_with(&text, &options(r#"{"numeric": ["x"], "symbolic": ["x"]}"#)), &["two types"]);
}

#[test]
fn a_word_for_missing_may_be_tied_to_a_column() {
    let reading = read_with("a,b,y\n0,0,1\n1,1,0\n2,2,2\n", &options(r#"{"missing": ["A=0", "2=1", "c=2"]}"#));
    assert_eq!(super::reading::whole(&reading.cases), "a: _ 1 2; b: 0 _ 2; y: 1 0 2");
    assert_mentions(&reading.notes.concat(), &["no column 'c'"]);
    assert_eq!(ask(&reading.cases, "B,a\n0,0\n1,1\n"), "_ 1; 0 _");
    assert_eq!(missing_words("0,999,<=5"), ["0", "999", "<=5"]);
    for whole in ["0,000 kms", "note=none, yet"] {
        assert_eq!(missing_words(whole), [whole]);
    }
    assert_eq!(missing_words("\"none, yet\""), ["none, yet"]);
}

#[test]
fn a_target_of_two_numbers_is_classes_unless_numbers_are_asked_for() {
    let target = |text: &str, options: ReadOptions| {
        cells(&read_with(text, &ReadOptions { two_numbers_are_classes: true, ..options }).cases.target)
    };
    let text = "x,y\n1,0\n2,1\n3,-\n4,1.0\n";
    assert_eq!(target(text, options("{}")), "'0' '1' '1'");
    assert_eq!(target(text, options(r#"{"numeric": ["y"]}"#)), "0 1 1");
    assert_eq!(target(text, ReadOptions { labels: LabelKind::Numbers, ..options("{}") }), "0 1 1");
    assert_eq!(target("x,y\n1,0\n2,1\n3,2\n", options("{}")), "0 1 2");
    assert_eq!(cells(&read(text).target), "0 1 1");
}

#[test]
fn a_copy_of_the_target_is_named() {
    let rows = (0..30).map(|row| format!("{},{},{row},{row},{}\n", row % 2, row % 4, ["no", "yes"][row % 2]));
    let text = format!("code,finer,size,again,sold\n{}", rows.collect::<String>());
    let copies = |json| {
        let notes = read_with(&text, &options(json)).notes;
        notes.into_iter().filter(|note| note.contains("a copy of the target")).collect::<Vec<_>>()
    };
    assert!(matches!(&copies("{}")[..], [only] if only.contains("`ignore: 'code'`")));
    assert!(matches!(&copies(r#"{"target": "size"}"#)[..], [only] if only.contains("'again'")));
}
