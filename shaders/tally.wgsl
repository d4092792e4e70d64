// Counts the cases of each solution in each bin of each query. The cases are sorted by solution, so a workgroup takes
// one solution at a time, and adds what it found to `rows`, which start at zero.
//
// A query has `job.count` lists of bins there. A segment's list for a solution is at the sum of their two numbers. Both
// rise along the cases, so no two workgroups share a list.

// For each row and rung. The rows that invocations count in together are neighbours.
var<workgroup> tallies: array<atomic<u32>, ROWS * SLOTS>;

fn count_case(other: u32) {
    let sums = sums_of(other, vec4(0u));
    for (var half = 0u; half < HALVES; half++) {
        let at = rungs_of(shortfalls_of(individual, sums, half), (4u * half + FOUR) * SLOTS) * PARTS + part;
        atomicAdd(&tallies[at.x], 1u);
        atomicAdd(&tallies[at.y], 1u);
        atomicAdd(&tallies[at.z], 1u);
        atomicAdd(&tallies[at.w], 1u);
    }
}

fn take_tally(line: u32, rung: u32) -> u32 {
    return atomicExchange(&tallies[(line * SLOTS + rung) * PARTS + part], 0u);
}

fn store_solution(solution: u32) {
    for (var item = team; item < PART_ROWS * shape.bins; item += TEAMS) {
        let line = item % PART_ROWS;
        let bin = item / PART_ROWS;
        var count = take_tally(line, shape.bins - bin);
        if bin + 1u == shape.bins {
            count += take_tally(line, 0u);
        }
        rows[((first_row + line) * job.count + place + solution) * shape.bins + bin] += count;
    }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    locate(id, thread);
    load_slice();
    for (var slot = thread; slot < ROWS * SLOTS; slot += THREADS) {
        atomicStore(&tallies[slot], 0u);
    }
    workgroupBarrier();

    for (var distinct = 0u; distinct < shape.distinct; distinct++) {
        let first = max(facts[shape.cases_before_at + distinct], first_case);
        let end = min(facts[shape.cases_before_at + distinct + 1u], end_case);
        if first < end {
            for (var other = first + team; other < end; other += TEAMS) {
                count_case(other);
            }
            workgroupBarrier();
            store_solution(facts[shape.distinct_at + distinct]);
            workgroupBarrier();
        }
    }
    sign_off(individual, thread == 0u);
}
