//! The comparison grid, and a user's own weights.

use serde_json::Value;

use super::{VALUER, number};
use crate::support::{Scratch, assert_mentions};

fn numbers(list: &Value) -> impl Iterator<Item = f64> {
    list.as_array().unwrap().iter().map(number)
}

#[track_caller]
fn assert_close(found: f64, expected: f64) {
    assert!((found - expected).abs() <= 1e-6 * expected.abs(), "{found} for {expected}");
}

#[test]
fn the_figures_of_a_grid_add_up_to_the_estimate() {
    let scratch = Scratch::new();
    // A negative label rules logarithms out.
    let rows = (0..80).map(|case| format!("{},{},{}\n", case % 9, case * 7 % 13, case % 9 * 5 + case * 7 % 13 - 9));
    scratch.write("plain.csv", format!("a,b,y\n{},3,8\n", rows.collect::<String>()));
    for (data, options, count) in [("@auto-mpg.csv", "--log-target", 6), ("plain.csv", "", 3)] {
        scratch.ok(&format!("train {data} {options} -o model.json"));
        for why in scratch.json(&format!("explain model.json {data} -k {count} --json")) {
            let carriers = why["carriers"].as_array().unwrap();
            assert_eq!((carriers.len(), &why["log_target"]), (count, &Value::from(count == 6)));
            let columns = || carriers.iter().chain([&why["others"]]);
            for column in columns() {
                let [label, local, adjusted] =
                    ["counts_as", "local_adjustment", "adjusted_label"].map(|key| number(&column[key]));
                assert!((label + numbers(&column["adjustments"]).sum::<f64>() + local - adjusted).abs() < 1e-9);
                if count == 6 {
                    assert_close(
                        label * numbers(&column["factors"]).product::<f64>() * number(&column["local_factor"]),
                        adjusted,
                    );
                }
            }
            for carrier in carriers {
                let is_equal =
                    |place: usize| !why["values"][place].is_null() && why["values"][place] == carrier["values"][place];
                assert!(
                    numbers(&carrier["adjustments"])
                        .enumerate()
                        .all(|(place, change)| change == 0.0 || !is_equal(place))
                );
            }
            assert_close(columns().map(|column| number(&column["weight"])).sum(), 1.0);
            let mean = |scale: fn(f64) -> f64| {
                columns()
                    .map(|column| number(&column["weight"]) * scale(number(&column["adjusted_label"])))
                    .sum::<f64>()
            };
            let point = number(&why["point"]);
            assert!((mean(|label| label) + number(&why["averaging"]) - point).abs() < 1e-9);
            assert!((if count == 6 { mean(f64::ln).exp() } else { mean(|label| label) } - point).abs() < 1e-4);
            assert!(why["shared_term"]["conditions"].as_array().unwrap().len() <= 5);
        }
    }
}

#[test]
fn an_attributes_adjustment_is_its_true_effect() {
    let scratch = Scratch::new();
    scratch.ok(VALUER);
    for why in scratch.json("explain sales.model.json @valuer/subjects.csv -k 31 --json") {
        let area = |of: &Value| of["values"][1].as_str().unwrap().parse::<f64>().unwrap();
        for case in why["carriers"].as_array().unwrap() {
            // The prices were made with this power of the area.
            assert!((number(&case["factors"][1]) - (area(&why) / area(case)).powf(0.68)).abs() < 0.05, "{case}");
        }
    }
}

#[test]
fn a_page_speaks_the_users_language() {
    let scratch = Scratch::new();
    for method in ["weighted", "ccbi --adapt --generations 3"] {
        scratch.ok(&format!("{VALUER} --log-target --method {method}"));
        let asked = "explain sales.model.json @valuer/subjects.csv --row 1 --id parcel --keep address";
        for page in [scratch.ok(asked), scratch.ok(&format!("{asked} --html"))] {
            assert_mentions(
                &page,
                &["P-2129, 9 Weir Road", "price is between $2", "The support is", "Adjusted price", "6: P-"],
            );
            assert!(!page.contains("logarithm") && !page.contains("7: P-"), "{page}");
        }
    }
    scratch.write("far.csv", "district,area,built,condition,sold\nHarbour,9000,1850,poor,2026-01-01\n");
    assert_eq!(scratch.json("explain sales.model.json far.csv --json")[0]["support"]["grade"], "thin");
}

#[test]
fn a_fixed_attribute_keeps_its_share_and_its_function() {
    let scratch = Scratch::new();
    for method in ["weighted", "ccbi --generations 8"] {
        let weights = &scratch.json(&format!("{VALUER} --json --method {method}"))[0]["weights"];
        assert_close(number(&weights["district"]), 0.38);
        assert_close(number(&weights["area"]), 0.3);
        assert!((number(&weights["built"]) - 0.12).abs() > 1e-3, "{weights}");
        let measure: Value = serde_json::from_str(&scratch.ok("export sales.model.json --to json -o -")).unwrap();
        let [district, area] = ["district", "area"].map(|name| &measure["attributes"][name]);
        assert_eq!(area["points"], serde_json::json!([[-600.0, 0.0], [0.0, 1.0], [600.0, 0.0]]));
        assert!(district["table"]["Harbour"]["Old Town"] == 0.6 && district["fixed"] == true);
        assert!(!scratch.ok("export sales.model.json --to cbrkit -o -").contains("true"));
    }
}
