//! Learning on short lists. Only a query's nearest cases have weight, so no other pair is ever looked at.
//!
//! ```text
//! axis       the knots or symbols on which every function of an attribute is given
//! clusters   how far the rows of a group repeat each other
//! additive   a sum of such functions: the first adjustment of a label, and the model of the spread
//! rule       the distance, and the numbers that say how an answer is made from a list
//! surface    one query and its list, with the second, local adjustment
//! rendering  a rule's distance as a measure, which is what the backends retrieve by
//! member     a rule that is blind to one fold, and its gradient
//! population other weights for a member to start from, which the backend scores
//! learner    the generations
//! ```

mod additive;
mod axis;
mod clusters;
mod learner;
mod member;
mod population;
mod rendering;
mod rule;
mod surface;

pub use additive::Additive;
pub use axis::{Axis, Masses, Places, masses_of, pick, places, read, root_mean_square, select, typical_size};
pub use clusters::Clusters;
pub use learner::{Fold, Learner, ListSettings, ListsState, Taught};
pub use rendering::Rendered;
pub use rule::Rule;
pub use surface::{LIST, Row, SHARPNESS, Surface, dot, seated, weights};
