//! What must not change an answer: other queries, held-out cases, threads, saving and spelling.

use super::*;
use crate::Error;
use crate::lid::HeldOut;

/// All that an answer says, but for the wording and the calibration.
fn content(answer: &Answer) -> Value {
    let reasons = answer
        .reasons()
        .map(|one| json!([one.class, one.term.conditions, one.endorsing, one.counterexamples, one.weight]));
    json!([answer.class(), answer.term().conditions, answer.is_ambiguous(), reasons.collect::<Vec<_>>()])
}

fn contents(answers: &[Answer]) -> Vec<Value> {
    answers.iter().map(content).collect()
}

#[test]
fn an_answer_does_not_depend_on_the_other_queries() {
    for (world, settings) in worlds_and_settings(6) {
        let (classifier, answers) = world.ask(&settings);
        for (query, answer) in world.queries.iter().zip(&answers).filter(|(query, _)| !query.values[3].is_empty()) {
            let alone = classifier.classify(&world.read(std::slice::from_ref(query)).attributes).unwrap();
            assert_eq!(content(&alone[0]), content(answer));
            assert_eq!((alone[0].probabilities(), alone[0].set()), (answer.probabilities(), answer.set()));
        }
    }
}

#[test]
fn nothing_of_a_held_out_case_reaches_training() {
    for (world, settings) in worlds_and_settings(10) {
        let all = [world.queries.as_slice(), &world.cases].concat();
        let rows: Vec<_> = (0..all.len()).collect();
        let (test, train) = rows.split_at(world.queries.len());
        let cases = world.read(&all);
        let found = HeldOut::new(&cases).unwrap().classify(&cases, &settings, train, test).unwrap();
        assert_eq!(contents(&found), contents(&world.ask(&settings).1), "{settings:?}");
    }
}

#[test]
fn a_saved_classifier_answers_alike_and_has_the_same_bytes_on_any_number_of_threads() {
    let pools = [1, 3].map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    for (world, settings) in worlds_and_settings(5) {
        let [(one, answers), (three, _)] = pools.each_ref().map(|pool| pool.install(|| world.ask(&settings)));
        let saved = serde_json::to_string(&one).unwrap();
        assert_eq!(saved, serde_json::to_string(&three).unwrap());
        let loaded: Classifier = serde_json::from_str(&saved).unwrap();
        assert_eq!(contents(&loaded.classify(&world.read(&world.queries).attributes).unwrap()), contents(&answers));
        assert_eq!(serde_json::to_string(&loaded).unwrap(), saved);
    }
}

#[test]
fn a_table_of_queries_is_matched_in_any_spelling_and_must_have_every_column() {
    let world = World::new(0);
    let (classifier, answers) = world.ask(&ClassifierSettings::default());
    let shouted = table(&world.queries)
        .columns()
        .iter()
        .rev()
        .map(|column| {
            let texts: Vec<_> =
                (0..column.rows()).map(|row| column.text(row).map(|text| text.to_uppercase())).collect();
            Column::symbols(column.name.to_uppercase(), texts.iter().map(Option::as_deref))
        })
        .collect::<Vec<_>>();
    let whole = Table::new(shouted.clone()).unwrap();
    assert_eq!(contents(&classifier.classify(&whole).unwrap()), contents(&answers));
    let explained = classifier.explain(&whole, 3..5).unwrap().map(|why| why.narrowing[0].query.len());
    assert_eq!(explained.collect::<Vec<_>>(), [1, 1]);

    let refusal = classifier.classify(&Table::new(shouted[1..].to_vec()).unwrap()).unwrap_err();
    assert!(refusal.to_string().contains("needs a column 'part.size'"), "{refusal}");
}

#[test]
fn the_search_for_patterns_counts_its_cases_and_can_be_stopped() {
    let (world, progress) = (World::new(0), Progress::default());
    let settings = ClassifierSettings { method: ClassifierMethod::CLid, ..ClassifierSettings::default() };
    Classifier::train(world.read(&world.cases), &settings, &progress).unwrap();
    let done = progress.done();
    assert!(done > 2 * world.cases.len() as u64 && progress.fraction() == 1.0);
    progress.stop();
    assert!(matches!(Classifier::train(world.read(&world.cases), &settings, &progress), Err(Error::Stopped)));
    assert_eq!(progress.done(), done);
}
