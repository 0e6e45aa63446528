//! Where a run puts the stack, globals, constant pools, jump tables and blocks.
//!
//! A global lies where its name says, and a pool entry where its contents do, so that both sides
//! of a pass agree.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::program::Program;
use super::seeds::digest;
use crate::meaning::{Convention, Kind, PRIVATE_BASE, Symbol};
use crate::mir::{Block, Contents, Datum, Function, StackObject};

const BLOCKS: u64 = 0x0100_0000;
const SYMBOLS: Range<u64> = 0x2000_0000..0x7000_0000;
const SYMBOL_BYTES: u64 = 1 << 16;
/// Offset 0 of the frame, on a target without threads and on one with them.
const STACK: [u64; 2] = [0x7ff0_0000, 0x0100_0000];
const FRAME_BYTES: u64 = 1 << 23;
/// Until the frame is lowered, the stack pointer keeps this far from the incoming arguments.
const ARGUMENT_BYTES: u64 = 1 << 16;
/// No scalable register or object is more than this many times its least size in a run.
pub const MAX_SCALE: u64 = 16;
const MAX_DATA_BYTES: usize = SYMBOL_BYTES as usize;
/// Aliases of aliases, and constants that point at constants, are followed this far.
const MAX_DEPTH: u32 = 4;

pub struct Addresses {
    symbols: FxHashMap<Symbol, u64>,
    /// Memory that never changes, by its address. A byte is absent if it is undefined.
    constants: BTreeMap<u64, Vec<Option<u8>>>,
    taken: FxHashMap<u64, u64>,
    pub stack_pointer: u64,
    /// Where the stack pointer may go.
    pub stack: Range<u64>,
    /// As a load or a store names them.
    pub frame: Range<u64>,
    /// Where the stack objects of a frame that is not lowered lie, with gaps between them.
    pub unplaced: Range<u64>,
    pub objects: Vec<Range<u64>>,
    /// Below this, the frame starts out undefined.
    pub arguments: u64,
    /// How far the stack lies above its usual place.
    pub shift: u64,
}

impl Addresses {
    /// The stack lies `shift` bytes above its usual place.
    pub fn new(program: &Program, convention: &Convention, shift: u64) -> Self {
        let function = program.function;
        let (stack, base) = match convention.wave {
            Some(_) => (STACK[1] + shift, PRIVATE_BASE),
            None => (STACK[0] + shift, 0),
        };
        let gap = if function.is_frame_lowered() { 0 } else { ARGUMENT_BYTES };
        let mut addresses = Self {
            symbols: FxHashMap::default(),
            constants: BTreeMap::new(),
            taken: FxHashMap::default(),
            stack_pointer: match convention.wave {
                Some(wave) => (stack + gap) * wave.stack_scale,
                None => (stack - gap).wrapping_add_signed(-convention.frame_bias),
            },
            stack: match convention.wave {
                Some(wave) => stack * wave.stack_scale..(stack + FRAME_BYTES) * wave.stack_scale,
                None => stack - FRAME_BYTES..stack + ARGUMENT_BYTES,
            },
            frame: match convention.wave {
                Some(_) => base..base + stack + FRAME_BYTES,
                None => stack - 2 * FRAME_BYTES..stack + ARGUMENT_BYTES,
            },
            unplaced: base + stack - 2 * FRAME_BYTES + ARGUMENT_BYTES..base + stack - FRAME_BYTES,
            objects: Vec::new(),
            arguments: if convention.wave.is_some() { 0 } else { stack },
            shift,
        };
        addresses.place_objects(function, stack, base);
        let nodes = program.steps().flat_map(|step| &step.nodes);
        let mut symbols: Vec<&Symbol> = nodes
            .filter_map(
                |node| if let Kind::Address(symbol) = &node.kind { Some(symbol) } else { None },
            )
            .collect();
        symbols.sort_by_cached_key(|symbol| key(function, symbol));
        symbols.into_iter().for_each(|symbol| _ = addresses.place(function, convention, symbol, 0));
        addresses
    }

    pub fn of(&self, symbol: &Symbol) -> u64 {
        self.symbols.get(symbol).copied().unwrap_or_default()
    }

    /// `@name`, for the global at the address.
    pub fn name_at(&self, address: u64) -> Option<String> {
        let names = self.symbols.iter().filter(|it| *it.1 == address).filter_map(|it| match it.0 {
            Symbol::Global(name) => Some(format!("@{name}")),
            _ => None,
        });
        names.min()
    }

    /// Whether an access is among the stack objects of a frame that is not lowered, and in none of them.
    pub fn is_stray(&self, address: u64, bytes: u64) -> bool {
        let is_inside =
            |object: &Range<u64>| object.start <= address && address + bytes <= object.end;
        self.unplaced.contains(&address) && !self.objects.iter().any(is_inside)
    }

    pub fn of_block(block: Block) -> u64 {
        BLOCKS + 16 * u64::from(block.as_u32())
    }

    /// Absent unless the byte is in memory that never changes, and then absent inside if it is undefined.
    pub fn constant_byte(&self, address: u64) -> Option<Option<u8>> {
        let (start, bytes) = self.constants.range(..=address).next_back()?;
        bytes.get(usize::try_from(address - start).ok()?).copied()
    }

    fn place_objects(&mut self, function: &Function, stack: u64, base: u64) {
        // `localstackalloc` fixes objects in one block, and then reaches one from another's address.
        let local_offset = |object: &StackObject| -> Option<i64> {
            object.fields.text("local-offset")?.parse::<i32>().ok().map(i64::from)
        };
        let local_block = self.unplaced.end - FRAME_BYTES / 2;
        let mut next = self.unplaced.start;
        for (slot, object) in function.stack.iter() {
            let size = object.size().filter(|&size| size > 0).unwrap_or(4096);
            let size = size
                .saturating_mul(if object.is_scalable() { MAX_SCALE } else { 1 })
                .min(FRAME_BYTES / 8);
            let mut start =
                base + stack.wrapping_add_signed(object.offset().unwrap_or(0)) % (1 << 32);
            if !object.is_fixed && !function.is_frame_lowered() {
                // A spill slot that is memory lies apart, so that it moves no other object.
                let apart = self.unplaced.end - 4096 * (1 + u64::from(object.written_number % 512));
                next = next
                    .next_multiple_of(object.alignment().unwrap_or(1).clamp(1, FRAME_BYTES / 8));
                start = if object.is_spill_slot() { apart } else { next };
                next += if object.is_spill_slot() { 0 } else { size.next_multiple_of(4096) + 4096 };
                start =
                    local_offset(object).map_or(start, |it| local_block.wrapping_add_signed(it));
            }
            self.symbols.insert(Symbol::Stack(slot), start - base);
            self.objects.push(start..start + size);
        }
    }

    fn place(
        &mut self,
        function: &Function,
        convention: &Convention,
        symbol: &Symbol,
        depth: u32,
    ) -> u64 {
        if let Some(&address) = self.symbols.get(symbol) {
            return address;
        }
        let global = if let Symbol::Global(name) = symbol { function.global(name) } else { None };
        let address = match (symbol, global.and_then(|global| global.aliasee.as_ref())) {
            (Symbol::Block(block) | Symbol::Entry { block, .. }, _) => Self::of_block(*block),
            (_, Some((name, offset))) if depth < MAX_DEPTH => {
                let aliasee = Symbol::Global(name.as_str().into());
                self.place(function, convention, &aliasee, depth + 1).wrapping_add_signed(*offset)
            }
            _ => self.free_address(key(function, symbol)),
        };
        self.symbols.insert(symbol.clone(), address);
        let number = |value: u64, bytes: usize| {
            let mut bytes: Vec<_> = value.to_le_bytes().into_iter().take(bytes).map(Some).collect();
            if convention.is_big_endian {
                bytes.reverse();
            }
            bytes
        };
        let pointer_bytes = convention.pointer_bits as usize / 8;
        let contents = match symbol {
            Symbol::ConstantPool(entry) => function.constant_pool_entry(*entry),
            _ => global.filter(|it| it.is_constant).and_then(|it| it.contents.as_ref()),
        };
        let mut bytes = Vec::new();
        for datum in
            contents.iter().filter(|_| depth < MAX_DEPTH).flat_map(|it| it.data.iter().flatten())
        {
            let room =
                |count: u64| count.min(MAX_DATA_BYTES.saturating_sub(bytes.len()) as u64) as usize;
            match datum {
                Datum::Bytes(known) => bytes.extend(known.iter().copied().map(Some)),
                Datum::Zeros(count) => bytes.extend(vec![Some(0); room(*count)]),
                Datum::Undefined(count) | Datum::Unknown(count) => {
                    bytes.extend(vec![None; room(*count)])
                }
                Datum::Address { symbol, offset, bytes: count } => {
                    let to = self.place(
                        function,
                        convention,
                        &Symbol::Global(symbol.as_str().into()),
                        depth + 1,
                    );
                    bytes.extend(number(to.wrapping_add_signed(*offset), (*count).into()));
                }
            }
        }
        match symbol {
            Symbol::GotEntry(of) => {
                bytes = number(self.place(function, convention, of, depth), pointer_bytes)
            }
            Symbol::JumpTable(table) => {
                let tables = &function.jump_tables;
                for &block in tables.tables.iter().filter(|it| it.0 == *table).flat_map(|it| &it.1)
                {
                    let to = Self::of_block(block);
                    bytes.extend(match &*tables.kind {
                        "block-address" => number(to, pointer_bytes),
                        "label-difference32" => number(to.wrapping_sub(address), 4),
                        "label-difference64" => number(to.wrapping_sub(address), 8),
                        _ => number(to, 4),
                    });
                }
            }
            // Of an entry whose contents are not known, only this is: it never changes.
            Symbol::ConstantPool(_) if bytes.is_empty() => {
                bytes = (0..64).flat_map(|at| number(digest((address, at)), 8)).collect();
            }
            _ => {}
        }
        bytes.truncate(MAX_DATA_BYTES);
        if !bytes.is_empty() {
            self.constants.insert(address, bytes);
        }
        address
    }

    fn free_address(&mut self, key: u64) -> u64 {
        let count = (SYMBOLS.end - SYMBOLS.start) / SYMBOL_BYTES;
        let mut places = (0..count).map(|step| (key % count + step) % count);
        let place = places.find(|place| *self.taken.entry(*place).or_insert(key) == key);
        SYMBOLS.start + place.unwrap_or(0) * SYMBOL_BYTES
    }
}

/// What is the same for the symbol on both sides of a pass.
pub fn key(function: &Function, symbol: &Symbol) -> u64 {
    match symbol {
        Symbol::ConstantPool(entry)
            if let Some(contents) = function.constant_pool_entry(*entry) =>
        {
            // A dump leaves types out, and llc lists no constant twice: these have other types.
            let pool = function.data.constant_pool.iter().flat_map(|pool| pool.iter());
            let is_namesake = |it: &(&u32, &Contents)| it.0 < entry && it.1.text == contents.text;
            let rank = if function.is_dumped { pool.filter(is_namesake).count() } else { 0 };
            digest(("pool", &contents.text, rank))
        }
        Symbol::GotEntry(of) => digest(("got", key(function, of))),
        Symbol::Relocation(flags, of) => digest((flags, key(function, of))),
        _ => digest(symbol),
    }
}
