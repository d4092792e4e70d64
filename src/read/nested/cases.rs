//! Reads nested cases.

use super::flatten::{Flattener, ids, refuse_options_of_tables};
use super::numeric::{numeric_if_suitable, shaped_like};
use crate::cases::{Cases, Column, Conventions, Names, Symbols, Values};
use crate::error::{Result, refuse};
use crate::limits::MAX_CASES;
use crate::message::Place;
use crate::output::quoted;
use crate::read::ReadOptions;
use crate::read::findings::Findings;
use crate::read::format::json::{Objects, text};
use crate::read::roles::keep_labelled;

/// Whether the paths that the options name must occur in a file.
#[derive(Clone, Copy)]
pub enum NamedPaths<'a> {
    Required,
    /// They need not in a further file of these cases, whose shape it takes.
    Like(&'a Cases),
}

pub fn read_nested(
    mut objects: Objects,
    options: &ReadOptions,
    named_paths: NamedPaths,
    findings: &mut Findings,
) -> Result<Cases> {
    if !options.keep.is_empty() {
        refuse!("nested cases have no columns to keep"; "use " [ignore] " in place of " [keep]);
    }
    refuse_options_of_tables(&options.dialect, &options.numeric)?;
    let mut flattener = Flattener::new(&options.missing, options.symbolic.iter().cloned().collect());
    flattener.ignored = options.ignore.iter().cloned().collect();
    let (mut target, mut keys) = (options.target.clone(), Vec::new());
    let (mut lines, mut labels, mut names) = (Vec::new(), Symbols::default(), Symbols::default());
    let mut groups = Symbols::default();
    while let Some(mut object) = objects.next()? {
        if keys.is_empty() {
            keys = object.keys().cloned().collect();
        }
        let Some(key) = target.as_ref().or(keys.last()).cloned() else {
            refuse!(at Place::Line(objects.line.number), "it has no key, so it cannot show which key is the class");
        };
        let mut read = || {
            names.push(options.id.as_ref().map(|id| text(&object, id)).transpose()?.flatten().as_deref());
            groups.push(options.group.as_ref().map(|group| text(&object, group)).transpose()?.flatten().as_deref());
            let label = text(&object, &key).map_err(|error| error.at(Place::setting("target")))?;
            let label = label.filter(|label| !label.is_empty() && !flattener.missing.in_column(&key).was_given(label));
            labels.push(label.as_deref());
            object.retain(|own, _| {
                *own != key && ![&options.id, &options.group].iter().any(|name| name.as_ref() == Some(own))
            });
            label.map_or(Ok(()), |_| flattener.add(&object))
        };
        read().map_err(|error| error.at(Place::Line(objects.line.number)))?;
        target = Some(key);
        lines.push(objects.line.number);
        if lines.len() > MAX_CASES {
            refuse!("this is past the limit of {MAX_CASES} cases"; "use a sample");
        }
    }
    let (Some(target), false) = (target, lines.is_empty()) else { refuse!("there are no cases") };
    let keyed = [("target", &options.target, &labels), ("id", &options.id, &names), ("group", &options.group, &groups)];
    for (option, key, found) in keyed {
        if let Some(key) = key.as_ref().filter(|_| found.names.is_empty()) {
            let hint = Names::new(keys.iter().cloned()).suggest(key, |_| true);
            refuse!(at Place::setting(option), "no case has a value for the top-level key {}", quoted(key); "{hint}");
        }
    }
    let mut named =
        options.ignore.iter().chain(&options.symbolic).filter(|_| matches!(named_paths, NamedPaths::Required));
    if let Some(path) = named.find(|&path| *path != target && !flattener.met.contains(path)) {
        refuse!("no case has the path {}", quoted(path); "write its keys from the top, with dots between them");
    }
    let labelled = keep_labelled(&lines, |row| labels.get(row).is_some(), &target, findings)?;
    let (missing, encoding) = (options.missing.clone(), options.dialect.encoding.clone());
    let attributes = flattener.builder.finish(&Conventions { missing, encoding, ..Conventions::default() });
    if attributes.columns().is_empty() {
        refuse!("the cases have no value besides the class {}", quoted(&target));
    }
    if options.target.is_none() && labelled.len() > 20 && labels.names.len() == labelled.len() {
        refuse!("the last key, {}, differs in every case", quoted(&target); "name the class with " [target]);
    }
    let cases = Cases {
        attributes,
        target: Column::new(target, Values::Symbols(labels)).select(&labelled),
        ids: ids(options.id.as_ref(), names, &lines).select(&labelled),
        groups: options.group.as_ref().map(|name| Column::new(name, Values::Symbols(groups)).select(&labelled)),
        time: None,
        kept: Vec::new(),
    };
    let lines: Vec<usize> = labelled.iter().map(|&row| lines[row]).collect();
    let cases = match named_paths {
        NamedPaths::Required => numeric_if_suitable(cases, &lines, options, findings)?,
        NamedPaths::Like(first) => shaped_like(cases, &lines, first)?,
    };
    match &options.time {
        Some(_) if cases.attributes.is_nested() => {
            refuse!("nested cases with classes cannot be split by time"; "leave out " [time] ", and split them yourself")
        }
        Some(time) => cases.with_time(time),
        None => Ok(cases),
    }
}
