//! Reads nested cases from JSON Lines.

use std::io::Read;
use std::path::Path;

use super::flatten::Flattener;
use super::objects::{Objects, ids, text};
use crate::cases::findings::Findings;
use crate::cases::read::keep_labelled;
use crate::cases::sheet::Source;
use crate::cases::{ClassifiedCases, Column, Names, Problems, ReadOptions, Reading, Symbols, Values};
use crate::error::{Result, refuse};
use crate::limits::{MAX_CASES, MAX_TEXT_BYTES};
use crate::output::quoted;

/// Whether a file's name says that it holds JSON Lines.
pub fn is_nested_file(path: &Path) -> bool {
    path.extension()
        .is_some_and(|ending| ["jsonl", "ndjson", "json"].iter().any(|ours| ending.eq_ignore_ascii_case(ours)))
}

/// Reads nested cases from JSON Lines in any bytes, which messages call `name`. The class is the last key of the first
/// case, unless the options name a target.
pub fn read_nested_cases_from(
    bytes: impl Read + Send,
    name: &str,
    options: &ReadOptions,
) -> Result<Reading<ClassifiedCases>> {
    read_nested_source(Source::new(bytes, name), options, true)
}

/// Reads further cases with the given class key. Paths that the options name need not occur in them.
pub fn read_more_nested_cases(path: &Path, target: &str, options: &ReadOptions) -> Result<Reading<ClassifiedCases>> {
    read_nested_source(Source::open(path)?, &ReadOptions { target: Some(target.to_owned()), ..options.clone() }, false)
}

pub fn read_nested_source(
    source: Source,
    options: &ReadOptions,
    checks_paths: bool,
) -> Result<Reading<ClassifiedCases>> {
    let mut findings = Findings::about(&source.name);
    let cases = Objects::open(source, &options.dialect)
        .and_then(|objects| read_labelled(objects, options, checks_paths, &mut findings));
    Ok(Reading { cases: findings.conclude(cases)?, notes: findings.notes })
}

fn read_labelled(
    mut objects: Objects,
    options: &ReadOptions,
    checks_paths: bool,
    findings: &mut Findings,
) -> Result<ClassifiedCases> {
    let mut flattener = Flattener::new(&options.missing, options.symbolic.iter().cloned().collect());
    flattener.ignored = options.ignore.iter().cloned().collect();
    let (mut target, mut keys) = (options.target.clone(), Vec::new());
    let (mut lines, mut labels, mut names) = (Vec::new(), Symbols::default(), Symbols::default());
    while let Some(mut object) = objects.next()? {
        if keys.is_empty() {
            keys = object.keys().cloned().collect();
        }
        let Some(key) = target.as_ref().or(keys.last()).cloned() else {
            refuse!("line {} has no key, so it cannot show which key is the class", objects.line.number);
        };
        let mut read = || {
            names.push(options.id.as_ref().map(|id| text(&object, id)).transpose()?.flatten().as_deref());
            let label = text(&object, &key).map_err(|error| error.at("the class, which --target can choose"))?;
            let label = label.filter(|label| !label.is_empty() && !flattener.missing.was_given(label));
            labels.push(label.as_deref());
            object.retain(|own, _| *own != key && Some(own) != options.id.as_ref());
            label.map_or(Ok(()), |_| flattener.add(&object))
        };
        read().map_err(|error| error.at(format!("line {}", objects.line.number)))?;
        target = Some(key);
        lines.push(objects.line.number);
        if lines.len() > MAX_CASES || objects.bytes > MAX_TEXT_BYTES {
            refuse!("this is past the limit of {MAX_CASES} cases or {MAX_TEXT_BYTES} bytes; use a sample");
        }
    }
    let (Some(target), false) = (target, lines.is_empty()) else { refuse!("there are no cases") };
    for (option, key, found) in [("--target", options.target.as_ref(), &labels), ("--id", options.id.as_ref(), &names)]
    {
        if let Some(key) = key.filter(|_| found.names.is_empty()) {
            let hint = Names::new(keys.iter().cloned()).suggest(key, |_| true);
            refuse!("{option}: no case has a value for the top-level key {}; {hint}", quoted(key));
        }
    }
    let mut named = options.ignore.iter().chain(&options.symbolic);
    if let Some(path) = named.find(|&path| checks_paths && *path != target && !flattener.met.contains(path)) {
        refuse!("no case has the path {}; write its keys from the top, with dots between them", quoted(path));
    }
    let labelled = keep_labelled(&lines, |row| labels.get(row).is_some(), &target, findings)?;
    let attributes = flattener.builder.finish(&options.missing);
    if attributes.paths().is_empty() {
        refuse!("the cases have no value besides the class {}", quoted(&target));
    }
    if options.target.is_none() && labelled.len() > 20 && labels.names.len() == labelled.len() {
        refuse!("the last key, {}, differs in every case; name the class with --target", quoted(&target));
    }
    Ok(ClassifiedCases {
        problems: Problems::Nested(attributes),
        target: Column::new(target, Values::Symbols(labels)).select(&labelled),
        ids: ids(options.id.as_ref(), names, &lines).select(&labelled),
    })
}
