//! Checks of the machine in hand: that its backends agree, and how fast they are.

mod crosscheck;
mod speed;

pub use crosscheck::{Crosscheck, Population, crosscheck};
pub use speed::{Speed, SpeedGrid, Work, speed};

use crate::Result;
use crate::cases::Cases;
use crate::learn::{Space, usual_levels};

/// The measures that a default training could reach.
fn usual_space(cases: &Cases) -> Result<Space> {
    Ok(Space::new(&cases.attributes, cases.target.numeric_labels()?, usual_levels(&cases.attributes), None))
}

/// At most so many of the cases, evenly spread from the least label to the greatest.
pub fn spread_sample(cases: &Cases, most: usize) -> Result<Cases> {
    let (labels, mut rows) = (cases.labels()?, (0..cases.rows()).collect::<Vec<_>>());
    rows.sort_by_key(|&row| labels.steps()[row]);
    let size = rows.len().min(most);
    Ok(cases.select(&(0..size).map(|place| rows[place * (rows.len() - 1) / (size - 1)]).collect::<Vec<_>>()))
}
