// A sweep that sums, for `pii`, the cases that are nearer to a pair's case than its radius. It runs transposed: a row
// is the case of its pairs, not the query.

// That number for each row and rung. The rows that invocations read together are neighbours.
var<workgroup> nearer: array<u32, ROWS * SLOTS>;

var<private> within_radius: Long;

fn begin(thread: u32) {
    clear_gathered(thread);
    for (var item = team; item < PART_ROWS * (shape.bins + 1u); item += TEAMS) {
        let row = first_row + item % PART_ROWS;
        let rung = item / PART_ROWS;
        let count = nearer_than(label_of(row), max(stored_radius(bin_at(rung)), 1u) - 1u);
        nearer[(item % PART_ROWS * SLOTS + rung) * PARTS + part] = select(0u, count, row < shape.cases);
    }
}

fn sum_for_case(half: u32, other: u32, shortfall: vec4<u32>) -> u32 {
    let at = rungs_of(shortfall, (4u * half + FOUR) * SLOTS) * PARTS + part;
    return select(0u, nearer[at.x] + nearer[at.y] + nearer[at.z] + nearer[at.w], other < shape.cases);
}

fn visit(half: u32, quad: u32, shortfalls: Block) {
    let sum = sum_for_case(half, 4u * quad, shortfalls[0]) + sum_for_case(half, 4u * quad + 1u, shortfalls[1])
        + sum_for_case(half, 4u * quad + 2u, shortfalls[2]) + sum_for_case(half, 4u * quad + 3u, shortfalls[3]);
    within_radius = add_long(within_radius, long_of(sum));
}

fn finish(thread: u32) {
    gather(0u, within_radius);
    add_gathered(thread, SUM_WITHIN_RADIUS, 1u);
}
