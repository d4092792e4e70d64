//! `score`, `similarity` and `crosscheck` from the command line.

use serde_json::Value;

use crate::support::Scratch;

const CASES: &str = "length,sex,rings\n0.4,M,7\n0.55,F,9\n,F,10\n0.2,I,4\n0.61,M,12\n";
const MEASURE: &str = r#"{"attributes": {
  "length": {"weight": 2, "points": [[-0.5, 0], [0, 1], [0.3, 0.2]], "missing": 0.4},
  "sex": {"weight": 1, "table": {"M": {"F": 0.8}, "F": {"M": 0.7}}}
}}"#;

fn numbers(value: &Value) -> Vec<f64> {
    value.as_array().map_or_else(|| vec![value.as_f64().unwrap()], |all| all.iter().flat_map(numbers).collect())
}

fn matrix(csv: &str) -> Vec<Vec<f64>> {
    csv.lines().map(|line| line.split(',').map(|cell| cell.parse().unwrap()).collect()).collect()
}

/// The vectors are the answers of an independent program that follows the definitions in rational arithmetic.
#[test]
fn errors_equal_the_literal_vectors() {
    let scratch = Scratch::new();
    for line in [include_str!("../vectors/literal.jsonl"), include_str!("../vectors/solutions.jsonl")].concat().lines()
    {
        let vector: Value = serde_json::from_str(line).unwrap();
        let labels = vector["labels"].as_array().unwrap().iter().map(|label| format!("{}\n", label.as_str().unwrap()));
        scratch.write("cases.csv", format!("label\n{}", labels.collect::<String>()));
        let rows =
            vector["matrix"].as_array().unwrap().iter().map(|row| row.to_string().replace(['[', ']'], "") + "\n");
        scratch.write("matrix.csv", rows.collect::<String>());
        let solutions = vector.get("solutions").map_or("", |solutions| {
            scratch.write("solutions.json", solutions.to_string());
            "--solution-similarity solutions.json"
        });
        for backend in ["reference", "cpu"] {
            let found = &scratch.json(&format!(
                "score cases.csv --matrix matrix.csv --bins {} {solutions} --backend {backend} --per-case --json",
                vector["bins"]
            ))[0];
            for (name, expected) in vector["expected"].as_object().unwrap() {
                if expected.is_u64() {
                    assert_eq!(&found[name], expected, "{name} on {backend}");
                    let shares = found["cases"].as_array().unwrap().iter().map(|case| case[name].as_u64().unwrap());
                    assert_eq!(Some(shares.sum()), expected.as_u64(), "shares of {name}");
                }
                let (found, expected) = (numbers(&found[name]), numbers(expected));
                assert_eq!(found.len(), expected.len());
                assert!(
                    found.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-9),
                    "{name}: {found:?} against {expected:?}"
                );
            }
        }
    }
}

#[test]
fn a_matrix_is_what_the_measure_defines_with_the_query_as_the_row() {
    let scratch = Scratch::new();
    scratch.write("cases.csv", CASES);
    scratch.write("measure.json", MEASURE);
    for backend in ["cpu", "reference"] {
        let found = matrix(&scratch.ok(&format!("similarity cases.csv --measures measure.json --backend {backend}")));
        let by_hand = [
            ((0, 1), (2.0 * 0.6 + 0.8) / 3.0),
            ((1, 0), (2.0 * 0.7 + 0.7) / 3.0),
            ((2, 2), (2.0 * 0.4 + 1.0) / 3.0),
            ((3, 4), 0.4 / 3.0),
        ];
        for ((query, case), expected) in by_hand {
            assert!((found[query][case] - expected).abs() < 1e-4, "{query}, {case}: {}", found[query][case]);
        }
        assert_eq!(found[0][0], 1.0);
    }
    let euclidean = matrix(&scratch.ok("similarity cases.csv --measures euclidean"));
    assert!((euclidean[0][4] - (1.0 - ((0.21f64 / 0.41).powi(2) / 2.0).sqrt())).abs() < 1e-4);
    assert!((euclidean[1][2] - (1.0 - 0.125f64.sqrt())).abs() < 1e-4);
}

#[test]
fn a_written_matrix_scores_like_its_measure() {
    let scratch = Scratch::new();
    scratch.ok("train @auto-mpg.csv --uncalibrated --generations 3 -o model.json");
    for (measure, file) in [("euclidean", "matrix.csv"), ("model.json", "matrix.npy")] {
        scratch.ok(&format!("similarity @auto-mpg.csv --measures {measure} -o {file}"));
        let [direct, by_matrix] = [format!("--measures {measure}"), format!("--matrix {file}")]
            .map(|source| scratch.json(&format!("score @auto-mpg.csv {source} --bins 77 --json")));
        assert_eq!(direct, by_matrix);
    }
}

#[test]
fn each_line_of_measures_gets_its_own_result() {
    let scratch = Scratch::new();
    scratch.write("cases.csv", CASES);
    let other = r#"{"attributes": {"SEX": {"weight": 1}}}"#;
    scratch.write("first.json", MEASURE);
    scratch.write("second.json", other);
    scratch.write("both.jsonl", format!("\u{feff}{}\r\n\r\n{other}\r\n", MEASURE.replace('\n', "")));
    let [first, second, both] = ["first.json", "second.json", "both.jsonl"]
        .map(|file| scratch.json(&format!("score cases.csv --measures {file} --json")));
    assert_ne!(first, second);
    assert_eq!(both, [first, second].concat());
}

#[test]
fn a_bad_measure_names_the_file_the_place_and_the_remedy() {
    let scratch = Scratch::new();
    scratch.write("cases.csv", CASES);
    for (local, parts) in [
        (r#""lenght": {"weight": 1}"#, &["'lenght'", "did you mean 'length'"][..]),
        (r#""length": {"weight": -1}"#, &["'length'", "0 or more"]),
        (r#""length": {"weight": 0}"#, &["weights"]),
        (r#""length": {"weight": 1, "points": [[0, 1], [-1, 0]]}"#, &["line 1", "rising"]),
        (r#""length": {"weight": 1, "points": [[0, 1.5]]}"#, &["1.5", "from 0 to 1"]),
        (r#""length": {"weight": 1, "points": [[0, 1], [1e-12, 0]]}"#, &["'length'", "too steep"]),
        (r#""length": {"weight": 1, "table": {}}"#, &["--symbolic length"]),
        (r#""length": {"weight": 1}, "length": {"weight": 2}"#, &["length", "twice"]),
        (r#""sex": {"weight": 1, "points": [[0, 1]]}"#, &["'sex'", "`table`"]),
        (r#""sex": {"weigth": 1}"#, &["weigth", "line 1"]),
    ] {
        scratch.write("bad.json", format!(r#"{{"attributes": {{{local}}}}}"#));
        scratch.fails("score cases.csv --measures bad.json", 1, &[&["bad.json"], parts].concat());
    }
}

#[test]
fn a_bad_matrix_is_refused() {
    let scratch = Scratch::new();
    scratch.write("cases.csv", "id,y\nfirst,1\nsecond,3\n");
    for (matrix, part) in [
        ("1,0\n", "1 rows"),
        ("1,0\n0,1\n0,1\n", "more than 2 rows"),
        ("1,0\n0\n", "line 2"),
        ("1,nan\n0,1\n", "row 1, column 2"),
        ("a,b\n1,0\n0,1\n", "header"),
    ] {
        scratch.write("bad.csv", matrix);
        scratch.fails("score cases.csv --matrix bad.csv", 1, &["bad.csv", part]);
    }
    scratch.write("plain.csv", "1,0.5\n0.25,1\n");
    scratch.write("german.csv", "1;0,5\r\n\r\n0,25;1\r\n");
    assert_eq!(
        scratch.ok("score cases.csv --matrix plain.csv --json"),
        scratch.ok("score cases.csv --matrix german.csv --json")
    );
}

#[test]
fn crosscheck_and_speed_report_what_they_ran() {
    let scratch = Scratch::new();
    let check = &scratch.json("crosscheck @servo.csv --backend cpu --population 4 --json")[0];
    assert_eq!(
        (&check["comparisons"][0]["backends"][0], &check["comparisons"][1]["cases"]),
        (&"reference".into(), &167.into())
    );
    assert_eq!(check["differences"], serde_json::json!([]));
    let speed = &scratch.json("speed --backend cpu --cases 40 --population 2 --seconds 1 --json")[0];
    assert_eq!((&speed["throughput"][0]["backend"], &speed["throughput"][0]["cases"]), (&"cpu".into(), &40.into()));
}
