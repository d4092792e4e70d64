// Turns the ends from `bounds` into `pci`, `pci-loo` and `width`. A workgroup takes one row. It sums the row's counts
// of farther cases once, in chunks of distinct labels, and then each invocation serves one individual.

// The sum of each chunk and of all before it.
var<workgroup> running: array<Long, THREADS>;

// The number of cases that are at least as far from `other` as from `label`.
fn farther(label: u32, other: u32) -> u32 {
    let under = below(i32((label + other + 1u + u32(other > label)) / 2u));
    return select(select(shape.cases - under, under, other > label), shape.cases, other == label);
}

fn farther_sum(label: u32, first: u32, end: u32) -> Long {
    var sum = Long();
    for (var distinct = first; distinct < end; distinct++) {
        let count = cases_before(distinct + 1u) - cases_before(distinct);
        sum = add_long(sum, multiply_long(count, farther(label, facts[shape.distinct_at + distinct])));
    }
    return sum;
}

fn chunk_size() -> u32 {
    return (shape.distinct + THREADS - 1u) / THREADS;
}

fn farther_before(label: u32, end: u32) -> Long {
    let chunks = end / chunk_size();
    let whole = select(Long(), running[max(chunks, 1u) - 1u], chunks != 0u);
    return add_long(whole, farther_sum(label, chunks * chunk_size(), end));
}

// The row's share of the count. Each end is its reach and its ties. Left out, the row is not among the farther cases.
fn causing_imprecision(label: u32, lower: vec2<u32>, upper: vec2<u32>, is_left_out: bool) -> Long {
    let low = i32(shape.span) - i32(lower.x);
    let high = i32(upper.x);
    let first = distinct_below(low);
    let end = distinct_below(high + 1);
    let others = cases_before(end) - cases_before(first) - 1u;
    let at_low = below(low + 1) - cases_before(first) - u32(low == i32(label));
    let at_high = cases_before(end) - below(high) - u32(high == i32(label));
    let inside = subtract_long(farther_before(label, end), farther_before(label, first));
    let ties = add_long(multiply_long(at_low, lower.y), multiply_long(at_high, upper.y));
    return subtract_long(inside, add_long(ties, long_of(shape.cases + select(0u, others, is_left_out))));
}

fn with_own(end: vec2<u32>, reach: u32, ties: u32) -> vec2<u32> {
    return vec2(min(end.x, reach), select(0u, end.y, end.x <= reach) + select(0u, ties, reach <= end.x));
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let row = job.first_row + id.y;
    let label = label_of(row);
    if (job.pci | job.pci_loo) != 0u {
        let first = thread * chunk_size();
        var sum = farther_sum(label, first, min(first + chunk_size(), shape.distinct));
        running[thread] = sum;
        workgroupBarrier();
        for (var stride = 1u; stride < min(THREADS, shape.distinct); stride *= 2u) {
            if thread >= stride {
                sum = add_long(sum, running[thread - stride]);
            }
            workgroupBarrier();
            running[thread] = sum;
            workgroupBarrier();
        }
    }

    let busy = thread < job.individuals;
    if busy {
        let at = row_at(thread, row);
        let lower = vec2(rows[at + LOWER_AT], rows[at + LOWER_AT + 1u]);
        let upper = vec2(rows[at + UPPER_AT], rows[at + UPPER_AT + 1u]);
        add_to_sum(thread, SUM_WIDTH, long_of(lower.x + upper.x - shape.span));
        if job.pci_loo != 0u {
            add_to_sum(thread, SUM_PCI_LOO, causing_imprecision(label, lower, upper, true));
        }
        if job.pci != 0u {
            let own = rows[at + OWN_RADIUS_AT];
            let whole_lower = with_own(lower, shape.span - label + own, 1u);
            let whole_upper = with_own(upper, label + own, u32(own != 0u));
            add_to_sum(thread, SUM_PCI, causing_imprecision(label, whole_lower, whole_upper, false));
        }
    }
    sign_off(select(0u, thread, busy), busy);
}
