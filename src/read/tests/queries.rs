//! Queries and test cases are read with the model's types.

use std::io::{Cursor, Read};

use super::reading::{assert_mentions, cells, options, read, read_with};
use crate::cases::{Cases, Column, QueryOptions, QueryReader, ReadOptions, Table};
use crate::read::read_more;

const CASES: &str = "Kind,doors,size,price\nRed,2,1.5,10\nblue,5more,2.5,20\nRed,4,3,35\n";

fn shown(table: &Table) -> String {
    table.columns().iter().map(cells).collect::<Vec<_>>().join("; ")
}

/// The queries as they are read, or the refusal.
pub fn ask(cases: &Cases, text: &str) -> String {
    ask_file(cases, text, "q.csv")
}

pub fn ask_file(cases: &Cases, bytes: impl AsRef<[u8]>, name: &str) -> String {
    QueryReader::new(Cursor::new(bytes.as_ref().to_vec()), name, &cases.attributes, &QueryOptions::default())
        .and_then(|reader| reader.map(|batch| Ok(shown(&batch?.attributes))).collect())
        .unwrap_or_else(|error| error.to_string())
}

#[test]
fn one_query_is_enough_in_any_form() {
    let cases = read(CASES);
    for text in [
        "Kind,doors,size\nRed,4,2.5\n",
        "SIZE;remark;kind;Doors;price\n2,5;hi;RED;4.0;oops\n",
        "Monday's queries\nkind doors size\nred 4 2.5\n",
        "red,4,2.5\n",
        "red,4,2.5,\n",
    ] {
        assert_eq!(ask(&cases, text), "'Red'; '4'; 2.5", "{text}");
    }
    assert_eq!(ask(&cases, "kind,doors,size\nGreen,,NA\n"), "'Green'; _; _");
    assert_eq!(ask(&cases, "kind,doors,size\n"), "");
    assert_eq!(ask(&read("x,y\n1,2\n"), "x\n1,5\n\"\"\n2,5\n"), "1.5 _ 2.5");
    assert_eq!(ask(&read("town,y\nNew York,2\n"), "town\nnew york\n"), "'New York'");
}

#[test]
fn unusable_queries_are_refused() {
    let cases = read(CASES);
    assert_mentions(&ask(&cases, "kind,doors,sise\nred,4,1\n"), &["q.csv", "'size'", "did you mean 'sise'?"]);
    assert_mentions(&ask(&cases, "kind,doors,size\nred,4,big\n"), &["q.csv: line 2, column 'size'", "`missing"]);
    assert_mentions(&ask(&cases, "kind,doors,size\nred,4,inf\n"), &["line 2", "infinite"]);
    assert_mentions(&ask(&cases, "kind,doors,size\nred,4,1\nred,4\n"), &["line 3", "'size'"]);
    assert_mentions(&ask(&cases, "kind,doors,size\nred,4,1\nred,2,2\nTotal,,3\n"), &["line 4", "totals"]);
    assert_mentions(&ask(&cases, "red,4\n"), &["2 columns", "header"]);
    assert_mentions(&ask(&cases, "4,red,1\n2,blue,2\n"), &["'Kind'", "header"]);
}

#[test]
fn a_model_remembers_how_its_cases_were_written() {
    let stored = |text: &str, json: &str| -> Cases {
        serde_json::from_str(&serde_json::to_string(&read_with(text, &options(json)).cases).unwrap()).unwrap()
    };
    let dates = stored("day,y\n13/01/2024,1\n", "{}");
    assert_eq!(ask(&dates, "day\n01/02/2024\n2024-03-04\n"), "2024-02-01 2024-03-04");
    assert_mentions(&ask(&dates, "day\n01/13/2024\n"), &["line 2", "`date_order"]);
    assert_mentions(&ask(&stored("day,y\n2024-01-13,1\n", "{}"), "day\n01/02/2024\n"), &["`date_order"]);

    let shares = stored("share,y\n12%,1\n", "{}");
    assert_eq!(ask(&shares, "share\n5%\n0.07\n"), "0.05 0.07");
    assert_mentions(&ask(&shares, "share\n12\n"), &["line 2", "percentage"]);
    assert_mentions(&ask(&stored("share,y\n12,1\n", "{}"), "share\n12%\n"), &["line 2", "plain number"]);

    assert_eq!(ask(&stored("x;y\n1,5;1\n", "{}"), "x\n1,234\n"), "1.234");
    assert_eq!(ask(&stored("x,y\n1,1\n", r#"{"missing": ["-999"]}"#), "x\n-999\n"), "_");
    assert_eq!(ask(&stored("x,y\nNA,1\n", r#"{"not-missing": ["NA"]}"#), "x\nNA\n"), "'NA'");
    assert_eq!(ask(&stored("x,y\na,1\n", r#"{"case-sensitive": true}"#), "x\nA\n"), "'A'");

    let headless = stored("9,1,7,2\n8,3,7,4\n", r#"{"target": "1", "ignore": ["3"]}"#);
    for text in ["0,5,0,6\n", "5,0,6\n", "5,6\n", "column4,column2\n6,5\n"] {
        assert_eq!(ask(&headless, text), "5; 6", "{text}");
    }
}

#[test]
fn queries_stream_with_their_ids_and_kept_text() {
    let rows: String = (0..30_000).map(|row| format!("q{row},007,{row}\n")).collect();
    // Blank lines without end: a reader that took the whole file first would never answer.
    let endless = Cursor::new(format!("name,code,x\n{rows}")).chain(std::io::repeat(b'\n'));
    let options = QueryOptions { id: Some("name".into()), keep: vec!["2".into()], ..QueryOptions::default() };
    let mut reader = QueryReader::new(endless, "q.csv", &read("x,y\n1,2\n").attributes, &options).unwrap();
    assert_eq!(reader.passed_names(), (Some("name".into()), vec!["code".into()]));
    let first_rows = reader.next().unwrap().unwrap().attributes.rows();
    let second = reader.next().unwrap().unwrap();
    assert_eq!(second.ids.text(0), Some(format!("q{first_rows}")));
    assert_eq!(second.attributes.columns()[0].text(0), Some(first_rows.to_string()));
    assert_eq!(second.kept[0].text(0).unwrap(), "007");
}

#[test]
fn test_cases_take_the_types_of_the_training_cases() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "price,size,doors,kind\n7,1,2,BLUE\n,2,4,red\n").unwrap();
    let reading = read_more(file.path(), &read(CASES), &ReadOptions::default()).unwrap();
    assert_eq!((shown(&reading.cases.attributes), cells(&reading.cases.target)), ("'blue'; '2'; 1".into(), "7".into()));
    assert_mentions(&reading.notes[0].to_string(), &["1 case", "line 3"]);
}

#[test]
fn tables_in_memory_are_arranged_like_the_model() {
    let model = read(CASES).attributes;
    let table = |size: Column| {
        let (doors, kind) =
            (Column::numbers("doors", vec![4.0, f64::NAN]), Column::symbols("KIND", [Some("red"), None]));
        Table::new(vec![size, doors, kind]).unwrap().arranged_like(&model)
    };
    assert_eq!(shown(&table(Column::numbers("size", vec![1.0, 2.0])).unwrap()), "'Red' _; '4' _; 1 2");
    let words = table(Column::symbols("size", [Some("1"), Some("big")]));
    assert_mentions(&words.unwrap_err().to_string(), &["row 2, column 'size'"]);
    assert_mentions(&table(Column::numbers("weight", vec![1.0, 2.0])).unwrap_err().to_string(), &["'size'"]);
}
