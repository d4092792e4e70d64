//! How far an estimate may be off, learned from held-out errors, from clues about each answer and from the attributes.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::learn::lists::{Additive, Axis, Clusters, Places, pick, select};

pub const FOLDS: usize = 4;

pub type Clues = [f32; 7];

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Spread {
    clue_axes: Vec<Axis>,
    /// Two models whose terms are the clues and then the attributes. `below` is e^(size − skew) and `above` is
    /// e^(size + skew).
    size: Additive,
    skew: Additive,
}

impl Spread {
    /// Also gives each error's `below` and `above` from a fit that did not see its fold, of which there are
    /// [`FOLDS`]. The result is those fits' mean.
    pub fn fit(
        axes: &[&Axis],
        places: Places,
        clues: &[Clues],
        errors: &[f32],
        folds: &[usize],
        groups: Option<&[u64]>,
    ) -> (Spread, Vec<[f32; 2]>) {
        let column = |clue: usize| clues.iter().map(|clues| f64::from(clues[clue])).collect::<Vec<_>>();
        let clue_axes: Vec<Axis> = (0..clues[0].len()).map(|clue| Axis::of_numbers(&column(clue))).collect();
        let axes: Vec<&Axis> = clue_axes.iter().chain(axes.iter().copied()).collect();
        let places = joined(&clue_axes, clues, places);

        let fit = |fold: usize| {
            let seen: Vec<usize> = (0..errors.len()).filter(|&row| folds[row] != fold).collect();
            let places = select(&places, &seen);
            let mut errors = pick(errors, &seen);
            let clusters = Clusters::new(groups, &seen);
            let size = Additive::of_sizes(&axes, &places, &errors, &clusters);
            errors.iter_mut().enumerate().for_each(|(row, error)| *error *= libm::expf(-size.at(&places, row)));
            [size, Additive::of_skews(&axes, &places, &errors, &clusters)]
        };
        let fits: Vec<[Additive; 2]> = (0..FOLDS).into_par_iter().map(fit).collect();
        let held_out = (0..errors.len()).map(|row| sides(fits[folds[row]].each_ref(), &places, row)).collect();
        let [size, skew] = [0, 1].map(|part| Additive::mean(&fits.iter().map(|fit| &fit[part]).collect::<Vec<_>>()));
        (Spread { clue_axes, size, skew }, held_out)
    }

    /// Whether a stored spread can be one over these axes.
    pub fn fits(&self, axes: &[Axis]) -> bool {
        self.clue_axes.len() == Clues::default().len()
            && self.clue_axes.iter().all(|axis| matches!(axis, Axis::Knots(_)))
            && [&self.size, &self.skew].iter().all(|model| model.fits(self.clue_axes.iter().chain(axes)))
    }

    /// Each query's `below` and `above`.
    pub fn sides(&self, places: Places, clues: &[Clues]) -> Vec<[f32; 2]> {
        let places = joined(&self.clue_axes, clues, places);
        (0..clues.len()).map(|row| sides([&self.size, &self.skew], &places, row)).collect()
    }
}

fn joined(clue_axes: &[Axis], clues: &[Clues], places: Places) -> Places {
    let column = |(clue, axis): (usize, &Axis)| clues.iter().map(|clues| axis.place(clues[clue].into())).collect();
    clue_axes.iter().enumerate().map(column).chain(places).collect()
}

fn sides(models: [&Additive; 2], places: &Places, row: usize) -> [f32; 2] {
    let [size, skew] = models.map(|model| model.at(places, row));
    [libm::expf(size - skew), libm::expf(size + skew)]
}
