// The loop over pairs that six stages share. A workgroup takes one individual and ROWS rows, and each invocation takes
// a quad of four cases at a time. A stage supplies `begin`, `visit` and `finish`.
//
// Rows come in parts of four. A wide measure has one part. A narrow one has two, in the halves of the same words.
// Rows and cases past the end are copies of the last case.

// For each case of a quad, a value for each row of a part.
alias Block = array<vec4<u32>, 4>;

// For each level of a group of attributes, its loss to each of the rows.
var<workgroup> slice: array<vec4<u32>, SLICE_ENTRIES>;

var<private> individual: u32;
var<private> first_row: u32;
var<private> row_labels: array<vec4<u32>, 2>;

fn bytes_of(word: u32) -> vec4<u32> {
    return (vec4(word) >> vec4(0u, 8u, 16u, 24u)) & vec4(0xffu);
}

fn table_words(at: vec4<u32>) -> vec4<u32> {
    return vec4(tables[at.x], tables[at.y], tables[at.z], tables[at.w]);
}

fn load_slice(group: Group, thread: u32) {
    for (var entry = group.first_entry + thread; entry < group.end_entry; entry += THREADS) {
        let index = facts[shape.entries_at + entry];
        let column = read_column(shape.columns_at, index);
        let steps = select(vec2(column.stride, 1u), vec2(1u, column.stride), job.transposed != 0u);
        let at = individual * shape.table_words + column.table_at + (entry - column.first_entry) * steps.y;
        let row_codes = index * shape.quads + first_row / 4u;
        var packed = table_words(at + bytes_of(codes[row_codes]) * steps.x);
        if !WIDE {
            packed |= table_words(at + bytes_of(codes[row_codes + 1u]) * steps.x) << vec4(16u);
        }
        slice[entry - group.first_entry] = packed;
    }
}

fn code_words(at: u32) -> vec4<u32> {
    return vec4(codes[at], codes[at + 1u], codes[at + 2u], codes[at + 3u]);
}

// The summed losses of the attributes that have too many levels for a table.
fn direct_losses(other: u32) -> vec4<u32> {
    var sum = vec4(0u);
    for (var index = shape.tabled; index < shape.columns; index++) {
        let at = (shape.tabled + 4u * (index - shape.tabled)) * shape.quads;
        let code = codes[at + other];
        sum += losses(individual, index, code_words(at + first_row), code, job.transposed != 0u);
        if !WIDE {
            sum += losses(individual, index, code_words(at + first_row + 4u), code, job.transposed != 0u) << vec4(16u);
        }
    }
    return sum;
}

// A float root is off by far less than one on every device, so one step either way makes it exact.
fn whole_roots(squares: vec4<u32>) -> vec4<u32> {
    let guess = vec4<u32>(sqrt(vec4<f32>(max(squares, vec4(1u)))));
    return guess - vec4<u32>(guess * guess > squares) + vec4<u32>((guess + 1u) * (guess + 1u) <= squares);
}

// `FixedMeasure::similarity_of_loss`.
fn similarities_of(sums: vec4<u32>, part: u32) -> vec4<u32> {
    var shortfall = (sums >> vec4(16u * part)) & vec4(0xffffu);
    if WIDE {
        shortfall = (sums + WIDE_SLACK) >> vec4(15u);
        if is_root(individual) {
            shortfall = whole_roots(sums);
        }
    }
    return ONE - min(shortfall, vec4(ONE));
}

fn visit_part(part: u32, quad: u32, sums: Block) {
    visit(part, quad, Block(
        similarities_of(sums[0], part),
        similarities_of(sums[1], part),
        similarities_of(sums[2], part),
        similarities_of(sums[3], part),
    ));
}

// Whether a quad may hold one of the rows themselves, or cases past the end.
fn is_special(quad: u32) -> bool {
    return quad - first_row / 4u < ROWS / 4u || quad == shape.cases / 4u;
}

fn is_own(part: u32, other: u32) -> vec4<bool> {
    return first_row + 4u * part + vec4(0u, 1u, 2u, 3u) == vec4(other);
}

fn left_out(part: u32, other: u32) -> vec4<bool> {
    return is_own(part, other) | vec4(other >= shape.cases);
}

// Replaces the values of each row's own case, and of cases past the end.
fn leave_out(part: u32, quad: u32, values: Block, instead: u32) -> Block {
    var kept = values;
    if is_special(quad) {
        kept = Block(
            select(values[0], vec4(instead), left_out(part, 4u * quad)),
            select(values[1], vec4(instead), left_out(part, 4u * quad + 1u)),
            select(values[2], vec4(instead), left_out(part, 4u * quad + 2u)),
            select(values[3], vec4(instead), left_out(part, 4u * quad + 3u)),
        );
    }
    return kept;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    individual = id.x;
    first_row = job.first_row + id.y * ROWS;
    row_labels[0] = labels[first_row / 4u];
    if !WIDE {
        row_labels[1] = labels[first_row / 4u + 1u];
    }
    begin(thread);
    if !REGROUPS {
        load_slice(read_group(shape.groups_at, 0u), thread);
    }
    workgroupBarrier();

    // The far end comes first: it has the largest distances, so the radii settle early.
    let end_quad = (job.end_case + 3u) / 4u;
    let quads = end_quad - min(max(job.first_case, (job.first_row + id.y * ROWS) * job.triangle) / 4u, end_quad);
    for (var tile = 0u; tile < quads; tile += THREADS) {
        let busy = tile + thread < quads;
        let quad = end_quad - 1u - tile - thread;
        var sums = Block();
        for (var number = 0u; number < select(1u, shape.groups, REGROUPS); number++) {
            let group = read_group(shape.groups_at, number);
            if REGROUPS {
                workgroupBarrier();
                load_slice(group, thread);
                workgroupBarrier();
            }
            if busy {
                for (var index = group.first_column; index < group.end_column; index++) {
                    let first = read_column(shape.columns_at, index).first_entry - group.first_entry;
                    let entries = first + bytes_of(codes[index * shape.quads + quad]);
                    sums[0] += slice[entries.x];
                    sums[1] += slice[entries.y];
                    sums[2] += slice[entries.z];
                    sums[3] += slice[entries.w];
                }
            }
        }
        if busy {
            if HAS_DIRECT {
                sums[0] += direct_losses(4u * quad);
                sums[1] += direct_losses(4u * quad + 1u);
                sums[2] += direct_losses(4u * quad + 2u);
                sums[3] += direct_losses(4u * quad + 3u);
            }
            visit_part(0u, quad, sums);
            if !WIDE {
                visit_part(1u, quad, sums);
            }
        }
    }
    finish(thread);
    sign_off(individual, thread == 0u);
}
