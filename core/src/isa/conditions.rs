//! What the hardware asks of some instructions, beyond what their meanings say. A pass may not add
//! an instruction that fails a condition, nor move one across a switch of its mode.

use std::cell::OnceCell;

use cranelift_entity::SecondaryMap;

use super::families::Family;
use crate::mir::{Block, Function, Inst, Instruction};
use crate::targets::{Opcode, Target};

pub struct Conditions {
    target: &'static Target,
    rules: Vec<Rule>,
    alignments: Vec<Alignment>,
    modes: Vec<Mode>,
    quirks: Vec<(Quirk, Family)>,
}

/// What neither an opcode's description nor its meaning tells.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quirk {
    /// It is a branch that may skip its delay slot.
    Annulling,
    /// It is atomic whatever its memory operands say, and with none.
    Atomic,
    /// It loads a configuration that a later pass fills in.
    Configuring,
    /// It may read any part of the tuple around an operand.
    Indexing,
    /// Its mask may keep it from the end of its operand, so that need not exist.
    Sparing,
    /// It stands for the IR's `unreachable`, although the block has a successor.
    Unreachable,
    /// It waits for other threads, but is no fence.
    Waiting,
}

struct Alignment {
    opcodes: Family,
    bytes: u32,
    applies: fn(&Site) -> bool,
}

struct Rule {
    opcodes: Family,
    words: &'static str,
    is_unmet: fn(&Site) -> bool,
}

/// State that no operand names.
pub struct Mode {
    pub switches: Family,
    pub affected: Family,
    words: &'static str,
}

/// A bit for each thing that may be so at some point.
pub type Facts = u64;

/// An instruction that a rule is asked about.
pub struct Site<'a> {
    pub function: &'a Function,
    pub inst: Inst,
    pub instruction: &'a Instruction,
    known: &'a Known,
}

/// What one rule has found out about the whole function.
#[derive(Default)]
struct Known {
    facts: OnceCell<SecondaryMap<Inst, Facts>>,
    holds: OnceCell<bool>,
}

impl Site<'_> {
    pub fn has_feature(&self, name: &str) -> bool {
        self.function.subtarget.has_feature(name)
    }

    /// The name of a physical register, and otherwise nothing.
    pub fn reg_name(&self, position: usize) -> &'static str {
        let reg = self.instruction.reg(position).and_then(|it| it.reg.phys());
        reg.map_or("", |reg| self.function.target().reg_name(reg))
    }

    /// A rule must always ask with the same `test`.
    pub fn holds_for_function(&self, test: fn(&Function) -> bool) -> bool {
        *self.known.holds.get_or_init(|| test(self.function))
    }

    /// What any path may bring here. A rule must always ask with the same `entry` and `step`.
    pub fn facts(&self, entry: Facts, step: fn(&Function, Inst, Facts) -> Facts) -> Facts {
        let function = self.function;
        self.known.facts.get_or_init(|| flow(function, entry, &|inst, it| step(function, inst, it)))
            [self.inst]
    }
}

impl Conditions {
    pub fn new(target: &'static Target) -> Self {
        let (rules, alignments, modes, quirks) = Default::default();
        Self { target, rules, alignments, modes, quirks }
    }

    /// `words` end a sentence about the instruction.
    pub fn add(
        &mut self,
        patterns: &'static str,
        words: &'static str,
        is_unmet: fn(&Site) -> bool,
    ) {
        self.rules.push(Rule { opcodes: Family::of(self.target, patterns), words, is_unmet });
    }

    /// An access must be aligned to its size, or to `bytes` if that is less. An opcode whose meaning
    /// has a check of its own needs no row.
    pub fn add_alignment(
        &mut self,
        patterns: &'static str,
        bytes: u32,
        applies: fn(&Site) -> bool,
    ) {
        self.alignments.push(Alignment {
            opcodes: Family::of(self.target, patterns),
            bytes,
            applies,
        });
    }

    /// The most that any row asks of the instruction.
    pub fn alignment(&self, function: &Function, inst: Inst) -> u32 {
        let site = Site { function, inst, instruction: &function[inst], known: &Known::default() };
        let rows = self.alignments.iter().filter(|it| it.opcodes.contains(site.instruction.opcode));
        rows.filter(|it| (it.applies)(&site)).map(|it| it.bytes).max().unwrap_or(1)
    }

    pub fn add_quirk(&mut self, quirk: Quirk, patterns: &'static str) {
        self.quirks.push((quirk, Family::of(self.target, patterns)));
    }

    pub fn has(&self, opcode: Opcode, quirk: Quirk) -> bool {
        self.quirks.iter().any(|it| it.0 == quirk && it.1.contains(opcode))
    }

    /// For opcodes that are several accesses.
    pub fn add_not_atomic(&mut self, patterns: &'static str) {
        self.add(patterns, "is several accesses, and stands for an atomic one.", |site| {
            site.instruction.memory.iter().any(|it| !it.atomic.is_empty())
        });
    }

    /// `words` are a whole sentence.
    pub fn add_mode(
        &mut self,
        switches: &'static str,
        affected: &'static str,
        words: &'static str,
    ) {
        let [switches, affected] = [switches, affected].map(|it| Family::of(self.target, it));
        self.modes.push(Mode { switches, affected, words });
    }

    /// The instructions that the hardware may not run as their meanings say, each with the reason.
    pub fn unmet(&self, function: &Function) -> Vec<(Inst, &'static str)> {
        let mut found = Vec::new();
        for rule in &self.rules {
            let known = &Known::default();
            let is_unmet = |&inst: &Inst| {
                let instruction = &function[inst];
                rule.opcodes.contains(instruction.opcode)
                    && (rule.is_unmet)(&Site { function, inst, instruction, known })
            };
            found.extend(function.all_insts().filter(is_unmet).map(|inst| (inst, rule.words)));
        }
        found
    }

    pub fn switched_in(&self, function: &Function) -> Vec<&Mode> {
        let is_switched = |mode: &&Mode| {
            function.all_insts().any(|it| mode.switches.contains(function[it].opcode))
        };
        self.modes.iter().filter(is_switched).collect()
    }

    /// The reason, if the first function switches a mode, and the second has other instructions under it.
    pub fn changed_mode(&self, [before, after]: [&Function; 2]) -> Option<&'static str> {
        let mut switched = self.switched_in(before).into_iter();
        Some(switched.find(|it| it.census(before) != it.census(after))?.words)
    }
}

impl Mode {
    /// Each affected opcode, with the numbers of switches that may have run before it.
    fn census(&self, function: &Function) -> Vec<(Opcode, Facts)> {
        let opcode = |inst: Inst| function[inst].opcode;
        let count = |inst, counts: Facts| match self.switches.contains(opcode(inst)) {
            true => counts << 1 | counts & 1 << 63,
            false => counts,
        };
        let counts = flow(function, 1, &count);
        let affected = function.all_insts().filter(|&it| self.affected.contains(opcode(it)));
        let mut census = Vec::from_iter(affected.map(|it| (opcode(it), counts[it])));
        census.sort_unstable();
        census
    }
}

/// For each instruction, the union over all paths of what `step` makes of `entry`.
fn flow(
    function: &Function,
    entry: Facts,
    step: &dyn Fn(Inst, Facts) -> Facts,
) -> SecondaryMap<Inst, Facts> {
    let (mut at_insts, mut at_blocks) =
        (SecondaryMap::new(), SecondaryMap::<Block, Option<Facts>>::new());
    let mut pending = std::collections::BTreeSet::from_iter(function.entry());
    pending.iter().for_each(|&block| at_blocks[block] = Some(entry));
    while let Some(block) = pending.pop_first() {
        let mut facts = at_blocks[block].unwrap_or(0);
        for inst in function.insts(block) {
            at_insts[inst] = facts;
            facts = step(inst, facts);
        }
        for next in function[block].successors() {
            let all = Some(at_blocks[next].unwrap_or(0) | facts);
            if std::mem::replace(&mut at_blocks[next], all) != all {
                pending.insert(next);
            }
        }
    }
    at_insts
}
