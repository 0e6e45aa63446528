//! What the user has entered and chosen: a [`State`], with a signal for each field.

use lanescope_protocol::lesson::LessonPlace;
use lanescope_protocol::page::Selection;
use lanescope_protocol::{Focus, LaneOptions, Settings, State, Tab};
use leptos::prelude::*;

#[derive(Clone, Copy, Default)]
pub struct Workspace {
    pub input: RwSignal<String>,
    pub settings: RwSignal<Settings>,
    pub stage: RwSignal<Option<usize>>,
    pub function: RwSignal<Option<String>>,
    pub tab: RwSignal<Tab>,
    pub diff: RwSignal<bool>,
    pub lanes: RwSignal<LaneOptions>,
    pub focus: RwSignal<Focus>,
    /// Text from elsewhere in the output pane, which the input is compared with.
    pub output: RwSignal<Option<String>>,
    pub implicit_def_is_value: RwSignal<bool>,
    pub run_line: RwSignal<usize>,
    pub note: RwSignal<String>,
    pub lesson: RwSignal<LessonPlace>,
    /// What the input's triple and RUN line last asked for; see `Update::previously_declared`.
    pub declared: StoredValue<Option<Settings>>,
    /// Counts the states loaded, so that a late answer about an earlier one can be told apart.
    pub loads: StoredValue<u32>,
}

impl Workspace {
    /// Restores a state exactly, even where its settings contradict its RUN line.
    pub fn load(self, state: State) {
        let State {
            settings,
            stage,
            function,
            tab,
            diff,
            lanes,
            focus,
            input,
            output,
            implicit_def_is_value,
            run_line,
            note,
            lesson,
        } = state;
        self.loads.update_value(|loads| *loads += 1);
        self.declared.set_value(None);
        self.input.set(input);
        self.settings.set(settings);
        self.stage.set(stage);
        self.function.set(function);
        self.tab.set(tab);
        self.diff.set(diff);
        self.lanes.set(lanes);
        self.focus.set(focus);
        self.output.set(output);
        self.implicit_def_is_value.set(implicit_def_is_value);
        self.run_line.set(run_line);
        self.note.set(note);
        self.lesson.set(lesson);
    }

    /// Starts afresh on a test, whose RUN line gives the settings.
    pub fn load_test(self, text: &str) {
        let tab = self.tab.get_untracked();
        self.load(State { input: text.to_owned(), tab, diff: true, ..State::default() });
        self.declared.set_value(Some(Settings::default()));
    }

    pub fn state(self) -> State {
        State {
            settings: self.settings.get(),
            stage: self.stage.get(),
            function: self.function.get(),
            tab: self.tab.get(),
            diff: self.diff.get(),
            lanes: self.lanes.get(),
            focus: self.focus.get(),
            input: self.input.get(),
            output: self.output.get(),
            implicit_def_is_value: self.implicit_def_is_value.get(),
            run_line: self.run_line.get(),
            note: self.note.get(),
            lesson: self.lesson.get(),
        }
    }

    pub fn selection(self) -> Selection {
        Selection { stage: self.stage.get(), function: self.function.get() }
    }

    /// Compares the input with `output`, or with `None` goes back to the passes.
    pub fn compare_with(self, output: Option<String>) {
        self.output.set(output);
        self.stage.set(None);
    }

    /// Changes the list of passes, and shows the end of the new pipeline.
    pub fn edit_passes(self, edit: impl FnOnce(&mut Vec<String>)) {
        self.settings.update(|settings| edit(&mut settings.passes));
        self.stage.set(None);
    }
}
