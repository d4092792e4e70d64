//! `casebound crosscheck`: do all backends give the same integers?

use std::path::PathBuf;

use casebound::diagnose::{Crosscheck, crosscheck};
use casebound::output::terminal_text;
use casebound::report::count;
use casebound::score::{Backend, BackendChoice};
use casebound::{Error, Progress, Result};
use clap::{Args, value_parser};

use super::backend::BackendArgs;
use super::console::{note, print, print_json, with_bar};
use super::input::DataArgs;
use super::regression::BinArgs;
use super::score::{bound_measures, read_labelled};

const EXAMPLES: &str = "Examples:
  casebound crosscheck data/auto-mpg.csv
  casebound crosscheck data/abalone.csv --backend gpu --population 64 --bins 256";

/// Score one population on every backend, and fail on any difference
#[derive(Args, Debug)]
#[command(after_help = EXAMPLES)]
pub struct CrosscheckArgs {
    /// The measures to score [default: a seeded population of every kind]
    #[arg(long, value_name = "FILE")]
    measures: Option<PathBuf>,
    /// The size of the seeded population
    #[arg(long, value_name = "N", default_value_t = 12, value_parser = value_parser!(u16).range(1..))]
    population: u16,
    /// Decides the population
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    bins: BinArgs,
    #[command(flatten)]
    data: DataArgs,
    #[command(flatten)]
    backend: BackendArgs,
}

impl CrosscheckArgs {
    pub fn run(&self) -> Result<()> {
        let (gpu, bins) = (any_gpu(&self.backend)?, self.bins.bins().unwrap_or_default());
        let (cases, labels) = read_labelled(&self.data, false)?;
        let given =
            self.measures.as_ref().map(|name| bound_measures(name, &cases)).transpose()?.map(|(measures, _)| measures);
        let (progress, population) = (Progress::default(), (self.population.into(), self.seed));
        let report = with_bar("cross-checking", &progress, |_| {
            crosscheck((&cases.attributes, &labels), &bins, given, population, gpu.as_ref(), &progress)
        })?;
        if self.json { print_json(&report) } else { print(describe(&report)) }.and(verdict(&report))
    }
}

/// A backend that takes a GPU, software or not, unless there is none or the options leave it out.
pub fn any_gpu(args: &BackendArgs) -> Result<Option<Backend>> {
    let found = args.open()?;
    let take = match args.backend {
        BackendChoice::Gpu => true,
        BackendChoice::Auto => found.preferred_adapter()?.is_some(),
        BackendChoice::Cpu | BackendChoice::Reference => return Ok(None),
    };
    if !take {
        note("there is no GPU adapter, so the gpu backend is left out");
    }
    Ok(take.then(|| Backend::new(BackendChoice::Gpu, args.adapter.clone())))
}

pub fn describe(report: &Crosscheck) -> String {
    let compared = report
        .comparisons
        .iter()
        .map(|each| format!("{} measures on {} cases: {}", each.measures, count(each.cases), each.backends.join(", ")));
    let differences = report.differences.iter().map(|each| {
        let [(first, expected), (second, found)] = &each.values;
        format!(
            "DIFFERENT: {} of measure {} on {} cases is {expected} on {first} and {found} on {second}",
            each.quantity, each.measure, each.cases
        )
    });
    let same = report.differences.is_empty().then(|| "All backends agree: every integer is identical.".to_owned());
    compared.chain(differences).chain(same).map(|line| format!("{}\n", terminal_text(&line))).collect()
}

pub fn verdict(report: &Crosscheck) -> Result<()> {
    match report.differences.len() {
        0 => Ok(()),
        count => Err(Error::Gpu(format!(
            "the backends differ in {count} values; do not use the one that departs from the first"
        ))),
    }
}
