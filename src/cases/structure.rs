//! What is known about how cases came about: in groups, or one after another.

use super::{Cases, Column, Conventions, Names, Table, Values};
use crate::error::{Result, refuse};
use crate::message::Place;
use crate::output::quoted;

impl Cases {
    /// The same cases in groups. Those with one value never fall on both sides of a split, and a case with no value is a
    /// group of its own.
    pub fn with_groups(self, groups: Column) -> Result<Cases> {
        let cases = Cases { groups: Some(groups), ..self };
        cases.check_structure().map(|()| cases)
    }

    /// The same cases in time, which is this attribute. Every split then tests on later cases than it trains on.
    pub fn with_time(self, attribute: &str) -> Result<Cases> {
        let place = self.attribute("time", attribute)?;
        let cases = Cases { time: Some(self.attributes.columns()[place].name.clone()), ..self };
        cases.check_structure().map(|()| cases)
    }

    /// The same cases, with these attributes only kept to be shown.
    pub fn keeping(mut self, attributes: &[impl AsRef<str>]) -> Result<Cases> {
        if attributes.is_empty() {
            return Ok(self);
        }
        let places = attributes.iter().map(|name| self.attribute("keep", name.as_ref())).collect::<Result<Vec<_>>>()?;
        let mut left = Vec::new();
        for (place, column) in self.attributes.columns().iter().enumerate() {
            if places.contains(&place) { &mut self.kept } else { &mut left }.push(column.clone());
        }
        let mut table = Table::new(left)?;
        table.conventions = Conventions { layout: table.conventions.layout, ..self.attributes.conventions };
        let cases = Cases { attributes: table, ..self };
        cases.check().map(|()| cases)
    }

    /// The place of the attribute that an option gives by its name, or by its number in the file.
    pub(crate) fn attribute(&self, option: &'static str, given: &str) -> Result<usize> {
        self.attributes.check_flat()?;
        let names = self.attributes.names();
        let by_number = || {
            let number = given.trim().parse::<usize>().ok()?;
            self.attributes.conventions.layout.attributes.iter().position(|&column| column + 1 == number)
        };
        match names.find(given)?.or_else(by_number) {
            Some(place) => Ok(place),
            None => {
                refuse!(at Place::setting(option), "{} is no attribute", quoted(given); (names.suggest(given, |_| true)))
            }
        }
    }

    /// Whether an option that may also give an attribute gives the target.
    pub(crate) fn is_target(&self, given: &str) -> bool {
        let is_named = Names::new([self.target.name.clone()]).find(given).is_ok_and(|found| found.is_some());
        let is_numbered = given.trim().parse() == Ok(self.attributes.conventions.layout.target + 1);
        given == self.target.name || (is_named || is_numbered) && self.attribute("target", given).is_err()
    }

    pub(super) fn check_structure(&self) -> Result<()> {
        if let Some(groups) = &self.groups {
            groups.check(self.rows())?;
        }
        let Some(name) = &self.time else { return Ok(()) };
        let Some(times) = self.times() else {
            refuse!(at Place::setting("time"), "{} is no attribute with dates or numbers", quoted(name); "name one that is");
        };
        if let Some(row) = times.iter().position(|time| time.is_nan()) {
            refuse!(at self.name_of(row), "the time {} has no value", quoted(name); "give it one, or leave that case out");
        }
        Ok(())
    }

    /// Whether any of them could as well have come in place of any other.
    pub(crate) fn are_exchangeable(&self) -> bool {
        self.groups.is_none() && self.time.is_none()
    }

    /// For each case, an integer that it shares with its group.
    pub(crate) fn group_keys(&self) -> Option<Vec<u64>> {
        let groups = self.groups.as_ref()?;
        let key = groups.keys();
        Some((0..self.rows()).map(|row| if groups.is_missing(row) { !(row as u64) } else { key(row) }).collect())
    }

    /// The place of the time among the attributes.
    pub(crate) fn time_attribute(&self) -> Option<usize> {
        let name = self.time.as_ref().filter(|_| !self.attributes.is_nested())?;
        self.attributes.columns().iter().position(|column| column.name == *name)
    }

    pub(crate) fn time_column(&self) -> Option<&Column> {
        Some(&self.attributes.columns()[self.time_attribute()?])
    }

    pub(crate) fn times(&self) -> Option<&[f64]> {
        self.time_column()?.numeric_labels().ok()
    }

    /// For each attribute, whether it only rises with the time, as that itself does, or a year beside a date.
    pub(crate) fn clocks(&self) -> Vec<bool> {
        let columns = self.attributes.columns();
        let Some(times) = self.times() else { return vec![false; columns.len()] };
        let mut order: Vec<usize> = (0..times.len()).collect();
        order.sort_unstable_by(|&a, &b| times[a].total_cmp(&times[b]));
        let is_clock = |column: &Column| {
            let Values::Numbers(numbers) = &column.values else { return false };
            let mut highest = f64::MIN;
            for moment in order.chunk_by(|&a, &b| times[a] == times[b]) {
                if !moment.iter().all(|&row| numbers[row] >= highest) {
                    return false;
                }
                highest = moment.iter().map(|&row| numbers[row]).fold(highest, f64::max);
            }
            numbers.iter().any(|&number| number < highest)
        };
        columns.iter().map(is_clock).collect()
    }
}
