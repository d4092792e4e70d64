//! The options of every command that trains a classifier.

use std::path::PathBuf;

use clap::Args;

use super::wrong_call;
use crate::lid::{Caching, ClassifierMethod, ClassifierSettings, Conditions, Dealing, Reuse, Vote};

const CLASSES: &str = "Classification (symbolic target)";

#[derive(Args, Clone, Debug, Default, PartialEq)]
pub struct ClassificationArgs {
    /// The conditions on symbols that a term may have [default: equal-or-not]
    #[arg(long, value_name = "KIND", ignore_case = true, help_heading = CLASSES)]
    conditions: Option<Conditions>,
    /// c-lid: which terms are kept as patterns [default: pure]
    #[arg(long, value_name = "POLICY", ignore_case = true, help_heading = CLASSES)]
    caching: Option<Caching>,
    /// c-lid: when the patterns are used [default: majority]
    #[arg(long, value_name = "POLICY", ignore_case = true, help_heading = CLASSES)]
    reuse: Option<Reuse>,
    /// antiunify: the most cases, nearest first, to rank for a query [default: 2000]
    #[arg(long, value_name = "N", help_heading = CLASSES, hide_short_help = true)]
    shortlist: Option<usize>,
    /// committee: how many agents the cases are dealt to [default: 5]
    #[arg(long, value_name = "N", help_heading = CLASSES)]
    agents: Option<usize>,
    /// committee: how the cases are dealt [default: even]
    #[arg(long, value_name = "WAY", ignore_case = true, help_heading = CLASSES)]
    dealing: Option<Dealing>,
    /// committee: what a vote weighs [default: endorsed]
    #[arg(long, value_name = "KIND", ignore_case = true, help_heading = CLASSES)]
    vote: Option<Vote>,
}

impl ClassificationArgs {
    /// An option that the method would not read is a wrong call.
    pub fn settings(&self, method: ClassifierMethod, seed: u64) -> ClassifierSettings {
        use ClassifierMethod::{Antiunify, CLid, Committee, Lid};
        for (option, is_given, methods) in [
            ("--conditions", self.conditions.is_some(), &[Lid, CLid, Committee][..]),
            ("--caching", self.caching.is_some(), &[CLid]),
            ("--reuse", self.reuse.is_some(), &[CLid]),
            ("--shortlist", self.shortlist.is_some(), &[Antiunify]),
            ("--agents", self.agents.is_some(), &[Committee]),
            ("--dealing", self.dealing.is_some(), &[Committee]),
            ("--vote", self.vote.is_some(), &[Committee]),
        ] {
            if is_given && !methods.contains(&method) {
                wrong_call(format!("{option} is not an option of {method}; drop it, or use --method {}", methods[0]));
            }
        }
        let default = ClassifierSettings::default();
        let settings = ClassifierSettings {
            method,
            conditions: self.conditions.unwrap_or_default(),
            caching: self.caching.unwrap_or_default(),
            reuse: self.reuse.unwrap_or_default(),
            shortlist: self.shortlist.unwrap_or(default.shortlist),
            agents: self.agents.unwrap_or(default.agents),
            dealing: self.dealing.unwrap_or_default(),
            vote: self.vote.unwrap_or_default(),
            seed,
        };
        settings.check().unwrap_or_else(|error| wrong_call(error));
        settings
    }

    /// Further files of cases are for a committee that is not dealt out.
    pub fn check_agent_files(&self, method: ClassifierMethod, files: &[PathBuf]) {
        match files.first() {
            Some(file) if method != ClassifierMethod::Committee => wrong_call(format!(
                "{} would be a second file of cases, which only --method committee takes; name the model with -o",
                file.display()
            )),
            Some(_) if self.agents.is_some() || self.dealing.is_some() => {
                wrong_call("with several files each is one agent; drop --agents and --dealing, or give one file")
            }
            _ => {}
        }
    }
}
