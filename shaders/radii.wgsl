// A sweep that finds each bin's radius and gap. Both are kept as maxima that are 0 for an empty bin: first each
// radius plus one, then each gap with its bits inverted.

var<workgroup> extremes: array<atomic<u32>, 2u * BIN_SLOTS>;

fn extreme_count() -> u32 {
    return shape.bins * (1u + job.gaps);
}

// Starting from what earlier workgroups found makes a new record, and with it any atomic write, rare.
fn begin(thread: u32) {
    for (var slot = thread; slot < extreme_count(); slot += THREADS) {
        atomicStore(&extremes[slot], atomicLoad(&totals[totals_at(individual) + RADII_AT + slot]));
    }
}

fn raise(slots: vec4<u32>, values: vec4<u32>) {
    let known = vec4(
        atomicLoad(&extremes[slots.x]),
        atomicLoad(&extremes[slots.y]),
        atomicLoad(&extremes[slots.z]),
        atomicLoad(&extremes[slots.w]),
    );
    if any(values > known) {
        atomicMax(&extremes[slots.x], values.x);
        atomicMax(&extremes[slots.y], values.y);
        atomicMax(&extremes[slots.z], values.z);
        atomicMax(&extremes[slots.w], values.w);
    }
}

fn visit_case(distance: vec4<u32>, similarity: vec4<u32>) {
    let bins = bins_of(similarity);
    raise(bins, distance + 1u);
    if job.gaps != 0u {
        raise(shape.bins + bins, ~distance);
    }
}

// A copy of the last case repeats a real pair, so nothing needs to be left out.
fn visit(part: u32, quad: u32, similarities: Block) {
    let label = labels[quad];
    visit_case(distances(row_labels[part], label.x), similarities[0]);
    visit_case(distances(row_labels[part], label.y), similarities[1]);
    visit_case(distances(row_labels[part], label.z), similarities[2]);
    visit_case(distances(row_labels[part], label.w), similarities[3]);
}

fn finish(thread: u32) {
    workgroupBarrier();
    for (var slot = thread; slot < extreme_count(); slot += THREADS) {
        let found = atomicLoad(&extremes[slot]);
        let at = totals_at(individual) + RADII_AT + slot;
        if found > atomicLoad(&totals[at]) {
            atomicMax(&totals[at], found);
        }
    }
}
