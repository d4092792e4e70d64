//! The `casebound` command.

mod cli;

use std::process::ExitCode;

use casebound::Error;
use casebound::output::terminal_text;
use clap::Parser;

/// With a few hundred cases, a sixth of the time would go to the system's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    // SAFETY: no other thread has been started.
    unsafe { cli::quiet_drivers() };
    match cli::Cli::parse().run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(Error::Io { cause, .. }) if cause.kind() == std::io::ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(error) => {
            let message = error.to_string();
            cli::tell(format!("error: {}", message.lines().map(terminal_text).collect::<Vec<_>>().join("\n")));
            ExitCode::FAILURE
        }
    }
}
