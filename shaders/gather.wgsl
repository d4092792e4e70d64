// 64-bit sums over a workgroup's invocations.

const GATHERED = 2u * ROWS;

var<workgroup> gathered: array<atomic<u32>, 2u * GATHERED>;

fn clear_gathered(thread: u32) {
    if thread < GATHERED {
        atomicStore(&gathered[2u * thread], 0u);
        atomicStore(&gathered[2u * thread + 1u], 0u);
    }
}

fn gather(slot: u32, amount: Long) {
    if any(amount != Long()) {
        let high = amount.y + u32(atomicAdd(&gathered[2u * slot], amount.x) > ~amount.x);
        if high != 0u {
            atomicAdd(&gathered[2u * slot + 1u], high);
        }
    }
}

fn gathered_sum(slot: u32) -> Long {
    return Long(atomicLoad(&gathered[2u * slot]), atomicLoad(&gathered[2u * slot + 1u]));
}

// Adds the first `count` slots to the individual's sums from `first_sum` on.
fn add_gathered(thread: u32, first_sum: u32, count: u32) {
    workgroupBarrier();
    if thread < count && any(gathered_sum(thread) != Long()) {
        add_to_sum(individual, first_sum + thread, gathered_sum(thread));
    }
}
