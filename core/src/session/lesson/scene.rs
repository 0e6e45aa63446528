//! What a step puts on the page, and the engine's view of it: `@run`, `@show`, `@select`, `@expect`.

use lanescope_protocol::explore::{Account, Answer, Chart, ClassView, Query, Question};
use lanescope_protocol::lesson::LessonProblem;
use lanescope_protocol::page::{Pane, Selection, Update};
use lanescope_protocol::review::Headline;
use lanescope_protocol::{CellAddress, Settings, Severity, State, Tab};

use super::file::{Listing, StepText};
use super::problem;
use crate::api::NeedsTables;
use crate::api::cover::listed_parts;
use crate::api::setup;
use crate::session::Current;
use crate::text::llc_flags::LlcFlags;

/// A lesson can name only the first rows of a function.
const MAX_ROWS: usize = 500;

/// The word for a pass that stops with an error, where a verdict would be.
const FAILURE: &str = "failure";
pub const VERDICTS: [&str; 4] = ["proved", "hazard", "wrong", "unknown"];

/// What a step hands on to the next.
#[derive(Default)]
pub struct Premises {
    input: Option<Listing>,
    output: Option<Listing>,
    settings: Settings,
}

impl Premises {
    pub fn follow(&mut self, step: &StepText, problems: &mut Vec<LessonProblem>) {
        if let Some(listing) = &step.input {
            (self.input, self.output) = (Some(listing.clone()), None);
            let stated =
                setup::stated(&crate::text::Outline::of(&crate::text::Pasted::new(&listing.text)));
            if names_target(&stated) {
                self.settings = stated;
            }
        }
        for command in step.commands.iter().filter(|command| command.name == "run") {
            self.output = None;
            problems.extend(self.run(&command.rest).err().map(|it| problem(command.line, it)));
        }
        if step.output.is_some() {
            self.output.clone_from(&step.output);
        }
    }

    fn run(&mut self, words: &str) -> Result<(), String> {
        let flags = LlcFlags::parse(words.split_whitespace().map(String::from), |_| false);
        if let Some(word) = flags.rest.first() {
            return Err(format!("`{word}` is not a flag; a pass is run by `-run-pass={word}`"));
        }
        let mut settings = flags.settings.clone();
        settings.passes =
            flags.pipeline().map_err(|it| sentence(it.message, it.help))?.unwrap_or_default();
        setup::pipeline(&settings).map_err(|it| sentence(it.message, it.help))?;
        settings.passes = setup::known_passes(settings.passes).0;
        if !names_target(&settings) {
            let Settings { triple, march, cpu, abi, .. } = self.settings.clone();
            let (cpu, abi) = (settings.cpu.or(cpu), settings.abi.or(abi));
            settings = Settings { triple, march, cpu, abi, ..settings };
        }
        self.settings = settings;
        flags.diagnostics.into_iter().next().map_or(Ok(()), |it| Err(it.message))
    }

    pub fn state(&self) -> State {
        State {
            settings: self.settings.clone(),
            input: self.input.clone().unwrap_or_default().text,
            output: self.output.clone().map(|listing| listing.text),
            ..State::default()
        }
    }
}

fn names_target(settings: &Settings) -> bool {
    settings.triple.is_some() || settings.march.is_some()
}

fn sentence(message: String, help: Option<String>) -> String {
    help.into_iter().fold(message, |message, help| format!("{message}; {help}"))
}

/// A step whose MIR could be read. Methods say in their errors what the author should change.
pub struct Scene {
    pub state: State,
    pub current: Current,
}

impl Scene {
    /// `line` is the step's.
    pub fn open(
        premises: &Premises,
        line: usize,
        problems: &mut Vec<LessonProblem>,
    ) -> Result<Option<Self>, NeedsTables> {
        let Some(input) = &premises.input else {
            let message = "the first step needs a listing of MIR, in a fence marked `mir`";
            problems.push(problem(line, message));
            return Ok(None);
        };
        let state = premises.state();
        let update = Update {
            input: state.input.clone(),
            output: state.output.clone(),
            ..Update::default()
        };
        let mut found = Vec::new();
        let Some(current) = Current::open(&update, &state.settings, &mut found)? else {
            for error in found.into_iter().filter(|it| it.severity == Severity::Error) {
                let output = premises.output.as_ref().filter(|_| error.pane == Pane::Output);
                let within = error.range.map_or(0, |range| range.start.line as usize + 1);
                let line = output.unwrap_or(input).line + within;
                problems.push(problem(line, sentence(error.message, error.help)));
            }
            return Ok(None);
        };
        Ok(Some(Self { state, current }))
    }

    pub fn show(&mut self, word: &str) -> Result<(), String> {
        let state = &mut self.state;
        match word {
            "liveness" => state.tab = Tab::Liveness,
            "findings" => state.tab = Tab::Findings,
            "run" => state.tab = Tab::Run,
            "remarks" => state.tab = Tab::Remarks,
            "cfg" => state.tab = Tab::Cfg,
            "registers" => state.tab = Tab::Registers,
            "assignment" => state.tab = Tab::Assignment,
            "diff" => state.diff = true,
            "whole" => state.lanes.whole = true,
            "unfolded" => state.lanes.unfolded = true,
            "input" => state.stage = Some(0),
            _ if word.starts_with(['%', '$']) => {
                state.lanes.filter = format!("{} {word}", state.lanes.filter).trim().into();
            }
            _ => {
                let passes = &state.settings.passes;
                let position = passes.iter().position(|pass| pass == word).ok_or(format!(
                    "`{word}` is not a register, a pass of this step, or one of `liveness`, `findings`, \
                     `run`, `remarks`, `cfg`, `registers`, `assignment`, `diff`, `whole`, `unfolded` and `input`"
                ))?;
                state.stage = Some(position + 1);
            }
        }
        Ok(())
    }

    pub fn select(&mut self, words: &[&str]) -> Result<(), String> {
        match *words {
            [lane, "at", row] => {
                let chart = self.chart(self.state.stage);
                let row = row_named(&chart, row)?;
                let cells = cells_of(&chart, row);
                self.state.focus.cell = Some(named(cells, lane, "lane")?);
            }
            [one, other] if one.starts_with(['%', '$']) => {
                let chart = self.chart(self.state.stage);
                let names = || chart.registers.iter().map(|it| (it.name.clone(), it.name.clone()));
                let find = |name| named(names().collect(), name, "register");
                self.state.focus.registers = vec![find(one)?, find(other)?];
            }
            [class, ref lanes @ ..] if lanes.len() < 2 && !class.starts_with(['%', '$']) => {
                let count = self.class(class)?.parts.len();
                let parts = lanes.first().map(|lanes| listed_parts(lanes, class, count));
                self.state.focus.parts = parts.transpose()?.unwrap_or_default();
                self.state.focus.class = Some(class.into());
            }
            _ => {
                return Err("`@select` takes a cell, as in `%0.sub1 at 32B`, two registers, \
                            or a class and lanes, as in `vreg_128 1-2`"
                    .into());
            }
        }
        Ok(())
    }

    pub fn expect(&mut self, claim: &str) -> Result<(), String> {
        if claim == FAILURE || VERDICTS.contains(&claim) {
            let found = match self.headline() {
                _ if self.has_failed() => FAILURE.into(),
                Some(headline) => headline.verdict.to_string(),
                None => return Err("there is no verdict, as this step runs no pass".into()),
            };
            let differs = format!("the step expects `{claim}`, but the engine says `{found}`");
            return if found == claim { Ok(()) } else { Err(differs) };
        }
        if claim == "valid" {
            let stages = self.current.review((0, 0)).stages;
            let is_valid = stages.iter().all(|stage| stage.is_valid);
            return is_valid
                .then_some(())
                .ok_or("the verifier rejects a stage of this step".into());
        }
        let (is_wanted, claim) = claim.strip_prefix("no ").map_or((true, claim), |it| (false, it));
        let (subject, text, is_found) = match claim.split_once(' ') {
            Some((subject @ "output", text)) => {
                (subject, text, self.current.stage(&self.selection()).text.contains(text))
            }
            Some((subject @ "interval", text)) => {
                let registers = self.chart(self.state.stage).registers;
                let mut lines = registers.iter().flat_map(|register| &register.notation);
                (subject, text, lines.any(|line| line.text.contains(text)))
            }
            _ => {
                return Err(
                    "`@expect` takes a verdict, `failure`, `valid`, `output TEXT` or `interval TEXT`".into(),
                );
            }
        };
        match (is_wanted, is_found) {
            (true, false) => Err(format!("no {subject} of this step has `{text}`")),
            (false, true) => Err(format!("an {subject} of this step has `{text}`")),
            _ => Ok(()),
        }
    }

    pub fn has_failed(&self) -> bool {
        self.state.output.is_none()
            && self.current.document.stages().len() <= self.state.settings.passes.len()
    }

    pub fn headline(&self) -> Option<Headline> {
        self.current.review(self.current.resolve_output(&self.selection())).headline
    }

    /// The table, with the step's options.
    pub fn chart(&mut self, stage: Option<usize>) -> Chart {
        match self.explore(stage, Query::Table(0..MAX_ROWS)) {
            Some(Answer::Chart(chart)) => chart,
            _ => Chart::default(),
        }
    }

    pub fn account(&mut self, query: Query) -> Account {
        match self.explore(self.state.stage, query) {
            Some(Answer::Account(account)) => account,
            _ => Account::default(),
        }
    }

    pub fn class(&mut self, name: &str) -> Result<ClassView, String> {
        match self.explore(self.state.stage, Query::Class(Some(name.into()), 0)) {
            Some(Answer::Class(class)) if class.name == name => Ok(class),
            _ => Err(format!("this target has no register class `{name}`")),
        }
    }

    fn selection(&self) -> Selection {
        Selection { stage: self.state.stage, function: None }
    }

    fn explore(&mut self, stage: Option<usize>, query: Query) -> Option<Answer> {
        let selection = Selection { stage, function: None };
        let question = Question { selection, options: self.state.lanes.clone(), query };
        self.current.explore(&question).map(|answer| *answer)
    }
}

/// A row by its slot, `32B` or `32`, or by its block's name.
pub fn row_named(chart: &Chart, name: &str) -> Result<usize, String> {
    let position = chart.rows.iter().position(|row| {
        let label = row.text.strip_prefix(name).filter(|_| row.is_block_label);
        row.slot.trim_end_matches('B') == name.trim_end_matches('B')
            || label.is_some_and(|rest| rest.starts_with([':', '.', ' ']))
    });
    position.ok_or(format!("the table has no row `{name}`; give a slot or a block: `32B`, `bb.1`"))
}

/// Each column's name, with its cell in a row.
pub fn cells_of(chart: &Chart, row: usize) -> Vec<(String, CellAddress)> {
    let cells = chart
        .columns()
        .map(|(register, column)| (register.name_of(column), register.cell(column, row)));
    cells.collect()
}

pub fn named<T>(mut items: Vec<(String, T)>, name: &str, kind: &str) -> Result<T, String> {
    const LISTED: usize = 12;
    match items.iter().position(|item| item.0 == name) {
        Some(position) => Ok(items.swap_remove(position).1),
        None => {
            let names: Vec<&str> = items.iter().take(LISTED).map(|item| item.0.as_str()).collect();
            let more = if items.len() > LISTED { " and more" } else { "" };
            Err(format!("this step has no {kind} `{name}`; it has `{}`{more}", names.join("`, `")))
        }
    }
}
