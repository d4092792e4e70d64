//! Sets of cases as sparse bitsets. Cases stand in order of class, so counting a class is counting bits.

/// Up to 64 neighbouring cases of one class.
#[derive(Clone, Copy, Debug)]
pub(super) struct Chunk {
    pub word: u32,
    pub class: u32,
    pub bits: u64,
}

impl Chunk {
    pub fn positions(self) -> impl Iterator<Item = u32> {
        let mut bits = self.bits;
        std::iter::from_fn(move || {
            let next = (bits != 0).then(|| self.word * 64 + bits.trailing_zeros());
            bits &= bits.wrapping_sub(1);
            next
        })
    }
}

/// The number of cases of each class that has any, in order of class.
pub(super) type ClassCounts = Vec<(u32, u32)>;

/// Chunks in order, none of them empty.
#[derive(Clone, Debug)]
pub(super) struct CaseSet(Vec<Chunk>);

impl CaseSet {
    /// All the cases whose classes are given, in rising order.
    pub fn all(classes: impl IntoIterator<Item = u32>) -> CaseSet {
        let mut chunks: Vec<Chunk> = Vec::new();
        for (position, class) in (0u32..).zip(classes) {
            let (word, bits) = (position / 64, 1 << (position % 64));
            match chunks.last_mut() {
                Some(last) if (last.word, last.class) == (word, class) => last.bits |= bits,
                _ => chunks.push(Chunk { word, class, bits }),
            }
        }
        CaseSet(chunks)
    }

    /// Keeps the cases whose bits `mask` sets.
    #[inline]
    pub fn masked(&self, mask: impl Fn(Chunk) -> u64) -> CaseSet {
        let mut kept = Vec::with_capacity(self.0.len());
        let chunks = self.0.iter().map(|&chunk| Chunk { bits: chunk.bits & mask(chunk), ..chunk });
        kept.extend(chunks.filter(|chunk| chunk.bits != 0));
        CaseSet(kept)
    }

    /// One in so many of each class's chunks.
    pub fn thinned(&self, step: usize) -> CaseSet {
        CaseSet(self.by_class().flat_map(|chunks| chunks.iter().step_by(step)).copied().collect())
    }

    pub fn chunks(&self) -> &[Chunk] {
        &self.0
    }

    pub fn by_class(&self) -> impl Iterator<Item = &[Chunk]> {
        self.0.chunk_by(|one, next| one.class == next.class)
    }

    pub fn positions(&self) -> impl Iterator<Item = u32> {
        self.0.iter().flat_map(|chunk| chunk.positions())
    }

    /// Whether no two cases differ in class.
    pub fn is_unanimous(&self) -> bool {
        self.0.first().map(|chunk| chunk.class) == self.0.last().map(|chunk| chunk.class)
    }

    pub fn count_of(&self, class: u32) -> u32 {
        self.by_class().find(|chunks| chunks[0].class == class).map_or(0, count)
    }

    pub fn class_counts(&self) -> ClassCounts {
        self.by_class().map(|chunks| (chunks[0].class, count(chunks))).collect()
    }
}

#[inline]
pub(super) fn count(chunks: &[Chunk]) -> u32 {
    chunks.iter().map(|chunk| chunk.bits.count_ones()).sum()
}
