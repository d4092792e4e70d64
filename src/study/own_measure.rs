//! Held-out quality of a measure that is given only as a matrix.

use super::approach::Approach;
use super::evaluation::{Evaluation, EvaluationPlan, compare};
use super::task::Task;
use crate::cases::Cases;
use crate::error::refuse;
use crate::message::Place;
use crate::model::{RegressionMethod, RegressionSettings, Settings};
use crate::score::{Backend, SuppliedMatrix};
use crate::{Progress, Result};

/// The numbers of nearest cases that are tried beside CCBI.
const NEIGHBOURS: [usize; 4] = [1, 3, 5, 9];

/// The settings of CCBI, unless there is one that a matrix has no use for.
pub(crate) fn matrix_settings(settings: &Settings) -> Result<&RegressionSettings> {
    let own = match settings {
        Settings::Regression(own) | Settings::LearnedClasses(own) if own.method == RegressionMethod::Ccbi => own,
        _ => refuse!("a matrix is tested with ccbi and by its nearest cases"; "leave out " [method] " and its options"),
    };
    let default = RegressionSettings::default();
    let unused = [
        ("calibrate_by", own.calibrate_by.is_some()),
        ("adapt", own.adapt),
        ("log_target", own.log_target),
        ("error", own.error.is_some()),
        ("population", own.population != default.population),
        ("generations", own.generations.is_some()),
        ("mutation", own.mutation != default.mutation),
        ("init", own.init.is_some()),
        ("weights_only", own.weights_only),
        ("sample", own.sample.is_some()),
    ];
    if let Some((setting, _)) = unused.into_iter().find(|&(_, is_given)| is_given) {
        refuse!(at Place::setting(setting), "a matrix is tested as it is, with no learning"; "leave it out");
    }
    Ok(own)
}

/// Like [`evaluate`](super::evaluate) for similarities that you computed: `cells` gives those of all pairs of the cases,
/// row by row, with the query as the row. The settings are those of `ccbi`. The baselines use the cases' attributes.
///
/// It cannot tell whether the matrix has seen the labels. If it has, the result flatters it.
pub fn evaluate_matrix(
    cases: Cases,
    cells: impl IntoIterator<Item = Result<f64>>,
    settings: &Settings,
    plan: &EvaluationPlan,
    backend: &Backend,
    progress: &Progress,
) -> Result<Evaluation> {
    let own = matrix_settings(settings)?;
    settings.check(backend)?;
    let bins = own.bins.clone().unwrap_or_default();
    let matrix = SuppliedMatrix::new(cases.rows(), bins.clone(), cells)?;

    let own = RegressionSettings { bins: Some(bins), ..own.clone() };
    let mut approaches = vec![("matrix".to_owned(), Approach::Matrix { settings: own.clone() })];
    approaches.extend(NEIGHBOURS.map(|count| (format!("matrix-knn-{count}"), Approach::MatrixNeighbours { count })));
    if plan.baselines {
        let like = match settings {
            Settings::Regression(_) => Settings::Regression(own),
            _ => Settings::LearnedClasses(own),
        };
        let mut baselines = Approach::Trained(like).baselines();
        baselines.retain(|(_, baseline)| !(cases.attributes.is_nested() && matches!(baseline, Approach::Trained(_))));
        approaches.extend(baselines);
    }
    let mut task = Task::new(cases, settings.labels())?;
    task.matrix = Some(matrix);
    compare(task, settings, approaches, plan, backend, progress)
}
