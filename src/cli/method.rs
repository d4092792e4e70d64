//! `--method`, which with the other options decides whether the target is a number or a class.

use clap::{Args, ValueEnum};

use super::classification::ClassificationArgs;
use super::input::DataArgs;
use super::regression::RegressionArgs;
use super::wrong_call;
use crate::Result;
use crate::cases::{LabelKind, is_nested_file};
use crate::lid::{ClassifierMethod, ClassifierSettings};
use crate::model::{RegressionMethod, RegressionSettings};

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
enum Method {
    /// Numbers, by credible case-based inference: two cases bound the label
    Ccbi,
    /// Numbers, by the weighted mean of similar cases, with a spread from their own errors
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

/// The options of every command that trains.
#[derive(Args, Debug)]
pub struct MethodArgs {
    /// How to infer [default: ccbi for a numeric target, lid for a symbolic one]
    #[arg(long, ignore_case = true, display_order = 0)]
    method: Option<Method>,
    #[command(flatten)]
    pub regression: RegressionArgs,
    #[command(flatten)]
    pub classification: ClassificationArgs,
}

/// The checked options for either kind of target. Unless `labels` says which, the cases decide.
pub struct MethodSettings {
    pub labels: LabelKind,
    pub for_numbers: RegressionSettings,
    pub for_classes: ClassifierSettings,
}

impl MethodArgs {
    pub fn settings(&self, data: &DataArgs, seed: u64) -> Result<MethodSettings> {
        let is_weighted = self.method == Some(Method::Weighted);
        let for_numbers = if is_weighted { RegressionMethod::Weighted } else { RegressionMethod::Ccbi };
        let for_classes = match self.method {
            Some(Method::CLid) => ClassifierMethod::CLid,
            Some(Method::Antiunify) => ClassifierMethod::Antiunify,
            Some(Method::Committee) => ClassifierMethod::Committee,
            _ => ClassifierMethod::Lid,
        };
        Ok(MethodSettings {
            labels: self.labels(data),
            for_numbers: self.regression.settings(for_numbers, seed)?,
            for_classes: self.classification.settings(for_classes, seed),
        })
    }

    /// What the call needs the target to be. Options for both kinds at once are a wrong call.
    fn labels(&self, data: &DataArgs) -> LabelKind {
        let names_numbers = self.method.map(|method| matches!(method, Method::Ccbi | Method::Weighted));
        let numbers = names_numbers == Some(true) || self.regression != RegressionArgs::default();
        let classes = names_numbers == Some(false) || self.classification != ClassificationArgs::default();
        match (numbers, classes) {
            (true, true) => wrong_call(
                "some of these options are for a numeric target (ccbi, weighted, intervals, evolution) and some are \
                 for classes (lid, c-lid, antiunify, committee); drop one kind",
            ),
            (true, _) if is_nested_file(&data.data) => {
                wrong_call("nested cases can only be classified; drop the options for a numeric target")
            }
            (true, _) => LabelKind::Numbers,
            (_, true) => LabelKind::Classes,
            _ => LabelKind::Any,
        }
    }
}
