//! The generations. Each draws some cases as queries, and fetches their lists under the members' mean measure. Every
//! member then learns from the part of those lists that it sees.

use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::axis::{Axis, Places, masses_of, places};
use super::member::{Gene, Member};
use super::population::Population;
use super::rendering::{Given, Rendered};
use super::rule::Rule;
use super::surface::LIST;
use super::target::{Example, Ground, Target};
use crate::cases::{Labels, Table};
use crate::learn::{Apart, all_but};
use crate::measure::{FixedMeasure, Measure, MeasureFile, MeasureSource};
use crate::random::stream;
use crate::score::{Backend, Bins, Neighbour, Plan, Probes, Problem, Reach, Scorer, Wanted};
use crate::{Progress, Result};

/// The gradient steps of each member in a generation.
const STEPS: usize = 12;
const LEAST_BATCH: usize = 4;
/// The rate of learning falls from this to 0 over the generations.
const FIRST_RATE: f32 = 0.25;

#[derive(Clone, Debug)]
pub struct ListSettings {
    pub generations: usize,
    /// The offspring of each member in the first generation.
    pub population: usize,
    /// Multiplies every step.
    pub mutation: f32,
    /// The most queries of a generation, which the members share out.
    pub sample: usize,
    pub init: Option<MeasureSource>,
    pub weights_only: bool,
    /// Whether all of the additive adjustment is applied. Otherwise its share is learned.
    pub adapts_fully: bool,
    pub seed: u64,
}

/// All that changes from one generation to the next, and so all that a checkpoint needs.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ListsState {
    /// For each generation so far, the mean size of its errors, on the scale of the learner's labels.
    pub errors: Vec<f32>,
    /// For each member, its genes. They are all 0 if there are none.
    pub genes: Vec<Vec<Gene>>,
    /// A measure to start from, in place of any that the settings name.
    pub start: Option<MeasureFile>,
}

/// One member's blind spot.
pub struct Fold {
    /// The cases that it does not see, in rising order.
    pub unseen: Vec<usize>,
    /// Those of them that it is tested on.
    pub asked: Vec<usize>,
}

impl Fold {
    /// The others of so many cases.
    pub fn seen(&self, cases: usize) -> Vec<usize> {
        all_but(cases, &self.unseen)
    }
}

pub struct Learner<T: Target> {
    table: Arc<Table>,
    ground: Ground,
    pub target: T,
    /// One for each member.
    folds: Vec<Fold>,
    apart: Apart,
    settings: ListSettings,
    given: Option<Given>,
    members: Vec<Member<T>>,
    /// Its order is that of the table.
    problem: Arc<Problem>,
    scorer: Box<dyn Scorer>,
    state: ListsState,
}

/// What one member has learned, for answering the cases of its fold.
pub struct Taught<'a, T: Target> {
    pub rule: Rule,
    pub rendered: Rendered,
    pub trend: &'a T::Trend,
    pub fold: &'a Fold,
}

impl<T: Target> Learner<T> {
    pub fn new(
        table: Arc<Table>,
        target: T,
        folds: Vec<Fold>,
        apart: Apart,
        settings: ListSettings,
        backend: &Backend,
    ) -> Result<Self> {
        let axes: Vec<Axis> = table.columns().par_iter().map(Axis::new).collect();
        let places = places(&axes, &table, &table);
        let masses = masses_of(&axes, &places);
        let problem = Arc::new(Problem::new(&table, Labels::on_grid(&vec![0.0; table.rows()]), Bins::default(), None));
        let scorer = backend.scorer(problem.clone(), Wanted::of(&[]), 0)?;
        let ground = Ground { axes, places, masses };
        let mut learner = Learner {
            table,
            ground,
            target,
            folds,
            apart,
            settings,
            given: None,
            members: Vec::new(),
            problem,
            scorer,
            state: ListsState::default(),
        };
        learner.start_from(learner.settings.init.clone())?;
        Ok(learner)
    }

    fn start_from(&mut self, init: Option<MeasureSource>) -> Result<()> {
        let init = init.map(|init| init.bind(&self.table)).transpose()?;
        self.given = init.map(|init| Given::new(init.open_to_queries(&self.table), &self.table));
        let weights = self.given.as_ref().map(|given| given.losses.as_slice());
        self.members = self
            .folds
            .par_iter()
            .map(|fold| Member::new(&self.ground, &self.target, &fold.unseen, self.apart.groups.as_deref(), weights))
            .collect();
        self.state.genes = self.first_genes();
        Ok(())
    }

    fn first_genes(&self) -> Vec<Vec<Gene>> {
        vec![vec![Gene::default(); self.members[0].first.genes()]; self.members.len()]
    }

    pub fn state(&self) -> &ListsState {
        &self.state
    }

    /// Carries on from a state, unless it cannot be one of this learner.
    pub fn restore(&mut self, mut state: ListsState) -> bool {
        if state.genes.is_empty() {
            state.genes = self.first_genes();
        }
        let fits = state.errors.len() <= self.settings.generations
            && state.genes.iter().map(Vec::len).eq(self.state.genes.iter().map(Vec::len))
            && (state.start == self.state.start
                || self.start_from(state.start.clone().map(Into::into).or(self.settings.init.clone())).is_ok());
        if fits {
            self.state = state;
        }
        fits
    }

    pub fn generations(&self) -> usize {
        self.settings.generations
    }

    pub fn table(&self) -> &Table {
        &self.table
    }

    pub fn apart(&self) -> &Apart {
        &self.apart
    }

    pub fn axes(&self) -> &[Axis] {
        &self.ground.axes
    }

    pub fn places(&self) -> &Places {
        &self.ground.places
    }

    pub fn plan(&self, backend: &Backend) -> Result<Plan> {
        backend.plan(&self.problem, Wanted::of(&[]), 0)
    }

    /// The pairs that a generation's lists are chosen from.
    pub fn pairs_per_generation(&self) -> u64 {
        self.settings.sample.min(self.table.rows()) as u64 * self.table.rows() as u64
    }

    fn rules(&self, genes: &[Vec<Gene>]) -> Vec<Rule> {
        self.members.iter().zip(genes).map(|(member, genes)| member.rule(&self.ground, genes)).collect()
    }

    fn render(&self, first: &Rule, rule: &Rule) -> Rendered {
        self.given.as_ref().map_or_else(|| Rendered::of(rule, self.axes()), |given| given.following(first, rule))
    }

    /// The members' mean rule and its measure: as they are now, and as they were at the start.
    pub fn mean(&self) -> [(Rule, Rendered); 2] {
        let [rule, first] = [&self.state.genes, &self.first_genes()].map(|genes| Rule::mean(&self.rules(genes)));
        [&rule, &first].map(|rule| (rule.clone(), self.render(&first, rule)))
    }

    pub fn taught(&self) -> Vec<Taught<'_, T>> {
        let rules = self.rules(&self.state.genes).into_iter().zip(self.rules(&self.first_genes()));
        let taught = self.members.iter().zip(&self.folds).zip(rules).map(|((member, fold), (rule, first))| Taught {
            rendered: self.render(&first, &rule),
            rule,
            trend: &member.trend,
            fold,
        });
        taught.collect()
    }

    /// The nearest other cases of some cases, and the integers that found them.
    pub fn lists(
        &self,
        measure: &Measure,
        cases: &[usize],
        count: usize,
        progress: &Progress,
    ) -> Result<(Vec<Vec<Neighbour>>, Arc<FixedMeasure>)> {
        let fixed = Arc::new(measure.quantise(&self.problem.cases)?);
        let queries = Probes::of_cases(&self.problem, &fixed, cases.iter().copied());
        Ok((self.scorer.nearest(&fixed, &queries, Reach::Count(count), progress)?, fixed))
    }

    /// One generation of every member. If it fails, nothing has changed.
    pub fn step(&mut self, progress: &Progress) -> Result<()> {
        progress.advance(0)?;
        let generation = self.state.errors.len();
        let cases = self.table.rows();
        let random = &mut stream(self.settings.seed, &[1, generation as u64]);
        let queries = rand::seq::index::sample(random, cases, self.settings.sample.min(cases)).into_vec();
        let [(_, rendered), _] = self.mean();
        // A member does not see all of a list, so the lists are longer than it needs.
        let length = if self.apart.is_needed() { LIST * 6 } else { LIST * 3 / 2 };
        let (mut lists, fixed) = self.lists(&rendered.measure, &queries, length, progress)?;
        for (&query, list) in queries.iter().zip(&mut lists) {
            let may_inform = self.apart.may_inform(&[query]);
            list.retain(|near| may_inform(near.case as usize));
        }

        // Few cases get few queries, which keeps the measure from fitting their noise.
        let batch = (2 * cases).min(self.settings.sample).div_ceil(STEPS * self.members.len()).max(LEAST_BATCH);
        let learn = |(place, (member, genes)): (usize, (&Member<T>, &Vec<Gene>))| {
            let seen = |list: &[Neighbour]| {
                list.iter().map(|near| near.case as usize).filter(|&case| member.sees[case]).take(LIST).collect()
            };
            let own = queries.iter().zip(&lists).filter(|&(&query, _)| member.sees[query]);
            let examples =
                own.map(|(&query, list)| (query, seen(list))).filter(|example: &Example| !example.1.is_empty());
            // Members start at different queries.
            let examples: Vec<Example> =
                examples.cycle().skip(place * STEPS * batch * 3 / 4).take(STEPS * batch).collect();
            let mut genes = genes.clone();
            if generation == 0 {
                let population = Population {
                    size: self.settings.population,
                    mutation: self.settings.mutation,
                    measure: &fixed,
                    reach: rendered.reach,
                    problem: &self.problem,
                    scorer: &*self.scorer,
                };
                let random = &mut stream(self.settings.seed, &[2, place as u64]);
                population.select(member, &self.target, &examples, random, &mut genes)?;
            }
            let errors = self.descend(member, examples.chunks(batch), &mut genes);
            Ok((genes, errors / examples.len().max(1) as f32))
        };
        let learned =
            self.members.par_iter().zip(&self.state.genes).enumerate().map(learn).collect::<Result<Vec<_>>>()?;
        self.state.errors.push(learned.iter().map(|(_, error)| error).sum::<f32>() / learned.len() as f32);
        self.state.genes = learned.into_iter().map(|(genes, _)| genes).collect();
        Ok(())
    }

    /// A step of Adam on each batch. It gives the sum of the errors' sizes.
    fn descend<'a>(&self, member: &Member<T>, batches: impl Iterator<Item = &'a [Example]>, genes: &mut [Gene]) -> f32 {
        let ListSettings { generations, mutation, weights_only, adapts_fully, .. } = self.settings;
        let paces = member.first.paces(
            &self.ground.axes(),
            weights_only || self.given.is_some(),
            adapts_fully,
            T::SPACES_SYMBOLS,
        );
        let mut errors = 0.0;
        for (step, examples) in (self.state.errors.len() * STEPS..).zip(batches) {
            let (gradient, more) =
                member.gradient(&self.ground, &self.target, &member.rule(&self.ground, genes), examples);
            let rate = FIRST_RATE * mutation * (1.0 - step as f32 / (generations as f32 * STEPS as f32));
            for ((gene, slope), &pace) in genes.iter_mut().zip(gradient).zip(&paces) {
                gene.descend(slope, pace, self.table.rows(), step, rate);
            }
            errors += more;
        }
        errors
    }
}
