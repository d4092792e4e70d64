//! What adding cases did, for people.

use std::fmt;

use serde::Serialize;

use crate::model::{Retention, Upkeep};
use crate::output::{count, level, percent, table};

/// For a model's summary.
#[derive(Clone, Debug, Serialize)]
pub struct SinceTraining {
    added: usize,
    /// The added cases whose label lay inside its interval or set.
    inside: usize,
    /// The cases of the training that are gone.
    removed: usize,
}

impl SinceTraining {
    pub fn of(upkeep: &Upkeep) -> SinceTraining {
        SinceTraining { added: upkeep.record.answered, inside: upkeep.record.inside, removed: upkeep.removed }
    }

    pub fn fact(&self) -> (&'static str, String) {
        let [added, inside, removed] = [self.added, self.inside, self.removed].map(count);
        (
            "Since",
            format!("{added} added, of which {inside} lay inside their answers; {removed} of its first cases removed"),
        )
    }
}

impl fmt::Display for Retention {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut added = format!("{}, which makes {} cases", count(self.added), count(self.cases));
        let remarks = [
            (self.replaced, "in place of an older one"),
            (self.copies, "repeating another case"),
            (self.unchanged, "more already there"),
        ];
        for (cases, remark) in remarks.into_iter().filter(|&(cases, _)| cases > 0) {
            added += &format!("; {} {remark}", count(cases));
        }
        let mut facts = vec![["Added".into(), added]];
        if self.added > 0 {
            let share = percent(self.inside as f64 / self.added as f64);
            let promise = self.confidence.map_or("none".into(), level);
            let [inside, added] = [self.inside, self.added].map(count);
            facts.push([
                "Inside".into(),
                format!("{inside} of {added} new labels ({share}), where {promise} was promised"),
            ]);
        }
        if self.training_due.is_empty() {
            facts.push(["Training".into(), "is not due".into()]);
        }
        facts.extend(self.training_due.iter().map(|reason| ["Training".into(), format!("is due again: {reason}")]));
        out.write_str(&table("", "<", &facts.into_iter().map(Vec::from).collect::<Vec<_>>()))
    }
}
