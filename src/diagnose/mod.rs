//! Checks of the machine in hand: that its backends agree, and how fast they are.

mod crosscheck;
mod speed;

pub use crosscheck::{Comparison, Crosscheck, Difference, crosscheck, learned_measures};
pub use speed::{Crossover, Speed, SpeedGrid, Throughput, speed};
