//! What adding cases did, for people.

use std::fmt;

use serde::Serialize;

use super::facts::{Fact, facts_table};
use crate::learn::Upkeep;
use crate::model::Retention;
use crate::output::{count, level, percent};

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

    pub fn fact(&self) -> Fact {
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
        let mut facts = vec![("Added", added)];
        if self.added > 0 {
            let share = percent(self.inside as f64 / self.added as f64);
            let promise = self.confidence.map_or("nothing".into(), level);
            let [inside, added] = [self.inside, self.added].map(count);
            facts.push(("Inside", format!("{inside} of {added} new labels ({share}), where {promise} was promised")));
        }
        if self.training_due.is_empty() {
            facts.push(("Training", "is not due".into()));
        }
        facts.extend(self.training_due.iter().map(|reason| ("Training", format!("is due again: {reason}"))));
        out.write_str(&facts_table(facts))
    }
}
