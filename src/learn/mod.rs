//! Learning a measure: which cases it sees, how it is searched for, and how a search is carried on after a break.
//!
//! It knows the backends only as a [`Scorer`](crate::score::Scorer), and a target only as the labels that it is given.

mod apart;
mod copies;
mod evolution;
pub mod lists;
mod recast;
mod roles;
mod search;
mod searches;
mod splits;
mod splitter;
mod upkeep;

pub use apart::Apart;
pub use copies::in_mixed_order;
pub use evolution::{Breeding, Generation, Population, Space, first_generation, usual_levels};
pub use roles::{Role, Roles, candidates};
pub use search::{Evolution, Search};
pub use searches::{History, Searches, SearchesState};
pub use splits::{Part, Protocol, Split, Splits};
pub use splitter::{all_but, spread_evenly};
pub use upkeep::{Record, Upkeep};
