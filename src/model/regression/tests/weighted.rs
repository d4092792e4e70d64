//! The default method.

use rand::RngExt;
use rand_distr::StandardNormal;

use super::{bytes, confidence, made, mean_width, shipped, split, train, width};
use crate::Progress;
use crate::cases::{Cases, Column, Table};
use crate::measure::{MeasureFile, MeasureSource};
use crate::model::{RegressionMethod, RegressionSettings, Regressor, Role, Training};
use crate::random::stream;
use crate::score::{Backend, SimilarityMatrix};

fn usual(cases: &Cases) -> Regressor {
    train(cases, &RegressionSettings::default())
}

#[test]
fn it_is_the_default_unless_a_setting_of_the_paper_is_given() {
    let cases = shipped("servo.csv");
    assert_eq!(usual(&cases).settings().method, RegressionMethod::Weighted);
    let paper = RegressionSettings { uncalibrated: true, generations: Some(1), ..RegressionSettings::default() };
    assert_eq!(train(&cases, &paper).settings().method, RegressionMethod::Ccbi);
}

#[test]
fn learning_finds_an_interaction_among_idle_attributes() {
    let (known, asked) = split(&made(2500, 8, 1, |x, noise| 40.0 * (x[0] - 0.5) * (x[1] - 0.5) + 0.5 * noise), 2000);
    let [start, learned] =
        [Some(0), None].map(|generations| train(&known, &RegressionSettings { generations, ..Default::default() }));
    let weights = &learned.measure().attributes;
    assert!(weights["x0"].weight + weights["x1"].weight > 0.7, "{weights:?}");
    // The noise alone needs a width of 1.64.
    let [before, after] = [&start, &learned].map(|model| mean_width(model, &asked));
    assert!(after < 2.0 && after < 0.9 * before, "{before}, {after}");
    assert!(confidence(&learned, &asked, 0.9) > 0.86);
}

#[test]
fn the_spread_follows_an_attribute_that_marks_noise_and_the_skew_of_that_noise() {
    let label = |x: &[f64], noise: f64| 10.0 * x[0] - 20.0 + if x[1] > 0.85 { 5.0 } else { 1.0 } * (0.6 * noise).exp();
    let (known, asked) = split(&made(5000, 3, 2, label), 2000);
    let model = usual(&known);
    let marks = asked.attributes.columns()[1].numeric_labels().unwrap();
    let (noisy, quiet): (Vec<usize>, Vec<usize>) = (0..asked.rows()).partition(|&row| marks[row] > 0.85);
    let [noisy, quiet] = [noisy, quiet].map(|rows| asked.select(&rows));
    assert!(mean_width(&model, &noisy) > 3.0 * mean_width(&model, &quiet));
    assert!(confidence(&model, &noisy, 0.9) > 0.82);
    let answers = model.predict(&quiet.attributes, None).unwrap();
    let above: f64 = answers.iter().map(|answer| answer.interval.unwrap()[1] - answer.point).sum();
    assert!(above > 0.55 * answers.iter().map(width).sum::<f64>());
}

#[test]
fn validation_takes_logarithms_only_where_they_help() {
    let product = made(600, 3, 3, |x, noise| (3.0 * x[0] + 2.0 * x[1] + 0.1 * noise).exp());
    let sum = made(600, 3, 4, |x, noise| 2.0 + 30.0 * x[0] + 20.0 * x[1] + 0.3 * noise);
    assert!(usual(&product).log_target() && !usual(&sum).log_target());
    assert!(train(&sum, &RegressionSettings { log_target: true, ..Default::default() }).log_target());
}

#[test]
fn an_answer_rests_on_the_nearest_cases_of_the_one_measure_and_any_case_can_be_one() {
    let cases = shipped("abalone.csv").select(&(0..2600).collect::<Vec<_>>());
    let model = usual(&cases);
    assert!((0..2600).all(|row| matches!(model.role(row), Role::Validation(_))));
    let matrix = SimilarityMatrix::new(&cases.attributes, &model.measure().clone().into(), &Backend::default());
    let similarities = matrix.unwrap().to_vec(&Progress::default()).unwrap();
    for (query, why) in model.explain(&cases.attributes, None).unwrap().iter().enumerate() {
        assert!(why.carriers.iter().any(|carrier| carrier.case.row == query));
        assert_eq!(why.carriers.len() + why.other_carriers, 31);
        assert!(why.carriers.is_sorted_by(|a, b| a.weight >= b.weight && b.weight > 0.0));
        let row = &similarities[query * 2600..][..2600];
        assert!(why.carriers.iter().all(|carrier| carrier.case.similarity == row[carrier.case.row]));
        let last = why.carriers.last().unwrap().case.similarity;
        assert!(row.iter().filter(|&&similarity| similarity > last).count() < why.carriers.len());
    }
}

#[test]
fn a_row_that_is_common_is_answered_with_its_own_label() {
    let drawn = made(3000, 2, 6, |x, noise| if x[1] < 0.4 { 3.0 } else { x[0] + 0.1 * noise });
    let labels = drawn.target.numeric_labels().unwrap();
    let common = labels.iter().position(|&label| label == 3.0).unwrap();
    let rows: Vec<usize> = (0..3000).map(|row| if labels[row] == 3.0 { common } else { row }).collect();
    let (known, asked) = split(&drawn.select(&rows), 1500);
    let model = usual(&known);
    assert!(confidence(&model, &asked, 0.9) > 0.87);
    assert_eq!(model.predict(&drawn.select(&[common]).attributes, None).unwrap()[0].point.round(), 3.0);
}

#[test]
fn the_confidence_holds_where_symbols_have_two_or_three_cases_each() {
    let symbol = |x: f64| (x * 800.0) as u64;
    let effect = |x: f64| stream(symbol(x), &[]).sample::<f64, _>(StandardNormal);
    let of_seed = |seed: u64| {
        let drawn = made(4000, 2, seed, |x, noise| 3.0 * effect(x[0]) + x[1] + 0.2 * noise);
        let [hidden, shown] = drawn.attributes.columns() else { panic!() };
        let names: Vec<String> = hidden.numeric_labels().unwrap().iter().map(|&x| format!("s{}", symbol(x))).collect();
        let names = names.iter().map(|name| Some(name.as_str()));
        let table = Table::new(vec![Column::symbols("s", names), shown.clone()]).unwrap();
        let (known, asked) = split(&Cases::new(table, drawn.target).unwrap(), 2000);
        confidence(&usual(&known), &asked, 0.9)
    };
    // One training is two points off by chance.
    let held = (7..11).map(of_seed).sum::<f64>() / 4.0;
    assert!(held > 0.875, "{held}");
}

#[test]
fn beyond_the_cases_an_interval_reaches_towards_the_trend() {
    let model = usual(&made(500, 1, 8, |x, noise| 10.0 * x[0] + 0.1 * noise));
    let far = Table::new(vec![Column::numbers("x0", vec![-1.0, 2.0, 1e300])]).unwrap();
    let answers = model.predict(&far, None).unwrap();
    let [below, above, wild] = [0, 1, 2].map(|query| answers[query].interval.unwrap());
    assert!(below[0] < -8.0 && below[1] < 1.0, "{below:?}");
    assert!(above[0] > 9.0 && above[1] > 18.0, "{above:?}");
    assert!(wild[1] < 100.0, "{wild:?}");
}

#[test]
fn each_option_of_learning_has_its_effect() {
    let cases = shipped("auto-mpg.csv");
    let default = RegressionSettings::default;
    let [start, learned, weights_only, others @ ..] = [
        RegressionSettings { generations: Some(0), ..default() },
        default(),
        RegressionSettings { weights_only: true, ..default() },
        RegressionSettings { population: 1, ..default() },
        RegressionSettings { sample: Some(100), ..default() },
        RegressionSettings { mutation: 0.5, ..default() },
    ]
    .map(|settings| train(&cases, &settings).measure().clone());
    assert!(others.iter().chain([&start, &weights_only]).all(|other| *other != learned));
    let bend = |measure: &MeasureFile| measure.attributes["weight"].scale.as_ref().unwrap().at(2500.0);
    assert!((bend(&weights_only) - bend(&start)).abs() < 1e-5 && (bend(&learned) - bend(&start)).abs() > 1e-3);
}

#[test]
fn a_given_measure_keeps_its_shapes_and_without_generations_its_weights() {
    let json = r#"{"attributes": {"pgain": {"weight": 1, "points": [[-2, 0.1], [0, 1], [1, 0.3]]},
        "motor": {"weight": 9, "table": {"A": {"B": 0.6}}}}}"#;
    let given: MeasureFile = serde_json::from_str(json).unwrap();
    let [kept, learned] = [Some(0), None].map(|generations| {
        let settings =
            RegressionSettings { init: Some(MeasureSource::Given(given.clone())), generations, ..Default::default() };
        train(&shipped("servo.csv"), &settings).measure().attributes.clone()
    });
    assert_eq!(["pgain", "motor", "screw"].map(|name| kept[name].weight), [1.0, 9.0, 0.0]);
    assert!(learned["pgain"].weight > learned["motor"].weight / 9.0 && learned["screw"].weight == 0.0);
    assert_eq!(learned["pgain"].points, given.attributes["pgain"].points);
    assert_eq!(learned["motor"].table.as_ref().unwrap()["A"]["B"], 0.6);
}

#[test]
fn a_checkpoint_carries_on_to_the_same_bytes() {
    let (cases, settings, backend) = (shipped("servo.csv"), RegressionSettings::default(), Backend::default());
    let file = tempfile::NamedTempFile::new().unwrap();
    let save = |training: &Training<Regressor>| {
        if training.generation() == 2 { training.save_checkpoint(&file) } else { Ok(()) }
    };
    Training::new(&cases, &settings, &backend).unwrap().run(&Progress::default(), save).unwrap();
    let mut resumed = Training::new(&cases, &settings, &backend).unwrap();
    resumed.resume(&file).unwrap();
    assert_eq!(resumed.generation(), 2);
    resumed.run(&Progress::default(), |_| Ok(())).unwrap();
    assert!(bytes(resumed.model(&Progress::default()).unwrap()) == bytes(usual(&cases)));
}
