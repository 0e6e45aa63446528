//! What a function may assume of its caller and its machine, and owes them in return.

use std::ops::Range;

use crate::mir::{Function, Inst, Instruction, RegOperand};
use crate::targets::{Opcode, PhysReg, Subtarget, Target};

/// Memory that a wave's threads share, and no other wave sees, is this plus a 32-bit address.
pub const LOCAL_BASE: u64 = 0x0001_0000 << 32;
/// Memory that each thread has its own copy of is this plus a 32-bit address.
pub const PRIVATE_BASE: u64 = 0x0002_0000 << 32;

#[derive(Clone)]
pub struct Convention {
    pub pointer_bits: u32,
    pub is_big_endian: bool,
    pub stack_pointer: Option<PhysReg>,
    pub return_address: ReturnAddress,
    /// Where the frame's offset 0 is, from the stack pointer at entry: 8 on x86-64, past the
    /// return address. That place is aligned for every object.
    pub frame_bias: i64,
    /// In bytes, at a call.
    pub stack_alignment: u32,
    /// At entry, if the function may not count on as much.
    pub entry_alignment: Option<u32>,
    /// How many bytes from the stack pointer up belong to a callee, as SystemZ's save area does.
    pub callee_area: u32,
    /// The part of those in which it may save registers, unless that is all.
    pub save_area: Option<Range<i64>>,
    /// How many more, above those, an `alloca` leaves free for arguments. For a dump it is
    /// inferred from the calls.
    pub call_area: Option<u32>,
    /// The pseudos that close a call's frame, if their second operand says how much the callee has popped.
    pub call_frame_destroy: Vec<Opcode>,
    /// How many bytes below the stack pointer a signal handler leaves alone. Absent if there are no signals.
    pub red_zone: Option<u32>,
    /// The whole program shares these, as it does a thread pointer. Calls and returns hand them on.
    pub globals: Vec<PhysReg>,
    /// Besides the registers that the tables and masks list for the C calling convention.
    pub preserved: Vec<PhysReg>,
    /// The function must hand these back too, although its own callees need not.
    pub also_saved: Vec<PhysReg>,
    /// Registers that the tables list so, but that this function need not hand back.
    pub unpreserved: Vec<PhysReg>,
    /// A mask may lack it, since the linker adds the code that restores it after a call.
    pub restored_by_linker: Option<PhysReg>,
    /// The registers that hold the floating-point mode, each with its value at entry. A call reads
    /// them and leaves them, whatever its mask says, and a return hands them back.
    pub float_mode: Vec<(PhysReg, u64)>,
    /// Other registers with a set value at entry, such as a segment base or a vector length.
    pub initial: Vec<(PhysReg, u64)>,
    /// Registers that change by themselves, such as a count of cycles. Each has the register that it follows, if any.
    pub counters: Vec<(PhysReg, Option<PhysReg>)>,
    /// The unwinder writes these, although a call's mask says that they are preserved.
    pub exception_registers: Vec<PhysReg>,
    /// Registers that always read as zero, and ignore writes.
    pub zero_registers: Vec<PhysReg>,
    /// A 32-bit argument or result may be taken to fill its 64-bit register by extension.
    pub extends_arguments: bool,
    /// Passes often rely on `signext` and `zeroext` of narrower arguments, which a dump does not show.
    pub knows_narrow_arguments: bool,
    /// A copy of a narrow register moves the whole register around it, as PowerPC's `mr` does.
    pub copies_whole_register: bool,
    /// A register of 128 bits does not hold a generic value from its lowest bit up.
    pub swaps_vector_halves: bool,
    /// A generic branch or select asks whether its condition is not zero. Otherwise only bit 0 counts.
    pub tests_whole_condition: bool,
    /// The calls and branches of a bundle take effect after its other instructions.
    pub has_packets: bool,
    /// How many times its least size a register has in a run: 1 unless it is scalable.
    pub scale: fn(&Target, PhysReg) -> u32,
    /// Of [`Self::initial`], the one that tells the code of that.
    pub vector_length: Option<PhysReg>,
    pub wave: Option<Wave>,
    /// Only the tables stand behind it, and they do not say who saves what: BPF's loader saves
    /// `$r6`, and SPARC's prologue renames the arguments. So no witness may rest on a frame.
    pub is_assumed: bool,
}

#[derive(Clone, Copy)]
pub enum ReturnAddress {
    /// The function has none, as a kernel does.
    None,
    Register(PhysReg),
    /// At the stack pointer. The return pops it.
    Stack,
}

/// Threads that run in lockstep. Their stack is at [`PRIVATE_BASE`], and grows upward.
#[derive(Clone, Copy)]
pub struct Wave {
    pub size: u32,
    /// The register whose bits switch them on.
    pub mask: PhysReg,
    /// The stack pointer is this many times a thread's address.
    pub stack_scale: u64,
    /// Whether each thread has its own value in the register.
    pub is_per_thread: fn(&Target, PhysReg) -> bool,
    /// For a pseudo that switches threads on from the start of its block, the operand that names them.
    pub rejoining: fn(&Instruction) -> Option<RegOperand>,
}

impl Convention {
    pub fn new(pointer_bits: u32) -> Self {
        Self {
            pointer_bits,
            is_big_endian: false,
            stack_pointer: None,
            return_address: ReturnAddress::None,
            frame_bias: 0,
            stack_alignment: pointer_bits / 4,
            entry_alignment: None,
            callee_area: 0,
            save_area: None,
            call_area: None,
            call_frame_destroy: Vec::new(),
            red_zone: Some(0),
            globals: Vec::new(),
            preserved: Vec::new(),
            also_saved: Vec::new(),
            unpreserved: Vec::new(),
            restored_by_linker: None,
            float_mode: Vec::new(),
            initial: Vec::new(),
            counters: Vec::new(),
            exception_registers: Vec::new(),
            zero_registers: Vec::new(),
            extends_arguments: false,
            knows_narrow_arguments: false,
            copies_whole_register: false,
            swaps_vector_halves: false,
            tests_whole_condition: false,
            has_packets: false,
            scale: |_, _| 1,
            vector_length: None,
            wave: None,
            is_assumed: false,
        }
    }

    /// For a target of which nothing else is known.
    pub fn assumed(subtarget: &Subtarget) -> Self {
        Self { is_assumed: true, red_zone: None, ..Self::from_tables(subtarget) }
    }

    /// As much as the tables say.
    pub fn from_tables(subtarget: &Subtarget) -> Self {
        // Some targets name a register that has nothing to do with calls.
        let is_link = |reg: &PhysReg| {
            subtarget.offset_of_local_area() == 0
                && (subtarget.reserved(false).contains(*reg)
                    || subtarget.callee_saved().any(|it| it == *reg))
        };
        let link = subtarget.return_address().filter(is_link);
        Self {
            return_address: link.map_or(ReturnAddress::Stack, ReturnAddress::Register),
            frame_bias: -subtarget.offset_of_local_area(),
            is_big_endian: subtarget.data_layout.is_big_endian,
            stack_pointer: subtarget.stack_pointer(),
            ..Self::new(subtarget.pointer_bits(0))
        }
    }

    /// The width of a stack object's address.
    pub fn stack_bits(&self) -> u32 {
        if self.wave.is_some() { 32 } else { self.pointer_bits }
    }

    /// How many times its least size a scalable stack object has in a run.
    pub fn vector_scale(&self, target: &'static Target) -> u32 {
        target.phys_regs().map(|reg| (self.scale)(target, reg)).max().unwrap_or(1)
    }

    /// How many bytes of arguments the callee takes off the stack. A lowered call does not say.
    pub fn popped_by_callee(&self, function: &Function, call: Inst) -> i64 {
        let mut later =
            std::iter::successors(Some(call), |&it| function.next(it)).map(|it| &function[it]);
        let is_destroy = |it: &&Instruction| self.call_frame_destroy.contains(&it.opcode);
        let bytes = (!self.call_frame_destroy.is_empty()).then(|| later.find(is_destroy)?.imm(1));
        // ARM writes -1 for none.
        i64::from(bytes.flatten().unwrap_or(0) as i32).max(0)
    }

    /// How many bytes the pseudos around a call set aside for it, where they are in its block.
    pub fn call_frame_bytes(function: &Function, call: Inst) -> i64 {
        let bytes = |step: fn(&Function, Inst) -> Option<Inst>| {
            let mut others = std::iter::successors(Some(call), |&it| step(function, it));
            function[others.find(|&it| function.target().is_frame_opcode(function[it].opcode))?]
                .imm(0)
        };
        [bytes(Function::previous), bytes(Function::next)].into_iter().flatten().min().unwrap_or(0)
    }

    pub fn is_zero_register(&self, operand: &RegOperand) -> bool {
        operand.reg.phys().is_some_and(|reg| self.zero_registers.contains(&reg))
    }
}
