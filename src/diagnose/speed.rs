//! The throughput of whole generations, from making the offspring on, and of answers to queries. Transfers count.

use std::sync::Arc;
use std::time::{Duration, Instant};

use rand::RngExt;
use serde::Serialize;

use super::usual_space;
use crate::cases::{Labels, Table};
use crate::learn::lists::LIST;
use crate::learn::{Breeding, Generation, Population, Space};
use crate::random::stream;
use crate::score::{Backend, BackendChoice, Bins, ErrorFunction, Plan, Probes, Problem, Reach, Wanted};
use crate::{Progress, Result};

/// The timings behind each figure, time permitting.
const REPEATS: usize = 7;

/// The work that is timed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Work {
    /// Generations of a search
    #[default]
    Generations,
    /// Each query's 31 nearest cases
    Nearest,
    /// Each query's credible set
    Sets,
}

crate::output::display_as_serialised!(Work);

/// What to time.
#[derive(Clone, Debug)]
pub struct SpeedGrid {
    /// Rising numbers of cases, none above that of the table.
    pub cases: Vec<usize>,
    /// Generations, or answers.
    pub work: Work,
    /// Sizes of a generation, or numbers of queries.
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

/// Pair evaluations a second: population × cases², or queries × cases, ÷ wall time.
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
pub fn speed(
    table: &Table,
    labels: &Labels,
    grid: &SpeedGrid,
    backends: &[Backend],
    progress: &Progress,
) -> Result<Speed> {
    let space = usual_space(table, labels);
    let like = Population::default().best(&space);
    let whole = Problem::new(table, labels.clone(), grid.bins.clone(), Some(&like));
    let points = backends.len() * grid.cases.len() * grid.populations.len();
    let allowed = grid.time / points as u32;
    progress.expect(points as u64);

    let mut throughput: Vec<Throughput> = Vec::new();
    for backend in backends {
        let mut rate = f64::INFINITY;
        for &size in &grid.cases {
            let problem = Arc::new(whole.sample(size, |_| 0));
            for &offspring in &grid.populations {
                let pairs = offspring as f64 * (size as f64).powi(if grid.work == Work::Generations { 2 } else { 1 });
                if pairs / rate < 1.5 * allowed.as_secs_f64() {
                    let breeding =
                        Breeding { error: grid.error, offspring, mutation: 1.0, weights_only: false, seed: grid.seed };
                    let Plan { backend: choice, hardware, .. } =
                        backend.plan(&problem, Wanted::of(&[grid.error]), offspring)?;
                    let rates = match grid.work {
                        Work::Generations => time_generations(backend, &problem, &space, &breeding, allowed)?,
                        work => time_answers(backend, &problem, &space, &breeding, work, allowed)?,
                    };
                    let timed = Throughput {
                        backend: choice,
                        hardware,
                        cases: size,
                        population: offspring,
                        median: pairs * rates[rates.len() / 2].midpoint(rates[(rates.len() - 1) / 2]),
                        least: pairs * rates[0],
                        most: pairs * rates[rates.len() - 1],
                        timings: rates.len(),
                    };
                    rate = timed.median;
                    throughput.push(timed);
                }
                progress.advance(1)?;
            }
        }
    }
    Ok(Speed { crossovers: crossovers(&throughput, &grid.populations), throughput })
}

/// The steps in a second, in rising order over the timings. The first step pays for compiling, tuning and any index,
/// which a job does once.
fn rates(allowed: Duration, mut step: impl FnMut() -> Result<()>) -> Result<Vec<f64>> {
    step()?;
    let start = Instant::now();
    let mut rates = Vec::new();
    while rates.is_empty() || (rates.len() < REPEATS && start.elapsed() < allowed) {
        let began = Instant::now();
        let mut steps = 0;
        while steps == 0 || began.elapsed() < allowed / REPEATS as u32 {
            step()?;
            steps += 1;
        }
        rates.push(f64::from(steps) / began.elapsed().as_secs_f64());
    }
    rates.sort_by(f64::total_cmp);
    Ok(rates)
}

fn time_generations(
    backend: &Backend,
    problem: &Arc<Problem>,
    space: &Space,
    breeding: &Breeding,
    allowed: Duration,
) -> Result<Vec<f64>> {
    let scorer = &mut *backend.scorer(problem.clone(), Wanted::of(&[breeding.error]), breeding.offspring)?;
    let mut generation = Generation { breeding, space, problem, scorer, heat: None, progress: &Progress::default() };
    let mut population = Population::default();
    let mut number = 0;
    rates(allowed, || {
        population = generation.advance(&population, number, false)?;
        number += 1;
        Ok(())
    })
}

/// The queries are cases, as many as `breeding` has offspring, and the measure is the one that a search starts from.
fn time_answers(
    backend: &Backend,
    problem: &Arc<Problem>,
    space: &Space,
    breeding: &Breeding,
    work: Work,
    allowed: Duration,
) -> Result<Vec<f64>> {
    let progress = &Progress::default();
    let measure = Population::default().best(space).quantise(&problem.cases)?;
    let mut scorer = backend.scorer(problem.clone(), Wanted::of(&[]), 0)?;
    let mut radii = Vec::new();
    if work == Work::Sets {
        let profile = scorer.summarise(std::slice::from_ref(&measure), Wanted::of(&[ErrorFunction::Str]), progress)?;
        radii.extend(profile[0].radii.iter().map(|radius| radius.unwrap_or(0)));
    }
    let random = &mut stream(breeding.seed, &[]);
    let queries =
        Probes::of_cases(problem, &measure, (0..breeding.offspring).map(|_| random.random_range(0..problem.size())));
    let measure = Arc::new(measure);
    rates(allowed, || match work {
        Work::Sets if problem.grid.solutions().is_some() => scorer.tallies(&measure, &queries, progress).map(drop),
        Work::Sets => scorer.credible_sets(&measure, &radii, &queries, progress).map(drop),
        _ => scorer.nearest(&measure, &queries, Reach::Count(LIST), progress).map(drop),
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
