//! `@ask`: the engine words each question, solves it, and explains the solution.

use lanescope_protocol::explore::{Account, ChartRow, Mark, Query, Quote, Step};
use lanescope_protocol::lesson::{Exercise, Form, Marking};
use lanescope_protocol::page::Selection;
use lanescope_protocol::{Focus, State, Tab};

use super::answers;
use super::scene::{Scene, VERDICTS, cells_of, named, row_named};
use crate::api::{OpenError, covering_indexes};

const MAX_CHOICES: usize = 16;

pub struct Solved {
    pub exercise: Exercise,
    solution: Vec<String>,
    reasons: Vec<Account>,
    secret: Secret,
    /// Gives every way to write one answer the same spelling.
    normalise: fn(&str) -> String,
}

/// What on the page would give the answer away.
#[derive(Clone, Copy)]
enum Secret {
    Liveness,
    Verdict,
    Output,
    Selection,
}

pub fn solve(scene: &mut Scene, words: &[&str]) -> Result<Solved, String> {
    let solved = match *words {
        ["table"] => {
            let prompt = "Fill in the table: tick each lane that is live just after a row.";
            Solved::new(prompt.into(), Form::Table, Secret::Liveness)
        }
        ["live", "after" | "at" | "in", row] => live(scene, row)?,
        ["range", lane] => range(scene, lane)?,
        ["interfere", register] => interfere(scene, register)?,
        ["mask", class, index] => mask(scene, class, index)?,
        ["cover", class, lanes] => cover(scene, class, lanes)?,
        ["remains", opcode] => remains(scene, opcode)?,
        ["verdict"] => verdict(scene)?,
        _ => {
            return Err(
                "`@ask` takes `table`, `live after ROW`, `range LANE`, `interfere REGISTER`, \
                        `mask CLASS INDEX`, `cover CLASS LANES`, `remains OPCODE` or `verdict`"
                    .into(),
            );
        }
    };
    match solved.exercise.choices.len() {
        0 if solved.exercise.form == Form::AnyChoices => Err("there is nothing to choose".into()),
        ..=MAX_CHOICES => Ok(solved),
        _ => Err(format!("there are over {MAX_CHOICES} choices; `@show %0 %1` narrows them down")),
    }
}

impl Solved {
    fn new(prompt: String, form: Form, secret: Secret) -> Self {
        Self {
            exercise: Exercise { prompt, form, choices: Vec::new() },
            solution: Vec::new(),
            reasons: Vec::new(),
            secret,
            normalise: |text| text.trim().into(),
        }
    }

    fn add_choice(&mut self, label: String, reason: Account) {
        self.solution.extend(reason.holds.then(|| label.clone()));
        self.exercise.choices.push(label);
        self.reasons.push(reason);
    }

    /// The table is marked where it is filled in.
    pub fn mark(&self, answer: &[String]) -> Option<Marking> {
        let includes = |all: &[String], some: &[String]| {
            let spell = self.normalise;
            some.iter().all(|one| all.iter().any(|other| spell(one) == spell(other)))
        };
        (self.exercise.form != Form::Table).then(|| Marking {
            is_right: includes(answer, &self.solution) && includes(&self.solution, answer),
            solution: self.solution.clone(),
            reasons: self.reasons.clone(),
        })
    }

    pub fn conceal(&self, state: &mut State) {
        state.focus = Focus { class: state.focus.class.take(), ..Focus::default() };
        match self.secret {
            Secret::Liveness => state.lanes.quiz = true,
            Secret::Verdict => state.lesson.conceals_verdict = true,
            Secret::Output => (state.settings.passes, state.output) = (Vec::new(), None),
            Secret::Selection => return,
        }
        if state.tab != Tab::Cfg {
            state.tab = Tab::Liveness;
        }
    }
}

fn said(headline: String, sentences: impl Iterator<Item = String>) -> Account {
    let steps = sentences.map(|sentence| Step { sentence, quote: None }).collect();
    Account { headline, steps, ..Account::default() }
}

fn live(scene: &mut Scene, name: &str) -> Result<Solved, String> {
    let chart = scene.chart(scene.state.stage);
    let position = row_named(&chart, name)?;
    let ChartRow { slot, text, is_block_label, .. } = &chart.rows[position];
    let prompt = match is_block_label {
        true => format!("What is live into `{}`?", text.trim_end_matches(':')),
        false => format!("What is live just after the instruction at `{slot}`?"),
    };
    let mut solved = Solved::new(prompt, Form::AnyChoices, Secret::Liveness);
    for (lane, cell) in cells_of(&chart, position).into_iter().take(MAX_CHOICES + 1) {
        solved.add_choice(lane, scene.account(Query::Why(cell)));
    }
    Ok(solved)
}

fn range(scene: &mut Scene, lane: &str) -> Result<Solved, String> {
    let chart = scene.chart(scene.state.stage);
    let mut printed = Vec::new();
    for register in &chart.registers {
        let name = |lanes: &Option<String>| lanes.as_ref().unwrap_or(&register.name).clone();
        printed.extend(register.notation.iter().map(|line| (name(&line.lanes), &line.text)));
    }
    let line = named(printed, lane, "printed range")?;
    let prompt = format!("Write the segments of `{lane}`, in this form: `[8r,24r)[40r,56B)`.");
    let mut solved = Solved::new(prompt, Form::Typed, Secret::Liveness);
    solved.normalise = answers::segment_ends;
    let segments = line.find('[').zip(line.rfind(')')).map(|(start, end)| &line[start..=end]);
    solved.solution.push(segments.ok_or(format!("`{lane}` is never live"))?.into());
    for (position, row) in chart.rows.iter().enumerate() {
        let cells = cells_of(&chart, position);
        let ends = row.cells.iter().filter(|cell| !matches!(cell.mark, Mark::Live | Mark::Read));
        let own = ends
            .filter(|cell| !matches!(cell.mark, Mark::LeftUndefined | Mark::ReadUndefined))
            .map(|cell| &cells[cell.column])
            .filter(|(name, cell)| name == lane || cell.register == lane);
        for (_, cell) in own.take(MAX_CHOICES.saturating_sub(solved.reasons.len())) {
            let mut reason = scene.account(Query::Why(cell.clone()));
            reason.headline = format!("At {}, {}", row.slot, reason.headline);
            solved.reasons.push(reason);
        }
    }
    Ok(solved)
}

fn interfere(scene: &mut Scene, name: &str) -> Result<Solved, String> {
    let registers = scene.chart(scene.state.stage).registers;
    named(registers.iter().map(|it| (it.name.clone(), ())).collect(), name, "register")?;
    let prompt = format!("Which registers interfere with `{name}`?");
    let mut solved = Solved::new(prompt, Form::AnyChoices, Secret::Liveness);
    for other in registers.into_iter().filter(|it| it.name != name).take(MAX_CHOICES + 1) {
        let reason = scene.account(Query::Interference(name.into(), other.name.clone()));
        solved.add_choice(other.name, reason);
    }
    Ok(solved)
}

fn mask(scene: &mut Scene, class: &str, name: &str) -> Result<Solved, String> {
    let view = scene.class(class)?;
    let index =
        named(view.indexes.iter().map(|it| (it.name.clone(), it)).collect(), name, "index")?;
    let prompt = format!("What is the lane mask of `{name}` in a `{class}`, in hexadecimal?");
    let mut solved = Solved::new(prompt, Form::Typed, Secret::Selection);
    solved.normalise = answers::lane_mask;
    solved.solution.push(format!("0x{}", (solved.normalise)(&index.mask)));
    let parts = view.parts.iter().zip(0..u64::BITS).filter(|(_, bit)| index.parts >> bit & 1 == 1);
    let facts = parts.map(|(part, _)| match &part.mask {
        Some(mask) => format!("`{}` has the mask `0x{mask}`.", part.name),
        None => format!("`{}` has no lane.", part.name),
    });
    let relation = if index.is_partial { "is a piece of" } else { "has the lanes of" };
    solved.reasons.push(said(format!("{name} {relation} these sub-registers"), facts));
    Ok(solved)
}

fn cover(scene: &mut Scene, class: &str, lanes: &str) -> Result<Solved, String> {
    let settings = crate::api::setup::spelled_out(&scene.state.input, &scene.state.settings);
    let indexes = covering_indexes(class, lanes, &settings).map_err(|error| match error {
        OpenError::Unusable(errors) => errors.into_iter().map(|it| it.message).collect(),
        OpenError::NeedsTables(_) => error.to_string(),
    })?;
    let prompt = format!("How many copies move just the lanes {lanes} of a `{class}`?");
    let mut solved = Solved::new(prompt, Form::Typed, Secret::Selection);
    solved.normalise = answers::count;
    solved.solution.push(indexes.len().to_string());
    let facts = indexes.iter().map(|index| format!("One copies `{index}`."));
    solved.reasons.push(said("Each copy takes the index that helps most".into(), facts));
    Ok(solved)
}

fn remains(scene: &mut Scene, opcode: &str) -> Result<Solved, String> {
    let passes = scene.state.settings.passes.clone();
    if passes.is_empty() || scene.state.output.is_some() || scene.has_failed() {
        return Err("`@ask remains` needs passes that finish".into());
    }
    let variants = scene.state.settings.variants.iter().map(|name| format!(" with `{name}`"));
    let (run, variants) = (passes.join("`, `"), variants.collect::<String>());
    let prompt = format!("Which `{opcode}` instructions are left after `{run}`{variants}?");
    let mut solved = Solved::new(prompt, Form::AnyChoices, Secret::Output);
    let selection = |stage| Selection { stage: Some(stage), function: None };
    let stages = (1..=passes.len()).map(|stage| scene.current.stage(&selection(stage)));
    let remarks: Vec<_> = stages.flat_map(|stage| stage.remarks).collect();
    let has_opcode = |row: &&ChartRow| row.text.split(' ').any(|word| word == opcode);
    let after = scene.chart(None).rows;
    for row in scene.chart(Some(0)).rows.iter().filter(has_opcode) {
        let heirs = || after.iter().filter(|heir| heir.origin == row.origin);
        let holds = heirs().any(|heir| has_opcode(&heir));
        let headline = format!("The one at {} {}", row.slot, if holds { "stays" } else { "goes" });
        let own = remarks.iter().filter(|remark| remark.range == row.origin);
        let mut reason = said(headline, own.map(|remark| remark.message.clone()));
        reason.steps.extend(heirs().map(|heir| Step {
            sentence: "In the output it is:".into(),
            quote: Some(Quote {
                slot: heir.slot.clone(),
                text: heir.text.clone(),
                origin: heir.origin,
            }),
        }));
        solved.add_choice(format!("{} {}", row.slot, row.text), Account { holds, ..reason });
    }
    Ok(solved)
}

fn verdict(scene: &mut Scene) -> Result<Solved, String> {
    let headline = scene.headline().filter(|_| !scene.has_failed());
    let headline =
        headline.ok_or("`@ask verdict` needs passes that finish, or an `output` listing")?;
    let prompt = "Compare the output with the input. What is the verdict?";
    let mut solved = Solved::new(prompt.into(), Form::OneChoice, Secret::Verdict);
    solved.exercise.choices = VERDICTS.map(String::from).into();
    solved.solution.push(headline.verdict.to_string());
    solved.reasons.push(said("What the checker found".into(), [headline.message].into_iter()));
    Ok(solved)
}
