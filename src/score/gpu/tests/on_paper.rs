//! What needs no driver: the shaders' validity, and the arithmetic of memory, schedules and tuning.

use std::collections::BTreeMap;
use std::time::Duration;

use wgpu::naga;

use super::{Trial, coarse};
use crate::measure::{FixedMeasure, Form, Precision, SymbolTable};
use crate::score::gpu::bindings::Slot;
use crate::score::gpu::encode;
use crate::score::gpu::kernels::{Kernel, MAX_KEPT, MAX_PARTS, MAX_THREADS, Stage, Tuning, Variant};
use crate::score::gpu::layout::{BATCH_WORDS, Codes, DeviceLayout, MAX_CASES};
use crate::score::gpu::schedule::Schedule;
use crate::score::gpu::stream::Budget;
use crate::score::gpu::tuning;
use crate::score::{Bins, Wanted};

const LIMITS: wgpu::Limits = wgpu::Limits::defaults();

const USUAL: Tuning = Tuning {
    threads: MAX_THREADS,
    parts: MAX_PARTS,
    workgroup_bytes: LIMITS.max_compute_workgroup_storage_size,
    laps: 48_000,
};

fn layout(cases: usize, attributes: usize, levels: usize, bins: usize) -> DeviceLayout {
    let bins = if bins == 2 { Bins::with_edges(&[0.3]) } else { Bins::equal(bins) }.unwrap();
    DeviceLayout::new(cases, &vec![Codes { levels, has_missing: true }; attributes], &bins, USUAL.workgroup_bytes)
}

#[test]
fn every_shader_is_valid_within_the_default_limits() {
    use Stage::*;
    let layouts = [layout(9, 2, 9, 1), layout(9, 70, 6, 16), layout(9, 70, 63, 256), layout(9, 2, 1000, 2)];
    let stages = [
        Tabulate, Radii, Bounds, Counts, Within, Ties, Squares, Best, Weigh, Means, Matrix, Sets, Nearest, Tally, Lists,
    ];
    for stage in stages {
        for (layout, precision) in layouts.iter().flat_map(|each| [(each, Precision::Narrow), (each, Precision::Wide)])
        {
            let slots = if stage == Nearest { MAX_KEPT as u32 } else { layout.variant.slots };
            let kernel = Kernel::new(stage, precision, USUAL, Variant { slots, ..layout.variant });
            let source = kernel.source();
            let module = naga::front::wgsl::parse_str(&source);
            let module = module.unwrap_or_else(|error| panic!("{stage:?}: {}", error.emit_to_string(&source)));
            let mut validator = naga::valid::Validator::new(Default::default(), naga::valid::Capabilities::empty());
            validator.validate(&module).unwrap_or_else(|error| panic!("{stage:?}: {}", error.emit_to_string(&source)));

            let globals = || module.global_variables.iter().map(|(_, global)| global);
            let shared = globals().filter(|global| global.space == naga::AddressSpace::WorkGroup);
            let bytes = shared.map(|global| module.types[global.ty].inner.size(module.to_ctx()).next_multiple_of(16));
            let bytes: u32 = bytes.sum();
            assert!(
                bytes <= USUAL.workgroup_bytes && (!stage.has_pairs() || bytes <= kernel.workgroup_bytes()),
                "{kernel:?}"
            );
            let bound = globals().filter_map(|global| Some((global.binding?.binding, global.name.clone()?)));
            let slots = Slot::ALL.map(|slot| (slot as u32, format!("{slot:?}").to_lowercase()));
            assert_eq!(bound.collect::<BTreeMap<_, _>>(), slots.into());
        }
    }
}

#[test]
fn a_million_cases_of_60_attributes_fit_a_gigabyte_and_the_default_bindings() {
    let recipe = crate::score::samples::Recipe::continuous(1_000_000, 1);
    let trial = Trial::new(recipe, Bins::equal(256).unwrap(), 0, 1);
    let layout = layout(1_000_000, 60, 255, 256);
    layout.check(LIMITS.max_storage_buffer_binding_size).unwrap();
    let words = [
        layout.code_words(),
        layout.padded() * layout.entry_words(),
        encode::labels(&trial.problem.ranks.labels, &trial.problem, &layout).len(),
        encode::facts(&trial.problem, &layout).1.len(),
        BATCH_WORDS,
        layout.max_batch() * layout.table_words,
        layout.row_words(MAX_THREADS as usize),
        MAX_THREADS as usize * encode::total_words(&trial.problem),
    ];
    assert!(words.iter().all(|&words| 4 * words as u64 <= LIMITS.max_storage_buffer_binding_size));
    // That leaves room in a gigabyte for the staging buffers of the uploads.
    assert!(4 * words.iter().sum::<usize>() < 300_000_000, "{words:?}");
}

#[test]
fn what_does_not_fit_is_refused_with_its_size() {
    let binding = LIMITS.max_storage_buffer_binding_size;
    assert!(layout(1_000_000, 60, 1_000_000, 15).check(binding).unwrap_err().to_string().contains("229 MiB"));
    assert!(layout(MAX_CASES + 1, 1, 9, 15).check(binding).unwrap_err().to_string().contains("at most"));

    let mut trial = Trial::new(coarse(9, 1), Bins::default(), 1, 1);
    let layout = DeviceLayout::of(&trial.problem, USUAL.workgroup_bytes);
    let classes = vec![0; layout.columns[0].missing_code as usize];
    trial.measures[0].locals[0].form = Form::Table(SymbolTable { classes, size: 6000, losses: vec![0; 36_000_000] });
    assert!(encode::checked_size(&trial.measures[0], &layout, binding).unwrap_err().to_string().contains("138 MiB"));
}

#[test]
fn every_dispatch_of_a_large_job_is_short() {
    let trial = Trial::new(coarse(9, 60), Bins::default(), 1, 1);
    for (cases, individuals, budget) in [(300_000, 1, 1 << 40), (2_000, 256, 1 << 30), (100_001, 64, 1 << 36)] {
        let (layout, batch) = (layout(cases, 60, 63, 15), vec![&trial.measures[0]; individuals]);
        let mut schedule = Schedule::new(&layout, &batch, Wanted::all(), USUAL, cases as u32);
        let mut pairs = 0;
        for dispatch in std::iter::from_fn(|| schedule.next_band(Budget(budget))).flatten() {
            assert!(dispatch.cost <= budget, "{dispatch:?}");
            assert!(dispatch.workgroups.iter().all(|count| (1..=65_535).contains(count)));
            let quads_each =
                (dispatch.job.end_case - dispatch.job.first_case).div_ceil(4 * USUAL.threads / USUAL.parts);
            assert!(quads_each * 36 * (layout.columns.len() - layout.resident) as u32 <= 65_535);
            pairs += dispatch.pairs;
        }
        let all = (cases * cases * individuals) as u64;
        assert!(pairs <= all && pairs > all - all / 1000);
    }
}

#[test]
fn one_dear_measure_does_not_make_its_whole_batch_look_dear() {
    let mut trial = Trial::new(crate::score::samples::Recipe::continuous(300, 1), Bins::default(), 2, 1);
    let Form::Difference(difference) = &mut trial.measures[1].locals[0].form else { unreachable!() };
    difference.above = vec![difference.above[0]; 400];
    let layout = DeviceLayout::of(&trial.problem, USUAL.workgroup_bytes);
    let [cheap, dear] =
        [0, 1].map(|index| FixedMeasure { precision: Precision::Narrow, ..trial.measures[index].clone() });
    let cost = |batch: &[&FixedMeasure]| Schedule::new(&layout, batch, Wanted::all(), USUAL, 300).row_cost();
    assert_eq!(cost(&[vec![&cheap; 23], vec![&dear]].concat()), 23 * cost(&[&cheap]) + cost(&[&dear]));
}

#[test]
fn the_budget_settles_at_short_submissions_on_fast_and_slow_devices() {
    for pace in [1e9, 1e11, 1e13] {
        let latency = |budget: Budget| Duration::from_secs_f64(1e-4 + 2.0 * budget.0 as f64 / pace);
        let settled = (0..20).fold(Budget::FIRST, |budget, _| budget.after(budget.0, latency(budget)));
        assert!((20..=50).contains(&latency(settled).as_millis()), "{pace}");
        assert_eq!(settled.after(10, Duration::from_millis(1)), settled);
    }
}

#[test]
fn tuning_finds_the_fastest_sizes_unless_the_job_is_short() {
    let time = |tuning: Tuning| Ok(Duration::from_micros(u64::from(tuning.threads + tuning.parts)));
    assert_eq!(tuning::fastest(USUAL, 1e6, time).unwrap(), Tuning { threads: 128, parts: 4, ..USUAL });
    assert_eq!(tuning::fastest(USUAL, 10.0, time).unwrap(), USUAL);
}
