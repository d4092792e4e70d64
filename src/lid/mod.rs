//! Classification that explains itself: LID, C-LID, anti-unification and justification-based committees.
//!
//! Every answer comes with a similitude term, which is what the query shares with the cases that decided it, and with
//! those cases, its discriminatory set. Start at [`Classifier`].

mod answer;
mod antiunify;
mod candidates;
mod case_base;
mod case_set;
mod classifier;
mod committee;
mod descriptions;
mod entropy;
mod explain;
mod held_out;
mod neighbours;
mod patterns;
mod problems;
mod saved;
mod search;
mod settings;
mod term;

pub use answer::{Answer, Reason, Source};
pub use classifier::{AgentCases, Classifier};
pub use explain::{ClassExplanation, Member, Narrowing};
pub use held_out::{Fold, HeldOut};
pub use problems::{ClassifiedCases, Describe, FeatureValues, Problems};
pub use search::MAX_STEPS;
pub use settings::{
    Caching, ClassifierMethod, ClassifierSettings, Conditions, Dealing, MAX_AGENTS, MAX_SHORTLIST, Reuse, Vote,
};
pub use term::{Condition, Term, Test, shared_term};
