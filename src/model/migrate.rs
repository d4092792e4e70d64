//! Opens the models and checkpoints of every released format. No other file knows an earlier one.
//!
//! Format 1 differs from format 2 in these ways:
//!
//! - Its checksum is that of the content's exact text.
//! - It lists only the rows that calibrate, not each case's role.
//! - A classifier's cases have `problems`, which is a `table` or `nested`, in place of `attributes`.
//! - A classifier has no calibration.
//! - `weighted` evolved up to twenty measures on all pairs, and averaged their answers.

use std::borrow::Cow;
use std::f32::consts::LN_2;

use indexmap::IndexMap;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use super::classes::StoredClasses;
use super::content::{Checkpoint, Content};
use super::digest::{fingerprint, fingerprint_of_text};
use super::envelope::Envelope;
use super::learning::{Finish, Recipe, RegressionMethod, RegressionSettings, State};
use super::regression::{Fitted, ForNumbers, Stored};
use crate::cases::{Cases, Column, Table, Values};
use crate::error::refuse;
use crate::infer::{Adaptation, Estimate, cases_needed};
use crate::learn::lists::{ListsState, Rendered, Rule, SHARPNESS};
use crate::learn::{History, Roles, SearchesState, Space, usual_levels};
use crate::lid::{Classifier, SavedClassifier};
use crate::measure::{Measure, MeasureFile, MeasureSource};
use crate::random::stream;
use crate::score::{Backend, Bins};
use crate::{Progress, Result};

/// The content of a model file, checked and in today's form.
pub fn model(file: &Envelope) -> Result<Content<Stored, Classifier, StoredClasses>> {
    match file.format {
        1 => model_1(file),
        _ => file.checked(),
    }
}

/// The same for a checkpoint that is meant to be for these cases and settings.
pub fn checkpoint(file: &Envelope, cases: &Cases, settings: &RegressionSettings) -> Result<Checkpoint> {
    if file.format == 1 {
        return checkpoint_1(file, cases, settings);
    }
    let mut checkpoint: Checkpoint = file.checked()?;
    if let State::Searches(state) = &mut checkpoint.state {
        state.retype(settings.error_function());
    }
    Ok(checkpoint)
}

/// The fingerprint by which a study knows cases with classes. It is still taken of their form in format 1.
pub fn fingerprint_of_classes(cases: &Cases) -> String {
    let Cases { attributes, target, ids, groups, time, .. } = cases.clone();
    let problems = if attributes.is_nested() { Problems1::Nested(attributes) } else { Problems1::Table(attributes) };
    let classified = Classified1 { problems, target, ids };
    if cases.are_exchangeable() { fingerprint(&classified) } else { fingerprint(&(classified, groups, time)) }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Regression1 {
    settings: RegressionSettings,
    members: Vec<Member1>,
    adaptation: Option<Adaptation>,
    history: History,
    calibration: Option<Calibration1>,
    cases: Cases,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Member1 {
    measure: MeasureFile,
    adapted: bool,
    fitted: Fitted1,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
enum Fitted1 {
    Profile { bins: Bins, radii: Vec<f64>, trim: [f64; 2] },
    Errors(Vec<f64>),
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

fn model_1(file: &Envelope) -> Result<Content<Stored, Classifier, StoredClasses>> {
    let mut content: Content<Regression1, SavedClassifier<Classified1>, ()> = file.parse()?;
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
        Content::Regression(old) => Content::Regression(old.migrated()?),
        Content::Classification(saved) => {
            let saved = saved.map_cases(|Classified1 { problems, target, ids }| {
                let (Problems1::Table(attributes) | Problems1::Nested(attributes)) = problems;
                Cow::Owned(Cases { attributes, target, ids, groups: None, time: None, kept: Vec::new() })
            });
            Content::Classification(saved.restore()?)
        }
        Content::LearnedClasses(()) => return Err(file.changed()),
    })
}

/// Whether the first key of a regressor is still the one that was written first.
fn starts_with_settings(content: &str) -> bool {
    content.split('"').nth(3) == Some("settings")
}

fn checkpoint_1(file: &Envelope, cases: &Cases, settings: &RegressionSettings) -> Result<Checkpoint> {
    let mut old: Checkpoint<SearchesState> = file.parse()?;
    let is_unchanged = is_unchanged_1(file, &old);
    old.state.retype(settings.error_function());
    if !is_unchanged && !is_unchanged_1(file, &old) {
        return Err(file.changed());
    }
    // A `weighted` model that gave the starting measure gives another once it is migrated, so that cannot be compared.
    if matches!(settings.init, Some(MeasureSource::Given(_))) {
        old.settings = fingerprint(settings);
    }
    let is_ours = old.cases == fingerprint(&cases.without_encoding()) && old.settings == fingerprint(settings);
    let state = if is_ours && settings.method == RegressionMethod::Weighted {
        // Learning starts from the best measure of the first search.
        let fold = cases.select(&roles_1(cases.rows(), settings)?.known(cases, Some(0)));
        let table = &fold.attributes;
        let init =
            settings.init.as_ref().map(|init| init.bind(table)).transpose()?.map(|init| init.open_to_queries(table));
        let levels = usual_levels(table).max(table.rows() / 16);
        let space = Space::new(table, fold.target.numeric_labels()?, levels, init.as_ref());
        let first = old.state.populations.first().filter(|population| population.fits(&space));
        let start = first.map(|population| population.best(&space).to_file(table));
        State::Lists(ListsState { start, ..ListsState::default() })
    } else {
        State::Searches(old.state)
    };
    // Each search of a calibrated CCBI must stay blind to its fold, though copies would now make other folds.
    let has_folds = is_ours && settings.method == RegressionMethod::Ccbi && !settings.uncalibrated;
    let roles = has_folds.then(|| roles_1(cases.rows(), settings)).transpose()?;
    Ok(Checkpoint { cases: old.cases, settings: old.settings, state, roles })
}

/// The roles that a training gave so many cases.
fn roles_1(all: usize, settings: &RegressionSettings) -> Result<Roles> {
    if settings.uncalibrated {
        return Ok(Roles::default());
    }
    let mut order: Vec<usize> = (0..all).collect();
    order.shuffle(&mut stream(settings.seed, &[]));
    let part = |start: usize, end: usize| {
        let mut rows = order[start..end].to_vec();
        rows.sort_unstable();
        rows
    };
    let held = (all / 5).min(2000).max(cases_needed(settings.confidence)?);
    if all >= 2500 && held <= all / 3 {
        let fold = part(held, held + ((all - held) / 7).min(2000));
        return Ok(Roles { folds: vec![fold], held_out: part(0, held), ..Roles::default() });
    }
    let count = if all < 500 && settings.method == RegressionMethod::Weighted { 10 } else { 5 }.min(all);
    let folds = (0..count).map(|fold| part(fold * all / count, (fold + 1) * all / count));
    Ok(Roles { folds: folds.collect(), ..Roles::default() })
}

impl Regression1 {
    fn migrated(mut self) -> Result<Stored> {
        let roles = roles_1(self.cases.rows(), &self.settings)?;
        let (rows, estimates) = self.calibration.take().map(|held| (held.rows, held.estimates)).unwrap_or_default();
        match &self.members[..] {
            _ if rows != roles.calibrating() => {}
            [Member1 { measure, fitted: Fitted1::Profile { bins, radii, trim }, .. }] => {
                let adaptation = self.adaptation.map(Into::into);
                let fitted = Fitted::Profile {
                    bins: bins.clone(),
                    radii: radii.clone(),
                    trim: *trim,
                    adaptation,
                    point_cases: None,
                };
                let Regression1 { settings, history, cases, .. } = self;
                let log_target = settings.log_target;
                return Ok(Stored {
                    settings,
                    measure: measure.clone(),
                    log_target,
                    fitted,
                    history,
                    roles,
                    stand_ins: Vec::new(),
                    estimates,
                    upkeep: None,
                    cases,
                });
            }
            members if !roles.folds.is_empty() && members.len() >= roles.folds.len() => return self.weighted(roles),
            _ => {}
        }
        refuse!("the parts of this model do not fit together"; "train it again")
    }

    /// Today's `weighted` with the mean of the old measures, their weights of cases, and no local adjustment. Its spread
    /// and its margins are found anew, each from the measures that never saw the case.
    fn weighted(self, roles: Roles) -> Result<Stored> {
        let Regression1 { settings, members, history, cases, .. } = self;
        let Recipe::Weighted(mut recipe) = settings.recipe()? else { refuse!("its method does not fit its measures") };
        crate::cases::Labels::check_range(&cases.target.name, cases.target.numeric_labels()?)?;
        cases.attributes.check_flat()?;
        let folds = if roles.held_out.is_empty() { roles.folds } else { vec![roles.held_out] };
        let roles = Roles { folds, ..Roles::default() };
        // Selecting puts the symbols in the order that the course will have.
        let table = cases.attributes.select(&roles.precedents(&cases, None));
        let measures = members.iter().map(|member| member.measure.bind(&table)).collect::<Result<Vec<_>>>()?;
        let share = members.iter().filter(|member| member.adapted).count() as f32 / members.len() as f32;
        // A weight halved with each 64th of similarity.
        let rendered =
            |measures: &[Measure]| Rendered { measure: Measure::mean(measures), reach: 64.0 * LN_2 / SHARPNESS };
        let flat = |rule: Rule| Rule { nugget: 1e4, share, ..rule };

        recipe.log_target = Some(settings.log_target);
        recipe.learning.init = Some(rendered(&measures).measure.to_file(&table).into());
        let by_fold = measures.chunks(measures.len() / roles.folds.len());
        let course = ForNumbers::with_roles(&cases, roles, recipe, &Backend::default())?;
        let mut taught = course.learner.taught();
        for (member, own) in taught.iter_mut().zip(by_fold) {
            member.rule = flat(member.rule.clone());
            member.rendered = rendered(own);
        }
        let [(rule, _), _] = course.learner.mean();
        let mean = (flat(rule), rendered(&measures));
        Ok(ForNumbers::model(&course, &taught, mean, history, settings, &Progress::default())?.stored)
    }

    /// Undoes what a formatter may have done. Attributes stood in the order of the columns, and symbols in the order
    /// in which they first occur among the cases that they were learned from.
    fn restore_order(&mut self) -> Result<()> {
        let roles = roles_1(self.cases.rows(), &self.settings)?;
        let known = |fold: Option<usize>| self.cases.attributes.select(&roles.known(&self.cases, fold));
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
