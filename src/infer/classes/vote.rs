//! Classes from weighted cases: the nearest cases vote, and an additive model corrects for how they differ.

use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::odds::{Evidence, Odds, Priors, priors};
use crate::cases::Table;
use crate::error::refuse;
use crate::infer::CaseBase;
use crate::infer::members::{fold_lists, pooled_additive, seen_masses};
use crate::infer::rehearsal::Answering;
use crate::learn::lists::{
    Additive, Axis, Classes, Clusters, Ground, LIST, Learner, Places, Rule, Surface, Target, Taught, distance,
    expected_shares, masses_of, places, select, weights,
};
use crate::score::{Backend, Neighbour, Reach};
use crate::{Progress, Result};

/// All that was learned besides the measure.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct VoteFit {
    axes: Vec<Axis>,
    rule: Rule,
    /// The distance that a similarity of 0 stands for.
    reach: f32,
    /// For each class, its log odds.
    additives: Vec<Additive>,
    /// The same by naive Bayes.
    likelihoods: Vec<Additive>,
}

/// One case's say in an answer.
#[derive(Clone, Copy, Debug)]
pub struct Ballot {
    /// Its row among the known cases.
    pub row: usize,
    pub similarity: u16,
    /// The weights of an answer sum to 1.
    pub weight: f32,
}

/// The cases as one rule sees them.
struct Voters<'a> {
    rule: &'a Rule,
    reach: f32,
    additives: &'a [Additive],
    likelihoods: &'a [Additive],
    places: &'a Places,
    labels: &'a [u32],
    /// Case by case, the share that the additive model gives each class.
    expected: &'a [f32],
    priors: &'a Priors,
}

impl Voters<'_> {
    /// Answers one of the `queries` from rows with their similarities, best first.
    fn vote(&self, queries: &Places, query: usize, list: &[(usize, u16)]) -> (Evidence, Vec<Ballot>) {
        let classes = self.priors.len();
        let (rows, distances): (Vec<usize>, Vec<f32>) =
            list.iter().map(|&(row, similarity)| (row, distance(similarity, self.reach))).unzip();
        let weights = weights(&distances);
        let surface = Surface::new(&self.rule.scales, self.rule.nugget, self.places, &rows, queries, query);
        let own = expected_shares(self.additives, queries, query);
        let naive = expected_shares(self.likelihoods, queries, query);
        let cases = rows.iter().map(|&row| (self.labels[row], &self.expected[row * classes..][..classes]));
        // The cases vote twice: by the surface, in which near copies share a vote, and by their plain weights.
        let (shaped, changes) = Classes::votes(&own, 0.0, cases.clone(), &surface.influences(&weights));
        let (plain, _) = Classes::votes(&own, 0.0, cases, &weights);

        let log = |share: f32, floor: f32| libm::logf(share.max(0.0) + floor);
        let clues = |class: usize| {
            let clues = [
                log(shaped[class], 0.02),
                shaped[class].clamp(-0.2, 1.2),
                log(plain[class], 0.02),
                log(own[class], 1e-3),
                changes[class],
                log(naive[class], 1e-3),
                log(self.priors[class] as f32, 0.0),
            ];
            (class as u32, clues)
        };
        let ballot = |(&(row, similarity), &weight)| Ballot { row, similarity, weight };
        (
            Evidence { answer: None, clues: (0..classes).map(clues).collect() },
            list.iter().zip(&weights[1..]).map(ballot).collect(),
        )
    }
}

impl VoteFit {
    /// What the clues are worth before any check has been seen.
    pub const FIRST_ODDS: Odds = Odds([0.6, 1.0, 0.1, 0.5, 0.0, 0.1, -1.0]);

    /// The fit for the mean `rule` of some members, and the evidence that each gives for its own fold, in that order.
    pub fn new(
        learner: &Learner<Classes>,
        members: &[Taught<Classes>],
        (rule, reach): (Rule, f32),
        backend: &Backend,
        progress: &Progress,
    ) -> Result<(VoteFit, Vec<Evidence>)> {
        let Classes { labels, count } = &learner.target;
        let priors = &priors(labels.iter().copied(), *count);
        let mut evidence = Vec::new();
        for member in members.iter().filter(|member| !member.fold.asked.is_empty()) {
            let voters = Voters {
                rule: &member.rule,
                reach: member.rendered.reach,
                additives: &member.trend.additives,
                likelihoods: &member.trend.likelihoods,
                places: learner.places(),
                labels,
                expected: &member.trend.expected,
                priors,
            };
            let (asked, lists) = fold_lists(learner, member, |_| false, backend, progress)?;
            evidence.par_extend(lists.par_iter().enumerate().map(|(query, list)| voters.vote(&asked, query, list).0));
        }
        let masses = seen_masses(learner, members);
        let additive = |class: usize| pooled_additive(members, &masses, |trend| &trend.additives[class]);
        let additives = (0..*count).map(additive).collect();
        let likelihoods =
            (0..*count).map(|class| pooled_additive(members, &masses, |trend| &trend.likelihoods[class])).collect();
        Ok((VoteFit { axes: learner.axes().to_vec(), rule, reach, additives, likelihoods }, evidence))
    }

    /// The same rule, with the trend of each class found anew from some `cases`, as it must be for other classes.
    pub fn for_classes(&self, cases: &Table, classes: &Classes) -> VoteFit {
        let places = places(&self.axes, cases, cases);
        let ground = Ground { axes: self.axes.clone(), masses: masses_of(&self.axes, &places), places };
        let trend = classes.trend(&ground, &(0..cases.rows()).collect::<Vec<_>>(), &Clusters::default());
        VoteFit { additives: trend.additives, likelihoods: trend.likelihoods, ..self.clone() }
    }
}

#[derive(Clone)]
pub struct Vote {
    pub base: CaseBase,
    pub fit: Arc<VoteFit>,
    /// The cases that the axes were made for.
    table: Arc<Table>,
    places: Places,
    labels: Vec<u32>,
    expected: Vec<f32>,
    priors: Priors,
}

impl Vote {
    /// `classes` are those of the base's known cases.
    pub fn new(base: CaseBase, Classes { labels, count }: Classes, fit: Arc<VoteFit>) -> Result<Vote> {
        let VoteFit { axes, rule, additives, likelihoods, .. } = &*fit;
        let table = base.known.table.clone();
        let fit_axes =
            |models: &[Additive]| models.len() == count && models.iter().all(|model| model.fits(axes.iter()));
        if !(Axis::all_fit(axes, &table) && rule.fits(axes) && fit_axes(additives) && fit_axes(likelihoods)) {
            refuse!("what this model learned does not fit its cases"; "train it again");
        }
        let places = places(axes, &table, &table);
        let rows = (0..labels.len()).into_par_iter();
        let expected = rows.flat_map_iter(|row| expected_shares(additives, &places, row)).collect();
        Ok(Vote { priors: priors(labels.iter().copied(), count), base, fit, table, places, labels, expected })
    }

    /// Each query's evidence, and the cases behind it, nearest first.
    pub fn votes(&self, queries: &Table, progress: &Progress) -> Result<Vec<(Evidence, Vec<Ballot>)>> {
        let VoteFit { axes, rule, reach, additives, likelihoods } = &*self.fit;
        let Vote { places: known, labels, expected, priors, .. } = self;
        let voters = Voters { rule, reach: *reach, additives, likelihoods, places: known, labels, expected, priors };
        let asked = places(axes, &self.table, queries);
        let lists = self.base.nearest(&self.base.probes(queries), Reach::Count(LIST), progress)?;
        let with_row = |near: &Neighbour| (self.base.problem.rows[near.case as usize], near.similarity);
        let lists = lists.par_iter().enumerate().with_min_len(16);
        Ok(lists
            .map(|(query, list)| voters.vote(&asked, query, &list.iter().map(with_row).collect::<Vec<_>>()))
            .collect())
    }
}

impl Answering for Vote {
    type Answer = Evidence;

    fn among(&self, rows: &[usize]) -> Result<Vote> {
        let classes = self.priors.len();
        Ok(Vote {
            base: self.base.among(rows)?,
            fit: self.fit.clone(),
            table: self.table.clone(),
            places: select(&self.places, rows),
            labels: rows.iter().map(|&row| self.labels[row]).collect(),
            expected: rows.iter().flat_map(|&row| &self.expected[row * classes..][..classes]).copied().collect(),
            priors: self.priors.clone(),
        })
    }

    fn answers(&self, queries: &Table, progress: &Progress) -> Result<Vec<Evidence>> {
        progress.expect(queries.rows() as u64 * self.labels.len() as u64);
        Ok(self.votes(queries, progress)?.into_iter().map(|(evidence, _)| evidence).collect())
    }
}
