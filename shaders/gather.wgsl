// 64-bit sums over a workgroup's invocations.

const GATHERED = 16u;

var<workgroup> gathered: array<atomic<u32>, 2u * GATHERED>;

fn clear_gathered(thread: u32) {
    if thread < 2u * GATHERED {
        atomicStore(&gathered[thread], 0u);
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
