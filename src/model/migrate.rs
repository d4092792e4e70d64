//! Opens the models and checkpoints of every released format. No other file knows an earlier one.
//!
//! | Format | Differs from the next in |
//! | --- | --- |
//! | 1 | The checksum is that of the content's exact text. Only the rows that calibrate are listed, not the roles. A classifier's cases have `problems`, a `table` or `nested`, in place of `attributes`. |

use std::borrow::Cow;
use std::sync::Arc;

use indexmap::IndexMap;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use super::content::{Checkpoint, Content};
use super::digest::{fingerprint, fingerprint_of_text};
use super::envelope::Envelope;
use super::regression::{Member, RegressionMethod, RegressionSettings, Stored};
use crate::Result;
use crate::cases::{Cases, Column, Table, Values};
use crate::error::refuse;
use crate::infer::{Adaptation, Estimate};
use crate::learn::{History, Roles};
use crate::lid::{Classifier, SavedClassifier};
use crate::measure::{MeasureFile, MeasureSource};
use crate::random::stream;
use crate::score::ErrorFunction;

/// The content of a model file, checked and in today's form.
pub fn model(file: &Envelope) -> Result<Content<Stored, Classifier>> {
    match file.format {
        1 => model_1(file),
        _ => file.checked(),
    }
}

/// The same for a checkpoint, whose errors are those of `function`.
pub fn checkpoint(file: &Envelope, function: ErrorFunction) -> Result<Checkpoint> {
    let mut checkpoint: Checkpoint = if file.format == 1 { file.parse()? } else { file.checked()? };
    checkpoint.state.retype(function);
    let as_read = || file.parse::<Checkpoint>().is_ok_and(|as_read| is_unchanged_1(file, &as_read));
    if file.format == 1 && !is_unchanged_1(file, &checkpoint) && !as_read() {
        return Err(file.changed());
    }
    Ok(checkpoint)
}

/// The fingerprint by which a study knows cases with classes. It is still taken of their form in format 1.
pub fn fingerprint_of_classes(cases: &Cases) -> String {
    let Cases { attributes, target, ids } = cases.clone();
    let problems = if attributes.is_nested() { Problems1::Nested(attributes) } else { Problems1::Table(attributes) };
    fingerprint(&Classified1 { problems, target, ids })
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Regression1 {
    settings: RegressionSettings,
    members: Vec<Member>,
    adaptation: Option<Adaptation>,
    history: History,
    calibration: Option<Calibration1>,
    cases: Cases,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Calibration1 {
    held_out: bool,
    rows: Vec<usize>,
    estimates: Vec<Estimate>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Classified1 {
    problems: Problems1,
    target: Column,
    ids: Column,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Problems1 {
    Table(Table),
    Nested(Table),
}

/// Whether a file has the text that it was saved with, or would have again if its `content` were written back.
fn is_unchanged_1(file: &Envelope, content: &impl Serialize) -> bool {
    fingerprint_of_text(file.content) == file.checksum || fingerprint(content) == file.checksum
}

fn model_1(file: &Envelope) -> Result<Content<Stored, Classifier>> {
    let mut content: Content<Regression1, SavedClassifier<Classified1>> = file.parse()?;
    let mut is_unchanged = is_unchanged_1(file, &content);
    if let Content::Regression(old) = &mut content
        && !is_unchanged
    {
        old.restore_order()?;
        // Nothing tells the order in which a user wrote the keys of a starting measure, so once they have been
        // sorted the checksum cannot be found again.
        let is_lost = matches!(old.settings.init, Some(MeasureSource::Given(_))) && !starts_with_settings(file.content);
        is_unchanged = is_lost || is_unchanged_1(file, &content);
    }
    if !is_unchanged {
        return Err(file.changed());
    }
    Ok(match content {
        Content::Regression(old) => {
            let roles = old.roles()?;
            let Regression1 { settings, members, adaptation, history, calibration, cases } = old;
            let estimates = calibration.map_or(Vec::new(), |calibration| calibration.estimates);
            let adaptation = adaptation.map(Arc::new);
            Content::Regression(Stored { settings, members, adaptation, history, roles, estimates, cases })
        }
        Content::Classification(saved) => {
            let saved = saved.map_cases(|Classified1 { problems, target, ids }| {
                let (Problems1::Table(attributes) | Problems1::Nested(attributes)) = problems;
                Cow::Owned(Cases { attributes, target, ids })
            });
            Content::Classification(saved.restore()?)
        }
    })
}

/// Whether the first key of a regressor is still the one that was written first.
fn starts_with_settings(content: &str) -> bool {
    content.split('"').nth(3) == Some("settings")
}

impl Regression1 {
    /// The roles, by the rule with which format 1 divided its cases.
    fn roles(&self) -> Result<Roles> {
        let all = self.cases.rows();
        let roles = match &self.calibration {
            None => Roles::default(),
            Some(Calibration1 { held_out: true, rows, .. }) => {
                let mut order: Vec<usize> = (0..all).collect();
                order.shuffle(&mut stream(self.settings.seed, &[]));
                let validating = (all.saturating_sub(rows.len()) / 7).min(2000);
                let mut fold: Vec<usize> = order.into_iter().skip(rows.len()).take(validating).collect();
                fold.sort_unstable();
                Roles { folds: vec![fold], held_out: rows.clone() }
            }
            Some(Calibration1 { rows, .. }) => {
                let count =
                    if all < 500 && self.settings.method == RegressionMethod::Weighted { 10 } else { 5 }.min(all);
                let fold = |fold: usize| rows[fold * rows.len() / count..(fold + 1) * rows.len() / count].to_vec();
                Roles { folds: (0..count).map(fold).collect(), held_out: Vec::new() }
            }
        };
        if !roles.fit(all) {
            refuse!("the rows that calibrate this model are not among its cases"; "train it again");
        }
        Ok(roles)
    }

    /// Undoes what a formatter may have done. Attributes stood in the order of the columns, and symbols in the order
    /// in which they first occur among the cases that they were learned from.
    fn restore_order(&mut self) -> Result<()> {
        let roles = self.roles()?;
        let known = |fold: Option<usize>| self.cases.attributes.select(&roles.known(self.cases.rows(), fold));
        let members = self.members.len();
        let has_folds = !roles.held_out.is_empty() || self.settings.method == RegressionMethod::Weighted;
        let fold_of = |member: usize| {
            Some(member * roles.folds.len() / members.max(1)).filter(|&fold| has_folds && fold < roles.folds.len())
        };
        for (place, member) in self.members.iter_mut().enumerate() {
            restore_measure(&mut member.measure, &known(fold_of(place)));
        }
        restore_measure(&mut self.history.start, &known(fold_of(0)));
        self.history.retype(self.settings.error_function());
        let base = known(None);
        for (symbols, column) in self.adaptation.iter_mut().flat_map(Adaptation::symbols_mut).zip(base.columns()) {
            sort_like(symbols, column);
        }
        Ok(())
    }
}

fn restore_measure(measure: &mut MeasureFile, cases: &Table) {
    measure.attributes.sort_by_cached_key(|name, _| cases.columns().iter().position(|column| column.name == *name));
    for (local, column) in measure.attributes.values_mut().zip(cases.columns()) {
        local.positions.iter_mut().for_each(|positions| sort_like(positions, column));
        if let Some(table) = &mut local.table {
            sort_like(table, column);
            table.values_mut().for_each(|row| sort_like(row, column));
        }
    }
}

fn sort_like<T>(by_symbol: &mut IndexMap<String, T>, column: &Column) {
    if let Values::Symbols(symbols) = &column.values {
        by_symbol.sort_by_cached_key(|name, _| symbols.names.get_index_of(name));
    }
}
