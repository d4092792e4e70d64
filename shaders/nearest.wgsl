// Screens for each query's nearest cases in one segment. The cases are shuffled, and in place of a label each has its
// rank among equals. A *key* is a shortfall and then that rank, so the least keys are the nearest cases.

// Each row's `job.count` least keys so far, least first.
var<workgroup> kept: array<atomic<u32>, SLOTS * ROWS>;

fn saved_at(item: u32) -> u32 {
    return ((top_row + item % ROWS) * job.places + place) * job.count + item / ROWS;
}

fn begin(thread: u32) {
    for (var item = thread; item < job.count * ROWS; item += THREADS) {
        atomicStore(&kept[item], select(rows[saved_at(item)], NO_KEY, job.first_case == 0u));
    }
}

fn window_of(line: u32, first: u32, last: u32) -> Window {
    let worst = atomicLoad(&kept[(job.count - 1u) * ROWS + line]);
    return Window(0u, ONE - min(worst / SEGMENT, ONE));
}

// Each place keeps the lesser key and passes the greater on. That sorts a list whatever the order of the invocations.
fn examine(line: u32, other: u32, shortfall: u32) {
    var key = shortfall * SEGMENT + label_of(other);
    if key < atomicLoad(&kept[(job.count - 1u) * ROWS + line]) {
        for (var item = line; item < job.count * ROWS; item += ROWS) {
            key = max(key, atomicMin(&kept[item], key));
        }
    }
}

fn settle(thread: u32) {}

fn finish(thread: u32) {
    for (var item = thread; item < job.count * ROWS; item += THREADS) {
        rows[saved_at(item)] = atomicLoad(&kept[item]);
    }
}
