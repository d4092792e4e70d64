//! Probabilities, sets and terms of every method for classes, through the library.

use rand::RngExt;
use rand_distr::StandardNormal;

use crate::Progress;
use crate::cases::{Cases, Column, ReadOptions, Table, Values, read_cases};
use crate::lid::{Answer, Condition, MinSupport, Test};
use crate::model::{LearnedClassifier, Method, Model, Options, RegressionSettings, Training};
use crate::random::stream;
use crate::score::{Backend, BackendChoice};

fn shipped(name: &str) -> Cases {
    read_cases(format!("{}/data/{name}", env!("CARGO_MANIFEST_DIR")), &ReadOptions::default()).unwrap().cases
}

/// Cases with three uniform attributes, whose class is a function of those and of a standard normal number.
fn made(rows: usize, seed: u64, class: impl Fn(usize, [f64; 3], f64) -> &'static str) -> Cases {
    let random = &mut stream(seed, &[]);
    let problems: Vec<[f64; 3]> = (0..rows).map(|_| random.random()).collect();
    let labels = problems.iter().enumerate().map(|(row, &x)| Some(class(row, x, random.sample(StandardNormal))));
    let target = Column::symbols("y", labels);
    let column = |place: usize| Column::numbers(format!("x{place}"), problems.iter().map(|x| x[place]).collect());
    Cases::new(Table::new((0..3).map(column).collect()).unwrap(), target).unwrap()
}

/// The class depends most on x0, and x2 is idle. About one label in five is wrong.
fn noisy(rows: usize, seed: u64) -> Cases {
    made(rows, seed, |_, x, noise| if 10.0 * x[0] + 3.0 * x[1] + 2.2 * noise > 7.0 { "high" } else { "low" })
}

fn of(method: Method) -> Options {
    Options { method: Some(method), ..Options::default() }
}

fn train(cases: &Cases, options: &Options) -> Model {
    let backend = Backend::new(BackendChoice::Cpu, None);
    Model::train(cases.clone(), &options.resolve(cases).unwrap(), &backend, &Progress::default()).unwrap()
}

fn bytes(model: &Model) -> String {
    let mut json = Vec::new();
    model.write(&mut json).unwrap();
    String::from_utf8(json).unwrap()
}

#[derive(Debug)]
struct Quality {
    accuracy: f64,
    probability: f64,
    held: f64,
    size: f64,
}

fn quality(model: &Model, asked: &Cases) -> Quality {
    let answers = model.classify(&asked.attributes, None).unwrap();
    let mean = |of: fn(&Answer, &str) -> f64| {
        let each = answers.iter().enumerate().map(|(row, answer)| of(answer, &asked.target.text(row).unwrap()));
        each.sum::<f64>() / answers.len() as f64
    };
    Quality {
        accuracy: mean(|answer, truth| f64::from(answer.class() == truth)),
        probability: mean(|answer, _| answer.probability()),
        held: mean(|answer, truth| f64::from(answer.set().contains(&truth))),
        size: mean(|answer, _| answer.set().len() as f64),
    }
}

fn assert_honest(found: &Quality, slack: f64) {
    assert!((found.probability - found.accuracy).abs() < slack && found.held > 0.9 - slack, "{found:?}");
}

#[test]
fn every_method_knows_how_often_it_is_right() {
    let (cases, asked) = (noisy(1500, 1), noisy(2000, 2));
    for method in [Method::Weighted, Method::Lid, Method::CLid, Method::Antiunify, Method::Committee] {
        let model = train(&cases, &of(method));
        let found = quality(&model, &asked);
        assert_honest(&found, 0.03);
        // Every anti-unifier here has one case, so nothing tells a good answer from a bad one.
        assert!(found.size < 1.7 || method == Method::Antiunify, "{method}: {found:?}");
        assert!(method != Method::Weighted || found.accuracy > 0.79, "{method}: {found:?}");
        for answer in model.classify(&asked.attributes.select(&[0, 1, 2]), Some(0.9999)).unwrap() {
            assert_eq!((answer.set()[0], answer.set().len()), (answer.class(), 2));
            assert!((answer.verdict().probabilities().sum::<f64>() - 1.0).abs() < 1e-12);
        }
    }
}

#[test]
fn a_blank_that_no_case_has_is_named_and_paid_for() {
    let (cases, mut asked) = (noisy(1200, 3), noisy(1500, 4));
    let mut columns = asked.attributes.columns().to_vec();
    (0..asked.rows()).for_each(|row| columns[0].clear(row));
    asked.attributes = Table::new(columns).unwrap();
    for method in [Method::Weighted, Method::Lid] {
        let model = train(&cases, &of(method));
        let found = quality(&model, &asked);
        assert!(found.accuracy < 0.65, "{found:?}");
        assert_honest(&found, 0.05);
        let answer = &model.classify(&asked.attributes.select(&[0]), None).unwrap()[0];
        assert_eq!((answer.status(), &answer.verdict().outside[..]), ("outside", &[0][..]));
    }
}

#[test]
fn repeated_rows_do_not_flatter_a_model() {
    let (cases, asked) = (noisy(700, 5), noisy(2000, 6));
    let twice = cases.select(&(0..700).chain(0..700).collect::<Vec<_>>());
    for method in [Method::Weighted, Method::Lid] {
        assert_honest(&quality(&train(&twice, &of(method)), &asked), 0.045);
    }
}

#[test]
fn a_table_with_one_problem_for_each_class_is_recalled() {
    for problems in [3, 12] {
        let names: Vec<String> = (0..5 * problems).map(|row| format!("name {}", row % problems)).collect();
        let column = |name: &str| Column::symbols(name, names.iter().map(|name| Some(&**name)));
        let cases = Cases::new(Table::new(vec![column("x")]).unwrap(), column("y")).unwrap();
        assert_eq!(quality(&train(&cases, &Options::default()), &cases).accuracy, 1.0);
    }
}

#[test]
fn groups_keep_a_model_honest_about_new_ones() {
    // Each subject's five rows differ a little, and share the noise of their class.
    let subjects = noisy(500, 7);
    let rows: Vec<usize> = (0..2500).map(|row| row / 5).collect();
    let mut cases = subjects.select(&rows);
    let jitter = |column: &Column| {
        let numbers = column.numeric_labels().unwrap().iter().zip(0..);
        Column::numbers(&column.name, numbers.map(|(number, row)| number + 1e-4 * f64::from(row % 5)).collect())
    };
    cases.attributes = Table::new(cases.attributes.columns().iter().map(jitter).collect()).unwrap();
    let grouped = cases.clone().with_groups(Column::numbers("subject", rows.iter().map(|&row| row as f64).collect()));
    let (grouped, asked) = (grouped.unwrap(), noisy(2000, 8));
    for method in [Method::Weighted, Method::Lid] {
        assert!(quality(&train(&cases, &of(method)), &asked).held < 0.85);
        assert_honest(&quality(&train(&grouped, &of(method)), &asked), 0.05);
    }
}

#[test]
fn a_rare_class_gets_the_confidence_when_the_target_calibrates() {
    let class = |_, x: [f64; 3], noise: f64| if 2.0 * x[0] + noise > 2.7 { "rare" } else { "usual" };
    let (cases, asked) = (made(2500, 9, class), made(5000, 10, class));
    let rare: Vec<usize> = (0..asked.rows()).filter(|&row| asked.target.text(row).unwrap() == "rare").collect();
    for method in [Method::Weighted, Method::Lid] {
        let held = |options: &Options| quality(&train(&cases, options), &asked.select(&rare)).held;
        assert!(held(&of(method)) < 0.5);
        assert!(held(&Options { calibrate_by: Some("Y".into()), ..of(method) }) > 0.84);
    }
}

fn satisfies(table: &Table, row: usize, condition: &Condition) -> bool {
    let column = table.columns().iter().find(|column| column.name == condition.feature).unwrap();
    match (&column.values, &condition.test) {
        (Values::Symbols(symbols), Test::Is(symbol)) => symbols.get(row) == Some(symbol),
        (Values::Symbols(symbols), Test::IsNot(symbol)) => symbols.get(row).is_some_and(|own| own != symbol),
        (Values::Numbers(numbers), Test::AtMost(cut)) => numbers[row] <= *cut,
        (Values::Numbers(numbers), Test::Above(cut)) => numbers[row] > *cut,
        _ => panic!("{condition} does not suit its column"),
    }
}

#[test]
fn a_term_is_short_is_shared_and_has_true_counts() {
    for cases in [shipped("soybean.csv"), noisy(5000, 11)] {
        let Model::LearnedClasses(model) = train(&cases, &Options::default()) else { panic!("it is the default") };
        let queries = cases.attributes.select(&(0..600).step_by(23).collect::<Vec<_>>());
        for (query, why) in model.explain(&queries, None, &Progress::default()).unwrap().enumerate() {
            let (conditions, class) = (&why.reason.term.conditions, why.reason.class);
            let subsumes = |table: &Table, row: usize| conditions.iter().all(|one| satisfies(table, row, one));
            assert!((1..=4).contains(&conditions.len()) && subsumes(&queries, query));
            let nearest = why.voters.iter().find(|voter| voter.class == class).unwrap();
            assert!(subsumes(&cases.attributes, nearest.row));
            let subsumed = (0..cases.rows()).filter(|&row| subsumes(&cases.attributes, row));
            let (own, others): (Vec<_>, Vec<_>) = subsumed.partition(|&row| cases.target.text(row).unwrap() == class);
            assert_eq!((own.len() as u32, others.len() as u32), (why.reason.endorsing, why.reason.counterexamples));
            assert!((why.voters.iter().map(|voter| voter.weight).sum::<f64>() - 1.0).abs() < 1e-5);
        }
    }
}

#[test]
fn a_model_is_the_same_after_saving_after_a_break_and_on_the_reference_backend() {
    let cases = shipped("vote.csv");
    let model = train(&cases, &Options::default());
    let opened = Model::from_json(&bytes(&model)).unwrap();
    let answers = |model: &Model| -> Vec<f64> {
        model.classify(&cases.attributes, None).unwrap().iter().map(Answer::probability).collect()
    };
    assert_eq!(answers(&opened), answers(&model));

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("checkpoint");
    let (settings, backend) = (RegressionSettings::default(), Backend::new(BackendChoice::Reference, None));
    let stopped = Progress::default();
    let stop = |training: &Training<LearnedClassifier>| training.save_checkpoint(&path).map(|()| stopped.stop());
    Training::of_classes(&cases, &settings, &backend).unwrap().run(&stopped, stop).unwrap();
    let mut training = Training::of_classes(&cases, &settings, &backend).unwrap();
    training.resume(&path).unwrap();
    assert_eq!(training.generation(), 1);
    assert_eq!(bytes(&Model::LearnedClasses(training.complete(&Progress::default()).unwrap())), bytes(&model));
}

#[test]
fn an_automatic_support_gives_short_terms_and_better_answers_on_noise() {
    let (cases, asked) = (noisy(1500, 12), noisy(2000, 13));
    let model = train(&cases, &Options { min_support: Some(MinSupport::Auto), ..Options::default() });
    let Some(MinSupport::Cases(support @ 8..)) = model.settings().options().min_support else { panic!("it is large") };
    for answer in model.classify(&asked.attributes, None).unwrap() {
        let reason = answer.reason();
        assert!(reason.endorsing + reason.counterexamples >= support && reason.term.conditions.len() < 6);
    }
    assert!(quality(&model, &asked).accuracy > quality(&train(&cases, &of(Method::Lid)), &asked).accuracy + 0.03);
}

#[test]
fn cases_that_teach_no_measure_get_lid_unless_a_measure_is_asked_for() {
    let names: Vec<String> = (0..600).map(|row| format!("class {}", row / 2)).collect();
    let many = Cases { target: Column::symbols("y", names.iter().map(|name| Some(&**name))), ..noisy(600, 14) };
    for cases in [shipped("parcels.jsonl"), noisy(3, 15), many] {
        assert!(matches!(train(&cases, &Options::default()), Model::Classification(_)));
        let settings = of(Method::Weighted).resolve(&cases).unwrap();
        let refusal = Model::train(cases, &settings, &Backend::default(), &Progress::default()).unwrap_err();
        assert!(refusal.to_string().contains("lid"), "{refusal}");
    }
    for cases in
        [noisy(4, 16), made(30, 17, |_, _, _| "only"), made(30, 18, |row, _, _| if row == 0 { "one" } else { "rest" })]
    {
        assert!(quality(&train(&cases, &of(Method::Weighted)), &cases).held > 0.9);
    }
}
