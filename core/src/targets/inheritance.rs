//! What another LLVM's opcodes keep of all that is known about LLVM 22's.
//!
//! Families and meanings go by LLVM 22's opcode numbers. If LLVM 19's `ADDWrr` has the same
//! operands, it takes that number, and so has them too. An opcode that is new, or whose operands
//! differ, gets a number above all of LLVM 22's, and is known from its tables alone.

use super::{Opcode, OpcodeTrait, PhysReg, Target};

pub(super) struct Inheritance {
    pub base: &'static Target,
    /// By opcode. Absent for one that only `base` has.
    rows: Vec<Option<u16>>,
    /// By row.
    opcodes: Vec<Opcode>,
}

impl Inheritance {
    /// `own` inherits nothing yet. Absent if the numbers run out.
    pub fn new(own: &'static Target, base: &'static Target) -> Option<Self> {
        let mut rows = vec![None; base.opcodes().count()];
        let mut opcodes = Vec::new();
        for opcode in own.opcodes() {
            let namesake = base.opcode_named(own.opcode_name(opcode));
            let is_same = |&it: &Opcode| {
                rows.get(it.index()) == Some(&None) && is_same((own, opcode), (base, it))
            };
            let number = namesake.filter(is_same).map_or(rows.len(), Opcode::index);
            rows.resize(rows.len().max(number + 1), None);
            rows[number] = Some(opcode.0);
            opcodes.push(Opcode(number as u16));
        }
        (rows.len() <= Opcode::INPUT.index()).then_some(Self { base, rows, opcodes })
    }

    pub fn row(&self, opcode: Opcode) -> Option<usize> {
        self.rows.get(opcode.index())?.map(usize::from)
    }

    pub fn opcode(&self, row: usize) -> Opcode {
        self.opcodes[row]
    }
}

fn is_same(own: (&'static Target, Opcode), base: (&'static Target, Opcode)) -> bool {
    use OpcodeTrait::{Branch, Call, MayLoad, MayStore, Return, Variadic};
    let shape = |(target, opcode): (&'static Target, Opcode)| {
        let info = target.info(opcode);
        let operands = info.operands().map(|it| (it.is_register(), it.tied_to()));
        let name = |reg: PhysReg| target.reg_name(reg);
        (
            info.def_count(),
            Vec::from_iter(operands),
            Vec::from_iter(info.implicit_defs().map(name)),
            Vec::from_iter(info.implicit_uses().map(name)),
            [Branch, Call, MayLoad, MayStore, Return, Variadic].map(|fact| info.is(fact)),
        )
    };
    match [own, base].map(|(target, opcode)| target.is_shared_opcode(opcode)) {
        [false, false] => shape(own) == shape(base),
        [first, second] => first == second,
    }
}
