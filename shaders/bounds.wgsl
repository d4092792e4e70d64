// Screens for each row's credible set with one case left out, and for how many cases attain each end.
// The lower end is measured down from the largest label, so both ends are a least label plus radius: a *reach*.

// The rows' lower ends, and then their upper ones.
var<workgroup> least: array<atomic<u32>, 2u * ROWS>;
var<workgroup> ties: array<atomic<u32>, 2u * ROWS>;

// What the suspect in hand offered to each end of its row.
var<private> offers = vec2(UNBOUNDED + 1u);
var<private> offered_to: u32;

fn end_at(slot: u32) -> u32 {
    return row_at(place, top_row + slot % ROWS) + select(LOWER_AT, UPPER_AT, slot >= ROWS);
}

fn begin(thread: u32) {
    load_profile(thread);
    if thread < 2u * ROWS {
        atomicStore(&least[thread], select(rows[end_at(thread)], UNBOUNDED, job.first_case == 0u));
        atomicStore(&ties[thread], select(rows[end_at(thread) + 1u], 0u, job.first_case == 0u));
    }
}

// No pair is in an empty bin, whose radius wraps round to the largest.
fn is_settled(bin: u32, radius: u32, need: vec2<u32>) -> bool {
    return radius - 1u >= need.x;
}

fn window_of(line: u32, first: u32, last: u32) -> Window {
    let ends = vec2(atomicLoad(&least[line]), atomicLoad(&least[ROWS + line]));
    let nearest = vec2(shape.span - label_of(last), label_of(first));
    let needs = max(ends + 1u, nearest) - nearest;
    return settled_window(vec2(max(needs.x, needs.y)));
}

fn offer(slot: u32, reach: u32) {
    if reach < atomicMin(&least[slot], reach) {
        atomicStore(&ties[slot], 0u);
    }
}

fn examine(line: u32, other: u32, shortfall: u32) {
    var left_out = top_row + line;
    if QUERIES {
        left_out = measures[job.left_out_at + left_out];
    }
    if other != left_out {
        let radius = profile[bin_of(shortfall)] - 1u;
        offers = vec2(shape.span - label_of(other), label_of(other)) + radius;
        offered_to = line;
        offer(line, offers.x);
        offer(ROWS + line, offers.y);
        // A case with no radius attains both ends with the same pair, which must count once.
        offers.y = select(offers.y, UNBOUNDED + 1u, radius == 0u);
    }
}

fn count_tie(slot: u32, reach: u32) {
    if reach == atomicLoad(&least[slot]) {
        atomicAdd(&ties[slot], 1u);
    }
}

fn settle(thread: u32) {
    if offers.x <= UNBOUNDED {
        count_tie(offered_to, offers.x);
        count_tie(ROWS + offered_to, offers.y);
        offers.x = UNBOUNDED + 1u;
    }
}

fn finish(thread: u32) {
    if thread < 2u * ROWS {
        rows[end_at(thread)] = atomicLoad(&least[thread]);
        rows[end_at(thread) + 1u] = atomicLoad(&ties[thread]);
    }
    if !QUERIES && job.pci != 0u && thread < ROWS {
        let row = top_row + thread;
        rows[row_at(place, row) + OWN_RADIUS_AT] = profile[bin_of(shortfall_of(thread, row))] - 1u;
    }
}
