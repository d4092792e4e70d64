//! Evolution, calibration and explanations, through the library.

mod blanks;
mod structure;
mod untidy;
mod weighted;

use rand::RngExt;
use rand_distr::StandardNormal;

use crate::cases::{Cases, Column, ReadOptions, Table, read_cases};
use crate::measure::{MeasureFile, MeasureSource};
use crate::model::{Model, Prediction, RegressionMethod, RegressionSettings, Regressor, Role, Status};
use crate::random::stream;
use crate::score::samples::Recipe;
use crate::score::{Backend, BackendChoice, Bins, ErrorFunction, Evaluator, ScoreSettings, SimilarityMatrix};
use crate::{Error, Progress};

fn shipped(name: &str) -> Cases {
    read_cases(format!("{}/data/{name}", env!("CARGO_MANIFEST_DIR")), &ReadOptions::default()).unwrap().cases
}

fn split(cases: &Cases, train: usize) -> (Cases, Cases) {
    (cases.select(&(0..train).collect::<Vec<_>>()), cases.select(&(train..cases.rows()).collect::<Vec<_>>()))
}

fn quick() -> RegressionSettings {
    RegressionSettings {
        method: RegressionMethod::Ccbi,
        population: 12,
        generations: Some(4),
        ..RegressionSettings::default()
    }
}

fn variants() -> [RegressionSettings; 4] {
    [
        quick(),
        RegressionSettings { adapt: true, ..quick() },
        RegressionSettings { method: RegressionMethod::Weighted, ..quick() },
        RegressionSettings { uncalibrated: true, ..quick() },
    ]
}

fn train(cases: &Cases, settings: &RegressionSettings) -> Regressor {
    Regressor::train(cases, settings, &Backend::new(BackendChoice::Cpu, None), &Progress::default()).unwrap()
}

/// Cases with uniform attributes, whose label is a function of those and of a standard normal number.
fn made(rows: usize, attributes: usize, seed: u64, label: impl Fn(&[f64], f64) -> f64) -> Cases {
    let random = &mut stream(seed, &[]);
    let problems: Vec<Vec<f64>> = (0..rows).map(|_| (0..attributes).map(|_| random.random()).collect()).collect();
    let labels = problems.iter().map(|problem| label(problem, random.sample(StandardNormal))).collect();
    let column =
        |place: usize| Column::numbers(format!("x{place}"), problems.iter().map(|problem| problem[place]).collect());
    Cases::new(Table::new((0..attributes).map(column).collect()).unwrap(), Column::numbers("y", labels)).unwrap()
}

fn width(answer: &Prediction) -> f64 {
    answer.interval.map(|[lower, upper]| upper - lower).unwrap()
}

fn mean_width(model: &Regressor, asked: &Cases) -> f64 {
    model.predict(&asked.attributes, None).unwrap().iter().map(width).sum::<f64>() / asked.rows() as f64
}

/// The label is 10 x0 + 5 x1 with noise, and x2 is idle.
fn linear(rows: usize, seed: u64) -> Cases {
    made(rows, 3, seed, |x, noise| 10.0 * x[0] + 5.0 * x[1] + noise)
}

fn relabelled(cases: &Cases, label: impl Fn(usize, f64) -> f64) -> Cases {
    let labels = cases.target.numeric_labels().unwrap().iter().enumerate().map(|(row, &own)| label(row, own));
    Cases { target: Column::numbers("y", labels.collect()), ..cases.clone() }
}

fn with_column(cases: &Cases, column: Column) -> Cases {
    Cases { attributes: Table::new([cases.attributes.columns(), &[column]].concat()).unwrap(), ..cases.clone() }
}

fn summary(model: &Regressor) -> String {
    crate::report::summarise(&Model::Regression(model.clone())).to_string()
}

fn both_methods() -> [RegressionSettings; 2] {
    [RegressionSettings::default(), quick()]
}

fn bytes(regressor: Regressor) -> String {
    let mut json = Vec::new();
    Model::Regression(regressor).write(&mut json).unwrap();
    String::from_utf8(json).unwrap()
}

fn confidence(model: &Regressor, test: &Cases, level: f64) -> f64 {
    let answers = model.predict(&test.attributes, Some(level)).unwrap();
    assert!(answers.iter().all(|answer| answer.interval.is_some() && answer.holds(answer.point)));
    answers.iter().zip(test.target.numeric_labels().unwrap()).filter(|(answer, label)| answer.holds(**label)).count()
        as f64
        / test.rows() as f64
}

#[test]
fn evolution_never_loses_the_best_and_keeps_functions_falling_from_one() {
    let model =
        train(&shipped("auto-mpg.csv"), &RegressionSettings { uncalibrated: true, generations: Some(30), ..quick() });
    let history = model.history();
    assert!(history.curve.is_sorted_by(|a, b| a.1 > b.1));
    assert!(history.curve.last().unwrap().1.as_f64() < 0.8 * history.uniform_error.unwrap().as_f64());
    for local in model.measures().next().unwrap().attributes.values() {
        let function = local.points.as_ref().unwrap();
        assert_eq!(function.at(0.0), 1.0);
        assert!(function.points().is_sorted_by(|a, b| if b[0] <= 0.0 { a[1] <= b[1] } else { a[1] >= b[1] }));
    }
}

#[test]
fn an_uncalibrated_interval_is_the_intersection_of_the_cases_balls() {
    let (known, asked) = split(&shipped("housing.csv"), 150);
    let model =
        train(&known, &RegressionSettings { uncalibrated: true, bins: Some(Bins::equal(64).unwrap()), ..quick() });
    let all = shipped("housing.csv");
    let mut similarities = vec![0.0f64; 506 * 506];
    let measure = model.measures().next().unwrap().clone().into();
    SimilarityMatrix::new(&all.attributes, &measure, &Backend::default())
        .unwrap()
        .fill(0..506, &mut similarities, &Progress::default())
        .unwrap();
    let (labels, bin) = (known.target.numeric_labels().unwrap(), |x: usize, y: usize| {
        ((similarities[x * 506 + y] * 64.0) as usize).min(63)
    });
    let mut radii = [0.0f64; 64];
    for (x, y) in (0..150).flat_map(|x| (0..150).map(move |y| (x, y))) {
        radii[bin(x, y)] = radii[bin(x, y)].max((labels[x] - labels[y]).abs());
    }
    let mut empty = 0;
    for (query, answer) in (150..).zip(model.predict(&asked.attributes, None).unwrap()) {
        let lower = (0..150).map(|case| labels[case] - radii[bin(query, case)]).fold(f64::MIN, f64::max);
        let upper = (0..150).map(|case| labels[case] + radii[bin(query, case)]).fold(f64::MAX, f64::min);
        assert!((answer.point - lower.midpoint(upper)).abs() < 1e-9);
        match answer.interval {
            Some(found) => assert!((found[0] - lower).abs() + (found[1] - upper).abs() < 1e-9),
            None => assert!(lower > upper && answer.status == Status::Empty),
        }
        empty += usize::from(answer.interval.is_none());
    }
    assert!((1..356).contains(&empty), "both outcomes must occur, but {empty} sets were empty");
}

#[test]
fn calibrated_intervals_hold_their_level_when_cross_fitted_and_when_held_out() {
    for settings in &variants()[..3] {
        for (size, seeds, exact) in [(150, 0..8, false), (2500, 0..5, true)] {
            let mut found = [0.0; 2];
            for seed in seeds.clone() {
                let recipe = Recipe { symbolic: 1, missing: 0.03, ..Recipe::continuous(size + 1000, 4) };
                let (known, asked) = split(&recipe.labelled(seed), size);
                let model = train(&known, settings);
                assert_eq!(model.calibration().unwrap().1, exact && settings.method == RegressionMethod::Ccbi);
                [0.5, 0.9]
                    .into_iter()
                    .zip(&mut found)
                    .for_each(|(level, sum)| *sum += confidence(&model, &asked, level) / seeds.end as f64);
            }
            assert!(
                (0.44..0.62).contains(&found[0]) && (0.865..0.96).contains(&found[1]),
                "{found:?}, {size} cases, {settings:?}"
            );
        }
    }
}

#[test]
fn held_out_labels_touch_nothing_but_calibration() {
    let cases = Recipe::continuous(2500, 3).labelled(1);
    let settings = RegressionSettings { adapt: true, ..quick() };
    let model = train(&cases, &settings);
    let mut labels = vec![5e7; 2500];
    model.base_rows().into_iter().for_each(|row| labels[row] = cases.target.numeric_labels().unwrap()[row]);
    let other = train(&Cases::new(cases.attributes.clone(), Column::numbers("y", labels)).unwrap(), &settings);
    assert!(model.measures().eq(other.measures()));
    assert_eq!(
        (model.profile(), model.case_base().known.residuals()),
        (other.profile(), other.case_base().known.residuals())
    );
    let with_role = |role: Role| (0..2500).filter(|&row| model.role(row) == role).count();
    assert_eq!([Role::HeldOut, Role::Validation(0), Role::Training].map(with_role), [500, 285, 1715]);
    let [own, others] = [model, other].map(|model| model.predict(&cases.select(&[0]).attributes, None).unwrap());
    assert_ne!(own, others);
}

#[test]
fn explanations_add_up_to_the_interval() {
    let (known, asked) = split(&shipped("auto-mpg.csv"), 360);
    for (settings, log_target) in
        variants().into_iter().flat_map(|settings| [(settings.clone(), false), (settings, true)])
    {
        let model = train(&known, &RegressionSettings { log_target, ..settings });
        let answers = model.predict(&asked.attributes, None).unwrap();
        let working = |value: f64| if model.log_target() { value.ln() } else { value };
        for (why, answer) in model.explain(&asked.attributes, None).unwrap().iter().zip(&answers) {
            assert_eq!(&why.prediction, answer);
            for (end, sum) in [why.lower, why.upper].iter().enumerate() {
                let total = sum.label + sum.adaptation + sum.radius + sum.calibration + sum.limit;
                assert!(answer.interval.is_none_or(|ends| (total - working(ends[end])).abs() < 1e-4), "{why:?}");
                assert!(why.bounding.get(end).is_none_or(|case| (working(case.label) - sum.label).abs() < 1e-12));
                // The limit is the one term that is a difference, so nothing may hide in it.
                assert!(sum.limit.abs() < 1e-6 || why.lower.total == why.upper.total || sum.total == 0.0, "{why:?}");
            }
            for case in why.bounding.iter().chain(&why.nearest) {
                assert!((case.shares.iter().sum::<f64>() - case.similarity).abs() < 1e-9);
            }
            assert_eq!(why.bounding.is_empty(), !why.carriers.is_empty());
        }
    }
}

#[test]
fn the_adaptation_of_an_explanation_is_the_true_change_of_a_linear_label() {
    let sizes: Vec<f64> = (0..200).map(|case| f64::from(case * 7 % 200)).collect();
    let table = |sizes: Vec<f64>| Table::new(vec![Column::numbers("size", sizes)]).unwrap();
    let prices = sizes.iter().enumerate().map(|(case, size)| 3.0 * size + (case % 5) as f64 / 10.0).collect();
    let model = train(&Cases::new(table(sizes), Column::numbers("price", prices)).unwrap(), &variants()[1]);
    let why = model.explain(&table(vec![260.0]), None).unwrap().remove(0);
    for (sum, case) in [why.lower, why.upper].iter().zip(&why.bounding) {
        let size: f64 = case.values[0].as_ref().unwrap().parse().unwrap();
        assert!((sum.adaptation / (3.0 * (260.0 - size)) - 1.0).abs() < 0.05, "{sum:?} from {size}");
    }
}

#[test]
fn a_measure_that_evolved_on_samples_is_better_on_all_cases() {
    let cases = shipped("housing.csv");
    let error = |generations: usize| {
        let settings =
            RegressionSettings { uncalibrated: true, sample: Some(120), generations: Some(generations), ..quick() };
        let measure = train(&cases, &settings).measures().next().unwrap().clone();
        let mut evaluator = Evaluator::new(cases.clone(), ScoreSettings::default(), &Backend::default()).unwrap();
        evaluator.score(&[measure.into()], &Progress::default()).unwrap()[0].errors[&ErrorFunction::PciLoo].as_f64()
    };
    let [start, evolved] = [0, 60].map(error);
    assert!(evolved < 0.8 * start, "{evolved} from {start}");
}

#[test]
fn a_stop_gives_the_model_so_far_and_ends_any_other_job() {
    let (cases, backend) = (shipped("servo.csv"), Backend::default());
    let stopped = Progress::default();
    stopped.stop();
    for settings in variants() {
        let model = Regressor::train(&cases, &settings, &backend, &stopped).unwrap();
        assert_eq!(model.settings().generations, Some(0));
        assert!(matches!(model.predict_watched(&cases.attributes, &[None], &stopped), Err(Error::Stopped)));
    }
    stopped.abandon();
    assert!(matches!(Regressor::train(&cases, &quick(), &backend, &stopped), Err(Error::Stopped)));
}

#[test]
fn a_saved_model_gives_the_same_answers_and_bytes() {
    let cases = Recipe { symbolic: 2, symbols: 40, missing: 0.1, ..Recipe::continuous(260, 2) }.labelled(3);
    let (known, asked) = split(&cases, 60);
    for settings in variants() {
        let model = train(&known, &settings);
        let answers = model.predict(&asked.attributes, None).unwrap();
        assert!(answers.iter().any(|answer| answer.outside.contains(&2)), "some symbols are new");
        let json = bytes(model);
        let Model::Regression(opened) = Model::from_json(&json).unwrap() else { panic!("another kind of model") };
        assert_eq!(opened.predict(&asked.attributes, None).unwrap(), answers);
        assert_eq!(bytes(opened), json);
    }
}

#[test]
fn weights_only_keeps_the_functions_of_a_given_measure() {
    let json = r#"{"attributes": {"pgain": {"weight": 1, "points": [[-2, 0.1], [0, 1], [1, 0.3]]},
        "motor": {"weight": 9, "table": {"A": {"B": 0.6}}}}}"#;
    let given: MeasureFile = serde_json::from_str(json).unwrap();
    let init = Some(MeasureSource::Given(given.clone()));
    let model =
        train(&shipped("servo.csv"), &RegressionSettings { uncalibrated: true, weights_only: true, init, ..quick() });
    let learned = &model.measures().next().unwrap().attributes;
    assert_eq!(learned["pgain"].points, given.attributes["pgain"].points);
    let table = learned["motor"].table.as_ref().unwrap();
    assert_eq!((table["A"]["B"], table["B"]["A"]), (0.6, 0.0));
    assert!(learned["pgain"].weight > learned["motor"].weight / 9.0);
}

#[test]
fn awkward_cases_train_and_answer() {
    let numbers = |name: &str, of: fn(u32) -> f64| Column::numbers(name, (0..12).map(of).collect());
    let columns = vec![
        numbers("constant", |_| 3.0),
        numbers("unknown", |_| f64::NAN),
        numbers("lonely", |case| if case == 0 { 1e9 } else { f64::NAN }),
        numbers("huge", |case| 1e15 + f64::from(case)),
        numbers("tiny", |case| 1e-200 * f64::from(case % 3)),
        Column::symbols("none", [None; 12]),
    ];
    for target in [numbers("y", |case| f64::from(case == 5)), numbers("y", |case| -f64::from(case))] {
        let cases = Cases::new(Table::new(columns.clone()).unwrap(), target).unwrap();
        for settings in variants() {
            let Model::Regression(model) = Model::from_json(&bytes(train(&cases, &settings))).unwrap() else {
                panic!("another kind")
            };
            let answers = model.predict(&cases.attributes, None).unwrap();
            assert!(answers.iter().all(|answer| answer.interval.is_some_and(|ends| (ends[1] - ends[0]).is_finite())));
        }
    }
}
