// `FixedMeasure::loss`, for four pairs.

// One side of them: codes, and the positions or classes that the measure gives those.
struct Operands {
    code: vec4<u32>,
    value: vec4<u32>,
}

fn direct_codes_at(index: u32) -> u32 {
    return (shape.tabled + 4u * (index - shape.tabled)) * shape.quads;
}

fn code_of(index: u32, other: u32) -> u32 {
    if index < shape.tabled {
        return extractBits(codes[index * shape.quads + other / 4u], 8u * (other % 4u), 8u);
    }
    return codes[direct_codes_at(index) + other];
}

fn measure_words(at: vec4<u32>) -> vec4<u32> {
    return vec4(measures[at.x], measures[at.y], measures[at.z], measures[at.w]);
}

fn is_root(individual: u32) -> bool {
    return measures[measures[individual]] != 0u;
}

fn local_of(individual: u32, column: u32) -> Local {
    return read_local(measures[individual] + 1u, column);
}

fn operands(local: Local, code: vec4<u32>) -> Operands {
    return Operands(code, measure_words(local.values_at + code));
}

fn ramp_heights(ramp: Ramp, distance: vec4<u32>) -> vec4<u32> {
    let run = min(max(distance, vec4(ramp.start)) - ramp.start, vec4(ramp.width)) << vec4(ramp.shift);
    if WIDE {
        return high_words(run, ramp.slope);
    }
    return (run * ramp.slope) >> vec4(16u);
}

fn losses(individual: u32, column: u32, local: Local, queries: Operands, cases: Operands) -> vec4<u32> {
    let query = queries.value;
    let other = cases.value;
    var loss = vec4(local.base);
    if local.classes != 0u {
        let same_unlisted = (queries.code == cases.code) & (query == vec4(0u));
        loss = select(measure_words(local.data_at + query * local.classes + other), vec4(0u), same_unlisted);
    } else {
        let above = max(query, other) - query;
        let below = max(query, other) - other;
        for (var index = 0u; index < local.ramps; index++) {
            let ramp = read_ramp(local.data_at, index);
            loss += ramp.direction * ramp_heights(ramp, (above & vec4(ramp.above)) | (below & vec4(ramp.below)));
        }
        if WIDE && is_root(individual) {
            loss = vec4(high_square(loss.x), high_square(loss.y), high_square(loss.z), high_square(loss.w));
        }
    }
    let missing = vec4(read_column(shape.columns_at, column).missing_code);
    return select(loss, vec4(local.missing), (queries.code == missing) | (cases.code == missing));
}

fn high_square(word: u32) -> u32 {
    return multiply_long(word, word).y;
}

// A float root is off by far less than one on every device, so one step either way makes it exact.
fn whole_roots(squares: vec4<u32>) -> vec4<u32> {
    let guess = vec4<u32>(sqrt(vec4<f32>(max(squares, vec4(1u)))));
    return guess - vec4<u32>(guess * guess > squares) + vec4<u32>((guess + 1u) * (guess + 1u) <= squares);
}

// How far the similarities of one half of a part fall short of ONE, as in `FixedMeasure::similarity_of_loss`.
fn shortfalls_of(individual: u32, sums: vec4<u32>, half: u32) -> vec4<u32> {
    var shortfall = (sums >> vec4(16u * half)) & vec4(0xffffu);
    if WIDE {
        shortfall = (sums + WIDE_SLACK) >> vec4(15u);
        if is_root(individual) {
            shortfall = whole_roots(sums);
        }
    }
    return min(shortfall, vec4(ONE));
}
