// A sweep that finds how far each row's most similar other case falls short of 1.

var<workgroup> least: array<atomic<u32>, ROWS>;

var<private> own_least: array<vec4<u32>, 2>;

fn begin(thread: u32) {
    own_least = array(vec4(ONE), vec4(ONE));
    if thread < ROWS {
        atomicStore(&least[thread], select(rows[row_at(place, top_row + thread) + BEST_AT], ONE, job.first_case == 0u));
    }
}

fn visit(half: u32, quad: u32, shortfalls: Block) {
    let others = leave_out(half, quad, shortfalls, ONE);
    own_least[half] = min(own_least[half], min(min(others[0], others[1]), min(others[2], others[3])));
}

fn finish(thread: u32) {
    for (var row = 0u; row < PART_ROWS; row++) {
        atomicMin(&least[part * PART_ROWS + row], own_least[row / 4u][row % 4u]);
    }
    workgroupBarrier();
    if thread < ROWS {
        rows[row_at(place, top_row + thread) + BEST_AT] = atomicLoad(&least[thread]);
    }
}
