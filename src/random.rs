//! Seeded random numbers that do not depend on the order in which threads ask for them.

use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;

/// The seed unless one is given, so that a repeated call repeats its result.
pub const DEFAULT_SEED: u64 = 1;

/// A generator with the same output on every platform.
pub type Random = Pcg64Mcg;

/// The stream that a seed and a path, such as a generation and an individual, name.
pub fn stream(seed: u64, path: &[u64]) -> Random {
    let mixed = path.iter().fold(seed, |seed, &step| rand::Rng::next_u64(&mut Random::seed_from_u64(seed)) ^ step);
    Random::seed_from_u64(mixed)
}
