// Counts how often a wave of 64 passes each probe, and logs one workgroup's reads.
// An *epoch* lasts from one barrier to the next. Within it, a wave passes a probe as often as its busiest lane does.

// The slices start at this word of `tables`.
const SLICES_AT = 1u << 20u;

// For each wave and probe, the epoch and the most passes that a lane has made in it.
var<workgroup> busiest: array<atomic<u32>, 4u * 4u * SITES>;

var<private> lane: u32;
var<private> own_slice_at: u32;
var<private> is_watched: bool;
var<private> epoch: u32;
// This lane's epoch and passes, for each probe and then for each read.
var<private> passes: array<u32, 5u * SITES>;

fn next_epoch() {
    storageBarrier();
    workgroupBarrier();
    epoch++;
}

fn start_probes(id: vec3<u32>, thread: u32) {
    lane = thread;
    own_slice_at = SLICES_AT + id.y * 4u * SLICE_ENTRIES * PARTS;
    is_watched = job.first_row + id.y * ROWS == job.end_row / 3u / ROWS * ROWS;
    for (var item = thread; item < 16u * SITES; item += THREADS) {
        atomicStore(&busiest[item], 0u);
    }
    next_epoch();
}

fn next_pass(item: u32) -> u32 {
    let count = max(passes[item], epoch << 16u) + 1u;
    passes[item] = count;
    return count;
}

fn probe(site: u32, copy: u32) {
    if !PROBES_ARE_ON {
        return;
    }
    let item = 4u * site + copy;
    let count = next_pass(item);
    if atomicMax(&busiest[lane / 64u * 4u * SITES + item], count) < count {
        atomicAdd(&totals[LOG_AT - 4u * SITES + item], 1u);
    }
}

fn logged(site: u32, address: u32) -> u32 {
    if PROBES_ARE_ON && is_watched {
        let at = LOG_AT + 1u + 3u * min(atomicAdd(&totals[LOG_AT], 1u), LOG_ENTRIES - 1u);
        atomicStore(&totals[at], site << 26u | lane);
        atomicStore(&totals[at + 1u], next_pass(4u * SITES + site));
        atomicStore(&totals[at + 2u], address);
    }
    return address;
}

fn set_slice(index: u32, value: vec4<u32>) {
    for (var word = 0u; word < 4u; word++) {
        tables[own_slice_at + 4u * index + word] = value[word];
    }
}

fn slice_word(site: u32, index: u32, word: u32) -> u32 {
    return tables[own_slice_at + logged(site, 4u * index + word)];
}

fn slice_vector(site: u32, index: u32) -> vec4<u32> {
    let at = own_slice_at + logged(site, 4u * index);
    return vec4(tables[at], tables[at + 1u], tables[at + 2u], tables[at + 3u]);
}
