//! The stages, and the source text of each variant of them.

use super::records;
use crate::measure::Precision;

/// The most invocations in a workgroup, and so the most individuals in a batch.
pub const MAX_THREADS: u32 = 256;
/// The rows of a workgroup for a narrow measure. Cases are padded to a multiple of it.
pub const MAX_ROWS: u32 = 8;

/// One shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stage {
    Tabulate,
    Radii,
    Bounds,
    Counts,
    Tally,
    Nearest,
    Weigh,
    Means,
    Matrix,
}

macro_rules! shaders {
    ($($name:literal),*) => {
        concat!($(include_str!(concat!("../../../shaders/", $name, ".wgsl"))),*)
    };
}

impl Stage {
    /// Whether it visits pairs of cases.
    pub fn is_sweep(self) -> bool {
        !matches!(self, Stage::Tabulate | Stage::Counts | Stage::Means)
    }

    fn text(self) -> &'static str {
        match self {
            Stage::Tabulate => shaders!("loss", "tabulate"),
            Stage::Radii => shaders!("bins", "radii"),
            Stage::Bounds => shaders!("bins", "profile", "least", "bounds"),
            Stage::Counts => shaders!("ranks", "counts"),
            Stage::Tally => shaders!("bins", "profile", "ranks", "gather", "tally"),
            Stage::Nearest => shaders!("least", "nearest"),
            Stage::Weigh => shaders!("gather", "weigh"),
            Stage::Means => shaders!("means"),
            Stage::Matrix => shaders!("matrix"),
        }
    }
}

/// What a problem fixes in the sweeps at compile time. Sizes are rounded up, so that like problems share pipelines.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Variant {
    pub slice_entries: u32,
    pub bin_slots: u32,
    pub equal_bins: bool,
    /// Whether the tabled attributes take turns in workgroup memory.
    pub regroups: bool,
    pub has_direct: bool,
}

/// Everything that tells one pipeline from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Kernel {
    pub stage: Stage,
    wide: bool,
    threads: u32,
    variant: Variant,
}

impl Kernel {
    /// A stage, with only the settings that it depends on.
    pub fn new(stage: Stage, precision: Precision, threads: u32, variant: Variant) -> Kernel {
        let wide = precision == Precision::Wide;
        if stage.is_sweep() {
            return Kernel { stage, wide, threads, variant };
        }
        Kernel { stage, wide: wide && stage == Stage::Tabulate, threads: MAX_THREADS, variant: Variant::default() }
    }

    /// The rows that one workgroup takes.
    pub fn rows(&self) -> u32 {
        match (self.stage.is_sweep(), self.wide) {
            (false, _) => 1,
            (true, true) => MAX_ROWS / 2,
            (true, false) => MAX_ROWS,
        }
    }

    /// The whole WGSL module.
    pub fn source(&self) -> String {
        let Kernel { stage, wide, threads, variant } = *self;
        let Variant { slice_entries, bin_slots, equal_bins, regroups, has_direct } = variant;
        let settings = format!(
            "const WIDE = {wide};\nconst THREADS = {threads}u;\nconst ROWS = {}u;\n\
             const SLICE_ENTRIES = {slice_entries}u;\nconst BIN_SLOTS = {bin_slots}u;\nconst EQUAL_BINS = {equal_bins};\n\
             const REGROUPS = {regroups};\nconst HAS_DIRECT = {has_direct};\n",
            self.rows()
        );
        let sweep = if stage.is_sweep() { shaders!("loss", "sweep") } else { "" };
        [&records::wgsl(), &settings, shaders!("common"), sweep, stage.text()].concat()
    }
}
