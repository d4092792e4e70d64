// Screens for the pairs whose distance is the radius of their bin, which `pii` needs.

var<private> found: u32;

fn begin(thread: u32) {
    load_profile(thread);
    clear_gathered(thread);
}

// A bin whose radius is below all the distances holds none of these pairs.
fn is_settled(bin: u32, radius: u32, distances: vec2<u32>) -> bool {
    return (radius <= distances.x) | (radius - 1u > distances.y);
}

fn window_of(line: u32, first: u32, last: u32) -> Window {
    return settled_window(distance_range(line, first, last));
}

fn examine(line: u32, other: u32, shortfall: u32) {
    if profile[bin_of(shortfall)] - 1u == distance_of(label_of(top_row + line), label_of(other)) {
        let stands_for_its_mirror = job.triangle != 0u && other >= top_row + ROWS;
        found += 1u + u32(stands_for_its_mirror);
    }
}

fn settle(thread: u32) {}

fn finish(thread: u32) {
    gather(0u, long_of(found));
    add_gathered(thread, SUM_AT_RADIUS, 1u);
}
