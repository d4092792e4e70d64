//! Any content is a model that answers or is refused, even under a right checksum.

#![no_main]

use casebound::model::Model;

libfuzzer_sys::fuzz_target!(|file: &str| {
    let Some((_, rest)) = file.split_once(r#""content":"#) else { return };
    let Some(content) = rest.trim_end().strip_suffix('}') else { return };
    let checksum = xxhash_rust::xxh3::xxh3_64(content.as_bytes());
    let json = format!(r#"{{"format":1,"checksum":"{checksum:016x}","content":{content}}}"#);
    let Ok(model) = Model::from_json(&json) else { return };
    model.write(std::io::sink()).unwrap();
    match &model {
        Model::Regression(regressor) => {
            let queries = &regressor.cases().attributes;
            let _ = (regressor.predict(queries, None), regressor.explain(queries, None));
        }
        Model::Classification(classifier) => {
            let _ = (classifier.classify(&classifier.cases().problems), classifier.terms(10));
        }
    }
});
