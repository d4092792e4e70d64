//! Where each case finds its losses in a block's table.

use super::simd::LANES;
use crate::measure::{Coded, FixedMeasure, Precision};

/// Cases whose offsets lie together, and whose sums fill the registers.
pub const TILE: usize = 8;
/// The size of a table entry: one vector.
pub const ENTRY_BYTES: usize = 64;
/// Beyond this many entries a table leaves the second-level cache, and computing a loss is as quick as loading it.
const MAX_LARGE_ENTRIES: usize = 8192;

/// An attribute with few levels is *tabled*: a block works out its loss once for each level, and each case then
/// costs a load and an add. Any other is *direct*, and is worked out for each case.
#[derive(Debug)]
pub struct TableLayout {
    /// Each tabled attribute with its entries, one for each code in use.
    pub tabled: Vec<(usize, std::ops::Range<usize>)>,
    /// Each direct attribute with its codes, padded to whole chunks with the last case's.
    pub direct: Vec<(usize, Vec<u32>)>,
    entries: usize,
    /// Byte offsets into the table: for each tile of cases, for each tabled attribute.
    offsets: Vec<[u32; TILE]>,
    /// For each attribute, its codes block by block; empty unless every attribute has at most [`LANES`] codes.
    lane_codes: Vec<Vec<[u16; LANES]>>,
}

impl TableLayout {
    pub fn new(cases: &Coded) -> TableLayout {
        let padded = cases.rows().next_multiple_of(LANES);
        let code = |attribute: usize, case: usize| cases.columns[attribute].codes[case.min(cases.rows() - 1)];
        let (mut tabled, mut direct, mut entries) = (Vec::new(), Vec::new(), 0);
        for (attribute, column) in cases.columns.iter().enumerate() {
            let used = column.codes.iter().max().map_or(0, |&code| code as usize + 1);
            if used <= 256 || (used <= cases.rows() / 4 && entries + used <= MAX_LARGE_ENTRIES) {
                tabled.push((attribute, entries..entries + used));
                entries += used;
            } else {
                direct.push((attribute, (0..padded).map(|case| code(attribute, case)).collect()));
            }
        }
        let mut offsets = Vec::with_capacity(padded / TILE * tabled.len());
        for first in (0..padded).step_by(TILE) {
            offsets.extend(tabled.iter().map(|(attribute, entries)| {
                std::array::from_fn(|case| {
                    ((entries.start + code(*attribute, first + case) as usize) * ENTRY_BYTES) as u32
                })
            }));
        }
        let few_codes = direct.is_empty() && tabled.iter().all(|(_, entries)| entries.len() <= LANES);
        let in_blocks = |attribute: usize| {
            let block = |first: usize| std::array::from_fn(|lane| code(attribute, first + lane) as u16);
            (0..padded).step_by(LANES).map(block).collect()
        };
        let lane_codes = if few_codes { (0..tabled.len()).map(in_blocks).collect() } else { Vec::new() };
        TableLayout { tabled, direct, entries, offsets, lane_codes }
    }

    /// For each direct attribute, each case's position under a measure, so that a kernel needs no lookup. A narrow
    /// one is in both halves of its word, which broadcasts straight from memory.
    pub fn positions(&self, measure: &FixedMeasure) -> Vec<Vec<u32>> {
        let copies = if measure.precision == Precision::Narrow { 0x1_0001 } else { 1 };
        let of = |(attribute, codes): &(usize, Vec<u32>)| {
            codes.iter().map(|&code| measure.locals[*attribute].probe(code).unwrap_or(0).wrapping_mul(copies)).collect()
        };
        self.direct.iter().map(of).collect()
    }

    /// Whether one vector holds a loss for every code of any attribute.
    pub fn fits_registers(&self) -> bool {
        !self.lane_codes.is_empty()
    }

    /// The codes of a block, or past the end of the last block, if the layout fits registers.
    #[inline(always)]
    pub fn lane_codes(&self, block: usize, attribute: usize) -> &[u16; LANES] {
        let blocks = &self.lane_codes[attribute];
        &blocks[block.min(blocks.len() - 1)]
    }

    /// The entries of a table. Every offset lies below this many times [`ENTRY_BYTES`], and is a multiple of that.
    pub fn entries(&self) -> usize {
        self.entries
    }

    /// The offsets of the tile that holds a case.
    #[inline(always)]
    pub fn offsets(&self, case: usize) -> &[[u32; TILE]] {
        &self.offsets[case / TILE * self.tabled.len()..][..self.tabled.len()]
    }
}
