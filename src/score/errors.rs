//! The error functions, and the one place where a backend's integers become their values.

use serde::{Deserialize, Serialize};

use super::Problem;

/// What a measure is judged by; lower is better.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum ErrorFunction {
    /// Strength of the profile
    Str,
    /// Boundary to profile
    #[cfg_attr(feature = "cli", value(name = "b2p"))]
    B2p,
    /// Solution similarity to profile
    #[cfg_attr(feature = "cli", value(name = "ss2p"))]
    Ss2p,
    /// Pairs in the imprecision interval
    Pii,
    /// Pairs causing imprecision
    Pci,
    /// PCI with each case left out of its own credible set
    #[default]
    PciLoo,
    /// Width of the credible sets, each case left out in turn
    Width,
    /// Absolute error of the similarity-weighted mean, each case left out in turn
    #[cfg_attr(feature = "cli", value(skip))]
    WeightedLoo,
}

impl ErrorFunction {
    /// The seven errors of credible case-based inference.
    pub const CCBI: [ErrorFunction; 7] =
        [Self::Str, Self::B2p, Self::Ss2p, Self::Pii, Self::Pci, Self::PciLoo, Self::Width];
}

crate::output::display_as_serialised!(ErrorFunction);

/// The errors that a call asks for. A backend does only the work that they need.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Wanted(u8);

impl Wanted {
    /// These errors.
    pub fn of(errors: &[ErrorFunction]) -> Wanted {
        Wanted(errors.iter().fold(0, |set, &error| set | 1 << error as u8))
    }

    /// Every error there is.
    pub fn all() -> Wanted {
        Wanted(u8::MAX)
    }

    /// Whether it asks for this error.
    pub fn has(self, error: ErrorFunction) -> bool {
        self.any(&[error])
    }

    /// Whether it asks for any of these.
    pub fn any(self, errors: &[ErrorFunction]) -> bool {
        self.0 & Wanted::of(errors).0 != 0
    }

    /// Whether it needs the profile.
    pub fn profile(self) -> bool {
        self.any(&ErrorFunction::CCBI)
    }

    /// Whether it needs each case's credible set.
    pub fn credible_sets(self) -> bool {
        self.any(&[ErrorFunction::Pci, ErrorFunction::PciLoo, ErrorFunction::Width])
    }
}

/// What a backend finds for one measure, in the distances of its [`Problem`]. A field that was not [`Wanted`] is empty or zero, so the
/// summaries of two backends are equal exactly when their results are.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    /// For each bin the largest distance between the labels of a pair in it, or `None` if it is empty.
    pub radii: Vec<Option<u32>>,
    /// The same for the smallest distance; only for `b2p`.
    pub gaps: Vec<Option<u32>>,
    /// The sum over all pairs of (radius − distance)², in their lengths.
    pub ss2p: u128,
    /// Pairs in the imprecision interval.
    pub pii: u128,
    /// Pairs causing imprecision.
    pub pci: u128,
    /// The same with each case left out of its own credible set.
    pub pci_loo: u128,
    /// The summed widths of the credible sets, each case left out in turn: label steps, or solutions.
    pub width: u128,
    /// The summed absolute errors of the weighted means, in the steps of the coarse labels; none for solutions.
    pub weighted_loo: u128,
}

/// An error's value. A count stays an exact integer; past 64 bits, where readers of JSON would round it, it is
/// serialised as a string of digits.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
#[serde(try_from = "StoredValue", into = "StoredValue")]
pub enum ErrorValue {
    /// `pii`, `pci` or `pci-loo`.
    Count(u128),
    /// Any other.
    Real(f64),
}

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "a number")]
enum StoredValue {
    Count(u64),
    Real(f64),
    Digits(String),
}

impl TryFrom<StoredValue> for ErrorValue {
    type Error = std::num::ParseIntError;

    fn try_from(stored: StoredValue) -> Result<ErrorValue, Self::Error> {
        match stored {
            StoredValue::Count(count) => Ok(ErrorValue::Count(count.into())),
            StoredValue::Real(real) => Ok(ErrorValue::Real(real)),
            StoredValue::Digits(digits) => digits.parse().map(ErrorValue::Count),
        }
    }
}

impl From<ErrorValue> for StoredValue {
    fn from(value: ErrorValue) -> StoredValue {
        match value {
            ErrorValue::Count(count) => count.try_into().map_or_else(|_| Self::Digits(count.to_string()), Self::Count),
            ErrorValue::Real(real) => StoredValue::Real(real),
        }
    }
}

impl ErrorValue {
    /// The nearest real number.
    pub fn as_f64(self) -> f64 {
        match self {
            ErrorValue::Count(count) => count as f64,
            ErrorValue::Real(real) => real,
        }
    }
}

impl Summary {
    /// The value of an error that was wanted.
    pub fn error(&self, error: ErrorFunction, problem: &Problem) -> ErrorValue {
        let span = problem.full_length() as f64;
        let length = |distance: u32| problem.length(distance) as f64;
        let square = |share: f64| share * share;
        ErrorValue::Real(match error {
            ErrorFunction::Pii => return ErrorValue::Count(self.pii),
            ErrorFunction::Pci => return ErrorValue::Count(self.pci),
            ErrorFunction::PciLoo => return ErrorValue::Count(self.pci_loo),
            ErrorFunction::Str => self.radii.iter().map(|radius| square(length(radius.unwrap_or(0)) / span)).sum(),
            ErrorFunction::B2p => {
                let bins = self.radii.iter().zip(&self.gaps).map(|(radius, gap)| radius.zip(*gap));
                bins.map(|bin| bin.map_or(1.0, |(radius, gap)| square((length(radius) - length(gap)) / span))).sum()
            }
            ErrorFunction::Ss2p => self.ss2p as f64 / square(span),
            ErrorFunction::Width if problem.grid.solutions().is_some() => {
                self.width as f64 / problem.ranks.distinct.len() as f64
            }
            ErrorFunction::Width => self.width as f64 / span,
            ErrorFunction::WeightedLoo => self.weighted_loo as f64 / f64::from(super::weights::COARSE_SPAN),
        })
    }

    /// For each bin the least solution similarity of its pairs, or 1 if it is empty.
    pub fn profile(&self, problem: &Problem) -> Vec<f64> {
        self.radii.iter().map(|radius| radius.map_or(1.0, |radius| problem.solution_similarity(radius))).collect()
    }

    /// For each bin the greatest solution similarity of its pairs, or 0 if it is empty. It needs `b2p` to be wanted.
    pub fn boundary(&self, problem: &Problem) -> Vec<f64> {
        self.gaps.iter().map(|gap| gap.map_or(0.0, |gap| problem.solution_similarity(gap))).collect()
    }
}

impl std::fmt::Display for ErrorValue {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            ErrorValue::Count(count) => count.fmt(formatter),
            ErrorValue::Real(real) => real.fmt(formatter),
        }
    }
}
