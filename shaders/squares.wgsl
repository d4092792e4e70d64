// A sweep that sums the squares of `ss2p`.

// The radius at each rung.
var<workgroup> radii: array<u32, SLOTS>;

// A slack is split into two 15-bit digits, so that four products of digits sum within a word.
var<private> high_squares: Long;
var<private> mixed_products: Long;
var<private> low_squares: Long;

fn begin(thread: u32) {
    clear_gathered(thread);
    for (var rung = thread; rung <= shape.bins; rung += THREADS) {
        radii[rung] = stored_radius(bin_at(rung)) - 1u;
    }
}

fn visit_case(half: u32, other: u32, label: u32, shortfall: vec4<u32>) {
    let rungs = rungs_of(shortfall, vec4(0u));
    let radius = vec4(radii[rungs.x], radii[rungs.y], radii[rungs.z], radii[rungs.w]);
    let row_labels = labels[first_row / 4u + half];
    let slack = radius - (max(row_labels, vec4(label)) - min(row_labels, vec4(label)));
    let counted = select(vec4(0u), slack, max(first_row + 4u * half + FOUR, vec4(other)) < vec4(shape.cases));
    let high = counted >> vec4(DIGIT_BITS);
    let low = counted & vec4((1u << DIGIT_BITS) - 1u);
    high_squares = add_long(high_squares, long_of(sum_of(high * high)));
    mixed_products = add_long(mixed_products, long_of(sum_of(high * low)));
    low_squares = add_long(low_squares, long_of(sum_of(low * low)));
}

fn visit(half: u32, quad: u32, shortfalls: Block) {
    let label = labels[quad];
    visit_case(half, 4u * quad, label.x, shortfalls[0]);
    visit_case(half, 4u * quad + 1u, label.y, shortfalls[1]);
    visit_case(half, 4u * quad + 2u, label.z, shortfalls[2]);
    visit_case(half, 4u * quad + 3u, label.w, shortfalls[3]);
}

fn finish(thread: u32) {
    gather(0u, high_squares);
    gather(SUM_MIXED_PRODUCTS - SUM_HIGH_SQUARES, mixed_products);
    gather(SUM_LOW_SQUARES - SUM_HIGH_SQUARES, low_squares);
    add_gathered(thread, SUM_HIGH_SQUARES, 3u);
}
