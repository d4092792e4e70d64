// A sweep that stores the similarities themselves, two to a word, for the rows from `job.first_stored_row` on.

fn begin(thread: u32) {}

fn visit(part: u32, quad: u32, similarities: Block) {
    let first = similarities[0] | (similarities[1] << vec4(16u));
    let second = similarities[2] | (similarities[3] << vec4(16u));
    let stride = 2u * shape.quads;
    let at = (first_row + 4u * part - job.first_stored_row + vec4(0u, 1u, 2u, 3u)) * stride + 2u * quad;
    store_quad(at.x, first.x, second.x);
    store_quad(at.y, first.y, second.y);
    store_quad(at.z, first.z, second.z);
    store_quad(at.w, first.w, second.w);
}

fn store_quad(at: u32, first: u32, second: u32) {
    rows[at] = first;
    rows[at + 1u] = second;
}

fn finish(thread: u32) {}
