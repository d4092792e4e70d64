// Turns the sums from `weigh` into `weighted-loo`. A workgroup takes one row, and an invocation one individual.

// The quotient is a coarse label, so long division finds it in as many steps as that has bits.
fn quotient(dividend: Long, divisor: Long) -> u32 {
    var found = 0u;
    for (var bit = (COARSE_SPAN + 1u) / 2u; bit != 0u; bit /= 2u) {
        let product = multiply_long(divisor.x, found | bit) + Long(0u, divisor.y * (found | bit));
        if product.y < dividend.y || (product.y == dividend.y && product.x <= dividend.x) {
            found |= bit;
        }
    }
    return found;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let row = job.first_row + id.y;
    let busy = thread < job.individuals;
    if busy {
        let at = row_at(thread, row);
        let weighted_labels = Long(rows[at + WEIGHTED_LABELS_AT], rows[at + WEIGHTED_LABELS_AT + 1u]);
        let mean = quotient(weighted_labels, Long(rows[at + WEIGHTS_AT], rows[at + WEIGHTS_AT + 1u]));
        let label = label_of(4u * shape.quads + row);
        add_to_sum(thread, SUM_WEIGHTED_LOO, long_of(max(mean, label) - min(mean, label)));
    }
    sign_off(select(0u, thread, busy), busy);
}
