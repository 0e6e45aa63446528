//! When a symbol of *after* is one of *before*: by what it holds, and not by its number.

use lanescope_protocol::check::Side;

use super::terms::{Kind, Object, Term, Terms};
use crate::exec::addresses::key;
use crate::exec::lower::Lowered;
use crate::exec::seeds::digest;
use crate::meaning::{Operator, Symbol};
use crate::mir::{Block, Contents, Function, StackObject};

/// Aliases of aliases are followed this far.
const MAX_ALIASES: usize = 4;
const TABLE: Object = Object::Constant { bytes: u32::MAX };
/// The name of the address that fixed objects, and all of a lowered frame, are offsets from.
pub const FRAME: &str = "frame";

pub fn address(
    lowered: &Lowered,
    terms: &mut Terms,
    side: Side,
    symbol: &Symbol,
    bits: u32,
) -> Term {
    let functions = [0, 1].map(|side| lowered.programs[side].function);
    let function = functions[side as usize];
    let (identity, object, offset) = match symbol {
        Symbol::Global(name) => {
            let (mut name, mut offset) = (&**name, 0i64);
            for _ in 0..MAX_ALIASES {
                // An alias stays with this module's definition, whichever the linker takes.
                let is_fixed = |it: &&(String, i64)| {
                    !function.global(&it.0).is_some_and(|it| it.is_replaceable)
                };
                let aliasee = function.global(name).and_then(|it| it.aliasee.as_ref());
                let Some((aliasee, further)) = aliasee.filter(is_fixed) else {
                    break;
                };
                (name, offset) = (aliasee, offset.wrapping_add(*further));
            }
            let object = match function.global(name) {
                Some(global) if global.is_alias => Object::Shared,
                Some(global) if global.is_weak => Object::Weak,
                Some(global) if global.is_constant => {
                    let size = global.contents.as_ref().and_then(Contents::size).unwrap_or(0);
                    Object::Constant { bytes: size.try_into().unwrap_or(u32::MAX) }
                }
                _ => Object::Own,
            };
            // The text of one side may lack the module.
            let is_known = functions.iter().all(|it| it.global(name).is_some());
            (digest(name), if is_known { object } else { Object::Own }, offset)
        }
        Symbol::Stack(slot) if function.stack[*slot].is_fixed => {
            let offset = function.stack[*slot].fields.text("offset").and_then(|it| it.parse().ok());
            (digest(FRAME), Object::Frame, offset.unwrap_or(0))
        }
        Symbol::Stack(slot) => {
            (digest(("object", number(functions, &function.stack[*slot]))), Object::Frame, 0)
        }
        // A block that is in no jump table is taken to be the right one.
        Symbol::Block(block) => {
            let tables = function.jump_tables.tables.iter();
            let entry = tables
                .filter_map(|table| Some((table.0, table.1.iter().position(|it| it == block)?)))
                .next();
            (digest(("block", entry)), Object::Unknown, 0)
        }
        Symbol::Entry { table, position, .. } => {
            (digest(("block", Some((*table, *position as usize)))), Object::Unknown, 0)
        }
        // The entries are compared as the arms of a jump, unless one is no successor of any.
        Symbol::JumpTable(number) => (digest((number, stale_entries(function, *number))), TABLE, 0),
        Symbol::ConstantPool(_) | Symbol::GotEntry(_) => (key(function, symbol), TABLE, 0),
        Symbol::Relocation(..) | Symbol::Other(_) => (key(function, symbol), Object::Unknown, 0),
    };
    let base = terms.raw(Kind::Address(identity, object), bits, &[]);
    terms.with_constant(Operator::Add, base, offset as u128)
}

/// The blocks of a jump table, by their numbers, unless some block has them all for successors.
fn stale_entries(function: &Function, number: u32) -> Vec<u32> {
    let tables = function.jump_tables.tables.iter().filter(|table| table.0 == number);
    let entries = tables.flat_map(|table| &table.1);
    let has_all =
        |&from: &Block| entries.clone().all(|&to| function[to].predecessors().contains(&from));
    let is_fresh = entries
        .clone()
        .next()
        .is_some_and(|&first| function[first].predecessors().iter().any(has_all));
    entries.filter(|_| !is_fresh).map(|&block| function[block].written_number).collect()
}

/// llc closes the gaps between the numbers of stack objects when it reads them.
pub fn number(functions: [&Function; 2], object: &StackObject) -> u32 {
    let has_gaps = functions
        .map(|it| it.stack.values().any(|it| !it.is_fixed && it.number != it.written_number));
    if has_gaps == [true, false] { object.number } else { object.written_number }
}
