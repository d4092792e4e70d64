//! How a classifier works.

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::error::refuse;
use crate::infer::cases_needed;
use crate::limits::{MAX_AGENTS, MAX_SHORTLIST};
use crate::random::DEFAULT_SEED;

/// Declares an enum whose variants have the same kebab-case names in files, on the command line and when displayed.
macro_rules! choice {
    ($(#[$about:meta])* $name:ident { $($(#[$note:meta])* $variant:ident,)* }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
        #[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
        #[serde(rename_all = "kebab-case")]
        pub enum $name {
            $($(#[$note])* $variant,)*
        }

        crate::output::display_as_serialised!($name);
    };
}

choice! {
    /// How a query is classified.
    ClassifierMethod {
        /// Search top-down for a short term that the query shares with cases of one class.
        #[default]
        Lid,
        /// LID, with the terms of the training cases kept as patterns.
        CLid,
        /// Rank all that the query shares with each case by the entropy of the cases that share it too.
        Antiunify,
        /// Agents with private cases run LID, examine each other's terms and vote.
        Committee,
    }
}

choice! {
    /// Which conditions on symbols LID may add, and how it ranks them.
    Conditions {
        /// = and ≠, ranked on the current discriminatory set.
        #[default]
        EqualOrNot,
        /// = only, ranked on the current discriminatory set, as in the system of LID's authors.
        Equal,
        /// = only, with features ranked by all their values on the whole case base, as in the paper.
        AllValues,
    }
}

choice! {
    /// Which terms C-LID keeps as patterns.
    Caching {
        /// Those whose cases all have one class.
        #[default]
        Pure,
        /// Also those where at least two thirds of the cases have one class.
        Majority,
    }
}

choice! {
    /// When C-LID uses its patterns.
    Reuse {
        /// Only when LID's answer is ambiguous.
        LidFirst,
        /// Whenever those that match agree; otherwise LID answers.
        PatternsFirst,
        /// LID and each matching pattern have one vote.
        #[default]
        Majority,
    }
}

choice! {
    /// How one set of cases is dealt out to a committee.
    Dealing {
        /// At random, the same number to each agent.
        #[default]
        Even,
        /// Each class in shares drawn from a Dirichlet(0.5) distribution, so agents know different classes.
        Skewed,
    }
}

choice! {
    /// What an agent's vote weighs.
    Vote {
        /// The share of endorsing cases among all agents' cases that its justification subsumes.
        #[default]
        Endorsed,
        /// The same as any other's.
        Plain,
    }
}

/// The fewest cases that a term of LID may keep. A condition must also rule out so many.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", expecting = "a number of cases, or \"auto\"")]
pub enum MinSupport {
    /// The number that does best on held-out cases. A trained model names the one that it took.
    Auto,
    /// So many.
    #[serde(untagged)]
    Cases(u32),
}

impl Default for MinSupport {
    fn default() -> MinSupport {
        MinSupport::Cases(1)
    }
}

impl std::str::FromStr for MinSupport {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<MinSupport, Self::Err> {
        if text.eq_ignore_ascii_case("auto") {
            return Ok(MinSupport::Auto);
        }
        text.parse().map(MinSupport::Cases).map_err(|_| "give a number of cases, or auto")
    }
}

/// The conditions that LID may add to a term.
#[derive(Clone, Copy)]
pub(super) struct Grammar {
    pub conditions: Conditions,
    pub min_support: u32,
}

const CONFIDENCE: f64 = 0.9;

/// The options of a [`Classifier`](super::Classifier). Each method reads only those that concern it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct ClassifierSettings {
    /// How a query is classified.
    pub method: ClassifierMethod,
    /// For every method but `antiunify`: the conditions that LID may add.
    pub conditions: Conditions,
    /// For every method but `antiunify`: the fewest cases that a term may keep.
    #[serde(skip_serializing_if = "is_usual_support")]
    pub min_support: MinSupport,
    /// The share of true classes that the sets must hold.
    #[serde(skip_serializing_if = "is_usual_confidence")]
    pub confidence: f64,
    /// An attribute, or the target, within each of whose values the confidence must hold.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub calibrate_by: Option<String>,
    /// For `c-lid`: which terms are kept.
    pub caching: Caching,
    /// For `c-lid`: when they are used.
    pub reuse: Reuse,
    /// For `antiunify`: the most cases, nearest first, that a query is anti-unified with.
    pub shortlist: usize,
    /// For `committee`: how many agents the cases are dealt to.
    pub agents: usize,
    /// For `committee`: how they are dealt.
    pub dealing: Dealing,
    /// For `committee`: what a vote weighs.
    pub vote: Vote,
    /// Decides the folds of the calibration, and a committee's dealing.
    pub seed: u64,
}

fn is_usual_support(support: &MinSupport) -> bool {
    *support == MinSupport::default()
}

fn is_usual_confidence(confidence: &f64) -> bool {
    *confidence == CONFIDENCE
}

impl Default for ClassifierSettings {
    fn default() -> Self {
        ClassifierSettings {
            method: ClassifierMethod::default(),
            conditions: Conditions::default(),
            min_support: MinSupport::default(),
            confidence: CONFIDENCE,
            calibrate_by: None,
            caching: Caching::default(),
            reuse: Reuse::default(),
            shortlist: 2000,
            agents: 5,
            dealing: Dealing::default(),
            vote: Vote::default(),
            seed: DEFAULT_SEED,
        }
    }
}

impl ClassifierSettings {
    pub(super) fn grammar(&self) -> Grammar {
        let min_support = if let MinSupport::Cases(cases) = self.min_support { cases } else { 1 };
        Grammar { conditions: self.conditions, min_support }
    }

    /// Refuses a setting that is out of range.
    pub(crate) fn check(&self) -> Result<()> {
        cases_needed(self.confidence)?;
        if self.min_support == MinSupport::Cases(0) {
            refuse!("a term keeps at least 1 case"; "raise " [min_support]);
        }
        if !(2..=MAX_AGENTS).contains(&self.agents) {
            refuse!("a committee has 2 to {MAX_AGENTS} agents, not {}", self.agents);
        }
        if !(1..=MAX_SHORTLIST).contains(&self.shortlist) {
            refuse!("the shortlist has 1 to {MAX_SHORTLIST} cases, not {}", self.shortlist);
        }
        Ok(())
    }
}
