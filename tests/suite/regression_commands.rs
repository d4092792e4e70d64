//! `train`, `predict` and `explain` for a numeric target.

use crate::support::Scratch;

const QUICK: &str = "--population 8 --generations 3";

#[test]
fn the_model_has_the_same_bytes_on_any_backend_level_and_threads() {
    let scratch = Scratch::new();
    let servo = std::fs::read_to_string(crate::support::data("servo.csv")).unwrap();
    scratch.write("few.csv", servo.lines().take(50).collect::<Vec<_>>().join("\n"));
    for options in ["", "--method ccbi", "--uncalibrated --error pii --sample 20 --generations 12"] {
        let options = if options.contains("generations") {
            format!("{options} --population 4")
        } else {
            format!("{options} {QUICK}")
        };
        scratch.ok(&format!("train few.csv {options} --threads 1"));
        for other in ["--backend reference", "--threads 3"] {
            let mut command = scratch.command(&format!("train few.csv {options} {other} -o other.json"));
            assert!(command.env("CASEBOUND_SIMD", "scalar").output().unwrap().status.success());
            assert!(scratch.read("other.json") == scratch.read("few.model.json"), "{options} {other}");
        }
        scratch.ok(&format!("train few.csv {options} --seed 2 -o other.json"));
        assert!(scratch.read("other.json") != scratch.read("few.model.json"));
    }
}

#[test]
fn gpu_training_matrices_and_crosscheck_equal_the_cpu() {
    let scratch = Scratch::new();
    if scratch.json("devices --json")[0]["gpu"].is_null() {
        assert!(!cfg!(feature = "gpu") || std::env::var_os("CASEBOUND_REQUIRE_GPU").is_none(), "no GPU adapter");
        return scratch.fails("train @servo.csv --backend gpu", 1, &["--backend"]);
    }
    for command in [
        "train @servo.csv -o - --method ccbi --population 8 --generations 3",
        "train @servo.csv -o - --method weighted --population 4 --generations 2",
        "similarity @servo.csv",
    ] {
        assert!(
            scratch.ok(&format!("{command} --backend gpu")) == scratch.ok(&format!("{command} --backend cpu")),
            "{command}"
        );
    }
    assert!(scratch.ok("crosscheck @servo.csv --population 4").contains("gpu ("));
}

#[test]
fn gpu_and_reference_answer_and_explain_as_the_cpu_does() {
    let scratch = Scratch::new();
    let has_gpu = !scratch.json("devices --json")[0]["gpu"].is_null();
    for method in ["ccbi", "weighted"] {
        scratch.ok(&format!("train @servo.csv {QUICK} --method {method} -o model.json"));
        for command in ["predict model.json @servo.csv", "explain model.json @servo.csv --row 9", "inspect model.json"]
        {
            let usual = scratch.ok(command);
            assert_eq!(scratch.ok(&format!("{command} --backend reference")), usual);
            if has_gpu {
                assert_eq!(scratch.ok(&format!("{command} --backend gpu")), usual);
            }
            scratch.fails(&format!("{command} --adapter no-such-card"), 1, &["no-such-card", "--adapter"]);
        }
    }
}

#[test]
fn a_learned_measure_scores_as_it_did_in_training() {
    let scratch = Scratch::new();
    let summary = &scratch.json("train @abalone.csv --uncalibrated --population 6 --generations 2 --json")[0];
    let [learned, uniform] = ["abalone.model.json", "uniform"]
        .map(|measure| scratch.json(&format!("score @abalone.csv --measures {measure} --only pci-loo --json")));
    assert_eq!(
        (&summary["error_value"], &summary["uniform_error_value"]),
        (&learned[0]["pci-loo"], &uniform[0]["pci-loo"])
    );
}

#[test]
fn predict_matches_columns_by_name_and_marks_what_is_new() {
    let scratch = Scratch::new();
    scratch.ok(&format!("train @servo.csv {QUICK} -o model.json"));
    scratch.write("asked.csv", "status,vgain,pgain,screw,motor,rise_time\n=1+1,2,4,b,A,99\nx,2,40,B,Z,\n");
    let text = scratch.ok("predict model.json asked.csv --keep status");
    let rows: Vec<Vec<&str>> = text.lines().map(|line| line.split(',').collect()).collect();
    assert_eq!(rows[0], ["query_status", "lower", "point", "upper", "status", "outside"]);
    assert_eq!([rows[1][0], rows[1][4], rows[2][4], rows[2][5]], ["'=1+1", "ok", "outside", "motor; pgain"]);
    let [usual, surer] = ["", "--confidence 0.99"]
        .map(|level| scratch.json(&format!("predict model.json asked.csv --json {level}")).remove(0));
    assert_eq!(usual["upper"].as_f64(), rows[1][3].parse().ok());
    assert!(surer["upper"].as_f64() > usual["upper"].as_f64());
    scratch.fails("predict model.json asked.csv --confidence 0.999", 1, &["model.json", "needs 999 cases"]);
}

#[test]
fn explanations_name_cases_and_keep_their_text_as_text() {
    let scratch = Scratch::new();
    let rows = (0..20).map(|case| format!("<script>{case}\u{1b},{},{}\n", case * 7 % 11, case * 7 % 11 + case % 3));
    scratch.write("cases.csv", format!("name,<b>size,price\n{}", rows.collect::<String>()));
    scratch.ok(&format!("train cases.csv --id name --method ccbi {QUICK}"));
    let why = scratch.json("explain cases.model.json cases.csv --row 2 --json");
    assert!(
        why.len() == 1 && why[0]["row"] == 2 && why[0]["bounding"][0]["id"].as_str().unwrap().starts_with("<script>")
    );
    assert!(!scratch.ok("explain cases.model.json cases.csv").contains('\u{1b}'));
    scratch.ok("explain cases.model.json cases.csv -o why.html");
    let page = scratch.read("why.html");
    assert!(page.contains("&lt;script&gt;") && !page.contains("<script") && !page.contains("<b>"));
    scratch.fails("explain cases.model.json cases.csv --row 21", 1, &["cases.csv", "only 20"]);
}

#[test]
fn what_cannot_be_trained_says_why() {
    let scratch = Scratch::new();
    scratch.write("constant.csv", "a,y\n1,5\n2,5\n3,5\n");
    scratch.write("few.csv", "a,y\n1,5\n2,0\n3,7\n");
    scratch.fails("train constant.csv", 1, &["constant.csv", "'y'", "--target"]);
    scratch.fails("train few.csv", 1, &["few.csv", "at least 9 cases", "--uncalibrated"]);
    scratch.fails("train few.csv --log-target", 1, &["few.csv", "line 3", "--log-target"]);
    scratch.fails("train @iris.csv --method ccbi --adapt", 1, &["iris.csv", "--target"]);
    scratch.fails("train @abalone.csv --method ccbi --backend reference", 1, &["hours"]);
    scratch.fails("train few.csv -o few.csv", 1, &["few.csv"]);
    for wrong in
        ["--bins 257", "--confidence 90", "--population 0", "--method weighted --uncalibrated", "--bin-edges 0.5,0.2"]
    {
        scratch.fails(&format!("train few.csv {wrong}"), 2, &[]);
    }
    assert!(!scratch.path("few.model.json").exists());
}

#[test]
fn a_changed_torn_or_newer_model_is_refused_and_a_reformatted_one_is_not() {
    let scratch = Scratch::new();
    scratch.ok(&format!("train @servo.csv {QUICK} -o model.json"));
    let (model, answers) = (scratch.read("model.json"), scratch.ok("predict model.json @servo.csv"));
    for (edited, part) in [
        (model.replacen("\"confidence\":0.9", "\"confidence\":0.8", 1), "checksum"),
        (model.replacen("\"format\":2", "\"format\":3,\"more\":0", 1), "format 3"),
        (model[..model.len() / 2].to_owned(), "not a whole"),
    ] {
        scratch.write("edited.json", edited);
        scratch.fails("predict edited.json @servo.csv", 1, &["edited.json", part]);
    }
    scratch.write("edited.json", format!("{:#}", serde_json::from_str::<serde_json::Value>(&model).unwrap()));
    assert_eq!(scratch.ok("predict edited.json @servo.csv"), answers);
}
