// A sweep that finds how far each row's most similar other case falls short of 1.

var<private> shortfalls: array<vec4<u32>, 2>;

fn begin(thread: u32) {
    shortfalls = array(vec4(NOTHING), vec4(NOTHING));
    if thread < ROWS {
        let earlier = rows[row_at(individual, first_row + thread) + NEAREST_AT];
        atomicStore(&least[thread], select(earlier, NOTHING, job.first_case == 0u));
    }
}

fn visit(part: u32, quad: u32, similarities: Block) {
    let every = Block(ONE - similarities[0], ONE - similarities[1], ONE - similarities[2], ONE - similarities[3]);
    shortfalls[part] = min(shortfalls[part], least_of(leave_out(part, quad, every, NOTHING)));
}

fn finish(thread: u32) {
    offer(0u, shortfalls[0]);
    if !WIDE {
        offer(4u, shortfalls[1]);
    }
    workgroupBarrier();
    if thread < ROWS {
        rows[row_at(individual, first_row + thread) + NEAREST_AT] = atomicLoad(&least[thread]);
    }
}
