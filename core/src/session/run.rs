//! Runs the selected stage beside an earlier one, and finds the meaning of a line.

use lanescope_protocol::check::Comparison;
use lanescope_protocol::exec::ExecOptions;
use lanescope_protocol::page::{Pane, Selection};
use lanescope_protocol::run::{
    Difference, Failure, Replay, RunPlace, RunQuestion, RunView, SideView,
};
use lanescope_protocol::{LineIndex, Span};

use super::Current;
use crate::api::exec::{failure, lower_options, malformed};
use crate::check::first_difference;
use crate::exec::interpreter::{Inputs, Interpreter};
use crate::exec::lower::lower;
use crate::exec::options;
use crate::exec::run::End;
use crate::mir::{Function, Inst};
use crate::text::print::{self, Naming, Style};
use crate::views::explore::Excerpt;
use crate::views::formula::Formulas;
use crate::views::run::{Course, entry_values, locate, value_rows};

/// Each step is a run from the start, so the page's limit is lower than the command's: without
/// threads, and with them.
const MAX_STEPS: [u64; 2] = [400_000, 25_000];
/// A link may list any number.
const MAX_SETTINGS: usize = 256;

/// The whole runs that were last asked about.
pub struct Courses {
    /// The positions of each side's stage and function.
    keys: Vec<(usize, usize)>,
    options: ExecOptions,
    sides: Vec<Course>,
    /// The number of the first event that differs, and the thread in which it does.
    difference: Option<(usize, usize)>,
}

impl Current {
    pub(super) fn run(&mut self, question: &RunQuestion) -> Option<RunView> {
        let (place, keys) = (&question.place, self.keys_of_run(question)?);
        let stages = self.document.stages();
        let functions: Vec<&Function> =
            keys.iter().map(|&(stage, function)| &stages[stage].file.functions[function]).collect();
        let implicit_def_is_value = self.check.implicit_def_is_value;
        let options = ExecOptions { implicit_def_is_value, ..place.options.clone() };
        let mut lowered = lower(&functions, lower_options(functions[0], &options));
        let wave = lowered.storage.convention.wave;
        let mut view = RunView {
            inputs: entry_values(&mut lowered, options.seed),
            threads: wave.map_or(1, |wave| wave.size),
            ..RunView::default()
        };
        let inputs = match lowered.programs.iter().find_map(malformed) {
            Some(diagnostic) => Err(diagnostic.message),
            None if options.set.len() > MAX_SETTINGS => {
                Err(format!("at most {MAX_SETTINGS} registers can be set"))
            }
            None => options::inputs(&mut lowered, &options),
        };
        let inputs = match inputs {
            Ok(inputs) => Inputs { max_steps: MAX_STEPS[usize::from(wave.is_some())], ..inputs },
            Err(error) => return Some(RunView { error: Some(error), ..view }),
        };

        self.courses.take_if(|it| (&it.keys, &it.options) != (&keys, &options));
        let courses = self.courses.get_or_insert_with(|| {
            let course = |side| Course::new(&Interpreter::new(&lowered, side), &inputs);
            let sides: Vec<Course> = (0..keys.len()).map(course).collect();
            let difference = match &sides[..] {
                [before, after] => first_difference(&lowered, [&before.run, &after.run]),
                _ => None,
            };
            Courses { keys: keys.clone(), options, sides, difference }
        });
        view.difference = courses.difference.map(|(event, thread)| Difference {
            steps: [0, 1].map(|side| courses.sides[side].step_before(event)),
            thread: thread as u32,
        });

        let thread = place.thread.min(view.threads - 1) as usize;
        for (side, course) in courses.sides.iter().enumerate() {
            let (function, stage) = (functions[side], &stages[keys[side].0]);
            let source = LineIndex::new(stage.source.as_deref().unwrap_or(&self.input));
            let step = place.steps[side].min(course.run.steps);
            let inst = course.order.get(step as usize).or(course.order.last()).copied();
            let excerpt = self.explorer.excerpt(
                (keys[side], function),
                (question.first_rows[side], inst),
                &question.lanes,
                &source,
            );
            let columns: Vec<_> =
                excerpt.columns.iter().map(|part| locate(&mut lowered, side, part)).collect();
            let interpreter = Interpreter::new(&lowered, side);
            let (mut rows, is_thread_off) =
                value_rows((&interpreter, &inputs, course), &excerpt, &columns, step, thread);
            let differing =
                view.difference.and_then(|it| course.order.get(it.steps[side] as usize));
            let Excerpt { chart, hidden_registers, rows: lines, .. } = excerpt;
            for (row, (_, inst)) in rows.iter_mut().zip(lines) {
                row.differs = inst.is_some() && inst.as_ref() == differing;
            }
            view.sides.push(SideView {
                title: match (keys[side].0, stage.pass_name().filter(|_| stage.source.is_none())) {
                    (0, _) => "Input".into(),
                    (_, Some(pass)) => format!("After {pass}"),
                    (_, None) => "Output".into(),
                },
                is_pasted: keys[side].0 > 0 && stage.source.is_some(),
                step,
                step_count: course.run.steps,
                is_thread_off,
                chart,
                hidden_registers,
                rows,
                events: course.events(&interpreter, step, courses.difference.map(|it| it.0)),
                event_count: course.event_count(),
                failure: failure_in_page(function, course, &source),
            });
        }
        Some(view)
    }

    /// The input runs alone if it is selected, or if the two have no function or target in common.
    fn keys_of_run(&self, question: &RunQuestion) -> Option<Vec<(usize, usize)>> {
        let stages = self.document.stages();
        let (stage, position) = self.resolve_output(&question.selection);
        let after = stages[stage].file.functions.get(position)?;
        let earlier = Some(question.place.before).filter(|&it| it < stage).unwrap_or(0);
        let candidates = &stages[earlier].file.functions;
        let is_only_pair = candidates.len() == 1 && stages[stage].file.functions.len() == 1;
        let before = candidates.iter().position(|it| {
            (it.name == after.name || is_only_pair) && it.target() == after.target()
        });
        let before = before.filter(|_| stage > 0).map(|function| (earlier, function));
        Some(before.into_iter().chain([(stage, position)]).collect())
    }

    /// The meaning of the instruction on a line of a pane, counted from 0.
    pub(super) fn formula(&self, selection: &Selection, pane: Pane, line: u32) -> Option<String> {
        let position = if pane == Pane::Input { 0 } else { self.resolve_output(selection).0 };
        let stage = &self.document.stages()[position];
        let functions = &stage.file.functions;
        let (function, inst) = match &stage.source {
            Some(source) if pane == Pane::Input || position > 0 => {
                let lines = LineIndex::new(source);
                let is_on_line = |span: Span| lines.range(span).start.line == line;
                let find = |function: &Function| -> Option<Inst> {
                    function.all_insts().find(|&inst| function[inst].origin.is_some_and(is_on_line))
                };
                functions.iter().find_map(|function| Some((function, find(function)?)))?
            }
            _ => {
                let style = Style { naming: Naming::Written, simplify: stage.simplify };
                let printed = print::file(&stage.file, style);
                let mut lines = printed.text.split_inclusive('\n').map(str::len);
                let start: usize = lines.by_ref().take(line as usize).sum();
                let bytes = start..start + lines.next()?;
                functions.iter().zip(&printed.places).find_map(|(function, places)| {
                    Some((function, places.iter().find(|it| bytes.contains(&it.1.start))?.0))
                })?
            }
        };
        Formulas::new(function).of(inst)
    }
}

/// What opens the witness of a comparison between two stages, just before the lane is read.
pub fn replay(comparison: &Comparison, [before, after]: [usize; 2]) -> Option<Box<Replay>> {
    let witness = comparison.witness.as_ref()?;
    Some(Box::new(Replay {
        selection: Selection { stage: Some(after), function: Some(comparison.function.clone()) },
        place: RunPlace {
            options: witness.options.clone(),
            before,
            steps: witness.steps.map(|number| number.saturating_sub(1)),
            side: None,
            thread: witness.thread,
        },
    }))
}

fn failure_in_page(function: &Function, course: &Course, source: &LineIndex) -> Option<Failure> {
    let diagnostic = failure(function, &course.run)?;
    let help = match course.run.end {
        End::Limit => {
            Some("a loop may be endless with these inputs: set them, or try another seed".into())
        }
        _ => diagnostic.help,
    };
    let origin = diagnostic.span.map(|span| source.range(span));
    Some(Failure { message: diagnostic.message, help, origin })
}
