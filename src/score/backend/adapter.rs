//! A GPU as the user sees it.

use serde::Serialize;

/// Why there is none.
pub const NO_ADAPTER: &str =
    if cfg!(feature = "gpu") { "no GPU, or no driver for one, was found" } else { "this build has no GPU backend" };

/// What sort of device an adapter is, from the most promising to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum AdapterKind {
    /// A card with memory of its own.
    Discrete,
    /// A part of the processor's package.
    Integrated,
    /// A virtual device, or one that does not say.
    Other,
    /// A driver that runs shaders on the CPU.
    Software,
}

crate::output::display_as_serialised!(AdapterKind);

/// A device that can run the shaders, through one graphics API.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Adapter {
    /// The name that its driver gives it.
    pub name: String,
    /// What sort of device it is.
    pub kind: AdapterKind,
    /// `vulkan`, `metal` or `dx12`.
    pub api: String,
    /// The driver's name and version.
    pub driver: String,
}

impl std::fmt::Display for Adapter {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{}, {}", self.name, self.api)
    }
}
