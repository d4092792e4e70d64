//! Turns evidence into verdicts, by the checks that are like each query: those of its stratum and, if it has blanks,
//! with the same kind of blanks.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::{Arc, Mutex};

use super::calibration::{Check, ClassCalibration, Scope};
use super::odds::{Evidence, Odds, Priors, priors};
use super::verdict::Verdict;
use crate::Result;
use crate::cases::{Cases, Table};
use crate::error::refuse;
use crate::infer::rehearsal::{Answering, CHECKS, Cast, Rehearsals};
use crate::infer::strata::{Stratum, strata};
use crate::infer::{Familiar, Gap, Gaps, cases_needed};
use crate::learn::spread_evenly;

/// A blank is rare in an attribute that fewer than one case in so many lacks. The odds know nothing about it.
const RARE: usize = 100;

/// Queries that are calibrated alike.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Kind {
    stratum: Stratum,
    gap: Option<Gap>,
    is_rare: bool,
}

/// The odds for a kind, and each class's margin.
struct Ruling {
    odds: Odds,
    margins: Vec<f64>,
    /// Whether its stratum has too few checks.
    is_thin: bool,
}

pub struct Referee<A: Answering> {
    pub calibration: ClassCalibration,
    pub scope: Scope,
    labels: Arc<[u32]>,
    priors: Priors,
    /// Nested cases have none of these.
    blanks: Option<Blanks>,
    rehearsals: Rehearsals<A>,
    /// The rulings at the level that was last asked for, since a program may ask one query at a time.
    kept: Mutex<(f64, HashMap<Kind, Arc<Ruling>>)>,
}

struct Blanks {
    familiar: Familiar,
    gaps: Gaps,
    /// The attributes in which a blank is rare.
    rare: Vec<usize>,
}

impl<A: Answering<Answer = Evidence>> Referee<A> {
    /// `importances` say how much answers depend on each attribute.
    pub fn new(
        cases: &Cases,
        (labels, classes): (Arc<[u32]>, usize),
        calibration: ClassCalibration,
        scope: Scope,
        importances: Vec<f64>,
    ) -> Result<Self> {
        let table = &cases.attributes;
        let is_flat = !table.is_nested();
        let fits = calibration.checks.iter().all(|check| check.row < cases.rows())
            && calibration.odds.0.iter().all(|weight| weight.abs() < 1e6)
            && (!is_flat || importances.len() == table.columns().len());
        if !fits {
            refuse!("the calibration of this model does not fit its cases"; "train it again");
        }
        let is_rare = |&attribute: &usize| RARE * table.columns()[attribute].missing_rows() < cases.rows();
        let blanks = is_flat.then(|| Blanks {
            familiar: Familiar::new(cases, table, None),
            gaps: Gaps::new(importances),
            rare: (0..table.columns().len()).filter(is_rare).collect(),
        });
        let priors = priors(labels.iter().copied(), classes);
        Ok(Referee {
            calibration,
            scope,
            labels,
            priors,
            blanks,
            rehearsals: Rehearsals::default(),
            kept: Mutex::default(),
        })
    }

    /// See [`Familiar::knowing_only`].
    pub fn knowing_only(mut self, learned: &[Vec<String>]) -> Self {
        self.blanks = self.blanks.map(|blanks| Blanks { familiar: blanks.familiar.knowing_only(learned), ..blanks });
        self
    }

    /// The verdict on each query, given its evidence. Flat queries have the columns of the cases.
    pub fn verdicts(
        &self,
        cast: &Cast<A>,
        queries: &Table,
        evidence: impl Iterator<Item = (usize, Evidence)>,
        confidence: f64,
    ) -> Result<Vec<Verdict>> {
        cases_needed(confidence)?;
        // No lock is held during the work, which runs on a pool that other callers share.
        let kept = || self.kept.lock().expect("a map's methods do not panic");
        let mut rulings =
            Some(kept()).filter(|kept| kept.0 == confidence).map(|kept| kept.1.clone()).unwrap_or_default();
        let blanks = self.blanks.as_ref().filter(|_| !queries.is_nested());
        let stratum = strata(queries, self.scope.attribute.filter(|_| blanks.is_some()));
        let mut verdicts = Vec::new();
        for (row, evidence) in evidence {
            let mut kind = Kind { stratum: stratum(row), gap: None, is_rare: false };
            let mut outside = Vec::new();
            if let Some(Blanks { familiar, gaps, rare }) = blanks {
                outside = familiar.outside(queries, row);
                kind.gap = gaps.of(queries, row, &familiar.new_symbols(queries, row));
                let has_rare_blank = || rare.iter().any(|&attribute| queries.columns()[attribute].is_missing(row));
                kind.is_rare = kind.gap.is_some_and(|gap| gap.has_new_symbol || has_rare_blank());
            }
            let ruling = match rulings.entry(kind) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(self.ruling(cast, kind, confidence)?.into()),
            };
            outside.extend(self.scope.attribute.filter(|attribute| ruling.is_thin && !outside.contains(attribute)));
            outside.sort_unstable();
            let mut verdict = Verdict::new(&evidence, &ruling.odds, &self.priors).within(&ruling.margins);
            verdict.outside = outside;
            verdicts.push(verdict);
        }
        *kept() = (confidence, rulings);
        Ok(verdicts)
    }

    pub fn margins(&self, checks: &[Check], confidence: f64) -> Vec<f64> {
        self.scope.margins(checks, &self.labels, self.priors.len(), confidence)
    }

    fn ruling(&self, cast: &Cast<A>, kind: Kind, confidence: f64) -> Result<Ruling> {
        let needed = cases_needed(confidence)?;
        let checks = self.scope.checks(cast.cases, &self.calibration.checks, kind.stratum);
        let is_thin = checks.len() < needed;
        let usual = Ruling { odds: self.calibration.odds, margins: self.margins(&checks, confidence), is_thin };
        let (Some(gap), Some(Blanks { gaps, .. }), false) = (kind.gap, &self.blanks, is_thin) else { return Ok(usual) };

        // A blank can mean something, which only the checks that came with it can show.
        let is_alike = |check: &&Check| gaps.of(&cast.cases.attributes, check.row, &[]) == Some(gap);
        let alike: Vec<Check> = checks.iter().filter(is_alike).copied().collect();
        if alike.len() >= 2 * needed && !kind.is_rare {
            return Ok(Ruling { margins: self.margins(&alike, confidence), ..usual });
        }

        let checks = spread_evenly(&checks, CHECKS.max(2 * needed));
        let rows: Vec<usize> = checks.iter().map(|check| check.row).collect();
        let [before, after] = self.rehearsals.before_and_after(cast, gaps, (kind.stratum, gap), &rows)?;
        let refitted = |evidence: &[Evidence]| {
            let with_truths: Vec<_> = evidence.iter().zip(rows.iter().map(|&row| self.labels[row])).collect();
            usual.odds.fitted(&with_truths, &self.priors)
        };
        let odds = match (kind.is_rare, A::HAS_SEEN_THE_CHECKS) {
            (false, _) => usual.odds,
            (true, false) => refitted(&after),
            (true, true) => usual.odds.changed_like(&refitted(&before), &refitted(&after)),
        };
        let checked = |evidence: &[Evidence], odds: &Odds| -> Vec<Check> {
            let check =
                |(evidence, &row)| Check::new(row, &Verdict::new(evidence, odds, &self.priors), self.labels[row]);
            evidence.iter().zip(&rows).map(check).collect()
        };
        // What was learned has seen the rehearsed labels. The level is raised by as much as that flatters them.
        let held = |checks: &[Check]| {
            checks.iter().filter(|check| check.margin() <= usual.margins[self.labels[check.row] as usize]).count()
                as f64
        };
        let flattery = (held(&checked(&before, &usual.odds)) - held(&checks)).max(0.0) / checks.len() as f64;
        let level = confidence + flattery.min((1.0 - confidence) / 2.0);
        Ok(Ruling { odds, margins: self.margins(&checked(&after, &odds), level), is_thin })
    }
}
