//! Classification that explains itself: LID, C-LID, anti-unification and justification-based committees.
//!
//! Every answer comes with a similitude term, which is what the query shares with the cases that decided it, and with
//! those cases, its discriminatory set. Start at [`Classifier`].

mod answer;
mod antiunify;
mod calibration;
mod candidates;
mod case_base;
mod case_set;
mod classifier;
mod committee;
mod decision;
mod descriptions;
mod distances;
mod entropy;
mod explain;
mod held_out;
mod patterns;
mod retain;
mod saved;
mod search;
mod settings;
mod shared;
mod solver;
mod step;
mod term;
#[cfg(test)]
mod tests;

pub use answer::{Answer, Reason};
pub(crate) use case_base::classes_of;
pub use classifier::Classifier;
pub use decision::Source;
pub use explain::{COMPARABLES, ClassExplanation, Exclusion, Member, Narrowing, Voter};
pub(crate) use held_out::HeldOut;
pub(crate) use saved::Saved as SavedClassifier;
pub use settings::{Caching, ClassifierMethod, ClassifierSettings, Conditions, Dealing, MinSupport, Reuse, Vote};
pub(crate) use shared::SharedTerms;
pub(crate) use step::shared_term;
pub use term::{Condition, Term, Test};
