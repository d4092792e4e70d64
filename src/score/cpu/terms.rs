//! What a block's tally adds to each error, once the profile is known. `docs/method.md` derives the sums.
//!
//! The loops over lanes are plain, and the compiler turns them into vector code.

use fearless_simd::prelude::*;

use super::simd::{LANES, load_halves};
use super::tally::Tally;
use crate::cases::Solutions;
use crate::score::Problem;

/// Some lanes of a block whose cases have one solution.
pub struct Run {
    pub solution: usize,
    /// All ones in its lanes.
    mask: [u32; LANES],
}

impl Run {
    pub fn of_lane(tally: &Tally, problem: &Problem, lane: usize) -> Run {
        let solution = problem.ranks.labels[tally.cases.start + lane] as usize;
        Run { solution, mask: std::array::from_fn(|other| if other == lane { u32::MAX } else { 0 }) }
    }

    /// The longest runs of a block.
    pub fn all<'a>(tally: &Tally, problem: &'a Problem) -> impl Iterator<Item = Run> + use<'a> {
        let labels = &problem.ranks.labels[tally.cases.clone()];
        labels.chunk_by(|a, b| a == b).map(move |run| Run {
            solution: run[0] as usize,
            mask: std::array::from_fn(|lane| if labels.get(lane) == Some(&run[0]) { u32::MAX } else { 0 }),
        })
    }

    #[inline(always)]
    pub fn sum<S: Simd>(&self, simd: S, counts: &[u32; LANES]) -> u32 {
        let (counts, mask) = (load_halves(simd, counts), load_halves(simd, &self.mask));
        ((counts[0] & mask[0]) + (counts[1] & mask[1])).reduce_sum()
    }
}

/// The credible sets of a block's cases.
pub struct Sets {
    /// For each solution, whether each lane's set holds it.
    holds: Vec<[bool; LANES]>,
    /// Each lane's imprecise triples whose u has a solution in the set.
    pub pci: [u64; LANES],
}

impl Sets {
    /// The summed sizes of the first so many sets.
    #[inline(always)]
    pub fn sizes(&self, lanes: usize) -> usize {
        self.holds.iter().map(|holds| holds[..lanes].iter().filter(|&&holds| holds).count()).sum()
    }

    pub fn of_lane(&self, lane: usize) -> impl Iterator<Item = usize> {
        (0..self.holds.len()).filter(move |&solution| self.holds[solution][lane])
    }
}

/// What the cases of one solution ask of each lane's label. Distances are signed, which AVX2 compares best.
struct Demand {
    solution: usize,
    /// The least radius among them.
    radius: [i32; LANES],
    /// How many have that radius, and how many there are.
    at_radius: [u32; LANES],
    cases: [u32; LANES],
    /// The distance of the lane's own label to them.
    distance: [i32; LANES],
}

/// One measure's profile, with the counts that follow from it.
pub struct Terms<'a> {
    problem: &'a Problem,
    solutions: &'a Solutions,
    radii: &'a [Option<u32>],
    /// For each solution and bin, the cases that are nearer to the solution than the bin's radius.
    within_radius: Vec<u32>,
    /// For each solution and each other, the cases that are nearer to the first than the other is.
    within_distance: Vec<u32>,
}

impl<'a> Terms<'a> {
    pub fn new(problem: &'a Problem, solutions: &'a Solutions, radii: &'a [Option<u32>]) -> Terms<'a> {
        let ranks = &problem.ranks;
        let mut within_radius = Vec::new();
        let mut within_distance = Vec::new();
        for centre in 0..solutions.count() {
            let distance = |solution: usize| solutions.distances_from(solution)[centre];
            let sizes = ranks.distinct.iter().enumerate();
            let mut around: Vec<(u32, u32)> =
                sizes.map(|(place, &own)| (distance(own as usize), ranks.cases_of(place).len() as u32)).collect();
            around.sort_unstable();
            let mut before = vec![0];
            around.iter().for_each(|(_, cases)| before.push(before[before.len() - 1] + cases));
            let nearer_than = |limit: u32| before[around.partition_point(|&(distance, _)| distance < limit)];
            within_radius.extend(radii.iter().map(|radius| nearer_than(radius.unwrap_or(0))));
            within_distance.extend((0..solutions.count()).map(distance).map(nearer_than));
        }
        Terms { problem, solutions, radii, within_radius, within_distance }
    }

    /// A run's share of `ss2p` and of `pii`.
    #[inline(always)]
    pub fn squares_and_pii<S: Simd>(&self, simd: S, tally: &Tally, run: &Run) -> (u128, u64) {
        let Terms { solutions, radii, .. } = *self;
        let mut squares = 0;
        let mut pii = 0;
        for (other, &distance) in solutions.distances_from(run.solution).iter().enumerate() {
            let too_near = self.within_distance[other * solutions.count() + run.solution];
            for (cell, radius) in (other * radii.len()..).zip(radii) {
                let Some(radius) = radius.filter(|&radius| radius > distance) else { continue };
                let pairs = run.sum(simd, &tally.counts[cell]);
                let slack = solutions.length(radius) - solutions.length(distance);
                squares += u128::from(pairs) * u128::from(slack) * u128::from(slack);
                // The query itself is one of the cases in the interval.
                pii += u64::from(pairs) * u64::from(self.within_radius[cell] - too_near - 1);
            }
        }
        (squares, pii)
    }

    /// Takes each case's pair with itself out of a tally.
    pub fn leave_out(&self, tally: &mut Tally) {
        for (lane, &label) in self.problem.ranks.labels[tally.cases.clone()].iter().enumerate() {
            tally.counts[label as usize * self.radii.len() + tally.own_bins[lane]][lane] -= 1;
        }
    }

    #[inline(always)]
    fn demand(&self, tally: &Tally, own: &[usize; LANES], solution: usize) -> Demand {
        let distance_of = |lane: usize| self.solutions.distances_from(own[lane])[solution] as i32;
        let mut distance = [distance_of(0); LANES];
        if own[0] != own[LANES - 1] {
            distance = std::array::from_fn(distance_of);
        }
        let mut least = [i32::MAX; LANES];
        let mut at_radius = [0; LANES];
        let mut cases = [0; LANES];
        for (counts, radius) in tally.counts[solution * self.radii.len()..].iter().zip(self.radii) {
            let Some(radius) = *radius else { continue };
            for lane in 0..LANES {
                let radius = if counts[lane] == 0 { i32::MAX } else { radius as i32 };
                let kept = if radius < least[lane] { 0 } else { at_radius[lane] };
                at_radius[lane] = kept + if radius > least[lane] { 0 } else { counts[lane] };
                least[lane] = least[lane].min(radius);
                cases[lane] += counts[lane];
            }
        }
        Demand { solution, radius: least, at_radius, cases, distance }
    }

    /// The sets, among the solutions that some case has.
    #[inline(always)]
    pub fn sets(&self, tally: &Tally) -> Sets {
        let ranks = &self.problem.ranks;
        let own =
            std::array::from_fn(|lane| ranks.labels[(tally.cases.start + lane).min(tally.cases.end - 1)] as usize);
        let mut demands = Vec::with_capacity(ranks.distinct.len());
        for &solution in &ranks.distinct {
            demands.push(self.demand(tally, &own, solution as usize));
        }
        let mut sets = Sets { holds: vec![[false; LANES]; self.solutions.count()], pci: [0; LANES] };
        for (place, &candidate) in ranks.distinct.iter().enumerate() {
            let distances = self.solutions.distances_from(candidate as usize);
            let mut room = [0; LANES];
            let mut imprecise = [0; LANES];
            for demand in &demands {
                let distance = distances[demand.solution] as i32;
                for lane in 0..LANES {
                    room[lane] = room[lane].min(demand.radius[lane] - distance);
                    // In the set no distance is above a radius, so only those that equal it are not below it.
                    let at_radius = if distance == demand.radius[lane] { demand.at_radius[lane] } else { 0 };
                    let within = demand.cases[lane] - at_radius;
                    imprecise[lane] += if demand.distance[lane] > distance { 0 } else { within };
                }
            }
            let cases = ranks.cases_of(place).len() as u32;
            let holds = &mut sets.holds[candidate as usize];
            for lane in 0..LANES {
                let others = if room[lane] < 0 { 0 } else { cases - u32::from(own[lane] == candidate as usize) };
                holds[lane] = room[lane] >= 0;
                sets.pci[lane] += u64::from(others) * u64::from(imprecise[lane]);
            }
        }
        sets
    }
}
