// `Bins::of`. A *rung* counts bins from the top, which is quicker to find: the top bin is rung 1, and for a
// similarity of exactly ONE it may be rung 0.

fn listed_rung(shortfall: u32) -> u32 {
    return shape.bins - extractBits(facts[shape.bin_list_at + shortfall / 4u], 8u * (shortfall % 4u), 8u);
}

// Each rung plus `start`, which costs nothing here.
fn rungs_of(shortfall: vec4<u32>, start: vec4<u32>) -> vec4<u32> {
    if EQUAL_BINS {
        // The mask shows the compiler that a short multiply will do.
        return (shortfall * (shape.bins & 0x1ffu) + (start * ONE + (ONE - 1u))) / ONE;
    }
    return start
        + vec4(listed_rung(shortfall.x), listed_rung(shortfall.y), listed_rung(shortfall.z), listed_rung(shortfall.w));
}

fn bin_at(rung: u32) -> u32 {
    return shape.bins - max(rung, 1u);
}

fn bin_of(shortfall: u32) -> u32 {
    return bin_at(rungs_of(vec4(shortfall), vec4(0u)).x);
}

// A bin's radius plus one, or 0 if it is empty.
fn stored_radius(bin: u32) -> u32 {
    return atomicLoad(&totals[totals_at(individual) + RADII_AT + bin]);
}
