// A sweep that sums, for each row, the weights of the other cases and their weighted coarse labels.

struct Weighed {
    best: vec4<u32>,
    weights: vec4<u32>,
    labels_low: vec4<u32>,
    labels_high: vec4<u32>,
}

var<private> weighed: array<Weighed, 2>;

fn best_of(row: u32) -> u32 {
    return rows[row_at(place, first_row + row) + BEST_AT];
}

fn begin(thread: u32) {
    clear_gathered(thread);
    weighed[0].best = vec4(best_of(0u), best_of(1u), best_of(2u), best_of(3u));
    if !WIDE {
        weighed[1].best = vec4(best_of(4u), best_of(5u), best_of(6u), best_of(7u));
    }
}

fn visit(half: u32, quad: u32, shortfalls: Block) {
    let best = weighed[half].best;
    let every = Block(
        weights_of(shortfalls[0] - best),
        weights_of(shortfalls[1] - best),
        weights_of(shortfalls[2] - best),
        weights_of(shortfalls[3] - best),
    );
    let weight = leave_out(half, quad, every, 0u);
    let label = labels[shape.quads + quad];
    let products = weight[0] * label.x + weight[1] * label.y + weight[2] * label.z + weight[3] * label.w;
    weighed[half].weights += weight[0] + weight[1] + weight[2] + weight[3];
    weighed[half].labels_low += products;
    weighed[half].labels_high += vec4<u32>(weighed[half].labels_low < products);
}

fn gather_row(row: u32, weights: u32, weighted_labels: Long) {
    gather(row, long_of(weights));
    gather(ROWS + row, weighted_labels);
}

fn gather_half(first: u32, sums: Weighed) {
    gather_row(first, sums.weights.x, Long(sums.labels_low.x, sums.labels_high.x));
    gather_row(first + 1u, sums.weights.y, Long(sums.labels_low.y, sums.labels_high.y));
    gather_row(first + 2u, sums.weights.z, Long(sums.labels_low.z, sums.labels_high.z));
    gather_row(first + 3u, sums.weights.w, Long(sums.labels_low.w, sums.labels_high.w));
}

fn finish(thread: u32) {
    gather_half(part * PART_ROWS, weighed[0]);
    if !WIDE {
        gather_half(part * PART_ROWS + 4u, weighed[1]);
    }
    workgroupBarrier();
    if thread < 2u * ROWS {
        let at = row_at(place, top_row + thread % ROWS) + select(WEIGHTS_AT, WEIGHTED_LABELS_AT, thread >= ROWS);
        let earlier = select(Long(rows[at], rows[at + 1u]), Long(), job.first_case == 0u);
        let sum = add_long(earlier, gathered_sum(thread));
        rows[at] = sum.x;
        rows[at + 1u] = sum.y;
    }
}
