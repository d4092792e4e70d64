//! For researchers with cases or a measure of their own: nested cases with numbers, and `evaluate --matrix`.

use serde_json::json;

use crate::support::{Scratch, assert_mentions};

/// Flats as nested cases, and the same as a table.
fn flats(scratch: &Scratch) {
    let mut nested = String::new();
    let mut table = "site,site.floor,size.area,rent\n".to_owned();
    for flat in 0..60 {
        let (area, site) = (30 + flat * 7 % 61, ["town", "village"][flat % 2]);
        let floor = (flat % 5 > 0).then_some(flat % 4);
        let rent = 9 * area + 100 * (flat % 2) + flat % 7;
        nested +=
            &format!("{}\n", json!({"size": {"area": area}, "site": {"_sort": site, "floor": floor}, "rent": rent}));
        table += &format!("{site},{},{area},{rent}\n", floor.map_or(String::new(), |floor| floor.to_string()));
    }
    scratch.write("flats.jsonl", nested);
    scratch.write("flats.csv", table);
}

#[test]
fn nested_cases_with_numbers_are_learned_and_asked_like_their_table() {
    let scratch = Scratch::new();
    flats(&scratch);
    scratch.ok("train flats.jsonl --target rent --generations 1 -o nested.json");
    scratch.ok("train flats.csv --generations 1 -o table.json");
    let expected = scratch.ok("predict table.json flats.csv");
    assert_eq!(scratch.ok("predict nested.json flats.jsonl"), expected);
    assert_eq!(scratch.ok("predict nested.json flats.csv"), expected);
    assert_eq!(scratch.ok("score flats.jsonl --target rent --json"), scratch.ok("score flats.csv --json"));

    scratch.write("few.jsonl", r#"{"size": {"area": 50}, "tags": ["a", "b"], "rent": 460}"#);
    let found =
        scratch.json("evaluate flats.jsonl --target rent --generations 0 --test few.jsonl --no-baselines --json");
    assert!(found[0]["methods"][0]["point_error"]["mean"].as_f64().unwrap() < 150.0);
    assert_mentions(&scratch.ok("explain nested.json few.jsonl"), &["size.area"]);
}

#[test]
fn several_values_at_a_path_are_refused_for_numbers_and_else_leave_classes() {
    let scratch = Scratch::new();
    flats(&scratch);
    scratch.ok("train flats.jsonl --target rent --generations 0 -o model.json");
    scratch.write("twice.jsonl", "{}\n{\"size\": {\"area\": [50, 60]}}\n");
    scratch.fails("predict model.json twice.jsonl", 1, &["line 2", "'size.area' has several values"]);
    scratch.write("other.jsonl", r#"{"colour": "red"}"#);
    scratch.fails("predict model.json other.jsonl", 1, &["none of the model's paths"]);

    scratch.write("tagged.jsonl", scratch.read("flats.jsonl") + r#"{"tags": ["a", "b"], "rent": 460}"#);
    scratch.fails("train tagged.jsonl --target rent --adapt", 1, &["line 61", "--ignore tags"]);
    scratch.ok("train tagged.jsonl --target rent --adapt --generations 0 --ignore tags -o model.json");
    let notes = scratch.run("train tagged.jsonl --target rent -o classes.json").stderr;
    assert_mentions(&String::from_utf8_lossy(&notes), &["as classes, since 'tags' has several values"]);
    scratch.fails("train @parcels.jsonl --adapt", 1, &["line 1", "numbers are needed"]);
}

#[test]
fn a_matrix_is_evaluated_like_the_measure_that_wrote_it() {
    let scratch = Scratch::new();
    scratch.write(
        "measure.json",
        r#"{"attributes": {"weight": {"weight": 1, "points": [[-2000, 0], [0, 1], [900, 0]]}}}"#,
    );
    scratch.write("legs.json", r#"{"attributes": {"legs": {"weight": 1, "points": [[-8, 0], [0, 1], [4, 0]]}, "milk": {"weight": 2, "points": [[-1, 0], [0, 1], [1, 0]]}}}"#);
    for (data, measure, size) in
        [("@auto-mpg.csv", "measure.json", "imprecision"), ("@zoo.csv", "legs.json", "set_size")]
    {
        scratch.ok(&format!("similarity {data} --measures {measure} -o matrix.npy"));
        let evaluate = |options: &str| {
            let call = format!("evaluate {data} {options} --uncalibrated --folds 3 --no-baselines --json");
            scratch.json(&call).remove(0)["methods"].take()
        };
        let [by_matrix, direct] = ["--matrix matrix.npy", &format!("--init {measure} --generations 0")].map(evaluate);
        for metric in ["confidence", "empty", size] {
            let [found, expected] = [&by_matrix, &direct].map(|methods| methods[0][metric]["mean"].as_f64().unwrap());
            assert!((found - expected).abs() < 1e-9, "{metric} of {data}: {found} against {expected}");
        }
        assert_eq!(by_matrix[1]["name"], "matrix-knn-1");
    }
}

#[test]
fn a_matrix_needs_only_labels_and_is_calibrated_by_default() {
    let scratch = Scratch::new();
    let places: Vec<f64> = (0..300).map(|case| f64::from(case * 37 % 300) / 300.0).collect();
    let row =
        |query: &f64| places.iter().map(|case| (1.0 - (case - query).abs()).to_string()).collect::<Vec<_>>().join(",");
    scratch.write("matrix.csv", places.iter().map(row).collect::<Vec<_>>().join("\n"));
    let noisy = || places.iter().zip(0..).map(|(place, case)| 10.0 * place + f64::from(case * 7 % 11) / 10.0);
    scratch.write("numbers.csv", noisy().fold("y\n".to_owned(), |rows, label| format!("{rows}{label:.2}\n")));
    scratch.write(
        "classes.csv",
        noisy().fold("y\n".to_owned(), |rows, label| format!("{rows}c{}\n", (label / 4.0) as u8)),
    );
    for (data, metric, most) in [("numbers.csv", "imprecision", 2.0), ("classes.csv", "set_size", 1.3)] {
        let call = format!("evaluate {data} --header yes --matrix matrix.csv --confidence 0.95 --json");
        let methods = scratch.json(&call).remove(0)["methods"].take();
        let mean = |metric: &str| methods[0][metric]["mean"].as_f64().unwrap();
        assert!(mean("confidence") > 0.92 && mean(metric) < most, "{}", methods[0]);
        assert_eq!(methods.as_array().unwrap().len(), 5);
    }
    scratch.fails("evaluate numbers.csv --matrix matrix.csv --generations 3", 2, &["--generations", "no learning"]);
    scratch.fails("evaluate @servo.csv --matrix matrix.csv", 1, &["matrix.csv", "167"]);
}
