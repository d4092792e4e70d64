//! The findings of `crosscheck` and `speed`, as text.

use crate::diagnose::{Crosscheck, Speed};
use crate::output::{count, number, table, terminal_text, with_header};

/// What was compared, and every difference.
pub fn describe_crosscheck(report: &Crosscheck) -> String {
    let compared = report
        .comparisons
        .iter()
        .map(|each| format!("{} measures on {} cases: {}", each.measures, count(each.cases), each.backends.join(", ")));
    let differences = report.differences.iter().map(|each| {
        let [(first, expected), (second, found)] = &each.values;
        format!(
            "DIFFERENT: {} of measure {} on {} cases is {expected} on {first} and {found} on {second}",
            each.quantity, each.measure, each.cases
        )
    });
    let same = report.differences.is_empty().then(|| "All backends agree: every integer is identical.".to_owned());
    compared.chain(differences).chain(same).map(|line| format!("{}\n", terminal_text(&line))).collect()
}

/// A table for each backend, and where the GPU overtakes the CPU.
pub fn describe_speed(speed: &Speed) -> String {
    let mut text = String::new();
    for timings in speed.throughput.chunk_by(|a, b| a.backend == b.backend) {
        let header = ["cases", "population", "median", "least", "most", "timings"];
        let rows = timings.iter().map(|timed| {
            let rates = [timed.median, timed.least, timed.most].map(|rate| number(rate / 1e9));
            [&[count(timed.cases), count(timed.population)][..], &rates, &[count(timed.timings)]].concat()
        });
        text += &format!("\n{} ({})\n", timings[0].backend, timings[0].hardware);
        text += &table("  ", ">", &with_header(header, rows));
    }
    for crossover in &speed.crossovers {
        text += &match crossover.cases {
            Some(cases) => {
                format!("\nPopulation {}: the GPU overtakes the CPU from {} cases.", crossover.population, count(cases))
            }
            None => {
                format!("\nPopulation {}: the GPU does not overtake the CPU at the sizes timed.", crossover.population)
            }
        };
    }
    text + "\n"
}
