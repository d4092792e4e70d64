//! Similitude terms: conjunctions of conditions, which subsume the problems that satisfy them all.

use std::fmt;
use std::sync::Arc;

use serde::ser::SerializeStruct;
use serde::{Deserialize, Serialize, Serializer};

use crate::cases::Column;

/// What a condition asks of a feature. An unknown value passes no test.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Test<Symbol = String> {
    /// The value, or a member of the set, is this symbol.
    Is(Symbol),
    /// The value is known, and neither it nor any member of the set is this symbol.
    IsNot(Symbol),
    /// The value, or a member of the set, is at most this.
    AtMost(f64),
    /// The value, or a member of the set, is above this.
    Above(f64),
    /// The value is in this closed range. A set needs a member at or above its start, and one at or below its end.
    Between(f64, f64),
}

impl<Symbol> Test<Symbol> {
    pub(super) fn is_symbolic(&self) -> bool {
        matches!(self, Test::Is(_) | Test::IsNot(_))
    }

    /// The same test, with its symbol spelt another way.
    pub(super) fn try_map<T, E>(&self, spell: impl FnOnce(&Symbol) -> Result<T, E>) -> Result<Test<T>, E> {
        Ok(match *self {
            Test::Is(ref symbol) => Test::Is(spell(symbol)?),
            Test::IsNot(ref symbol) => Test::IsNot(spell(symbol)?),
            Test::AtMost(cut) => Test::AtMost(cut),
            Test::Above(cut) => Test::Above(cut),
            Test::Between(low, high) => Test::Between(low, high),
        })
    }
}

/// A test of one feature.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Condition {
    /// A column's name, or a path with dots between its keys.
    pub feature: String,
    /// What is asked of it.
    #[serde(flatten)]
    pub test: Test,
    #[serde(skip)]
    pub(super) wording: Option<Arc<Wording>>,
}

/// What decides how a feature's conditions read.
#[derive(Debug, PartialEq)]
pub(super) struct Wording {
    /// Whether some case has several values here.
    pub holds_sets: bool,
    /// An empty column that writes numbers as the cases did, such as dates.
    pub scale: Column,
}

impl fmt::Display for Condition {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (feature, wording) = (&self.feature, self.wording.as_ref());
        let text = |number: f64| wording.map_or_else(|| number.to_string(), |own| own.scale.number_text(number));
        let on_sets = wording.is_some_and(|own| own.holds_sets);
        let (some, is, is_not) = if on_sets { ("some ", "includes", "lacks") } else { ("", "=", "≠") };
        match self.test {
            Test::Is(ref symbol) => write!(out, "{feature} {is} {symbol}"),
            Test::IsNot(ref symbol) => write!(out, "{feature} {is_not} {symbol}"),
            Test::AtMost(cut) => write!(out, "{some}{feature} ≤ {}", text(cut)),
            Test::Above(cut) => write!(out, "{some}{feature} > {}", text(cut)),
            Test::Between(low, high) if on_sets || low > high => {
                write!(out, "some {feature} ≥ {} and some {feature} ≤ {}", text(low), text(high))
            }
            Test::Between(low, high) if low == high => write!(out, "{feature} = {}", text(low)),
            Test::Between(low, high) => write!(out, "{} ≤ {feature} ≤ {}", text(low), text(high)),
        }
    }
}

/// What a query shares with some cases. It displays as a sentence, such as `petal_width > 1.75 and colour = red`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Term {
    /// All must hold; the empty term subsumes every case.
    pub conditions: Vec<Condition>,
}

impl Serialize for Term {
    /// Both the sentence, as `explanation`, and its `conditions`.
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut term = serializer.serialize_struct("Term", 2)?;
        term.serialize_field("explanation", &self.to_string())?;
        term.serialize_field("conditions", &self.conditions)?;
        term.end()
    }
}

impl fmt::Display for Term {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Some((first, rest)) = self.conditions.split_first() else {
            return out.write_str("(no condition)");
        };
        write!(out, "{first}")?;
        rest.iter().try_for_each(|condition| write!(out, " and {condition}"))
    }
}
