//! The command line: one file for each command, and the options and plumbing that they share.

mod add;
mod asking;
mod backend;
mod changing;
mod console;
mod crosscheck;
mod devices;
mod ending;
mod evaluate;
mod explain;
mod export;
mod form;
mod input;
mod inspect;
mod method;
mod predict;
mod remove;
mod retrieve;
mod rows;
mod score;
mod similarity;
mod speed;
mod study;
mod train;

use std::process::ExitCode;

pub use backend::quiet_drivers;
use clap::{CommandFactory, Parser, Subcommand};

use crate::message::spell_option;
use crate::output::terminal_text;
use crate::study::grid::spell_key;
use crate::{Error, Result};

const EXAMPLES: &str = "Examples:
  casebound train data/abalone.csv
  casebound predict abalone.model.json queries.csv
  casebound explain abalone.model.json queries.csv --row 1

`casebound COMMAND --help` has the options and examples of each command.";

/// Case-based inference with learned similarity measures
#[derive(Parser)]
#[command(name = "casebound", version, after_help = EXAMPLES, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Train(Box<train::TrainArgs>),
    Predict(predict::PredictArgs),
    Explain(explain::ExplainArgs),
    Retrieve(retrieve::RetrieveArgs),
    Add(add::AddArgs),
    Remove(remove::RemoveArgs),
    Inspect(inspect::InspectArgs),
    Evaluate(Box<evaluate::EvaluateArgs>),
    Study(study::StudyArgs),
    Score(score::ScoreArgs),
    Similarity(similarity::SimilarityArgs),
    Crosscheck(crosscheck::CrosscheckArgs),
    Speed(speed::SpeedArgs),
    Export(export::ExportArgs),
    Devices(devices::DevicesArgs),
    /// Print a script that completes commands and options in a shell
    #[command(
        after_help = "Example:\n  casebound completions bash > ~/.local/share/bash-completion/completions/casebound"
    )]
    Completions {
        shell: clap_complete::Shell,
    },
}

impl Cli {
    fn run(self) -> Result<()> {
        match self.command {
            Command::Train(args) => args.run(),
            Command::Predict(args) => args.run(),
            Command::Explain(args) => args.run(),
            Command::Retrieve(args) => args.run(),
            Command::Add(args) => args.run(),
            Command::Remove(args) => args.run(),
            Command::Inspect(args) => args.run(),
            Command::Evaluate(args) => args.run(),
            Command::Study(args) => args.run(),
            Command::Score(args) => args.run(),
            Command::Similarity(args) => args.run(),
            Command::Crosscheck(args) => args.run(),
            Command::Speed(args) => args.run(),
            Command::Export(args) => args.run(),
            Command::Devices(args) => args.run(),
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "casebound", &mut script);
                console::print(String::from_utf8_lossy(&script))
            }
        }
    }
}

/// Runs the command that the process was started with. A closed pipe is no failure.
pub fn main() -> ExitCode {
    let cli = Cli::parse();
    crate::read::quiet_guarded_panics();
    let spell = if matches!(cli.command, Command::Study(_)) { spell_key } else { spell_option };
    match ending::catch_signals().and_then(|()| cli.run()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(Error::Io { cause, .. }) if cause.kind() == std::io::ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(error) => {
            let message = error.spelled(spell);
            console::tell(format!("error: {}", message.lines().map(terminal_text).collect::<Vec<_>>().join("\n")));
            ExitCode::FAILURE
        }
    }
}
