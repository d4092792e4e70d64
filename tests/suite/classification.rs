//! Classification through the binary.

use serde_json::{Value, json};

use crate::support::{Scratch, assert_mentions, data};

const METHODS: [&str; 4] = ["lid", "c-lid", "antiunify", "committee"];

const FRUIT: &str = "name,colour,weight,fruit
a,red,150,apple
b,green,170,apple
c,red,8,cherry
d,red,10,cherry
e,yellow,120,lemon
f,yellow,120,quince
g,yellow,120,lemon
";

fn fruit(options: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("fruit.csv", FRUIT);
    scratch.write("ask.csv", "weight,Colour\n9,RED\n120,yellow\n?,?\n");
    scratch.ok(&format!("train fruit.csv --id name -o model.json {options}"));
    scratch
}

#[test]
fn an_answer_has_its_class_its_sentence_and_the_counts_where_it_is_not_unanimous() {
    let answers = fruit("").ok("predict model.json ask.csv");
    assert_mentions(
        &answers,
        &[
            "class,probability,status,support,against,class_counts,explanation,set,outside\ncherry,0.",
            ",ok,2,0,,colour ≠ yellow and weight ≤ 80,cherry|",
            ",ambiguous,2,1,lemon: 2; quince: 1,colour = yellow,lemon|",
            ",outside,2,5,apple: 2; cherry: 2; lemon: 2; quince: 1,(no condition),apple|cherry|lemon|quince,colour; weight\n",
        ],
    );
    assert!(!fruit("--conditions equal").ok("predict model.json ask.csv").contains('≠'));
}

#[test]
fn an_explanation_names_the_discriminatory_set_in_every_form() {
    let scratch = fruit("");
    let why = &scratch.json("explain model.json ask.csv --row 2 --json")[0];
    assert_eq!((&why["row"], &why["conditions"]), (&json!(2), &json!([{"feature": "colour", "is": "yellow"}])));
    assert_eq!(why["discriminatory_set"][1], json!({"id": "f", "class": "quince"}));
    assert_eq!(
        why["narrowing"],
        json!([{"condition": "colour = yellow", "query": ["yellow"], "cases": 3, "endorsing": 2}])
    );
    for form in ["", "--html"] {
        let text = scratch.ok(&format!("explain model.json ask.csv {form}"));
        assert!(
            ["fruit is lemon, because colour = yellow.", "e, g", "ambiguous"].iter().all(|part| text.contains(part))
        );
    }
    scratch.fails("explain model.json ask.csv --row 4", 1, &["no query 4"]);
}

fn classes(answers: &[Value]) -> Vec<&Value> {
    answers.iter().map(|answer| &answer["class"]).collect()
}

#[test]
fn every_method_learns_tables_and_nested_cases_alike_on_any_number_of_threads() {
    let scratch = Scratch::new();
    for (method, (file, target)) in
        METHODS.iter().flat_map(|method| [("zoo.csv", "type"), ("parcels.jsonl", "handling")].map(|set| (method, set)))
    {
        scratch.ok(&format!("train @{file} --method {method} --threads 1 -o one.json"));
        scratch.ok(&format!("train @{file} --method {method} --threads 3 -o three.json"));
        assert_eq!(scratch.read("one.json"), scratch.read("three.json"));
        let answers = scratch.json(&format!("predict one.json @{file} --keep {target} --json"));
        let right = answers.iter().filter(|answer| answer["class"] == answer[target]).count();
        assert!(right * 10 >= answers.len() * 9, "{method} on {file}: {right} of {}", answers.len());
        assert_eq!(classes(&scratch.json(&format!("explain one.json @{file} --json"))), classes(&answers));
    }
}

#[test]
fn nested_queries_are_read_like_the_cases() {
    let scratch = Scratch::new();
    scratch.ok("train @parcels.jsonl");
    scratch.write("ask.jsonl", r#"{"tag": "p1", "rout": 1, "items": ["book", {"_sort": "food", "keep_below_c": 3}]}"#);
    let output = scratch.run("predict parcels.model.json ask.jsonl --id tag");
    let (answer, notes) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    assert!(answer.contains("p1,chilled,") && answer.contains("items.keep_below_c ≤ 13"), "{answer}");
    assert!(notes.contains("'rout'") && !notes.contains("'tag'"), "{notes}");
    scratch.write("text.jsonl", r#"{"box": {"weight_kg": "3"}}"#);
    scratch.fails("predict parcels.model.json text.jsonl", 1, &["text.jsonl", "'box.weight_kg' is a number"]);
    scratch.fails("predict parcels.model.json @iris.csv", 1, &["line 1", "JSON Lines"]);
}

#[test]
fn a_committee_takes_one_file_for_each_agent_and_keeps_their_cases_private() {
    let scratch = fruit("");
    scratch.write("north.csv", "colour,weight,fruit\nred,150,apple\nyellow,120,lemon\n");
    scratch.write("south.csv", "fruit,weight,colour\ncherry,8,Red\ncherry,10,red\ncherry,7,red\napple,170,red\n");
    scratch.write("west.csv", "colour,weight,fruit\nred,160,apple\n");
    for (vote, class) in [("endorsed", "cherry"), ("plain", "apple")] {
        scratch.ok(&format!("train north.csv south.csv west.csv --method committee --vote {vote} -o team.json"));
        let why = &scratch.json("explain team.json ask.csv --row 1 --json")[0];
        assert_eq!((&why["class"], &why["discriminatory_set"]), (&json!(class), &Value::Null));
        assert_eq!(why["votes"].as_array().unwrap().len(), 3);
    }
    assert!(scratch.ok("explain team.json ask.csv --row 1").contains("agent 3"));
    scratch.write("other.csv", "colour,fruit\nred,apple\n");
    scratch.fails("train north.csv other.csv --method committee", 1, &["other.csv", "'weight'"]);
    scratch.fails("train north.csv south.csv --method committee -o south.csv", 1, &["overwrite"]);
}

#[test]
fn numbers_can_be_classes_and_dates_stay_dates() {
    let scratch = Scratch::new();
    scratch.write("days.csv", "day,grade\n2024-01-01,1\n2024-01-03,1\n2024-01-05,2\n2024-01-09,2\n");
    scratch.ok("train days.csv --method lid");
    let answer = &scratch.json("predict days.model.json days.csv --json")[0];
    assert_eq!((&answer["class"], &answer["explanation"]), (&json!("1"), &json!("day ≤ 2024-01-04")));
}

#[test]
fn options_that_would_do_nothing_are_refused() {
    let scratch = fruit("");
    scratch.fails("train fruit.csv --method lid --agents 3", 2, &["--method committee"]);
    scratch.fails("train fruit.csv --method lid --adapt", 2, &["--adapt", "not an option of lid"]);
    scratch.fails("train fruit.csv --method committee --agents 0", 2, &["2 to 100"]);
    scratch.fails("train fruit.csv new.json", 2, &["-o"]);
    scratch.fails("train fruit.csv --method ccbi --adapt", 1, &["holds symbols"]);
    scratch.fails("train @parcels.jsonl --method weighted", 1, &["nested"]);
    scratch.fails("train fruit.csv --method antiunify --min-support 3", 2, &["--min-support"]);
    scratch.fails("score @servo.csv --measures model.json", 1, &["no similarity measure"]);
}

#[test]
fn a_users_text_stays_text() {
    let scratch = Scratch::new();
    scratch.write("odd.csv", "=a,k\n<b>,=1+1\n<b>,=1+1\nx\u{1b}[2J,<script>\nx\u{1b}[2J,<script>\n");
    assert!(!scratch.ok("train odd.csv").contains('\u{1b}'));
    assert!(scratch.ok("predict odd.model.json odd.csv").contains(",ok,2,0,,'=a = <b>,'=1+1|<script>"));
    assert!(!scratch.ok("explain odd.model.json odd.csv").contains('\u{1b}'));
    let page = scratch.ok("explain odd.model.json odd.csv --html");
    assert!(page.contains("&lt;script&gt;") && !page.contains("<script>") && !page.contains("<b>"));
}

#[test]
fn an_interval_comes_with_the_term_that_its_cases_share_with_the_query() {
    let scratch = Scratch::new();
    let text = std::fs::read_to_string(data("servo.csv")).unwrap();
    let names: Vec<_> = text.lines().next().unwrap().split(',').collect();
    for (method, behind) in [("ccbi", "bounding"), ("weighted", "carriers")] {
        scratch.ok(&format!("train @servo.csv --method {method} --generations 2 --backend cpu"));
        for why in scratch.json("explain servo.model.json @servo.csv --json") {
            let all = || why[behind].as_array().unwrap().iter().chain([&why]);
            let condition = |(place, name): (usize, &&str)| {
                let values: Vec<_> = all().map(|one| one["values"][place].as_str().unwrap()).collect();
                let numbers: Vec<f64> = values.iter().filter_map(|value| value.parse().ok()).collect();
                match [f64::min, f64::max].map(|end| numbers.iter().copied().reduce(end)) {
                    [Some(low), Some(high)] => Some(json!({"feature": name, "between": [low, high]})),
                    _ => values
                        .iter()
                        .all(|value| *value == values[0])
                        .then(|| json!({"feature": name, "is": values[0]})),
                }
            };
            let expected: Value = names[..4].iter().enumerate().filter_map(condition).collect();
            assert_eq!(why["shared_term"]["conditions"], expected);
        }
    }
    assert!(scratch.ok("explain servo.model.json @servo.csv --row 1").contains("pgain"));
}

fn accuracy(evaluation: &Value, method: &str) -> f64 {
    let named = evaluation["methods"].as_array().unwrap().iter().find(|one| one["name"] == method);
    named.unwrap()["accuracy"]["mean"].as_f64().unwrap()
}

#[test]
fn evaluation_counts_what_predict_answers() {
    let scratch = fruit("");
    scratch.write(
        "test.csv",
        "name,colour,weight,fruit\nw,red,9,cherry\nx,yellow,120,quince\ny,blue,1,plum\nz,red,160,apple\n",
    );
    let result = &scratch.json("evaluate fruit.csv --id name --test test.csv -o answers.csv --json")[0];
    let confusion =
        json!({"apple": {"apple": 1}, "cherry": {"cherry": 1}, "plum": {"cherry": 1}, "quince": {"lemon": 1}});
    assert_eq!(result["confusion"], confusion);
    let lid = &result["methods"][0];
    assert_eq!([&lid["ambiguous"]["mean"], &lid["explanation_length"]["mean"]], [0.25, 1.75]);
    assert_eq!(["lid", "majority-class", "nearest-neighbour"].map(|method| accuracy(result, method)), [0.5, 0.25, 0.5]);
    assert!(scratch.read("answers.csv").contains("x,quince,lemon,ambiguous,colour = yellow"));
    assert!(scratch.ok("evaluate fruit.csv --id name --loo").contains("Confusion matrix"));
}

#[test]
fn the_default_gives_probabilities_and_a_set_and_names_an_unknown_symbol() {
    let scratch = Scratch::new();
    assert_mentions(&scratch.ok("train @car.csv"), &["weighted for class", "majority class has 70.0%", "Weights"]);
    scratch.write("ask.csv", "buying,maint,doors,persons,lug_boot,safety\nlow,low,4,4,big,low\nlow,low,4,4,big,lo\n");
    let answers = scratch.json("predict car.model.json ask.csv --json");
    let [known, mistyped] = [&answers[0], &answers[1]];
    assert_eq!([&known["set"], &known["status"]], [&json!(["unacc"]), &json!("ok")]);
    assert_eq!(known["explanation"], "safety = low");
    assert!(known["probability"].as_f64().unwrap() > 0.95 && known["probability"] == known["probabilities"]["unacc"]);
    assert_eq!([&mistyped["status"], &mistyped["outside"]], ["outside", "safety"]);
    assert!(mistyped["set"].as_array().unwrap().len() > 1, "{mistyped}");

    scratch.ok("inspect car.model.json --figures figures");
    assert!(scratch.read("figures/reliability.svg").contains("Answers that were right"));
    scratch.ok("export car.model.json --to json -o measure.json");
    assert!(
        scratch.ok("similarity @car.csv --measures measure.json")
            == scratch.ok("similarity @car.csv --measures car.model.json")
    );
}

#[test]
fn an_evaluation_judges_probabilities_and_sets() {
    let scratch = Scratch::new();
    let result = &scratch.json("evaluate @vote.csv --folds 4 -o answers.csv --json")[0];
    let mean = |method: usize, metric: &str| result["methods"][method][metric]["mean"].as_f64().unwrap();
    assert!(
        mean(0, "brier") < 0.1
            && mean(0, "log_loss") < 0.2
            && mean(0, "confidence") > 0.87
            && mean(0, "set_size") < 1.1
    );
    assert!((mean(2, "brier") - 0.474).abs() < 0.02 && result["recall"]["democrat"].as_f64().unwrap() > 0.9);

    // The area under the curve, by its definition: the share of pairs of a democrat and another that are in order.
    let answers = scratch.read("answers.csv");
    let rows = answers.lines().skip(1).map(|line| line.split(',').collect::<Vec<_>>());
    let of_democrat =
        |row: &[&str]| row[8].parse().map(|own: f64| if row[5] == "democrat" { own } else { 1.0 - own }).unwrap();
    let (own, others): (Vec<_>, Vec<_>) = rows.partition(|row| row[4] == "democrat");
    let in_order =
        own.iter().flat_map(|one| others.iter().filter(|other| of_democrat(one) > of_democrat(other))).count();
    assert!((in_order as f64 / (own.len() * others.len()) as f64 - mean(0, "auc")).abs() < 1e-3);
}

#[test]
fn tied_neighbours_vote() {
    let scratch = Scratch::new();
    // Sorted by class; four in five cases of each symbol have its class.
    let rows =
        [("p,a", 80), ("q,a", 20), ("p,b", 20), ("q,b", 80)].map(|(row, times)| format!("{row}\n").repeat(times));
    scratch.write("tied.csv", format!("x,y\n{}", rows.concat()));
    let result = &scratch.json("evaluate tied.csv --method lid --test tied.csv --json")[0];
    assert_eq!(accuracy(result, "nearest-neighbour"), 0.8);
}

#[test]
fn the_methods_keep_their_accuracy() {
    let scratch = Scratch::new();
    for (options, method, least) in [
        ("@car.csv", "lid", 0.97),
        ("@car.csv --conditions equal", "lid", 0.92),
        ("@soybean.csv", "lid", 0.9),
        ("@tic-tac-toe.csv", "c-lid", 0.95),
        ("@zoo.csv", "antiunify", 0.9),
        ("@parcels.jsonl", "lid", 0.8),
    ] {
        let result =
            &scratch.json(&format!("evaluate {options} --method {method} --repeats 2 --no-baselines --json"))[0];
        assert!(accuracy(result, method) > least, "{options}: {}", accuracy(result, method));
    }
    let result = &scratch.json("evaluate @soybean.csv --method committee --agents 9 --dealing skewed --json")[0];
    assert!(accuracy(result, "committee") > accuracy(result, "plain-vote") + 0.03);
}

#[test]
fn inspection_lists_the_patterns_with_their_support() {
    for (caching, lemons) in [("pure", vec![]), ("majority", vec![json!([2, 1, "colour = yellow"])])] {
        let scratch = fruit(&format!("--method c-lid --caching {caching}"));
        let found = &scratch.json("inspect model.json --json")[0];
        let patterns = found["terms"].as_array().unwrap().iter().filter(|pattern| pattern["class"] == "lemon");
        let listed = patterns.map(|one| json!([one["endorsing"], one["counterexamples"], one["explanation"]]));
        assert_eq!(listed.collect::<Vec<_>>(), lemons);
        scratch.ok("inspect model.json -o page.html");
        assert!(
            [scratch.ok("inspect model.json"), scratch.read("page.html")]
                .iter()
                .all(|text| text.contains("weight ≤ 80"))
        );
    }
}

#[test]
fn a_study_gives_what_evaluate_gives() {
    let scratch = Scratch::new();
    std::fs::copy(data("parcels.jsonl"), scratch.path("parcels.jsonl")).unwrap();
    scratch.write(
        "s.toml",
        "task = 'classification'\n[[data]]\npath = 'parcels.jsonl'\n[[method]]\nmethod = ['lid', 'committee']",
    );
    scratch.ok("study s.toml -o out");
    let mut results = csv::Reader::from_path(scratch.path("out/results.csv")).unwrap();
    let rows: Vec<std::collections::HashMap<String, String>> = results.deserialize().map(Result::unwrap).collect();
    for method in ["lid", "committee"] {
        let row = rows.iter().find(|row| row["name"] == method).unwrap();
        let mean: f64 = row["accuracy"].parse().unwrap();
        let evaluation = &scratch.json(&format!("evaluate parcels.jsonl --method {method} --json"))[0];
        assert!((mean - accuracy(evaluation, method)).abs() < 1e-9, "{method}: {mean}");
    }
    assert!(scratch.read("out/report.html").contains("plain-vote"));
}
