// A sweep that stores the similarities themselves, two to a word.

fn begin(thread: u32) {}

fn visit(half: u32, quad: u32, shortfalls: Block) {
    let first = (ONE - shortfalls[0]) | ((ONE - shortfalls[1]) << vec4(16u));
    let second = (ONE - shortfalls[2]) | ((ONE - shortfalls[3]) << vec4(16u));
    let at = (first_row + 4u * half + FOUR) * 2u * shape.quads + 2u * quad;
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
