//! The methods, and the options that each of them reads.

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::cases::LabelKind;
use crate::error::refuse;
use crate::message::Place;

/// A way to answer from cases.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Method {
    /// Numbers or classes, by credible case-based inference: each case rules out the labels too far from its own
    Ccbi,
    /// Numbers or classes, by the nearest cases under a learned measure, each adjusted to the query
    Weighted,
    /// Classes, by a short term that the query shares with cases of one class
    Lid,
    /// Classes, by LID and the patterns that it found for the training cases
    CLid,
    /// Classes, by all that the query shares with its best precedent
    Antiunify,
    /// Classes, by agents with private cases that examine each other's reasons and vote
    Committee,
}

crate::output::display_as_serialised!(Method);

use Method::{Antiunify, CLid, Ccbi, Committee, Lid, Weighted};

/// The methods for each kind of target, the default first.
const FOR_NUMBERS: &[Method] = &[Weighted, Ccbi];
const FOR_CLASSES: &[Method] = &[Weighted, Ccbi, Lid, CLid, Antiunify, Committee];

/// The methods that read each option. All of them read any other.
const READERS: &[(&[&str], &[Method])] = &[
    (&["adapt", "log_target"], FOR_NUMBERS),
    (&["population", "generations", "mutation", "init", "weights_only", "sample"], &[Weighted, Ccbi]),
    (&["uncalibrated", "error", "bins", "bin_edges", "solution_similarity"], &[Ccbi]),
    (&["conditions", "min_support"], &[Lid, CLid, Committee]),
    (&["caching", "reuse"], &[CLid]),
    (&["shortlist"], &[Antiunify]),
    (&["agents", "dealing", "vote"], &[Committee]),
];

/// The options that not all methods read, each with those that do.
fn readers() -> impl Iterator<Item = (&'static str, &'static [Method])> {
    READERS.iter().flat_map(|&(options, methods)| options.iter().map(move |&option| (option, methods)))
}

impl Method {
    /// Whether it reads the option that has this key in a file.
    pub(super) fn reads(self, key: &str) -> bool {
        readers().all(|(option, methods)| option != key.replace('-', "_") || methods.contains(&self))
    }

    /// The method that is `named`, or else the first for these labels that reads all `options` that are not defaults.
    pub(super) fn choose<T: Serialize + Default>(
        named: Option<Method>,
        options: &T,
        labels: LabelKind,
    ) -> Result<Method> {
        let [own, default] = [options, &T::default()].map(|options| serde_json::json!(options));
        let is_given = |option: &str| own.get(option.replace('_', "-")) != default.get(option.replace('_', "-"));
        let mut candidates = match labels {
            LabelKind::Numbers => FOR_NUMBERS.to_vec(),
            LabelKind::Classes => FOR_CLASSES.to_vec(),
            LabelKind::Any => [FOR_NUMBERS, FOR_CLASSES].concat(),
        };
        if let Some(named) = named {
            if !candidates.contains(&named) {
                refuse!("{named} is no method for this kind of target"; "use " [method = candidates[0]]);
            }
            candidates = vec![named];
        }
        for (option, methods) in readers().filter(|(option, _)| is_given(option)) {
            let so_far = candidates[0];
            candidates.retain(|candidate| methods.contains(candidate));
            if candidates.is_empty() {
                refuse!(
                    at Place::setting(option), "this is not an option of {so_far}";
                    "leave it out, or use " [method = methods[0]] " and only its options"
                );
            }
        }
        Ok(candidates[0])
    }
}
