//! A measure as JSON, with attributes and symbols by name.

use indexmap::IndexMap;
use serde::{Deserialize, Deserializer, Serialize};

use super::{Combine, Curve};
use crate::output::quoted;

/// A measure in its file format.
///
/// ```
/// use casebound::measure::{LocalFile, MeasureFile};
///
/// let points = Some(vec![[-5.0, 0.0], [0.0, 1.0], [2.0, 0.0]].try_into()?);
/// let built = MeasureFile::from_iter([("age", LocalFile { weight: 2.0, points, ..LocalFile::default() })]);
/// let json = r#"{"attributes": {"age": {"weight": 2, "points": [[-5, 0], [0, 1], [2, 0]]}}}"#;
/// assert_eq!(built, serde_json::from_str(json)?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MeasureFile {
    /// The attributes that count; any other has no weight.
    #[serde(deserialize_with = "attributes")]
    pub attributes: IndexMap<String, LocalFile>,
    /// How the local similarities are combined; their weighted mean unless given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub combine: Option<Combine>,
    /// 16 for a measure that is defined by 16-bit arithmetic, as a learned one is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bits: Option<u32>,
    /// A note for people, which is not used.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
}

impl<Name: Into<String>> FromIterator<(Name, LocalFile)> for MeasureFile {
    /// The weighted mean of these attributes.
    fn from_iter<I: IntoIterator<Item = (Name, LocalFile)>>(attributes: I) -> MeasureFile {
        let attributes = attributes.into_iter().map(|(name, local)| (name.into(), local)).collect();
        MeasureFile { attributes, ..MeasureFile::default() }
    }
}

/// One attribute of a [`MeasureFile`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LocalFile {
    /// Its weight, before division by the sum of all. With the default of 0 it does not count.
    pub weight: f64,
    /// The local similarity as a function of the case's position minus the query's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub points: Option<Curve>,
    /// A rising map from a number to its position; without it a number is its own position.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scale: Option<Curve>,
    /// Rising numbers; a value is replaced by the nearest before the scale is applied.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub levels: Option<Vec<f64>>,
    /// Positions of symbols, for use with `points`; a symbol that is not listed lies at 0.
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "positions")]
    pub positions: Option<IndexMap<String, f64>>,
    /// `table[query][case]`; a pair that is not listed is 1 if the symbols are equal and 0 otherwise.
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "table")]
    pub table: Option<IndexMap<String, IndexMap<String, f64>>>,
    /// The local similarity when either value is missing; 0.5 unless given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub missing: Option<f64>,
    /// Whether a training that starts from this measure leaves its share of the weight and its function as they are.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub fixed: bool,
}

type ByName<T> = IndexMap<String, T>;

fn attributes<'de, D: Deserializer<'de>>(json: D) -> Result<ByName<LocalFile>, D::Error> {
    Ok(Distinct::deserialize(json)?.0)
}

pub(super) fn positions<'de, D: Deserializer<'de>>(json: D) -> Result<Option<ByName<f64>>, D::Error> {
    Ok(Option::<Distinct<f64>>::deserialize(json)?.map(|positions| positions.0))
}

pub(super) fn table<'de, D: Deserializer<'de>>(json: D) -> Result<Option<ByName<ByName<f64>>>, D::Error> {
    let rows = Option::<Distinct<Distinct<f64>>>::deserialize(json)?;
    Ok(rows.map(|rows| rows.0.into_iter().map(|(query, row)| (query, row.0)).collect()))
}

/// An object whose names all differ. A plain map would silently keep only the last of two entries with one name.
struct Distinct<T>(ByName<T>);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Distinct<T> {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        json.deserialize_map(Distinct(ByName::new()))
    }
}

impl<'de, T: Deserialize<'de>> serde::de::Visitor<'de> for Distinct<T> {
    type Value = Self;

    fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("an object with an entry for each name")
    }

    fn visit_map<A: serde::de::MapAccess<'de>>(mut self, mut entries: A) -> Result<Self, A::Error> {
        while let Some((name, value)) = entries.next_entry()? {
            if let (earlier, Some(_)) = self.0.insert_full(name, value) {
                let name = quoted(&self.0.keys()[earlier]);
                return Err(serde::de::Error::custom(format!("{name} is given twice; keep one")));
            }
        }
        Ok(self)
    }
}
