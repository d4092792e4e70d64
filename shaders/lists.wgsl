// `lists::list_errors`. A workgroup takes one short list, and an invocation one individual.

// Stores the shortfall that each column alone gives to each case of the list.
fn store_shortfalls(list: List, thread: u32) {
    for (var item = thread; item < list.length * shape.columns; item += THREADS) {
        let index = item % shape.columns;
        let local = local_of(0u, index);
        let query = operands(local, vec4(code_of(index, list.query)));
        let other = operands(local, vec4(code_of(index, measures[list.cases_at + item / shape.columns])));
        rows[list.shortfalls_at + item] = shortfalls_of(0u, losses(0u, index, local, query, other), 0u).x;
    }
}

fn total_of(list: List, seat: u32, individual: u32) -> u32 {
    var total = 0u;
    for (var index = 0u; index < shape.columns; index++) {
        let factor = measures[job.weightings_at + index * job.places + individual];
        total += (rows[list.shortfalls_at + seat * shape.columns + index] * factor) >> 8u;
    }
    return total;
}

fn error_of(list: List, individual: u32) -> u32 {
    var least = 0xffffffffu;
    for (var seat = 0u; seat < list.length; seat++) {
        least = min(least, total_of(list, seat, individual));
    }
    var weights = 0u;
    var above = Long();
    var below = Long();
    for (var seat = 0u; seat < list.length; seat++) {
        let weight = weights_of(vec4(total_of(list, seat, individual) - least)).x;
        let miss = i32(measures[list.misses_at + seat]);
        weights += weight;
        above = add_long(above, multiply_long(256u * weight, u32(max(miss, 0))));
        below = add_long(below, multiply_long(256u * weight, u32(max(-miss, 0))));
    }
    let size = select(subtract_long(above, below), subtract_long(below, above), is_less(above, below));
    return quotient(size, long_of(max(weights, 1u)), 24u);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let list = read_list(job.queries_at, job.first_row + id.y);
    store_shortfalls(list, thread);
    storageBarrier();
    let busy = thread < job.places;
    if busy {
        add_to_sum(thread, SUM_WEIGHTED_LOO, long_of(error_of(list, thread)));
    }
    sign_off(select(0u, thread, busy), busy);
}
