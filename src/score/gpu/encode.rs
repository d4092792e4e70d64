//! Cases and measures as the words that the shaders read, and the words that they write as summaries.

use super::layout::{DeviceLayout, check_binding};
use super::records::*;
use crate::error::refuse;
use crate::measure::{self, FixedLocal, FixedMeasure, Form, ONE};
use crate::score::ErrorFunction::{B2p, Pii, Width};
use crate::score::weights::coarse_labels;
use crate::score::{Problem, Summary, Wanted};
use crate::{Error, Result};

/// Values in the order of the cases, with the last one repeated as padding.
fn padded<'a>(values: &'a [u32], layout: &DeviceLayout) -> impl Iterator<Item = u32> + use<'a> {
    (0..layout.padded()).map(|case| values[case.min(values.len() - 1)])
}

fn pack_bytes(bytes: impl Iterator<Item = u32>, words: &mut Vec<u32>) {
    let first = words.len();
    for (index, byte) in bytes.enumerate() {
        words.resize(first + index / 4 + 1, 0);
        words[first + index / 4] |= byte << (8 * (index % 4));
    }
}

/// The contents of `codes`.
pub fn codes(problem: &Problem, layout: &DeviceLayout) -> Vec<u32> {
    let mut words = Vec::with_capacity(layout.code_words());
    for (column, &attribute) in layout.attributes.iter().enumerate() {
        let codes = padded(&problem.cases.columns[attribute].codes, layout);
        if column < layout.tabled { pack_bytes(codes, &mut words) } else { words.extend(codes) }
    }
    words
}

/// The contents of `entries`.
pub fn entries(problem: &Problem, layout: &DeviceLayout) -> Vec<u32> {
    let mut words = vec![0; layout.padded() * layout.entry_words()];
    for (index, (column, &attribute)) in layout.columns[..layout.resident].iter().zip(&layout.attributes).enumerate() {
        let codes = padded(&problem.cases.columns[attribute].codes, layout);
        for (of_case, code) in words.chunks_mut(layout.entry_words()).zip(codes) {
            of_case[index / 2] |= (column.first_entry + code) << (16 * (index % 2));
        }
    }
    words
}

/// The contents of `labels`.
pub fn labels(labels: &[u32], problem: &Problem, layout: &DeviceLayout) -> Vec<u32> {
    padded(labels, layout).chain(padded(&coarse_labels(&problem.ranks.labels, problem.ranks.span()), layout)).collect()
}

/// The contents of `facts`, and the shape that points into them.
pub fn facts(problem: &Problem, layout: &DeviceLayout) -> (Shape, Vec<u32>) {
    let (ranks, bins) = (&problem.ranks, &problem.bins);
    let mut bin_list = Vec::new();
    if !bins.are_equal() {
        pack_bytes((0..=ONE).map(|shortfall| bins.of(ONE - shortfall) as u32), &mut bin_list);
    }
    // A few buckets for each distinct label keep the searches short and the list small.
    let bucket_shift = (ranks.span() / (4 * ranks.distinct.len() as u32)).checked_ilog2().map_or(0, |bits| bits + 1);
    let buckets = 0..i64::from((ranks.span() + 1) >> bucket_shift) + 2;
    let buckets: Vec<u32> = buckets.map(|bucket| ranks.distinct_below(bucket << bucket_shift) as u32).collect();

    let mut words = Vec::new();
    let shape = Shape {
        cases: layout.cases,
        quads: layout.padded() as u32 / 4,
        columns: layout.columns.len() as u32,
        resident: layout.resident as u32,
        tabled: layout.tabled as u32,
        table_words: layout.table_words as u32,
        bins: bins.count() as u32,
        span: ranks.span(),
        distinct: ranks.distinct.len() as u32,
        bucket_shift,
        columns_at: append(&mut words, &layout.columns),
        floors_at: append(&mut words, bins.floors()),
        bin_list_at: append(&mut words, &bin_list),
        distinct_at: append(&mut words, &ranks.distinct),
        cases_before_at: append(&mut words, &ranks.cases_before),
        buckets_at: append(&mut words, &buckets),
    };
    (shape, words)
}

/// How many ramps the shaders go through for each loss of an attribute.
pub fn ramp_count(local: &FixedLocal) -> usize {
    match &local.form {
        Form::Difference(difference) => difference.above.len() + difference.below.as_ref().map_or(0, Vec::len),
        Form::Table(_) => 0,
    }
}

/// A measure's words in `measures`. The shaders do not check their indices, so this refuses any that would be wrong.
pub fn checked_size(measure: &FixedMeasure, layout: &DeviceLayout, binding_bytes: u64) -> Result<usize> {
    if measure.locals.len() != layout.columns.len() {
        refuse!("a measure has {} attributes, and the cases have {}", measure.locals.len(), layout.columns.len());
    }
    let mut words = 2;
    for (column, &attribute) in layout.columns.iter().zip(&layout.attributes) {
        let local = &measure.locals[attribute];
        let (levels, is_whole, table) = match &local.form {
            Form::Difference(difference) => (difference.positions.len(), true, 0),
            Form::Table(table) => {
                let is_square = table.size > 0 && table.size.checked_mul(table.size) == Some(table.losses.len());
                let is_whole = is_square && table.classes.iter().all(|&class| (class as usize) < table.size);
                (table.classes.len(), is_whole, table.losses.len())
            }
        };
        if levels != column.missing_code as usize || !is_whole {
            refuse!("a measure was not quantised for these cases: attribute {} does not match", attribute + 1);
        }
        words += words_in::<Local>() + levels + 1 + table + ramp_count(local) * words_in::<Ramp>();
    }
    check_binding("a measure", words, binding_bytes)?;
    Ok(words)
}

/// The contents of `measures`: the place of each, and there its root flag, its locals and what they point to.
pub fn measures(batch: &[&FixedMeasure], layout: &DeviceLayout) -> Vec<u32> {
    let mut words = vec![0; batch.len()];
    for (individual, measure) in batch.iter().enumerate() {
        let locals = layout.attributes.iter().map(|&attribute| local(&measure.locals[attribute], &mut words));
        let locals: Vec<Local> = locals.collect();
        words[individual] = append(&mut words, &[u32::from(measure.root)]);
        append(&mut words, &locals);
    }
    words
}

fn local(local: &FixedLocal, words: &mut Vec<u32>) -> Local {
    let (values, base, classes) = match &local.form {
        Form::Difference(difference) => (&difference.positions, difference.base, 0),
        Form::Table(table) => (&table.classes, 0, table.size as u32),
    };
    let values_at = append(words, values);
    words.push(0);
    let data_at = words.len() as u32;
    match &local.form {
        Form::Table(table) => words.extend(&table.losses),
        Form::Difference(difference) => {
            ramps(&difference.above, true, difference.below.is_none(), words);
            ramps(difference.below.as_deref().unwrap_or_default(), false, true, words);
        }
    }
    Local { missing: local.missing, base, classes, ramps: ramp_count(local) as u32, values_at, data_at }
}

fn ramps(ramps: &[measure::Ramp], above: bool, below: bool, words: &mut Vec<u32>) {
    let mask = |applies: bool| if applies { u32::MAX } else { 0 };
    for &measure::Ramp { start, width, shift, slope, lowers } in ramps {
        let direction = mask(lowers) | 1;
        append(words, &[Ramp { start, width, shift, slope, direction, above: mask(above), below: mask(below) }]);
    }
}

/// The size of one individual's `totals`.
pub fn total_words(problem: &Problem) -> usize {
    RADII_AT as usize + 2 * problem.bins.count()
}

/// Fails unless one individual's `totals` show that every workgroup ran to its end.
pub fn check_complete(totals: &[u32], signatures: u32) -> Result<()> {
    if totals[CUT_SHORT_AT as usize] != 0 {
        return Err(Error::Gpu("the GPU's driver cut a shader's loop short, so its result is incomplete".into()));
    }
    if totals[SIGNATURES_AT as usize] != signatures {
        return Err(Error::Gpu("the GPU did not finish all of its work, so its result is incomplete".into()));
    }
    Ok(())
}

/// One of the three-word sums in an individual's `totals`.
pub fn sum(totals: &[u32], sum: u32) -> u128 {
    let words = &totals[(SUMS_AT + 3 * sum) as usize..][..3];
    words.iter().rev().fold(0, |high: u128, &low| high << 32 | u128::from(low))
}

/// The summary in one individual's complete `totals`.
pub fn summary(totals: &[u32], problem: &Problem, wanted: Wanted) -> Summary {
    let sum = |which: u32| sum(totals, which);
    let (radii, gaps) = totals[RADII_AT as usize..].split_at(problem.bins.count());
    let radii = radii.iter().map(|radius| radius.checked_sub(1));
    let gaps = gaps.iter().map(|&inverted| (inverted != 0).then_some(!inverted));
    Summary {
        radii: if wanted.profile() { radii.collect() } else { Vec::new() },
        gaps: if wanted.has(B2p) { gaps.collect() } else { Vec::new() },
        ss2p: (sum(SUM_HIGH_SQUARES) << (2 * DIGIT_BITS))
            + (sum(SUM_MIXED_PRODUCTS) << (DIGIT_BITS + 1))
            + sum(SUM_LOW_SQUARES),
        pii: if wanted.has(Pii) { problem.ranks.pii(sum(SUM_WITHIN_RADIUS), sum(SUM_AT_RADIUS) as u64) } else { 0 },
        pci: sum(SUM_PCI),
        pci_loo: sum(SUM_PCI_LOO),
        width: if wanted.has(Width) { sum(SUM_WIDTH) } else { 0 },
        weighted_loo: sum(SUM_WEIGHTED_LOO),
    }
}
