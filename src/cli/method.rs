//! `--method`, which with the other options decides whether the target is a number or a class.

use clap::ValueEnum;

use super::classification::ClassificationArgs;
use super::input::DataArgs;
use super::regression::RegressionArgs;
use super::wrong_call;
use crate::cases::{LabelKind, is_nested_file};
use crate::lid::ClassifierMethod;
use crate::model::RegressionMethod;

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Method {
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

impl Method {
    /// The method for a numeric target.
    pub fn for_numbers(method: Option<Method>) -> RegressionMethod {
        if method == Some(Method::Weighted) { RegressionMethod::Weighted } else { RegressionMethod::Ccbi }
    }

    /// The method for a symbolic target.
    pub fn for_classes(method: Option<Method>) -> ClassifierMethod {
        match method {
            Some(Method::CLid) => ClassifierMethod::CLid,
            Some(Method::Antiunify) => ClassifierMethod::Antiunify,
            Some(Method::Committee) => ClassifierMethod::Committee,
            _ => ClassifierMethod::Lid,
        }
    }

    /// What the call needs the target to be. Options for both kinds at once are a wrong call.
    pub fn labels(
        method: Option<Method>,
        data: &DataArgs,
        regression: &RegressionArgs,
        classification: &ClassificationArgs,
    ) -> LabelKind {
        let names_numbers = method.map(|method| matches!(method, Method::Ccbi | Method::Weighted));
        let numbers = names_numbers == Some(true) || *regression != RegressionArgs::default();
        let classes = names_numbers == Some(false) || *classification != ClassificationArgs::default();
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
