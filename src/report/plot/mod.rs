//! Figures: panels of marks with one legend, described here and drawn as SVG by `draw`.

mod axis;
mod draw;

pub use axis::Axis;
use plotters::style::RGBColor;

use super::Figure;

/// Colours that stay apart for readers who confuse red and green; the first six are from Okabe and Ito's palette.
const PALETTE: [RGBColor; 10] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(68, 34, 136),
    RGBColor(136, 34, 85),
    RGBColor(153, 153, 51),
    RGBColor(102, 68, 34),
];
pub const INK: RGBColor = RGBColor(28, 36, 48);
const GREY: RGBColor = RGBColor(130, 138, 150);

/// How a line is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pen {
    pub colour: RGBColor,
    /// The length of a dash in pixels; 0 is a solid line.
    pub dash: u32,
}

impl Pen {
    /// For one of several series. Past the palette, colours repeat with dashes.
    pub fn series(index: usize) -> Pen {
        Pen { colour: PALETTE[index % PALETTE.len()], dash: 4 * (index / PALETTE.len()) as u32 }
    }

    /// For something that the series are compared with.
    pub fn reference(index: usize) -> Pen {
        Pen { colour: [INK, GREY][index % 2], dash: [7, 7, 2, 2, 14, 14][index % 6] }
    }
}

/// A shade of blue, from nearly white at 0 to dark at 1.
pub fn shade(depth: f64) -> RGBColor {
    let between = |light: f64, dark: f64| (light + (dark - light) * depth.clamp(0.0, 1.0)).round() as u8;
    RGBColor(between(232.0, 8.0), between(241.0, 69.0), between(250.0, 148.0))
}

/// Something drawn in a panel, in the units of its axes. Points that are not finite are left out.
#[derive(Clone, Debug)]
pub enum Mark {
    Line(Pen, Vec<[f64; 2]>),
    Dots(RGBColor, Vec<[f64; 2]>),
    /// A pale area, from a low to a high value at each x.
    Band(RGBColor, Vec<[f64; 3]>),
    /// A filled rectangle between two corners.
    Block(RGBColor, [[f64; 2]; 2]),
    /// Centred on a point.
    Text(RGBColor, [f64; 2], String),
}

impl Mark {
    fn points(&self) -> Vec<[f64; 2]> {
        match self {
            Mark::Line(_, points) | Mark::Dots(_, points) => points.clone(),
            Mark::Band(_, spans) => {
                let (low, high) =
                    (spans.iter().map(|&[x, low, _]| [x, low]), spans.iter().map(|&[x, _, high]| [x, high]));
                low.chain(high.rev()).collect()
            }
            Mark::Block(_, corners) => corners.to_vec(),
            Mark::Text(_, point, _) => vec![*point],
        }
    }
}

/// One pair of axes.
#[derive(Clone, Debug)]
pub struct Panel {
    pub title: String,
    pub x: Axis,
    pub y: Axis,
    pub marks: Vec<Mark>,
}

/// The arrangement of a figure's panels.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub columns: usize,
    /// The width and height of each panel, in pixels.
    pub panel: [u32; 2],
}

/// Draws panels above a legend.
pub fn figure(name: &str, caption: String, layout: Layout, panels: &[Panel], legend: &[(String, Pen)]) -> Figure {
    Figure::new(name, caption, draw::svg(layout, panels, legend))
}
