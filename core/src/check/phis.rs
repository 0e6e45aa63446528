//! Which variables need a PHI at which nodes of the product graph.

use cranelift_entity::EntityRef;
use lanescope_protocol::check::Side;
use smallvec::SmallVec;

use super::align::{Node, Product};
use super::budget::Exhausted;
use super::cells::{Cell, Cells};
use super::dominance::Dominance;
use super::program::Program;

/// A cell of one side, or the memory that both share since their events are the same.
pub type Variable = usize;
pub const MEMORY: Variable = 0;

pub fn variable(side: Side, cell: Cell) -> Variable {
    1 + 2 * cell.index() + side as usize
}

pub fn variable_count(cells: &Cells) -> usize {
    1 + 2 * cells.count()
}

/// Where a variable is read that its node has not written.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reach {
    Nowhere,
    /// Only in nodes that its first writer dominates, so it needs no PHI outside of those.
    BelowFirstWriter,
    Anywhere,
}

pub fn place(
    programs: &[Program; 2],
    product: &Product,
    variables: usize,
    dominance: &mut Dominance,
    add_phi: &mut dyn FnMut(Node, Variable) -> Result<(), Exhausted>,
) -> Result<(), Exhausted> {
    let mut writers: Vec<SmallVec<[Node; 2]>> = vec![SmallVec::new(); variables];
    let mut reaches = vec![Reach::Nowhere; variables];
    reaches[MEMORY] = Reach::Anywhere;
    for side in [Side::Before, Side::After] {
        for cell in programs[side as usize].threads.into_iter().flatten() {
            reaches[variable(side, cell)] = Reach::Anywhere;
        }
    }
    for (node, data) in product.nodes.iter() {
        writers[MEMORY].extend((!data.pairing.counterparts.is_empty()).then_some(node));
        for side in [Side::Before, Side::After] {
            for (_, step) in data.steps(programs, side) {
                let arguments = step.operations.iter().flat_map(|it| &it.sources);
                let sources = arguments.chain(step.writes.iter().map(|write| &write.source));
                for read in sources.filter_map(|it| it.cell()).map(|it| variable(side, it)) {
                    reaches[read] = reaches[read].max(match writers[read][..] {
                        [.., last] if last == node => continue,
                        [first, ..] if dominance.is_above(first, node) => Reach::BelowFirstWriter,
                        _ => Reach::Anywhere,
                    });
                }
                for written in step.writes.iter().map(|write| variable(side, write.cell)) {
                    if writers[written].last() != Some(&node) {
                        writers[written].push(node);
                    }
                }
            }
        }
    }
    // The cells of a register are mostly written together.
    let mut latest: [(_, Vec<Node>); 2] = Default::default();
    for (variable, writers) in writers.iter().map(SmallVec::as_slice).enumerate() {
        let top = match reaches[variable] {
            Reach::Nowhere => continue,
            Reach::BelowFirstWriter if writers.len() == 1 => continue,
            Reach::BelowFirstWriter => Some(writers[0]),
            Reach::Anywhere => None,
        };
        let (asked, joins) = &mut latest[variable % 2];
        if *asked != (writers, top) {
            (*asked, *joins) = ((writers, top), dominance.meeting_points(writers, top));
        }
        joins.iter().try_for_each(|&join| add_phi(join, variable))?;
    }
    Ok(())
}
