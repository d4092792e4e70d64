// Bindings and arithmetic for every stage. The constants and records come from `src/score/gpu/records.rs`.

@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(1) var<uniform> shape: Shape;
// Byte codes of the tabled attributes, four cases to a word, and then word codes of the direct ones.
@group(0) @binding(2) var<storage, read> codes: array<u32>;
// The labels, and then the coarse labels.
@group(0) @binding(3) var<storage, read> labels: array<vec4<u32>>;
// Lists that `shape` points into.
@group(0) @binding(4) var<storage, read> facts: array<u32>;
// A batch of measures, and after them any queries.
@group(0) @binding(5) var<storage, read> measures: array<u32>;
// For each individual and tabled attribute, the loss of every pair of levels.
@group(0) @binding(6) var<storage, read_write> tables: array<u32>;
// What one stage tells the next about each row of the band, and what is found for queries.
@group(0) @binding(7) var<storage, read_write> rows: array<u32>;
// What is read back.
@group(0) @binding(8) var<storage, read_write> totals: array<atomic<u32>>;
// For each case its entry in each resident column, eight to a vector.
@group(0) @binding(9) var<storage, read> entries: array<vec4<u32>>;

const FOUR = vec4(0u, 1u, 2u, 3u);

// A 64-bit number: the low word, then the high one.
alias Long = vec2<u32>;

fn long_of(word: u32) -> Long {
    return Long(word, 0u);
}

fn add_long(a: Long, b: Long) -> Long {
    let low = a.x + b.x;
    return Long(low, a.y + b.y + u32(low < a.x));
}

fn subtract_long(a: Long, b: Long) -> Long {
    return Long(a.x - b.x, a.y - b.y - u32(a.x < b.x));
}

fn is_less(a: Long, b: Long) -> bool {
    return a.y < b.y || (a.y == b.y && a.x < b.x);
}

fn high_words(a: vec4<u32>, b: u32) -> vec4<u32> {
    let a_low = a & vec4(0xffffu);
    let a_high = a >> vec4(16u);
    let first = a_high * (b & 0xffffu) + ((a_low * (b & 0xffffu)) >> vec4(16u));
    let second = a_low * (b >> 16u) + (first & vec4(0xffffu));
    return a_high * (b >> 16u) + (first >> vec4(16u)) + (second >> vec4(16u));
}

fn multiply_long(a: u32, b: u32) -> Long {
    return Long(a * b, high_words(vec4(a), b).x);
}

fn sum_of(words: vec4<u32>) -> u32 {
    return words.x + words.y + words.z + words.w;
}

fn distance_of(a: u32, b: u32) -> u32 {
    return max(a, b) - min(a, b);
}

fn label_of(row: u32) -> u32 {
    return labels[row / 4u][row % 4u];
}

fn row_at(place: u32, row: u32) -> u32 {
    return ((row - select(job.first_row, 0u, QUERIES)) * job.places + place) * ROW_WORDS;
}

fn totals_at(individual: u32) -> u32 {
    return individual * (RADII_AT + 2u * shape.bins);
}

// Adds to one of an individual's three-word sums. Carries commute, so the order of the invocations does not matter.
fn add_to_sum(individual: u32, sum: u32, amount: Long) {
    let at = totals_at(individual) + SUMS_AT + 3u * sum;
    let high = amount.y + u32(atomicAdd(&totals[at], amount.x) > ~amount.x);
    if high != 0u {
        if atomicAdd(&totals[at + 1u], high) > ~high {
            atomicAdd(&totals[at + 2u], 1u);
        }
    }
}

// Every invocation ends here, and the host uses nothing until all the signatures that it expects have arrived.
fn sign_off(individual: u32, signs: bool) {
    // A driver that rations iterations, as old lavapipe does, leaves every loop after one lap once they are spent.
    var trail = 0u;
    for (var lap = 0u; lap < job.two; lap++) {
        trail = 2u * trail + 1u;
    }
    if trail != 3u {
        atomicStore(&totals[totals_at(individual) + CUT_SHORT_AT], 1u);
    }
    storageBarrier();
    if signs {
        atomicAdd(&totals[totals_at(individual) + SIGNATURES_AT], job.signature);
    }
}
