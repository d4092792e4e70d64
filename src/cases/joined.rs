//! Cases from several files as one set.

use super::{Column, Table, Values};
use crate::Result;

impl Column {
    /// The cells of `self` and then of the others: numbers if all are, and otherwise symbols.
    pub(crate) fn followed_by(&self, others: &[&Column]) -> Column {
        let parts = || [self].into_iter().chain(others.iter().copied());
        let numbers = parts().map(|part| match &part.values {
            Values::Numbers(numbers) => Some(numbers.as_slice()),
            Values::Symbols(_) => None,
        });
        match numbers.collect::<Option<Vec<_>>>() {
            Some(numbers) => Column { values: Values::Numbers(numbers.concat()), ..self.select(&[]) },
            None => {
                let texts: Vec<_> = parts().flat_map(|part| (0..part.rows()).map(|row| part.text(row))).collect();
                let symbols = Column::symbols(&self.name, texts.iter().map(Option::as_deref));
                match self.values {
                    Values::Symbols(_) => Column { notation: self.notation.clone(), ..symbols },
                    Values::Numbers(_) => symbols,
                }
            }
        }
    }
}

impl Table {
    /// The rows of `self` and then of the others, which are read with its columns, types and spelling.
    pub(crate) fn followed_by(&self, others: &[&Table]) -> Result<Table> {
        let others: Vec<_> = others.iter().map(|other| other.arranged_like(self)).collect::<Result<_>>()?;
        let join = |(at, column): (usize, &Column)| {
            column.followed_by(&others.iter().map(|other| &other.columns()[at]).collect::<Vec<_>>())
        };
        let mut table = Table::new(self.columns().iter().enumerate().map(join).collect())?;
        (table.missing, table.layout) = (self.missing.clone(), self.layout.clone());
        Ok(table)
    }
}
