//! Each format gives what the same table gives as CSV. `tests/files/make.py` wrote the binary files.

use std::io::{Cursor, Write};

use super::queries::ask_file;
use super::reading::{assert_mentions, cells, options, read, read_with, refusal, whole};
use crate::cases::{Cases, ReadOptions, read_cases_from};

pub fn file(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/files/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn read_named(bytes: impl AsRef<[u8]>, name: &str, options: &ReadOptions) -> Cases {
    read_cases_from(bytes.as_ref(), name, options).unwrap_or_else(|error| panic!("{error}")).cases
}

fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(bytes.as_ref()).unwrap();
    packer.finish().unwrap()
}

#[test]
#[cfg(feature = "workbooks")]
fn a_workbook_gives_what_its_csv_gives() {
    let csv = read(
        "\"Sales, spring 2024\",,,,,,\n,,,,,,\ntown,day,share,size,sold,opens,price\n\
         Köln,31/01/2024,7%,1.234,TRUE,08:30:00,10\nBonn,01/02/2024 18:30,12.5%,#N/A,FALSE,09:00:00,20\n\
         Köln,31/12/1999,100%,2.5,TRUE,08:30:00,45\n",
    );
    for name in ["sales.xlsx", "sales.xls", "sales.ods"] {
        let cases = read(file(name));
        assert_eq!((whole(&cases), &cases.ids), (whole(&csv), &csv.ids), "{name}");
        assert_eq!(ask_file(&csv, file(name), name), ask_file(&csv, file("sales.xlsx"), "q"), "{name}");
        // A number is a number, whatever mark the text beside it has.
        assert_eq!(whole(&read_with(file(name), &options(r#"{"dialect": {"decimal": "comma"}}"#)).cases), whole(&csv));
    }
    assert_eq!(read(file("sales.xlsx")).attributes.columns()[2], csv.attributes.columns()[2]);
    assert_eq!(cells(&read_with(file("sales.xls"), &options(r#"{"dialect": {"skip": [5]}}"#)).cases.target), "10 45");
}

#[test]
#[cfg(feature = "workbooks")]
fn one_of_several_sheets_must_be_named() {
    use super::reading::refusal_with;
    let sheet = |name: &str| options(&format!(r#"{{"dialect": {{"sheet": "{name}"}}}}"#));
    assert_mentions(&refusal(file("two-sheets.xlsx")), &["'Queries'", "`sheet"]);
    assert_eq!(whole(&read_with(file("two-sheets.xlsx"), &sheet("ann's cases")).cases), "x: 1 2; y: 3 4");
    assert_mentions(&refusal_with(file("two-sheets.xlsx"), &sheet("Cases")), &["no sheet 'Cases'", "'Queries'"]);
    assert_mentions(&refusal_with(file("two-sheets.xlsx"), &sheet("Queries")), &["line 5, column 'x'", "'2,5'"]);
    assert_mentions(&refusal_with("x,y\n1,2\n", &sheet("Cases")), &["no workbook"]);
}

#[test]
#[cfg(feature = "workbooks")]
fn repeats_in_opendocument_count_towards_the_limit() {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file("content.xml", zip::write::SimpleFileOptions::default()).unwrap();
    let cell =
        format!(r#"<table:table-cell office:value-type="string"><p>{}</p></table:table-cell>"#, "x".repeat(2000));
    write!(zip, r#"<table:table-row table:number-rows-repeated="1000000">{cell}</table:table-row>"#).unwrap();
    assert_mentions(&refusal(zip.finish().unwrap().into_inner()), &["limit of 1073741824 bytes"]);
}

#[test]
#[cfg(feature = "parquet")]
fn parquet_keeps_its_types() {
    let reading = read_with(file("types.parquet"), &options(r#"{"symbolic": ["long"]}"#));
    let columns = "code: '007' _ '1'; flag: 'true' _ 'false'; single: 0.1 _ _; half: 0.5 1 2; \
        unsigned: 4294967295 _ 0; long: '9007199254740992' _ '9007199254740993'; decimal: 1.234 _ -0.05; \
        wide: 1.234 _ -0.05; day: 2024-02-29 _ 1969-12-31; millis: 2024-01-31T18:30:00 _ 1969-12-31; \
        nanos: 2024-01-31T18:30:00 _ 1969-12-31; clock: 1970-01-01T06:00:00 _ 1970-01-01T18:30:00; \
        box.kg: 1.5 _ _; y: 1 2.5 4";
    assert_eq!(whole(&reading.cases), columns);
    assert_mentions(&reading.notes.concat(), &["'tags', which holds lists"]);
    let cases = read_with(file("types.parquet"), &options(r#"{"missing": ["y=2.5"], "id": "box.kg"}"#)).cases;
    assert_eq!((cells(&cases.target), cells(&cases.ids)), ("1 4".into(), "'1.5' _".into()));
    assert_eq!(whole(&read(file("pandas.parquet"))), "doors: '2' '4' '2'; y: 1 2 3");
    assert_mentions(&refusal(file("too-long.parquet")), &["more than 5000000 rows"]);

    // A row of nulls is a query, and the cases' decimal comma does not touch a number.
    assert_eq!(ask_file(&read("decimal;y\n1,5;1\n"), file("types.parquet"), "q"), "1.234 _ -0.05");
    let by_clock = read_with(file("types.parquet"), &ReadOptions::default()).cases;
    let clock =
        Cases::new(crate::cases::Table::new(by_clock.attributes.columns()[11..12].to_vec()).unwrap(), by_clock.target);
    assert_eq!(ask_file(&clock.unwrap(), "clock\n12:00\n", "q"), "1970-01-01T12:00:00");
}

#[test]
fn damaged_files_are_read_or_refused() {
    for name in ["types.parquet", "sales.xlsx", "sales.xls", "sales.ods"] {
        let whole = file(name);
        assert!(read_cases_from(&whole[..whole.len() / 2], name, &ReadOptions::default()).is_err(), "{name}");
        for place in (8..whole.len()).step_by(7) {
            let mut damaged = whole.clone();
            damaged[place] ^= 1 << (place % 8);
            if let Ok(reading) = read_cases_from(&damaged[..], name, &ReadOptions::default()) {
                reading.cases.check().unwrap();
            }
        }
    }
}

#[test]
fn gzip_may_wrap_any_text() {
    let lines = "{\"x\": [1], \"y\": \"a\"}\n";
    let arff = String::from_utf8(file("comment-brace.arff")).unwrap();
    for (text, name) in [("x;y\n1,5;2\n", "cases.csv"), (lines, "cases.jsonl"), (&arff, "cases.arff")] {
        let plain = read_named(text, name, &ReadOptions::default());
        assert_eq!(read_named(gzip(text), &format!("{name}.gz"), &ReadOptions::default()), plain);
    }
    assert_eq!(ask_file(&read("x,y\n1,2\n"), [gzip("x\n3\n"), gzip("4\n")].concat(), "q.gz"), "3 4");
    let whole = gzip("x,y\n1,2\n3,4\n");
    assert_mentions(&refusal(&whole[..whole.len() - 4]), &["cases.csv: "]);
    assert_mentions(&refusal(gzip("1".repeat(1 << 20)).repeat(5000)), &["line 1", "limit"]);
    assert_mentions(&refusal([gzip("x,y\n1,2\n"), gzip("\n".repeat(1 << 20)).repeat(5000)].concat()), &["more lines"]);
}

#[test]
fn a_json_array_is_a_table_unless_it_is_nested() {
    let flat = r#"[{"day": "2024-01-31", "size": 1.234, "y": 1},
        {"size": NaN, "kind": "NaN \"NaN\\", "y": 2.5}, {"kind": "b", "size": 3, "y": 4}]"#;
    let cases = read_named(flat, "cases.json", &options(r#"{"target": "y"}"#));
    assert_eq!(whole(&cases), r#"day: 2024-01-31 _ _; size: 1.234 _ 3; kind: _ 'NaN "NaN\' 'b'; y: 1 2.5 4"#);
    assert_eq!(ask_file(&read("size;y\n1,5;1\n"), flat, "q.json"), "1.234 _ 3");
    assert_eq!(ask_file(&read("size,y\n1,1\n"), "{\"size\": 2}\n{}\n", "q.jsonl"), "2 _");

    let objects = [r#"{"tags": ["a", "b"], "kg": NaN, "y": "p"}"#, r#"{"tags": [], "kg": 2, "y": "q"}"#];
    let lines = read_named(objects.join("\n"), "cases.jsonl", &ReadOptions::default());
    let array = format!("[\n{}\n]", objects.join(",\n"));
    assert_eq!(read_named(&array, "cases.json", &ReadOptions::default()), lines);
    assert_eq!(ask_file(&lines, array, "q"), "2; 'a' 'b'; 'p' 'q'");
}

#[test]
fn arff_is_read_as_weka_reads_it() {
    for (name, first_column) in [
        ("date-year-first.arff", "2013-04-03 2014-05-03 2015-05-03"),
        ("date-compact.arff", "2001-04-03 2001-05-03 2002-05-03 2003-05-03 2004-05-03"),
        ("quoted-question.arff", "'?' 'b' _"),
        ("sparse-empty-first.arff", "'''' 'b' 'b'"),
        ("comment-brace.arff", "'a' 'b' 'a'"),
        ("sparse-escape.arff", "'c\td' 'a\nb' 'a\nb'"),
        ("tabs-quoted-comma.arff", "'p' 'q,r' 'p'"),
    ] {
        let cases = read(file(name));
        assert_eq!(cells(&cases.attributes.columns()[0]), first_column, "{name}");
        assert!(ask_file(&cases, file(name), name).starts_with(first_column), "{name}");
    }
    let dated =
        |pattern, cell| format!("@relation r\n@attribute d date {pattern}\n@attribute y real\n@data\n{cell},1\n");
    for (pattern, cell, date) in [
        ("yyyy", "1999", "1999-01-01"),
        ("HH:mm", "18:30", "1970-01-01T18:30:00"),
        ("\"yyyy-MM-dd'T'HH:mm:ssZ\"", "2001-04-03T12:12:12+0200", "2001-04-03T10:12:12"),
        ("'d MMM yyyy h:mm a'", "'3 Apr 2001 6:05 PM'", "2001-04-03T18:05:00"),
    ] {
        assert_eq!(cells(&read(dated(pattern, cell)).attributes.columns()[0]), date);
    }
    assert_mentions(&refusal(dated("yyyy-ww", "2001-14")), &["line 2", "'yyyy-ww'"]);
    assert_mentions(&refusal(dated("yyyyMMdd", "April")), &["line 5, column 'd'", "pattern"]);
}
