//! Any content is a model that answers or is refused, even under a right checksum.

#![no_main]

use casebound::model::Model;

#[allow(dead_code, reason = "only the checksums are needed")]
#[path = "../../src/model/digest.rs"]
mod digest;

libfuzzer_sys::fuzz_target!(|file: &str| {
    let Some((head, rest)) = file.split_once(r#""content":"#) else { return };
    let Some(content) = rest.trim_end().strip_suffix('}') else { return };
    let format = if head.contains(r#""format":1"#) { 1 } else { 2 };
    let checksum = match format {
        1 => digest::fingerprint_of_text(content),
        _ => digest::checksum(content.as_bytes()).unwrap_or_default(),
    };
    let json = format!(r#"{{"format":{format},"checksum":"{checksum}","content":{content}}}"#);
    let Ok(model) = Model::from_json(&json) else { return };
    model.write(std::io::sink()).unwrap();
    match &model {
        Model::Regression(regressor) => {
            let queries = &regressor.cases().attributes;
            let _ = (regressor.predict(queries, None), regressor.explain(queries, None));
        }
        Model::Classification(classifier) => {
            let _ = (classifier.classify(&classifier.cases().attributes), classifier.terms(10));
        }
        Model::LearnedClasses(_) => drop(model.classify(&model.cases().attributes, None)),
    }
});
