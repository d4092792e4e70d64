//! How alike two solutions are, as a user writes it.

use std::path::Path;

use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};

use super::{Curve, LocalFile, file};
use crate::cases::{Cases, Column, Labels, Notation, Solutions, Values, Vocabulary};
use crate::error::{Error, Result, refuse};
use crate::input::read_text;
use crate::limits::{MAX_SOLUTION_BYTES, MAX_SOLUTIONS};
use crate::message::{Place, message};
use crate::output::{listed, quoted};

const EXAMPLE: &str = r#"{"table": {"good": {"fair": 0.5}}} or {"points": [[-3, 0], [-1, 1], [1, 1], [3, 0]]}"#;

/// The similarity of two labels. The default gives 1 to equal labels, and 0 to all others.
///
/// ```
/// use casebound::measure::SolutionSimilarity;
///
/// let plateau: SolutionSimilarity = serde_json::from_str(r#"{"points": [[-3, 0], [-1, 1], [1, 1], [3, 0]]}"#)?;
/// assert_eq!(plateau.points.map(|points| points.at(2.0)), Some(0.5));
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SolutionSimilarity {
    /// `table[query][case]`; a pair that is not listed is 1 if the labels are equal and 0 otherwise.
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "file::table")]
    pub table: Option<IndexMap<String, IndexMap<String, f64>>>,
    /// The similarity as a function of the case's label minus the query's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub points: Option<Curve>,
    /// A number for each class, for use with `points`.
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "file::positions")]
    pub positions: Option<IndexMap<String, f64>>,
}

impl SolutionSimilarity {
    /// Reads a file with one JSON object.
    pub fn read(path: impl AsRef<Path>) -> Result<SolutionSimilarity> {
        let path = path.as_ref();
        let malformed =
            |cause| Error::Input(message!("{cause}"; "a solution similarity looks like {EXAMPLE}")).at(path);
        serde_json::from_str(&read_text(path, "a solution similarity", MAX_SOLUTION_BYTES)?).map_err(malformed)
    }

    /// The solutions of a target, in its rows' order. `distinct` has each label once.
    pub(crate) fn bind(&self, distinct: &Column) -> Result<Solutions> {
        let (count, target) = (distinct.rows(), quoted(&distinct.name));
        if count > MAX_SOLUTIONS {
            refuse!(
                "the target {target} has {count} distinct values, and credible sets of solutions allow {MAX_SOLUTIONS}";
                "round or merge them, or name another column with " [target]
            );
        }
        if count < 2 {
            refuse!("the target {target} is the same in every case"; "name a column that varies with " [target]);
        }
        self.among(&Named::new(distinct)).map_err(|error| error.at(Place::setting("solution_similarity")))
    }

    fn among(&self, labels: &Named) -> Result<Solutions> {
        let names: Vec<String> = labels.names.iter().cloned().collect();
        match self {
            SolutionSimilarity { table, points: None, positions: None } => {
                let table = table.as_ref().map(|table| labels.respelt_table(table)).transpose()?;
                let shape = LocalFile { table, ..LocalFile::default() }.bind(&labels.as_column())?.shape;
                Ok(Solutions::new(names, |query, case| shape.of_symbols(query as u32, case as u32)))
            }
            SolutionSimilarity { table: None, points: Some(points), positions } => {
                // The points pass the checks that those of a numeric attribute do.
                LocalFile { points: Some(points.clone()), ..LocalFile::default() }
                    .bind(&Column::numbers("", vec![]))?;
                let grid = labels.on_grid(positions.as_ref())?;
                let step = |label: usize| f64::from(grid.steps()[label]);
                Ok(Solutions::new(names, |query, case| {
                    points.at(grid.length(step(case) - step(query))).clamp(0.0, 1.0)
                }))
            }
            _ => refuse!("it needs either a `table` or `points`"; "write it like {EXAMPLE}"),
        }
    }
}

/// Distinct labels, which a file may spell in its own way.
struct Named {
    names: IndexSet<String>,
    /// `None` for a label that is no number.
    numbers: Vec<Option<f64>>,
    vocabulary: Vocabulary,
}

fn number(name: &str) -> Option<f64> {
    name.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

impl Named {
    fn new(distinct: &Column) -> Named {
        let names: IndexSet<String> = (0..distinct.rows()).filter_map(|row| distinct.text(row)).collect();
        let numbers = match &distinct.values {
            Values::Numbers(numbers) => numbers.iter().copied().map(Some).collect(),
            Values::Symbols(_) => names.iter().map(|name| number(name)).collect(),
        };
        Named { vocabulary: Vocabulary::new(&names, &distinct.notation), names, numbers }
    }

    fn find(&self, name: &str) -> Option<usize> {
        let by_number = || number(name).and_then(|given| self.numbers.iter().position(|&own| own == Some(given)));
        self.vocabulary.code(name).or_else(by_number)
    }

    fn as_column(&self) -> Column {
        let names = self.names.iter().map(|name| Some(name.as_str()));
        Column { notation: Notation::CaseSensitive, ..Column::symbols("", names) }
    }

    fn list(&self) -> String {
        listed(self.names.iter().map(|name| quoted(name)))
    }

    /// A table may list labels that these cases lack, but one that lists none of theirs is meant for other cases.
    fn respelt_table(
        &self,
        table: &IndexMap<String, IndexMap<String, f64>>,
    ) -> Result<IndexMap<String, IndexMap<String, f64>>> {
        let mut listed = table.iter().flat_map(|(query, row)| row.keys().chain([query]));
        if !table.is_empty() && listed.all(|name| self.find(name).is_none()) {
            refuse!("its table lists none of the labels"; "they are " (self.list()));
        }
        let respelt = |name: &String| self.find(name).map_or(name, |label| &self.names[label]).clone();
        let mut rows = IndexMap::<String, IndexMap<String, f64>>::new();
        for (query, row) in table {
            rows.entry(respelt(query)).or_default().extend(row.iter().map(|(case, &value)| (respelt(case), value)));
        }
        Ok(rows)
    }

    /// The labels' positions as whole steps, so that equal differences tie.
    fn on_grid(&self, positions: Option<&IndexMap<String, f64>>) -> Result<Labels> {
        let mut places = if positions.is_some() { vec![None; self.names.len()] } else { self.numbers.clone() };
        for (name, &position) in positions.into_iter().flatten() {
            if let Some(label) = self.find(name) {
                places[label] = Some(position);
            }
        }
        if let Some(label) = places.iter().position(Option::is_none) {
            refuse!(
                "`points` need a number for each label, and {} has none", quoted(&self.names[label]);
                "add `positions` with a number for each of " (self.list()) ", or write a `table`"
            );
        }
        Labels::new("positions", &places.into_iter().flatten().collect::<Vec<_>>())
    }
}

impl Cases {
    /// The labels as they are compared: as solutions if they are classes or have a similarity, and else as numbers.
    pub(crate) fn labels_under(&self, similarity: Option<&SolutionSimilarity>) -> Result<Labels> {
        if similarity.is_none() && self.target.numeric_labels().is_ok() {
            return self.labels();
        }
        self.check()?;
        self.attributes.check_flat()?;
        let keys: Vec<f64> = match &self.target.values {
            Values::Numbers(numbers) => numbers.clone(),
            Values::Symbols(symbols) => symbols.codes.iter().map(|&code| code.into()).collect(),
        };
        let mut firsts: Vec<usize> = (0..keys.len()).collect();
        // Adding zero turns −0 into 0.
        firsts.sort_by(|&a, &b| (keys[a] + 0.0).total_cmp(&(keys[b] + 0.0)));
        firsts.dedup_by_key(|row| keys[*row]);
        let solutions = similarity.unwrap_or(&SolutionSimilarity::default()).bind(&self.target.select(&firsts))?;
        let solution = |&key: &f64| firsts.partition_point(|&first| keys[first] < key) as u32;
        Ok(Labels::of_solutions(solutions.into(), keys.iter().map(solution).collect()))
    }
}
