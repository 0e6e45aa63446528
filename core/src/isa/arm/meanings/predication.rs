//! Makes every meaning conditional on its instruction's predicate.

use crate::isa::arm_shared::ALWAYS;
use crate::isa::arm_shared::flags::{self, Flags};
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Value};
use crate::targets::{OpcodeTrait, Target};

/// Where an opcode has the operands that most instructions share.
#[derive(Clone, Copy)]
pub struct Form {
    /// The position of the first operand that is no def. Thumb-1 has `$cpsr` among its defs.
    pub first: usize,
    predicate: Option<usize>,
    optional_def: Option<usize>,
    always_sets_flags: bool,
    is_terminator: bool,
}

impl Form {
    fn of(target: &'static Target, name: &str) -> Option<Self> {
        let info = target.info(target.opcode_named(name)?);
        Some(Self {
            first: info.def_count(),
            predicate: info.operands().position(|it| it.is_predicate()),
            optional_def: info.operands().position(|it| it.is_optional_def()),
            always_sets_flags: info.implicit_defs().any(|reg| target.reg_name(reg) == "cpsr"),
            is_terminator: info.is(OpcodeTrait::Terminator),
        })
    }

    /// Writes the highest flags, from N down, if this is a form that does. ADC lists `$cpsr` as a
    /// def either way, so the optional def decides.
    pub fn set_flags(self, m: &Context, flags: Value) {
        let Some(kept) = 4u32.checked_sub(flags.bits()) else {
            m.unsupported();
            return;
        };
        let offset = flags::OFFSET + kept;
        // A 16-bit encoding has no bit for it: it sets the flags unless it is in an IT block.
        let is_narrow = self.optional_def.is_some_and(|position| position < self.first);
        match self.optional_def {
            _ if is_narrow && self.predicate.is_some_and(|at| m.imm(at) != ALWAYS) => {}
            Some(position) if is_narrow && !m.is_reg(position) => {
                m.set_field("cpsr", offset, flags)
            }
            Some(position) => m.set_field(position, offset, flags),
            None if self.always_sets_flags => m.set_field("cpsr", offset, flags),
            None => {}
        }
    }

    fn run(self, m: &Context, meaning: &dyn Fn()) {
        if !self.is_terminator && (0..m.count()).any(|at| m.reg_name(at) == "pc") {
            m.unsupported();
        }
        let Some(position) = self.predicate.filter(|&at| m.imm(at) != ALWAYS) else {
            return meaning();
        };
        // Before allocation, a def's old value is in the use that is tied to it.
        for def in 0..self.first {
            if let Some(old) =
                m.instruction.use_tied_to(def).filter(|&old| !m.is_same_reg(def, old))
            {
                m.set(def, m.get(old));
            }
        }
        let flags = if m.is_reg(position + 1) { Flags::read(m, position + 1) } else { cpsr(m) };
        m.when(flags.hold(m.imm_within(position, 0..=ALWAYS)), meaning);
    }
}

pub fn cpsr(m: &Context) -> Flags {
    Flags::read(m, "cpsr")
}

/// The table of meanings, seen through the predicate.
pub struct Predicated<'a>(pub &'a mut Meanings);

type Boxed = Box<dyn Fn(&Context) + Send + Sync>;

impl Predicated<'_> {
    pub fn add(
        &mut self,
        patterns: impl AsRef<str>,
        meaning: impl Fn(&Context) + Copy + Send + Sync + 'static,
    ) {
        self.add_each(patterns, |_, _| Some(meaning));
    }

    pub fn add_each<M: Fn(&Context) + Send + Sync + 'static>(
        &mut self,
        patterns: impl AsRef<str>,
        meaning: impl Fn(&'static str, Form) -> Option<M>,
    ) {
        self.fill(patterns.as_ref(), &|name, form| Some(Box::new(meaning(name, form)?)));
    }

    fn fill(&mut self, patterns: &str, meaning: &dyn Fn(&'static str, Form) -> Option<Boxed>) {
        let target = self.0.target;
        self.0.add_each(patterns, |name| {
            let form = Form::of(target, name)?;
            let meaning = meaning(name, form)?;
            Some(move |m: &Context| form.run(m, &|| meaning(m)))
        });
    }
}
