//! What a classifier is given: tables or nested cases, with or without their classes.

use serde::{Deserialize, Serialize};

use super::{Cases, Column, NestedTable, Table};
use crate::Result;
use crate::error::refuse;
use crate::output::quoted;

/// Problems of either shape.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Problems {
    /// One value or none for each attribute.
    Table(Table),
    /// A set of values at each path.
    Nested(NestedTable),
}

impl Problems {
    pub(crate) fn borrowed(&self) -> ProblemsRef<'_> {
        match self {
            Problems::Table(table) => ProblemsRef::Table(table),
            Problems::Nested(nested) => ProblemsRef::Nested(nested),
        }
    }
}

/// Borrowed [`Problems`], so that a classifier can be asked with either a `&Table` or a `&Problems`.
#[derive(Clone, Copy, Debug)]
pub enum ProblemsRef<'a> {
    /// One value or none for each attribute.
    Table(&'a Table),
    /// A set of values at each path.
    Nested(&'a NestedTable),
}

impl<'a> From<&'a Table> for ProblemsRef<'a> {
    fn from(table: &'a Table) -> Self {
        ProblemsRef::Table(table)
    }
}

impl<'a> From<&'a Problems> for ProblemsRef<'a> {
    fn from(problems: &'a Problems) -> Self {
        problems.borrowed()
    }
}

/// A feature's values, with the problem that has each one unless there is one value for each problem.
pub(crate) type FeatureValues<'a> = (&'a Column, Option<&'a [u32]>);

impl<'a> ProblemsRef<'a> {
    pub(crate) fn rows(self) -> usize {
        match self {
            ProblemsRef::Table(table) => table.rows(),
            ProblemsRef::Nested(nested) => nested.rows(),
        }
    }

    pub(crate) fn features(self) -> Vec<FeatureValues<'a>> {
        match self {
            ProblemsRef::Table(table) => table.columns().iter().map(|column| (column, None)).collect(),
            ProblemsRef::Nested(nested) => {
                nested.paths().iter().map(|path| (&path.column, Some(path.cases.as_slice()))).collect()
            }
        }
    }
}

/// Problems with their classes.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ClassifiedCases {
    /// The problems.
    pub problems: Problems,
    /// The classes; each distinct number of a numeric column is one.
    pub target: Column,
    /// What names each case in an explanation.
    pub ids: Column,
}

impl From<Cases> for ClassifiedCases {
    fn from(Cases { attributes, target, ids }: Cases) -> Self {
        ClassifiedCases { problems: Problems::Table(attributes), target, ids }
    }
}

impl ClassifiedCases {
    /// The number of cases.
    pub fn rows(&self) -> usize {
        self.problems.borrowed().rows()
    }

    /// These cases and then the others.
    pub(crate) fn followed_by(&self, others: &[&ClassifiedCases]) -> Result<ClassifiedCases> {
        let (mut tables, mut nested) = (Vec::new(), Vec::new());
        for ClassifiedCases { problems, target, .. } in others {
            match problems {
                _ if target.name != self.target.name => {
                    let (one, other) = (quoted(&self.target.name), quoted(&target.name));
                    refuse!("one agent's target is {one} and another's is {other}; choose one with --target");
                }
                Problems::Table(table) => tables.push(table),
                Problems::Nested(table) => nested.push(table),
            }
        }
        let problems = match &self.problems {
            Problems::Table(table) if nested.is_empty() => Problems::Table(table.followed_by(&tables)?),
            Problems::Nested(table) if tables.is_empty() => Problems::Nested(table.followed_by(&nested)),
            _ => refuse!("the agents' cases must be all tables or all nested cases"),
        };
        let (targets, ids): (Vec<_>, Vec<_>) = others.iter().map(|other| (&other.target, &other.ids)).unzip();
        Ok(ClassifiedCases { problems, target: self.target.followed_by(&targets), ids: self.ids.followed_by(&ids) })
    }
}
