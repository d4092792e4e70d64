//! What the members of `weighted` make of the cases that they never saw.

use rayon::prelude::*;

use super::comparables::{Precedents, complete_terms};
use super::spread::{Clues, FOLDS};
use super::{CaseBase, Known};
use crate::cases::{Column, Table, Values, extent, quantile, sorted_present};
use crate::learn::Apart;
use crate::learn::lists::{
    Additive, Axis, LIST, Learner, Masses, NumberTrend, Numbers, Places, Target, Taught, pick, places, select,
};
use crate::score::{Backend, Bins, Neighbour, Reach};
use crate::{Progress, Result};

/// A symbol is strange from this variance of its unknown effect, in units.
const STRANGE: f32 = 0.01;

/// For each query, rows with their similarities, best first.
type Lists = Vec<Vec<(usize, u16)>>;

/// The estimate and the clues for each case that a member is tested on. `masses` are those of the cases that it saw.
pub fn answer_fold(
    learner: &Learner<Numbers>,
    member: &Taught<Numbers>,
    masses: &Masses,
    backend: &Backend,
    progress: &Progress,
) -> Result<Vec<(f32, Clues)>> {
    let Taught { rule, rendered, trend: NumberTrend { additive, fitted, .. }, fold } = member;
    let offsets: Vec<f32> = fitted.iter().map(|fitted| rule.share * fitted).collect();
    let ignorance = &additive.ignorance(learner.axes(), masses);
    let precedents = Precedents {
        rule,
        reach: rendered.reach,
        places: learner.places(),
        labels: &learner.target.0,
        offsets: &offsets,
        complete_terms: &complete_terms(additive, rule.share, masses),
        ignorance,
    };
    let is_strange =
        |row: usize| ignorance.at(learner.places(), row) > STRANGE && fold.unseen.binary_search(&row).is_ok();
    let (asked, lists) = fold_lists(learner, member, is_strange, backend, progress)?;
    let answers = lists.into_par_iter().enumerate().map(|(query, list)| {
        let comparables = precedents.compare(&asked, query, rule.share * additive.at(&asked, query), list.into_iter());
        (comparables.estimate(), comparables.clues)
    });
    Ok(answers.collect())
}

/// For each member, the masses of the cases that it saw.
pub fn seen_masses<T: Target>(learner: &Learner<T>, members: &[Taught<T>]) -> Vec<Masses> {
    let of_member = |member: &Taught<T>| {
        let seen = member.fold.seen(learner.table().rows());
        let of_attribute = |(axis, places): (&Axis, &Vec<f32>)| axis.masses(&pick(places, &seen));
        learner.axes().iter().zip(learner.places()).map(of_attribute).collect()
    };
    members.iter().map(of_member).collect()
}

/// One of the members' additive models, for the whole model: that of a member that saw all, or else their mean.
pub fn pooled_additive<T: Target>(
    members: &[Taught<T>],
    masses: &[Masses],
    of: impl Fn(&T::Trend) -> &Additive,
) -> Additive {
    match members.iter().find(|member| member.fold.unseen.is_empty()) {
        Some(seeing_all) => of(seeing_all.trend).clone(),
        None => Additive::pooled(&members.iter().map(|member| of(member.trend)).collect::<Vec<_>>(), masses),
    }
}

/// The places and the lists of the cases that a member is tested on.
pub fn fold_lists<T: Target>(
    learner: &Learner<T>,
    member: &Taught<T>,
    is_strange: impl Fn(usize) -> bool + Sync,
    backend: &Backend,
    progress: &Progress,
) -> Result<(Places, Lists)> {
    if learner.apart().is_needed() {
        return among_the_seen(learner, member, backend, progress);
    }
    Ok((select(learner.places(), &member.fold.asked), among_all_others(learner, member, is_strange, progress)?))
}

/// The model knows the symbols of all its cases. So a case whose symbol is strange to this member would give clues that
/// no query gets, and is passed over.
fn among_all_others<T: Target>(
    learner: &Learner<T>,
    member: &Taught<T>,
    is_strange: impl Fn(usize) -> bool + Sync,
    progress: &Progress,
) -> Result<Lists> {
    let (lists, _) = learner.lists(&member.rendered.measure, &member.fold.asked, LIST * 3 / 2, progress)?;
    let usable = |list: &Vec<Neighbour>| {
        let list = list.iter().map(|near| (near.case as usize, near.similarity));
        let has_others = list.clone().any(|(row, _)| !is_strange(row));
        list.filter(|&(row, _)| !(has_others && is_strange(row))).take(LIST).collect()
    };
    Ok(lists.par_iter().map(usable).collect())
}

/// For cases in groups or in time: the queries' places and lists as a model of the member's own cases would have them.
fn among_the_seen<T: Target>(
    learner: &Learner<T>,
    member: &Taught<T>,
    backend: &Backend,
    progress: &Progress,
) -> Result<(Places, Lists)> {
    let table = learner.table();
    let seen = member.fold.seen(table.rows());
    let known = Known::select(table, &vec![0.0; table.rows()], &seen);
    let queries = within(&known.table, &table.select(&member.fold.asked))?;
    let base = CaseBase::new(known, &member.rendered.measure.to_file(table), Bins::default(), backend)?;
    let lists = base.nearest(&base.probes(&queries), Reach::Count(LIST), progress)?;
    let with_row = |near: &Neighbour| (seen[base.problem.rows[near.case as usize]], near.similarity);
    Ok((
        places(learner.axes(), table, &queries),
        lists.iter().map(|list| list.iter().map(with_row).collect()).collect(),
    ))
}

/// The queries with each number moved into the range of the cases. A member's axes reach past the cases that it saw,
/// but a model's do not, so it must not follow a trend there either.
fn within(cases: &Table, queries: &Table) -> Result<Table> {
    let mut columns = queries.columns().to_vec();
    for (column, known) in columns.iter_mut().zip(cases.columns()) {
        if let (Values::Numbers(asked), Values::Numbers(known)) = (&mut column.values, &known.values) {
            let (least, most) = extent(known);
            asked.iter_mut().for_each(|number| *number = number.clamp(least, most));
        }
    }
    Table::new(columns)
}

/// With a time: for each attribute, the median of how far the members' tested cases rise above those that they saw.
pub fn horizons(learner: &Learner<Numbers>, members: &[Taught<Numbers>]) -> Vec<f64> {
    let table = learner.table();
    let folds = members.iter().map(|member| member.fold).filter(|fold| !fold.asked.is_empty());
    let folds: Vec<_> =
        folds.filter(|_| learner.apart().times.is_some()).map(|fold| (&fold.asked, fold.seen(table.rows()))).collect();
    let horizon = |column: &Column| {
        let Values::Numbers(numbers) = &column.values else { return 0.0 };
        let highest = |rows: &[usize]| rows.iter().map(|&row| numbers[row]).fold(f64::NAN, f64::max);
        let rises: Vec<f64> = folds.iter().map(|(asked, seen)| (highest(asked) - highest(seen)).max(0.0)).collect();
        quantile(&sorted_present(&rises), 0.5)
    };
    if folds.is_empty() { Vec::new() } else { table.columns().iter().map(horizon).collect() }
}

/// For each of so many tested cases, its fold when the spread is cross-fitted. Each fold is a run of groups or of time.
pub fn folds_of_spread(apart: &Apart, cases: usize) -> Vec<usize> {
    let mut order: Vec<usize> = (0..cases).collect();
    match (&apart.times, &apart.groups) {
        (Some(times), _) => order.sort_by(|&a, &b| times[a].total_cmp(&times[b])),
        (None, Some(groups)) => order.sort_by_key(|&case| groups[case]),
        (None, None) => return order.iter().map(|case| case % FOLDS).collect(),
    }
    let mut folds = vec![0; cases];
    order.iter().enumerate().for_each(|(rank, &case)| folds[case] = rank * FOLDS / cases);
    folds
}
