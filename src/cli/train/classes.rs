//! `casebound train` for a symbolic target.

use casebound::Result;
use casebound::lid::{ClassifiedCases, Classifier, ClassifierSettings};
use casebound::model::Model;
use casebound::output::OutputFile;
use casebound::report::summarise_classifier;

use super::TrainArgs;
use crate::cli::console::note;

impl TrainArgs {
    pub(super) fn train_classifier(
        &self,
        cases: ClassifiedCases,
        settings: &ClassifierSettings,
        output: OutputFile,
    ) -> Result<()> {
        if self.resume || self.time_limit.is_some() {
            note("a classifier is not evolved, so --resume and --time-limit have no effect");
        }
        let classifier = if self.agent_files.is_empty() {
            Classifier::fit(cases, settings).map_err(|error| error.at(self.data.data.display()))?
        } else {
            // Agents go by number: a model records no path.
            let mut parts = vec![("agent 1".to_owned(), cases)];
            for file in &self.agent_files {
                let cases = self.data.read_classified_like(file, &parts[0].1)?;
                parts.push((format!("agent {}", parts.len() + 1), cases));
            }
            Classifier::fit_agents(&parts, settings)?
        };
        let (classes, cases) = (classifier.classes().len(), classifier.cases().rows());
        if classes == 1 {
            note("every case has the same class; is the target right? --target chooses another");
        } else if classes > 20 && 2 * classes > cases {
            note(format!(
                "there are {classes} classes in {cases} cases; is the target right? --target chooses another"
            ));
        }
        let path = super::save(&Model::Classification(classifier.clone()), output)?;
        self.sum_up(&summarise_classifier(&classifier), &path)
    }
}
