// Turns the ends from `bounds` into `pci`, `pci-loo` and `width`. A workgroup takes one row. All invocations sum the
// row's counts of farther cases, a tile of distinct labels at a time, and each picks out what one individual needs.

// An invocation sums a run of so many labels.
const RUN = 4u;
const TILE = RUN * THREADS;

// Each label's term, and then the sum of those before it in its run.
var<workgroup> terms: array<Long, TILE>;
// The sum of each run and of all before it in the tile.
var<workgroup> running: array<Long, THREADS>;

// The number of cases that are at least as far from `other` as from `label`.
fn farther(label: u32, other: u32) -> u32 {
    let under = below(i32((label + other + 1u + u32(other > label)) / 2u));
    return select(select(shape.cases - under, under, other > label), shape.cases, other == label);
}

fn term(label: u32, distinct: u32) -> Long {
    if distinct >= shape.distinct {
        return Long();
    }
    let count = cases_before(distinct + 1u) - cases_before(distinct);
    return multiply_long(count, farther(label, facts[shape.distinct_at + distinct]));
}

fn sum_tile(label: u32, tile: u32, thread: u32) {
    // Neighbouring invocations take neighbouring labels, so that they read the same lines of memory.
    for (var item = thread; item < TILE; item += THREADS) {
        terms[item] = term(label, tile + item);
    }
    workgroupBarrier();
    var sum = Long();
    for (var step = 0u; step < RUN; step++) {
        let item = RUN * thread + step;
        let own = terms[item];
        terms[item] = sum;
        sum = add_long(sum, own);
    }
    running[thread] = sum;
    workgroupBarrier();
    for (var stride = 1u; stride < min(THREADS, (shape.distinct - tile) / RUN + 1u); stride *= 2u) {
        if thread >= stride {
            sum = add_long(sum, running[thread - stride]);
        }
        workgroupBarrier();
        running[thread] = sum;
        workgroupBarrier();
    }
}

// The sum of the tile's terms before a distinct label.
fn sum_before(tile: u32, distinct: u32) -> Long {
    let item = clamp(distinct, tile, tile + TILE) - tile;
    let runs = select(Long(), running[max(item / RUN, 1u) - 1u], item >= RUN);
    return add_long(runs, terms[item % TILE]);
}

fn sum_between(tile: u32, covered: vec2<u32>) -> Long {
    return subtract_long(sum_before(tile, covered.y), sum_before(tile, covered.x));
}

// The first distinct label in a set, and one past the last. Each end is its reach and its ties.
fn covered_by(lower: vec2<u32>, upper: vec2<u32>) -> vec2<u32> {
    return vec2(distinct_below(i32(shape.span) - i32(lower.x)), distinct_below(i32(upper.x) + 1));
}

// What must come off the sum over a set. Left out, the row is not among the farther cases.
fn excess(label: u32, lower: vec2<u32>, upper: vec2<u32>, covered: vec2<u32>, is_left_out: bool) -> Long {
    let low = i32(shape.span) - i32(lower.x);
    let high = i32(upper.x);
    let first = covered.x;
    let end = covered.y;
    let others = cases_before(end) - cases_before(first) - 1u;
    let at_low = below(low + 1) - cases_before(first) - u32(low == i32(label));
    let at_high = cases_before(end) - below(high) - u32(high == i32(label));
    let ties = add_long(multiply_long(at_low, lower.y), multiply_long(at_high, upper.y));
    return add_long(ties, long_of(shape.cases + select(0u, others, is_left_out)));
}

fn with_own(end: vec2<u32>, reach: u32, ties: u32) -> vec2<u32> {
    return vec2(min(end.x, reach), select(0u, end.y, end.x <= reach) + select(0u, ties, reach <= end.x));
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let row = job.first_row + id.y;
    let label = label_of(row);
    let busy = thread < job.places;
    let at = row_at(select(0u, thread, busy), row);
    let lower = vec2(rows[at + LOWER_AT], rows[at + LOWER_AT + 1u]);
    let upper = vec2(rows[at + UPPER_AT], rows[at + UPPER_AT + 1u]);
    let own = rows[at + OWN_RADIUS_AT];
    let whole_lower = with_own(lower, shape.span - label + own, 1u);
    let whole_upper = with_own(upper, label + own, u32(own != 0u));
    let covered = covered_by(lower, upper);
    let whole_covered = covered_by(whole_lower, whole_upper);

    var inside = Long();
    var whole_inside = Long();
    for (var tile = 0u; tile < shape.distinct * (job.pci | job.pci_loo); tile += TILE) {
        sum_tile(label, tile, thread);
        inside = add_long(inside, sum_between(tile, covered));
        whole_inside = add_long(whole_inside, sum_between(tile, whole_covered));
        workgroupBarrier();
    }

    if busy {
        add_to_sum(thread, SUM_WIDTH, long_of(lower.x + upper.x - shape.span));
        if job.pci_loo != 0u {
            add_to_sum(thread, SUM_PCI_LOO, subtract_long(inside, excess(label, lower, upper, covered, true)));
        }
        if job.pci != 0u {
            let whole_excess = excess(label, whole_lower, whole_upper, whole_covered, false);
            add_to_sum(thread, SUM_PCI, subtract_long(whole_inside, whole_excess));
        }
    }
    sign_off(select(0u, thread, busy), busy);
}
