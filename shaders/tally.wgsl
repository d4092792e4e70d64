// A sweep that sums the terms of `pii` and `ss2p`. It runs transposed: a row is the case of its pairs, not the query.

// For each row and bin, the number of cases nearer to the row than the bin's radius.
var<workgroup> nearer: array<u32, ROWS * BIN_SLOTS>;

var<private> within_radius: Long;
var<private> at_radius: u32;
// A slack is split into two 15-bit digits, so that four products of digits sum within a word.
var<private> high_squares: Long;
var<private> mixed_products: Long;
var<private> low_squares: Long;

fn begin(thread: u32) {
    load_profile(thread);
    clear_gathered(thread);
    for (var item = thread; item < job.pii * ROWS * shape.bins; item += THREADS) {
        let row = first_row + item / shape.bins;
        nearer[item] = select(0u, nearer_than(label_of(row), finished_radius(item % shape.bins)), row < shape.cases);
    }
}

fn visit_case(part: u32, other: u32, label: u32, similarity: vec4<u32>) {
    if other >= shape.cases {
        return;
    }
    let part_rows = 4u * part + vec4(0u, 1u, 2u, 3u);
    let real = first_row + part_rows < vec4(shape.cases);
    let bins = bins_of(similarity);
    let slack = radii_of(bins) - distances(row_labels[part], label);
    if job.pii != 0u {
        let at = part_rows * shape.bins + bins;
        within_radius = add_long(within_radius, long_of(nearer[at.x] + nearer[at.y] + nearer[at.z] + nearer[at.w]));
        at_radius += sum_of(vec4<u32>((slack == vec4(0u)) & real));
    }
    if job.ss2p != 0u {
        let counted = select(vec4(0u), slack, real);
        let high = counted >> vec4(DIGIT_BITS);
        let low = counted - (high << vec4(DIGIT_BITS));
        high_squares = add_long(high_squares, long_of(sum_of(high * high)));
        mixed_products = add_long(mixed_products, long_of(sum_of(high * low)));
        low_squares = add_long(low_squares, long_of(sum_of(low * low)));
    }
}

fn visit(part: u32, quad: u32, similarities: Block) {
    let label = labels[quad];
    visit_case(part, 4u * quad, label.x, similarities[0]);
    visit_case(part, 4u * quad + 1u, label.y, similarities[1]);
    visit_case(part, 4u * quad + 2u, label.z, similarities[2]);
    visit_case(part, 4u * quad + 3u, label.w, similarities[3]);
}

fn finish(thread: u32) {
    gather(SUM_WITHIN_RADIUS, within_radius);
    gather(SUM_AT_RADIUS, long_of(at_radius));
    gather(SUM_HIGH_SQUARES, high_squares);
    gather(SUM_MIXED_PRODUCTS, mixed_products);
    gather(SUM_LOW_SQUARES, low_squares);
    workgroupBarrier();
    if thread < SUMS {
        let sum = gathered_sum(thread);
        if any(sum != Long()) {
            add_to_sum(individual, thread, sum);
        }
    }
}
