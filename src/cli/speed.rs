//! `casebound speed`: the throughput of each backend of this machine.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, value_parser};

use super::backend::BackendArgs;
use super::console::{print, print_json, with_bar};
use super::ending::wrong_call;
use super::input::{ColumnArgs, DataArgs};
use super::method::{BinArgs, SolutionArgs};
use crate::cases::{LabelKind, Labels, Table};
use crate::diagnose::{Crosscheck, Population, Speed, SpeedGrid, Work, crosscheck, speed, spread_sample};
use crate::message::message;
use crate::random::DEFAULT_SEED;
use crate::report::diagnosis::{describe_crosscheck, describe_speed};
use crate::score::samples::Recipe;
use crate::score::{Backend, BackendChoice, Bins, ErrorFunction};
use crate::{Progress, Result};

const EXAMPLES: &str = "Examples:
  casebound speed
  casebound speed data/abalone.csv --backend cpu --threads 1 --error pii --seconds 10 --json";

/// The cases and measures of the cross-check that comes first.
const CHECKED_CASES: usize = 600;
const CHECKED_MEASURES: usize = 8;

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
    /// What to time
    #[arg(long, default_value_t, ignore_case = true)]
    work: Work,
    /// Sizes of a generation, or numbers of queries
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
    #[arg(long, value_name = "N", default_value_t = DEFAULT_SEED)]
    seed: u64,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    bins: BinArgs,
    #[command(flatten)]
    solutions: SolutionArgs,
    #[command(flatten)]
    columns: ColumnArgs,
    #[command(flatten)]
    backend: BackendArgs,
}

impl SpeedArgs {
    pub fn run(&self) -> Result<()> {
        let (gpu, bins) = (self.backend.any_gpu()?, self.bins.bins());
        let (cases, labels) = self.read()?;
        let check = self.check(&cases, &labels, &bins, gpu.as_ref())?;

        let is_reference = self.backend.backend == BackendChoice::Reference;
        let own = if is_reference { BackendChoice::Reference } else { BackendChoice::Cpu };
        let backends: Vec<Backend> = [Backend::new(own, None)].into_iter().chain(gpu).collect();
        let (grid, progress) = (self.grid(&cases, bins), Progress::default());
        let found = with_bar("timing", &progress, |_| speed(&cases, &labels, &grid, &backends, &progress))?;

        let (error, bins, attributes) = (self.error, grid.bins.count(), cases.columns().len());
        if self.json {
            let Speed { throughput, crossovers } = found;
            return print_json(&serde_json::json!({
                "crosscheck": check, "work": self.work, "error": error, "bins": bins, "attributes": attributes,
                "throughput": throughput, "crossovers": crossovers,
            }));
        }
        let work = if self.work == Work::Generations { error.to_string() } else { self.work.to_string() };
        print(format_args!("\n{work}, {attributes} attributes, {bins} bins; billions of pair evaluations a second\n"))?;
        print(describe_speed(&found))
    }

    fn read(&self) -> Result<(Table, Labels)> {
        let similarity = self.solutions.read()?;
        let Some(path) = &self.data else {
            if self.columns != ColumnArgs::default() || similarity.is_some() {
                wrong_call(
                    message!("there is no file for the options on columns, labels and format"; "name one, or drop them"),
                );
            }
            let size = self.cases.iter().max().map_or(2, |&most| most as usize);
            let cases = Recipe::continuous(size, 8).labelled(self.seed);
            return cases.labels().map(|labels| (cases.attributes, labels));
        };
        let data = DataArgs { data: path.clone(), columns: self.columns.clone() };
        let cases = data.read(LabelKind::Any)?;
        let labels = cases.labels_under(similarity.as_ref()).map_err(data.at_file())?;
        Ok((cases.attributes, labels))
    }

    fn check(&self, cases: &Table, labels: &Labels, bins: &Bins, gpu: Option<&Backend>) -> Result<Crosscheck> {
        let few = spread_sample(labels, CHECKED_CASES);
        let progress = Progress::default();
        let check = with_bar("cross-checking", &progress, |_| {
            let population = Population::Seeded(CHECKED_MEASURES);
            crosscheck(&cases.select(&few), &labels.select(&few), bins, population, self.seed, gpu, &progress)
        })?;
        if !self.json || check.verdict().is_err() {
            print(describe_crosscheck(&check))?;
        }
        check.verdict().map(|()| check)
    }

    fn grid(&self, cases: &Table, bins: Bins) -> SpeedGrid {
        let mut sizes: Vec<usize> = self.cases.iter().map(|&size| cases.rows().min(size as usize)).collect();
        sizes.sort_unstable();
        sizes.dedup();
        let populations = self.population.iter().map(|&size| size.into()).collect();
        let time = Duration::from_secs(self.seconds.into());
        SpeedGrid { cases: sizes, work: self.work, populations, error: self.error, bins, time, seed: self.seed }
    }
}
