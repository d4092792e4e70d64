// Screens for each bin's radius and gap. Both are kept as maxima that are 0 for an empty bin: first each radius plus
// one, then each gap with its bits inverted.

var<workgroup> extremes: array<atomic<u32>, 2u * SLOTS>;
// Like `profile`, a plain copy for the windows: on DirectX 12 even reading an atomic locks it.
var<workgroup> gaps: array<u32, SLOTS>;

// Starting from what earlier workgroups found leaves few suspects.
fn begin(thread: u32) {
    for (var bin = thread; bin < shape.bins; bin += THREADS) {
        profile[bin] = stored_radius(bin);
        // Gaps that nobody wants count as 0, which no pair can better.
        gaps[bin] = select(0xffffffffu, stored_radius(shape.bins + bin), job.gaps != 0u);
        atomicStore(&extremes[bin], profile[bin]);
        atomicStore(&extremes[SLOTS + bin], gaps[bin]);
    }
}

fn is_settled(bin: u32, radius: u32, distances: vec2<u32>) -> bool {
    return (radius > distances.y) & (~gaps[bin] <= distances.x);
}

fn window_of(line: u32, first: u32, last: u32) -> Window {
    return settled_window(distance_range(line, first, last));
}

fn examine(line: u32, other: u32, shortfall: u32) {
    let bin = bin_of(shortfall);
    let apart = distance_of(label_of(top_row + line), label_of(other));
    if apart >= profile[bin] {
        atomicMax(&extremes[bin], apart + 1u);
    }
    if ~apart > gaps[bin] {
        atomicMax(&extremes[SLOTS + bin], ~apart);
    }
}

fn settle(thread: u32) {
    for (var bin = thread; bin < shape.bins; bin += THREADS) {
        profile[bin] = atomicLoad(&extremes[bin]);
        gaps[bin] = atomicLoad(&extremes[SLOTS + bin]);
    }
}

fn finish(thread: u32) {
    for (var bin = thread; bin < shape.bins; bin += THREADS) {
        let at = totals_at(individual) + RADII_AT + bin;
        atomicMax(&totals[at], profile[bin]);
        if job.gaps != 0u {
            atomicMax(&totals[at + shape.bins], gaps[bin]);
        }
    }
}
