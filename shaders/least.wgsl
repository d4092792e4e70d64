// The least value of each of a workgroup's rows, over its invocations.

const NOTHING = 0xffffffffu;

var<workgroup> least: array<atomic<u32>, 2u * ROWS>;

fn offer_one(slot: u32, value: u32) {
    if value < atomicLoad(&least[slot]) {
        atomicMin(&least[slot], value);
    }
}

fn offer(first_slot: u32, values: vec4<u32>) {
    offer_one(first_slot, values.x);
    offer_one(first_slot + 1u, values.y);
    offer_one(first_slot + 2u, values.z);
    offer_one(first_slot + 3u, values.w);
}

fn least_of(values: Block) -> vec4<u32> {
    return min(min(values[0], values[1]), min(values[2], values[3]));
}
