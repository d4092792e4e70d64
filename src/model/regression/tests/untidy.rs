//! Copies, wild labels, sorted files and other things that real cases have, with no option given.

use super::{
    both_methods, bytes, confidence, linear, made, mean_width, quick, relabelled, split, summary, train, with_column,
};
use crate::cases::{Cases, Column, Table};
use crate::model::{Model, RegressionSettings, Role};

fn repeated(cases: &Cases, times: impl Fn(usize) -> usize) -> Cases {
    cases.select(&(0..cases.rows()).flat_map(|row| vec![row; times(row)]).collect::<Vec<_>>())
}

#[test]
fn repeated_rows_give_what_they_give_once() {
    let (known, asked) = split(&linear(700, 1), 400);
    for settings in both_methods() {
        let once = train(&known, &settings).predict(&asked.attributes, None).unwrap();
        for times in [|_| 2, |row| 1 + row % 4, |row| 9 + row % 6, |row| 1 + row % 30] as [fn(usize) -> usize; 4] {
            let model = train(&repeated(&known, times), &settings);
            assert_eq!(model.predict(&asked.attributes, None).unwrap(), once);
            assert_eq!(model.role(model.cases().rows() - 1), Role::Copy);
        }
    }
}

#[test]
fn a_row_that_went_through_single_precision_is_a_copy() {
    let cases = repeated(&linear(100, 1), |_| 2);
    let rounded = |column: &Column| {
        let numbers = column.numeric_labels().unwrap().iter().enumerate();
        Column::numbers(&column.name, numbers.map(|(row, &x)| [x, f64::from(x as f32)][row % 2]).collect())
    };
    let table = Table::new(cases.attributes.columns().iter().map(rounded).collect()).unwrap();
    let model = train(&Cases::new(table, rounded(&cases.target)).unwrap(), &both_methods()[0]);
    assert!((0..200).all(|row| (model.role(row) == Role::Copy) == (row % 2 == 1)));
}

#[test]
fn rows_that_were_copied_many_times_do_not_calibrate() {
    let (known, asked) = split(&linear(1300, 2), 300);
    let known = repeated(&known, |row| if row % 4 == 0 { 12 } else { 1 });
    for settings in both_methods() {
        assert!(confidence(&train(&known, &settings), &asked, 0.9) > 0.86);
    }
}

#[test]
fn a_wild_label_is_named_and_moves_little_and_its_case_stays() {
    let (known, asked) = split(&linear(700, 3), 400);
    for settings in both_methods().into_iter().chain([RegressionSettings { adapt: true, ..quick() }]) {
        let clean = train(&known, &settings);
        assert!(!summary(&clean).contains("Take care"));
        for wild in [999.0, -999_999.0] {
            let model = train(&relabelled(&known, |row, label| if row == 7 { wild } else { label }), &settings);
            assert!((mean_width(&model, &asked) / mean_width(&clean, &asked) - 1.0).abs() < 0.2);
            assert!(summary(&model).contains(&format!("row 8 ({wild} counts as")));
            let why = model.explain(&known.select(&[7]).attributes, None).unwrap().remove(0);
            assert!(why.nearest.iter().any(|case| (case.row, case.label) == (7, wild)));
        }
    }
}

#[test]
fn one_zero_among_prices_does_not_rule_out_logarithms() {
    let prices = made(400, 3, 4, |x, noise| (3.0 * x[0] + 2.0 * x[1] + 0.1 * noise).exp());
    let model = train(&relabelled(&prices, |row, label| if row == 0 { 0.0 } else { label }), &both_methods()[0]);
    assert!(model.log_target() && summary(&model).contains("row 1 (0 counts as"));
    let answers = model.predict(&prices.attributes, None).unwrap();
    let Model::Regression(opened) = Model::from_json(&bytes(model)).unwrap() else { panic!("another kind") };
    assert_eq!(opened.predict(&prices.attributes, None).unwrap(), answers);
}

#[test]
fn a_few_zeros_among_counts_are_ordinary_labels_at_any_confidence() {
    let counts = made(200, 3, 4, |x, noise| (3.0 * x[0] + 2.0 * x[1] + 0.1 * noise).exp().round());
    let model = train(&relabelled(&counts, |row, label| if row < 3 { 0.0 } else { label }), &both_methods()[0]);
    assert!(!model.log_target() && model.predict(&counts.attributes, Some(0.99)).is_ok());
}

#[test]
fn shares_and_percentages_stay_within_their_limits_and_other_labels_are_free() {
    let cases = linear(400, 5);
    for settings in both_methods().into_iter().chain([RegressionSettings { adapt: true, ..quick() }]) {
        for (most, is_limit) in [(1.0, true), (100.0, true), (50.0, false)] {
            let model = train(&relabelled(&cases, |_, label| most * (label / 10.0).clamp(0.0, 1.0)), &settings);
            let answers = model.predict(&cases.attributes, None).unwrap();
            assert!(answers.iter().all(|answer| answer.holds(answer.point) && answer.interval.unwrap()[0] >= 0.0));
            assert_eq!(answers.iter().all(|answer| answer.interval.unwrap()[1] <= most), is_limit);
        }
    }
}

#[test]
fn a_noisy_subgroup_with_a_mark_keeps_its_confidence() {
    let marked = |rows: usize, seed: u64, is_noisy: fn(f64) -> bool| {
        let cases =
            made(rows, 3, seed, |x, noise| 10.0 * x[0] + 5.0 * x[1] + noise * if is_noisy(x[2]) { 5.0 } else { 1.0 });
        let [a, b, hidden] = cases.attributes.columns() else { panic!("there are three") };
        let marks = hidden.numeric_labels().unwrap().iter().map(|&x| Some(if is_noisy(x) { "noisy" } else { "quiet" }));
        let table = Table::new(vec![a.clone(), b.clone(), Column::symbols("kind", marks)]).unwrap();
        Cases::new(table, cases.target).unwrap()
    };
    let held = |seed: u64| {
        confidence(&train(&marked(800, seed, |x| x < 0.15), &both_methods()[0]), &marked(500, 99, |_| true), 0.9)
    };
    assert!((0..4).map(held).sum::<f64>() / 4.0 > 0.85);
}

#[test]
fn a_file_that_is_sorted_by_its_labels_reports_what_a_shuffled_one_does() {
    // Few distinct problems, so that most neighbours tie.
    let drawn = made(1500, 1, 6, |x, noise| (5.0 * x[0]).floor() + (10.0 * noise).round() / 10.0);
    let steps = drawn.attributes.columns()[0].numeric_labels().unwrap().iter().map(|x| (5.0 * x).floor()).collect();
    let cases = Cases::new(Table::new(vec![Column::numbers("x", steps)]).unwrap(), drawn.target).unwrap();
    let labels = cases.target.numeric_labels().unwrap();
    let mut rows: Vec<usize> = (0..1500).collect();
    rows.sort_by(|&a, &b| labels[a].total_cmp(&labels[b]));
    let sorted = cases.select(&rows);

    for settings in both_methods().into_iter().chain([RegressionSettings { adapt: true, ..quick() }]) {
        let [one, other] = [&cases, &sorted].map(|cases| train(cases, &settings));
        assert_eq!(summary(&one), summary(&other));
        assert_eq!(one.predict(&cases.attributes, None).unwrap(), other.predict(&cases.attributes, None).unwrap());
        let answers = other.held_out_predictions(0.9);
        let held = answers.iter().filter(|(answer, label)| answer.holds(*label)).count() as f64 / 1500.0;
        assert!((0.89..0.92).contains(&held), "{held}");
    }
}

#[test]
fn a_symbol_that_only_held_out_cases_have_is_outside() {
    let names: Vec<String> = (0..2500).map(|row| row.min(30).to_string()).collect();
    let cases = with_column(&linear(2500, 7), Column::symbols("kind", names.iter().map(|name| Some(name.as_str()))));
    let model = train(&cases, &RegressionSettings { generations: Some(1), ..quick() });
    let answers = model.predict(&split(&cases, 30).0.attributes, None).unwrap();
    assert!((0..30).any(|row| model.role(row) == Role::HeldOut));
    assert!((0..30).all(|row| answers[row].outside.contains(&3) == (model.role(row) != Role::Training)));
}

#[test]
fn the_point_of_ccbi_is_near_the_centre_of_labels_that_are_mostly_zero() {
    let cases = made(500, 2, 8, |_, noise| (70.0 * (noise - 0.84)).max(0.0).round());
    let mean = |numbers: Vec<f64>| numbers.iter().sum::<f64>() / 500.0;
    let answers = train(&cases, &quick()).predict(&cases.attributes, None).unwrap();
    let points = mean(answers.iter().map(|answer| answer.point).collect());
    let labels = mean(cases.target.numeric_labels().unwrap().to_vec());
    assert!((points / labels - 1.0).abs() < 0.25, "{points} for {labels}");
}
