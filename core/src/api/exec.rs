//! Running a function.

use lanescope_protocol::Diagnostic;
use lanescope_protocol::exec::{ExecOptions, Outcome, TraceStep};

use super::Stage;
use crate::exec::interpreter::Interpreter;
use crate::exec::lower::{LowerOptions, lower};
use crate::exec::machine::{Machine, Watcher};
use crate::exec::options;
use crate::exec::program::Program;
use crate::exec::run::{End, Run};
use crate::mir::{Function, Inst};
use crate::text::print::{self, Naming};

const MAX_TRACE_STEPS: usize = 100_000;
const MAX_NAMED_OPCODES: usize = 4;

/// Why a run has no outcome.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}", .0.message)]
pub struct ExecError(pub Diagnostic);

impl Stage {
    /// Runs one function. A fault is an outcome too. An error is a bad option, an outcome that
    /// depends on something that cannot be run, or the limit of steps.
    pub fn exec(&self, function: usize, options: &ExecOptions) -> Result<Outcome, ExecError> {
        let error = |message: String| ExecError(Diagnostic::error(message));
        let function = self
            .file
            .functions
            .get(function)
            .ok_or_else(|| error("there is no function to run".into()))?;
        let mut lowered = lower(&[function], lower_options(function, options));
        if let Some(diagnostic) = malformed(&lowered.programs[0]) {
            return Err(ExecError(diagnostic));
        }
        let inputs = options::inputs(&mut lowered, options).map_err(error)?;
        let interpreter = Interpreter::new(&lowered, 0);
        let mut tracer = Tracer::default();
        let run = match options.trace {
            true => interpreter.run(&inputs, &mut tracer),
            false => interpreter.run(&inputs, &mut ()),
        };
        match failure(function, &run) {
            Some(diagnostic) => Err(ExecError(diagnostic)),
            None => Ok(Outcome { trace: tracer.steps, ..interpreter.outcome(&run) }),
        }
    }
}

pub(crate) fn lower_options(function: &Function, options: &ExecOptions) -> LowerOptions {
    let (target, wave) = (function.target(), function.isa().convention(function).wave);
    let mut set =
        options.set.iter().filter_map(|it| target.reg_named(it.0.trim_start_matches('$')));
    LowerOptions {
        implicit_def_is_value: options.implicit_def_is_value,
        has_threads_off: wave
            .is_some_and(|wave| set.any(|reg| target.regs_overlap(reg, wave.mask))),
        has_other_byte_order: false,
    }
}

/// Why the program cannot start, if it cannot.
pub(crate) fn malformed(program: &Program) -> Option<Diagnostic> {
    let instruction = &program.function[program.malformed?];
    let name = instruction.name(program.function.target());
    Some(
        Diagnostic::error(format!("the operands of `{name}` do not fit it")).at(instruction.origin),
    )
}

/// Why the run has no outcome, if it has none.
pub(crate) fn failure(function: &Function, run: &Run) -> Option<Diagnostic> {
    match run.end {
        End::Finished | End::Fault(_) => None,
        End::Limit => Some(
            Diagnostic::error(format!(
                "the run stopped at its limit, after {} instructions",
                run.steps
            ))
            .with_help("a loop may be endless with these inputs: try `--set` or another `--seed`"),
        ),
        End::Opaque(reached) => {
            let mut names: Vec<String> = Vec::new();
            for &inst in &run.opaque {
                let name = format!("`{}`", function[inst].name(function.target()));
                names.extend(
                    (!names.contains(&name) && names.len() < MAX_NAMED_OPCODES).then_some(name),
                );
            }
            let message =
                format!("the outcome depends on what cannot be run: {}", names.join(", "));
            let place =
                run.opaque.first().copied().or(reached).and_then(|inst| function[inst].origin);
            let help = "`--opaque` takes each for an arbitrary function of its inputs";
            Some(Diagnostic::error(message).at(place).with_help(help))
        }
    }
}

/// Lists each instruction with what it left in its defs.
#[derive(Default)]
struct Tracer {
    steps: Vec<TraceStep>,
    last: Option<Inst>,
}

impl Watcher for Tracer {
    fn instruction(&mut self, machine: &Machine, inst: Inst) -> bool {
        let function = machine.interpreter.program.function;
        if self.steps.len() < MAX_TRACE_STEPS {
            let instruction = print::instruction_text(function, inst, Naming::Written);
            self.steps.push(TraceStep { instruction, defs: Vec::new() });
            self.last = Some(inst);
        }
        true
    }

    fn stepped(&mut self, machine: &Machine, inst: Inst) {
        let function = machine.interpreter.program.function;
        if let Some(step) = self.steps.last_mut().filter(|_| self.last == Some(inst)) {
            let value = |def| {
                Some((print::operand_text(function, def), machine.register(def)?[0].hexadecimal()))
            };
            step.defs =
                function[inst].defs().filter(|def| !def.is_dead()).filter_map(value).collect();
        }
        if self.steps.len() == MAX_TRACE_STEPS {
            self.last = None;
        }
    }
}
