//! A build without the `gpu` feature has no adapters.

use std::sync::Arc;

use super::adapter::{Adapter, NO_ADAPTER};
use crate::score::{Problem, Scorer};
use crate::{Error, Result};

#[derive(Debug, Default)]
pub struct Devices {}

impl Devices {
    pub fn adapters(&self) -> Vec<Adapter> {
        Vec::new()
    }

    pub fn is_open(&self) -> bool {
        false
    }

    pub fn check_fits(&self, _: usize, _: &Problem) -> Result<()> {
        Err(Error::Gpu(NO_ADAPTER.into()))
    }

    pub fn scorer(&self, _: usize, _: Arc<Problem>, _: usize) -> Result<Box<dyn Scorer>> {
        Err(Error::Gpu(NO_ADAPTER.into()))
    }
}
