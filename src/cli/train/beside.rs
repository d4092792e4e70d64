//! The files that a training keeps beside its model. It never takes the name of one that another run made.
//!
//! ```text
//! cars.model.json.checkpoint    cars.model.json.checkpoint-2    …
//! cars.model.stopped.json       cars.model.stopped-2.json       …
//! ```

use std::path::{Path, PathBuf};

/// The first of `word`, `word-2` and so on whose `path` is free.
fn first_free(word: &str, path: impl Fn(&str) -> PathBuf) -> PathBuf {
    let numbered = (2..).map(|number| path(&format!("{word}-{number}")));
    std::iter::once(path(word)).chain(numbered).find(|path| !path.exists()).expect("the numbers do not end")
}

fn with_ending(path: &Path, ending: &str) -> PathBuf {
    [path.as_os_str(), ending.as_ref()].join(".".as_ref()).into()
}

pub fn free_checkpoint(model: &Path) -> PathBuf {
    first_free("checkpoint", |word| with_ending(model, word))
}

/// The checkpoints that there are, in the order of their names.
pub fn checkpoints(model: &Path) -> Vec<PathBuf> {
    let first = with_ending(model, "checkpoint");
    let start = first.file_name().unwrap_or_default().to_string_lossy();
    let is_numbered = |rest: &str| rest.strip_prefix('-').is_some_and(|number| number.parse::<u32>().is_ok());
    let folder = model.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    let mut found = Vec::new();
    for name in folder.read_dir().into_iter().flatten().filter_map(|entry| Some(entry.ok()?.file_name())) {
        if name.to_string_lossy().strip_prefix(&*start).is_some_and(|rest| rest.is_empty() || is_numbered(rest)) {
            found.push(model.with_file_name(name));
        }
    }
    found.sort();
    found
}

/// Where a stopped run saves its model, if there is one under its own name already.
pub fn free_stopped_model(model: &Path) -> PathBuf {
    let ending = model.extension().map_or(String::new(), |ending| format!(".{}", ending.to_string_lossy()));
    first_free("stopped", |word| with_ending(&model.with_extension(""), &format!("{word}{ending}")))
}
