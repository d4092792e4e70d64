//! Deals one set of cases out to a committee.

use rand::seq::SliceRandom;
use rand_distr::{Distribution, StandardNormal};

use crate::lid::case_base::CaseBase;
use crate::lid::settings::{ClassifierSettings, Dealing};
use crate::random::stream;

/// The rows that each agent gets.
pub(in crate::lid) fn deal(base: &CaseBase, settings: &ClassifierSettings) -> Vec<Vec<u32>> {
    let mut random = stream(settings.seed, &[]);
    let mut rows = base.index.rows_of(&base.members);
    rows.shuffle(&mut random);
    let mut hands = vec![Vec::new(); settings.agents];
    match settings.dealing {
        Dealing::Even => rows.iter().enumerate().for_each(|(turn, &row)| hands[turn % settings.agents].push(row)),
        Dealing::Skewed => {
            let class = |row: &u32| base.index.labels[*row as usize];
            rows.sort_by_key(class);
            for rows in rows.chunk_by(|one, next| class(one) == class(next)) {
                // Squared normal draws, divided by their sum, are Dirichlet(0.5).
                let mut total = 0.0;
                let draws = Distribution::<f64>::sample_iter(StandardNormal, &mut random).take(hands.len());
                let running: Vec<f64> = draws
                    .map(|draw| {
                        total += draw * draw;
                        total
                    })
                    .collect();
                for (at, &row) in rows.iter().enumerate() {
                    let point = total * (at as f64 + 0.5) / rows.len() as f64;
                    hands[running.partition_point(|&end| end < point)].push(row);
                }
            }
        }
    }
    hands.iter_mut().for_each(|hand| hand.sort_unstable());
    hands
}
