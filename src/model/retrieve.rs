//! The most similar cases of a query, among all that a model has.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;

use indexmap::IndexMap;
use rayon::prelude::*;

use super::Model;
use crate::cases::{Cases, Column, Names, Table};
use crate::error::refuse;
use crate::infer::{CaseBase, Known};
use crate::learn::Upkeep;
use crate::measure::{MeasureFile, ONE};
use crate::output::quoted;
use crate::score::{Backend, Bins, Neighbour, Probes, Reach, Wanted, least};
use crate::{Place, Progress, Result};

/// Finds the cases of a model that are most similar to a query, exactly. It reaches the cases that answer no query too,
/// such as copies. Of two that are equally similar, the earlier comes first.
///
/// ```
/// use casebound::Progress;
/// use casebound::cases::{ReadOptions, read_cases};
/// use casebound::model::{Model, Options};
/// use casebound::score::Backend;
///
/// let cars = read_cases("data/auto-mpg.csv", &ReadOptions::default())?.cases;
/// let query = cars.attributes.select(&[7]);
/// let settings = Options::default().resolve(&cars)?;
/// let model = Model::train(cars, &settings, &Backend::default(), &Progress::default())?;
///
/// let found = model.retriever()?.nearest(&query, 10, &["origin"], &Progress::default())?;
/// assert_eq!((found[0].len(), found[0][0].row, found[0][0].similarity), (10, 7, 1.0));
/// # Ok::<(), casebound::Error>(())
/// ```
#[derive(Clone)]
pub struct Retriever {
    /// A case's place is its row.
    base: CaseBase,
    /// The columns beside the attributes in which a case can equal a query.
    others: Vec<Column>,
}

/// A case near a query.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Retrieved {
    /// Its row in [`Model::cases`].
    pub row: usize,
    /// Its similarity to the query, from 0 to 1.
    pub similarity: f64,
}

impl Model {
    /// Prepares its cases for retrieval: under its own measure, or else under `uniform`.
    pub fn retriever(&self) -> Result<Retriever> {
        let (measure, upkeep, base) = match self {
            Model::Regression(own) => (own.measure(), own.upkeep(), own.case_base()),
            Model::LearnedClasses(own) => (own.measure(), own.upkeep(), own.case_base()),
            Model::Classification(own) => match own.uniform().filter(|_| !own.cases().attributes.is_nested()) {
                Some(uniform) => return Retriever::new(own.cases(), &uniform, &[], &Backend::default()),
                None => refuse!("nested cases have no similarity measure"; "`explain` shows a query's precedents"),
            },
        };
        Retriever::new(self.cases(), measure, Upkeep::learned_symbols(upkeep), &base.backend)
    }
}

impl Retriever {
    fn new(cases: &Cases, measure: &MeasureFile, symbols: &[Vec<String>], backend: &Backend) -> Result<Retriever> {
        let known = Known::unlabelled(cases.attributes.clone().with_symbols_first(symbols));
        let others = cases.kept.iter().chain(&cases.groups).chain([&cases.target]).cloned().collect();
        Ok(Retriever { base: CaseBase::new(known, measure, Bins::default(), backend)?, others })
    }

    /// The `count` most similar cases of each query, best first, or all if there are fewer.
    ///
    /// Only cases count that equal the query in the columns named in `same`, where a blank equals a blank. Those may be
    /// attributes, kept columns, the group or the target, and the queries must have them.
    pub fn nearest(
        &self,
        queries: &Table,
        count: usize,
        same: &[impl AsRef<str>],
        progress: &Progress,
    ) -> Result<Vec<Vec<Retrieved>>> {
        let cases = self.base.problem.size();
        let count = count.min(cases);
        let probes = self.base.probes(&queries.arranged_like(&self.base.known.table)?);
        let lists = if same.is_empty() {
            progress.expect(queries.rows() as u64 * cases as u64);
            self.base.nearest(&probes, Reach::Count(count), progress)?
        } else {
            let columns =
                same.iter().map(|name| self.column(name.as_ref()).map(|column| (&column.name, column.clone())));
            let of_cases = Table::new(columns.collect::<Result<IndexMap<_, _>>>()?.into_values().collect())?;
            self.among_equals(&probes, &queries.arranged_like(&of_cases)?, &of_cases, count, progress)?
        };
        let retrieved = |near: Neighbour| Retrieved {
            row: near.case as usize,
            similarity: f64::from(near.similarity) / f64::from(ONE),
        };
        Ok(lists.into_iter().map(|list| list.into_iter().map(retrieved).collect()).collect())
    }

    /// Like [`Retriever::nearest`], with each case as the query and left out of its own list.
    pub fn nearest_others(
        &self,
        count: usize,
        same: &[impl AsRef<str>],
        progress: &Progress,
    ) -> Result<Vec<Vec<Retrieved>>> {
        let mut columns = self.base.known.table.columns().to_vec();
        columns.extend(self.others.iter().filter(|other| self.is_beside_attributes(&other.name)).cloned());
        let mut lists = self.nearest(&Table::new(columns)?, count.saturating_add(1), same, progress)?;
        for (row, list) in lists.iter_mut().enumerate() {
            list.retain(|near| near.row != row);
            list.truncate(count);
        }
        Ok(lists)
    }

    /// The column of the cases that a name in `same` stands for.
    pub(crate) fn column(&self, name: &str) -> Result<&Column> {
        let columns: Vec<&Column> = self.base.known.table.columns().iter().chain(&self.others).collect();
        let names = Names::new(columns.iter().map(|column| column.name.clone()));
        match names.find(name)? {
            Some(place) => Ok(columns[place]),
            None => refuse!(
                at Place::setting("same"), "the cases have no column {}", quoted(name);
                (names.suggest(name, |_| true))
            ),
        }
    }

    pub(crate) fn is_beside_attributes(&self, name: &str) -> bool {
        self.base.known.table.columns().iter().all(|column| column.name != name)
    }

    /// Each query's nearest among the cases whose row of `of_cases` equals its own row of `of_queries`.
    fn among_equals(
        &self,
        probes: &Probes,
        of_queries: &Table,
        of_cases: &Table,
        count: usize,
        progress: &Progress,
    ) -> Result<Vec<Vec<Neighbour>>> {
        let cases_by_values = rows_by_values(of_cases);
        let mut lists = vec![Vec::new(); probes.len()];
        for (values, queries) in rows_by_values(of_queries) {
            let Some(rows) = cases_by_values.get(&values) else { continue };
            let own = probes.columns.iter().map(|column| queries.iter().map(|&query| column[query]).collect());
            let found = self.among(rows, &Probes::outside(own.collect()), count, progress)?;
            queries.into_iter().zip(found).for_each(|(query, list)| lists[query] = list);
        }
        Ok(lists)
    }

    /// An index of some rows repays its cost only from about as many pairs as there are cases.
    fn among(
        &self,
        rows: &[usize],
        queries: &Probes,
        count: usize,
        progress: &Progress,
    ) -> Result<Vec<Vec<Neighbour>>> {
        let CaseBase { problem, fixed, backend, .. } = &self.base;
        let pairs = rows.len() as u64 * queries.len() as u64;
        progress.expect(pairs);
        if pairs > problem.size() as u64 && rows.len() > count {
            let scorer = backend.scorer(Arc::new(problem.select(rows)), Wanted::of(&[]), 0)?;
            let mut lists = scorer.nearest(fixed, queries, Reach::Count(count), progress)?;
            lists.iter_mut().flatten().for_each(|near| near.case = rows[near.case as usize] as u32);
            return Ok(lists);
        }
        let of_query = |query: usize| {
            let similarity =
                |row: usize| fixed.similarity_to(&problem.cases, |attribute| queries.columns[attribute][query], row);
            let best = least(rows.iter().map(|&row| (Reverse(similarity(row) as u16), row as u32)), count);
            best.into_iter().map(|(Reverse(similarity), case)| Neighbour { case, similarity }).collect()
        };
        progress.advance(pairs).map(|()| (0..queries.len()).into_par_iter().map(of_query).collect())
    }
}

fn rows_by_values(table: &Table) -> HashMap<Vec<u64>, Vec<usize>> {
    let keys: Vec<_> = table.columns().iter().map(Column::keys).collect();
    let mut rows: HashMap<Vec<u64>, Vec<usize>> = HashMap::new();
    (0..table.rows()).for_each(|row| rows.entry(keys.iter().map(|key| key(row)).collect()).or_default().push(row));
    rows
}

impl std::fmt::Debug for Retriever {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_struct("Retriever").field("cases", &self.base.problem.size()).finish_non_exhaustive()
    }
}
