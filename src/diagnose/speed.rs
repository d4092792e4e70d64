//! The throughput of whole generations: making offspring, their integer form, scoring, and any transfers.

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::Serialize;

use super::usual_space;
use crate::cases::Cases;
use crate::learn::{Breeding, Generation, Population, Space};
use crate::score::{Backend, BackendChoice, Bins, ErrorFunction, Problem, Wanted};
use crate::{Progress, Result};

/// The timings behind each figure, time permitting.
const REPEATS: usize = 7;

/// What to time.
#[derive(Clone, Debug)]
pub struct SpeedGrid {
    /// Rising numbers of cases, none above that of the table.
    pub cases: Vec<usize>,
    /// Sizes of a generation.
    pub populations: Vec<usize>,
    /// The error that is computed.
    pub error: ErrorFunction,
    /// The bins of the profile.
    pub bins: Bins,
    /// About how long all of it may take.
    pub time: Duration,
    /// Decides the measures.
    pub seed: u64,
}

/// Pair evaluations a second: population × cases² ÷ wall time.
#[derive(Clone, Debug, Serialize)]
pub struct Throughput {
    /// `cpu`, `gpu` or `reference`.
    pub backend: BackendChoice,
    /// What it ran on.
    pub hardware: String,
    /// The number of cases.
    pub cases: usize,
    /// The measures in a generation.
    pub population: usize,
    /// The median of the timings.
    pub median: f64,
    /// The slowest.
    pub least: f64,
    /// The fastest.
    pub most: f64,
    /// Their number.
    pub timings: usize,
}

/// Where the GPU overtakes the CPU for one size of population.
#[derive(Clone, Debug, Serialize)]
pub struct Crossover {
    /// The measures in a generation.
    pub population: usize,
    /// The fewest cases from which the GPU was faster at every size that both ran; `None` if there are none.
    pub cases: Option<usize>,
}

/// The result of [`speed`].
#[derive(Clone, Debug, Serialize)]
pub struct Speed {
    /// A size that would not fit in the time is left out.
    pub throughput: Vec<Throughput>,
    /// Empty unless both a CPU and a GPU were timed.
    pub crossovers: Vec<Crossover>,
}

/// Times each backend on subsets of the cases. It advances `progress` by one for each point of the grid.
pub fn speed(cases: &Cases, grid: &SpeedGrid, backends: &[Backend], progress: &Progress) -> Result<Speed> {
    let space = usual_space(cases)?;
    let like = Population::default().best(&space);
    let whole = Problem::new(&cases.attributes, cases.labels()?, grid.bins.clone(), Some(&like));
    let points = backends.len() * grid.cases.len() * grid.populations.len();
    let allowed = grid.time / points as u32;
    progress.expect(points as u64);

    let mut throughput: Vec<Throughput> = Vec::new();
    for backend in backends {
        let mut rate = f64::INFINITY;
        for &size in &grid.cases {
            let problem = Arc::new(whole.sample(size, |_| 0));
            for &offspring in &grid.populations {
                if (offspring as f64 * problem.pairs() as f64 / rate) < 1.5 * allowed.as_secs_f64() {
                    let breeding =
                        Breeding { error: grid.error, offspring, mutation: 1.0, weights_only: false, seed: grid.seed };
                    let timed = time(backend, &problem, &space, &breeding, allowed)?;
                    rate = timed.median;
                    throughput.push(timed);
                }
                progress.advance(1)?;
            }
        }
    }
    Ok(Speed { crossovers: crossovers(&throughput, &grid.populations), throughput })
}

fn time(
    backend: &Backend,
    problem: &Arc<Problem>,
    space: &Space,
    breeding: &Breeding,
    allowed: Duration,
) -> Result<Throughput> {
    let (wanted, start, progress) = (Wanted::of(&[breeding.error]), Instant::now(), Progress::default());
    let plan = backend.plan(problem, wanted, breeding.offspring)?;
    let mut scorer = backend.scorer(problem.clone(), wanted, breeding.offspring)?;
    let mut generation = Generation { breeding, space, problem, scorer: &mut *scorer, progress: &progress };
    // The first generation pays for compiling and tuning, which a training does once.
    let mut population = generation.advance(&Population::default(), 0, false)?;
    let (mut number, mut rates) = (0, Vec::new());
    while rates.is_empty() || (rates.len() < REPEATS && start.elapsed() < allowed) {
        let (began, before) = (Instant::now(), number);
        while number == before || began.elapsed() < allowed / REPEATS as u32 {
            number += 1;
            population = generation.advance(&population, number, false)?;
        }
        rates.push(
            ((number - before) * breeding.offspring) as f64 * problem.pairs() as f64 / began.elapsed().as_secs_f64(),
        );
    }
    rates.sort_by(f64::total_cmp);
    Ok(Throughput {
        backend: plan.backend,
        hardware: plan.hardware,
        cases: problem.size(),
        population: breeding.offspring,
        median: rates[rates.len() / 2].midpoint(rates[(rates.len() - 1) / 2]),
        least: rates[0],
        most: rates[rates.len() - 1],
        timings: rates.len(),
    })
}

fn crossovers(throughput: &[Throughput], populations: &[usize]) -> Vec<Crossover> {
    let crossover = |&population: &usize| {
        let of =
            |backend| throughput.iter().filter(move |timed| timed.backend == backend && timed.population == population);
        let both: Vec<_> = of(BackendChoice::Gpu).zip(of(BackendChoice::Cpu)).collect();
        let ahead = both.iter().rev().take_while(|(gpu, cpu)| gpu.median > cpu.median).last();
        (!both.is_empty()).then(|| Crossover { population, cases: ahead.map(|(gpu, _)| gpu.cases) })
    };
    populations.iter().filter_map(crossover).collect()
}
