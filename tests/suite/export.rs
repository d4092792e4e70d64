//! `casebound export`. The tests in `python/tests` run the exports in cbrkit and through another XML parser.

use crate::support::Scratch;

fn with_model(options: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.ok(&format!("train @auto-mpg.csv --generations 3 --population 8 -o model.json {options}"));
    scratch
}

fn notes(scratch: &Scratch, arguments: &str) -> String {
    let output = scratch.run(arguments);
    assert!(output.status.success());
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn the_json_measure_gives_the_models_similarities() {
    let scratch = with_model("");
    scratch.ok("export model.json --to json -o measure.json");
    assert_eq!(scratch.ok("export model.json --to json"), scratch.read("measure.json"));
    let matrix = |measure: &str| scratch.ok(&format!("similarity @auto-mpg.csv --measures {measure}"));
    assert!(matrix("measure.json") == matrix("model.json"));
    assert!(matrix("measure.json") != matrix("uniform"));
}

#[test]
fn exports_say_what_they_change() {
    let scratch = with_model("--method weighted");
    let cbrkit = notes(&scratch, "export model.json --to cbrkit -o measure.py");
    assert!(cbrkit.contains("at most 0.000") && cbrkit.contains("all 158,404 pairs"), "{cbrkit}");
    assert!(cbrkit.contains("adapts labels"), "{cbrkit}");
    let mycbr = notes(&scratch, "export model.json --to mycbr -o cars.prj");
    assert!(mycbr.contains("no scales") && mycbr.contains("at most 0.000"), "{mycbr}");
    let project = zip::ZipArchive::new(std::fs::File::open(scratch.path("cars.prj")).unwrap()).unwrap();
    assert_eq!(project.len(), 3);
    assert!(project.index_for_name("cars.myCBR").is_some());
}

#[test]
fn wrong_exports_are_refused() {
    let scratch = with_model("");
    scratch.fails("export model.json --to mycbr", 2, &["-o FILE.prj"]);
    scratch.fails("export model.json --to json -o model.json", 1, &["overwrite"]);
    scratch.ok("train @iris.csv --method lid");
    scratch.fails("export iris.model.json --to json", 1, &["iris.model.json", "no similarity measure"]);
    scratch.fails("export @servo.csv --to json", 1, &["servo.csv", "model"]);
}
