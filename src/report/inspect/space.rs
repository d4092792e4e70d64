//! The similarity space with its profile and boundary, and the pairs of cases that set the radii.

use indexmap::IndexMap;

use super::pairs::{BinPairs, Pairs};
use crate::model::Regressor;
use crate::output::{count, header, number};
use crate::report::plot::{self, Axis, Layout, Mark, Panel, Pen, shade};
use crate::report::{Document, Figure};

/// The places of the profile's and the boundary's colours among the series.
const PROFILE: usize = 1;
const BOUNDARY: usize = 2;

/// Steps over each run of bins that have pairs, at the solution similarity of a distance.
fn steps(pairs: &Pairs, pen: Pen, distance: fn(&BinPairs) -> f64) -> impl Iterator<Item = Mark> {
    let step = move |bin: &BinPairs| [bin.from, bin.to].map(|x| [x, 1.0 - distance(bin) / pairs.span]);
    pairs.bins.split(|bin| bin.pairs == 0).map(move |run| Mark::Line(pen, run.iter().flat_map(step).collect()))
}

fn panel(title: &str, pairs: &Pairs, densest: u64) -> Panel {
    let [across, down] = pairs.grid;
    let corner = |column: usize, row: usize| [column as f64 / across as f64, row as f64 / down as f64];
    let cells = pairs.density.iter().enumerate().filter(|(_, pairs)| **pairs > 0).map(|(cell, &pairs)| {
        let (column, row, depth) = (cell / down, cell % down, (pairs as f64).ln_1p() / (densest as f64).ln_1p());
        Mark::Block(shade(depth), [corner(column, row), corner(column + 1, row + 1)])
    });
    let mut marks: Vec<Mark> = cells.chain([Mark::Dots(shade(0.5), pairs.points.clone())]).collect();
    marks.extend(steps(pairs, Pen::series(BOUNDARY), |bin| bin.gap));
    marks.extend(steps(pairs, Pen::series(PROFILE), |bin| bin.radius));
    let widest = pairs.bins.iter().filter_map(|bin| Some([bin.similarity?, 1.0 - bin.radius / pairs.span]));
    marks.push(Mark::Dots(Pen::series(PROFILE).colour, widest.collect()));
    let (x, y) = (Axis::linear("Problem similarity"), Axis::linear("Solution similarity"));
    Panel { title: title.into(), x: x.between(0.0, 1.0), y: y.between(-0.02, 1.02), marks }
}

/// What the distances are taken on, if not on the target itself.
fn working_scale(model: &Regressor) -> &'static str {
    match (model.log_target(), model.case_base().known.adaptation.is_some()) {
        (false, false) => "",
        (true, false) => " Distances are between the logarithms of the labels.",
        (false, true) => " Distances are between the labels after adaptation.",
        (true, true) => " Distances are between the logarithms of the labels, after adaptation.",
    }
}

pub fn figure(model: &Regressor, before: Option<&Pairs>, after: &Pairs) -> Figure {
    let densest = before.into_iter().chain([after]).flat_map(|pairs| &pairs.density).copied().max().unwrap_or(0);
    let panels = match before {
        Some(before) => vec![panel("Before training", before, densest), panel("After training", after, densest)],
        None => vec![panel("", after, densest)],
    };
    let mut caption = String::from(match (after.points.is_empty(), after.is_sampled) {
        (false, _) => "Each blue dot is a pair of cases.",
        (true, false) => "All pairs of cases; darker cells have more, on a logarithmic scale.",
        (true, true) => "A sample of the pairs of cases; darker cells have more, on a logarithmic scale.",
    });
    let mut legend = Vec::new();
    if model.profile().is_some() {
        caption += " In each bin the profile is the least solution similarity of all pairs, with a dot on the pair that \
                    sets it, and the boundary is the greatest. A higher profile gives narrower intervals.";
        legend = vec![("profile".to_owned(), Pen::series(PROFILE)), ("boundary".to_owned(), Pen::series(BOUNDARY))];
    }
    caption += working_scale(model);
    plot::figure("similarity space", caption, Layout { columns: 2, panel: [510, 380] }, &panels, &legend)
}

/// Adds a row for each bin that has pairs, the most similar first.
pub fn add_radii(model: &Regressor, bins: &[BinPairs], document: &mut Document) {
    let (id, target) = (&model.cases().ids.name, &model.cases().target);
    let mut rows = vec![header(["Similarity", "Pairs", "Radius", id, &target.name, id, &target.name])];
    for (bin, pair) in bins.iter().rev().filter_map(|bin| bin.widest.as_ref().map(|pair| (bin, pair))) {
        let own = [format!("{:.3} to {:.3}", bin.from, bin.to), count(bin.pairs), number(bin.radius)];
        let cases = pair.iter().flat_map(|case| [case.id.clone(), target.number_text(case.label)]);
        rows.push(own.into_iter().chain(cases).collect());
    }
    document.table("<>", rows);
    document.paragraph(format!(
        "A radius is the greatest distance of two labels in its bin, so one wrong label can widen it.{}",
        working_scale(model)
    ));
    // Among dissimilar cases, the extreme labels rightly set every radius.
    let pairs: Vec<_> =
        bins.iter().rev().filter(|bin| bin.radius > 0.0).filter_map(|bin| bin.widest.as_ref()).collect();
    let (top, mut radii_set) = (pairs.len() / 2, IndexMap::<&str, usize>::new());
    pairs[..top].iter().copied().flatten().for_each(|case| *radii_set.entry(&case.id).or_default() += 1);
    let busiest = radii_set.into_iter().max_by_key(|&(_, radii)| radii);
    if let Some((case, radii)) = busiest.filter(|&(_, radii)| radii > 2 && radii * 2 >= top) {
        document
            .paragraph(format!("The case with {id} {case} is in {radii} of the first {top} pairs; check it first."));
    }
}
