//! The one flat input that the command line, Python and study files share, and what it resolves to.
//!
//! ```text
//! Options ──resolve──▶ Settings ──▶ a recipe for a measure, or a solver of the LID family
//! as given             in full, as a model records them
//! ```

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::classes::LearnedClassifier;
use super::learning::{RegressionMethod, RegressionSettings};
use super::method::Method;
use crate::cases::{Cases, LabelKind, Table, Values};
use crate::error::refuse;
use crate::lid::{Caching, ClassifierMethod, ClassifierSettings, Conditions, Dealing, MinSupport, Reuse, Vote};
use crate::measure::{MeasureSource, SolutionSimilarity};
use crate::score::{Bins, ErrorFunction};
use crate::{Error, Result};

/// Fewer different problems than this teach a measure for classes nothing.
const FEW_CASES: usize = 10;

const INTERVALS: &str = "Intervals and sets";
const LEARNING: &str = "Learning the measure";
const CLASSES: &str = "The LID family";

/// How to train, for any method. What is not given has its default, and what the method would not read is refused.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Options {
    /// How to infer [default: weighted, lid for nested cases, or the method whose option is given]
    #[cfg_attr(feature = "cli", arg(long, ignore_case = true, display_order = 0))]
    pub method: Option<Method>,

    /// The share of true values that the intervals, or the sets of classes, must hold [default: 0.9]
    #[cfg_attr(feature = "cli", arg(long, value_name = "P", help_heading = INTERVALS))]
    pub confidence: Option<f64>,
    /// Make the confidence hold within each symbol of this attribute, or within each class
    #[cfg_attr(feature = "cli", arg(long, value_name = "COL", help_heading = INTERVALS))]
    pub calibrate_by: Option<String>,
    /// Correct each case's label for how it differs from the query; without this, weighted learns how much
    #[cfg_attr(feature = "cli", arg(long, help_heading = INTERVALS))]
    pub adapt: bool,
    /// Work on the logarithm of the target, as suits prices; without this, weighted decides
    #[cfg_attr(feature = "cli", arg(long, help_heading = INTERVALS))]
    pub log_target: bool,
    /// ccbi: the paper's inference, on all cases, with no promise about confidence
    #[cfg_attr(feature = "cli", arg(long, help_heading = INTERVALS))]
    pub uncalibrated: bool,
    /// ccbi: equal intervals of the profile, 1 to 256 [default: 15; with calibration, chosen from the data]
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", value_parser = equal_bins, help_heading = INTERVALS))]
    pub bins: Option<Bins>,
    /// ccbi: unequal intervals, by their rising edges between 0 and 1
    #[cfg_attr(feature = "cli", arg(long, value_name = "E,…", value_parser = bin_edges, help_heading = INTERVALS))]
    pub bin_edges: Option<Bins>,
    /// ccbi: how alike two labels are, which makes them classes
    #[cfg_attr(feature = "cli", arg(skip))]
    pub solution_similarity: Option<SolutionSimilarity>,

    /// ccbi: what evolution lowers [default: pci-loo]
    #[cfg_attr(feature = "cli", arg(long, ignore_case = true, help_heading = LEARNING))]
    pub error: Option<ErrorFunction>,
    /// Offspring in each generation; for weighted, in the first [default: 64]
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", help_heading = LEARNING))]
    pub population: Option<usize>,
    /// Generations to run; 0 keeps the starting measure [default: for weighted 4, or 6 for classes; for ccbi, by the cases]
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", help_heading = LEARNING))]
    pub generations: Option<usize>,
    /// Multiplies every step [default: 1]
    #[cfg_attr(feature = "cli", arg(long, value_name = "FACTOR", help_heading = LEARNING, hide_short_help = true))]
    pub mutation: Option<f64>,
    /// The measure to start from
    #[cfg_attr(feature = "cli", arg(skip))]
    pub init: Option<MeasureSource>,
    /// Learn only the weights
    #[cfg_attr(feature = "cli", arg(long, help_heading = LEARNING))]
    pub weights_only: bool,
    /// Learn on changing subsets of N cases, and fit the model on all
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", help_heading = LEARNING))]
    pub sample: Option<usize>,

    /// The conditions on symbols that a term may have [default: equal-or-not]
    #[cfg_attr(feature = "cli", arg(long, value_name = "KIND", ignore_case = true, help_heading = CLASSES))]
    pub conditions: Option<Conditions>,
    /// The fewest cases that a term may keep, or auto to choose by held-out cases [default: 1]
    #[cfg_attr(feature = "cli", arg(long, value_name = "N|auto", help_heading = CLASSES))]
    pub min_support: Option<MinSupport>,
    /// c-lid: which terms are kept as patterns [default: pure]
    #[cfg_attr(feature = "cli", arg(long, value_name = "POLICY", ignore_case = true, help_heading = CLASSES))]
    pub caching: Option<Caching>,
    /// c-lid: when the patterns are used [default: majority]
    #[cfg_attr(feature = "cli", arg(long, value_name = "POLICY", ignore_case = true, help_heading = CLASSES))]
    pub reuse: Option<Reuse>,
    /// antiunify: the most cases, nearest first, to rank for a query [default: 2000]
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", help_heading = CLASSES, hide_short_help = true))]
    pub shortlist: Option<usize>,
    /// committee: how many agents the cases are dealt to [default: 5]
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", help_heading = CLASSES))]
    pub agents: Option<usize>,
    /// committee: how the cases are dealt [default: even]
    #[cfg_attr(feature = "cli", arg(long, value_name = "WAY", ignore_case = true, help_heading = CLASSES))]
    pub dealing: Option<Dealing>,
    /// committee: what a vote weighs [default: endorsed]
    #[cfg_attr(feature = "cli", arg(long, value_name = "KIND", ignore_case = true, help_heading = CLASSES))]
    pub vote: Option<Vote>,

    /// The same seed, data and options give the same result [default: 1]
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", display_order = 0))]
    pub seed: Option<u64>,
}

fn has_few_problems(table: &Table) -> bool {
    let mut seen = HashSet::new();
    (0..table.rows()).all(|row| {
        seen.insert(table.texts(row).into_values().collect::<Vec<_>>());
        seen.len() < FEW_CASES
    })
}

/// Reads a number of equal bins.
pub(crate) fn equal_bins(text: &str) -> Result<Bins> {
    Bins::equal(text.parse().map_err(|_| Error::Input("give a whole number".into()))?)
}

/// Reads the edges of bins, with commas between them.
pub(crate) fn bin_edges(text: &str) -> Result<Bins> {
    let edges: Result<Vec<f64>, _> = text.split(',').map(str::parse).collect();
    Bins::with_edges(&edges.map_err(|_| Error::Input("give numbers such as 0.5,0.8,0.95".into()))?)
}

/// A method with all its settings.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
#[allow(clippy::large_enum_variant, reason = "a program holds few")]
pub enum Settings {
    /// For a numeric target.
    Regression(RegressionSettings),
    /// For classes, by the LID family.
    Classification(ClassifierSettings),
    /// For classes, by a learned measure.
    LearnedClasses(RegressionSettings),
}

impl Options {
    /// What the target must be for these options. They are checked as far as that can be done without the cases.
    pub fn labels(&self) -> Result<LabelKind> {
        match [LabelKind::Numbers, LabelKind::Classes].map(|labels| self.resolve_for(labels)) {
            [Ok(_), Ok(_)] => Ok(LabelKind::Any),
            [Ok(_), Err(_)] => Ok(LabelKind::Numbers),
            [Err(_), Ok(_)] => Ok(LabelKind::Classes),
            [Err(_), Err(_)] => self.resolve_for(LabelKind::Any).map(|_| LabelKind::Any),
        }
    }

    /// The settings for some cases. Their target decides the kind of method, unless the options do.
    pub fn resolve(&self, cases: &Cases) -> Result<Settings> {
        self.resolve_as(
            cases,
            match (self.labels()?, &cases.target.values) {
                (LabelKind::Any, Values::Numbers(_)) => LabelKind::Numbers,
                (LabelKind::Any, Values::Symbols(_)) => LabelKind::Classes,
                (labels, _) => labels,
            },
        )
    }

    /// The settings for some cases, whose target is taken to be of this kind. Classes that no measure can be learned
    /// for, such as those of nested cases, get `lid` unless the options say otherwise.
    pub fn resolve_as(&self, cases: &Cases, labels: LabelKind) -> Result<Settings> {
        let settings = self.resolve_for(labels)?;
        let is_default = self.method.is_none() && matches!(settings, Settings::LearnedClasses(_));
        if is_default && (LearnedClassifier::check_cases(cases).is_err() || has_few_problems(&cases.attributes)) {
            return Ok(Options { method: Some(Method::Lid), ..self.clone() }.resolve_for(labels).unwrap_or(settings));
        }
        Ok(settings)
    }

    /// The settings for a kind of target.
    pub fn resolve_for(&self, labels: LabelKind) -> Result<Settings> {
        let for_measure = |method| {
            let settings = self.for_measure(method)?;
            if labels != LabelKind::Classes {
                settings.recipe_for_numbers()?;
                return Ok(Settings::Regression(settings));
            }
            settings.recipe_for_classes()?;
            Ok(Settings::LearnedClasses(settings))
        };
        let for_classes = |method| self.for_classes(method).map(Settings::Classification);
        match Method::choose(self.method, self, labels)? {
            Method::Ccbi => for_measure(RegressionMethod::Ccbi),
            Method::Weighted => for_measure(RegressionMethod::Weighted),
            Method::Lid => for_classes(ClassifierMethod::Lid),
            Method::CLid => for_classes(ClassifierMethod::CLid),
            Method::Antiunify => for_classes(ClassifierMethod::Antiunify),
            Method::Committee => for_classes(ClassifierMethod::Committee),
        }
    }

    fn for_measure(&self, method: RegressionMethod) -> Result<RegressionSettings> {
        if self.bins.is_some() && self.bin_edges.is_some() {
            refuse!("the bins are given twice"; "keep either " [bins] " or " [bin_edges]);
        }
        if self.uncalibrated && self.confidence.is_some() {
            refuse!("uncalibrated answers have no level"; "keep either " [uncalibrated] " or " [confidence]);
        }
        let default = RegressionSettings::default();
        let settings = RegressionSettings {
            method,
            error: self.error,
            bins: self.bins.clone().or(self.bin_edges.clone()),
            solution_similarity: self.solution_similarity.clone(),
            confidence: self.confidence.unwrap_or(default.confidence),
            calibrate_by: self.calibrate_by.clone(),
            uncalibrated: self.uncalibrated,
            adapt: self.adapt,
            log_target: self.log_target,
            population: self.population.unwrap_or(default.population),
            generations: self.generations,
            mutation: self.mutation.unwrap_or(default.mutation),
            init: self.init.clone(),
            weights_only: self.weights_only,
            sample: self.sample,
            seed: self.seed.unwrap_or(default.seed),
        };
        settings.recipe()?;
        Ok(settings)
    }

    fn for_classes(&self, method: ClassifierMethod) -> Result<ClassifierSettings> {
        let default = ClassifierSettings::default();
        let settings = ClassifierSettings {
            method,
            conditions: self.conditions.unwrap_or_default(),
            min_support: self.min_support.unwrap_or_default(),
            confidence: self.confidence.unwrap_or(default.confidence),
            calibrate_by: self.calibrate_by.clone(),
            caching: self.caching.unwrap_or_default(),
            reuse: self.reuse.unwrap_or_default(),
            shortlist: self.shortlist.unwrap_or(default.shortlist),
            agents: self.agents.unwrap_or(default.agents),
            dealing: self.dealing.unwrap_or_default(),
            vote: self.vote.unwrap_or_default(),
            seed: self.seed.unwrap_or(default.seed),
        };
        settings.check()?;
        Ok(settings)
    }
}

impl Settings {
    /// The options that give these settings: those that the method reads, and no others.
    pub fn options(&self) -> Options {
        let chosen = match self {
            Settings::Regression(settings) | Settings::LearnedClasses(settings) => {
                Settings::Regression(settings.with_method())
            }
            other => other.clone(),
        };
        let Ok(serde_json::Value::Object(mut all)) = serde_json::to_value(chosen) else {
            unreachable!("it is a struct")
        };
        let method: Method = serde_json::from_value(all["method"].clone()).expect("each method has its name");
        all.retain(|key, _| method.reads(key));
        let options: Options = serde_json::from_value(all.into()).expect("each setting is an option");
        Options { confidence: options.confidence.filter(|_| !options.uncalibrated), ..options }
    }
}
