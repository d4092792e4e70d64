//! Reads nested queries in batches.

use std::collections::HashSet;

use super::flatten::{Flattener, ids, refuse_options_of_tables};
use crate::Result;
use crate::cases::{Column, Conventions, Queries, Symbols, Table, Values};
use crate::limits::BATCH_BYTES;
use crate::message::{Place, message};
use crate::output::{listed, quoted};
use crate::read::QueryOptions;
use crate::read::findings::Findings;
use crate::read::format::json::{Objects, text};

pub struct NestedQueries {
    objects: Objects<'static>,
    /// Paths that lead only to symbols in the model, so that a number there is one too.
    symbolic: HashSet<String>,
    known: HashSet<String>,
    missing: Vec<String>,
    target: Option<String>,
    options: QueryOptions,
    /// The model's cases, if they are a flat table.
    flat: Option<Table>,
}

impl NestedQueries {
    /// Queries for a model with the given cases and class key.
    pub fn open(
        objects: Objects<'static>,
        model: &Table,
        target: Option<&str>,
        options: &QueryOptions,
    ) -> Result<Self> {
        refuse_options_of_tables(&options.dialect, &options.numeric)?;
        let columns = || model.columns().iter();
        let mut symbolic: HashSet<_> = columns().map(|column| column.name.clone()).collect();
        let known = symbolic.iter().chain(&options.id).chain(&options.keep).cloned().collect();
        for column in columns().filter(|column| matches!(column.values, Values::Numbers(_))) {
            symbolic.remove(&column.name);
        }
        Ok(NestedQueries {
            objects,
            symbolic,
            known,
            missing: [&model.conventions.missing[..], &options.missing].concat(),
            target: target.map(str::to_owned),
            options: options.clone(),
            flat: (!model.is_nested()).then(|| model.clone()),
        })
    }

    pub fn read_batch(&mut self, findings: &mut Findings) -> Result<Option<Queries>> {
        let QueryOptions { id, keep, .. } = &self.options;
        let mut flattener = Flattener::new(&self.missing, self.symbolic.clone());
        let (mut lines, mut texts) = (Vec::new(), vec![Symbols::default(); keep.len() + 1]);
        let mut bytes = 0;
        while bytes == 0 || bytes < BATCH_BYTES && self.objects.is_ready()? {
            let Some(mut object) = self.objects.next()? else { break };
            let mut read = || {
                for (texts, key) in texts.iter_mut().zip(keep.iter().chain(id)) {
                    texts.push(text(&object, key)?.as_deref());
                }
                object.retain(|key, _| Some(key) != self.target.as_ref());
                flattener.add(&object)
            };
            read().map_err(|error| error.at(Place::Line(self.objects.line.number)))?;
            bytes += self.objects.line.text.len();
            lines.push(self.objects.line.number);
        }
        let attributes = flattener.builder.finish(&Conventions::default());
        let paths = attributes.columns().iter().map(|path| &path.name);
        let unseen = listed(paths.filter(|&name| self.known.insert(name.clone())).map(|name| quoted(name)));
        if !unseen.is_empty() {
            findings.note(message!("the model does not use these paths: {unseen}"));
        }
        let attributes = match &self.flat {
            Some(model) => attributes.flattened_like(model, &|row| Place::Line(lines[row]))?,
            None => attributes,
        };
        let ids = ids(id.as_ref(), texts.pop().unwrap_or_default(), &lines);
        let kept = keep.iter().zip(texts).map(|(key, texts)| Column::new(key, Values::Symbols(texts))).collect();
        Ok((!lines.is_empty()).then_some(Queries { attributes, ids, kept }))
    }
}
