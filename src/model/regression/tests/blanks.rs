//! Queries with blanks.

use rand::RngExt;

use super::{both_methods, confidence, linear, made, mean_width, quick, relabelled, split, train, with_column};
use crate::cases::{Cases, Column, Table};
use crate::infer::Gaps;
use crate::model::{RegressionSettings, Status};
use crate::random::stream;

fn blanked(cases: &Cases, mut is_blank: impl FnMut(usize, usize) -> bool) -> Cases {
    let mut columns = cases.attributes.columns().to_vec();
    for (attribute, column) in columns.iter_mut().enumerate() {
        (0..cases.rows()).filter(|&row| is_blank(row, attribute)).for_each(|row| column.clear(row));
    }
    Cases { attributes: Table::new(columns).unwrap(), ..cases.clone() }
}

fn at_random(cases: &Cases, share: f64) -> Cases {
    let random = &mut stream(9, &[]);
    blanked(cases, |_, _| random.random_bool(share))
}

#[test]
fn blanks_that_no_case_has_get_intervals_that_hold_and_are_named() {
    let adapted = RegressionSettings { adapt: true, ..quick() };
    let [weighted, ccbi] = both_methods();
    for (settings, size) in [(&weighted, 500), (&ccbi, 500), (&adapted, 500), (&ccbi, 2500)] {
        let (known, asked) = split(&linear(size + 1000, 1), size);
        let model = train(&known, settings);
        for blank in [&[0][..], &[2], &[0, 1], &[0, 1, 2]] {
            let asked = blanked(&asked, |_, attribute| blank.contains(&attribute));
            let held = confidence(&model, &asked, 0.9);
            assert!((0.86..0.97).contains(&held), "{held} with {blank:?} blank, {settings:?}");
            let why = model.explain(&asked.select(&[0]).attributes, None).unwrap().remove(0);
            assert_eq!((why.prediction.status, &why.prediction.outside[..]), (Status::Outside, blank));
            assert_eq!(why.prediction, model.predict(&asked.attributes, None).unwrap()[0]);
        }
    }
}

#[test]
fn a_blank_costs_the_default_as_much_as_its_attribute_says() {
    let (known, asked) = split(&linear(900, 2), 600);
    let model = train(&known, &both_methods()[0]);
    let [heavy, idle] = [0, 2].map(|blank| mean_width(&model, &blanked(&asked, |_, attribute| attribute == blank)));
    // The narrowest possible are 9.8 and 3.3.
    assert!(heavy < 12.0 && idle < 4.0, "{heavy}, {idle}");
}

#[test]
fn blanks_that_some_cases_have_hold_too_even_if_they_mean_something() {
    for (every, noise) in [(20, 0.0), (2, 0.0), (10, 15.0)] {
        let noisy = |cases: &Cases, every: usize| {
            let more = made(cases.rows(), 1, 4, |_, normal| noise * normal).target;
            let cases = relabelled(cases, |row, label| {
                label + f64::from(row % every == 0) * more.numeric_labels().unwrap()[row]
            });
            blanked(&cases, |row, attribute| attribute == 0 && row % every == 0)
        };
        let (known, asked) = split(&linear(1800, 3), 800);
        for settings in both_methods() {
            let model = train(&noisy(&known, every), &settings);
            let held = confidence(&model, &noisy(&asked, 1), 0.9);
            // As few as 80 cases set this margin, which leaves three points to chance.
            assert!((0.86..0.98).contains(&held), "{held} with one in {every} blank, {settings:?}");
            assert!(!model.predict(&noisy(&asked, 1).select(&[0]).attributes, None).unwrap()[0].outside.contains(&0));
        }
    }
}

#[test]
fn queries_that_each_have_other_blanks_fall_into_few_kinds_that_hold() {
    let label =
        |x: &[f64], noise: f64| x.iter().zip(1..).map(|(x, rank)| 20.0 * x / f64::from(rank)).sum::<f64>() + noise;
    let (known, asked) = split(&made(1400, 16, 5, label), 400);
    let asked = at_random(&asked, 0.3);
    for settings in both_methods() {
        let model = train(&known, &settings);
        assert!(confidence(&model, &asked, 0.9) > 0.86);
        let gaps = Gaps::new(model.inference.importances());
        let kinds: std::collections::HashSet<_> = (0..1000).map(|row| gaps.of(&asked.attributes, row, &[])).collect();
        assert!(kinds.len() <= 16 * 7 + 12);
    }
}

#[test]
fn a_new_symbol_gets_an_interval_that_holds_however_common_the_known_ones_are() {
    let in_towns = |rows: usize, towns: usize, seed: u64| {
        let effects = made(towns, 1, seed, |_, noise| 4.0 * noise).target;
        let cases =
            relabelled(&linear(rows, seed + 1), |row, label| label + effects.numeric_labels().unwrap()[row % towns]);
        let names: Vec<String> = (0..rows).map(|row| format!("{seed}-{}", row % towns)).collect();
        with_column(&cases, Column::symbols("town", names.iter().map(|name| Some(name.as_str()))))
    };
    let asked = in_towns(1000, 1000, 20);
    for settings in both_methods() {
        for towns in [60, 300] {
            let model = train(&in_towns(600, towns, 10), &settings);
            let held = confidence(&model, &asked, 0.9);
            assert!((0.85..0.98).contains(&held), "{held} from {towns} towns, {settings:?}");
        }
    }
}
