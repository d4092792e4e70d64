//! Which cases train and which test in an evaluation.

use std::str::FromStr;

use super::splitter::Splitter;
use crate::cases::Cases;
use crate::error::refuse;
use crate::output::{count, quoted};
use crate::{Error, Result};

/// No method learns from fewer.
const LEAST_TRAINING: usize = 2;

/// The size of one side of a hold-out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    /// So many cases.
    Count(usize),
    /// This share of all cases.
    Share(f64),
}

impl Part {
    fn parse(text: &str) -> Option<Part> {
        let share = match text.strip_suffix('%') {
            Some(percent) => percent.parse::<f64>().ok()? / 100.0,
            None if text.contains('.') => text.parse().ok()?,
            None => return text.parse().ok().filter(|&cases| cases > 0).map(Part::Count),
        };
        (share > 0.0 && share < 1.0).then_some(Part::Share(share))
    }

    fn of(self, cases: usize) -> usize {
        match self {
            Part::Count(count) => count,
            Part::Share(share) => ((share * cases as f64).round() as usize).max(1),
        }
    }
}

/// How cases are divided.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Protocol {
    /// Random cases train, and others test.
    HoldOut(Part, Part),
    /// Each of so many random parts tests in turn.
    Folds(usize),
    /// Each case tests in turn.
    LeaveOneOut,
    /// So many cases come first and train; the rest test.
    Given(usize),
}

impl Default for Protocol {
    fn default() -> Protocol {
        Protocol::Folds(10)
    }
}

impl FromStr for Protocol {
    type Err = Error;

    /// Reads a hold-out as `TRAIN/TEST`.
    fn from_str(text: &str) -> Result<Protocol> {
        match text.split_once('/').and_then(|(train, test)| Part::parse(train.trim()).zip(Part::parse(test.trim()))) {
            Some((Part::Share(train), Part::Share(test))) if train + test > 1.0 + 1e-9 => {
                refuse!("the shares of the split {} add up to more than all the cases", quoted(text))
            }
            Some((train, test)) => Ok(Protocol::HoldOut(train, test)),
            None => refuse!("{} is no split", quoted(text); "give counts such as 200/1000, or shares such as 0.8/0.2"),
        }
    }
}

/// The rows of one run, each part in rising order.
#[derive(Clone, Debug, PartialEq)]
pub struct Split {
    /// The cases to learn from.
    pub train: Vec<usize>,
    /// The cases to answer.
    pub test: Vec<usize>,
}

/// What a division respects.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
enum Respect {
    Copies,
    Groups,
    Time,
    GroupsAndTime,
}

/// A protocol that fits a number of cases.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Splits {
    cases: usize,
    folds: usize,
    /// The most training cases of a fold.
    train: usize,
    /// The test cases of all folds together.
    test: usize,
    /// Whether the test cases are the last ones, whatever the seed.
    given: bool,
    /// With any, splits are made of whole units, and so have only about these sizes.
    #[serde(skip_serializing_if = "Option::is_none")]
    respects: Option<Respect>,
    /// Whether each unit tests in turn.
    #[serde(skip)]
    is_singly: bool,
}

impl Splits {
    /// Checks that there are enough cases.
    pub fn new(protocol: Protocol, cases: &Cases) -> Result<Splits> {
        let splits = Splits::of_rows(protocol, cases.rows())?;
        if splits.given { Ok(splits) } else { splits.in_whole_units(cases) }
    }

    /// The nearest splits that keep copies and groups together, and look forward in time.
    fn in_whole_units(mut self, cases: &Cases) -> Result<Splits> {
        let splitter = Splitter::for_evaluation(cases, 0, 0, true);
        self.respects = Some(match (&cases.groups, &cases.time) {
            (None, None) if splitter.units() == self.cases => return Ok(self),
            (None, None) => Respect::Copies,
            (Some(_), None) => Respect::Groups,
            (None, Some(_)) => Respect::Time,
            (Some(_), Some(_)) => Respect::GroupsAndTime,
        });
        let takes_all = self.train >= self.most_training();
        if cases.time.is_some() {
            // Folds share the later half, so that even the first has enough to learn from.
            self.test = splitter.runs(1, if self.folds > 1 { self.cases / 2 } else { self.test })[0].end;
        }
        let runs = splitter.runs(self.folds, self.test);
        if splitter.outside(runs[0].clone(), LEAST_TRAINING).len() < LEAST_TRAINING {
            refuse!(
                "there are too few {} to train on some and test on others", splitter.unit_name(); "add more, or test on fewer"
            );
        }
        self.folds = runs.len();
        self.train = if takes_all { self.most_training() } else { self.train.min(self.most_training()) };
        Ok(self)
    }

    fn of_rows(protocol: Protocol, cases: usize) -> Result<Splits> {
        let folded = |folds: usize| (folds, cases - cases / folds.max(1), cases);
        let (folds, train, test) = match protocol {
            Protocol::HoldOut(train @ Part::Share(_), test) => {
                (1, train.of(cases).min(cases.saturating_sub(test.of(cases))), test.of(cases))
            }
            Protocol::HoldOut(train, test) => (1, train.of(cases), test.of(cases)),
            Protocol::Folds(folds) if !(2..=cases).contains(&folds) => {
                refuse!("{cases} cases cannot make {folds} folds"; "give from 2 to {cases}")
            }
            Protocol::Folds(folds) => folded(folds),
            Protocol::LeaveOneOut => folded(cases),
            Protocol::Given(train) => (1, train, cases.saturating_sub(train).max(1)),
        };
        if folds == 1 && train.saturating_add(test) > cases {
            refuse!(
                "{train} training and {test} test cases are more than the {cases} that there are";
                "give smaller counts, or shares such as 0.8/0.2"
            );
        }
        let given = matches!(protocol, Protocol::Given(_));
        let splits = Splits { cases, folds, train, test, given, respects: None, is_singly: folds == cases };
        if splits.fewest_training() < LEAST_TRAINING {
            refuse!("this leaves fewer than {LEAST_TRAINING} cases for training"; "add cases, or test on fewer");
        }
        Ok(splits)
    }

    fn most_training(&self) -> usize {
        self.cases - self.test / self.folds
    }

    fn fewest_training(&self) -> usize {
        self.train.min(self.cases - self.test.div_ceil(self.folds))
    }

    /// The same test cases, with a random `size` of the training cases. A smaller size takes some of a larger one's.
    pub fn with_training(self, size: usize) -> Result<Splits> {
        let most = self.most_training();
        if !(LEAST_TRAINING..=most).contains(&size) {
            refuse!("a training size must be from {LEAST_TRAINING} to the {most} cases that do not test, not {size}");
        }
        Ok(Splits { train: size, ..self })
    }

    /// The splits of one repeat.
    pub fn folds(&self) -> usize {
        self.folds
    }

    /// The training cases of a split; where folds differ in size, the most.
    pub fn training_cases(&self) -> usize {
        self.train
    }

    /// The test cases of one repeat.
    pub fn test_cases(&self) -> usize {
        self.test
    }

    /// Whether each case, or each group or moment, tests in turn.
    pub(crate) fn is_leave_one_out(&self) -> bool {
        self.is_singly
    }

    /// One fold of the repeat with this seed, for the cases that this was made for.
    pub fn split(&self, cases: &Cases, seed: u64, fold: usize) -> Split {
        if self.folds == self.cases && self.train + 1 == self.cases {
            // Nothing is left to chance, and a shuffle would take longer than a classifier's whole run.
            return Split { train: (0..fold).chain(fold + 1..self.cases).collect(), test: vec![fold] };
        }
        let splitter =
            Splitter::for_evaluation(cases, seed, if self.given { self.test } else { 0 }, self.respects.is_some());
        let test = splitter.runs(self.folds, self.test).swap_remove(fold);
        let most = if self.train < self.most_training() { self.train } else { usize::MAX };
        Split { train: splitter.outside(test.clone(), most), test: splitter.inside(test, usize::MAX) }
    }
}

impl std::fmt::Display for Splits {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let (cases, train, test) = (count(self.cases), count(self.train), count(self.test));
        let is_in_time = matches!(self.respects, Some(Respect::Time | Respect::GroupsAndTime));
        match self.folds {
            1 if self.given => write!(out, "{train} training cases and {test} separate test cases"),
            1 if is_in_time => write!(out, "the latest {test} cases, from the {train} before them"),
            1 => write!(out, "{train} training and {test} test cases, drawn from {cases}"),
            folds if is_in_time => {
                write!(out, "the latest {test} of {cases} cases in {folds} periods, each from its past")
            }
            _ if self.is_singly => write!(out, "leave-one-out on {cases} cases"),
            folds => write!(out, "{folds}-fold cross-validation on {cases} cases"),
        }?;
        if self.folds > 1 && self.train < self.most_training() {
            write!(out, ", training on {train}")?;
        }
        match self.respects {
            Some(Respect::Copies) => write!(out, ", with copies kept together"),
            Some(Respect::Groups) => write!(out, ", in whole groups"),
            Some(Respect::GroupsAndTime) => write!(out, ", testing every other group from the rest"),
            Some(Respect::Time) | None => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::score::samples::Recipe;

    fn some(cases: usize) -> Cases {
        Recipe::continuous(cases, 1).labelled(1)
    }

    #[test]
    fn every_case_tests_once_and_never_trains_its_own_fold() {
        for (protocol, cases) in [(Protocol::Folds(4), 23), (Protocol::LeaveOneOut, 7)] {
            let splits = Splits::new(protocol, &some(cases)).unwrap();
            let mut tested = Vec::new();
            for Split { train, test } in (0..splits.folds()).map(|fold| splits.split(&some(cases), 5, fold)) {
                assert_eq!(train.len() + test.len(), cases);
                assert!(test.iter().all(|row| !train.contains(row)));
                tested.extend(test);
            }
            tested.sort_unstable();
            assert_eq!(tested, (0..cases).collect::<Vec<_>>());
        }
    }

    #[test]
    fn sizes_share_their_test_cases_and_nest() {
        let splits = Splits::new("20/30".parse().unwrap(), &some(100)).unwrap();
        let [small, large] = [10, 70].map(|size| splits.with_training(size).unwrap().split(&some(100), 3, 0));
        assert_eq!((small.train.len(), large.train.len(), &small.test), (10, 70, &large.test));
        assert!(small.train.iter().all(|row| large.train.contains(row)));
        assert_ne!(splits.split(&some(100), 4, 0).test, small.test);
        assert!(splits.with_training(71).is_err());
    }

    #[test]
    fn shares_never_overlap_and_given_cases_stay_in_place() {
        let halves = Splits::new("50%/0.5".parse().unwrap(), &some(7)).unwrap();
        assert_eq!((halves.training_cases(), halves.test_cases()), (3, 4));
        let given = Splits::new(Protocol::Given(3), &some(5)).unwrap().split(&some(5), 9, 0);
        assert_eq!(given, Split { train: vec![0, 1, 2], test: vec![3, 4] });
        for bad in ["80", "0/5", "0.9/0.2", "1.5/2", "a/b", "-1/3"] {
            assert!(bad.parse::<Protocol>().is_err(), "{bad}");
        }
    }
}
