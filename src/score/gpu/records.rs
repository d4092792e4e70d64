//! The constants and records that Rust and WGSL share. Each is declared here once, and its WGSL is generated.

use bytemuck::{Pod, Zeroable};

use crate::measure::{ONE, Precision};
use crate::score::weights::{COARSE_SPAN, FULL_WEIGHT, HALVING_BITS, WEIGHTLESS};

const WIDE_SLACK: u32 = Precision::WIDE_SLACK;

macro_rules! constants {
    (known $($known:ident),*; $($name:ident = $value:expr;)*) => {
        $(pub const $name: u32 = $value;)*
        const CONSTANTS: &[(&str, u32)] = &[$((stringify!($known), $known),)* $((stringify!($name), $name),)*];
    };
}

constants! {
    known ONE, WIDE_SLACK, COARSE_SPAN, FULL_WEIGHT, HALVING_BITS, WEIGHTLESS;
    DIGIT_BITS = 15;
    // For queries, a workgroup visits at most so many cases.
    SEGMENT = 1 << 15;
    // A place in a list of nearest cases that is still empty.
    NO_KEY = u32::MAX;
    // An end of a credible set that no case has bounded yet.
    UNBOUNDED = u32::MAX - 1;

    // An individual's three-word sums.
    SUM_PCI = 0;
    SUM_PCI_LOO = 1;
    SUM_WIDTH = 2;
    SUM_WITHIN_RADIUS = 3;
    SUM_AT_RADIUS = 4;
    SUM_HIGH_SQUARES = 5;
    SUM_MIXED_PRODUCTS = 6;
    SUM_LOW_SQUARES = 7;
    SUM_WEIGHTED_LOO = 8;
    SUMS = 9;

    // An individual's words in `totals`. The gaps follow the radii.
    SIGNATURES_AT = 0;
    CUT_SHORT_AT = 1;
    SUMS_AT = 2;
    RADII_AT = SUMS_AT + 3 * SUMS;

    // A row's words in `rows`: between `bounds` and `counts`, and then from `best` to `means`.
    ROW_WORDS = 5;
    LOWER_AT = 0;
    UPPER_AT = 2;
    OWN_RADIUS_AT = 4;
    WEIGHTS_AT = 0;
    WEIGHTED_LABELS_AT = 2;
    BEST_AT = 4;
}

/// A record's name, its fields, and the buffer that holds lists of it.
type Record = (&'static str, &'static [&'static str], Option<&'static str>);

macro_rules! records {
    ($($(#[$about:meta])* $name:ident in $buffer:expr => { $($(#[$note:meta])* $field:ident,)* })*) => {
        $(
            $(#[$about])*
            #[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
            #[repr(C)]
            pub struct $name { $($(#[$note])* pub $field: u32,)* }
        )*
        const RECORDS: &[Record] = &[$((stringify!($name), &[$(stringify!($field)),*], $buffer)),*];
    };
}

records! {
    /// What stays the same for one problem. A name that ends in `at` is a place in `facts`.
    Shape in None => {
        cases,
        /// A quarter of the cases, once they are padded to whole workgroups of rows.
        quads,
        columns,
        /// How many of the columns, from the first, are in the slice.
        resident,
        /// How many of them, from the first, have tables.
        tabled,
        /// The size of one individual's tables.
        table_words,
        bins,
        span,
        distinct,
        bucket_shift,
        columns_at,
        /// The least similarity of each bin, and then `ONE + 1`.
        floors_at,
        /// The bin of each shortfall, in bytes, unless the bins are equal.
        bin_list_at,
        distinct_at,
        cases_before_at,
        buckets_at,
    }

    /// One dispatch. Flags are 0 or 1.
    Job in None => {
        /// The individuals or, for queries, the segments.
        places,
        first_row,
        end_row,
        first_case,
        end_case,
        /// Whether the cases before a workgroup's rows are skipped.
        triangle,
        gaps,
        pci,
        pci_loo,
        /// Where in `measures` the queries or the short lists are.
        queries_at,
        /// The queries that there is room for.
        queries,
        left_out_at,
        /// The length of a list of nearest cases, or the lists of bins in a tally.
        count,
        /// For each column, each individual's factor.
        weightings_at,
        /// A loop bound that no compiler can see.
        two,
        /// What a finished workgroup adds to its individual's signatures.
        signature,
    }

    /// An attribute. An *entry* is one of its codes that can occur, counted over the resident attributes.
    Column in Some("facts") => {
        missing_code,
        first_entry,
        entries,
        table_at,
        /// The distance between the rows of its table.
        stride,
    }

    /// A [`crate::score::ShortList`]. Its shortfalls are in `rows`, and the rest in `measures`.
    List in Some("measures") => {
        query,
        length,
        cases_at,
        misses_at,
        shortfalls_at,
    }

    /// An attribute's part in a measure. Places are in `measures`.
    Local in Some("measures") => {
        missing,
        base,
        /// The size of its symbol table, or 0 if it has ramps.
        classes,
        ramps,
        /// The position or class of each level, and a zero for a missing value.
        values_at,
        /// Its symbol table or its ramps.
        data_at,
    }

    /// A [`crate::measure::Ramp`].
    Ramp in Some("measures") => {
        start,
        width,
        shift,
        slope,
        /// 1 or −1.
        direction,
        /// All ones if it applies to a case above the query.
        above,
        /// All ones if it applies to a case below the query.
        below,
    }
}

/// The words of a record.
pub const fn words_in<T: Pod>() -> usize {
    size_of::<T>() / 4
}

/// Appends records or words to a buffer's contents, and gives their place.
pub fn append<T: Pod>(words: &mut Vec<u32>, items: &[T]) -> u32 {
    let at = words.len() as u32;
    words.extend_from_slice(bytemuck::cast_slice(items));
    at
}

/// The WGSL of all the above, with a function `read_NAME(list, index)` for each record that lies in a buffer.
pub fn wgsl() -> String {
    let mut text: String = CONSTANTS.iter().map(|(name, value)| format!("const {name} = {value}u;\n")).collect();
    for (name, fields, buffer) in RECORDS {
        text += &format!("struct {name} {{ {}: u32 }}\n", fields.join(": u32, "));
        if let Some(buffer) = buffer {
            let (function, size) = (name.to_lowercase(), fields.len());
            let words: Vec<String> = (0..size).map(|word| format!("{buffer}[at + {word}u]")).collect();
            text += &format!(
                "fn read_{function}(list: u32, index: u32) -> {name} {{\n    let at = list + index * {size}u;\n    \
                 return {name}({});\n}}\n",
                words.join(", ")
            );
        }
    }
    text
}
