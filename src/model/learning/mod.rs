//! Training a measure, whatever the target.

mod course;
mod lists;
mod recipe;
mod searches;
mod settings;
mod training;

pub(super) use course::{Course, State};
pub(super) use lists::{Finish, ListCourse};
pub(super) use recipe::{CredibleRecipe, Recipe, WeightedRecipe, calibration_cases};
pub(super) use searches::{Conclusion, Patience, SearchCourse};
pub use settings::{RegressionMethod, RegressionSettings};
pub use training::Training;
