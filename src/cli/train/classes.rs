//! `casebound train` for a symbolic target.

use super::TrainArgs;
use crate::cases::ClassifiedCases;
use crate::cli::console::{note, with_bar};
use crate::lid::{Classifier, ClassifierSettings};
use crate::model::Model;
use crate::output::OutputFile;
use crate::{Progress, Result};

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
            let progress = Progress::default();
            with_bar("training", &progress, |_| Classifier::train(cases, settings, &progress))
                .map_err(self.data.at_file())?
        } else {
            // Agents go by number: a model records no path.
            let mut parts = vec![("agent 1".to_owned(), cases)];
            for file in &self.agent_files {
                let cases = self.data.read_classified_like(file, &parts[0].1)?;
                parts.push((format!("agent {}", parts.len() + 1), cases));
            }
            Classifier::of_agents(&parts, settings)?
        };
        let (classes, cases) = (classifier.classes().len(), classifier.cases().rows());
        if classes == 1 {
            note("every case has the same class; is the target right? --target chooses another");
        } else if classes > 20 && 2 * classes > cases {
            note(format!(
                "there are {classes} classes in {cases} cases; is the target right? --target chooses another"
            ));
        }
        let model = Model::Classification(classifier);
        output.save(|file| model.write(file))?;
        self.sum_up(&model)
    }
}
