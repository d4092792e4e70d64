// Fills `tables`, with a line for each code of a case. A workgroup takes one individual and one tabled attribute.

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let individual = id.x;
    let index = job.first_row + id.y;
    let column = read_column(shape.columns_at, index);
    let local = local_of(individual, index);
    let quads = column.stride / 4u;
    for (var item = thread; item < column.entries * quads; item += THREADS) {
        let queries = min(4u * (item % quads) + FOUR, vec4(column.missing_code));
        let loss = losses(individual, index, local, operands(local, queries), operands(local, vec4(item / quads)));
        let at = individual * shape.table_words + column.table_at + 4u * item;
        tables[at] = loss.x;
        tables[at + 1u] = loss.y;
        tables[at + 2u] = loss.z;
        tables[at + 3u] = loss.w;
    }
    sign_off(individual, thread == 0u);
}
