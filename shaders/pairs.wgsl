// The summed losses of a workgroup's rows to the cases, for the loops in `sweep.wgsl` and `screen.wgsl`.
//
//                     part 0     part 1    …  part 7         A part is 8 rows of a narrow measure, in the halves
//   slice, entry 0  │ rows 0–7 │ rows 8–15 │ … │ rows 56–63 │   of four words, or 4 rows of a wide one.
//          entry 1  │          │           │   │            │
//                     ↑          ↑             ↑
//   a team          one invocation for each part. It takes a quad of four cases at a time.
//
// A team reads one whole entry at once, so with 8 parts no two of its reads fall on the same bank of memory.
// Rows and cases past the end are copies of the last.

// For each case of a quad, four words.
alias Block = array<vec4<u32>, 4>;

const PART_ROWS = ROWS / PARTS;
const HALVES = PART_ROWS / 4u;
const TEAMS = THREADS / PARTS;

var<workgroup> slice: array<vec4<u32>, SLICE_ENTRIES * PARTS>;

var<private> individual: u32;
// Tells this workgroup's results in `rows` from those of the others that have its rows.
var<private> place: u32;
var<private> first_case: u32;
var<private> end_case: u32;
var<private> top_row: u32;
var<private> part: u32;
var<private> team: u32;
// The first row of this invocation's part.
var<private> first_row: u32;

// A workgroup takes one individual or, for queries, one segment of the cases.
fn locate(id: vec3<u32>, thread: u32) {
    place = id.x;
    individual = select(id.x, 0u, QUERIES);
    top_row = job.first_row + id.y * ROWS;
    part = thread % PARTS;
    team = thread / PARTS;
    first_row = top_row + part * PART_ROWS;
    let segment = select(0u, id.x * SEGMENT, QUERIES);
    end_case = min(segment + job.end_case, shape.cases);
    first_case = min(max(segment + job.first_case, select(0u, top_row, job.triangle != 0u)), (end_case + 3u) & ~3u);
}

fn tabled_codes(index: u32, first: u32) -> vec4<u32> {
    return (vec4(codes[index * shape.quads + first / 4u]) >> vec4(0u, 8u, 16u, 24u)) & vec4(0xffu);
}

// The losses of four rows to a code of one column, from the measure itself.
fn computed_losses(index: u32, row: u32, code: u32) -> vec4<u32> {
    let local = local_of(individual, index);
    var four: Operands;
    if QUERIES {
        let at = job.queries_at + 2u * index * job.queries + row + FOUR;
        four = Operands(measure_words(at), measure_words(at + job.queries));
    } else {
        let at = direct_codes_at(index) + row;
        four = operands(local, vec4(codes[at], codes[at + 1u], codes[at + 2u], codes[at + 3u]));
    }
    let one = operands(local, vec4(code));
    if TRANSPOSED {
        return losses(individual, index, local, one, four);
    }
    return losses(individual, index, local, four, one);
}

// The same for a column that has a table.
fn tabled_losses(index: u32, row: u32, code: u32) -> vec4<u32> {
    if QUERIES {
        return computed_losses(index, row, code);
    }
    let column = read_column(shape.columns_at, index);
    let steps = select(vec2(column.stride, 1u), vec2(1u, column.stride), TRANSPOSED);
    let at = individual * shape.table_words + column.table_at + code * steps.x + tabled_codes(index, row) * steps.y;
    return vec4(tables[at.x], tables[at.y], tables[at.z], tables[at.w]);
}

fn tabled_part(index: u32, row: u32, code: u32) -> vec4<u32> {
    var packed = vec4(0u);
    for (var half = 0u; half < HALVES; half++) {
        packed |= tabled_losses(index, row + 4u * half, code) << vec4(16u * half);
    }
    return packed;
}

fn load_slice() {
    for (var index = 0u; index < shape.resident; index++) {
        let column = read_column(shape.columns_at, index);
        for (var code = team; code < column.entries; code += TEAMS) {
            slice[(column.first_entry + code) * PARTS + part] = tabled_part(index, first_row, code);
        }
    }
}

// The summed losses of the part from `row` to one case, in the columns that are not in the slice.
fn other_losses(row: u32, other: u32) -> vec4<u32> {
    var sum = vec4(0u);
    // Queries have values that no table lists.
    let tabled = select(shape.tabled, shape.resident, QUERIES);
    if HAS_TABLED && !QUERIES {
        for (var index = shape.resident; index < tabled; index++) {
            sum += tabled_part(index, row, code_of(index, other));
        }
    }
    if HAS_DIRECT || (HAS_TABLED && QUERIES) {
        for (var index = tabled; index < shape.columns; index++) {
            let code = code_of(index, other);
            for (var half = 0u; half < HALVES; half++) {
                sum += computed_losses(index, row + 4u * half, code) << vec4(16u * half);
            }
        }
    }
    return sum;
}

// `start` plus the summed losses of this invocation's part to one case. `resident_sums` is generated.
fn sums_of(other: u32, start: vec4<u32>) -> vec4<u32> {
    return resident_sums(other, part, start + other_losses(first_row, other));
}

// The shortfall of a single pair. `line` counts the workgroup's rows.
fn shortfall_of(line: u32, other: u32) -> u32 {
    let its_part = line / PART_ROWS;
    let others = other_losses(top_row + its_part * PART_ROWS, other)[line % 4u];
    return shortfalls_of(individual, vec4(resident_sum(other, its_part, line % 4u, others)), line % PART_ROWS / 4u).x;
}
