//! C-LID: the terms that LID finds for the training cases are kept, and vote on later queries.
//!
//! Only solved cases add to the cache, so an answer never depends on which other queries were asked.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::case_base::{CaseBase, Finding};
use super::decision::{Ballot, Decision, Source};
use super::descriptions::{Descriptions, Feature, index_by_name};
use super::search::{search_cases, solve};
use super::settings::{Caching, ClassifierSettings, Conditions, Grammar, Reuse};
use super::step::{Step, essential, narrow_by_each};
use super::term::{Condition, Test};
use crate::error::refuse;
use crate::{Progress, Result};

const MOST_SHAPES: usize = 2000;

/// The cached terms, sorted.
#[derive(Clone, Debug)]
pub(super) struct Patterns(pub Vec<Arc<Finding>>);

fn is_kept(finding: &Finding, caching: Caching) -> bool {
    let is_clear = match caching {
        Caching::Pure => finding.counterexamples == 0,
        Caching::Majority => finding.endorsing >= 2 * finding.counterexamples,
    };
    is_clear && finding.endorsing > 0
}

/// Gives a term's steps among some features, unless it names a feature or a symbol that those lack.
pub(super) fn steps_by_name(features: &[Feature]) -> impl Fn(&[Condition]) -> Option<Vec<Step>> {
    let by_name = index_by_name(features);
    move |term| {
        let step = |condition: &Condition| {
            let feature = *by_name.get(&(condition.feature.as_str(), condition.test.is_symbolic()))?;
            let test = condition.test.try_map(|symbol| features[feature as usize].code(symbol).ok_or(())).ok()?;
            Some(Step { feature, test })
        };
        term.iter().map(step).collect()
    }
}

/// What each term finds among the cases.
fn findings(base: &CaseBase, terms: &[Vec<Step>]) -> Vec<Finding> {
    let mut findings = Vec::with_capacity(terms.len());
    base.for_each_subsumed(terms.iter().map(Vec::as_slice), |at, set| {
        findings.push(base.finding(terms[at].clone(), set))
    });
    findings
}

/// Those of some rows whose terms are cached: all, up to so many shapes. Cases that lack different features part ways early in
/// the search, so each shape costs a pass over many cases.
fn asked_rows(base: &CaseBase, mut rows: Vec<u32>) -> Vec<u32> {
    let index = &*base.index;
    let mut shapes: HashMap<Vec<u32>, usize> = HashMap::new();
    let mut place_of = |row: &u32| {
        let next = shapes.len();
        let mut shape: Vec<u32> =
            index.cases.row(*row).iter().map(|&atom| index.features_by_atom[atom as usize]).collect();
        shape.dedup();
        *shapes.entry(shape).or_insert(next)
    };
    let mut places = rows.iter().map(&mut place_of).collect::<Vec<_>>().into_iter();
    let step = shapes.len().div_ceil(MOST_SHAPES);
    rows.retain(|_| places.next().is_some_and(|place| place % step == 0));
    rows
}

impl Patterns {
    pub fn learn(base: &CaseBase, settings: &ClassifierSettings, progress: &Progress) -> Result<Patterns> {
        Patterns::cached(Vec::new(), base, base.index.rows_of(&base.members), settings, progress)
    }

    /// The patterns for other cases than the `old` ones: those that the caching policy still keeps, and the terms of
    /// the `new` rows.
    pub fn renewed(
        &self,
        [old, base]: [&CaseBase; 2],
        new: Vec<u32>,
        settings: &ClassifierSettings,
        progress: &Progress,
    ) -> Result<Patterns> {
        let steps_of = steps_by_name(&base.index.cases.features);
        let named = |pattern: &Finding| {
            pattern.steps.iter().map(|step| step.named(&old.index.cases.features)).collect::<Vec<_>>()
        };
        let terms: Vec<Vec<Step>> = self.0.iter().filter_map(|pattern| steps_of(&named(pattern))).collect();
        Patterns::cached(findings(base, &terms), base, new, settings, progress)
    }

    /// What the policy keeps of some `earlier` terms, and of those that LID finds for some rows.
    fn cached(
        earlier: Vec<Finding>,
        base: &CaseBase,
        rows: Vec<u32>,
        settings: &ClassifierSettings,
        progress: &Progress,
    ) -> Result<Patterns> {
        let cases = &base.index.cases;
        let rows = asked_rows(base, rows);
        progress.expect(rows.len() as u64 * if settings.conditions == Conditions::EqualOrNot { 2 } else { 1 });
        let mut found = search_cases(base, settings.grammar(), &rows, progress)?;
        if found.iter().flat_map(|(finding, _)| &finding.steps).any(|step| matches!(step.test, Test::IsNot(_))) {
            // Terms with ≠ tile the space, so the only one to match a query would be the one that LID finds anyway.
            // Terms without it overlap, and give second opinions.
            found.extend(search_cases(
                base,
                Grammar { conditions: Conditions::Equal, ..settings.grammar() },
                &rows,
                progress,
            )?);
        }
        let mut seen = BTreeSet::new();
        let is_new = |finding: &Finding| {
            seen.insert(essential(&finding.steps, &cases.features).copied().collect::<BTreeSet<_>>())
        };
        let all = earlier.into_iter().chain(found.into_iter().map(|(finding, _)| finding));
        let kept = all.filter(|finding| is_kept(finding, settings.caching));
        let mut patterns: Vec<_> = kept.filter(is_new).map(Arc::new).collect();
        patterns.sort_by(|one, other| one.steps.cmp(&other.steps));
        Ok(Patterns(patterns))
    }

    /// Counts the support of saved terms afresh.
    pub fn restore(base: &CaseBase, terms: &[Vec<Step>], caching: Caching) -> Result<Patterns> {
        let patterns: Vec<_> = findings(base, terms).into_iter().map(Arc::new).collect();
        if let Some(at) = patterns.iter().position(|pattern| !is_kept(pattern, caching)) {
            refuse!("the cases do not support pattern {}", at + 1);
        }
        Ok(Patterns(patterns))
    }

    pub fn decide(
        &self,
        base: &CaseBase,
        settings: &ClassifierSettings,
        queries: &Descriptions,
        rows: &[u32],
    ) -> Vec<Decision> {
        let decide = |(own, mut matching): (Arc<Finding>, Vec<&Arc<Finding>>)| {
            matching.sort_by_key(|pattern| (pattern.counterexamples > 0, Reverse(pattern.endorsing)));
            let agree = matching.windows(2).all(|pair| pair[0].class == pair[1].class);
            let (asks_lid, asks_patterns) = match settings.reuse {
                _ if matching.is_empty() => (true, false),
                Reuse::LidFirst => (own.counterexamples == 0, own.counterexamples > 0),
                Reuse::PatternsFirst => (!agree, agree),
                Reuse::Majority => (true, true),
            };
            let lid = asks_lid.then_some((Source::Lid, own));
            let patterns = matching.into_iter().filter(|_| asks_patterns).map(|one| (Source::Pattern, one.clone()));
            let ballots =
                lid.into_iter().chain(patterns).map(|(source, finding)| Ballot { source, finding, weight: 1.0 });
            Decision::elect(ballots.collect())
        };
        let own = solve(base, settings.grammar(), queries, rows);
        own.into_iter().zip(self.matching(queries, rows)).map(decide).collect()
    }

    /// For each query, the patterns that subsume it.
    fn matching(&self, queries: &Descriptions, rows: &[u32]) -> Vec<Vec<&Arc<Finding>>> {
        let mut matching = vec![Vec::new(); rows.len()];
        narrow_by_each(
            self.0.iter().map(|pattern| pattern.steps.as_slice()),
            (0..rows.len()).collect::<Vec<_>>(),
            |places, step| places.iter().copied().filter(|&place| queries.satisfies(rows[place], step)).collect(),
            |at, places| places.iter().for_each(|&place| matching[place].push(&self.0[at])),
        );
        matching
    }
}
