//! A picture of an interval, with a lane for each comparable. Places are percentages of its width and letters keep
//! their size, so it suits a phone as well as a sheet.

use std::fmt::Write;

use super::markup::page_text;
use crate::cases::extent;

/// Room for the names of the lanes and of the ends, as a percentage of the width on each side.
const MARGIN: f64 = 17.0;
/// In pixels: the room above the lanes and below them, and the height of one.
const RIM: usize = 20;
const LANE: usize = 15;

#[derive(Clone, Debug)]
pub struct Strip {
    /// Each with its text.
    pub ends: [(f64, String); 2],
    pub point: (f64, String),
    pub lanes: Vec<Lane>,
    pub caption: &'static str,
}

#[derive(Clone, Debug)]
pub struct Lane {
    pub name: String,
    pub label: f64,
    pub adjusted: f64,
}

impl Strip {
    pub fn html(&self) -> String {
        let Strip { ends: [(lower, lower_text), (upper, upper_text)], point: (point, point_text), lanes, caption } =
            self;
        let labels = lanes.iter().flat_map(|lane| [lane.label, lane.adjusted]);
        let (least, most) = extent(&labels.chain([*lower, *upper]).collect::<Vec<_>>());
        let share = |value: f64| if most > least { (value - least) / (most - least) } else { 0.5 };
        let place = |value: f64| MARGIN + (100.0 - 2.0 * MARGIN) * share(value);
        let [left, middle, right] = [*lower, *point, *upper].map(place);
        let bottom = RIM + LANE * lanes.len();
        let below = bottom + RIM - 5;

        let mut svg = format!(
            r##"<rect x="{left:.2}%" y="{RIM}" width="{:.2}%" height="{}" fill="#dceaf6"/>
<line x1="{middle:.2}%" x2="{middle:.2}%" y1="{}" y2="{bottom}" stroke="#1c2430" stroke-width="1.5"/>
<text x="{middle:.2}%" y="12" text-anchor="middle" font-weight="600">{}</text>
<text x="{left:.2}%" y="{below}" text-anchor="end">{}</text>
<text x="{right:.2}%" y="{below}">{}</text>
"##,
            right - left,
            bottom - RIM,
            RIM - 4,
            page_text(point_text),
            page_text(lower_text),
            page_text(upper_text)
        );
        for (number, lane) in lanes.iter().enumerate() {
            let y = RIM + LANE * number + LANE / 2;
            let [from, to] = [lane.label, lane.adjusted].map(place);
            writeln!(
                svg,
                r##"<text x="0" y="{y}" dy="4" fill="#475467">{}</text>
<line x1="{from:.2}%" x2="{to:.2}%" y1="{y}" y2="{y}" stroke="#828a96"/>
<circle cx="{from:.2}%" cy="{y}" r="3.5" fill="#fff" stroke="#828a96"/>
<circle cx="{to:.2}%" cy="{y}" r="4.5" fill="#0072b2"/>"##,
                page_text(&lane.name)
            )
            .expect("a string takes any text");
        }
        format!(
            "<figure class=\"strip\">\n<svg width=\"100%\" height=\"{}\" font-size=\"12\" overflow=\"visible\" role=\"img\" \
             aria-label=\"The interval, with the comparables' labels\">\n{svg}</svg>\n\
             <figcaption>{caption}</figcaption>\n</figure>\n",
            bottom + RIM
        )
    }
}
