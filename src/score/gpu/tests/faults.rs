use std::sync::Arc;

use super::{Gpu, Trial, adapter, coarse, own_gpu, shared_gpu};
use crate::measure::{FixedMeasure, Form};
use crate::score::ErrorFunction::{PciLoo, Str};
use crate::score::gpu::kernels::{Kernel, Stage, Tuning};
use crate::score::gpu::records::SUMS_AT;
use crate::score::gpu::stream::Budget;
use crate::score::samples::Recipe;
use crate::score::{AdapterKind, Backend, BackendChoice, Bins, Neighbour, Probes, Reach, Scorer, Summary, Wanted};
use crate::{Error, Progress, Result};

fn message(outcome: Result<Vec<Summary>>) -> String {
    match outcome {
        Err(Error::Gpu(message)) => message.to_string(),
        other => panic!("expected a GPU fault, not {other:?}"),
    }
}

/// Replaces the compiled kernels of a stage with an edited source.
fn sabotage(gpu: &Gpu, stage: Stage, edit: impl Fn(&Kernel) -> String) {
    let mut pipelines = gpu.pipelines.lock().unwrap();
    for (kernel, pipeline) in pipelines.iter_mut().filter(|(kernel, _)| kernel.stage == stage) {
        assert_ne!(edit(kernel), kernel.source());
        *pipeline = gpu.compile(edit(kernel));
    }
}

/// Scores, breaks the device, and scores again: `auto` must carry on, and `gpu` must stop.
fn check_fault(expected: &str, inject: impl Fn(&Gpu)) {
    let Some(gpu) = own_gpu() else { return };
    let (trial, wanted) = (Trial::new(coarse(140, 2), Bins::default(), 1, 1), Wanted::of(&[PciLoo]));
    let [auto, forced] = [BackendChoice::Auto, BackendChoice::Gpu].map(|choice| Backend::new(choice, None));
    let mut scorers = [&auto, &forced]
        .map(|backend| backend.supervise(Ok(Box::new(trial.scorer(&gpu))), Arc::clone(&trial.problem), 2).unwrap());
    for scorer in &mut scorers {
        assert_eq!(trial.try_on(&mut **scorer, wanted).unwrap(), trial.on_cpu(wanted));
    }
    assert!(auto.used_gpu() && auto.take_notes().is_empty());

    inject(&gpu);
    assert_eq!(trial.try_on(&mut *scorers[0], wanted).unwrap(), trial.on_cpu(wanted));
    let notes = auto.take_notes();
    assert!(notes.len() == 1 && notes[0].contains(expected) && notes[0].contains("CPU took over"), "{notes:?}");
    assert!(auto.plan(&trial.problem, wanted, usize::MAX).unwrap().reason.contains("failed earlier"));
    let refusal = message(trial.try_on(&mut *scorers[1], wanted));
    assert!(refusal.contains(expected) && refusal.contains("`backend: auto`"), "{refusal}");
}

#[test]
fn a_lost_device_is_survived_or_reported() {
    check_fault("was lost", |gpu| gpu.device.destroy());
}

#[test]
fn running_out_of_memory_is_survived_or_reported() {
    check_fault("out of memory", |gpu| gpu.fault.report(wgpu::Error::OutOfMemory { source: "injected".into() }));
}

#[test]
fn one_workgroup_that_never_finishes_is_detected() {
    let start = "    locate(id, thread);";
    let skip = |kernel: &Kernel| kernel.source().replace(start, &format!("if id.y == 1u {{ return; }}{start}"));
    check_fault("did not finish", |gpu| sabotage(gpu, Stage::Bounds, skip));
}

#[test]
fn a_loop_that_ends_early_is_detected() {
    let one_lap = |kernel: &Kernel| kernel.source().replace("lap < job.two", "lap < 1u");
    check_fault("loop short", |gpu| sabotage(gpu, Stage::Counts, one_lap));
}

#[test]
fn a_driver_that_rations_iterations_never_gives_a_wrong_result() {
    let Some(gpu) = shared_gpu() else { return };
    let (mut trial, wanted) = (Trial::new(coarse(8, 1), Bins::default(), 1, 2), Wanted::of(&[Str]));
    let expected = trial.on_cpu(wanted);
    // More flat ramps than old lavapipe has iterations, before those that matter.
    let Form::Difference(difference) = &mut trial.measures[0].locals[0].form else { unreachable!() };
    let flat = crate::measure::Ramp { slope: 0, ..difference.above[0] };
    difference.above.splice(0..0, vec![flat; 70_000]);
    match trial.try_on(&mut trial.scorer(&gpu), wanted) {
        Ok(summaries) => assert_eq!(summaries, expected),
        refused => assert!(message(refused).contains("loop short")),
    }
}

#[test]
fn long_rows_of_costly_pairs_stay_within_a_drivers_ration() {
    let Some(gpu) = shared_gpu() else { return };
    let trial = Trial::new(Recipe::continuous(33_000, 40), Bins::default(), 1, 2);
    let first_rows = |tuning: Tuning| {
        let scorer = trial.scorer_with(&gpu, Budget(1 << 40));
        scorer.with_sorted(|upload| {
            upload.totals(&trial.measures, Wanted::of(&[PciLoo]), tuning, 8, &Progress::default())
        })
    };
    let in_spans = first_rows(gpu.tuning).unwrap();
    match first_rows(Tuning { laps: u64::from(u32::MAX), ..gpu.tuning }) {
        Ok(at_once) => assert_eq!(at_once[0][SUMS_AT as usize..], in_spans[0][SUMS_AT as usize..]),
        Err(refusal) => assert!(refusal.to_string().contains("loop short")),
    }
}

/// Runs a call of many submissions, and interferes once the first has finished.
fn interrupt(gpu: &Arc<Gpu>, interfere: impl FnOnce(&Progress) + Send) -> Result<Vec<Summary>> {
    let trial = Trial::new(coarse(100_000, 1), Bins::default(), 64, 3);
    let (mut scorer, progress) = (trial.scorer_with(gpu, Budget(1 << 22)), Progress::default());
    scorer.tuning = Some(gpu.tuning);
    std::thread::scope(|scope| {
        let call = scope.spawn(|| scorer.summarise(&trial.measures, Wanted::of(&[PciLoo]), &progress));
        while progress.done() == 0 && !call.is_finished() {
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        interfere(&progress);
        call.join().unwrap()
    })
}

#[test]
fn a_call_can_be_stopped_or_lose_its_device_midway() {
    let Some(gpu) = own_gpu() else { return };
    assert!(matches!(interrupt(&gpu, Progress::stop), Err(Error::Stopped)));
    assert!(message(interrupt(&gpu, |_| gpu.device.destroy())).contains("was lost"));
}

#[test]
fn a_measure_for_other_cases_is_refused() {
    let Some(gpu) = shared_gpu() else { return };
    let trial = Trial::new(coarse(10, 2), Bins::default(), 1, 4);
    for recipe in [coarse(200, 2), coarse(10, 3)] {
        let foreign = Trial::new(recipe, Bins::default(), 1, 4);
        assert!(matches!(foreign.try_on(&mut trial.scorer(&gpu), Wanted::all()), Err(Error::Input(_))));
    }
}

#[test]
fn auto_gives_up_a_gpu_that_is_slower_than_the_cpu() {
    struct Slow(crate::score::CpuScorer);
    impl Scorer for Slow {
        fn summarise(&mut self, measures: &[FixedMeasure], wanted: Wanted, _: &Progress) -> Result<Vec<Summary>> {
            std::thread::sleep(std::time::Duration::from_secs(1));
            self.0.summarise(measures, wanted, &Progress::default())
        }

        fn similarities(
            &mut self,
            measure: &FixedMeasure,
            rows: std::ops::Range<usize>,
            out: &mut [u16],
        ) -> Result<()> {
            self.0.similarities(measure, rows, out)
        }

        fn nearest(
            &self,
            measure: &Arc<FixedMeasure>,
            queries: &Probes,
            reach: Reach,
            progress: &Progress,
        ) -> Result<Vec<Vec<Neighbour>>> {
            self.0.nearest(measure, queries, reach, progress)
        }

        fn credible_sets(
            &self,
            measure: &Arc<FixedMeasure>,
            radii: &[u32],
            queries: &Probes,
            progress: &Progress,
        ) -> Result<Vec<[i64; 2]>> {
            self.0.credible_sets(measure, radii, queries, progress)
        }

        fn tallies(&self, measure: &FixedMeasure, queries: &Probes, progress: &Progress) -> Result<Vec<Vec<u32>>> {
            self.0.tallies(measure, queries, progress)
        }
    }
    let (trial, auto) = (Trial::new(coarse(10, 2), Bins::default(), 2, 5), Backend::default());
    let slow = Box::new(Slow(crate::score::CpuScorer::new(Arc::clone(&trial.problem))));
    let mut scorer = auto.supervise(Ok(slow), Arc::clone(&trial.problem), 100).unwrap();
    for _ in 0..4 {
        assert_eq!(trial.try_on(&mut *scorer, Wanted::all()).unwrap(), trial.on_cpu(Wanted::all()));
    }
    assert!(auto.take_notes()[0].contains("slower"));
}

#[test]
fn gpu_takes_any_adapter_and_auto_no_software_one() {
    let Some(found) = adapter() else { return };
    let (trial, wanted) = (Trial::new(coarse(2000, 1), Bins::default(), 1, 6), Wanted::of(&[Str]));
    let plan = |choice, name: Option<String>, evaluations| {
        Backend::new(choice, name).plan(&trial.problem, wanted, evaluations).map(|plan| plan.backend)
    };
    assert_eq!(plan(BackendChoice::Auto, None, 1).unwrap(), BackendChoice::Cpu);
    if found.about.kind == AdapterKind::Software {
        assert_eq!(plan(BackendChoice::Auto, None, usize::MAX).unwrap(), BackendChoice::Cpu);
    }
    assert!(plan(BackendChoice::Gpu, Some("no such card".into()), 1).unwrap_err().to_string().contains("no such card"));

    let backend = Backend::new(BackendChoice::Gpu, Some(found.about.name.to_uppercase()));
    let mut scorer = backend.scorer(Arc::clone(&trial.problem), wanted, 1).unwrap();
    assert!(!backend.used_gpu());
    assert_eq!(trial.try_on(&mut *scorer, wanted).unwrap(), trial.on_cpu(wanted));
    assert!(backend.used_gpu());
}
