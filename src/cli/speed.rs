//! `casebound speed`: the throughput of each backend of this machine.

use std::path::PathBuf;
use std::time::Duration;

use casebound::cases::Labels;
use casebound::diagnose::{Speed, SpeedGrid, crosscheck, speed};
use casebound::report::{count, number, table};
use casebound::score::samples::Recipe;
use casebound::score::{Backend, BackendChoice, ErrorFunction};
use casebound::{Progress, Result};
use clap::{Args, value_parser};

use super::backend::BackendArgs;
use super::console::{print, print_json, with_bar};
use super::crosscheck::{any_gpu, describe, verdict};
use super::input::{ColumnArgs, DataArgs};
use super::regression::BinArgs;
use super::score::read_labelled;

const EXAMPLES: &str = "Examples:
  casebound speed
  casebound speed data/abalone.csv --backend cpu --threads 1 --error pii --seconds 10 --json";

/// The cases of the cross-check that comes first.
const CHECKED_CASES: usize = 600;

/// Cross-check the backends of this machine, and time them across sizes
#[derive(Args, Debug)]
#[command(after_help = EXAMPLES)]
pub struct SpeedArgs {
    /// Cases to draw from [default: synthetic ones, with 8 numeric attributes]
    #[arg(value_name = "DATA")]
    data: Option<PathBuf>,
    /// Numbers of cases
    #[arg(long, value_name = "N,…", value_delimiter = ',', default_value = "200,1000,4000,16000")]
    #[arg(value_parser = value_parser!(u32).range(2..=1_000_000))]
    cases: Vec<u32>,
    /// Sizes of a generation
    #[arg(long, value_name = "N,…", value_delimiter = ',', default_value = "16,128")]
    #[arg(value_parser = value_parser!(u16).range(1..))]
    population: Vec<u16>,
    /// The error to compute
    #[arg(long, default_value_t, ignore_case = true)]
    error: ErrorFunction,
    /// About how long to measure
    #[arg(long, value_name = "S", default_value_t = 45, value_parser = value_parser!(u32).range(1..))]
    seconds: u32,
    /// Decides the synthetic cases and the measures
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    bins: BinArgs,
    #[command(flatten)]
    columns: ColumnArgs,
    #[command(flatten)]
    backend: BackendArgs,
}

impl SpeedArgs {
    pub fn run(&self) -> Result<()> {
        let (gpu, bins) = (any_gpu(&self.backend)?, self.bins.bins().unwrap_or_default());
        let (table, labels) = match &self.data {
            Some(data) => {
                let (cases, _) = read_labelled(&DataArgs { data: data.clone(), columns: self.columns.clone() }, false)?;
                (cases.attributes.clone(), cases.target.numeric_labels()?.to_vec())
            }
            None => Recipe::continuous(self.cases.iter().max().map_or(2, |&most| most as usize), 8).cases(self.seed),
        };
        let mut cases: Vec<usize> = self.cases.iter().map(|&size| table.rows().min(size as usize)).collect();
        cases.sort_unstable();
        cases.dedup();

        let mut rows: Vec<usize> = (0..table.rows()).collect();
        rows.sort_by(|&a, &b| labels[a].total_cmp(&labels[b]));
        let size = rows.len().min(CHECKED_CASES);
        let rows: Vec<usize> = (0..size).map(|place| rows[place * (rows.len() - 1) / (size - 1)]).collect();
        let few = Labels::new("label", &rows.iter().map(|&row| labels[row]).collect::<Vec<_>>())?;
        let progress = Progress::default();
        let check = with_bar("cross-checking", &progress, |_| {
            crosscheck((&table.select(&rows), &few), &bins, None, (8, self.seed), gpu.as_ref(), &progress)
        })?;
        if !self.json || verdict(&check).is_err() {
            print(describe(&check))?;
        }
        verdict(&check)?;

        let own = if self.backend.backend == BackendChoice::Reference {
            BackendChoice::Reference
        } else {
            BackendChoice::Cpu
        };
        let backends: Vec<Backend> = [Backend::new(own, None)].into_iter().chain(gpu).collect();
        let (populations, time) =
            (self.population.iter().map(|&size| size.into()).collect(), Duration::from_secs(self.seconds.into()));
        let grid = SpeedGrid { cases, populations, error: self.error, bins, time, seed: self.seed };
        let (labels, progress) = (Labels::new("label", &labels)?, Progress::default());
        let found = with_bar("timing", &progress, |_| speed((&table, &labels), &grid, &backends, &progress))?;
        if self.json {
            let (error, bins, attributes) = (self.error, grid.bins.count(), table.columns().len());
            let Speed { throughput, crossovers } = found;
            return print_json(&serde_json::json!({
                "crosscheck": check, "error": error, "bins": bins, "attributes": attributes,
                "throughput": throughput, "crossovers": crossovers,
            }));
        }
        print(format_args!(
            "\n{}, {} attributes, {} bins; billions of pair evaluations a second\n",
            self.error,
            table.columns().len(),
            grid.bins.count()
        ))?;
        print(tables(&found))
    }
}

fn tables(speed: &Speed) -> String {
    let mut text = String::new();
    for timings in speed.throughput.chunk_by(|a, b| a.backend == b.backend) {
        let header = ["cases", "population", "median", "least", "most", "timings"].map(String::from).to_vec();
        let rows = timings.iter().map(|timed| {
            let rates = [timed.median, timed.least, timed.most].map(|rate| number(rate / 1e9));
            [&[count(timed.cases), count(timed.population)][..], &rates, &[count(timed.timings)]].concat()
        });
        text += &format!("\n{} ({})\n", timings[0].backend, timings[0].hardware);
        text += &table("  ", ">", &[header].into_iter().chain(rows).collect::<Vec<_>>());
    }
    for crossover in &speed.crossovers {
        text += &match crossover.cases {
            Some(cases) => {
                format!("\nPopulation {}: the GPU overtakes the CPU from {} cases.", crossover.population, count(cases))
            }
            None => {
                format!("\nPopulation {}: the GPU does not overtake the CPU at the sizes timed.", crossover.population)
            }
        };
    }
    text + "\n"
}
