//! The methods of a study: every combination of the listed settings, and the baselines of each, all with names.

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;
use toml::{Table, Value};

use super::file::{SHARED_DATA_KEYS, StudyFile, convert};
use crate::Result;
use crate::error::refuse;
use crate::limits::MAX_STUDY_METHODS;
use crate::model::fingerprint;
use crate::output::{listed, quoted};
use crate::study::approach::Approach;

/// The settings whose value is itself a list, so that only a list of lists varies them.
const LISTS: [&str; 1] = ["bin-edges"];
/// The settings whose value names a method well enough without its key.
const SELF_EXPLAINING: [&str; 2] = ["method", "error"];

/// A method or a baseline of a study.
pub struct Contender {
    pub name: String,
    pub method: Approach,
    /// It trains on at most so many of a split's training cases.
    pub max_train: Option<usize>,
    pub is_baseline: bool,
    /// The places of its baselines among the contenders.
    pub baselines: Vec<usize>,
}

/// Each setting as a short text; an unset one is empty, and a whole measure is told by its checksum.
pub fn settings_text(settings: &impl Serialize) -> IndexMap<String, String> {
    use serde_json::Value as Json;
    let Ok(Json::Object(settings)) = serde_json::to_value(settings) else { return IndexMap::new() };
    let text = |value: Json| match value {
        Json::Null => String::new(),
        Json::String(text) => text,
        Json::Object(_) => fingerprint(&value),
        other => other.to_string(),
    };
    settings.into_iter().map(|(key, value)| (key, text(value))).collect()
}

/// A given name, and then those of `own` settings in which some of `all` differ.
fn name(given: Option<&str>, own: &IndexMap<String, String>, all: &[&IndexMap<String, String>]) -> String {
    let varying = own.iter().filter(|&(key, value)| all.iter().any(|other| other.get(key) != Some(value)));
    let words = varying.filter_map(|(key, value)| match value.as_str() {
        "" | "false" => None,
        "true" => Some(key.clone()),
        _ if SELF_EXPLAINING.contains(&key.as_str()) => Some(value.clone()),
        _ => Some(format!("{key} {value}")),
    });
    given.map(str::to_owned).into_iter().chain(words).collect::<Vec<_>>().join(", ")
}

/// Every way to take one value from each list of a table, unless there are more than `room`.
fn combinations(table: Table, room: usize) -> Result<Vec<Table>> {
    let mut tables = vec![Table::new()];
    for (key, value) in table {
        let values = match value {
            Value::Array(values) if !LISTS.contains(&key.as_str()) || values.iter().all(Value::is_array) => values,
            value => vec![value],
        };
        if values.is_empty() {
            refuse!("the list for {} is empty", quoted(&key); "give it a value, or leave it out");
        }
        if tables.len() * values.len() > room {
            refuse!("the lists make more than {MAX_STUDY_METHODS} methods, which is the limit"; "shorten them");
        }
        let with =
            |table: &Table, value: &Value| table.clone().into_iter().chain([(key.clone(), value.clone())]).collect();
        tables = tables.iter().flat_map(|table| values.iter().map(|value| with(table, value))).collect();
    }
    Ok(tables)
}

fn take<T: serde::de::DeserializeOwned>(table: &mut Table, key: &str) -> Result<Option<T>> {
    table.remove(key).map(|value| convert(value, &[]).map_err(|error| error.at(format!("`{key}`")))).transpose()
}

/// One combination of settings.
struct Variant {
    given_name: Option<String>,
    written: IndexMap<String, String>,
    method: Approach,
    max_train: Option<usize>,
}

fn variants(file: &StudyFile, own: &Table, room: usize) -> Result<Vec<Variant>> {
    let mut table = own.clone();
    let given_name: Option<String> = take(&mut table, "name")?;
    if SHARED_DATA_KEYS.iter().any(|&key| own.contains_key(key)) {
        refuse!("all methods share their splits"; "give `group` and `time` under [[data]] or [settings]");
    }
    let is_inherited = |key: &str| !own.contains_key(key) && !SHARED_DATA_KEYS.contains(&key);
    table.extend(file.settings.clone().into_iter().filter(|(key, _)| is_inherited(key)));
    if table.contains_key("seed") {
        refuse!("all methods share their seeds"; "give `seed` and `repeats`, or `seeds`, at the top of the file");
    }
    let variant = |mut settings: Table| {
        let written = settings_text(&settings);
        let max_train = take(&mut settings, "max-train")?;
        Ok(Variant { given_name: given_name.clone(), written, method: file.approach(settings)?, max_train })
    };
    combinations(table, room)?.into_iter().map(variant).collect()
}

/// The methods in the order of the file, and then the baselines.
pub fn contenders(file: &StudyFile) -> Result<Vec<Contender>> {
    let mut all = Vec::new();
    for (index, table) in file.method.iter().enumerate() {
        let more = variants(file, table, MAX_STUDY_METHODS - all.len());
        all.extend(more.map_err(|error| error.at(format!("[[method]] {}", index + 1)))?);
    }
    if all.is_empty() {
        all = variants(file, &Table::new(), MAX_STUDY_METHODS).map_err(|error| error.at("[settings]"))?;
    }
    let mut contenders = Vec::new();
    for Variant { given_name, written, method, max_train } in &all {
        let peers: Vec<_> =
            all.iter().filter(|peer| peer.given_name == *given_name).map(|peer| &peer.written).collect();
        let name = Some(name(given_name.as_deref(), written, &peers)).filter(|name| !name.is_empty());
        let name = name.or_else(|| settings_text(method).swap_remove("method")).unwrap_or_default();
        let (method, max_train) = (method.clone(), *max_train);
        contenders.push(Contender { name, method, max_train, is_baseline: false, baselines: Vec::new() });
    }
    add_baselines(&mut contenders, file.baselines.as_deref())?;

    let mut names = IndexSet::new();
    if let Some(twin) = contenders.iter().find(|contender| !names.insert(&contender.name)) {
        refuse!(
            "two methods are called {}", quoted(&twin.name); "give each [[method]] its own `name`, and no value twice"
        );
    }
    Ok(contenders)
}

fn add_baselines(contenders: &mut Vec<Contender>, wanted: Option<&[String]>) -> Result<()> {
    // `knn` stands for `knn-1`, `knn-2` and so on.
    let matches = |word: &String, name: &str| name == word || name.starts_with(&format!("{word}-"));
    let (first, mut found) = (contenders.len(), IndexMap::new());
    for contender in contenders.iter_mut() {
        let mut offered = contender.method.baselines();
        if let Some(word) = wanted.into_iter().flatten().find(|word| !offered.iter().any(|one| matches(word, &one.0))) {
            refuse!(
                "there is no baseline {}", quoted(word); "choose from " (listed(offered.iter().map(|one| &one.0)))
            );
        }
        offered.retain(|one| wanted.is_none_or(|words| words.iter().any(|word| matches(word, &one.0))));
        let place = |one: (String, Approach)| first + found.insert_full(fingerprint(&one.1), one).0;
        contender.baselines = offered.into_iter().map(place).collect();
    }
    let texts: Vec<_> = found.values().map(|(own, method)| (own, method, settings_text(method))).collect();
    for &(own, method, ref text) in &texts {
        let peers: Vec<_> = texts.iter().filter(|(peer, ..)| *peer == own).map(|(.., text)| text).collect();
        let name = name(Some(own), text, &peers);
        let method = method.clone();
        contenders.push(Contender { name, method, max_train: None, is_baseline: true, baselines: Vec::new() });
    }
    Ok(())
}
