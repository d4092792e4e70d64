//! The `casebound` command.

/// With a few hundred cases, a sixth of the time would go to the system's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    // SAFETY: no other thread has been started.
    unsafe { casebound::cli::quiet_drivers() };
    casebound::cli::main()
}
