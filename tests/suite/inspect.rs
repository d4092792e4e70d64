//! `casebound inspect`, for a numeric target.

use crate::support::Scratch;

const QUICK: &str = "--generations 5 --population 8";

#[test]
fn each_radius_is_the_models_own_and_has_its_pair() {
    let scratch = Scratch::new();
    // Abalone has too many pairs for all to be drawn, and holds cases out for calibration.
    for (options, answering) in [
        ("@servo.csv --uncalibrated", 167u64),
        ("@auto-mpg.csv --adapt --log-target", 398),
        ("@abalone.csv --sample 100", 4177 - 835),
    ] {
        scratch.ok(&format!("train {options} {QUICK} --method ccbi -o model.json"));
        let casebound::model::Model::Regression(model) =
            casebound::model::Model::read(scratch.path("model.json")).unwrap()
        else {
            panic!("the target is numeric")
        };
        let found = scratch.json("inspect model.json --json").remove(0);
        let bins = found["profile"].as_array().unwrap();
        assert_eq!(
            bins.iter().map(|bin| bin["radius"].as_f64().unwrap()).collect::<Vec<_>>(),
            model.profile().unwrap().1
        );
        let pairs: u64 = bins.iter().map(|bin| bin["pairs"].as_u64().unwrap()).sum();
        assert_eq!(pairs, answering.pow(2));
        for bin in bins.iter().filter(|bin| bin["pairs"] != 0 && !options.contains("--adapt")) {
            let [one, other] = [0, 1].map(|side| bin["widest"][side]["label"].as_f64().unwrap());
            assert!(((one - other).abs() - bin["radius"].as_f64().unwrap()).abs() < 1e-6);
        }
    }
}

#[test]
fn a_mistyped_label_is_named() {
    let scratch = Scratch::new();
    let cases: String = (0..40).map(|x| format!("c{x},{x},{}\n", if x == 17 { 170 } else { x })).collect();
    scratch.write("cases.csv", format!("tag,x,y\n{cases}"));
    scratch.ok("train cases.csv --id tag --uncalibrated --generations 0 -o model.json");
    assert!(scratch.ok("inspect model.json").contains("The case with tag c17 is in"));
}

#[test]
fn users_text_stays_text_in_the_page_and_its_figures() {
    let scratch = Scratch::new();
    let symbols = ["</text><b>", "a&b", "\u{1b}[2J"];
    let cases: String = (0..60).map(|x| format!("<i>{x},{x},{},7,{}\n", symbols[x % 3], x + 90 * (x % 3))).collect();
    scratch.write("cases.csv", format!("<u>,<script>,<img>,flat,</title>\n{cases}"));
    for method in ["ccbi", "weighted"] {
        scratch.ok(&format!("train cases.csv --id <u> --method {method} --generations 3 --init uniform -o model.json"));
        scratch.ok("inspect model.json -o report.html --figures figures");
        let page = scratch.read("report.html");
        for markup in ["<script", "<img", "<b>", "<i>", "<u>", "\u{1b}", "NaN"] {
            assert!(!page.contains(markup), "{markup}");
        }
        assert!(page.contains("&lt;script&gt;") && page.contains("a&amp;b"));
        for figure in ["weights", "learning-curve", "functions", "tables", "similarity-space", "confidence"] {
            assert!(page.contains(&scratch.read(&format!("figures/{figure}.svg"))), "{figure}");
        }
    }
    scratch.fails("inspect model.json -o model.json", 1, &["overwrite"]);
}
