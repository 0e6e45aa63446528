//! Where each side has its accesses. A pass that leaves two where they are has not relied on their being apart.

use rustc_hash::FxHashMap;

use crate::mir::{Function, Inst, MemOperand};

/// A block goes by its name in the IR, which outlasts a renumbering, or else by its number.
type BlockKey<'a> = Result<&'a str, u32>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Place<'a> {
    block: BlockKey<'a>,
    position: usize,
    /// A load that has lost its readers is as good as gone.
    is_unread: bool,
}

pub struct Places<'a> {
    before: &'a Function,
    /// For each side, by the memory operands.
    places: [FxHashMap<&'a [MemOperand], Vec<Place<'a>>>; 2],
}

impl<'a> Places<'a> {
    pub fn new(functions: [&'a Function; 2]) -> Self {
        let places = functions.map(|function| {
            let mut places = FxHashMap::<_, Vec<_>>::default();
            let accesses = function.all_insts().filter(|&it| !function[it].memory.is_empty());
            for (position, inst) in accesses.enumerate() {
                let data = &function[function.block_of(inst)];
                let block =
                    Some(&*data.name).filter(|it| !it.is_empty()).ok_or(data.written_number);
                let mut results = function[inst].defs().filter_map(|it| it.reg.virt());
                let is_unread = results.any(|reg| function.users(reg).next().is_none());
                places.entry(&function[inst].memory[..]).or_default().push(Place {
                    block,
                    position,
                    is_unread,
                });
            }
            places
        });
        Self { before: functions[0], places }
    }

    /// Whether the pass may have moved, exchanged, copied or dropped one of these two accesses of *before*.
    pub fn differ_for(&self, insts: [Inst; 2]) -> bool {
        let operands = insts.map(|it| &self.before[it].memory[..]);
        let [old, new] = self.places.each_ref().map(|places| {
            let of = |which: usize| {
                places.get(operands[which]).into_iter().flatten().map(move |&it| (it, which))
            };
            let mut both = Vec::from_iter(of(0).chain(of(1)));
            both.sort_unstable();
            Vec::from_iter(both.into_iter().map(|(it, which)| (it.block, it.is_unread, which)))
        });
        // A copy may have another offset or size, as in a pipelined loop.
        let counts = self.places.each_ref().map(|places| {
            let has_pointer = |memory: &[MemOperand]| {
                memory.iter().any(|it| {
                    operands.iter().copied().flatten().any(|own| own.pointer == it.pointer)
                })
            };
            places.iter().filter(|it| has_pointer(it.0)).map(|it| it.1.len()).sum::<usize>()
        });
        old != new || counts[0] < counts[1]
    }
}
