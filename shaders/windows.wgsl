// Windows made of whole bins. A stage supplies `is_settled`, which says whether a bin can be passed over.

// Each bin's `stored_radius`.
var<workgroup> profile: array<u32, SLOTS>;

fn load_profile(thread: u32) {
    for (var bin = thread; bin < shape.bins; bin += THREADS) {
        profile[bin] = stored_radius(bin);
    }
}

// Of the runs of settled bins, the one with the widest bin. Radii grow with the pairs in a bin, so it holds the most.
fn settled_window(need: vec2<u32>) -> Window {
    var run = vec2(0u);
    var start = 0u;
    var widest = 0u;
    for (var bin = 0u; bin < shape.bins; bin++) {
        let radius = profile[bin];
        let is_in_a_run = is_settled(bin, radius, need);
        let is_in_the_best = is_in_a_run & ((radius >= widest) | (start == run.x));
        widest = select(widest, max(widest, radius), is_in_a_run);
        run = select(run, vec2(start, bin + 1u), is_in_the_best);
        start = select(bin + 1u, start, is_in_a_run);
    }
    return Window(facts[shape.floors_at + run.x], facts[shape.floors_at + run.y]);
}

// The least and the greatest distance between the label of a row and those of some cases.
fn distance_range(line: u32, first: u32, last: u32) -> vec2<u32> {
    let label = label_of(top_row + line);
    let low = label_of(first);
    let high = label_of(last);
    return vec2(distance_of(label, clamp(label, low, high)), max(distance_of(label, low), distance_of(label, high)));
}
