//! What kind of change a pass has made, as far as that decides which runs may be witnesses.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::exec::interpreter::Interpreter;
use crate::exec::lower::Lowered;
use crate::exec::program::{Code, Effect, EventKind, Program, Step};
use crate::exec::seeds::digest;
use crate::meaning::{Kind, Name, Operator, Symbol};
use crate::mir::{Function, Inst, InstFlags, Operand, RegOperand, VReg};
use crate::targets::{Opcode, OpcodeTrait};

pub struct Changes {
    /// The sides may put their stack objects at different addresses.
    pub has_other_frame: bool,
    /// *After* has no kind of event that *before* lacks, and has expanded no call or return that has no meaning.
    pub has_same_events: bool,
    /// Nor any operator: the pass only changed copies, lanes and flags, or dropped code.
    pub has_same_operators: bool,
    /// *Before* has an operator that *after* lacks.
    pub drops_operator: bool,
    /// *After* sets fewer constants, perhaps because a branch has just tested for one.
    pub drops_constants: bool,
    /// *After* computes more and has an opcode with a new constant, as when rounds are taken out of a counted loop.
    pub may_peel: bool,
    /// Both have the same kinds of branch, so that a branch's number means the same on both sides.
    pub has_same_forks: bool,
    /// Each operator is there as often as it was.
    pub has_same_arithmetic: bool,
    /// Each opcode has each of its constants as often as it had, so no condition is reversed.
    pub has_same_immediates: bool,
    /// *After* has more calls and names a new global, as when an operation became a call of the library, or has one in its prologue.
    pub calls_library: bool,
    /// An ordered access has lost its memory operand. LLVM keeps it in order, but to a run it is plain.
    pub hides_ordered_access: bool,
    /// Some of *before* has moved to another function, or to a thunk. A log shows that as part of the next step.
    pub is_outlined: bool,
    /// *Before* has [copies that leave their result open](is_loose_copy), and *after* fewer.
    pub mends_loose_copies: bool,
    pub fills_placeholder: bool,
    /// *After* has more [masks that are typed as bits](masks_typed_as_bits).
    pub builds_masks: bool,
    /// The choice of banks has one thread speak for all, where an operand has to be the same in all.
    pub takes_for_uniform: bool,
    /// The sides have other numbers of free choices, so that one seed may send them different ways.
    pub has_other_choices: bool,
    /// One side alone has a constant whose bytes the text does not tell, so that a run makes them up.
    pub has_lone_constant: bool,
    /// The opcodes that *after* has less often with a flag such as `nsw`.
    pub rarer_opcodes: FxHashSet<Opcode>,
    /// For each side, its operators that cannot be run.
    pub names: [FxHashSet<u64>; 2],
    pub touched: [FxHashSet<Inst>; 2],
}

impl Changes {
    pub fn new(lowered: &Lowered, interpreters: &[Interpreter; 2]) -> Self {
        let programs = [0, 1].map(|side| &lowered.programs[side]);
        let frames = interpreters.each_ref().map(|it| {
            let function = it.program.function;
            let objects = function
                .stack
                .values()
                .zip(&it.addresses.objects)
                .filter(|it| !it.0.is_spill_slot() && !it.0.is_fixed);
            let named = symbols(it.program).filter_map(|symbol| match symbol {
                Symbol::Stack(slot) if !function.stack[*slot].is_spill_slot() => {
                    Some(it.addresses.of(symbol))
                }
                _ => None,
            });
            let starts = Vec::from_iter(objects.map(|it| it.1.start));
            (function.is_frame_lowered(), starts, FxHashSet::from_iter(named))
        });
        let events = programs.map(|it| {
            FxHashSet::from_iter(
                it.steps().flat_map(|step| &step.event).map(|it| (it.kind, &it.name)),
            )
        });
        let operators = programs.map(|it| FxHashSet::from_iter(it.steps().filter_map(computation)));
        let globals = programs.map(|it| {
            FxHashSet::from_iter(symbols(it).filter(|it| matches!(it, Symbol::Global(_))))
        });
        let loose_copies = [0, 1].map(|side| {
            programs[side].steps().filter(|step| is_loose_copy(lowered, side, step)).count()
        });
        let constants = programs.map(|it| it.steps().filter(|step| sets_constant(step)).count());
        let computations = programs.map(|it| sorted(it.steps().filter_map(computation)));
        let immediates = programs.map(|Program { function, .. }| {
            let instructions = function.all_insts().map(|it| &function[it]);
            sorted(instructions.flat_map(|it| {
                it.operands.iter().filter_map(|operand| Some((it.opcode, operand.imm()?)))
            }))
        });
        let has_new_immediate =
            immediates[1].iter().any(|it| immediates[0].binary_search(it).is_err());
        let count = |is_wanted: fn(EventKind) -> bool| {
            programs.map(|it| {
                it.steps().flat_map(|step| &step.event).filter(|it| is_wanted(it.kind)).count()
            })
        };
        let calls = count(EventKind::is_call);
        let choices = count(|kind| kind == EventKind::Choice);
        let ordered = count(|kind| kind == EventKind::Access);
        let gathers = programs.map(|it| {
            it.steps().flat_map(|step| &step.nodes).filter(|it| it.kind == Kind::FromThread).count()
        });
        let has_banks = programs.map(|it| it.function.has_property("regBankSelected"));
        let helpers = programs.map(|it| helpers_of_llc(it.function));
        let bare = programs.map(|Program { function, .. }| {
            let insts = function.all_insts().filter(|&it| function[it].memory.is_empty());
            let accesses = [OpcodeTrait::MayLoad, OpcodeTrait::MayStore];
            insts.filter(|&inst| accesses.iter().any(|&it| function.is(inst, it))).count()
        });
        Self {
            hides_ordered_access: ordered[1] < ordered[0] && bare[1] > bare[0],
            is_outlined: !helpers[1].is_subset(&helpers[0])
                || is_helper(&programs[0].function.name),
            has_lone_constant: unread_constants(programs[0]) != unread_constants(programs[1])
                || has_other_relocations(programs)
                || guesses_jump_table(programs[0]) != guesses_jump_table(programs[1]),
            takes_for_uniform: has_banks == [false, true] && gathers[1] > gathers[0],
            has_other_choices: choices[0] != choices[1],
            fills_placeholder: super::origins::fills_placeholder(lowered),
            builds_masks: lowered.storage.convention.wave.is_some()
                && masks_typed_as_bits(programs[1].function)
                    > masks_typed_as_bits(programs[0].function),
            may_peel: computations[1].len() > computations[0].len() && has_new_immediate,
            has_same_arithmetic: computations[0] == computations[1],
            has_same_immediates: immediates[0] == immediates[1],
            drops_constants: constants[1] < constants[0],
            calls_library: calls[1] > calls[0]
                && (!globals[1].is_subset(&globals[0]) || calls_in_prologue(programs[1].function)),
            mends_loose_copies: loose_copies[1] < loose_copies[0],
            has_other_frame: frames[0] != frames[1]
                || lowered.storage.convention.call_area.is_some(),
            has_same_events: events[1].is_subset(&events[0])
                && events[0]
                    .difference(&events[1])
                    .all(|it| !(it.0.is_call() || it.0 == EventKind::Return) || it.1.is_empty()),
            has_same_operators: operators[1].is_subset(&operators[0]),
            drops_operator: !operators[0].is_subset(&operators[1]),
            has_same_forks: forks(programs[0]) == forks(programs[1]),
            rarer_opcodes: rarer_opcodes(programs.map(|it| it.function)),
            touched: super::unmodelled::touched(programs),
            names: programs.map(|it| it.steps().flat_map(names).collect()),
        }
    }
}

fn rarer_opcodes(functions: [&Function; 2]) -> FxHashSet<Opcode> {
    let mut balances = FxHashMap::<Opcode, i64>::default();
    for (function, sign) in functions.into_iter().zip([-1, 1]) {
        let flags = InstFlags::NO_SIGNED_WRAP
            | InstFlags::NO_UNSIGNED_WRAP
            | InstFlags::DISJOINT
            | InstFlags::SAME_SIGN;
        let all = function.all_insts().map(|it| &function[it]);
        for promising in all.filter(|it| it.flags.intersects(flags)) {
            *balances.entry(promising.opcode).or_default() += sign;
        }
    }
    balances.into_iter().filter(|it| it.1 < 0).map(|it| it.0).collect()
}

fn calls_in_prologue(function: &Function) -> bool {
    let mut calls = function.all_insts().filter(|&it| function.is(it, OpcodeTrait::Call));
    calls.any(|it| function[it].flags.contains(InstFlags::FRAME_SETUP))
}

fn sorted<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    items.sort_unstable();
    items
}

/// The functions that llc makes by itself, and that this one names.
fn helpers_of_llc(function: &Function) -> FxHashSet<&str> {
    let operands = function.all_insts().flat_map(|it| &function[it].operands);
    let names = operands.filter_map(|it| match it.unflagged() {
        Operand::Symbol(symbol) => Some(&*symbol.text),
        _ => None,
    });
    names.filter(|it| is_helper(it)).collect()
}

fn is_helper(name: &str) -> bool {
    ["OUTLINED_FUNCTION", "_thunk_", "_retpoline_"].iter().any(|it| name.contains(it))
}

/// A run makes up what the linker would compute, for each kind of relocation and each offset apart.
fn has_other_relocations(programs: [&Program; 2]) -> bool {
    let [old, new] = programs.map(|program| {
        let relocations = symbols(program).filter_map(|it| match it {
            Symbol::Relocation(text, of) => Some((text.rsplit_once(' ')?, of)),
            _ => None,
        });
        FxHashSet::from_iter(relocations.map(|((flags, offset), of)| (flags, of, offset)))
    });
    let kinds = FxHashSet::from_iter(old.iter().map(|it| it.0));
    let shared = [&old, &new].map(|it| FxHashSet::from_iter(it.iter().map(|it| (it.0, it.1))));
    let is_resolved = |lost: &(&str, &Rc<Symbol>)| symbols(programs[1]).any(|it| *it == **lost.1);
    new.iter().any(|it| !kinds.contains(it.0))
        || shared[0].difference(&shared[1]).any(is_resolved)
        || (old.symmetric_difference(&new))
            .any(|it| shared.iter().all(|side| side.contains(&(it.0, it.1))))
}

/// To a target's own opcode, an `s1` is a mask of threads. To a generic one, it is one thread's bit.
fn masks_typed_as_bits(function: &Function) -> usize {
    let is_mask = |&reg: &VReg| {
        let is_targets = |&def: &Inst| !function.target().is_shared_opcode(function[def].opcode);
        function[reg].generic_type.as_deref() == Some("s1")
            && function.defs_of(reg).iter().any(is_targets)
    };
    function.vregs().filter(is_mask).count()
}

fn unread_constants<'a>(program: &Program<'a>) -> FxHashSet<&'a str> {
    let pool = program.function.data.constant_pool.iter().flat_map(|pool| pool.values());
    pool.filter(|it| it.data.is_none()).map(|it| &*it.text).collect()
}

/// A dump does not say how the entries are encoded.
fn guesses_jump_table(Program { function, .. }: &Program) -> bool {
    let mut memory = function.all_insts().flat_map(|it| &function[it].memory);
    function.is_dumped && memory.any(|it| it.is_pseudo("jump-table"))
}

pub fn sets_constant(step: &Step) -> bool {
    step.effects.iter().any(|it| matches!(it, Effect::Write { .. }))
        && step.nodes.iter().all(|it| !matches!(it.kind, Kind::Read(_) | Kind::Load))
}

/// The opcodes that decide where control goes.
fn forks(program: &Program) -> FxHashSet<Opcode> {
    let insts = program.code.iter().filter_map(|code| match code {
        Code::Branch { inst, .. } => *inst,
        Code::Switch { inst, .. } => Some(*inst),
        _ => None,
    });
    insts.map(|inst| program.function[inst].opcode).collect()
}

pub fn names(step: &Step) -> impl Iterator<Item = u64> {
    let named = step.nodes.iter().filter_map(|node| match &node.kind {
        Kind::Named(name) if &*name.text != Name::FEARED => {
            Some(digest((&name.text, &name.widths)))
        }
        Kind::Apply(operator @ Operator::Float(_)) => {
            // With a mode of its own, as NEON has, it is another operator.
            let mode = node.inputs.last().map(|it| &step.nodes[it.index()].kind);
            let own = mode.filter(|it| matches!(it, Kind::Constant(1..)));
            Some(digest((operator, node.bits, own)))
        }
        _ => None,
    });
    named.chain(step.event.iter().filter(|it| it.is_opaque).map(|it| digest(&it.name)))
}

/// What a step computes, whichever registers it takes. Absent if it only moves bits.
pub fn computation(step: &Step) -> Option<u64> {
    let kinds = sorted(step.computations().map(digest));
    (!kinds.is_empty()).then(|| digest(kinds))
}

fn symbols<'a>(program: &'a Program) -> impl Iterator<Item = &'a Symbol> {
    let nodes = program.steps().flat_map(|step| &step.nodes);
    nodes
        .filter_map(|node| if let Kind::Address(symbol) = &node.kind { Some(symbol) } else { None })
}

/// Whether the step copies flags to or from a plain register, where a later pass picks their
/// bits, or gives a register that threads share what each thread has its own of, or narrows a float
/// that it takes to have no more precision.
pub fn is_loose_copy(lowered: &Lowered, side: usize, step: &Step) -> bool {
    let (function, storage) = (lowered.programs[side].function, &lowered.storage);
    if storage.convention.wave.is_none() {
        let is_flags = |operand: &RegOperand| {
            let (target, reg) =
                (function.target(), operand.reg.phys().filter(|&it| !function.is_reserved(it)));
            lowered.locate(side, operand).is_some_and(|it| it.bits() < 8)
                || reg
                    .and_then(|it| target.minimal_class(it))
                    .is_some_and(|it| !target.is_allocatable_class(it))
        };
        let converts = |to: &RegOperand, from: &RegOperand| {
            let bits = |operand| lowered.locate(side, operand).map(|it| it.bits());
            bits(to) < bits(from) && computation(step).is_some()
        };
        let copy = step.inst.and_then(|it| function[it].as_copy());
        return copy.is_some_and(|(to, from)| is_flags(to) != is_flags(from) || converts(to, from));
    }
    let mut is_own: Vec<bool> = Vec::new();
    for node in &step.nodes {
        is_own.push(match node.kind {
            Kind::Read(start) => storage.is_per_thread(start),
            Kind::Ballot | Kind::FromThread => false,
            _ => node.inputs.iter().any(|it| is_own[it.index()]),
        });
    }
    let is_shared_copy = |effect: &Effect| matches!(effect, Effect::Write { to, value, .. } if is_own[value.index()] && !storage.is_per_thread(to.start));
    step.effects.iter().any(is_shared_copy)
}
