//! The XML documents of a myCBR project.

use std::io::{Result, Write};

use indexmap::IndexSet;
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesEnd, BytesStart, Event};

use super::names::SPECIAL_VALUES;
use crate::cases::{Column, Values, extent};
use crate::measure::{Curve, Local, Shape};

const CONCEPT: &str = "Case";
const CASE_BASE: &str = "Cases";
const FUNCTION: &str = "learned";

/// myCBR interpolates without clamping, and gives −1 for a result that rounding has put outside 0 to 1.
const ROOM_FOR_ROUNDING: f64 = 1e-12;

/// A column under names that are safe. Without a local similarity it is only there to be read.
pub struct Attribute<'a> {
    pub name: String,
    pub symbols: IndexSet<String>,
    pub column: &'a Column,
    pub local: Option<&'a Local>,
}

pub struct Xml<W: Write>(Writer<W>);

impl<W: Write> Xml<W> {
    /// Writes a document, whose root is always the project.
    pub fn document(out: W, project: &str, content: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let mut xml = Xml(Writer::new_with_indent(out, ' ', 1));
        xml.0.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
        xml.parent("Project", &[("name", project), ("author", "")], content)?;
        xml.0.into_inner().flush()
    }

    fn leaf(&mut self, tag: &str, attributes: &[(&str, &str)]) -> Result<()> {
        self.0.write_event(Event::Empty(BytesStart::new(tag).with_attributes(attributes.iter().copied())))
    }

    fn parent(
        &mut self,
        tag: &str,
        attributes: &[(&str, &str)],
        content: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.0.write_event(Event::Start(BytesStart::new(tag).with_attributes(attributes.iter().copied())))?;
        content(self)?;
        self.0.write_event(Event::End(BytesEnd::new(tag)))
    }

    /// The vocabulary and the measure.
    pub fn model(&mut self, attributes: &[Attribute], missing: f64, cases: usize) -> Result<()> {
        self.parent("svs", &[], |xml| {
            SPECIAL_VALUES.iter().try_for_each(|name| xml.leaf("sv", &[("name", name)]))?;
            // The first special value stands for every ordinary one.
            let similarity = |query, case| if query + case == 0 { 1.0 } else { missing };
            xml.table("default function", &SPECIAL_VALUES, similarity)
        })?;
        self.parent("model", &[], |xml| {
            xml.parent("concept", &[("name", CONCEPT)], |xml| {
                attributes.iter().try_for_each(|attribute| xml.description(attribute))?;
                xml.parent("amalgam", &[("name", FUNCTION), ("type", "WEIGHTED_SUM"), ("active", "true")], |xml| {
                    attributes.iter().try_for_each(|Attribute { name, local, .. }| {
                        let weight = local.map_or(0.0, |local| local.weight);
                        let (active, weight) = ((weight > 0.0).to_string(), text(weight));
                        xml.leaf(
                            "entry",
                            &[("name", name), ("active", &active), ("fct", FUNCTION), ("weight", &weight)],
                        )
                    })
                })
            })
        })?;
        self.leaf("cases", &[("no", &cases.to_string()), ("cb", CASE_BASE)])
    }

    fn description(&mut self, Attribute { name, symbols, column, local }: &Attribute) -> Result<()> {
        let shape = local.map(|local| &local.shape);
        let Values::Numbers(numbers) = &column.values else {
            return self.parent("desc", &[("name", name), ("type", "Symbol"), ("mult", "false")], |xml| {
                symbols.iter().try_for_each(|symbol| xml.leaf("symbol", &[("value", symbol)]))?;
                // myCBR compares by equality whatever a table leaves out.
                let (listed, similarities): (&[u32], &[f64]) = match shape {
                    Some(Shape::Table { listed, similarities }) => (listed, similarities),
                    _ => (&[], &[]),
                };
                let names: Vec<&str> = listed.iter().map(|&code| symbols[code as usize].as_str()).collect();
                xml.table(FUNCTION, &names, |query, case| similarities[query * listed.len() + case])
            });
        };
        // myCBR takes no value beyond the bounds, so they leave room for queries.
        let (least, most) = extent(numbers);
        let room = if most > least { most - least } else { least.abs().max(1.0) };
        let (min, max) = (least - room, most + room);
        let bounds = [("min", &text(min)[..]), ("max", &text(max)[..])];
        self.parent("desc", &[("name", name), ("type", "Double"), bounds[0], bounds[1], ("mult", "false")], |xml| {
            let points = if let Some(Shape::Function { points, .. }) = shape { Some(points) } else { None };
            xml.function(points, max - min)
        })
    }

    fn table(&mut self, name: &str, symbols: &[&str], similarity: impl Fn(usize, usize) -> f64) -> Result<()> {
        self.parent("fct", &[("name", name), ("type", "Symbol"), ("symm", "false")], |xml| {
            symbols.iter().enumerate().try_for_each(|(query, name)| {
                xml.parent("qsym", &[("name", name)], |xml| {
                    symbols.iter().enumerate().try_for_each(|(case, name)| {
                        xml.leaf("csym", &[("name", name), ("sim", &text(similarity(query, case)))])
                    })
                })
            })
        })
    }

    /// myCBR has points of its own at 0 and at ±`span`, and drops any that is not strictly between the outer two.
    fn function(&mut self, points: Option<&Curve>, span: f64) -> Result<()> {
        let attributes = [("name", FUNCTION), ("type", "AdvancedDouble"), ("mode", "DIFFERENCE"), ("symm", "false")];
        self.parent("fct", &attributes, |xml| {
            let Some(points) = points else { return Ok(()) };
            let edge = span * (1.0 - 1e-9);
            let knots = points.points().iter().map(|point| point[0]).filter(|x| *x != 0.0 && x.abs() < edge);
            let mut xs: Vec<f64> = knots.chain([-edge, 0.0, edge]).collect();
            xs.sort_by(f64::total_cmp);
            let y = |x| points.at(x).clamp(ROOM_FOR_ROUNDING, 1.0 - ROOM_FOR_ROUNDING);
            xs.iter().try_for_each(|&x| xml.leaf("point", &[("x", &text(x)), ("y", &text(y(x)))]))
        })
    }

    /// The cases, and the case base that lists them.
    pub fn cases(&mut self, attributes: &[Attribute], ids: &IndexSet<String>) -> Result<()> {
        self.parent("instances", &[("name", CONCEPT)], |xml| {
            ids.iter().enumerate().try_for_each(|(row, id)| {
                xml.parent("instance", &[("id", id)], |xml| {
                    attributes.iter().try_for_each(|Attribute { name, symbols, column, .. }| {
                        let value = match &column.values {
                            _ if column.is_missing(row) => "_unknown_".into(),
                            Values::Numbers(numbers) => text(numbers[row]),
                            Values::Symbols(own) => symbols[own.codes[row] as usize].clone(),
                        };
                        xml.leaf("att", &[("name", name), ("value", &value)])
                    })
                })
            })
        })?;
        self.parent("cb", &[("name", CASE_BASE)], |xml| ids.iter().try_for_each(|id| xml.leaf("case", &[("name", id)])))
    }
}

/// The shortest text that Java reads as the same number.
fn text(number: f64) -> String {
    format!("{number:?}")
}
