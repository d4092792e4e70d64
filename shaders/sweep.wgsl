// The loop of the stages that need every pair. A stage supplies `begin`, `visit` and `finish`.

// Whether a quad may hold one of this part's rows, or cases past the end.
fn is_special(quad: u32) -> bool {
    return quad - first_row / 4u < PART_ROWS / 4u || quad == shape.cases / 4u;
}

fn left_out(half: u32, other: u32) -> vec4<bool> {
    return (first_row + 4u * half + FOUR == vec4(other)) | vec4(other >= shape.cases);
}

// Replaces the values of each row's own case, and of cases past the end.
fn leave_out(half: u32, quad: u32, values: Block, instead: u32) -> Block {
    var kept = values;
    if is_special(quad) {
        kept = Block(
            select(values[0], vec4(instead), left_out(half, 4u * quad)),
            select(values[1], vec4(instead), left_out(half, 4u * quad + 1u)),
            select(values[2], vec4(instead), left_out(half, 4u * quad + 2u)),
            select(values[3], vec4(instead), left_out(half, 4u * quad + 3u)),
        );
    }
    return kept;
}

fn visit_half(half: u32, quad: u32, sums: Block) {
    visit(half, quad, Block(
        shortfalls_of(individual, sums[0], half),
        shortfalls_of(individual, sums[1], half),
        shortfalls_of(individual, sums[2], half),
        shortfalls_of(individual, sums[3], half),
    ));
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    locate(id, thread);
    begin(thread);
    load_slice();
    workgroupBarrier();

    for (var quad = first_case / 4u + team; 4u * quad < end_case; quad += TEAMS) {
        var sums: Block;
        for (var step = 0u; step < 4u; step++) {
            sums[step] = sums_of(4u * quad + step, vec4(0u));
        }
        visit_half(0u, quad, sums);
        if !WIDE {
            visit_half(1u, quad, sums);
        }
    }
    finish(thread);
    sign_off(individual, thread == 0u);
}
