//! Where a problem lies in device memory, and whether it fits. This is arithmetic only.
//!
//! An attribute with few codes is *tabled*: the loss of each pair of its codes is worked out beforehand. The tabled
//! attributes that fit workgroup memory are *resident*. The losses of a *direct* one are computed for each pair.

use super::kernels::{MAX_ROWS, MAX_SCRATCH_BYTES, MAX_THREADS, Variant};
use super::records::{Column, ROW_WORDS};
use crate::message::message;
use crate::score::{Bins, Problem};
use crate::{Error, Result};

/// The lists of labels and ranks then fit one binding, and PCI's sum for a row fits 64 bits with room to spare.
pub const MAX_CASES: usize = 1 << 22;
/// An attribute with at most so many codes has byte codes and tables.
const MAX_TABLED_ENTRIES: usize = 256;
/// Each resident attribute lengthens the shaders, and their compilation.
const MAX_RESIDENT: usize = 64;
/// The most vectors in `entries`, which then fits the default binding.
const MAX_OCTETS: usize = 1 << 23;
/// The most words of tables, and of measures, in a batch of several individuals.
pub const BATCH_WORDS: usize = 16 << 20;
/// The most rows in one dispatch, summed over its individuals.
pub const MAX_BAND_ROWS: usize = 1 << 21;

/// The codes of one attribute.
#[derive(Clone, Copy, Debug)]
pub struct Codes {
    pub levels: usize,
    pub has_missing: bool,
}

impl Codes {
    fn entries(self) -> usize {
        self.levels + usize::from(self.has_missing)
    }
}

/// The order and the tables of a problem's attributes.
#[derive(Debug)]
pub struct DeviceLayout {
    pub cases: u32,
    /// The attribute of each column: first the resident ones, then the other tabled ones, then the direct ones.
    pub attributes: Vec<usize>,
    pub columns: Vec<Column>,
    pub resident: usize,
    /// With the resident ones.
    pub tabled: usize,
    pub table_words: usize,
    pub variant: Variant,
}

/// Refuses a buffer that is too large to bind.
pub fn check_binding(what: &str, words: usize, binding_bytes: u64) -> Result<()> {
    if 4 * words as u64 > binding_bytes {
        let (needed, limit) = (words.div_ceil(1 << 18), binding_bytes >> 20);
        return Err(Error::Gpu(message!("{what} would take {needed} MiB of one GPU buffer, which holds {limit} MiB")));
    }
    Ok(())
}

/// The size of a list in workgroup memory that holds so many items.
pub fn slots_for(items: usize) -> u32 {
    items.next_multiple_of(16) as u32
}

impl DeviceLayout {
    pub fn of(problem: &Problem, workgroup_bytes: u32) -> DeviceLayout {
        let columns = problem.cases.columns.iter();
        let codes: Vec<Codes> =
            columns.map(|column| Codes { levels: column.levels.count(), has_missing: column.has_missing }).collect();
        DeviceLayout::new(problem.size(), &codes, &problem.bins, workgroup_bytes)
    }

    pub fn new(cases: usize, codes: &[Codes], bins: &Bins, workgroup_bytes: u32) -> DeviceLayout {
        let capacity = (workgroup_bytes - MAX_SCRATCH_BYTES) as usize / 16 / 64 * 64;
        let most_resident = MAX_RESIDENT.min(8 * (MAX_OCTETS / cases.next_multiple_of(MAX_ROWS as usize)));
        let mut attributes: Vec<usize> = (0..codes.len()).collect();
        attributes.sort_by_key(|&attribute| codes[attribute].entries());

        let mut columns = Vec::new();
        let mut resident = 0;
        let mut tabled = 0;
        let mut slice_entries = 0;
        let mut table_words = 0;
        for codes in attributes.iter().map(|&attribute| codes[attribute]) {
            let entries = codes.entries();
            let stride = entries.next_multiple_of(4);
            columns.push(Column {
                missing_code: codes.levels as u32,
                first_entry: slice_entries as u32,
                entries: entries as u32,
                table_at: table_words as u32,
                stride: stride as u32,
            });
            if entries <= MAX_TABLED_ENTRIES && table_words + entries * stride <= BATCH_WORDS {
                tabled += 1;
                table_words += entries * stride;
                if resident < most_resident && slice_entries + entries <= capacity {
                    resident += 1;
                    slice_entries += entries;
                }
            }
        }

        let variant = Variant {
            resident: resident as u32,
            slice_entries: slice_entries.max(1).next_multiple_of(64) as u32,
            has_tabled: resident < tabled,
            has_direct: tabled < columns.len(),
            slots: slots_for(bins.count() + 1),
            equal_bins: bins.are_equal(),
        };
        let cases = u32::try_from(cases).unwrap_or(u32::MAX);
        DeviceLayout { cases, attributes, columns, resident, tabled, table_words, variant }
    }

    /// The number of cases, with the copies of the last that fill a workgroup's rows.
    pub fn padded(&self) -> usize {
        (self.cases as usize).next_multiple_of(MAX_ROWS as usize)
    }

    pub fn code_words(&self) -> usize {
        self.padded() / 4 * self.tabled + self.padded() * (self.columns.len() - self.tabled)
    }

    /// The words that each case has in `entries`.
    pub fn entry_words(&self) -> usize {
        4 * self.resident.div_ceil(8)
    }

    /// The size of `rows` for a batch.
    pub fn row_words(&self, individuals: usize) -> usize {
        (individuals * self.padded()).min(MAX_BAND_ROWS) * ROW_WORDS as usize
    }

    /// The most individuals whose tables fit together.
    pub fn max_batch(&self) -> usize {
        (BATCH_WORDS / self.table_words.max(1)).min(MAX_THREADS as usize)
    }

    /// Refuses cases that a device whose bindings hold `binding_bytes` has no room for.
    pub fn check(&self, binding_bytes: u64) -> Result<()> {
        if self.cases as usize > MAX_CASES {
            return Err(Error::Gpu(message!("the GPU takes at most {MAX_CASES} cases, not {}", self.cases)));
        }
        check_binding("the cases", self.code_words(), binding_bytes)
    }
}
