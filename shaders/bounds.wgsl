// A sweep that finds each row's credible set with the row left out, and how many cases attain each end.
// The lower end is measured down from the largest label, so both ends are minima of numbers below 2³¹.

// The radius of a pair that is left out.
const FAR = 0x80000000u;

struct End {
    reach: vec4<u32>,
    ties: vec4<u32>,
}

var<private> lower: array<End, 2>;
var<private> upper: array<End, 2>;
// Like `least`: the rows' lower ends, then their upper ones.
var<workgroup> tie_counts: array<atomic<u32>, 2u * ROWS>;

fn end_at(slot: u32) -> u32 {
    return row_at(individual, first_row + slot % ROWS) + select(LOWER_AT, UPPER_AT, slot >= ROWS);
}

fn begin(thread: u32) {
    load_profile(thread);
    let unbounded = End(vec4(NOTHING), vec4(0u));
    lower = array(unbounded, unbounded);
    upper = lower;
    if thread < 2u * ROWS {
        atomicStore(&least[thread], select(rows[end_at(thread)], NOTHING, job.first_case == 0u));
        atomicStore(&tie_counts[thread], 0u);
    }
}

fn tie(reach: vec4<u32>, best: vec4<u32>, radius: vec4<u32>, least_radius: u32) -> vec4<u32> {
    return vec4<u32>((reach == best) & (radius >= vec4(least_radius)));
}

fn tighten(end: End, label: vec4<u32>, radius: Block, least_radius: u32) -> End {
    let reach = Block(label.x + radius[0], label.y + radius[1], label.z + radius[2], label.w + radius[3]);
    let best = min(end.reach, least_of(reach));
    let ties = tie(reach[0], best, radius[0], least_radius) + tie(reach[1], best, radius[1], least_radius)
        + tie(reach[2], best, radius[2], least_radius) + tie(reach[3], best, radius[3], least_radius);
    return End(best, select(vec4(0u), end.ties, end.reach == best) + ties);
}

fn visit(part: u32, quad: u32, similarities: Block) {
    let every = Block(
        radii_of(bins_of(similarities[0])),
        radii_of(bins_of(similarities[1])),
        radii_of(bins_of(similarities[2])),
        radii_of(bins_of(similarities[3])),
    );
    if quad == first_row / 4u + part {
        rows[row_at(individual, 4u * quad) + OWN_RADIUS_AT] = every[0].x;
        rows[row_at(individual, 4u * quad + 1u) + OWN_RADIUS_AT] = every[1].y;
        rows[row_at(individual, 4u * quad + 2u) + OWN_RADIUS_AT] = every[2].z;
        rows[row_at(individual, 4u * quad + 3u) + OWN_RADIUS_AT] = every[3].w;
    }
    let radius = leave_out(part, quad, every, FAR);
    let label = labels[quad];
    lower[part] = tighten(lower[part], shape.span - label, radius, 0u);
    // A case with no radius attains both ends with the same pair, which must count once.
    upper[part] = tighten(upper[part], label, radius, 1u);
}

fn count_tie(slot: u32, reach: u32, ties: u32) {
    if reach == atomicLoad(&least[slot]) {
        atomicAdd(&tie_counts[slot], ties);
    }
}

fn count_ties(first_slot: u32, end: End) {
    count_tie(first_slot, end.reach.x, end.ties.x);
    count_tie(first_slot + 1u, end.reach.y, end.ties.y);
    count_tie(first_slot + 2u, end.reach.z, end.ties.z);
    count_tie(first_slot + 3u, end.reach.w, end.ties.w);
}

fn finish(thread: u32) {
    offer(0u, lower[0].reach);
    offer(ROWS, upper[0].reach);
    if !WIDE {
        offer(4u, lower[1].reach);
        offer(ROWS + 4u, upper[1].reach);
    }
    workgroupBarrier();
    count_ties(0u, lower[0]);
    count_ties(ROWS, upper[0]);
    if !WIDE {
        count_ties(4u, lower[1]);
        count_ties(ROWS + 4u, upper[1]);
    }
    workgroupBarrier();
    if thread < 2u * ROWS {
        let at = end_at(thread);
        let reach = atomicLoad(&least[thread]);
        let earlier = select(0u, rows[at + 1u], job.first_case != 0u && rows[at] == reach);
        rows[at] = reach;
        rows[at + 1u] = earlier + atomicLoad(&tie_counts[thread]);
    }
}
