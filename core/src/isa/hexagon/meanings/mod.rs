//! What Hexagon's instructions compute.
//!
//! In a packet, an operand has its value from before the packet unless the opcode says `.new`.
//! LLVM's `internal` flag does not tell the two apart: a store beside `allocframe` has it on the old
//! stack pointer. Misaligned accesses are not taken to fault.

mod conditions;
mod control;
mod float;
mod hvx;
mod hvx_permute;
mod integer;
mod memory;
mod multiply;
mod packed;
mod predicates;
mod shift;

use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Convention, Place, ReturnAddress, Value, constant};
use crate::mir::{Function, Operand, RegFlags};
use crate::targets::OpcodeTrait;

pub fn define(table: &mut Meanings) {
    conditions::define(&mut table.conditions);
    integer::define(table);
    shift::define(table);
    multiply::define(table);
    predicates::define(table);
    memory::define(table);
    control::define(table);
    packed::define(table);
    float::define(table);
    hvx::define(table);
    hvx_permute::define(table);
    // The machine swaps the halves of a reversed pair, and LLVM's sub-registers do not.
    table.refuse("V6_* PS_*", |m| (0..m.count()).any(|at| m.reg_name(at).starts_with("wr")));
}

/// The most bytes that a call passes on the stack.
fn call_area(function: &Function) -> Option<u32> {
    let setup = function.target().opcode_named("ADJCALLSTACKDOWN")?;
    let setups = function.all_insts().map(|it| &function[it]).filter(|it| it.opcode == setup);
    setups.filter_map(|it| u32::try_from(it.imm(0)?).ok()).max()?.checked_next_multiple_of(8)
}

pub fn convention(function: &Function) -> Convention {
    let reg = |name| function.target().reg_named(name);
    Convention {
        stack_pointer: reg("r29"),
        return_address: reg("r31").map_or(ReturnAddress::None, ReturnAddress::Register),
        // Offsets count from the frame pointer, which is below the saved `r31:30`.
        frame_bias: -8,
        preserved: Vec::from_iter(reg("r30")),
        globals: ["gp", "ugp"].into_iter().filter_map(reg).collect(),
        counters: ["pc", "upcycle", "pktcount", "utimer"]
            .into_iter()
            .filter_map(|it| Some((reg(it)?, None)))
            .collect(),
        has_packets: true,
        knows_narrow_arguments: true,
        // There a variadic function's prologue moves its arguments.
        is_assumed: function.subtarget.triple.text.contains("musl")
            && function.stack.values().any(|it| it.is_fixed),
        call_area: function.has_variable_sized_objects().then(|| call_area(function).unwrap_or(0)),
        ..Convention::new(32)
    }
}

/// A register as it was before the packet.
fn old(m: &Context, place: impl Place, bits: u32) -> Value {
    m.field(place.register(m).map(|it| it.without(RegFlags::INTERNAL)), 0, bits)
}

/// A register as the packet has written it, or else as it was.
fn read(m: &Context, position: usize, bits: u32, is_new: bool) -> Value {
    match m.instruction.reg(position) {
        Some(it) if is_new && m.is_written_in_bundle(position) => {
            m.field(Some(it.with(RegFlags::INTERNAL)), 0, bits)
        }
        _ => operand(m, position, bits),
    }
}

/// A register, an immediate or an address. An extender lets an immediate have all 32 bits.
fn operand(m: &Context, position: usize, bits: u32) -> Value {
    let adds_pc = || {
        m.instruction.name(m.target()) == "C4_addipc"
            || m.instruction.is(m.target(), OpcodeTrait::Call)
    };
    let is_plain = |flag| {
        matches!(flag, "hexagon-ext" | "hexagon-gprel") || (flag == "hexagon-pcrel" && adds_pc())
    };
    match m.instruction.operands.get(position).map(Operand::unflagged) {
        Some(Operand::Reg(_)) => old(m, position, bits),
        Some(Operand::Imm(value)) => constant(*value, bits),
        _ if m.target_flags(position).split(", ").all(is_plain) => m.address(position).zext(bits),
        _ => m.value(position, bits),
    }
}

fn word(m: &Context, position: usize) -> Value {
    operand(m, position, 32)
}

fn double(m: &Context, position: usize) -> Value {
    operand(m, position, 64)
}

/// The nearest value of `bits` bits to a signed one. If that is another, it sets the sticky
/// overflow bit, which nothing here clears.
fn saturated(m: &Context, exact: Value, bits: u32, is_signed: bool) -> Value {
    let result = exact.saturate(bits, is_signed);
    let overflows = result.extend(exact.bits(), is_signed).ne(exact);
    m.when(overflows, || m.set_field("usr_ovf", 0, constant(1, 1)));
    result
}

/// Under which value of a predicate register an instruction runs.
#[derive(Clone, Copy)]
struct Predicate {
    sense: bool,
    is_new: bool,
}

const PREDICATES: [(&str, Predicate); 4] = [
    ("t", Predicate { sense: true, is_new: false }),
    ("f", Predicate { sense: false, is_new: false }),
    ("tnew", Predicate { sense: true, is_new: true }),
    ("fnew", Predicate { sense: false, is_new: true }),
];

impl Predicate {
    fn holds(self, m: &Context, position: usize) -> Value {
        let bit = read(m, position, 1, self.is_new);
        if self.sense { bit } else { !bit }
    }
}

/// With no predicate, and with each.
fn with_predicates() -> impl Iterator<Item = (&'static str, Option<Predicate>)> {
    std::iter::once(("", None)).chain(PREDICATES.map(|(name, predicate)| (name, Some(predicate))))
}

/// Runs `body` if the predicate at `position` holds, on the position of the operand after it.
fn predicated(m: &Context, predicate: Option<Predicate>, position: usize, body: &dyn Fn(usize)) {
    match predicate {
        Some(predicate) => m.when(predicate.holds(m, position), || body(position + 1)),
        None => body(position),
    }
}

type Unary = fn(Value) -> Value;
type Binary = fn(Value, Value) -> Value;
