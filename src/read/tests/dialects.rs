//! Random tables, written in random dialects by the `csv` crate, are read back as they were.

use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use crate::cases::{Cases, Column, QueryOptions, QueryReader, ReadOptions, Table, read_cases_from};

const SYMBOLS: [&str; 8] = ["red", "dark blue", "Köln", "a,b", "c;d", "say \"hi\"", "two\nlines", "it's"];

/// The target is last, numeric and complete. No column is empty.
fn random_columns(rng: &mut Pcg64) -> Vec<Column> {
    let (rows, width) = (*[2, 3, 5, 12, 40].choose(rng).unwrap(), rng.random_range(2..7));
    (0..width)
        .map(|index| {
            let is_target = index + 1 == width;
            let name = format!("{}{index}", ["size", "net weight ", "größe_"].choose(rng).unwrap());
            let present: Vec<_> = (0..rows).map(|row| is_target || row == 1 || rng.random_bool(0.9)).collect();
            if is_target || rng.random_bool(0.6) {
                let divisor = *[1.0, 10.0, 100.0].choose(rng).unwrap();
                let mut number = || f64::from(rng.random_range(-5000..500_000)) / divisor;
                Column::numbers(
                    name,
                    present.iter().map(|&present| if present { number() } else { f64::NAN }).collect(),
                )
            } else {
                let symbols: Vec<_> = SYMBOLS.sample(rng, 3).copied().collect();
                Column::symbols(name, present.iter().map(|&present| symbols.choose(rng).copied().filter(|_| present)))
            }
        })
        .collect()
}

fn write(columns: &[Column], rng: &mut Pcg64) -> Vec<u8> {
    let separator = *b",;\t|".choose(rng).unwrap();
    let decimal = if separator != b',' && rng.random() { "," } else { "." };
    let missing = *["", "?", "NA", "NaN"].choose(rng).unwrap();
    let (index, padding) = (rng.random_bool(0.2), if rng.random_bool(0.2) { " " } else { "" });
    let mut writer = csv::WriterBuilder::new()
        .delimiter(separator)
        .flexible(true)
        .quote_style(if rng.random_bool(0.2) { csv::QuoteStyle::Always } else { csv::QuoteStyle::Necessary })
        .terminator(*[csv::Terminator::CRLF, csv::Terminator::Any(b'\n')].choose(rng).unwrap())
        .from_writer(Vec::new());
    if rng.random_bool(0.2) {
        let cells = if rng.random() { 1 } else { columns.len() + usize::from(index) };
        writer.write_record((0..cells).map(|cell| if cell == 0 { "Results of the survey" } else { "" })).unwrap();
    }
    writer
        .write_record(index.then_some("").into_iter().chain(columns.iter().map(|column| column.name.as_str())))
        .unwrap();
    for row in 0..columns[0].rows() {
        let cells =
            columns.iter().map(|column| column.text(row).map_or(missing.to_owned(), |text| text.replace('.', decimal)));
        let cells = index.then(|| row.to_string()).into_iter().chain(cells);
        writer.write_record(cells.map(|cell| format!("{padding}{cell}{padding}"))).unwrap();
    }
    let text = String::from_utf8(writer.into_inner().unwrap()).unwrap();
    match rng.random_range(0..6) {
        0 => format!("\u{feff}{text}").into_bytes(),
        1 => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        2 => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => text.into_bytes(),
    }
}

#[test]
fn cases_and_queries_survive_any_dialect() {
    for seed in 0..1500 {
        let mut rng = Pcg64::seed_from_u64(seed);
        let mut columns = random_columns(&mut rng);
        let (target, attributes) = columns.split_last().unwrap();
        let expected = Cases::new(Table::new(attributes.to_vec()).unwrap(), target.clone()).unwrap();

        let bytes = write(&columns, &mut rng);
        let file = format!("seed {seed}:\n{}", String::from_utf8_lossy(&bytes));
        let read = read_cases_from(&bytes[..], "cases", &ReadOptions::default());
        let cases = read.unwrap_or_else(|error| panic!("{error}, {file}")).cases;
        assert_eq!(
            (cases.attributes.columns(), &cases.target),
            (expected.attributes.columns(), &expected.target),
            "{file}"
        );

        columns.shuffle(&mut rng);
        let bytes = write(&columns, &mut rng);
        let file = format!("seed {seed}:\n{}", String::from_utf8_lossy(&bytes));
        let queries =
            QueryReader::new(std::io::Cursor::new(bytes), "queries", &cases.attributes, &QueryOptions::default())
                .and_then(|mut reader| reader.next().unwrap())
                .unwrap_or_else(|error| panic!("{error}, {file}"));
        assert_eq!(queries.attributes.columns(), expected.attributes.columns(), "{file}");
    }
}
