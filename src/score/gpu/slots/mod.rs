//! A benchmark that needs no card: what each stage costs for a pair on a Radeon. `docs/gpu.md` has the command.
//!
//! Mesa compiles each shader for that card, and each block of machine code is weighted by how often a wave runs it.
//! Those frequencies, and the addresses that are read from workgroup memory, come from a run on software Vulkan.

mod probes;
mod radeon;

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use probes::{LOG_AT, LOG_ENTRIES, Probed, SITES};

use super::adapters::Found;
use super::bindings::Slot;
use super::buffers;
use super::device::Gpu;
use super::kernels::{Kernel, Stage, Tuning, Variant};
use super::layout::slots_for;
use super::queries::Shuffled;
use super::stream::{Budget, Stream};
use super::upload::Upload;
use crate::Progress;
use crate::cases::{Cases, ReadOptions, read_cases};
use crate::learn::{Space, first_generation, usual_levels};
use crate::measure::{FixedMeasure, Precision};
use crate::score::ErrorFunction::{self, PciLoo, Pii, Str, Width};
use crate::score::samples::Recipe;
use crate::score::{AdapterKind, Bins, Probes, Problem, Wanted};

/// The lanes of a wave, and the banks of workgroup memory, of a word each.
const WAVE: u32 = 64;
const BANKS: u32 = 32;
/// `counts` does its work once for a whole generation.
const POPULATION: f64 = 128.0;
const NEAREST: usize = 10;
const QUERIES: usize = 512;
/// The size of `totals`, with the counts and the log.
const WORDS: usize = LOG_AT + 1 + 3 * LOG_ENTRIES;

/// What a stage costs.
#[derive(Clone, Copy)]
struct Cost {
    slots: f64,
    /// The slots of full multiplies.
    multiplying: f64,
    /// Of workgroup memory, as they are and without conflicts, in the workgroup that was watched.
    cycles: [f64; 2],
}

/// The cycles of the logged reads: each is its site and lane, its turn, and the address of its first word.
fn cycles(log: &[u32]) -> [f64; 2] {
    let mut together: HashMap<[u32; 3], BTreeSet<u32>> = HashMap::new();
    for &[key, turn, address] in log.as_chunks().0 {
        let lanes = if probes::is_vector(key) { BANKS / 4 } else { BANKS };
        together.entry([key >> 8, turn, key % 256 / lanes]).or_default().insert(address);
    }
    let worst_bank = |addresses: &BTreeSet<u32>| {
        (0..BANKS).map(|bank| addresses.iter().filter(|&address| address % BANKS == bank).count()).fold(0, usize::max)
    };
    [together.values().map(worst_bank).sum::<usize>() as f64, together.len() as f64]
}

/// Software Vulkan, with the sizes that a card would take.
fn open() -> Arc<Gpu> {
    let software = Found::all().into_iter().find(|found| found.about.kind == AdapterKind::Software);
    let mut gpu = Gpu::open(&software.expect("software Vulkan")).unwrap();
    gpu.tuning = Tuning { workgroup_bytes: 48 << 10, laps: u32::MAX.into(), ..gpu.tuning };
    Arc::new(gpu)
}

/// Gives every stage a pipeline that software can run. Only `stage` counts and logs.
fn prepare(upload: &mut Upload, stage: Stage) -> Probed {
    let gpu = &upload.gpu;
    let kernel = |stage: Stage| {
        let usual = upload.layout.variant;
        let slots = if stage == Stage::Nearest { slots_for(NEAREST + 1) } else { usual.slots };
        Kernel::new(stage, Precision::Narrow, gpu.tuning, Variant { slots, ..usual })
    };
    for each in [Stage::Radii, Stage::Bounds, Stage::Counts, Stage::Within, Stage::Ties, Stage::Nearest] {
        let source = Probed::new(kernel(each).source()).counting(each == stage);
        gpu.pipelines.lock().unwrap().insert(kernel(each), gpu.compile(source));
    }
    upload.buffers.reserve(gpu, Slot::Tables, 1 << 23);
    upload.buffers.write(gpu, Slot::Totals, &vec![0; WORDS]);
    upload.budget = Budget(1 << 40);
    Probed::new(kernel(stage).source())
}

/// What the probes found in work that stands for so many pairs.
fn cost(upload: &mut Upload, probed: &Probed, pairs: f64) -> Cost {
    let results = buffers::create(&upload.gpu, WORDS, wgpu::BufferUsages::MAP_READ);
    let progress = Progress::default();
    let mut stream = Stream::new(&upload.gpu, &mut upload.buffers, &mut upload.budget, &progress);
    stream.save(&[(Slot::Totals, WORDS)], &results, 0).unwrap();
    let totals = stream.finish(&results, 0).unwrap();

    let (counts, _) = totals[LOG_AT - 4 * SITES..LOG_AT].as_chunks::<4>();
    let share = |site: usize| counts[site].map(f64::from).iter().sum::<f64>() * f64::from(WAVE) / pairs;
    let instructions = radeon::instructions(&probed.marked());
    let slots = |only_multiplies: bool| {
        let counted = instructions.iter().filter(|each| each.is_multiply || !only_multiplies);
        counted.map(|each| each.slots * share(each.site)).sum()
    };
    let log = &totals[LOG_AT + 1..][..3 * LOG_ENTRIES.min(totals[LOG_AT] as usize)];
    Cost { slots: slots(false), multiplying: slots(true), cycles: cycles(log) }
}

/// Each stage's cost, for one measure of a first generation.
fn costs(gpu: &Arc<Gpu>, cases: &Cases) -> [Cost; 6] {
    let labels = cases.target.numeric_labels().unwrap();
    let space = Space::new(&cases.attributes, labels, usual_levels(&cases.attributes), None);
    let measure = first_generation(&space, 2, 1).remove(1);
    let problem = Problem::new(&cases.attributes, cases.labels().unwrap(), Bins::default(), Some(&measure));
    let measures: [FixedMeasure; 1] = [measure.quantise(&problem.cases).unwrap()];
    let size = problem.size() as u32;
    let progress = &Progress::default();

    let mut upload = Upload::new(gpu, &problem, &problem.ranks.labels).unwrap();
    let mut of_error = |stage: Stage, error: ErrorFunction, rows: u32, measures_served: f64| {
        let probed = prepare(&mut upload, stage);
        upload.totals(&measures, Wanted::of(&[error]), gpu.tuning, rows, progress).unwrap();
        cost(&mut upload, &probed, f64::from(rows) * f64::from(size) * measures_served)
    };
    let mut shuffled = Shuffled::new(gpu, &problem).unwrap();
    let probed = prepare(&mut shuffled.upload, Stage::Nearest);
    let queries = Probes::of_cases(&problem, &measures[0], (0..QUERIES).map(|query| query * problem.size() / QUERIES));
    shuffled.nearest(&measures[0], &queries, NEAREST, progress).unwrap();
    [
        of_error(Stage::Radii, Str, size, 1.0),
        of_error(Stage::Bounds, Width, size, 1.0),
        // Every row of `counts` costs the same.
        of_error(Stage::Counts, PciLoo, 64, POPULATION),
        of_error(Stage::Within, Pii, size, 1.0),
        of_error(Stage::Ties, Pii, size, 1.0),
        cost(&mut shuffled.upload, &probed, QUERIES as f64 * f64::from(size)),
    ]
}

#[test]
#[ignore = "a benchmark, which takes minutes"]
fn slots_for_each_pair() {
    let abalone = concat!(env!("CARGO_MANIFEST_DIR"), "/data/abalone.csv");
    let sets = [
        ("abalone", read_cases(abalone, &ReadOptions::default()).unwrap().cases),
        ("4,000 synthetic", Recipe::continuous(4000, 8).labelled(1)),
        ("30,000 synthetic", Recipe::continuous(30_000, 8).labelled(1)),
    ];
    let names = ["cases", "`radii`", "`bounds`", "`counts`", "`within`", "`ties`", "`pci-loo`", "`pii`", "`nearest`"];
    println!("\n| {} |\n|{}", names.join(" | "), " --- |".repeat(names.len()));
    let gpu = open();
    for (name, cases) in sets {
        let [radii, bounds, counts, within, ties, nearest] = costs(&gpu, &cases);
        let stages = [radii, bounds, counts, within, ties].map(|stage| vec![stage]);
        let jobs = [vec![radii, bounds, counts], vec![radii, within, ties], vec![nearest]];
        let cells = stages.iter().chain(&jobs).map(|costs| {
            let sum = |of: fn(&Cost) -> f64| costs.iter().map(of).sum::<f64>();
            let conflicts = sum(|cost| cost.cycles[0]) / sum(|cost| cost.cycles[1]);
            let slots = format!("{:.1}", sum(|cost| cost.slots));
            if conflicts.is_nan() { slots } else { format!("{slots} / {conflicts:.2}") }
        });
        println!("| {name} | {} |", cells.collect::<Vec<_>>().join(" | "));
        let multiplying = jobs.iter().map(|job| job.iter().map(|cost| cost.multiplying).sum()).fold(0.0, f64::max);
        eprintln!("{name}: full multiplies take at most {multiplying:.2} of those slots");
    }
}
