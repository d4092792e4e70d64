// The loop of the stages to which few pairs matter. The cases are taken in rounds, each of three steps:
//
//   1. Each row gets a window: similarities with which no case of the round can matter to it.
//   2. Every pair is tested against its row's window, two to a word. One that falls outside is a suspect.
//   3. The suspects are queued, and the invocations examine one each at a time.
//
// A stage supplies `begin`, `window_of`, `examine`, `settle` and `finish`. All invocations settle after all examined.

// The first rounds are small, since nothing is known yet and all their pairs are suspects.
const FIRST_QUADS = 2u;
const GROWTH = 4u;
// A team takes at most so many quads in a round, so that its suspects are the bits of one vector.
const TURNS = 4u;
const QUEUE = 4u * THREADS;
// The top bit of a row's sum, and that of each row in a word.
const TOP = select(0x8000u, 0x80000000u, WIDE);
const TOPS = select(0x80008000u, 0x80000000u, WIDE);

// The similarities from `start` up to, but not including, `end`.
struct Window {
    start: u32,
    end: u32,
}

// For each row, x and y such that a sum is in its window if sum + x and y − sum both have their top bit set.
var<workgroup> biases: array<vec2<u32>, ROWS>;
// The number of the last round in which a window left anything out.
var<workgroup> last_open: atomic<u32>;
// The suspects of all rounds so far.
var<workgroup> suspected: atomic<u32>;
var<workgroup> queue: array<u32, QUEUE>;

// The least sum of losses that gives less than a similarity.
fn least_sum_below(similarity: u32) -> u32 {
    let shortfall = ONE + 1u - similarity;
    var sum = shortfall;
    if WIDE {
        sum = select(max(shortfall << 15u, WIDE_SLACK) - WIDE_SLACK, shortfall * shortfall, is_root(individual));
    }
    return select(sum, TOP, similarity == 0u);
}

fn biases_of(window: Window) -> vec2<u32> {
    var least = least_sum_below(window.end);
    // A carry from the word's other row must not lift a sum into the window.
    least += u32(least != 0u);
    let end = least_sum_below(window.start);
    // The two tests of an empty window must disagree on every sum, also on one a little past ONE.
    return select(vec2(1u, TOP + (TOP - TOP / 8u)), vec2(TOP - least, TOP + (end - 1u)), least < end);
}

fn set_window(line: u32, round: u32, quads: vec2<u32>) {
    var window = Window(0u, ONE + 1u);
    if top_row + line < job.end_row {
        window = window_of(line, 4u * quads.x, 4u * quads.y - 1u);
    }
    biases[line % PART_ROWS * PARTS + line / PART_ROWS] = biases_of(window);
    if window.start != 0u || window.end <= ONE {
        atomicStore(&last_open, round);
    }
}

fn word_biases(word: u32) -> vec2<u32> {
    var both = biases[word * PARTS + part];
    if !WIDE {
        both |= biases[(word + 4u) * PARTS + part] << vec2(16u);
    }
    return both;
}

// Shifts four more bits into each half of `bits`: one for each row, which is set if the case is no suspect of it.
fn test(bits: u32, other: u32, start: vec4<u32>, mirror: vec4<u32>) -> u32 {
    let sums = sums_of(other, start);
    let inside = sums & (mirror - sums) & vec4(TOPS);
    return ((((bits >> 1u | inside.x) >> 1u | inside.y) >> 1u | inside.z) >> 1u) | inside.w;
}

// For each turn, a bit for each suspect.
fn suspects_in(quads: vec2<u32>) -> vec4<u32> {
    let words = array(word_biases(0u), word_biases(1u), word_biases(2u), word_biases(3u));
    let start = vec4(words[0].x, words[1].x, words[2].x, words[3].x);
    let mirror = start + vec4(words[0].y, words[1].y, words[2].y, words[3].y);
    var suspects = vec4(0u);
    var turn = 0u;
    for (var quad = quads.x + team; quad < quads.y; quad += TEAMS) {
        var bits = 0u;
        for (var step = 0u; step < 4u; step++) {
            bits = test(bits, 4u * quad + step, start, mirror);
        }
        suspects = select(suspects, vec4(~bits & select(0xffffffffu, 0xffff0000u, WIDE)), FOUR == vec4(turn));
        turn++;
    }
    return suspects;
}

// Moves suspects into the queue until it is full, and gives those that are left. `at` may start past its end.
fn enqueue(suspects: u32, tag: u32, at: ptr<function, u32>) -> u32 {
    var left = suspects;
    for (; left != 0u && *at < QUEUE; *at += 1u) {
        queue[*at] = tag | firstTrailingBit(left);
        left &= left - 1u;
    }
    return left;
}

fn examine_queued(suspect: u32, first_quad: u32) {
    let finder = suspect >> 7u;
    let turn = suspect / 32u % TURNS;
    let line = finder % PARTS * PART_ROWS + select(suspect / 16u % 2u * 4u, 0u, WIDE) + suspect % 4u;
    let other = 4u * (first_quad + turn * TEAMS + finder / PARTS) + suspect / 4u % 4u;
    if other < end_case && top_row + line < job.end_row {
        examine(line, other, shortfall_of(line, other));
    }
}

// Screens some quads. It takes the number of suspects before them, and gives the number with theirs.
fn screen(thread: u32, quads: vec2<u32>, before: u32) -> u32 {
    var suspects = suspects_in(quads);
    let own = sum_of(countOneBits(suspects));
    var at = 0u;
    if own != 0u {
        at = atomicAdd(&suspected, own) - before;
    }
    let count = workgroupUniformLoad(&suspected) - before;

    for (var first = 0u; first < count; first += QUEUE) {
        suspects.x = enqueue(suspects.x, thread << 7u, &at);
        suspects.y = enqueue(suspects.y, thread << 7u | 32u, &at);
        suspects.z = enqueue(suspects.z, thread << 7u | 64u, &at);
        suspects.w = enqueue(suspects.w, thread << 7u | 96u, &at);
        at -= QUEUE;
        workgroupBarrier();
        let queued = min(count - first, QUEUE);
        for (var wave = 0u; wave < queued; wave += THREADS) {
            if wave + thread < queued {
                examine_queued(queue[wave + thread], quads.x);
            }
            workgroupBarrier();
            settle(thread);
            workgroupBarrier();
        }
    }
    return before + count;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    locate(id, thread);
    begin(thread);
    load_slice();
    if thread == 0u {
        atomicStore(&last_open, 0u);
        atomicStore(&suspected, 0u);
    }
    workgroupBarrier();

    // The highest and the lowest labels take turns. They lie farthest from the rows, so they settle the most.
    var left = vec2(first_case / 4u, (end_case + 3u) / 4u);
    var size = FIRST_QUADS;
    var so_far = 0u;
    for (var round = 1u; left.x < left.y; round++) {
        let taken = min(size, left.y - left.x);
        var quads = vec2(left.y - taken, left.y);
        if round % 2u == 0u {
            quads = vec2(left.x, left.x + taken);
            left.x += taken;
            size = min(GROWTH * size, TURNS * TEAMS);
        } else {
            left.y -= taken;
        }
        if thread < ROWS {
            set_window(thread, round, quads);
        }
        if workgroupUniformLoad(&last_open) == round || !SKIPS {
            so_far = screen(thread, quads, so_far);
        }
    }
    finish(thread);
    sign_off(individual, thread == 0u);
}
