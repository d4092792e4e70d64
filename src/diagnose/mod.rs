//! Checks of the machine in hand: that its backends agree, and how fast they are.

mod crosscheck;
mod speed;

pub use crosscheck::{Crosscheck, Population, crosscheck};
pub use speed::{Speed, SpeedGrid, Work, speed};

use crate::cases::{Labels, Table};
use crate::learn::{Space, usual_levels};

/// The measures that a default training could reach.
fn usual_space(table: &Table, labels: &Labels) -> Space {
    Space::new(table, &labels.values(), usual_levels(table), None)
}

/// The rows of at most so many of the cases, evenly spread from the least label to the greatest.
pub fn spread_sample(labels: &Labels, most: usize) -> Vec<usize> {
    let mut rows: Vec<usize> = (0..labels.steps().len()).collect();
    rows.sort_by_key(|&row| labels.steps()[row]);
    let size = rows.len().min(most);
    (0..size).map(|place| rows[place * (rows.len() - 1) / (size - 1)]).collect()
}
