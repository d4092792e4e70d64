//! The crates that read binary formats may panic on a damaged file, which must be an error like any other.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

use crate::error::{Result, refuse};

thread_local!(static IS_GUARDED: Cell<bool> = const { Cell::new(false) });

pub fn guarded<T>(read: impl FnOnce() -> Result<T>) -> Result<T> {
    IS_GUARDED.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(read));
    IS_GUARDED.set(false);
    outcome.unwrap_or_else(|_| refuse!("this file is damaged"; "save or copy it again"))
}

/// For a program, which owns the hook: prints nothing about such a panic.
pub fn quiet_guarded_panics() {
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if !IS_GUARDED.get() {
            report(panic);
        }
    }));
}
