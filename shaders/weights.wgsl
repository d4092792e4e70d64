// Weighted means, as in `weights.rs`.

fn weights_of(shortfall: vec4<u32>) -> vec4<u32> {
    let capped = min(shortfall, vec4(WEIGHTLESS));
    let fraction = capped & vec4((1u << HALVING_BITS) - 1u);
    return (FULL_WEIGHT - fraction * (FULL_WEIGHT >> (HALVING_BITS + 1u))) >> (capped >> vec4(HALVING_BITS));
}

// Long division, for a quotient of at most so many bits.
fn quotient(dividend: Long, divisor: Long, bits: u32) -> u32 {
    var found = 0u;
    for (var bit = 1u << (bits - 1u); bit != 0u; bit /= 2u) {
        let product = multiply_long(divisor.x, found | bit) + Long(0u, divisor.y * (found | bit));
        if !is_less(dividend, product) {
            found |= bit;
        }
    }
    return found;
}
