//! The distinct labels of a target, and how far apart each two of them are.

/// The length of the distance between two solutions whose similarity is 0.
pub const FULL_LENGTH: u64 = 1_000_000_000_000;
/// Similarities this close differ only by the noise of floating point.
const NOISE: f64 = 1e-12;

/// A solution similarity as integers. A *distance* is the rank of a similarity, counted down from 1, so it keeps every
/// tie and every order. Its *length* is 1 − similarity, in steps of 10⁻¹².
///
/// It need not be symmetric, and a solution may be at a distance from itself.
#[derive(Clone, Debug)]
pub struct Solutions {
    pub names: Vec<String>,
    distances: Vec<u32>,
    lengths: Vec<u64>,
}

impl Solutions {
    /// `similarity` takes the places of two of the names, the query's first, and gives a number from 0 to 1.
    pub fn new(names: Vec<String>, similarity: impl Fn(usize, usize) -> f64) -> Solutions {
        let count = names.len();
        let shortfalls: Vec<f64> =
            (0..count * count).map(|cell| 1.0 - similarity(cell / count, cell % count)).collect();
        let mut levels = [&[0.0], &shortfalls[..]].concat();
        levels.sort_unstable_by(f64::total_cmp);
        levels.dedup_by(|next, kept| *next - *kept < NOISE);
        let rank = |shortfall: &f64| levels.partition_point(|level| level <= shortfall) as u32 - 1;
        let length = |level: &f64| (level * FULL_LENGTH as f64).round() as u64;
        Solutions {
            names,
            distances: shortfalls.iter().map(rank).collect(),
            lengths: levels.iter().map(length).collect(),
        }
    }

    pub fn count(&self) -> usize {
        self.names.len()
    }

    /// The number of different distances, that of a similarity of 1 included.
    pub fn distances(&self) -> usize {
        self.lengths.len()
    }

    /// The distances from one solution, as the query's, to each.
    #[inline(always)]
    pub fn distances_from(&self, solution: usize) -> &[u32] {
        &self.distances[solution * self.count()..][..self.count()]
    }

    #[inline(always)]
    pub fn length(&self, distance: u32) -> u64 {
        self.lengths[distance as usize]
    }

    /// The paper's precise set: the solutions that are no farther than this one from any solution. No consistent
    /// profile can exclude them from a credible set that holds it.
    pub fn precise_set(&self, solution: usize) -> Vec<usize> {
        let own = self.distances_from(solution);
        let is_as_near = |&other: &usize| self.distances_from(other).iter().zip(own).all(|(other, own)| other <= own);
        (0..self.count()).filter(is_as_near).collect()
    }

    /// The names of some solutions.
    pub fn named(&self, solutions: impl IntoIterator<Item = usize>) -> Vec<String> {
        solutions.into_iter().map(|solution| self.names[solution].clone()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line(similarity: impl Fn(f64) -> f64) -> Solutions {
        Solutions::new((0..6).map(|label| label.to_string()).collect(), |a, b| similarity(a.abs_diff(b) as f64))
    }

    #[test]
    fn a_plateau_widens_the_precise_sets_at_the_ends() {
        let plateau = line(|apart| (1.0 - (apart - 2.0) / 2.0).clamp(0.0, 1.0));
        assert_eq!(plateau.precise_set(0), [0, 1, 2]);
        assert_eq!(plateau.precise_set(2), [2]);
        assert_eq!(line(|apart| 1.0 - apart / 5.0).precise_set(0), [0]);
    }

    #[test]
    fn the_noise_of_floating_point_breaks_no_tie() {
        let solutions = line(|apart| [1.0, 0.1 + 0.2, 0.3, 0.299_999_999, 0.0, 0.0][apart as usize]);
        assert_eq!(solutions.distances_from(0), [0, 1, 1, 2, 3, 3]);
        assert_eq!([1, 3].map(|distance| solutions.length(distance)), [700_000_000_000, FULL_LENGTH]);
    }
}
