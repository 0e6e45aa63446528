//! The user's own llc, which `lanescope serve` runs for the page. Its steps open as a log does.

use lanescope_protocol::Settings;
use lanescope_protocol::choices::{Declared, Setting};
use lanescope_protocol::llc::{Ask, Compilation, Failure, Reply, Rival, Sides, Status};
use lanescope_protocol::page::StepIndex;

use crate::action::{Effect, LlcAction};
use crate::llc_work::LlcWork;
use crate::log::OpenLog;
use crate::server::{Errand, Server};
use crate::shared::Shared;
use crate::state::State;
use crate::work::{LogPlace, Origin, Work};

impl State {
    pub fn server(&self) -> &Server {
        &self.server
    }

    /// As the user named them to the server.
    pub fn llc_names(&self) -> &[String] {
        self.server.status.as_ref().map_or(&[], |status| &status.names)
    }

    pub fn is_running_llc(&self) -> bool {
        self.work.llc.as_ref().is_some_and(|llc| llc.may_run)
    }

    pub fn awaits_llc(&self) -> bool {
        matches!(self.server.awaited, Some((_, Errand::Run)))
    }

    /// Whether the panes are not of llc's source, and no run is about to mend that.
    pub fn lacks_llc_result(&self) -> bool {
        self.work.llc.as_ref().is_some_and(|llc| {
            let is_outdated = !llc.is_shown && (self.server.has_no_result || !self.awaits_llc());
            is_outdated || (llc.is_shown && self.work.input.is_empty())
        })
    }

    /// Of the step on show, if llc made it.
    pub fn llc_sides(&self) -> Option<&Sides> {
        let at = self.log.as_ref().and(self.work.log).filter(|it| it.file().is_none())?.at;
        self.sides_of(at)
    }

    pub(crate) fn sides_of(&self, at: StepIndex) -> Option<&Sides> {
        self.server.compilation.as_ref()?.sides.get(at.function)?.get(at.step)
    }

    pub(crate) fn change_llc(&mut self, action: LlcAction) {
        let work = self.work.llc.clone();
        let changed = match (action, work) {
            (LlcAction::Reply(serial, reply), _) => return self.receive_from_llc(serial, reply),
            (LlcAction::Status(status), _) => return self.receive_status(status),
            (LlcAction::ListPasses, work) => return self.list_passes(work.map_or(0, |it| it.llc)),
            (LlcAction::Use(llc), None) => return self.hand_to_llc(llc, None),
            (LlcAction::AddPass(pass), None) => return self.hand_to_llc(0, Some(pass)),
            (_, None) => return,
            (LlcAction::Leave, Some(work)) => {
                return self.open(Work::on(work.source.to_string(), self.work.tab));
            }
            (LlcAction::EditSource(text), Some(work)) => {
                return self.work.llc =
                    Some(LlcWork { source: text.into(), is_shown: false, ..work });
            }
            (LlcAction::Use(llc), Some(work)) => {
                let rival = work
                    .rival
                    .map(|it| if it == Rival::Llc(llc) { Rival::Llc(work.llc) } else { it });
                let is_shown = work.is_shown && !work.may_run;
                self.server.asked = None;
                return self.work.llc =
                    Some(LlcWork { llc, rival, may_run: true, is_shown, ..work });
            }
            (LlcAction::SetFlags(flags), Some(work)) => LlcWork { flags, ..work },
            (LlcAction::Compare(rival), Some(work)) => LlcWork { rival, ..work },
            (LlcAction::AddPass(pass), Some(work)) => {
                let command = self.server.compilation.as_ref().map_or("", |it| &it.command);
                LlcWork { flags: with_pass(&work.flags, command, &pass), ..work }
            }
        };
        // The steps will be others, so the one that was picked no longer counts.
        self.work.log.iter_mut().for_each(|place| place.follows_wrong = true);
        self.work.llc = Some(LlcWork { is_shown: false, ..changed });
    }

    /// The server reads the RUN line, so the flags are only what the user chose.
    fn hand_to_llc(&mut self, llc: usize, pass: Option<String>) {
        let mut settings =
            Settings { variants: Vec::new(), ..self.work.choices.over(&Declared::default()) };
        let logged = self.work.logged_step.as_ref().map(|step| step.pass.clone());
        if pass.is_some() {
            settings.passes = self.settings().passes;
        }
        settings.passes.extend(pass.or(logged.filter(|pass| !pass.contains(' '))));
        let mut flags = settings.llc_flags();
        flags.retain(|flag| flag != "-run-pass=none");
        let note = self.work.note.clone();
        self.open_in_llc(self.work.input.clone(), flags.join(" "), llc);
        self.work.note = note;
    }

    /// Only for what the user has clicked, pasted or opened: never for a link.
    pub(crate) fn open_in_llc(&mut self, source: Shared<String>, flags: String, llc: usize) {
        let llc = LlcWork { source, flags, llc, may_run: true, ..LlcWork::default() };
        self.open(Work { llc: Some(llc), ..Work::on(String::new(), self.work.tab) });
    }

    fn list_passes(&mut self, llc: usize) {
        let in_use = self.summary().and_then(|summary| summary.target.as_ref());
        if let Some(triple) =
            in_use.map(|it| it.triple.clone()).filter(|_| !self.llc_names().is_empty())
        {
            self.ask_server(Ask::Passes { llc, triple });
        }
    }

    fn ask_server(&mut self, ask: Ask) -> u32 {
        self.server.serial += 1;
        self.effects.push(Effect::AskServer(self.server.serial, ask));
        self.server.serial
    }

    fn receive_status(&mut self, status: Result<Status, String>) {
        match status {
            Ok(status) => {
                if let Some(progress) = status.progress.as_ref().filter(|_| self.is_llc_reducing())
                {
                    self.tell_of_progress(progress);
                }
                // What was asked while the server was away is asked again.
                if self.server.error.take().is_some() {
                    self.server.asked = None;
                }
                self.server.status = Some(status);
            }
            Err(error) => self.server.error = Some(error),
        }
    }

    pub(crate) fn reduce_through_llc(&mut self) {
        if let Some(job) = self.work.llc.as_ref().map(LlcWork::job).filter(|_| !self.awaits_llc()) {
            self.server.awaited = Some((self.ask_server(Ask::Reduce(job)), Errand::Reduce));
            self.tell_of_reduction(true, true, "Reducing through llc…".into());
        }
    }

    fn is_llc_reducing(&self) -> bool {
        matches!(self.server.awaited, Some((_, Errand::Reduce)))
    }

    /// Forgets the last run, as other work takes the page.
    pub(crate) fn forget_run(&mut self) {
        (self.server.asked, self.server.compilation, self.server.has_no_result) =
            (None, None, false);
        self.log.take_if(|log| log.origin.file().is_none());
    }

    /// Runs llc if the source, the flags or the build are new, and stops what is no longer wanted.
    pub(crate) fn follow_llc(&mut self) {
        let build = self.server.status.as_ref().map(|status| status.build.clone());
        let wanted =
            self.work.llc.as_ref().filter(|it| it.may_run).map(LlcWork::question).zip(build);
        let is_abandoned = wanted.is_none() || (self.is_llc_reducing() && self.reduction.is_none());
        if self.server.awaited.take_if(|_| is_abandoned).is_some() {
            self.ask_server(Ask::Stop);
        }
        if let Some((work, _)) = wanted.as_ref().filter(|_| wanted != self.server.asked) {
            self.server.awaited = Some((self.ask_server(Ask::Run(work.job())), Errand::Run));
            self.reduction.take_if(|reduction| reduction.is_running);
        } else if wanted.is_some() && !self.awaits_llc() && !self.server.has_no_result {
            // An edit may have changed nothing.
            self.work.llc.iter_mut().for_each(|work| work.is_shown = true);
        }
        self.server.asked = wanted;
    }

    /// Puts the step that is selected into the panes.
    pub(crate) fn show_llc_step(&mut self) {
        let Some(((place, log), sides)) =
            self.work.log.zip(self.log.as_ref()).zip(self.llc_sides())
        else {
            return;
        };
        if log.in_panes != Some((place.at, log.verdict(place.at))) {
            let texts = [sides.before.clone(), sides.after.clone()];
            self.put_in_panes(place.at, texts);
        }
    }

    fn receive_from_llc(&mut self, serial: u32, reply: Result<Reply, String>) {
        let errand = self.server.awaited.take_if(|(awaited, _)| *awaited == serial).map(|it| it.1);
        match (reply, errand) {
            (Ok(Reply::Passes(passes)), _) => self.server.passes = passes.into(),
            (Ok(Reply::Ran(compilation)), Some(_)) => {
                self.receive_compilation(serial, *compilation)
            }
            (Ok(Reply::Reduced(progress, mir)), Some(_)) => {
                let (llc, note) =
                    (self.work.llc.as_ref().map_or(0, |it| it.llc), self.work.note.clone());
                self.open_in_llc(mir.into(), String::new(), llc);
                self.work.note = note;
                self.tell_of_progress(&progress);
            }
            (Err(reason), Some(Errand::Reduce)) => {
                self.tell_of_reduction(false, true, format!("Not reduced: {reason}"));
            }
            (Err(message), Some(Errand::Run)) => {
                let failure = Some(Failure { message, ..Failure::default() });
                self.receive_compilation(serial, Compilation { failure, ..Compilation::default() });
            }
            _ => {}
        }
    }

    fn receive_compilation(&mut self, serial: u32, compilation: Compilation) {
        let is_refused = compilation.failure.as_ref().is_some_and(|failure| !failure.is_finding);
        // While the source is half typed, the last good step stays, dimmed.
        self.server.has_no_result =
            is_refused && compilation.functions.is_empty() && compilation.last_text.is_none();
        if let Some(work) = &mut self.work.llc {
            (work.is_shown, work.failure) =
                (!self.server.has_no_result, compilation.failure.clone());
        }
        if self.server.has_no_result {
            return;
        }
        self.work.choices.choose(Setting::SubregLiveness(compilation.tracks_lanes));
        self.work.choices.choose(Setting::Abi(compilation.abi.clone()));
        if compilation.functions.is_empty() {
            let work = &mut self.work;
            work.input = compilation.last_text.clone().unwrap_or_default().into();
            (work.output, work.log, work.logged_step) = (None, None, None);
        } else {
            let (origin, kept) = (Origin::Llc(serial), self.picked_step(&compilation));
            let at = kept.unwrap_or(compilation.start);
            self.work.log = Some(LogPlace { origin, at, follows_wrong: kept.is_none() });
            let functions = compilation.functions.clone().into();
            self.log = Some(OpenLog::new(origin, functions, self.premises_of_log()));
        }
        self.server.compilation = Some(compilation.into());
    }

    /// The step on show among the new steps, if the user or a link picked it.
    fn picked_step(&self, compilation: &Compilation) -> Option<StepIndex> {
        let pass = &self.work.logged_step.as_ref()?.pass;
        let old = match self.work.log {
            Some(place) if place.follows_wrong => return None,
            place => place.map(|place| place.at).unwrap_or_default(),
        };
        let logged = self.log.as_ref().and_then(|log| Some(&log.functions.get(old.function)?.name));
        let name = logged.or_else(|| self.outline()?.functions.first());
        let function = compilation.functions.iter().position(|it| Some(&it.name) == name);
        let function = function.unwrap_or(old.function);
        let steps = compilation.functions.get(function)?.steps.iter().enumerate();
        let alike = steps.filter(|(_, step)| step.pass == *pass).map(|(step, _)| step);
        Some(StepIndex { function, step: alike.min_by_key(|step| step.abs_diff(old.step))? })
    }
}

/// `flags`, with `pass` at the end of the `-run-pass` that they have, or else that `command` has.
fn with_pass(flags: &str, command: &str, pass: &str) -> String {
    fn passes_of(word: &str) -> Option<&str> {
        word.trim_start_matches('-').strip_prefix("run-pass=")
    }
    let has_own = flags.split_whitespace().any(|word| passes_of(word).is_some());
    let lists = if has_own { flags } else { command }.split_whitespace().filter_map(passes_of);
    let passes = Vec::from_iter(lists.filter(|&list| list != "none").chain([pass]));
    let others = flags.split_whitespace().filter(|word| passes_of(word).is_none());
    String::from_iter(others.flat_map(|word| [word, " "])) + "-run-pass=" + &passes.join(",")
}
