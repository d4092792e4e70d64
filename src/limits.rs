//! The largest inputs that are accepted. Anything larger is refused as soon as it is seen.

/// Cases in one file. Queries are streamed, so there may be any number of them.
pub const MAX_CASES: usize = 5_000_000;

/// Attributes of a case.
pub const MAX_ATTRIBUTES: usize = 5_000;

/// Columns of a file, whether or not they are used.
pub const MAX_COLUMNS: usize = 20_000;

/// Cells in a file of cases: rows times columns.
pub const MAX_CELLS: usize = 100_000_000;

/// Bytes in one line, or in one row whose quoted cells span several lines.
pub const MAX_LINE_BYTES: usize = 1 << 20;

/// Lines in a file of cases, empty or not.
pub const MAX_LINES: usize = 20_000_000;

/// Bytes in a file of cases, packed or unpacked, and in a file of queries that must be read whole.
pub const MAX_TEXT_BYTES: usize = 1 << 30;

/// Bytes of queries that are read at a time.
pub const BATCH_BYTES: usize = 16 << 20;

/// Levels of objects and lists in a nested case. Each distinct path counts as an attribute, and each value as a cell.
pub const MAX_NESTING: usize = 32;

/// Bytes in a path from the root of a nested case.
pub const MAX_PATH_BYTES: usize = 1_000;

/// Symbols that a measure's table lists; it is held in full.
pub const MAX_TABLE_SYMBOLS: usize = 4096;

/// Points of a measure's function; each costs time for every pair of cases.
pub const MAX_POINTS: usize = 10_000;

/// Bins of a profile.
pub const MAX_BINS: usize = 256;

/// Distinct labels under a solution similarity.
pub const MAX_SOLUTIONS: usize = 256;

/// Bytes of a file with a solution similarity.
pub const MAX_SOLUTION_BYTES: u64 = 64 << 20;

/// Agents of a committee.
pub const MAX_LEARNED_CLASSES: usize = 256;
pub const MAX_AGENTS: usize = 100;

/// Cases of an anti-unification's shortlist; ranking it takes the square of this many bits on each thread.
pub const MAX_SHORTLIST: usize = 20_000;

/// Offspring in a generation, and measures in a file.
pub const MAX_POPULATION: usize = 100_000;

/// Cases of a similarity matrix that is written: 100,000 of them make 80 GB.
pub const MAX_WRITTEN_MATRIX: usize = 100_000;

/// Cases of a similarity matrix that is read, and so held in memory.
pub const MAX_SUPPLIED_MATRIX: usize = 20_000;

/// Bytes of a model, a checkpoint or a file of measures.
pub const MAX_JSON_BYTES: u64 = 4 << 30;

/// Trainings of one method in an evaluation, and of all methods in a study.
pub const MAX_TRAININGS: usize = 1_000_000;

/// Answers of one method in an evaluation, over all its repeats.
pub const MAX_ANSWERS: usize = 20_000_000;

/// Runs of a study: data sets and sizes, times methods and baselines, times seeds.
pub const MAX_RUNS: usize = 100_000;

/// Methods of a study, once its lists are multiplied out.
pub const MAX_STUDY_METHODS: usize = 1_000;

/// Bytes of a study file.
pub const MAX_STUDY_BYTES: u64 = 1 << 20;
