//! Where a problem lies in device memory, and whether it fits. This is arithmetic only.

use super::kernels::{MAX_ROWS, MAX_THREADS, Variant};
use super::records::{Column, Group, ROW_WORDS};
use crate::message::message;
use crate::score::Problem;
use crate::{Error, Result};

/// The lists of labels and ranks then fit one binding, and PCI's sum for a row fits 64 bits with room to spare.
pub const MAX_CASES: usize = 1 << 22;
/// An attribute with at most so many codes has byte codes and tables.
const MAX_TABLED_ENTRIES: usize = 256;
/// The most words of tables, and of measures, in a batch of several individuals.
pub const BATCH_WORDS: usize = 16 << 20;
/// The most rows in one dispatch.
pub const MAX_BAND: u32 = 8192;
const WORKGROUP_BYTES: u32 = wgpu::Limits::defaults().max_compute_workgroup_storage_size;

/// The codes of one attribute.
#[derive(Clone, Copy, Debug)]
pub struct Codes {
    pub levels: usize,
    pub has_missing: bool,
}

/// The order, tables and groups of a problem's attributes.
#[derive(Debug)]
pub struct DeviceLayout {
    pub cases: u32,
    /// The attribute of each column: first the tabled ones, then the direct ones.
    pub attributes: Vec<usize>,
    pub columns: Vec<Column>,
    pub tabled: usize,
    /// At least one, which may be empty.
    pub groups: Vec<Group>,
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

impl DeviceLayout {
    pub fn of(problem: &Problem) -> DeviceLayout {
        let columns = problem.cases.columns.iter();
        let codes = columns.map(|column| Codes { levels: column.levels.count(), has_missing: column.has_missing });
        DeviceLayout::new(problem.size(), &codes.collect::<Vec<_>>(), problem.bins.count(), problem.bins.are_equal())
    }

    pub fn new(cases: usize, codes: &[Codes], bins: usize, equal_bins: bool) -> DeviceLayout {
        let bin_slots = bins.next_power_of_two().max(16) as u32;
        // `tally` needs the most beside its slice: the profile, a count for each row and bin, and its sums.
        let capacity = (WORKGROUP_BYTES - 4 * (1 + MAX_ROWS) * bin_slots - 256) / 16;

        let (mut tabled, mut direct, mut groups) = (Vec::new(), Vec::new(), vec![Group::default()]);
        let mut table_words = 0;
        for (attribute, codes) in codes.iter().enumerate() {
            let entries = codes.levels + usize::from(codes.has_missing);
            let stride = entries.next_multiple_of(4);
            let column = Column { missing_code: codes.levels as u32, ..Column::default() };
            if entries > MAX_TABLED_ENTRIES || table_words + entries * stride > BATCH_WORDS {
                direct.push((attribute, column));
                continue;
            }
            let last = groups[groups.len() - 1];
            let (first_entry, end_column) = (last.end_entry, last.end_column + 1);
            let end_entry = first_entry + entries as u32;
            if end_entry - last.first_entry > capacity {
                groups.push(Group { first_column: last.end_column, end_column, first_entry, end_entry });
            } else {
                *groups.last_mut().expect("there is one") = Group { end_column, end_entry, ..last };
            }
            let table_at = table_words as u32;
            table_words += entries * stride;
            let (entries, stride) = (entries as u32, stride as u32);
            tabled.push((attribute, Column { first_entry, entries, table_at, stride, ..column }));
        }

        let largest = groups.iter().map(|group| group.end_entry - group.first_entry).fold(1, u32::max);
        let variant = Variant {
            slice_entries: largest.next_multiple_of(256).min(capacity),
            bin_slots,
            equal_bins,
            regroups: groups.len() > 1,
            has_direct: !direct.is_empty(),
        };
        let (attributes, columns) = tabled.iter().chain(&direct).copied().unzip();
        let cases = u32::try_from(cases).unwrap_or(u32::MAX);
        DeviceLayout { cases, attributes, columns, tabled: tabled.len(), groups, table_words, variant }
    }

    /// The number of cases, with the copies of the last that fill a workgroup's rows.
    pub fn padded(&self) -> usize {
        (self.cases as usize).next_multiple_of(MAX_ROWS as usize)
    }

    pub fn direct(&self) -> usize {
        self.columns.len() - self.tabled
    }

    pub fn entries(&self) -> u32 {
        self.groups[self.groups.len() - 1].end_entry
    }

    pub fn code_words(&self) -> usize {
        self.padded() / 4 * self.tabled + self.padded() * self.direct()
    }

    /// The size of `rows` for a batch.
    pub fn row_words(&self, individuals: usize) -> usize {
        individuals * self.padded().min(MAX_BAND as usize) * ROW_WORDS as usize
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
