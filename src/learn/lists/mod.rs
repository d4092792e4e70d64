//! Learning on short lists. Only a query's nearest cases have weight, so no other pair is ever looked at.
//!
//! ```text
//! axis       the knots or symbols on which every function of an attribute is given
//! clusters   how far the rows of a group repeat each other
//! backfit    fits a sum of such functions
//! additive   such sums: the first adjustment of a label, and the model of the spread
//! rule       the distance, and the numbers that say how an answer is made from a list
//! surface    one query and its list, with the second, local adjustment
//! target     what learning asks of the labels; `numbers` and `classes` give it
//! rendering  a rule's distance as a measure, which is what the backends retrieve by
//! member     a rule that is blind to one fold, and its gradient
//! population other weights for a member to start from, which the backend scores
//! learner    the generations
//! ```

mod additive;
mod axis;
mod backfit;
mod classes;
mod clusters;
mod learner;
mod member;
mod numbers;
mod population;
mod rendering;
mod rule;
mod surface;
mod target;

pub use additive::Additive;
pub use axis::{Axis, Masses, Places, masses_of, pick, places, read, root_mean_square, select, typical_size};
pub use classes::{Classes, expected_shares};
pub use clusters::Clusters;
pub use learner::{Fold, Learner, ListSettings, ListsState, Taught};
pub use numbers::{NumberTrend, Numbers};
pub use rendering::{Rendered, distance};
pub use rule::Rule;
pub use surface::{LIST, Row, SHARPNESS, Surface, dot, seated, weights};
pub use target::{Ground, Target};
