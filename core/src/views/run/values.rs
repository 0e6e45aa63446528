//! The values in the table's cells: what each lane held when its row last ran.

use lanescope_protocol::explore::ChartCell;
use lanescope_protocol::run::ValueRow;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Course;
use crate::exec::interpreter::{Inputs, Interpreter};
use crate::exec::machine::{Machine, Watcher};
use crate::exec::run::{Wide, digit};
use crate::exec::storage::Location;
use crate::mir::{Block, Inst};
use crate::views::explore::Excerpt;
use crate::views::formula::Formulas;

/// Each column's value before an instruction and after it.
#[derive(Default)]
struct Snapshot {
    before: Vec<Option<Wide>>,
    after: Vec<Option<Wide>>,
}

/// Reads the columns around some instructions, and stops the run after `step` of them.
struct Camera<'a> {
    columns: &'a [Option<Location>],
    thread: usize,
    step: u64,
    /// By how many instructions have run before.
    snapshots: FxHashMap<u64, Snapshot>,
    is_thread_off: bool,
}

impl Camera<'_> {
    fn take(
        &mut self,
        machine: &Machine,
        step: u64,
        into: fn(&mut Snapshot) -> &mut Vec<Option<Wide>>,
    ) {
        if let Some(snapshot) = self.snapshots.get_mut(&step) {
            let read = |it: &Location| {
                machine.read(if it.is_per_thread { self.thread } else { 0 }, &it.spans)
            };
            *into(snapshot) = self.columns.iter().map(|it| it.as_ref().map(read)).collect();
        }
    }
}

impl Watcher for Camera<'_> {
    fn instruction(&mut self, machine: &Machine, _: Inst) -> bool {
        let step = machine.run.steps;
        self.take(machine, step, |it| &mut it.before);
        if step + 1 >= self.step {
            self.is_thread_off = machine.threads_on() >> self.thread & 1 == 0;
        }
        step < self.step
    }

    fn stepped(&mut self, machine: &Machine, _: Inst) {
        self.take(machine, machine.run.steps.wrapping_sub(1), |it| &mut it.after);
    }
}

/// The rows once `step` instructions have run, and whether the thread is off then.
pub fn value_rows(
    (interpreter, inputs, course): (&Interpreter, &Inputs, &Course),
    excerpt: &Excerpt,
    columns: &[Option<Location>],
    step: u64,
    thread: usize,
) -> (Vec<ValueRow>, bool) {
    let function = interpreter.program.function;
    let (mut latest, mut first, mut next) =
        <(FxHashMap<_, _>, FxHashMap<_, _>, FxHashMap<_, _>)>::default();
    for (&inst, at) in course.order.iter().zip(0u64..) {
        first.entry(inst).or_insert(at);
        if at <= step {
            latest.insert(inst, at);
        } else {
            next.entry(inst).or_insert(at);
        }
    }
    // Labels, PHIs and markers take no step, and show what the instruction below them finds.
    let stepping: FxHashSet<Inst> = interpreter.program.steps().filter_map(|it| it.inst).collect();
    let acting = |&(block, own): &(Block, Option<Inst>)| {
        let mut below = function.insts(block).skip_while(|&it| own.is_some_and(|own| own != it));
        below.find(|inst| stepping.contains(inst))
    };
    let acting: Vec<Option<Inst>> = excerpt.rows.iter().map(acting).collect();

    let moments = acting.iter().flatten().filter_map(|inst| latest.get(inst));
    let snapshots = moments.map(|&at| (at, Snapshot::default())).collect();
    let mut camera = Camera { columns, thread, step, snapshots, is_thread_off: false };
    interpreter.run(inputs, &mut camera);

    let (formulas, mut newest) = (Formulas::new(function), 0);
    let rows = excerpt.rows.iter().zip(&excerpt.chart.rows).zip(acting).zip(&excerpt.reads);
    let rows = rows.map(|(((&(_, own), row), acting), reads)| {
        let moment = acting.and_then(|inst| latest.get(&inst).copied());
        newest = newest.max(moment.unwrap_or(0));
        let value = |cell: &ChartCell| {
            let Snapshot { before, after } = &camera.snapshots[&moment?];
            let is_read = cell.before.is_some() || reads.contains(&cell.column);
            let values = match cell.after {
                Some(_) if own != acting => before,
                None if own != acting => return None,
                Some(_) if !after.is_empty() => after,
                _ if is_read => before,
                _ => return None,
            };
            Some((cell.column, digits(values.get(cell.column)?.as_ref()?)))
        };
        ValueRow {
            values: row.cells.iter().filter_map(value).collect(),
            is_next: own == acting && moment == Some(step),
            is_old: moment.is_some_and(|moment| moment < newest),
            differs: false,
            visit: acting.and_then(|inst| next.get(&inst).or(first.get(&inst)).copied()),
            formula: own.and_then(|inst| formulas.of(inst)),
        }
    });
    (rows.collect(), camera.is_thread_off)
}

/// As [`Wide::hexadecimal`], but what is opaque has a value, and so does not look undefined.
pub fn digits(value: &Wide) -> String {
    let bits = value.bits();
    let nibbles = (0..bits.div_ceil(4)).rev().map(|at| value.slice(4 * at, 4.min(bits - 4 * at)));
    let digits = nibbles.map(|nibble| if nibble.is_opaque() { '*' } else { digit(nibble) });
    format!("0x{:0>1}", digits.skip_while(|&digit| digit == '0').collect::<String>())
}
