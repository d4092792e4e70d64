//! `retrieve`.

use super::{VALUER, number, rows_of};
use crate::support::{Scratch, assert_mentions};

/// Checks each query's list against a sort of its row of the matrix. `place` is that of a column for `--same`.
#[track_caller]
fn assert_exact(scratch: &Scratch, measure: &str, options: &str, count: usize, same: Option<usize>) {
    let cases = scratch.read("cases.csv");
    let value = |row: usize| same.map(|place| cases.lines().nth(row + 1).unwrap().split(',').nth(place));
    let values: Vec<_> = (0..cases.lines().count() - 1).map(value).collect();
    let mut expected = Vec::new();
    for (query, line) in scratch.ok(&format!("similarity cases.csv --measures {measure}")).lines().enumerate() {
        let mut row: Vec<(usize, f64)> = line.split(',').map(|cell| cell.parse().unwrap()).enumerate().collect();
        row.retain(|&(case, _)| values[case] == values[query]);
        row.sort_by(|a, b| b.1.total_cmp(&a.1));
        let listed = row.into_iter().take(count).zip(1u32..);
        expected.extend(
            listed.map(|((case, similarity), rank)| [query as f64 + 2.0, rank.into(), case as f64 + 2.0, similarity]),
        );
    }
    let found = scratch.json(&format!("retrieve cases.model.json cases.csv --json {options}"));
    let found: Vec<_> =
        found.iter().map(|row| ["query", "rank", "case", "similarity"].map(|key| number(&row[key]))).collect();
    assert!(found == expected, "{options}");
}

#[test]
fn the_lists_are_those_of_the_matrix_with_copies_and_ties() {
    let scratch = Scratch::new();
    let again = rows_of("servo.csv", |row| row < 20);
    scratch.write("cases.csv", rows_of("servo.csv", |_| true) + again.split_once('\n').unwrap().1);
    for method in ["weighted", "ccbi"] {
        scratch.ok(&format!("train cases.csv --method {method} --generations 2 --backend cpu"));
        for backend in ["cpu", "reference"] {
            assert_exact(&scratch, "cases.model.json", &format!("--backend {backend}"), 10, None);
            assert_exact(&scratch, "cases.model.json", &format!("--backend {backend} -k 4 --same motor"), 4, Some(0));
        }
        assert_exact(&scratch, "cases.model.json", "-k 1000", 1000, None);
        assert_exact(&scratch, "cases.model.json", "--same rise_time", 10, Some(4));
    }
}

#[test]
fn a_model_with_no_measure_retrieves_by_the_uniform_one() {
    let scratch = Scratch::new();
    scratch.write("cases.csv", rows_of("iris.csv", |_| true));
    scratch.ok("train cases.csv --method lid");
    let found = scratch.json("retrieve cases.model.json cases.csv -k 150 --json");
    let cells =
        |row: &serde_json::Value| row.as_object().unwrap().values().skip(4).take(4).map(number).collect::<Vec<_>>();
    let ranges = [3.6, 2.4, 5.9, 2.4];
    for row in &found[..150] {
        let gaps = cells(row).into_iter().zip(cells(&found[0])).zip(ranges);
        let distance: f64 = gaps.map(|((case, query), range)| (case - query).abs() / range / 4.0).sum();
        assert!((number(&row["similarity"]) - (1.0 - distance)).abs() < 1e-3, "{row}");
    }
    scratch.ok("train @parcels.jsonl --method lid");
    scratch.fails("retrieve parcels.model.json @parcels.jsonl", 1, &["nested"]);
}

#[test]
fn kept_columns_are_shown_and_can_be_compared() {
    let scratch = Scratch::new();
    scratch.ok(VALUER);
    let table = scratch.ok("retrieve sales.model.json @valuer/sales.csv --id parcel --same address --keep address");
    let mut rows = table.lines().map(|line| line.split(',').collect::<Vec<_>>());
    assert_eq!(
        rows.next().unwrap().join(" "),
        "query rank case similarity address district area built condition sold price query_address"
    );
    assert!(rows.clone().count() == 400 && rows.all(|row| row[0] == row[2] && row[4] == row[11]));
    scratch.fails("retrieve sales.model.json @valuer/subjects.csv --same distrikt", 1, &["--same", "'district'"]);
    scratch.fails("retrieve sales.model.json @valuer/subjects.csv -k 0", 2, &["-k"]);
}

#[test]
fn a_name_that_could_be_a_formula_stays_text_and_still_names_its_case() {
    let scratch = Scratch::new();
    let rows = (0..30).map(|case| format!("={case},{case},{}\n", case * 3 + case % 4));
    scratch.write("cases.csv", format!("name,rank,price\n{}", rows.collect::<String>()));
    scratch.ok("train cases.csv --id name");
    assert_mentions(
        &scratch.ok("retrieve cases.model.json cases.csv -k 1"),
        &["similarity,case_rank,price", "\n9,1,'=7,1,7,24"],
    );
    assert_mentions(&scratch.ok("remove cases.model.json '=7 =8"), &["Removed 2 cases"]);
}
