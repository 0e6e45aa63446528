//! From a difference that the world saw back to its cause, on both sides at once.
//!
//! A differing bit is followed through moves to the instructions that computed it. If those are
//! alike and read something different, the trail goes on from there.

use super::differences::{Difference, What, lost};
use super::recording::Recording;
use crate::check::align::{Node, Product, Successor};
use crate::exec::lower::Lowered;
use crate::exec::program::{Cause, Code, Effect, Program};
use crate::meaning::{Bits, Kind, Operator, Value, mask};
use crate::mir::RegOperand;

/// A trail through more instructions than this is cut short.
const MAX_READERS: usize = 400;
const LANE_BITS: u32 = 32;

/// An instruction of each side, which read different bits.
pub struct Reader {
    /// The moments.
    pub at: [usize; 2],
    /// The bit in the register file, unless it is a value of the instruction's own.
    pub bits: [Option<u32>; 2],
    pub operands: [Option<RegOperand>; 2],
    /// The lanes around the bit, with their width.
    pub values: [(Bits, u32); 2],
}

/// Where a bit came from. Numbers are moments.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Made(usize),
    /// From memory that the run had not stored to.
    Loaded(usize),
    /// The bit of the register file at entry.
    Entry(u32),
    Undefined(Cause),
    UndefOperand(usize),
    /// A `SUBREG_TO_REG` or a copy found no zeros to pass on.
    NotZero(usize),
    /// Only the hardware gives it.
    Implied(usize),
    Unwritten,
}

pub struct Trail {
    /// The one that the world saw comes first.
    pub readers: Vec<Reader>,
    /// Of what the last of them read.
    pub origins: [Origin; 2],
    /// For each side, the moves that brought it there, the latest first.
    pub moves: [Vec<usize>; 2],
    /// For each side, the last load and store that it passed through.
    pub memory: [(Option<usize>, Option<usize>); 2],
    /// The sides took different ways at the first reader.
    pub starts_at_branch: bool,
    /// Somewhere on the way, only the hardware gave *before* the bit.
    pub is_implied: bool,
}

impl Trail {
    /// The moment at which a side computed the bit, if it did.
    pub fn made(&self, side: usize) -> Option<usize> {
        if let Origin::Made(at) = self.origins[side] { Some(at) } else { None }
    }

    /// Whether only one side has stored the bit.
    pub fn has_lone_store(&self) -> bool {
        self.memory[0].1.is_some() != self.memory[1].1.is_some()
    }
}

/// At this moment, *after* reads a bit of the register file that has become undefined.
pub struct Lapse {
    pub at: usize,
    pub bit: u32,
    pub cause: Cause,
}

/// A bit of one side at one moment.
#[derive(Clone, Copy)]
enum Cursor {
    Register(usize, u32),
    Node(usize, Value, u32),
    Memory(usize, u64, u32),
}

struct Side<'a> {
    program: &'a Program<'a>,
    recording: &'a Recording,
    is_big_endian: bool,
    moves: Vec<usize>,
    memory: (Option<usize>, Option<usize>),
    is_implied: bool,
}

pub fn follow(
    lowered: &Lowered,
    product: &Product,
    recordings: &[Recording; 2],
    difference: &Difference,
) -> Option<Trail> {
    let mut sides = [0, 1].map(|side| Side::new(lowered, side, &recordings[side]));
    let seen =
        sides.each_ref().map(|side| side.recording.moment_of(side.program, difference.observation));
    let (common, parting) = common_way(product, &sides, seen);
    let mut readers = Vec::new();
    let mut cursors = match (parting, &difference.what) {
        (Some(at), _) => {
            let cursors = [sides[0].condition(at[0])?, sides[1].condition(at[1])?];
            readers.push(Reader {
                at,
                bits: [None; 2],
                operands: [None; 2],
                values: [(Bits::known(0), 1); 2],
            });
            cursors
        }
        (_, What::Input { inputs, bits }) => {
            let [ours, theirs] =
                [0, 1].map(|side| sides[side].input(seen[side], inputs[side], bits[side]));
            let ((ours, first), (theirs, second)) = (ours?, theirs?);
            readers.push(Reader { operands: [first, second], ..reader(&sides, [ours, theirs])? });
            [ours, theirs]
        }
        (_, What::Memory { address, bit }) => seen.map(|at| Cursor::Memory(at, *address, *bit)),
        (_, What::Fault) => {
            let at = [counterpart(&sides, common, seen[1])?, seen[1]];
            let cursors = match sides[1].condition(at[1]) {
                Some(theirs) => [sides[0].condition(at[0])?, theirs],
                None => differing_input(&sides, at)?,
            };
            readers.push(reader(&sides, cursors).unwrap_or(Reader {
                at,
                bits: [None; 2],
                operands: [None; 2],
                values: [(Bits::known(0), 1); 2],
            }));
            cursors
        }
        _ => return None,
    };
    loop {
        let origins = [0, 1].map(|side| sides[side].origin(cursors[side]));
        let made = |side: usize| match origins[side] {
            Origin::Made(at) | Origin::Loaded(at) => Some(at),
            _ => None,
        };
        let loads = sides[0].memory.0.zip(sides[1].memory.0);
        let pairs = [loads, made(0).zip(made(1)), sides[0].memory.1.zip(sides[1].memory.1)];
        let next = pairs.into_iter().flatten().find_map(|at| differing_input(&sides, at.into()));
        match next.filter(|_| readers.len() < MAX_READERS) {
            Some(next) => {
                readers.extend(reader(&sides, next));
                cursors = next;
            }
            None => {
                let is_implied = sides[0].is_implied;
                let (memory, moves) =
                    (sides.each_ref().map(|side| side.memory), sides.map(|side| side.moves));
                return Some(Trail {
                    readers,
                    origins,
                    moves,
                    memory,
                    is_implied,
                    starts_at_branch: parting.is_some(),
                });
            }
        }
    }
}

/// Follows an undefined bit that *after* needs at the moment `at`, to the first instruction that
/// computed with it. *Before* need have no like instruction.
pub fn lapse(lowered: &Lowered, recording: &Recording, at: usize) -> Option<Lapse> {
    let mut side = Side::new(lowered, 1, recording);
    let mut cursor = side.condition(at).or_else(|| side.undefined_input(at))?;
    for _ in 0..MAX_READERS {
        match (side.origin(cursor), cursor) {
            (Origin::Made(at), _) => cursor = side.undefined_input(at)?,
            (Origin::Undefined(cause), Cursor::Node(at, value, bit)) => {
                return Some(Lapse { at, bit: side.register_bit(at, value, bit)?, cause });
            }
            _ => break,
        }
    }
    None
}

/// The moments after the last forks at which both sides went the same way, and those of the first
/// at which they did not.
fn common_way(
    product: &Product,
    sides: &[Side; 2],
    ends: [usize; 2],
) -> ([usize; 2], Option<[usize; 2]>) {
    let (mut node, mut at) = (Node::ENTRY, [0, 0]);
    loop {
        let data = &product.nodes[node];
        let end = |side: usize| {
            let moments = &sides[side].recording.moments[..=ends[side]];
            let first = at[side] + usize::from(!data.traces[side].is_empty());
            Some(
                first
                    + moments.get(first..)?.iter().position(|it| it.position == data.ends[side])?,
            )
        };
        let Some(next) =
            end(0).zip(end(1)).filter(|_| !data.successors.is_empty()).map(<[usize; 2]>::from)
        else {
            return (at, None);
        };
        let arms = [0, 1].map(|side| sides[side].recording.moments[next[side]].arm);
        let fits = |it: &&Successor| {
            (0..2).all(|side| {
                it.arms[side].is_none_or(|arm| {
                    arms[side]
                        .is_some_and(|taken| sides[side].leads_alike(data.ends[side], [arm, taken]))
                })
            })
        };
        let Some(taken) = data.successors.iter().find(fits) else {
            return (at, Some(next).filter(|_| !arms.contains(&None)));
        };
        (node, at) =
            (taken.node, [0, 1].map(|side| next[side] + usize::from(taken.arms[side].is_some())));
    }
}

/// The moment of *before* that is most like the one at which *after* faulted.
fn counterpart(sides: &[Side; 2], common: [usize; 2], fault: usize) -> Option<usize> {
    let opcode = |side: usize, at: usize| {
        let code = &sides[side].program.code[sides[side].recording.moments[at].position];
        match code {
            Code::Step(step) => step
                .inst
                .filter(|_| !step.nodes.is_empty())
                .map(|inst| Some(sides[side].program.function[inst].opcode)),
            _ => code.arms().map(|_| None),
        }
    };
    let wanted = opcode(1, fault)?;
    let earlier = (common[1]..fault).filter(|&at| opcode(1, at) == Some(wanted)).count();
    (common[0]..sides[0].recording.moments.len())
        .filter(|&at| opcode(0, at) == Some(wanted))
        .nth(earlier)
}

/// If the steps are alike: the first input in which *after* lacks what *before* has.
fn differing_input(sides: &[Side; 2], at: [usize; 2]) -> Option<[Cursor; 2]> {
    let steps = [0, 1].map(|side| sides[side].recording.step(sides[side].program, at[side]));
    let opcodes =
        [0, 1].map(|side| steps[side].inst.map(|inst| sides[side].program.function[inst].opcode));
    let inputs = steps.map(|step| {
        let is_input = |kind: &Kind| matches!(kind, Kind::Read(_) | Kind::Undefined);
        Vec::from_iter(
            (0..step.nodes.len())
                .filter(|&it| is_input(&step.nodes[it].kind))
                .map(|it| Value::at(it, step.nodes[it].bits)),
        )
    });
    // Where a stack object has become an offset, the inputs do not correspond.
    let names_object = [0, 1].map(|side| {
        steps[side].inst.is_some_and(|it| sides[side].program.function[it].names_stack_object())
    });
    if opcodes[0] != opcodes[1]
        || inputs[0].len() != inputs[1].len()
        || names_object[0] != names_object[1]
    {
        return None;
    }
    let values = [0, 1].map(|side| {
        Vec::from_iter(inputs[side].iter().map(|&it| sides[side].recording.value(at[side], it)))
    });
    // Operands that only changed places are the instruction's own doing.
    let is_permuted = values[0].iter().all(|it| values[1].contains(it))
        && values[1].iter().all(|it| values[0].contains(it));
    (0..inputs[0].len()).filter(|_| !is_permuted).find_map(|index| {
        let pair = [inputs[0][index], inputs[1][index]];
        let lost =
            lost(values[0][index], values[1][index]) & mask(pair[0].bits().min(pair[1].bits()));
        (lost != 0)
            .then(|| [0, 1].map(|side| Cursor::Node(at[side], pair[side], lost.trailing_zeros())))
    })
}

fn reader(sides: &[Side; 2], cursors: [Cursor; 2]) -> Option<Reader> {
    let [ours, theirs] = [0, 1].map(|side| {
        let Cursor::Node(at, value, bit) = cursors[side] else { return None };
        let first = bit - bit % LANE_BITS;
        let bits = LANE_BITS.min(value.bits() - first);
        Some((
            at,
            sides[side].register_bit(at, value, bit),
            (sides[side].recording.value(at, value).slice(first, bits), bits),
        ))
    });
    let (ours, theirs) = (ours?, theirs?);
    Some(Reader {
        at: [ours.0, theirs.0],
        bits: [ours.1, theirs.1],
        operands: [None; 2],
        values: [ours.2, theirs.2],
    })
}

impl<'a> Side<'a> {
    fn new(lowered: &'a Lowered, side: usize, recording: &'a Recording) -> Self {
        Self {
            program: &lowered.programs[side],
            recording,
            is_big_endian: lowered.storage.convention.is_big_endian,
            moves: Vec::new(),
            memory: (None, None),
            is_implied: false,
        }
    }

    fn undefined_input(&self, at: usize) -> Option<Cursor> {
        let nodes = self.recording.step(self.program, at).nodes.iter().enumerate();
        let mut reads = nodes.filter(|it| matches!(it.1.kind, Kind::Read(_)));
        reads.find_map(|(index, node)| {
            let value = Value::at(index, node.bits);
            let unknown = self.recording.value(at, value).unknown & mask(node.bits);
            (unknown != 0).then(|| Cursor::Node(at, value, unknown.trailing_zeros()))
        })
    }

    /// Whether two arms of the fork at this position lead to one block.
    fn leads_alike(&self, position: usize, [one, other]: [usize; 2]) -> bool {
        match &self.program.code[position] {
            Code::Switch { blocks, .. } => blocks[one] == blocks[other],
            _ => one == other,
        }
    }

    fn condition(&self, at: usize) -> Option<Cursor> {
        match self.program.code[self.recording.moments[at].position] {
            Code::Branch { condition: span, .. } | Code::Switch { address: span, .. } => {
                Some(Cursor::Register(at, span.start))
            }
            _ => None,
        }
    }

    fn input(&self, at: usize, input: usize, bit: u32) -> Option<(Cursor, Option<RegOperand>)> {
        let input = self.recording.step(self.program, at).event.as_ref()?.inputs.get(input)?;
        let value = *input.values.get(bit as usize / 128).filter(|it| bit % 128 < it.bits())?;
        Some((Cursor::Node(at, value, bit % 128), input.operand))
    }

    fn register_bit(&self, at: usize, mut value: Value, mut bit: u32) -> Option<u32> {
        loop {
            let node = &self.recording.step(self.program, at).nodes[value.index()];
            match node.kind {
                Kind::Read(start) => return Some(start + bit),
                Kind::Apply(Operator::Concat) => (value, bit) = piece_with(&node.inputs, bit),
                _ => return None,
            }
        }
    }

    fn origin(&mut self, mut cursor: Cursor) -> Origin {
        let (program, recording) = (self.program, self.recording);
        (self.moves, self.memory) = (Vec::new(), (None, None));
        loop {
            cursor = match cursor {
                Cursor::Register(at, bit) => match recording.last_write(program, at, bit) {
                    Some((at, Effect::Write { to, value, .. })) => {
                        self.moves.push(at);
                        Cursor::Node(at, value, bit - to.start)
                    }
                    Some((_, Effect::Forget { cause, .. })) => return Origin::Undefined(cause),
                    _ => return Origin::Entry(bit),
                },
                Cursor::Memory(at, address, bit) => {
                    let offset = |moment, to, value: Value| {
                        let offset = address.wrapping_sub(recording.value(moment, to).value as u64);
                        (offset < u64::from(value.bits() / 8)).then_some(offset as u32)
                    };
                    let covers = |moment, effect: &Effect| matches!(*effect, Effect::Store { address, value, .. } if offset(moment, address, value).is_some());
                    let Some((at, Effect::Store { address, value, .. })) =
                        recording.latest(program, at, covers)
                    else {
                        return self.memory.0.map_or(Origin::Unwritten, Origin::Loaded);
                    };
                    self.memory.1.get_or_insert(at);
                    self.moves.push(at);
                    Cursor::Node(
                        at,
                        value,
                        8 * self.in_byte_order(offset(at, address, value).unwrap_or(0), value)
                            + bit,
                    )
                }
                Cursor::Node(at, value, bit) => match self.through(at, value, bit) {
                    Ok(next) => next,
                    Err(origin) => {
                        self.moves.pop_if(|last| *last == at && matches!(origin, Origin::Made(_)));
                        return origin;
                    }
                },
            };
        }
    }

    /// One step back within an instruction.
    fn through(&mut self, at: usize, value: Value, bit: u32) -> Result<Cursor, Origin> {
        let nodes = &self.recording.step(self.program, at).nodes;
        let node = &nodes[value.index()];
        let input = |position: usize, bit| Cursor::Node(at, node.inputs[position], bit);
        let is_undefined = self.recording.value(at, value).slice(bit, 1).get().is_none();
        let source = node.inputs.first().map(|&it| self.recording.value(at, it));
        Ok(match node.kind {
            Kind::Read(start) => Cursor::Register(at, start + bit),
            Kind::Undefined => return Err(Origin::UndefOperand(at)),
            Kind::Apply(Operator::Extract(offset)) => input(0, offset + bit),
            // An extending load only moves the low bits.
            Kind::Apply(Operator::SignExtend)
                if bit < node.inputs[0].bits()
                    && nodes[node.inputs[0].index()].kind == Kind::Load =>
            {
                input(0, bit)
            }
            Kind::Apply(Operator::Concat) => {
                let (piece, bit) = piece_with(&node.inputs, bit);
                Cursor::Node(at, piece, bit)
            }
            Kind::Implied
                if is_undefined && source.is_some_and(|it| it.slice(bit, 1).get().is_some()) =>
            {
                return Err(Origin::Implied(at));
            }
            Kind::Implied => {
                self.is_implied = true;
                input(0, bit)
            }
            Kind::ZeroOrUndefined
                if is_undefined && source.is_some_and(|it| it.get().is_some()) =>
            {
                return Err(Origin::NotZero(at));
            }
            Kind::ZeroOrUndefined => input(0, bit),
            Kind::Load if let Some(address) = source.and_then(Bits::get) => {
                self.memory.0.get_or_insert(at);
                let byte = self.in_byte_order(bit / 8, value);
                Cursor::Memory(at, (address as u64).wrapping_add(byte.into()), bit % 8)
            }
            _ => return Err(Origin::Made(at)),
        })
    }

    /// From a byte's place in a value to its place in memory, or back.
    fn in_byte_order(&self, byte: u32, value: Value) -> u32 {
        if self.is_big_endian { value.bits() / 8 - 1 - byte } else { byte }
    }
}

fn piece_with(pieces: &[Value], mut bit: u32) -> (Value, u32) {
    for &piece in &pieces[..pieces.len() - 1] {
        if bit < piece.bits() {
            return (piece, bit);
        }
        bit -= piece.bits();
    }
    (pieces[pieces.len() - 1], bit)
}
