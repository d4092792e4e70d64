//! Files of cases: what is read without being told, and what is refused.

use crate::cases::{
    Cases, Column, DateOrder, Decimal, Dialect, LabelKind, ReadOptions, Reading, Values, read_cases_from,
};
use crate::limits::{MAX_ATTRIBUTES, MAX_COLUMNS, MAX_LINE_BYTES};

pub fn read_with(text: impl AsRef<[u8]>, options: &ReadOptions) -> Reading {
    read_cases_from(text.as_ref(), "cases.csv", options).unwrap_or_else(|error| panic!("{error}"))
}

pub fn read(text: impl AsRef<[u8]>) -> Cases {
    read_with(text, &ReadOptions::default()).cases
}

/// Options as a study file would give them.
pub fn options(json: &str) -> ReadOptions {
    serde_json::from_str(json).unwrap()
}

/// The cells of a column, with `_` for a missing one and quotes around a symbol.
pub fn cells(column: &Column) -> String {
    let quote = if matches!(column.values, Values::Symbols(_)) { "'" } else { "" };
    let cell = |row| column.text(row).map_or("_".to_owned(), |text| format!("{quote}{text}{quote}"));
    (0..column.rows()).map(cell).collect::<Vec<_>>().join(" ")
}

#[track_caller]
pub fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in: {text}");
    }
}

pub fn whole(cases: &Cases) -> String {
    let columns = cases.attributes.columns().iter().chain([&cases.target]);
    columns.map(|column| format!("{}: {}", column.name, cells(column))).collect::<Vec<_>>().join("; ")
}

pub fn refusal_with(text: impl AsRef<[u8]>, options: &ReadOptions) -> String {
    match read_cases_from(text.as_ref(), "cases.csv", options) {
        Ok(reading) => panic!("was read as {}", whole(&reading.cases)),
        Err(error) => error.to_string(),
    }
}

pub fn refusal(text: impl AsRef<[u8]>) -> String {
    refusal_with(text, &ReadOptions::default())
}

/// A file whose column `x` has these cells, in quotes.
pub fn with_column(cells: &[&str], separator: char) -> String {
    let rows = cells.iter().enumerate().map(|(row, cell)| format!("\"{cell}\"{separator}{}\n", row % 2));
    format!("x{separator}y\n{}", rows.collect::<String>())
}

pub fn column(written: &[&str], separator: char) -> String {
    cells(&read(with_column(written, separator)).attributes.columns()[0])
}

#[test]
fn what_surrounds_the_table_is_left_out() {
    for text in [
        "kind,size,price\na,1.5,10\nb,2,20\n",
        "Prices, spring 2024\n\nkind,size,price\na,1.5,10\n,,\nb,2,20\n\n",
        "Prices,,\nExported,2024-01-02,\nRows,2,\nkind,size,price\na,1.5,10\nb,2,20\n",
        "# made by a script\n# on Monday\nkind,size,price\na,1.5,10\nb,2,20",
        "# kind size price\na 1.5 10\nb 2 20",
        "kind, size, price\n \"a\" , 1.5, \"10\"\rb,\t2,20\n",
        "sep=;\nkind;size;price;\na;1,5;10;\nb;2;20;\n",
        "```csv\nkind,size,price\na,1.5,10\nb,2,20\n```\n",
        ",kind,size,price\n0,a,1.5,10\n1,b,2,20\n",
        "Unnamed: 0,kind,size,price\n7,a,1.5,10\n3,b,2,20\n",
        "\"\",\"kind\",\"size\",\"price\"\n\"1\",\"a\",1.5,10\n\"2\",\"b\",2,20\n",
        "\"kind\" \"size\" \"price\"\n\"1\" \"a\" 1.5 10\n\"2\" \"b\" 2 20\n",
    ] {
        assert_eq!(whole(&read(text)), "kind: 'a' 'b'; size: 1.5 2; price: 10 20", "{text}");
    }
}

#[test]
fn a_first_row_of_values_is_a_case() {
    let blanks = "18.0   8  3504.\t\"chevy malibu\"\n15.0   ?  3693.\t\"buick, skylark\"\n";
    assert_eq!(
        whole(&read_with(blanks, &options(r#"{"target": "1"}"#)).cases),
        "column2: 8 _; column3: 3504 3693; column4: 'chevy malibu' 'buick, skylark'; column1: 18 15"
    );
    assert_eq!(read("x,o,win\no,o,loss\nx,x,win\n").rows(), 3);
    assert_eq!(read("?,,3\n1,2,3\n4,5,6\n").rows(), 3);
    assert_eq!(read("1,5;2,5\n3,5;4,5\n").attributes.columns().len(), 1);
    assert_mentions(&refusal("1,oops,3\n1,2,3\n4,5,6\n"), &["line 1", "'oops'", "`header"]);
}

#[test]
fn a_name_may_also_be_a_value() {
    let rows = "smoker,f,ill\nnon-smoker,m,well\n".repeat(10);
    assert_eq!(read(format!("smoker,sex,state\n{rows}")).target.name, "state");
}

#[test]
fn a_first_line_that_cannot_be_split_is_left_out_aloud() {
    let notes = read_with("\"Big\" report\nx,y\n1,2\n", &ReadOptions::default()).notes;
    assert_mentions(&notes.concat(), &["above the table (line 1)"]);
}

#[test]
fn names_may_be_numbers() {
    assert_eq!(read("land,2019,2020,2021\na,5,3,1\nb,2,4,9\n").target.name, "2021");
    assert_eq!(read(",0,1\n0,0.5,3\n1,0.7,4\n").target.name, "1");
    let spectra = "400,410,fat\n0.1,0.2,3\n0.3,0.4,5\n";
    assert_eq!(read_with(spectra, &options(r#"{"target": "fat"}"#)).cases.rows(), 2);
    assert_eq!(read_with(spectra, &options(r#"{"dialect": {"header": true}}"#)).cases.rows(), 2);
}

#[test]
fn text_is_utf8_unless_a_mark_or_an_option_says_otherwise() {
    let text = "x,y\nBonn,1\nKöln,2\n";
    let legacy = encoding_rs::WINDOWS_1252.encode(text).0;
    assert_mentions(&refusal(&legacy), &["line 3", "not UTF-8", "`encoding: windows-1252`"]);
    let named = options(r#"{"dialect": {"encoding": "windows-1252"}}"#);
    let cases = read_with(&legacy, &named).cases;
    assert_eq!(*cases.without_encoding(), read(text));
    assert_eq!(read_with(format!("\u{feff}{text}"), &named).cases, cases);
    let stored = serde_json::from_str(&serde_json::to_string(&cases).unwrap()).unwrap();
    assert_eq!(super::queries::ask_file(&stored, legacy, "q.csv"), "'Bonn' 'Köln'");
}

#[test]
fn formatted_numbers_have_their_plain_values() {
    assert_eq!(column(&["$1,234.50", "-$3", "($12)", "$-0.5", "7"], ','), "1234.5 -3 -12 -0.5 7");
    assert_eq!(column(&["1.234,5 €", "1 000 €", "12- €", "−2,5 €"], ';'), "1234.5 1000 -12 -2.5");
    assert_eq!(column(&["12.3%", "100 %", "-7%", "0"], ','), "0.123 1 -0.07 0");
    assert_eq!(column(&["1,234", "12,34,567", "1'000"], ','), "1234 1234567 1000");
    assert_eq!(column(&["1,234", "0,5", "1,5E+03"], ';'), "1.234 0.5 1500");
    assert_eq!(column(&["3 kg", "4.5 kg", "12 kg"], ','), "3 4.5 12");
    assert_eq!(column(&["1", "NA", "NaN", "?", "", "-", "null", "#N/A"], ','), "1 _ _ _ _ _ _ _");
}

#[test]
fn numbers_on_different_scales_are_refused() {
    for (written, culprit) in [
        (["$5", "$6", "€7"], "'€7'"),
        (["5%", "6%", "7"], "'7'"),
        (["5", "6", "7%"], "'7%'"),
        (["1.5", "2.5", "3,5"], "'3,5'"),
        (["1", "2", "1e999"], "infinite"),
        (["1", "2", "-inf"], "infinite"),
    ] {
        assert_mentions(&refusal(with_column(&written, ',')), &["cases.csv: line 4, column 'x'", culprit]);
    }
}

#[test]
fn a_mark_that_nothing_settles_needs_an_option() {
    let text = with_column(&["1.234", "2.500"], ';');
    assert_mentions(&refusal(&text), &["line 2, column 'x'", "`decimal"]);
    let dialect = Dialect { decimal: Some(Decimal::Comma), ..Dialect::default() };
    let cases = read_with(&text, &ReadOptions { dialect, ..ReadOptions::default() }).cases;
    assert_eq!(cells(&cases.attributes.columns()[0]), "1234 2500");
    assert_eq!(whole(&read("x;y\n1.234;0,5\n2.500;1\n")), "x: 1234 2500; y: 0.5 1");
}

#[test]
fn dates_are_days() {
    for written in [
        ["1970-01-02", "2024-02-29"],
        ["02/01/1970", "29/02/2024"],
        ["1/2/70", "2/29/24"],
        ["02.01.1970", "29.02.2024"],
        ["2 Jan 1970", "February 29, 2024"],
        ["1970-01-02T01:00:00+01:00", "2024/02/29 12:00 AM"],
    ] {
        let cases = read(with_column(&written, ','));
        assert_eq!(cases.attributes.columns()[0].values, Values::Numbers(vec![1.0, 19_782.0]), "{written:?}");
    }
    assert_eq!(column(&["2024-01-02 18:30", "2024-01-03"], ','), "2024-01-02T18:30:00 2024-01-03");
    assert_eq!(column(&[",kinĎ 2"], ','), "',kinĎ 2'");
    assert_eq!(column(&["1.2.10", "1.3.11"], ','), "'1.2.10' '1.3.11'");
    assert_mentions(&refusal(with_column(&["2023-01-01", "2023-02-28", "2023-02-29"], ',')), &["line 4", "date"]);
    assert_mentions(&refusal(with_column(&["13/01/2024", "01/13/2024"], ',')), &["line 3", "`date_order"]);

    let text = with_column(&["01/01/2024", "01/02/2024"], ',');
    assert_mentions(&refusal(&text), &["line 3, column 'x'", "`date_order"]);
    let dialect = Dialect { date_order: Some(DateOrder::MonthFirst), ..Dialect::default() };
    let cases = read_with(&text, &ReadOptions { dialect, ..ReadOptions::default() }).cases;
    assert_eq!(cells(&cases.attributes.columns()[0]), "2024-01-01 2024-01-02");
}

#[test]
fn a_stray_word_is_never_a_switch_to_symbols() {
    let ratings = ["1", "2", "3", "unknown"].repeat(10);
    let mostly_unknown = ["unknown", "unknown", "unknown", "1.5", "2.5"].to_vec();
    for written in [["1.5", "2", "unknown"].to_vec(), ratings, mostly_unknown] {
        let text = with_column(&written, ',');
        assert_mentions(&refusal(&text), &["column 'x'", "`missing: 'unknown'`", "`symbolic: 'x'`"]);
        let cases = read_with(&text, &options(r#"{"missing": ["Unknown"]}"#)).cases;
        assert!(matches!(cases.attributes.columns()[0].values, Values::Numbers(_)));
    }
    let message = refusal("x,y\n1,1\n2,2\n3,more\n");
    assert_mentions(&message, &["line 4, column 'y'", "'more'"]);
    assert_eq!(message.lines().count(), 1);
}

#[test]
fn categories_may_look_like_numbers() {
    assert_eq!(column(&["2", "3", "4", "5more"], ','), "'2' '3' '4' '5more'");
    assert_eq!(column(&["1st", "2nd", "3rd"], ','), "'1st' '2nd' '3rd'");
    assert!(column(&["2", "3", "4", "J", "Q"].repeat(4), ',').starts_with("'2' '3' '4' 'J'"));
    let classes = ReadOptions { labels: LabelKind::Classes, ..ReadOptions::default() };
    assert_eq!(cells(&read_with("x,y\n1,1\n2,1.0\n3,2\n", &classes).cases.target), "'1' '1' '2'");
    let numbers = ReadOptions { labels: LabelKind::Numbers, ..ReadOptions::default() };
    assert_mentions(&refusal_with("x,y\n1,a\n2,b\n", &numbers), &["target 'y'", "'a'", "`target"]);
}

#[test]
fn spellings_of_a_symbol_are_merged_aloud() {
    let text = with_column(&["RED", "red", "red", "rose\u{301}", "rosé", "NA"], ',');
    let reading = read_with(&text, &ReadOptions::default());
    assert_eq!(cells(&reading.cases.attributes.columns()[0]), "'red' 'red' 'red' 'rosé' 'rosé' _");
    assert_mentions(&reading.notes.concat(), &["'RED' as 'red'", "`case_sensitive", "`not_missing: NA`"]);
    let cases = read_with(&text, &options(r#"{"case-sensitive": true, "not-missing": ["NA"]}"#)).cases;
    assert_eq!(cells(&cases.attributes.columns()[0]), "'RED' 'red' 'red' 'rosé' 'rosé' 'NA'");
}

#[test]
fn identifiers_and_free_text_are_left_out_aloud() {
    let rows = (1..=30).map(|row| format!("{row},c{row},{row},{},seen on visit {row} only\n", row % 7));
    let text = format!("PatientId,code,dose,y,remark\n{}", rows.collect::<String>());
    assert_mentions(&refusal(&text), &["'remark'", "free text", "`target"]);
    let names = |cases: &Cases| cases.attributes.columns().iter().map(|column| column.name.clone()).collect::<Vec<_>>();
    let reading = read_with(&text, &options(r#"{"target": "y"}"#));
    assert_eq!(names(&reading.cases), ["dose"]);
    assert_mentions(&reading.notes.concat(), &["`include: 'PatientId'`", "`include: 'code'`", "`include: 'remark'`"]);
    let cases = read_with(&text, &options(r#"{"target": "Y", "include": ["1"], "id": "code"}"#)).cases;
    assert_eq!(names(&cases), ["PatientId", "dose"]);
    assert_eq!(cases.ids.text(29).unwrap(), "c30");
}

#[test]
fn a_small_file_keeps_its_columns_and_rows() {
    let reading = read_with("colour,n,y\nred,1,1\ngreen,2,2\nblue,3,3\npink,4,4\ngrey,5,10\n", &ReadOptions::default());
    assert_eq!(whole(&reading.cases), "colour: 'red' 'green' 'blue' 'pink' 'grey'; n: 1 2 3 4 5; y: 1 2 3 4 10");
    assert!(reading.notes.is_empty());
    assert_eq!(read("brand,size,y\nShell,1,4\nEsso,2,5\nTotal,7,6\n").rows(), 3);
}

#[test]
fn a_row_of_totals_needs_a_decision() {
    for last in ["Total,7,60", ",7,60", "TOTAL:,,61"] {
        let text = format!("kind,size,y\na,1,10\nb,2,20\na,4,30\n{last}\n");
        assert_mentions(&refusal(&text), &["line 5", "totals", "`skip: 5`", "`keep_totals"]);
        assert_eq!(read_with(&text, &options(r#"{"dialect": {"skip": [5]}}"#)).cases.rows(), 3);
        assert_eq!(read_with(&text, &options(r#"{"keep-totals": true}"#)).cases.rows(), 4);
    }
}

#[test]
fn cases_without_a_label_are_counted() {
    let reading = read_with("x,y\r\n1,5\r\n\r\n2,\r\n3,-999.0\r\n4,6\r\n", &options(r#"{"missing": ["-999"]}"#));
    assert_eq!(cells(&reading.cases.ids), "2 6");
    assert_mentions(&reading.notes.concat(), &["2 cases", "line 4, 5"]);
}

#[test]
fn malformed_files_are_refused_with_the_place() {
    for (text, parts) in [
        ("a,b,c\n1,2,3\n4,5\n7,8,9\n", &["line 3", "'c'", "`skip: 3`"][..]),
        ("a,b,c\n1,2\n4,5,6\n7,8,9\n", &["line 2", "'c'"]),
        ("1,2\n4,5,6\n7,8,9\n", &["line 1"]),
        ("a,b\n1,2\n3,4,5\n6,7\n", &["line 3", "3 cells"]),
        ("a,b\n1,2,3\n", &["line 2", "3 cells"]),
        ("a,b,c\n1,2\n3,4\n", &["line 2", "'c'"]),
        ("a,b\n1,x\n2,\"y\n3,z\n", &["line 3", "never closed"]),
        ("a,b\n1,\"x\n2,\"y\n3,z\n", &["line 2", "quote"]),
        ("a,a,b\n1,2,3\n", &["'a'", "rename"]),
        ("a\n1\n2\n", &["one column"]),
        ("a,b\n", &["no cases"]),
        ("", &["no table"]),
        ("#", &["no cases"]),
        ("BZh9\x14\0", &["not a text file"]),
        ("a,b\n1,\"x\n2,\"y\"\n3,z\n", &["line 2", "quote"]),
        ("\"a,b\n1,2\n", &["line 1", "never closed"]),
    ] {
        assert_mentions(&refusal(text), &[parts, &["cases.csv: "]].concat());
    }
    assert_mentions(&refusal_with("size,price\n1,2\n", &options(r#"{"target": "prize"}"#)), &["did you mean 'price'?"]);
    assert_mentions(&refusal_with("size,price\n1,2\n", &options(r#"{"ignore": ["3"]}"#)), &["from 1 to 2"]);
    assert!(!refusal("x,y\n1,1\n2,2\n\x1b[2J,3\n").contains('\x1b'));
}

#[test]
fn arff_keeps_its_declared_types() {
    let text = "% notes\n@RELATION r\n@attribute 'a size' REAL\n@attribute doors {2, 4,\n 'it\\'s'}\n\
        @attribute day date \"dd/MM/yyyy\"\n@attribute class{NA,yes}\n@data\n\
        1.5, 4, '01/02/2024', yes % a comment\n% another\n?,'it\\'s',?,NA\n{2 02/02/2024, 3 yes}\n";
    assert_eq!(
        whole(&read(text)),
        "a size: 1.5 _ 0; doors: '4' 'it's' '2'; day: 2024-02-01 _ 2024-02-02; class: 'yes' 'NA' 'yes'"
    );
    assert_mentions(&refusal(format!("{text}1,3,?,yes\n")), &["line 13, column 'doors'", "declared"]);
    assert_mentions(&refusal(format!("{text}{{4 1}}\n")), &["line 13", "sparse"]);
    assert_mentions(&refusal("@relation r\n@attribute a relational\n"), &["line 2", "'relational'"]);
    assert_mentions(&refusal("@relation r\n@attribute a real\n"), &["@data"]);
}

#[test]
fn limits_are_refused() {
    let endless = read_cases_from(std::io::repeat(b'1'), "endless", &ReadOptions::default());
    assert_mentions(&endless.unwrap_err().to_string(), &["line 1", &MAX_LINE_BYTES.to_string()]);
    let wide = |columns: usize| format!("{}2\n", "1,".repeat(columns - 1)).repeat(2);
    assert_eq!(read(wide(MAX_ATTRIBUTES + 1)).attributes.columns().len(), MAX_ATTRIBUTES);
    assert_mentions(&refusal(wide(MAX_ATTRIBUTES + 2)), &[&MAX_ATTRIBUTES.to_string()]);
    assert_mentions(&refusal(wide(MAX_COLUMNS + 1)), &[&MAX_COLUMNS.to_string()]);
}

#[test]
fn stored_cases_come_back_exactly_and_damage_is_refused() {
    let text = "y;kind;share;day\n0,1;a;5%;13/01/2024\n-0;?;;\n3;b;7%;14/01/2024\n";
    let cases = read_with(text, &options(r#"{"target": "y", "missing": ["x"]}"#)).cases;
    let json = serde_json::to_string(&cases).unwrap();
    assert_eq!(
        json,
        concat!(
            r#"{"attributes":{"columns":[{"name":"kind","symbols":["a","b"],"codes":[0,null,1]},"#,
            r#"{"name":"share","notation":{"unit":"%"},"numbers":[0.05,null,0.07]},"#,
            r#"{"name":"day","notation":{"dates":"day-first"},"numbers":[19735,null,19736]}],"#,
            r#""missing":["x"],"decimal-comma":true,"layout":{"width":4,"attributes":[1,2,3],"target":0}},"#,
            r#""target":{"name":"y","numbers":[0.1,-0.0,3]},"ids":{"name":"line","numbers":[2,3,4]}}"#
        )
    );
    assert_eq!(serde_json::from_str::<Cases>(&json).unwrap(), cases);
    for (whole, damaged) in [
        ("[0,null,1]", "[0,null,2]"),
        ("[0,null,1]", "[0,null]"),
        (r#"["a","b"]"#, r#"["a","a"]"#),
        ("[0.1,", "[null,"),
        ("[2,3,4]", "[2,3]"),
        ("[1,2,3]", "[1,2,4]"),
        (r#""name":"y""#, r#""name":"kind""#),
        (r#""missing""#, r#""absent""#),
    ] {
        assert!(serde_json::from_str::<Cases>(&json.replace(whole, damaged)).is_err(), "{damaged}");
    }
}
