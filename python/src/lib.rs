//! `casebound._core`: the library as the Python package calls it. `casebound/_core.pyi` describes each call.

mod asking;
mod columns;
mod cycle;
mod errors;
mod model;
mod runner;
mod scoring;
mod values;

#[pyo3::pymodule]
mod _core {
    #[pymodule_export]
    use crate::{
        cycle::{add, nearest, remove, retrieve},
        model::Model,
        runner::Runner,
        scoring::{Scorer, similarity},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
