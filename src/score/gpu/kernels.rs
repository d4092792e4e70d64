//! The stages, and the source text of each variant of them.

use super::records;
use crate::measure::Precision;

/// The most invocations in a workgroup, and so the most individuals in a batch.
pub const MAX_THREADS: u32 = 256;
/// The most parts in a workgroup. `shaders/pairs.wgsl` has a diagram.
pub const MAX_PARTS: u32 = 8;
/// The most rows of a workgroup. Cases and queries are padded to a multiple of it.
pub const MAX_ROWS: u32 = 8 * MAX_PARTS;
/// The longest list that [`Stage::Nearest`] keeps.
pub const MAX_KEPT: usize = 128;
/// With a single part, no stage needs more workgroup memory than this beside its slice.
pub const MAX_SCRATCH_BYTES: u32 = 9 << 10;

/// One shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stage {
    Tabulate,
    Radii,
    Bounds,
    Counts,
    Within,
    Ties,
    Squares,
    Best,
    Weigh,
    Means,
    Matrix,
    /// `Bounds` for queries.
    Sets,
    Nearest,
    Tally,
    Lists,
}

macro_rules! shaders {
    ($($name:literal),*) => {
        concat!($(include_str!(concat!("../../../shaders/", $name, ".wgsl"))),*)
    };
}

impl Stage {
    /// Whether it visits the pairs of some rows with all the cases.
    pub fn has_pairs(self) -> bool {
        !matches!(self, Stage::Tabulate | Stage::Counts | Stage::Means | Stage::Lists)
    }

    /// Whether its rows are queries, not cases.
    pub fn has_queries(self) -> bool {
        matches!(self, Stage::Matrix | Stage::Sets | Stage::Nearest | Stage::Tally)
    }

    /// Whether it passes over cases that cannot matter, and so may take far less than it is costed at.
    pub fn skips(self) -> bool {
        matches!(self, Stage::Bounds | Stage::Ties)
    }

    fn text(self) -> &'static str {
        match self {
            Stage::Tabulate => shaders!("loss", "tabulate"),
            Stage::Radii => shaders!("screen", "bins", "windows", "radii"),
            Stage::Bounds | Stage::Sets => shaders!("screen", "bins", "windows", "bounds"),
            Stage::Counts => shaders!("ranks", "counts"),
            Stage::Within => shaders!("sweep", "bins", "ranks", "gather", "within"),
            Stage::Ties => shaders!("screen", "bins", "windows", "gather", "ties"),
            Stage::Squares => shaders!("sweep", "bins", "gather", "squares"),
            Stage::Best => shaders!("sweep", "best"),
            Stage::Weigh => shaders!("sweep", "weights", "gather", "weigh"),
            Stage::Means => shaders!("weights", "means"),
            Stage::Matrix => shaders!("sweep", "matrix"),
            Stage::Nearest => shaders!("screen", "nearest"),
            Stage::Tally => shaders!("bins", "tally"),
            Stage::Lists => shaders!("loss", "weights", "lists"),
        }
    }
}

/// What a problem fixes in the loops over pairs. Sizes are rounded up, so that like problems share pipelines.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Variant {
    pub resident: u32,
    pub slice_entries: u32,
    /// Whether any column is tabled but not resident.
    pub has_tabled: bool,
    pub has_direct: bool,
    /// Room for the bins and one more or, in [`Stage::Nearest`], for the kept cases.
    pub slots: u32,
    pub equal_bins: bool,
}

/// What a device allows its workgroups, and the sizes that a call runs with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tuning {
    pub threads: u32,
    /// The most parts.
    pub parts: u32,
    pub workgroup_bytes: u32,
    /// The most loop iterations that an invocation may spend on its cases.
    pub laps: u64,
}

/// Everything that tells one pipeline from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Kernel {
    pub stage: Stage,
    wide: bool,
    threads: u32,
    parts: u32,
    variant: Variant,
}

impl Kernel {
    /// A stage, with only the settings that it depends on, and with as many parts as fit workgroup memory.
    pub fn new(stage: Stage, precision: Precision, tuning: Tuning, variant: Variant) -> Kernel {
        let wide = precision == Precision::Wide;
        if !stage.has_pairs() {
            let wide = wide && matches!(stage, Stage::Tabulate | Stage::Lists);
            return Kernel { stage, wide, threads: MAX_THREADS, parts: 1, variant: Variant::default() };
        }
        // A matrix is read back whole, so even a few rows of many cases fill a buffer.
        let parts = if stage == Stage::Matrix { 1 } else { tuning.parts };
        let mut kernel = Kernel { stage, wide, threads: tuning.threads, parts, variant };
        while kernel.parts > 1 && kernel.workgroup_bytes() > tuning.workgroup_bytes {
            kernel.parts /= 2;
        }
        kernel
    }

    /// The rows that one workgroup takes.
    pub fn rows(&self) -> u32 {
        match (self.stage.has_pairs(), self.wide) {
            (false, _) => 1,
            (true, true) => 4 * self.parts,
            (true, false) => 8 * self.parts,
        }
    }

    /// An upper bound on the workgroup memory of a stage with pairs.
    pub fn workgroup_bytes(&self) -> u32 {
        let Variant { slice_entries, slots, .. } = self.variant;
        let queue = 16 * self.threads;
        let own = match self.stage {
            Stage::Within | Stage::Tally => 4 * slots * self.rows(),
            Stage::Nearest => 4 * slots * self.rows() + queue,
            _ => 16 * slots + queue,
        };
        16 * slice_entries * self.parts + own + 24 * self.rows() + 64
    }

    /// The whole WGSL module.
    pub fn source(&self) -> String {
        let Kernel { stage, wide, threads, parts, variant } = *self;
        let flags = [
            ("WIDE", wide),
            ("QUERIES", stage.has_queries()),
            ("SKIPS", stage.skips()),
            ("TRANSPOSED", stage == Stage::Within),
            ("HAS_TABLED", variant.has_tabled),
            ("HAS_DIRECT", variant.has_direct),
            ("EQUAL_BINS", variant.equal_bins),
        ];
        let sizes = [
            ("THREADS", threads),
            ("PARTS", parts),
            ("ROWS", self.rows()),
            ("SLICE_ENTRIES", variant.slice_entries),
            ("SLOTS", variant.slots),
        ];
        let mut text = records::wgsl();
        text.extend(flags.map(|(name, value)| format!("const {name} = {value};\n")));
        text.extend(sizes.map(|(name, value)| format!("const {name} = {value}u;\n")));
        text += shaders!("common");
        if stage.has_pairs() {
            text += shaders!("loss", "pairs");
            text += &resident_sums(variant.resident);
        }
        text + stage.text()
    }
}

/// The functions that add up a case's entries of the slice. They are written out, since compilers stop unrolling
/// loops at a few dozen steps.
fn resident_sums(resident: u32) -> String {
    let octets = resident.div_ceil(8);
    // An entry's number is far below 16 bits, so one operation finds the places of both that a word holds.
    let load = |octet: u32| {
        format!("    let octet{octet} = entries[other * {octets}u + {octet}u] * PARTS + (part | part << 16u);\n")
    };
    let loads: String = (0..octets).map(load).collect();
    let terms = |word: &str| -> String {
        let term = |column: u32| {
            let half = if column.is_multiple_of(2) { "& 0xffffu" } else { ">> 16u" };
            format!("\n        + slice[octet{}[{}] {half}]{word}", column / 8, column % 8 / 2)
        };
        (0..resident).map(term).collect()
    };
    format!(
        "fn resident_sums(other: u32, part: u32, start: vec4<u32>) -> vec4<u32> {{\n{loads}    return start{};\n}}\n\
         fn resident_sum(other: u32, part: u32, word: u32, start: u32) -> u32 {{\n{loads}    return start{};\n}}\n",
        terms(""),
        terms("[word]")
    )
}
