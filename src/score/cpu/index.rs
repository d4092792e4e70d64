//! The cases under one measure, arranged so that a search can skip most of them.
//!
//! ```text
//! tier 2   [box box]                                  A block is up to 64 items, one in each lane. An item of
//!            |   `------------------------.           tier 0 is a case. Any other is a box: for each attribute,
//! tier 1   [box box ... box]             [box box]    the least and greatest key in one block of the tier below.
//!            |   `-----------.                        A key is a position, or a number for a symbol.
//! tier 0   [case ... case]  [case ... case]  ...
//! ```

use std::cmp::Reverse;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use crate::measure::{FixedMeasure, Form, Precision, Probe, SymbolTable};
use crate::score::Problem;

/// The items of a block.
pub const BLOCK: usize = 64;
/// The pairs of cases from which an attribute's spread is judged.
const SAMPLE: usize = 16;

/// The words of one vector.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Line(pub [u32; 16]);

/// The words that one shuffle reaches.
pub type Page = [u32; 4];

#[derive(Debug)]
pub struct Index {
    pub measure: Arc<FixedMeasure>,
    /// The most telling first, so that a block can be abandoned early.
    pub attributes: Vec<Attribute>,
    /// From the cases up to a tier of one block.
    pub tiers: Vec<Tier>,
    /// For each row of the table that is a case, its place in the problem's order.
    pub case_of_row: Vec<u32>,
}

#[derive(Debug)]
pub struct Attribute {
    /// Its place in the measure.
    pub number: usize,
    /// Whether its loss can fall with the distance, so that a box does not bound it.
    pub falls: bool,
    /// For each class of a table that lists symbols, its losses by key.
    pub pages: Vec<Vec<Page>>,
    /// For each class of a table, the least loss against any other symbol.
    pub least_other: Vec<u32>,
}

#[derive(Debug)]
pub struct Tier {
    /// For each block and attribute, the items' least keys and then, if they are boxes, their greatest.
    pub keys: Vec<Line>,
    /// For each block and attribute, a bit for each item that has a missing value.
    pub missing: Vec<u64>,
    /// Each item's earliest row of the table.
    pub rows: Vec<u32>,
}

/// One attribute of an item.
#[derive(Clone, Copy)]
struct Span {
    least: u32,
    most: u32,
    has_missing: bool,
}

impl Span {
    fn of(key: Option<u32>) -> Span {
        Span { least: key.unwrap_or(u32::MAX), most: key.unwrap_or(0), has_missing: key.is_none() }
    }

    fn joined(self, other: Span) -> Span {
        let has_missing = self.has_missing || other.has_missing;
        Span { least: self.least.min(other.least), most: self.most.max(other.most), has_missing }
    }
}

/// Listed symbols have their class as their key, and the others follow.
#[inline]
pub fn key(form: &Form, probe: u32) -> u32 {
    match form {
        Form::Difference(_) => probe,
        Form::Table(table) if table.class(probe) == 0 => table.size as u32 + probe,
        Form::Table(table) => table.class(probe) as u32,
    }
}

impl Index {
    /// Whether every key fits a word of the measure.
    pub fn suits(measure: &FixedMeasure) -> bool {
        measure.locals.iter().all(|local| match &local.form {
            Form::Table(table) => (table.size + table.classes.len()) as u64 >> measure.precision.bits() == 0,
            Form::Difference(_) => true,
        })
    }

    pub fn new(problem: &Problem, measure: Arc<FixedMeasure>) -> Index {
        let builder = Builder::new(problem, &measure);
        let mut order: Vec<[u32; 2]> = (0..problem.size() as u32).map(|case| [0, case]).collect();
        builder.arrange(&mut order);

        let mut attributes: Vec<_> = (0..measure.locals.len()).map(|number| Attribute::new(&measure, number)).collect();
        attributes.sort_by_cached_key(|attribute| Reverse(builder.spread(attribute.number, &order, 8 * SAMPLE)));
        let rows = order.iter().map(|&[_, case]| problem.rows[case as usize] as u32).collect();
        let of_case = |slot: usize, item: usize| Span::of(builder.key(attributes[slot].number, order[item][1]));
        let (cases, mut boxes) = Tier::new(rows, 1, &measure, of_case);
        let mut tiers = vec![cases];
        while let Some(below) = tiers.last().filter(|tier| tier.rows.len() > BLOCK) {
            let rows = below.rows.chunks(BLOCK).filter_map(|rows| rows.iter().copied().min()).collect();
            let (tier, above) = Tier::new(rows, 2, &measure, |slot, item| boxes[item * attributes.len() + slot]);
            tiers.push(tier);
            boxes = above;
        }

        let mut case_of_row = vec![0; problem.rows.iter().max().map_or(0, |row| row + 1)];
        problem.rows.iter().zip(0..).for_each(|(&row, case)| case_of_row[row] = case);
        Index { measure, attributes, tiers, case_of_row }
    }
}

impl Attribute {
    fn new(measure: &FixedMeasure, number: usize) -> Attribute {
        let mut attribute = Attribute { number, falls: false, pages: Vec::new(), least_other: Vec::new() };
        match &measure.locals[number].form {
            Form::Difference(difference) => {
                attribute.falls =
                    difference.above.iter().chain(difference.below.iter().flatten()).any(|ramp| ramp.lowers);
            }
            Form::Table(SymbolTable { size, losses, .. }) => {
                let per_page = 128 / measure.precision.bits() as usize;
                for (class, row) in losses.chunks(*size).enumerate() {
                    let mut pages = vec![[0; 4]; if *size > 1 { size.div_ceil(per_page) } else { 0 }];
                    // Keys past the row are those of unlisted symbols, whose class is 0.
                    let padded = row.iter().copied().chain(std::iter::repeat(row[0]));
                    pack(padded, measure.precision, pages.as_flattened_mut());
                    attribute.pages.push(pages);
                    let others = row.iter().enumerate().filter(|&(other, _)| other != class);
                    attribute.least_other.push(others.map(|(_, &loss)| loss).fold(row[0], u32::min));
                }
            }
        }
        attribute
    }
}

impl Tier {
    /// A tier with one key or two for each item and attribute, and the span of each block and attribute.
    fn new(
        rows: Vec<u32>,
        sides: usize,
        measure: &FixedMeasure,
        span: impl Fn(usize, usize) -> Span,
    ) -> (Tier, Vec<Span>) {
        let attributes = measure.locals.len();
        let blocks = rows.len().div_ceil(BLOCK);
        let lines = BLOCK * measure.precision.bits() as usize / 512;
        let mut keys = vec![Line::zeroed(); blocks * attributes * sides * lines];
        let mut missing = vec![0; blocks * attributes];
        let fill = |at: usize| {
            let (block, slot) = (at / attributes, at % attributes);
            // The last item repeats to fill its block.
            let spans: [Span; BLOCK] =
                std::array::from_fn(|lane| span(slot, (block * BLOCK + lane).min(rows.len() - 1)));
            let ends = spans.iter().map(|span| span.least).chain(spans.iter().map(|span| span.most));
            pack(ends, measure.precision, bytemuck::cast_slice_mut(&mut keys[at * sides * lines..][..sides * lines]));
            missing[at] = spans.iter().rev().fold(0, |bits, span| bits << 1 | u64::from(span.has_missing));
            spans.into_iter().fold(spans[0], Span::joined)
        };
        let boxes = (0..blocks * attributes).map(fill).collect();
        (Tier { keys, missing, rows }, boxes)
    }
}

/// Fills `out` with words of a precision.
fn pack(words: impl Iterator<Item = u32>, precision: Precision, out: &mut [u32]) {
    match precision {
        Precision::Wide => out.iter_mut().zip(words).for_each(|(out, word)| *out = word),
        Precision::Narrow => {
            bytemuck::cast_slice_mut::<u32, u16>(out).iter_mut().zip(words).for_each(|(out, word)| *out = word as u16);
        }
    }
}

/// Orders the cases. Its entries are a key to split by, and a case.
struct Builder<'a> {
    problem: &'a Problem,
    measure: &'a FixedMeasure,
    /// Case by case, since the cases are visited at random. A missing value is all ones, as a wide position may be too.
    probes: Vec<u32>,
}

impl<'a> Builder<'a> {
    fn new(problem: &'a Problem, measure: &'a FixedMeasure) -> Self {
        let attributes = measure.locals.len();
        let mut probes = vec![0; problem.size() * attributes];
        for (attribute, (local, column)) in measure.locals.iter().zip(&problem.cases.columns).enumerate() {
            for (probes, &code) in probes.chunks_exact_mut(attributes).zip(&column.codes) {
                probes[attribute] = local.probe(code).unwrap_or(u32::MAX);
            }
        }
        Builder { problem, measure, probes }
    }

    #[inline]
    fn probe(&self, attribute: usize, case: u32) -> Probe {
        match self.probes[case as usize * self.measure.locals.len() + attribute] {
            u32::MAX => {
                self.measure.locals[attribute].probe(self.problem.cases.columns[attribute].codes[case as usize])
            }
            probe => Some(probe),
        }
    }

    #[inline]
    fn key(&self, attribute: usize, case: u32) -> Option<u32> {
        self.probe(attribute, case).map(|probe| key(&self.measure.locals[attribute].form, probe))
    }

    /// How much an attribute's differences add to the losses of some pairs of the cases.
    fn spread(&self, attribute: usize, entries: &[[u32; 2]], pairs: usize) -> u64 {
        let half = entries.len() / 2;
        let added = (0..pairs).filter_map(|pair| {
            let [first, second] = [0, half].map(|start| self.probe(attribute, entries[start + pair * half / pairs][1]));
            let loss = |case: Probe| self.measure.loss(attribute, first, case);
            first.and(second).map(|_| u64::from(loss(second).saturating_sub(loss(first))))
        });
        added.sum()
    }

    /// Halves the cases again and again by the attribute that spreads them most, between the items of a tier.
    fn arrange(&self, entries: &mut [[u32; 2]]) {
        if entries.len() <= BLOCK {
            return;
        }
        let attributes = 0..self.measure.locals.len();
        let widest = attributes.max_by_key(|&attribute| self.spread(attribute, entries, SAMPLE)).expect("there is one");
        for [key, case] in entries.iter_mut() {
            *key = self.key(widest, *case).unwrap_or(u32::MAX);
        }
        let item = BLOCK.pow((entries.len() - 1).ilog(BLOCK));
        let middle = entries.len().div_ceil(item) / 2 * item;
        entries.select_nth_unstable_by_key(middle, |&[key, _]| key);
        let (lower, upper) = entries.split_at_mut(middle);
        rayon::join(|| self.arrange(lower), || self.arrange(upper));
    }
}
