//! Prints values in C's notation, with Verilog's `x[7:0]` and `{high, low}` for bits.

use rustc_hash::FxHashSet;

use super::operands::Operands;
use crate::meaning::{Float, Kind, MAX_BITS, Node, Operator, Symbol, Value, mask, sign_extended};
use crate::mir::Function;
use crate::text::print;

/// Of more pieces than this, as in a vector, the highest and the lowest are shown.
const MAX_PIECES: usize = 3;
const MAX_ARGUMENTS: usize = 4;
const MAX_DECIMAL: i128 = 9999;

pub struct Printer<'a, 'b> {
    pub function: &'a Function,
    pub operands: &'b Operands<'a, 'b>,
}

enum Text {
    Atom(String),
    /// It needs brackets to be an operand.
    Operation(String),
}

impl Printer<'_, '_> {
    /// What is more than `depth` operations down is `…`.
    pub fn text(&self, value: Value, depth: u32) -> String {
        let (Text::Atom(text) | Text::Operation(text)) = self.print(value, depth);
        text
    }

    /// A pointer's extension says nothing.
    pub fn address(&self, address: Value, depth: u32) -> String {
        match &address.pieces()[..] {
            [low, high] if high.as_constant() == Some(0) => self.text(*low, depth),
            _ => self.text(address, depth),
        }
    }

    pub fn call(&self, name: &str, inputs: &[Value], depth: u32) -> String {
        let shown = inputs.iter().take(MAX_ARGUMENTS).map(|&input| self.text(input, depth));
        let shown = shown.chain((inputs.len() > MAX_ARGUMENTS).then(|| "…".into()));
        format!("{name}({})", shown.collect::<Vec<_>>().join(", "))
    }

    fn operand(&self, value: Value, depth: u32) -> String {
        match self.print(value, depth) {
            Text::Atom(text) => text,
            Text::Operation(text) => format!("({text})"),
        }
    }

    fn print(&self, value: Value, depth: u32) -> Text {
        let Node { kind, bits, inputs } = value.data();
        let call = |name: &str| self.call(name, &inputs, depth - 1);
        Text::Atom(match kind {
            Kind::Constant(value) => number(value, bits),
            Kind::Undefined => "undef".into(),
            Kind::Read(start) => self.operands.name(start, bits),
            Kind::Address(symbol) => self.symbol(&symbol),
            Kind::Memory => "memory".into(),
            Kind::Result(_) => "result".into(),
            Kind::ThreadId => "thread".into(),
            Kind::Implied | Kind::ZeroOrUndefined => return self.print(inputs[0], depth),
            Kind::Apply(Operator::Concat) => return self.concatenation(&inputs, bits, depth),
            Kind::ThreadBit | Kind::IsOn => format!("{}[thread]", self.operand(inputs[0], depth)),
            _ if depth == 0 => "…".into(),
            Kind::Apply(operator) => return self.operation(operator, &inputs, bits, depth - 1),
            Kind::Named(name) => {
                // Modes and unused modifiers come last, and are zero.
                let count = inputs.iter().rposition(|it| it.as_constant() != Some(0));
                self.call(&name.text, &inputs[..count.map_or(0, |last| last + 1)], depth - 1)
            }
            Kind::Load => format!("mem{bits}[{}]", self.address(inputs[0], depth - 1)),
            Kind::Ballot => call("ballot"),
            Kind::FromThread => call("in_thread"),
        })
    }

    fn operation(&self, operator: Operator, inputs: &[Value], bits: u32, depth: u32) -> Text {
        use Operator as Op;
        let operand = |at: usize| self.operand(inputs[at], depth);
        let call = |name: &str, inputs: &[Value]| Text::Atom(self.call(name, inputs, depth));
        let infix = |sign: &str| Text::Operation(format!("{} {sign} {}", operand(0), operand(1)));
        let right = inputs.get(1).and_then(|it| it.as_constant());
        match operator {
            Op::Extract(offset) => Text::Atom(operand(0) + &field(offset, bits)),
            Op::SignExtend => call("sext", inputs),
            Op::Xor if right == Some(mask(bits)) => self.negation(inputs[0], depth),
            Op::Add
                if right.is_some_and(|it| (-MAX_DECIMAL..0).contains(&sign_extended(it, bits))) =>
            {
                let amount = right.map_or(0, |it| -sign_extended(it, bits));
                Text::Operation(format!("{} - {amount}", operand(0)))
            }
            Op::Add if inputs[0].data().kind == Kind::Apply(Op::Add) => {
                Text::Operation(format!("{} + {}", self.text(inputs[0], depth + 1), operand(1)))
            }
            Op::Add => infix("+"),
            Op::Sub if inputs[0].as_constant() == Some(0) => Text::Atom(format!("-{}", operand(1))),
            Op::Sub => infix("-"),
            Op::Mul => infix("*"),
            Op::UDiv => infix("/u"),
            Op::SDiv => infix("/s"),
            Op::URem => infix("%u"),
            Op::SRem => infix("%s"),
            Op::And => infix("&"),
            Op::Or => infix("|"),
            Op::Xor => infix("^"),
            Op::Shl => infix("<<"),
            Op::LShr => infix(">>u"),
            Op::AShr => infix(">>s"),
            Op::Eq => infix("=="),
            Op::ULt => infix("<u"),
            Op::SLt => infix("<s"),
            Op::Select => {
                Text::Operation(format!("{} ? {} : {}", operand(0), operand(1), operand(2)))
            }
            Op::CountOnes => call("ctpop", inputs),
            Op::LeadingZeros => call("ctlz", inputs),
            Op::TrailingZeros => call("cttz", inputs),
            Op::Concat => self.concatenation(inputs, bits, depth),
            // The last input is the mode.
            Op::Float(float) => call(float_name(float), &inputs[..inputs.len() - 1]),
        }
    }

    fn negation(&self, value: Value, depth: u32) -> Text {
        let Node { kind, inputs, bits } = value.data();
        let sign = match kind {
            Kind::Apply(Operator::Eq) => "!=",
            Kind::Apply(Operator::ULt) => ">=u",
            Kind::Apply(Operator::SLt) => ">=s",
            Kind::Apply(Operator::Xor) if inputs[1].as_constant() == Some(mask(bits)) => {
                return self.print(inputs[0], depth);
            }
            _ => {
                let sign = if bits == 1 { '!' } else { '~' };
                return Text::Atom(format!("{sign}{}", self.operand(value, depth)));
            }
        };
        let [left, right] = [0, 1].map(|at| self.operand(inputs[at], depth));
        Text::Operation(format!("{left} {sign} {right}"))
    }

    /// Extensions and shifts by a constant are built as concatenations.
    fn concatenation(&self, pieces: &[Value], bits: u32, depth: u32) -> Text {
        if let Some(start) = adjacent_reads(pieces) {
            return Text::Atom(self.operands.name(start, bits));
        }
        let is_zero = |piece: &Value| piece.as_constant() == Some(0);
        let is_undefined = |piece: &Value| piece.data().kind == Kind::Undefined;
        let below = |is_filling: &dyn Fn(&Value) -> bool| {
            let end = pieces.iter().rposition(|it| !is_filling(it)).map_or(0, |last| last + 1);
            (end < pieces.len()).then(|| &pieces[..end])
        };
        for (name, rest) in [("zext", below(&is_zero)), ("anyext", below(&is_undefined))] {
            match rest {
                Some([]) => return self.print(pieces[0], depth),
                Some(rest) => {
                    let rest = Value::join(rest.iter().copied());
                    return Text::Atom(self.call(name, &[rest], depth));
                }
                None => {}
            }
        }
        if let [low, rest @ ..] = pieces
            && is_zero(low)
            && bits <= MAX_BITS
        {
            let shifted = match adjacent_reads(rest) {
                // The bits that are shifted out need not be cut off first.
                Some(start) if self.operands.is_whole(start, bits) => {
                    self.operands.name(start, bits)
                }
                _ => self.operand(Value::join(rest.iter().copied()), depth),
            };
            return Text::Operation(format!("{shifted} << {}", low.bits()));
        }
        let Some(depth) = depth.checked_sub(1) else { return Text::Atom("…".into()) };
        let text = |piece: &Value| self.text(*piece, depth);
        let texts: Vec<String> = match pieces {
            [low, .., high] if pieces.len() > MAX_PIECES => vec![text(high), "…".into(), text(low)],
            _ => pieces.iter().rev().map(text).collect(),
        };
        Text::Atom(format!("{{{}}}", texts.join(", ")))
    }

    fn symbol(&self, symbol: &Symbol) -> String {
        match symbol {
            Symbol::Global(name) => format!("@{name}"),
            Symbol::ConstantPool(number) => format!("%const.{number}"),
            Symbol::JumpTable(number) => format!("%jump-table.{number}"),
            Symbol::Stack(slot) => {
                let object = &self.function.stack[*slot];
                let kind = if object.is_fixed { "fixed-stack" } else { "stack" };
                format!("%{kind}.{}", object.written_number)
            }
            Symbol::Block(block) | Symbol::Entry { block, .. } => {
                format!("%{}", print::block_name(self.function, *block))
            }
            Symbol::GotEntry(symbol) => format!("got({})", self.symbol(symbol)),
            Symbol::Relocation(_, symbol) => format!("relocation({})", self.symbol(symbol)),
            Symbol::Other(text) => text.to_string(),
        }
    }
}

/// `[7:0]`, or `[7]` for one bit.
pub fn field(offset: u32, bits: u32) -> String {
    match bits {
        1 => format!("[{offset}]"),
        _ => format!("[{}:{offset}]", offset.saturating_add(bits) - 1),
    }
}

/// The result that some flags describe, which is what their zero flag tests.
pub fn flag_source(flags: &[Value]) -> Option<Value> {
    let mut queue: Vec<Value> = flags.iter().flat_map(|it| it.pieces()).collect();
    let (mut seen, mut at) = (FxHashSet::default(), 0);
    let mut compared = None;
    while let Some(&value) = queue.get(at) {
        at += 1;
        let Node { kind, inputs, .. } = value.data();
        match kind {
            Kind::Apply(Operator::Eq) if inputs[1].as_constant() == Some(0) => {
                return Some(inputs[0]);
            }
            Kind::Apply(Operator::Eq) => compared = compared.or(Some([inputs[0], inputs[1]])),
            _ => {}
        }
        queue.extend(inputs.into_iter().filter(|it| it.bits() == 1 && seen.insert(*it)));
    }
    compared.map(|[left, right]| left - right)
}

/// Where they start, if the pieces are one stretch of one operand.
fn adjacent_reads(pieces: &[Value]) -> Option<u32> {
    let Kind::Read(start) = pieces.first()?.data().kind else { return None };
    let follow = |at: u32, it: &Value| (it.data().kind == Kind::Read(at)).then(|| at + it.bits());
    pieces.iter().try_fold(start, follow).map(|_| start)
}

fn number(value: u128, bits: u32) -> String {
    let signed = if bits < 16 { value as i128 } else { sign_extended(value, bits) };
    match (-MAX_DECIMAL..=MAX_DECIMAL).contains(&signed) {
        true => signed.to_string(),
        false => format!("{value:#x}"),
    }
}

/// As LLVM IR has it.
fn float_name(float: Float) -> &'static str {
    match float {
        Float::Add => "fadd",
        Float::Sub => "fsub",
        Float::Mul => "fmul",
        Float::Div => "fdiv",
        Float::Sqrt => "sqrt",
        Float::MulAdd => "fma",
        Float::Minimum => "minimum",
        Float::Maximum => "maximum",
        Float::MinimumNumber => "minimumnum",
        Float::MaximumNumber => "maximumnum",
        Float::Less => "olt",
        Float::Equal => "oeq",
        Float::Unordered => "uno",
        Float::Convert => "fpconvert",
        Float::FromSigned => "sitofp",
        Float::FromUnsigned => "uitofp",
        Float::ToSigned => "fptosi",
        Float::ToUnsigned => "fptoui",
        Float::Floor => "floor",
        Float::Ceil => "ceil",
        Float::Truncate => "trunc",
        Float::RoundTiesEven => "roundeven",
        Float::RoundTiesAway => "round",
    }
}
