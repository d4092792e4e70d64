//! The weights of a measure, and each attribute's function or table.

use indexmap::IndexMap;

use crate::Result;
use crate::cases::{Column, MISSING_SYMBOL, Symbols, Table, Values, quantile, sorted_present};
use crate::measure::{self, Curve, MeasureFile, Shape};
use crate::output::percent;
use crate::report::plot::{self, Axis, INK, Layout, Mark, Panel, Pen, shade};
use crate::report::{Document, Figure};

/// The most attributes that are drawn, by weight.
const MOST_ATTRIBUTES: usize = 30;
/// The most symbols of a table that are drawn, by frequency.
const MOST_SYMBOLS: usize = 12;
/// The points at which a function is drawn.
const SAMPLES: usize = 200;
/// The queries for which a function is drawn, as quantiles of the cases.
const QUERIES: [(&str, f64); 3] =
    [("a low query (10th percentile)", 0.1), ("the median", 0.5), ("a high query (90th)", 0.9)];

pub fn weights(weights: &IndexMap<String, f64>) -> Figure {
    let mut shown: Vec<(&String, f64)> = weights.iter().map(|(name, &weight)| (name, weight)).collect();
    shown.sort_by(|a, b| b.1.total_cmp(&a.1));
    shown.truncate(MOST_ATTRIBUTES);
    shown.reverse();
    let bar = |(row, &(_, weight)): (usize, &(&String, f64))| {
        Mark::Block(Pen::series(0).colour, [[0.0, row as f64 - 0.33], [weight, row as f64 + 0.33]])
    };
    let panel = Panel {
        title: "Weights".into(),
        x: Axis::percent("Share of the weight").starting_at(0.0),
        y: Axis::names("", shown.iter().map(|&(name, _)| name.clone()).collect()),
        marks: shown.iter().enumerate().map(bar).collect(),
    };
    let caption = match weights.len() - shown.len() {
        0 => "How much each attribute counts in the similarity.".into(),
        more => format!("How much each attribute counts in the similarity; {more} lighter ones are left out."),
    };
    let layout = Layout { columns: 1, panel: [500, (80 + 17 * shown.len() as u32).max(300)] };
    plot::figure("weights", caption, layout, &[panel], &[])
}

fn function(title: String, column: &Column, numbers: &[f64], axis: &measure::Axis, points: &Curve) -> Option<Panel> {
    let mut sorted = sorted_present(numbers);
    let (&least, &most) = sorted.first().zip(sorted.last())?;
    let queries = QUERIES.map(|(_, share)| quantile(&sorted, share));
    // Between the few values that cases have, a function means little.
    sorted.dedup();
    let has_few = sorted.len() <= 12;
    if sorted.len() > SAMPLES {
        sorted =
            (0..=SAMPLES).map(|step| least + (most - least) * step as f64 / SAMPLES as f64).chain(queries).collect();
        sorted.sort_by(f64::total_cmp);
    }
    let marks = queries.iter().enumerate().flat_map(|(index, &query)| {
        let at = |&case: &f64| [case, points.at(axis.position_of_number(case) - axis.position_of_number(query))];
        let (pen, line) = (Pen::series(index), sorted.iter().map(at).collect::<Vec<_>>());
        has_few.then(|| Mark::Dots(pen.colour, line.clone())).into_iter().chain([Mark::Line(pen, line)])
    });
    let (x, y) = (Axis::of_column("The case's value", column), Axis::linear("Local similarity").between(-0.03, 1.03));
    Some(Panel { title, x, y, marks: marks.collect() })
}

fn table(mut title: String, symbols: &Symbols, shape: &Shape) -> Option<Panel> {
    let mut counts = vec![0; symbols.names.len()];
    symbols.codes.iter().filter(|&&code| code != MISSING_SYMBOL).for_each(|&code| counts[code as usize] += 1);
    let mut shown: Vec<usize> = (0..counts.len()).collect();
    shown.sort_by_key(|&code| std::cmp::Reverse(counts[code]));
    if shown.len() > MOST_SYMBOLS {
        title += &format!(", commonest {MOST_SYMBOLS} of {} symbols", shown.len());
        shown.truncate(MOST_SYMBOLS);
    }
    shown.sort_by_key(|&code| &symbols.names[code]);
    let mut marks = Vec::new();
    for (row, &query) in shown.iter().rev().enumerate() {
        for (column, &case) in shown.iter().enumerate() {
            let ([x, y], similarity) = ([column as f64, row as f64], shape.of_symbols(query as u32, case as u32));
            marks.push(Mark::Block(shade(similarity), [[x - 0.49, y - 0.49], [x + 0.49, y + 0.49]]));
            let colour = if similarity > 0.62 { plotters::style::WHITE } else { INK };
            marks.push(Mark::Text(colour, [x, y], format!("{similarity:.2}")));
        }
    }
    let names: Vec<String> = shown.iter().map(|&code| symbols.names[code].clone()).collect();
    let y = Axis::names("Query", names.iter().rev().cloned().collect());
    (!names.is_empty()).then(|| Panel { title, x: Axis::names("Case", names), y, marks })
}

pub fn section(cases: &Table, measure: &MeasureFile) -> Result<Document> {
    let measure = measure.bind(cases)?;
    let weights = measure.weights();
    let mut order: Vec<usize> = (0..weights.len()).filter(|&attribute| weights[attribute] > 0.0).collect();
    order.sort_by(|&a, &b| weights[b].total_cmp(&weights[a]));
    let (mut functions, mut tables) = (Vec::new(), Vec::new());
    for &attribute in order.iter().take(MOST_ATTRIBUTES) {
        let (column, shape) = (&cases.columns()[attribute], &measure.locals[attribute].shape);
        let title = format!("{} ({})", column.name, percent(weights[attribute]));
        match (&column.values, shape) {
            (Values::Numbers(numbers), Shape::Function { axis, points }) => {
                functions.extend(function(title, column, numbers, axis, points))
            }
            (Values::Symbols(symbols), _) => tables.extend(table(title, symbols, shape)),
            _ => {}
        }
    }

    let mut document = Document::new("Local similarities");
    let left_out = weights.len() - functions.len() - tables.len();
    if left_out > 0 {
        document
            .paragraph(format!("Attributes with little or no weight are left out: {left_out} of {}.", weights.len()));
    }
    if !functions.is_empty() {
        let legend: Vec<_> =
            QUERIES.iter().enumerate().map(|(index, query)| (query.0.to_owned(), Pen::series(index))).collect();
        let layout = Layout { columns: if functions.len() == 4 { 2 } else { 3 }, panel: [344, 230] };
        let caption =
            "How similar a case's value is to that of three queries. Each title gives the attribute's weight.";
        document.figure(plot::figure("functions", caption.into(), layout, &functions, &legend));
    }
    if !tables.is_empty() {
        let is_large = tables.iter().any(|table| table.marks.len() > 2 * 6 * 6);
        let layout =
            if is_large { Layout { columns: 2, panel: [516, 400] } } else { Layout { columns: 3, panel: [344, 270] } };
        let caption = "How similar a case's symbol is to the query's. Each title gives the attribute's weight.";
        document.figure(plot::figure("tables", caption.into(), layout, &tables, &[]));
    }
    Ok(document)
}
