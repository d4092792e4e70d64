//! The shaders against the other backends, under faults, and on paper.

mod agreement;
mod faults;
mod on_paper;

use std::io::Write;
use std::sync::{Arc, LazyLock};

use super::adapters::Found;
use super::device::Gpu;
use super::scorer::GpuScorer;
use super::stream::Budget;
use super::upload::Upload;
use crate::Progress;
use crate::cases::{Labels, Table};
use crate::measure::FixedMeasure;
use crate::score::samples::{Recipe, varied_measures};
use crate::score::{Bins, CpuScorer, Problem, Scorer, Summary, Wanted};

static ADAPTER: LazyLock<Option<Found>> = LazyLock::new(|| Found::all().into_iter().next());

/// The best adapter, or else a line that the test harness cannot hide.
fn adapter() -> Option<&'static Found> {
    if ADAPTER.is_none() {
        let test = std::thread::current().name().unwrap_or("a test").to_string();
        let is_required = std::env::var("CASEBOUND_REQUIRE_GPU").is_ok_and(|value| value == "1");
        assert!(!is_required, "CASEBOUND_REQUIRE_GPU is 1, but there is no adapter");
        writeln!(std::io::stderr(), "SKIPPED {test}: no GPU driver was found, so no shader was run").unwrap();
    }
    ADAPTER.as_ref()
}

/// A device for one test to break.
fn own_gpu() -> Option<Arc<Gpu>> {
    adapter().map(|adapter| Arc::new(Gpu::open(adapter).unwrap()))
}

/// A device that the tests share, with its pipelines, from their threads.
fn shared_gpu() -> Option<Arc<Gpu>> {
    static SHARED: LazyLock<Option<Arc<Gpu>>> = LazyLock::new(own_gpu);
    adapter().and_then(|_| SHARED.clone())
}

/// Cases and measures to score.
struct Trial {
    problem: Arc<Problem>,
    measures: Vec<FixedMeasure>,
}

impl Trial {
    fn new(recipe: Recipe, bins: Bins, measures: usize, seed: u64) -> Trial {
        let (cases, labels) = recipe.cases(seed);
        Trial::on(&cases, &labels, bins, measures, seed)
    }

    fn on(cases: &Table, labels: &[f64], bins: Bins, measures: usize, seed: u64) -> Trial {
        let problem = Arc::new(Problem::new(cases, Labels::new("label", labels).unwrap(), bins, None));
        Trial { measures: problem.quantise(&varied_measures(cases, measures, seed)).unwrap(), problem }
    }

    fn scorer(&self, gpu: &Arc<Gpu>) -> GpuScorer {
        GpuScorer::new(Arc::clone(gpu), Arc::clone(&self.problem), self.measures.len()).unwrap()
    }

    /// A scorer that has uploaded its cases, and starts from this budget.
    fn scorer_with(&self, gpu: &Arc<Gpu>, budget: Budget) -> GpuScorer {
        let scorer = self.scorer(gpu);
        let set = |upload: &mut Upload| {
            upload.budget = budget;
            Ok(())
        };
        scorer.with_sorted(set).unwrap();
        scorer
    }

    fn try_on(&self, scorer: &mut dyn Scorer, wanted: Wanted) -> crate::Result<Vec<Summary>> {
        scorer.summarise(&self.measures, wanted, &Progress::default())
    }

    fn on_cpu(&self, wanted: Wanted) -> Vec<Summary> {
        self.try_on(&mut CpuScorer::new(Arc::clone(&self.problem)), wanted).unwrap()
    }
}

/// Attributes of few levels, as a learned measure has.
fn coarse(cases: usize, numeric: usize) -> Recipe {
    Recipe { numbers: 40, ..Recipe::continuous(cases, numeric) }
}
