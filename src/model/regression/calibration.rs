//! The margin that each query gets. It comes from the checks that are like the query: those of its stratum and, if it
//! has blanks, with the same kind of blanks.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use indexmap::IndexMap;

use super::answers::{Answers, Widening};
use super::checks::{Check, checks, margins_of};
use super::drift::Drift;
use super::stored::Stored;
use crate::cases::Table;
use crate::error::refuse;
use crate::infer::{
    CHECKS, Cast, Familiar, Gap, Gaps, Inference, Margins, Rehearsals, Stratum, calibrating_attribute, cases_needed,
    strata,
};
use crate::{Progress, Result};

/// The parts into which `held_out` deals the checks of exchangeable cases.
const PARTS: usize = 5;
/// So many checks that have a kind of blanks by themselves settle its margin.
const ENOUGH_WITH_BLANKS: usize = 200;
/// A shortfall of more standard deviations than this is not put down to chance.
const DEVIATIONS: f64 = 2.0;

#[derive(Clone)]
pub struct Calibration {
    /// The place of `calibrate_by`.
    pub attribute: Option<usize>,
    all: Margins,
    strata: IndexMap<Stratum, (Vec<Check>, Margins)>,
    gaps: Gaps,
    drift: Option<Drift>,
    rehearsals: Arc<Rehearsals<Inference>>,
    /// The most checks of a rehearsal.
    rehearsed: usize,
}

impl Calibration {
    /// None for an uncalibrated model.
    pub fn new(stored: &Stored, inference: &Inference, answers: &Answers) -> Result<Option<Calibration>> {
        if stored.estimates.is_empty() {
            return Ok(None);
        }
        let attribute =
            calibrating_attribute(&stored.cases, stored.settings.calibrate_by.as_deref(), stored.settings.confidence)?;
        let labels = stored.cases.target.numeric_labels()?;
        let gaps = Gaps::new(inference.importances());
        let checks = checks(stored, attribute, &gaps, |row| answers.reachable(labels[row]));
        let mut strata: IndexMap<Stratum, Vec<Check>> = IndexMap::new();
        checks.iter().for_each(|check| strata.entry(check.stratum).or_default().push(*check));
        let with_margins = |(stratum, checks): (Stratum, Vec<Check>)| {
            let margins = margins_of(checks.iter());
            (stratum, (checks, margins))
        };
        let strata = strata.into_iter().map(with_margins).collect();
        Ok(Some(Calibration {
            attribute,
            all: margins_of(checks.iter()),
            strata,
            gaps,
            drift: Drift::new(stored, &checks),
            rehearsals: Arc::default(),
            rehearsed: CHECKS.max(2 * cases_needed(stored.settings.confidence)?),
        }))
    }

    /// The margin of all checks together. It refuses a level that they cannot give.
    pub fn margin(&self, confidence: f64) -> Result<f64> {
        let margin = self.all.margin(confidence)?;
        if margin.is_infinite() {
            refuse!(
                "a confidence of {confidence} would need labels that answers never reach, such as negative ones"; "ask for less"
            );
        }
        Ok(margin)
    }

    /// Whether a stratum has too few checks for a level.
    pub fn is_thin(&self, stratum: Stratum, confidence: f64) -> bool {
        self.strata.get(&stratum).and_then(|(_, margins)| margins.finite_margin(confidence)).is_none()
    }

    /// Each query's widening at a level.
    pub fn widenings(
        &self,
        stored: &Stored,
        inference: &Inference,
        familiar: &Familiar,
        queries: &Table,
        confidence: f64,
        progress: &Progress,
    ) -> Result<Vec<Widening>> {
        let cast = Cast { cases: &stored.cases, roles: &stored.roles, inference, progress };
        let stratum = strata(queries, self.attribute);
        let mut by_kind: HashMap<(Stratum, Option<Gap>), Widening> = HashMap::new();
        let gap = |row: usize| self.gaps.of(queries, row, &familiar.new_symbols(queries, row));
        let widening = |row: usize| match by_kind.entry((stratum(row), gap(row))) {
            Entry::Occupied(known) => Ok(*known.get()),
            Entry::Vacant(new) => {
                let (stratum, gap) = *new.key();
                Ok(*new.insert(self.widening(&cast, stratum, gap, confidence)?))
            }
        };
        let mut widenings = (0..queries.rows()).map(widening).collect::<Result<Vec<_>>>()?;
        if let Some(drift) = &self.drift {
            widenings.iter_mut().zip(0..).for_each(|(widening, row)| widening.margin += drift.margin(queries, row));
        }
        Ok(widenings)
    }

    fn widening(
        &self,
        cast: &Cast<Inference>,
        stratum: Stratum,
        gap: Option<Gap>,
        confidence: f64,
    ) -> Result<Widening> {
        let margins = match (self.strata.get(&stratum), gap) {
            (None, _) => Margins::new([]),
            (Some((_, usual)), None) => usual.clone(),
            (Some((checks, usual)), Some(gap)) => {
                let own = self.margins_with_blanks(cast, checks, gap, confidence)?;
                // Where symbols are rare the checks had new ones already, and a rehearsal would count that twice.
                let is_narrower =
                    own.finite_margin(confidence).is_some_and(|own| Some(own) < usual.finite_margin(confidence));
                if gap.has_new_symbol && is_narrower { usual.clone() } else { own }
            }
        };
        if let Some(margin) = margins.finite_margin(confidence) {
            return Ok(Widening { margin, spans_labels: false });
        }
        let margin = margins.largest_finite().into_iter().fold(self.margin(confidence)?, f64::max);
        Ok(Widening { margin, spans_labels: true })
    }

    /// A blank can mean something, which only the checks that came with it can show. So they decide if they are many,
    /// or if they miss the margin of a rehearsal too often for chance.
    fn margins_with_blanks(
        &self,
        cast: &Cast<Inference>,
        checks: &[Check],
        gap: Gap,
        confidence: f64,
    ) -> Result<Margins> {
        let alike = margins_of(checks.iter().filter(|check| check.gap == Some(gap)));
        if alike.count() >= ENOUGH_WITH_BLANKS && alike.finite_margin(confidence).is_some() {
            return Ok(alike);
        }
        let rehearsed = margins_of(self.with_blanks(cast, checks, gap)?.iter());
        let chance = DEVIATIONS * (confidence * (1.0 - confidence) / alike.count() as f64).sqrt();
        let is_too_narrow =
            |margin: f64| alike.finite_margin(confidence).is_some() && alike.share_within(margin) < confidence - chance;
        Ok(if rehearsed.finite_margin(confidence).is_some_and(is_too_narrow) { alike } else { rehearsed })
    }

    /// Some of the `checks` of one stratum, as they would be with these blanks.
    fn with_blanks(&self, cast: &Cast<Inference>, checks: &[Check], gap: Gap) -> Result<Vec<Check>> {
        let rows: Vec<usize> = checks.iter().take(self.rehearsed).map(|check| check.row).collect();
        let [before, after] = self.rehearsals.before_and_after(cast, &self.gaps, (checks[0].stratum, gap), &rows)?;
        let changed = |(check, (before, after)): (&Check, _)| Check {
            estimate: check.estimate.changed_like(before, after),
            ..*check
        };
        let answered = checks.iter().zip(before.iter().zip(&*after)).filter(|(_, (before, _))| before.below > 0.0);
        Ok(answered.map(changed).collect())
    }

    /// Each check with the widening that other checks give it: those of the other parts or, with a time, of earlier
    /// folds. One is left out if those are too few.
    pub fn held_out(&self, stored: &Stored, confidence: f64) -> Vec<(Check, Widening)> {
        let is_in_time = stored.cases.time.is_some();
        let mut found = Vec::new();
        for (checks, _) in self.strata.values() {
            let part_of = |place: usize| match checks[place].fold {
                Some(fold) if !stored.cases.are_exchangeable() => fold,
                None if is_in_time => PARTS - 1,
                _ => place % PARTS,
            };
            for part in 0..PARTS {
                let others =
                    (0..checks.len()).filter(|&place| part_of(place) < part || part_of(place) > part && !is_in_time);
                let Some(margin) = margins_of(others.map(|place| &checks[place])).finite_margin(confidence) else {
                    continue;
                };
                let own = (0..checks.len()).filter(|&place| part_of(place) == part);
                found.extend(own.map(|place| (checks[place], Widening { margin, spans_labels: false })));
            }
        }
        found
    }
}
