//! `casebound devices`: the hardware that can score measures.

use clap::Args;

use super::console::print;
use crate::Result;
use crate::output::terminal_text;
use crate::score::{AdapterKind, Backend, BackendChoice, cpu};

/// List the GPU adapters, and the one that `auto` would take
#[derive(Args, Clone, Debug)]
#[command(after_help = "Examples:\n  casebound devices\n  casebound devices --adapter nvidia --json")]
pub struct DevicesArgs {
    /// Show the choice among adapters with this in their name
    #[arg(long, value_name = "NAME")]
    adapter: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl DevicesArgs {
    pub fn run(&self) -> Result<()> {
        let backend = Backend::new(BackendChoice::Auto, self.adapter.clone());
        let adapters = backend.adapters();
        let for_gpu = backend.preferred_adapter()?.map(|index| &adapters[index]);
        let for_auto = for_gpu.filter(|adapter| adapter.kind != AdapterKind::Software);
        let cpu = cpu::description();

        let report = if self.json {
            serde_json::json!({"cpu": cpu, "adapters": adapters, "auto": for_auto, "gpu": for_gpu}).to_string()
        } else {
            let mut lines = vec![format!("CPU      {cpu}")];
            lines.extend(adapters.iter().map(|each| format!("Adapter  {each} ({}; {})", each.kind, each.driver)));
            lines.push(String::new());
            lines.push(match (for_auto, for_gpu) {
                (Some(adapter), _) => format!("--backend auto takes {adapter}, unless the CPU would finish sooner."),
                (None, Some(_)) => "--backend auto takes the CPU, since it never takes a software adapter.".into(),
                (None, None) => "--backend auto takes the CPU, since there is no adapter.".into(),
            });
            lines.extend(for_gpu.map(|adapter| format!("--backend gpu takes {adapter}.")));
            lines.iter().map(|line| terminal_text(line)).collect::<Vec<_>>().join("\n")
        };
        print(format_args!("{report}\n"))
    }
}
