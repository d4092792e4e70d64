// The ranks of `Ranks`.

fn cases_before(distinct: u32) -> u32 {
    return facts[shape.cases_before_at + distinct];
}

fn distinct_below(bound: i32) -> u32 {
    let clamped = u32(clamp(bound, 0, i32(shape.span) + 1));
    let bucket = shape.buckets_at + (clamped >> shape.bucket_shift);
    var first = facts[bucket];
    var end = facts[bucket + 1u];
    while first < end {
        let middle = (first + end) / 2u;
        if facts[shape.distinct_at + middle] < clamped {
            first = middle + 1u;
        } else {
            end = middle;
        }
    }
    return first;
}

fn below(bound: i32) -> u32 {
    return cases_before(distinct_below(bound));
}

fn nearer_than(label: u32, distance: u32) -> u32 {
    let under_top = below(i32(label + distance));
    return under_top - min(below(i32(label) - i32(distance) + 1), under_top);
}
