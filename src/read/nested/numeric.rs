//! Nested cases with a numeric target, which become a flat table.

use crate::cases::{Cases, Column, Values};
use crate::error::{Result, refuse};
use crate::message::{Message, Place, message};
use crate::output::quoted;
use crate::read::findings::Findings;
use crate::read::{LabelKind, ReadOptions};

/// The labels, which were read as symbols, as numbers. `lines` has the line of each case.
fn numbers(target: &Column, lines: &[usize]) -> Result<Column> {
    let number = |row: usize| {
        let label = target.text(row).unwrap_or_default();
        let Some(number) = label.parse().ok().filter(|number: &f64| number.is_finite()) else {
            refuse!(
                at Place::Line(lines[row]), "the target {} is {}, and numbers are needed here", quoted(&target.name),
                quoted(&label);
                "correct it, or choose a numeric key with " [target]
            );
        };
        Ok(number)
    };
    Ok(Column::numbers(&target.name, (0..lines.len()).map(number).collect::<Result<_>>()?))
}

/// The cases as a table with numeric labels if the options ask for that, or if they leave it open and the cases allow it.
pub fn numeric_if_suitable(
    cases: Cases,
    lines: &[usize],
    options: &ReadOptions,
    findings: &mut Findings,
) -> Result<Cases> {
    let flattened = || cases.attributes.flattened_at(&|row| Place::Line(lines[row]));
    if options.labels == LabelKind::Numbers {
        return Ok(Cases { target: numbers(&cases.target, lines)?, attributes: flattened()?, ..cases });
    }
    let has_many = matches!(&cases.target.values, Values::Symbols(labels) if labels.names.len() > 2);
    let is_open = options.labels == LabelKind::Any && has_many && !options.symbolic.contains(&cases.target.name);
    let Some(Ok(target)) = is_open.then(|| numbers(&cases.target, lines)) else { return Ok(cases) };
    match flattened() {
        Ok(attributes) => Ok(Cases { target, attributes, ..cases }),
        Err(reason) => {
            let reason = Message::from(reason);
            let note = message!("took the numbers of {} as classes, since {}", quoted(&target.name), reason.problem);
            findings.note(Message { remedy: reason.remedy, ..note });
            Ok(cases)
        }
    }
}

/// Further cases in the shape of the first.
pub fn shaped_like(cases: Cases, lines: &[usize], first: &Cases) -> Result<Cases> {
    if first.attributes.is_nested() {
        return Ok(cases);
    }
    let attributes = cases.attributes.flattened_like(&first.attributes, &|row| Place::Line(lines[row]))?;
    let target = if first.target.numeric_labels().is_ok() { numbers(&cases.target, lines)? } else { cases.target };
    Ok(Cases { attributes, target, ..cases })
}
