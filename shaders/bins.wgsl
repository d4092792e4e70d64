// `Bins::of`, for four similarities.

fn listed_bin(similarity: u32) -> u32 {
    return (facts[shape.bin_list_at + similarity / 4u] >> (8u * (similarity % 4u))) & 0xffu;
}

fn bins_of(similarity: vec4<u32>) -> vec4<u32> {
    if EQUAL_BINS {
        return min(similarity * shape.bins / ONE, vec4(shape.bins - 1u));
    }
    return vec4(listed_bin(similarity.x), listed_bin(similarity.y), listed_bin(similarity.z), listed_bin(similarity.w));
}
