//! The input as a lit test: its RUN lines, how its CHECK lines fare, and exports.

use lanescope_protocol::lit::{CheckResult, RunLine, RunResult};
use lanescope_protocol::page::{Check, Export, Pane, TestView};
use lanescope_protocol::{Diagnostic, LineIndex, Settings};

use super::{Current, problems};
use crate::api::{
    Numbering, OpenError, check_output, export_lit_test, export_mir, run_lines, run_test,
};

impl Current {
    /// The CHECK lines are those of the chosen RUN line, and the passes those on the page.
    pub(super) fn test(&self, chosen: usize) -> TestView {
        let mut view = TestView { run_lines: run_lines(&self.input), ..TestView::default() };
        view.chosen = if chosen < view.run_lines.len() { chosen } else { 0 };
        let line = view.run_lines.get(view.chosen).filter(|line| line.obstacle.is_none());
        let Some(line) = line.filter(|line| line.command.contains("FileCheck")) else {
            return view;
        };
        let result = match self.compared_text() {
            Some(output) => {
                let settings =
                    Settings { tables: self.settings.tables.clone(), ..line.settings.clone() };
                check_output(&self.input, &RunLine { settings, ..line.clone() }, output)
            }
            None => {
                run_test(&self.input, &RunLine { settings: self.settings.clone(), ..line.clone() })
            }
        };
        let RunResult { checks, errors, warnings, .. } = result
            .unwrap_or_else(|error| RunResult { errors: reasons(error), ..Default::default() });
        let lines = LineIndex::new(&self.input);
        let place = |CheckResult { span, outcome, .. }| Check {
            range: span.map(|span| lines.range(span)),
            outcome,
        };
        view.checks = checks.into_iter().map(place).collect();
        view.errors = problems(Pane::Input, &self.input, errors);
        view.warnings = problems(Pane::Input, &self.input, warnings);
        view
    }

    pub(super) fn export(&mut self, export: &Export) -> Result<String, String> {
        let text = match export {
            Export::Comment { snapshot, note, link } => return self.comment(snapshot, note, link),
            Export::Picture(snapshot) => Ok(self.picture(snapshot)),
            Export::Stage(selection) => {
                let stage = &self.document.stages()[self.resolve(selection).0];
                Ok(stage.mir_for_llc(Numbering::AsWritten))
            }
            Export::Mir => export_mir(&self.input, &self.settings_for_llc()),
            Export::LitTest => {
                export_lit_test(&self.input, &self.settings_for_llc(), self.compared_text())
            }
        };
        text.map_err(first_reason)
    }

    /// A step of a log runs that step's pass. Old logs give only a title, which llc does not take.
    fn settings_for_llc(&self) -> Settings {
        let argument = |pass: &String| Vec::from_iter((!pass.contains(' ')).then(|| pass.clone()));
        let passes = self.pass.as_ref().map_or_else(|| self.settings.passes.clone(), argument);
        Settings { passes, ..self.settings.clone() }
    }
}

fn reasons(error: OpenError) -> Vec<Diagnostic> {
    match error {
        OpenError::Unusable(diagnostics) => diagnostics,
        other => vec![Diagnostic::error(other.to_string())],
    }
}

pub fn first_reason(error: OpenError) -> String {
    reasons(error).into_iter().find(Diagnostic::is_error).map(|it| it.message).unwrap_or_default()
}
