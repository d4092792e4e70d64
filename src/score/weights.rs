//! The integer weights of similarity-weighted cases.

/// The weight of a query's most similar case.
pub const FULL_WEIGHT: u32 = 1 << 12;
/// A weight halves each time the similarity falls by 2 to this power, which is 1/64.
pub const HALVING_BITS: u32 = 9;
/// A case this far below the most similar one, or further, has no weight.
pub const WEIGHTLESS: u32 = 13 << HALVING_BITS;
/// Training sees the labels on a grid of this many steps, so that 32 weighted labels sum within 32 bits.
pub const COARSE_SPAN: u32 = (1 << 15) - 1;

/// The weight of a case whose similarity is `shortfall` below the best: 2^(−64 × shortfall), with straight lines
/// between the powers of two.
#[inline]
pub fn weight(shortfall: u32) -> u32 {
    let shortfall = shortfall.min(WEIGHTLESS);
    let fraction = shortfall & ((1 << HALVING_BITS) - 1);
    (FULL_WEIGHT - fraction * (FULL_WEIGHT >> (HALVING_BITS + 1))) >> (shortfall >> HALVING_BITS)
}

/// Labels that start at 0, rounded to the coarse grid.
pub fn coarse_labels(labels: &[u32], span: u32) -> Vec<u32> {
    let span = u64::from(span.max(1));
    labels.iter().map(|&label| ((u64::from(label) * u64::from(COARSE_SPAN) + span / 2) / span) as u32).collect()
}
