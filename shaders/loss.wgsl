// `FixedMeasure::loss`, for four codes against one.

fn measure_words(at: vec4<u32>) -> vec4<u32> {
    return vec4(measures[at.x], measures[at.y], measures[at.z], measures[at.w]);
}

fn is_root(individual: u32) -> bool {
    return measures[measures[individual]] != 0u;
}

fn ramp_heights(ramp: Ramp, distance: vec4<u32>) -> vec4<u32> {
    let run = min(max(distance, vec4(ramp.start)) - ramp.start, vec4(ramp.width)) << vec4(ramp.shift);
    if WIDE {
        return high_words(run, ramp.slope);
    }
    return (run * ramp.slope) >> vec4(16u);
}

// The four are queries and the one is a case, or the other way round if `transposed`.
fn losses(individual: u32, column: u32, four: vec4<u32>, one: u32, transposed: bool) -> vec4<u32> {
    let local = read_local(measures[individual] + 1u, column);
    let four_values = measure_words(local.values_at + four);
    let one_value = vec4(measures[local.values_at + one]);
    let query = select(four_values, one_value, transposed);
    let other = select(one_value, four_values, transposed);

    var loss = vec4(local.base);
    if local.classes != 0u {
        let same_unlisted = (four == vec4(one)) & (query == vec4(0u));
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
    let missing = read_column(shape.columns_at, column).missing_code;
    return select(loss, vec4(local.missing), max(four, vec4(one)) == vec4(missing));
}

fn high_square(word: u32) -> u32 {
    return multiply_long(word, word).y;
}
