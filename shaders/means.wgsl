// Turns the sums from `weigh` into `weighted-loo`. A workgroup takes one row, and an invocation one individual.

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let row = job.first_row + id.y;
    let busy = thread < job.places;
    if busy {
        let at = row_at(thread, row);
        let weighted_labels = Long(rows[at + WEIGHTED_LABELS_AT], rows[at + WEIGHTED_LABELS_AT + 1u]);
        let weights = Long(rows[at + WEIGHTS_AT], rows[at + WEIGHTS_AT + 1u]);
        let mean = quotient(weighted_labels, weights, countOneBits(COARSE_SPAN));
        let label = label_of(4u * shape.quads + row);
        add_to_sum(thread, SUM_WEIGHTED_LOO, long_of(distance_of(mean, label)));
    }
    sign_off(select(0u, thread, busy), busy);
}
