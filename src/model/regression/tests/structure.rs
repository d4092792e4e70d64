//! Cases in groups and in time, and a confidence for each symbol.

use super::{both_methods, confidence, linear, made, relabelled, split, summary, train, with_column};
use crate::cases::{Cases, Column, Table};
use crate::learn::{Protocol, Split, Splits};
use crate::model::{RegressionSettings, Status};

fn counting(name: &str, rows: usize, step: usize) -> Column {
    Column::numbers(name, (0..rows).map(|row| (row / step) as f64).collect())
}

/// Each subject has an offset, and 8 rows that hardly differ.
fn subjects(count: usize, seed: u64) -> Cases {
    let alike = linear(count, seed).select(&(0..8 * count).map(|row| row / 8).collect::<Vec<_>>());
    let noise = made(8 * count, 1, seed + 100, |_, noise| 0.1 * noise);
    let alike = with_column(&alike, Column { name: "visit".into(), ..noise.attributes.columns()[0].clone() });
    relabelled(&alike, |row, label| label + noise.target.numeric_labels().unwrap()[row])
}

#[test]
fn new_groups_get_their_confidence_and_a_model_that_is_not_told_of_them_says_so() {
    let asked = subjects(200, 9);
    let mut unknown = asked.attributes.columns().to_vec();
    (0..asked.rows()).for_each(|row| unknown[1].clear(row));
    let with_blanks = Cases { attributes: Table::new(unknown).unwrap(), ..asked.clone() };
    for settings in both_methods() {
        let grouped =
            |seed: u64| train(&subjects(60, seed).with_groups(counting("subject", 480, 8)).unwrap(), &settings);
        let models = [1, 2, 3].map(grouped);
        for asked in [&asked, &with_blanks] {
            assert!(models.iter().map(|model| confidence(model, asked, 0.9)).sum::<f64>() / 3.0 > 0.86);
        }
        assert!((0..480).all(|row| models[0].role(row) == models[0].role(row / 8 * 8)));
        assert!(!summary(&models[0]).contains("--group"));
        assert!(summary(&train(&subjects(60, 1), &settings)).contains("--group"));
    }
}

#[test]
fn a_smooth_target_with_no_noise_is_not_taken_for_near_copies() {
    for attributes in [1, 2] {
        let cases = made(600, attributes, 4, |x, _| (6.0 * x.iter().product::<f64>()).sin());
        assert!(!train(&cases, &both_methods()[0]).has_near_copies());
    }
}

#[test]
fn later_queries_get_their_confidence_and_are_not_outside() {
    let drifting = relabelled(&linear(900, 5), |row, label| label + row as f64 / 30.0);
    let drifting = with_column(&with_column(&drifting, counting("day", 900, 1)), counting("year", 900, 280));
    let (known, asked) = split(&drifting, 800);
    for settings in both_methods() {
        let model = train(&known.clone().with_time("day").unwrap(), &settings);
        assert!(confidence(&model, &asked, 0.9) > 0.86);
        let answers = model.predict(&asked.attributes, None).unwrap();
        assert!(answers.iter().all(|answer| answer.outside.iter().all(|&attribute| attribute < 3)));
        let roles = &model.stored.roles;
        assert!((0..4).all(|fold| roles.known(model.cases(), Some(fold)).last() < roles.folds[fold].first()));
        assert!(
            model.explain(&known.select(&[799]).attributes, None).unwrap()[0]
                .nearest
                .iter()
                .any(|case| case.row == 799)
        );
    }
}

#[test]
fn queries_far_ahead_get_intervals_that_grow_with_the_drift() {
    let drifting = relabelled(&linear(1200, 5), |row, label| label + row as f64 / 100.0);
    let (known, asked) = split(&with_column(&drifting, counting("day", 1200, 1)), 600);
    for settings in both_methods() {
        let model = train(&known.clone().with_time("day").unwrap(), &settings);
        assert!(confidence(&model, &asked, 0.9) > 0.86);
    }
}

#[test]
fn the_confidence_holds_within_each_symbol_and_a_rare_one_gets_all_labels() {
    let kind = |row: usize| if row < 3 { "rare" } else { ["noisy", "quiet", "quiet", "quiet"][row % 4] };
    let noise = made(3000, 1, 7, |_, noise| 8.0 * noise).target;
    let cases = relabelled(&linear(3000, 6), |row, label| {
        label + f64::from(kind(row) == "noisy") * noise.numeric_labels().unwrap()[row]
    });
    let cases = with_column(&cases, Column::symbols("kind", (0..3000).map(|row| Some(kind(row)))));
    let known = split(&cases, 1000).0;
    for settings in both_methods() {
        let model = train(&known, &RegressionSettings { calibrate_by: Some("kind".into()), ..settings });
        for first in [1000, 1001] {
            let held = confidence(&model, &cases.select(&(first..3000).step_by(4).collect::<Vec<_>>()), 0.9);
            assert!((0.86..0.95).contains(&held), "{held}");
        }
        let rare = model.predict(&known.select(&[0]).attributes, None).unwrap().remove(0);
        assert!(
            known
                .target
                .numeric_labels()
                .unwrap()
                .iter()
                .all(|&label| rare.holds(label + 1e-4) || rare.holds(label - 1e-4))
        );
        assert_eq!((rare.status, rare.outside), (Status::Outside, vec![3]));
        assert!(summary(&model).contains("kind 'rare'"));
    }
}

#[test]
fn every_protocol_keeps_copies_and_groups_together_and_looks_forward() {
    let twice = linear(60, 8).select(&(0..120).map(|row| row / 2).collect::<Vec<_>>());
    let grouped = linear(120, 8).with_groups(counting("group", 120, 7)).unwrap();
    let timed = with_column(&linear(120, 8), counting("day", 120, 7)).with_time("day").unwrap();
    let lasting = Column::numbers("group", (0..120).map(|row| f64::from(row % 5)).collect());
    let both = timed.clone().with_groups(lasting).unwrap();
    let check = |cases: &Cases, may_inform: fn(usize, usize) -> bool| {
        for protocol in
            [Protocol::default(), Protocol::LeaveOneOut, "0.7/0.3".parse().unwrap(), "31/25".parse().unwrap()]
        {
            let splits = Splits::new(protocol, cases).unwrap();
            for Split { train, test } in (0..splits.folds()).map(|fold| splits.split(cases, 3, fold)) {
                assert!(train.len() > 10 && !test.is_empty());
                assert!(train.iter().all(|&case| test.iter().all(|&query| may_inform(case, query))), "{splits}");
            }
        }
    };
    check(&twice, |case, query| case / 2 != query / 2);
    check(&grouped, |case, query| case / 7 != query / 7);
    check(&timed, |case, query| case / 7 < query / 7);
    check(&both, |case, query| case / 7 < query / 7 && case % 5 != query % 5);
}
