//! Cases from several files as one set.

use std::collections::HashSet;

use super::nested::NestedBuilder;
use super::{Cases, Column, Table, Values, cells_of};
use crate::Result;
use crate::error::refuse;
use crate::output::quoted;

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
    /// Nested rows with only the paths of `model`, in its types. What a training left out must not come back in.
    pub(crate) fn on_paths_of(&self, model: &Table) -> Table {
        let is_numeric = |column: &Column| matches!(column.values, Values::Numbers(_));
        let numeric: HashSet<&String> =
            model.columns().iter().filter(|path| is_numeric(path)).map(|path| &path.name).collect();
        let known: HashSet<&String> = model.columns().iter().map(|path| &path.name).collect();
        let mut builder = NestedBuilder::default();
        for row in 0..self.rows() {
            for (column, owners) in self.features().filter(|(column, _)| known.contains(&column.name)) {
                for cell in cells_of(owners, row) {
                    match (&column.values, column.text(cell)) {
                        (_, Some(text)) if model.conventions.missing.contains(&text) => {}
                        (Values::Numbers(numbers), _) if numeric.contains(&column.name) => {
                            builder.number(row as u32, &column.name, numbers[cell]);
                        }
                        (_, text) => builder.symbol(row as u32, &column.name, text.as_deref()),
                    }
                }
            }
        }
        builder.rows = self.rows();
        builder.finish(&model.conventions)
    }

    /// The rows of `self` and then of the others, which are read with its columns, types and spelling.
    fn followed_by(&self, others: &[&Table]) -> Result<Table> {
        if others.iter().any(|other| other.is_nested() != self.is_nested()) {
            refuse!("the cases must be all tables or all nested cases");
        }
        if self.is_nested() {
            let mut builder = NestedBuilder::default();
            [&self].into_iter().chain(others).for_each(|table| builder.append(table));
            return Ok(builder.finish(&self.conventions));
        }
        let others: Vec<_> = others.iter().map(|other| other.arranged_like(self)).collect::<Result<_>>()?;
        let join = |(at, column): (usize, &Column)| {
            column.followed_by(&others.iter().map(|other| &other.columns()[at]).collect::<Vec<_>>())
        };
        let mut table = Table::new(self.columns().iter().enumerate().map(join).collect())?;
        table.conventions = self.conventions.clone();
        Ok(table)
    }
}

impl Cases {
    /// These cases and then the others, which are read with their columns, types and spelling.
    pub fn followed_by(&self, others: &[&Cases]) -> Result<Cases> {
        if let Some(other) = others.iter().find(|other| other.target.name != self.target.name) {
            let [one, other] = [self, other].map(|cases| quoted(&cases.target.name));
            refuse!("the target of some cases is {one}, and that of others {other}"; "choose one with " [target]);
        }
        let attributes: Vec<_> = others.iter().map(|other| &other.attributes).collect();
        let (targets, ids): (Vec<_>, Vec<_>) = others.iter().map(|other| (&other.target, &other.ids)).unzip();
        // Cases that lack their groups, or a kept column, get blanks.
        let join = |column: &Column, of: &dyn Fn(&Cases) -> Option<&Column>| {
            let blanks = |other: &Cases| Column::numbers(&column.name, vec![f64::NAN; other.rows()]);
            let more: Vec<_> = others.iter().map(|other| of(other).cloned().unwrap_or_else(|| blanks(other))).collect();
            column.followed_by(&more.iter().collect::<Vec<_>>())
        };
        let groups = self.groups.as_ref().map(|groups| join(groups, &|other| other.groups.as_ref()));
        let kept = |column: &Column| join(column, &|other| other.kept.iter().find(|own| own.name == column.name));
        let cases = Cases {
            attributes: self.attributes.followed_by(&attributes)?,
            target: self.target.followed_by(&targets),
            ids: self.ids.followed_by(&ids),
            groups,
            time: self.time.clone(),
            kept: self.kept.iter().map(kept).collect(),
        };
        cases.check().map(|()| cases)
    }
}
