//! The one function that changes the state.

use lanescope_protocol::choices::{Choices, Setting};
use lanescope_protocol::lit::is_ir;
use lanescope_protocol::page::{Pane, Selection};
use lanescope_protocol::{Focus, LaneOptions, Settings, link};

use crate::action::{Action, Effect, PassEdit};
use crate::answers::Topic;
use crate::state::State;
use crate::table::{Quiz, Table};
use crate::work::Work;

impl State {
    /// Returns what the browser is to do about it.
    pub fn apply(&mut self, action: Action) -> Vec<Effect> {
        let (entry, revision, table) = (self.entry(), self.revision, self.shape_of_table());
        self.change(action);
        self.follow_log();
        self.show_llc_step();
        let premises = self.work.premises();
        if premises != self.premises {
            let typed_since = self.typed_since;
            let is_typing = premises.differ_only_in_text(&self.premises) && self.work.log.is_none();
            self.revise();
            if is_typing {
                self.typed_since = typed_since;
            }
        }
        // Ticks mean nothing in another table.
        if entry == self.entry() && (revision, table) != (self.revision, self.shape_of_table()) {
            self.work.quiz = Quiz::default();
        }
        self.drop_outdated_reduction();
        self.follow_llc();
        self.follow_lesson();
        if self.is_stage_current() {
            self.effects.extend(self.revealing.take().map(Effect::Reveal));
        }
        self.ask();
        std::mem::take(&mut self.effects)
    }

    fn change(&mut self, action: Action) {
        let work = &mut self.work;
        match action {
            Action::OpenAddress(fragment) => self.open_address(&fragment),
            Action::Travel(entry) => {
                if let Some(work) = self.history.travel(entry, work) {
                    self.load(work);
                }
            }
            Action::OpenExample(text, output) => {
                self.open(Work { output: output.map(Into::into), ..Work::on(text, self.work.tab) })
            }
            Action::OpenFile(file) => self.open_file(file),
            Action::OpenLesson(place) => self.enter_lesson(place),

            Action::Edit(pane, text) => self.edit(pane, text),
            Action::Replace(text) => self.replace(text),
            Action::StopComparing => {
                self.checkpoint();
                let work = &mut self.work;
                (work.output, work.log, work.logged_step, work.llc) = (None, None, None, None);
                work.selection.stage = None;
            }
            Action::SetNote(note) => work.note = note,

            Action::Choose(setting) => work.choices.choose(setting),
            Action::ChooseTarget(triple) => self.choose_target(triple),
            Action::ChooseTables(name) => self.choose_tables(name),
            Action::ChooseRunLine(line) => self.choose_run_line(line),
            Action::EditPasses(edit) => self.edit_passes(edit),
            Action::SwitchVariant(name, is_on) => {
                let mut variants = self.settings().variants;
                variants.retain(|other| *other != name);
                variants.extend(is_on.then_some(name));
                self.work.choices.choose(Setting::Variants(variants));
            }
            Action::TreatImplicitDefAsValue(is_on) => work.check.implicit_def_is_value = is_on,

            Action::SelectStage(stage) => work.selection.stage = Some(stage),
            Action::SelectFunction(name) => work.selection.function = Some(name),
            Action::SelectTab(tab) => work.tab = tab,
            Action::ShowDiff(is_on) => work.diff = is_on,
            Action::Table(action) => {
                let Work { lanes, focus, quiz, tab, .. } = work;
                Table { lanes, focus, quiz, tab }.apply(action);
            }
            Action::Run(action) => work.change_run(action),
            Action::Reveal(Selection { stage, function }, place) => {
                work.selection.stage = stage.or(work.selection.stage);
                work.selection.function = function.or(work.selection.function.take());
                self.revealing = place;
            }

            Action::SelectLogFunction(function) => self.select_log_function(function),
            Action::SelectLogStep(at) => self.select_log_step(at),
            Action::CloseLog => self.leave_log(),
            Action::Llc(action) => self.change_llc(action),

            Action::GoToLessonStep(step) => self.go_to_lesson_step(step),
            Action::AnswerLesson(answer) => self.answer_lesson(answer),
            Action::WriteLesson => self.write_lesson(),
            Action::RewriteLesson(text) => self.rewrite_lesson(text),
            Action::EditLesson(is_on) => work.is_editing_lesson = is_on,
            Action::CloseLesson => self.close_lesson(),
            Action::Present(is_on) => self.is_presenting = is_on,

            Action::StartReducing => self.start_reducing(),
            Action::StopReducing => self.reduction = None,
            Action::Retry => self.revise(),
            Action::DismissNotice => self.notice = None,

            Action::Watch(id, Some(request)) => drop(self.watches.insert(id, request)),
            Action::Watch(id, None) => {
                self.watches.remove(&id);
                self.answers.remove(&Topic::Watch(id));
            }

            Action::Reply(worker, reply) => self.receive(worker, reply),
            Action::Overdue(worker) => self.queues[worker as usize].is_overdue = true,
            Action::FileRead(file, text) => self.receive_file(file, text),
            Action::TablesStored(name) => self.receive_tables(name),
            Action::TablesListed(names) => self.stored_tables.get_or_insert_default().extend(names),
            Action::LessonFetched(name, text) => self.receive_lesson_text(name, text),
        }
    }

    /// Lanescope's passes have no use for LLVM IR.
    pub(crate) fn is_for_llc(&self, text: &str) -> bool {
        !self.llc_names().is_empty() && is_ir(text)
    }

    fn shape_of_table(&self) -> (Selection, [bool; 3]) {
        let LaneOptions { quiz, whole, unfolded, .. } = self.work.lanes;
        (self.work.selection.clone(), [quiz, whole, unfolded])
    }

    /// The browser has made the entry already.
    fn open_address(&mut self, fragment: &str) {
        self.history.advance(self.work.clone());
        let link = link::decode(fragment);
        let error = link.as_ref().err().copied();
        self.load(link.map(Work::from).unwrap_or_default());
        self.link_error = error;
    }

    fn edit(&mut self, pane: Pane, text: String) {
        self.leave_log();
        let work = &mut self.work;
        work.logged_step = None;
        match pane {
            Pane::Input => work.input = text.into(),
            Pane::Output => (work.output, work.selection.stage) = (Some(text.into()), None),
        }
        self.link_error = None;
    }

    /// Pasted output stays, since the two sides of a comparison are pasted one after the other.
    fn replace(&mut self, text: String) {
        if self.is_for_llc(&text) {
            return self.open_in_llc(text.into(), String::new(), 0);
        }
        if !self.work.input.is_empty() || self.work.llc.is_some() {
            self.checkpoint();
        }
        let old = std::mem::take(&mut self.work);
        let mut choices = old.choices;
        choices.pass_on(&old.declared.clone().unwrap_or_default());
        let (filter, pinned) = Default::default();
        self.work = Work {
            input: text.into(),
            output: old.output.filter(|_| old.logged_step.is_none() && old.log.is_none()),
            choices,
            declared: old.declared,
            check: old.check,
            tab: old.tab,
            diff: old.diff,
            lanes: LaneOptions { filter, pinned, ..old.lanes },
            focus: Focus::default(),
            lesson: old.lesson,
            is_editing_lesson: old.is_editing_lesson,
            ..Work::default()
        };
        self.link_error = None;
        self.revise();
    }

    /// Going back to a target gives the triple, the CPU and the features that it had.
    fn choose_target(&mut self, triple: String) {
        let in_use =
            self.summary().and_then(|summary| Some(summary.target.as_ref()?.triple.clone()));
        let work = &mut self.work;
        let (left, choices) = (work.target.take().or(in_use), work.choices.take_target());
        work.other_targets.extend(left.map(|left| (left, choices)));
        let earlier = work.other_targets.extract_if(.., |(other, _)| *other == triple).last();
        let fresh = vec![
            Setting::Target { triple: Some(triple.clone()), march: None },
            Setting::Cpu(None),
            Setting::Attributes(Vec::new()),
        ];
        for setting in earlier.map_or(fresh, |(_, settings)| settings) {
            work.choices.choose(setting);
        }
        work.choices.choose(Setting::Tables(None));
        work.target = Some(triple);
    }

    fn choose_run_line(&mut self, position: usize) {
        let Some(line) = self.test().and_then(|test| test.run_lines.get(position)) else { return };
        let mut settings = line.settings.clone();
        settings.tables = self.settings().tables;
        let work = &mut self.work;
        let declared = work.declared.clone().unwrap_or_default().settings;
        // The line may leave the target to the input's module.
        if settings.triple.is_none() && settings.march.is_none() {
            settings.triple.clone_from(&declared.triple);
        }
        work.choices = Choices::exactly(&settings);
        work.choices.leave_to(&declared);
        (work.run_line, work.selection.stage) = (position, None);
        (work.target, work.other_targets) = Default::default();
    }

    /// Shows the end of the new pipeline.
    fn edit_passes(&mut self, edit: PassEdit) {
        let Settings { mut passes, variants, .. } = self.settings();
        match edit {
            PassEdit::Add(name) => passes.push(name),
            PassEdit::Remove(at) if at < passes.len() => drop(passes.remove(at)),
            PassEdit::Swap(at) if at + 1 < passes.len() => passes.swap(at, at + 1),
            PassEdit::Use(preset) => passes = preset,
            PassEdit::Remove(_) | PassEdit::Swap(_) => return,
        }
        // A variant has no chip but its pass's, so it must not outlast the pass.
        let kept = self.catalog.passes.iter().filter(|pass| passes.contains(&pass.name));
        let offered: Vec<_> = kept.flat_map(|pass| &pass.variants).map(|it| &it.name).collect();
        if !variants.iter().all(|variant| offered.contains(&variant)) {
            let variants = variants.into_iter().filter(|variant| offered.contains(&variant));
            self.work.choices.choose(Setting::Variants(variants.collect()));
        }
        self.work.choices.choose(Setting::Passes(passes));
        self.work.selection.stage = None;
    }
}
