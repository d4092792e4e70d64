//! Probes in a shader's text: one at the start of each loop's body, and of the functions that only some waves run.

use regex::{Captures, Regex};

/// The functions that get a probe. Those of the loops are numbered after them.
const FUNCTIONS: [&str; 4] = ["main", "set_window", "screen", "examine_queued"];
pub const FIRST_LOOP: usize = FUNCTIONS.len();
/// A loop of four steps is written out by the compiler, and a probe would only disturb it.
const UNROLLED: &str = "for (var step = 0u;";
pub const SITES: usize = 64;
/// The word of `rows` that the first probe's marker is stored in.
pub const MARKER_AT: usize = 900;
/// In `totals`, the number of logged reads. The counts are before it, and the reads after it.
pub const LOG_AT: usize = 4096;
pub const LOG_ENTRIES: usize = 1 << 22;
/// Reads of a whole vector are numbered from this.
const FIRST_VECTOR_READ: u32 = 32;

/// Whether a logged read was of four words.
pub fn is_vector(key: u32) -> bool {
    key >> 26 >= FIRST_VECTOR_READ
}

/// A source with a call of `probe` at each site.
pub struct Probed(String);

impl Probed {
    pub fn new(source: String) -> Probed {
        let mut next_loop = FIRST_LOOP..SITES;
        let starts = Regex::new(r"(?m)^(?:fn (\w+)\(| +(?:for|while) ).*\{$").unwrap();
        let probed = starts.replace_all(&source, |found: &Captures| {
            let line = &found[0];
            let site = match found.get(1) {
                Some(name) => FUNCTIONS.iter().position(|&function| function == name.as_str()),
                None if line.contains(UNROLLED) => None,
                None => Some(next_loop.next().expect("there are enough sites")),
            };
            // `enqueue` is called four times between two barriers, and a wave waits for its slowest lane each time.
            let copy = if line.contains("*at < QUEUE") { "tag / 32u % 4u" } else { "0u" };
            site.map_or(line.into(), |site| format!("{line} probe({site}u, {copy});"))
        });
        Probed(probed.into_owned())
    }

    /// Each probe is a store that stands out in the machine code.
    pub fn marked(&self) -> String {
        format!("{}fn probe(site: u32, copy: u32) {{ rows[{MARKER_AT}u + site] = 0u; }}", self.0)
    }

    /// If they are on, each probe counts the waves that pass it, and one workgroup logs what it reads from the large arrays. The
    /// slice moves to a buffer, since software has too little workgroup memory for it.
    pub fn counting(&self, is_on: bool) -> String {
        let mut words = 0..FIRST_VECTOR_READ;
        let mut vectors = FIRST_VECTOR_READ..2 * FIRST_VECTOR_READ;
        let slice_read = Regex::new(r"\+ slice\[(octet.*u)\](\[word\])?").unwrap();
        let source = slice_read.replace_all(&self.0, |found: &Captures| match found.get(2) {
            Some(_) => format!("+ slice_word({}u, {}, word)", words.next().unwrap(), &found[1]),
            None => format!("+ slice_vector({}u, {})", vectors.next().unwrap(), &found[1]),
        });
        let count_read = Regex::new(r"nearer\[(at\.\w)\]").unwrap();
        let source = count_read.replace_all(&source, |found: &Captures| {
            format!("nearer[logged({}u, {})]", words.next().unwrap(), &found[1])
        });
        let slice_write = Regex::new(r"slice\[(.*)\] = (.*);").unwrap();
        let source = slice_write.replace(&source, "set_slice($1, $2);");
        let source = source
            .replace("workgroupBarrier();", "next_epoch();")
            .replace("    let count = workgroupUniformLoad", "    next_epoch(); let count = workgroupUniformLoad")
            .replace("probe(0u, 0u);", "start_probes(id, thread); probe(0u, 0u);");
        let constants = format!(
            "const PROBES_ARE_ON = {is_on}; const SITES = {SITES}u; const LOG_AT = {LOG_AT}u; const LOG_ENTRIES = {LOG_ENTRIES}u;"
        );
        format!("{source}{constants}{}", include_str!("probes.wgsl"))
    }
}
