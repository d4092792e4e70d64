// The finished radii, for the sweeps that follow `radii`.

var<workgroup> profile: array<u32, BIN_SLOTS>;

fn finished_radius(bin: u32) -> u32 {
    return max(atomicLoad(&totals[totals_at(individual) + RADII_AT + bin]), 1u) - 1u;
}

fn load_profile(thread: u32) {
    for (var bin = thread; bin < shape.bins; bin += THREADS) {
        profile[bin] = finished_radius(bin);
    }
}

fn radii_of(bins: vec4<u32>) -> vec4<u32> {
    return vec4(profile[bins.x], profile[bins.y], profile[bins.z], profile[bins.w]);
}
