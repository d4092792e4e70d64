//! Draws a figure with plotters, which escapes all text.

use plotters::coord::Shift;
use plotters::element::DashedPathElement;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use unicode_width::UnicodeWidthStr;

use super::{INK, Layout, Mark, Panel, Pen};
use crate::output::terminal_text;

/// Plotters rounds to whole units, so a pixel has several, which keeps curves smooth.
const UNITS: u32 = 4;
const FONT: &str = "Helvetica, Arial, sans-serif";
/// The mean width of a letter of a label, in pixels.
const LETTER: f64 = 6.6;
const LEGEND_ROW: u32 = 20;
const TITLE_LINE: u32 = 15;
const MOST_TITLE_LINES: usize = 3;
const GRID: RGBColor = RGBColor(230, 233, 238);

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

fn font(pixels: f64) -> TextStyle<'static> {
    // The SVG backend divides a size by 1.24.
    (FONT, pixels * 1.24 * f64::from(UNITS)).into_font().color(&INK)
}

fn width(text: &str) -> u32 {
    (text.width() as f64 * LETTER).ceil() as u32
}

/// Users' text, cut to so many pixels, without the control characters that XML forbids.
fn fitted(text: &str, pixels: u32) -> String {
    let mut text: String =
        terminal_text(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}").chars().take(200).collect();
    if width(&text) > pixels {
        while text.pop().is_some() && width(&text) + width("…") > pixels {}
        text.push('…');
    }
    text
}

/// A title that is too wide goes on in further lines, which break after a blank or an underscore.
fn title_lines(title: &str, pixels: u32) -> Vec<String> {
    let mut lines = vec![String::new()];
    for word in title.split_inclusive([' ', '_']) {
        let last = lines.len() - 1;
        if lines.len() < MOST_TITLE_LINES && !lines[last].is_empty() && width(&lines[last]) + width(word) > pixels {
            lines.push(word.into());
        } else {
            lines[last] += word;
        }
    }
    lines.iter().map(|line| fitted(line.trim_end(), pixels)).collect()
}

pub fn svg(Layout { columns, panel: [across, down] }: Layout, panels: &[Panel], legend: &[(String, Pen)]) -> String {
    let columns = columns.min(panels.len()).max(1);
    let rows = panels.len().div_ceil(columns).max(1);
    let (wide, plots) = (across * columns as u32, down * rows as u32);
    let legend = arrange_legend(legend, wide);
    let high = plots + legend.len() as u32 * LEGEND_ROW + 6;

    let mut svg = String::new();
    let draw = |root: Area| {
        root.fill(&WHITE)?;
        let (above, below) = root.split_vertically(plots * UNITS);
        above.split_evenly((rows, columns)).iter().zip(panels).try_for_each(|(area, panel)| draw_panel(area, panel))?;
        draw_legend(&below, &legend)?;
        root.present()
    };
    draw(SVGBackend::with_string(&mut svg, (wide * UNITS, high * UNITS)).into_drawing_area())
        .expect("a string takes all");
    let size = |units: u32| format!("width=\"{}\" height=\"{}\"", wide * units, high * units);
    // Smoothed edges would leave seams between the cells of a density.
    svg.replace("<rect ", "<rect shape-rendering=\"crispEdges\" ").replacen(
        &size(UNITS),
        &format!("{} stroke-linejoin=\"round\"", size(1)),
        1,
    )
}

fn stroke(pen: Pen) -> ShapeStyle {
    pen.colour.stroke_width(if pen.dash == 0 { 7 } else { 5 })
}

fn draw_panel(area: &Area, panel: &Panel) -> Drawn {
    let (across, down) = (area.dim_in_pixel().0 / UNITS, area.dim_in_pixel().1 / UNITS);
    let points: Vec<[f64; 2]> = panel.marks.iter().flat_map(Mark::points).collect();
    let mut y = panel.y.rule(points.iter().map(|point| point[1]), (down as usize / 36).max(4));
    y.ticks.iter_mut().for_each(|tick| tick.1 = fitted(&tick.1, across / 3));
    let left =
        y.ticks.iter().map(|tick| width(&tick.1)).max().unwrap_or(0) + if panel.y.title.is_empty() { 12 } else { 32 };
    let mut x = panel.x.rule(points.iter().map(|point| point[0]), (across as usize / 48).max(4));
    if panel.x.has_names() {
        let each = (across - left - 22) / x.ticks.len().max(1) as u32;
        x.ticks.iter_mut().for_each(|tick| tick.1 = fitted(&tick.1, each));
    }

    // The last tick may stand at the very end of its axis.
    let right = x.ticks.last().filter(|_| !panel.x.has_names()).map_or(0, |tick| width(&tick.1) / 2 + 2).max(16);

    // Bold letters are wider.
    let title = title_lines(&panel.title, (across - left) * 5 / 6);
    let top = if panel.title.is_empty() { 10 } else { 13 + TITLE_LINE * title.len() as u32 };
    let heading = (FONT, 13.0 * 1.24 * f64::from(UNITS), FontStyle::Bold).into_font().color(&INK);
    let centre = ((left + across - 12) / 2 * UNITS) as i32;
    for (line, y) in title.iter().zip((9..).step_by(TITLE_LINE as usize)) {
        area.draw_text(line, &heading.pos(Pos::new(HPos::Center, VPos::Top)), (centre, y * UNITS as i32))?;
    }
    let mut chart = ChartBuilder::on(area)
        .margin_top(top * UNITS)
        .margin_right(right * UNITS)
        .margin_left(4 * UNITS)
        .margin_bottom(6 * UNITS)
        .x_label_area_size(38 * UNITS)
        .y_label_area_size(left * UNITS)
        .build_cartesian_2d(x, y)?;
    let mut mesh = chart.configure_mesh();
    if panel.x.has_names() {
        mesh.disable_x_mesh();
    }
    if panel.y.has_names() {
        mesh.disable_y_mesh();
    }
    mesh.bold_line_style(GRID.stroke_width(3))
        .axis_style(INK.stroke_width(3))
        .set_all_tick_mark_size(4 * UNITS)
        .label_style(font(11.5))
        .axis_desc_style(font(12.5))
        .x_desc(fitted(&panel.x.title, across - left))
        .y_desc(fitted(&panel.y.title, down - 50))
        .draw()?;

    let plot = chart.plotting_area();
    for mark in &panel.marks {
        let points = mark.points().into_iter().filter(|[x, y]| (x + y).is_finite()).map(|[x, y]| (x, y));
        let points: Vec<(f64, f64)> = points.collect();
        match (mark, &points[..]) {
            (&Mark::Line(pen @ Pen { dash: 0, .. }, _), [_, _, ..]) => {
                plot.draw(&PathElement::new(points, stroke(pen)))?
            }
            (&Mark::Line(pen, _), [_, _, ..]) => {
                plot.draw(&DashedPathElement::new(points, pen.dash * UNITS, 3 * UNITS, stroke(pen)))?
            }
            (Mark::Dots(colour, _) | Mark::Line(Pen { colour, .. }, _), _) => {
                points.iter().try_for_each(|&point| plot.draw(&Circle::new(point, 11, colour.filled())))?
            }
            (Mark::Band(colour, _), [_, _, _, ..]) => plot.draw(&Polygon::new(points, colour.mix(0.12)))?,
            (Mark::Block(colour, _), &[one, other]) => plot.draw(&Rectangle::new([one, other], colour.filled()))?,
            (Mark::Text(colour, _, text), &[point]) => {
                let style = font(11.0).color(colour).pos(Pos::new(HPos::Center, VPos::Center));
                plot.draw(&Text::new(fitted(text, across), point, style))?
            }
            _ => {}
        }
    }
    Ok(())
}

/// The pixels of an entry of the legend, with its sample of the line.
fn entry_width(label: &str) -> u32 {
    width(label) + 48
}

/// The entries in rows that fit.
fn arrange_legend(legend: &[(String, Pen)], wide: u32) -> Vec<Vec<(String, Pen)>> {
    let (mut rows, mut used) = (Vec::<Vec<_>>::new(), wide);
    for (label, pen) in legend {
        let label = fitted(label, wide - 60);
        if used + entry_width(&label) > wide {
            rows.push(Vec::new());
            used = 0;
        }
        used += entry_width(&label);
        rows.last_mut().expect("the first entry starts a row").push((label, *pen));
    }
    rows
}

fn draw_legend(area: &Area, rows: &[Vec<(String, Pen)>]) -> Drawn {
    let at = |x: u32, row: usize| ((x * UNITS) as i32, ((row as u32 * LEGEND_ROW + LEGEND_ROW / 2) * UNITS) as i32);
    for (row, entries) in rows.iter().enumerate() {
        let used: u32 = entries.iter().map(|(label, _)| entry_width(label)).sum();
        let mut x = (area.dim_in_pixel().0 / UNITS).saturating_sub(used) / 2 + 8;
        for (label, pen) in entries {
            let dash = if pen.dash == 0 { 100 } else { pen.dash };
            area.draw(&DashedPathElement::new([at(x, row), at(x + 26, row)], dash * UNITS, 3 * UNITS, stroke(*pen)))?;
            area.draw_text(label, &font(12.0).pos(Pos::new(HPos::Left, VPos::Center)), at(x + 32, row))?;
            x += entry_width(label);
        }
    }
    Ok(())
}
