//! Which variables need a PHI at which nodes of the product graph.

use cranelift_entity::SecondaryMap;
use lanescope_protocol::check::Side;
use smallvec::SmallVec;

use super::cells::{Layout, MEMORY, Variable};
use crate::check::align::{Move, Node, Product};
use crate::check::budget::{Budget, Exhausted};
use crate::check::dominance::Dominance;
use crate::exec::program::{Code, Effect, Program};
use crate::meaning::{Kind, Span};

/// Where a variable is read that its node has not written.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reach {
    Nowhere,
    /// Only in nodes that its first writer dominates, so it needs no PHI outside of those.
    BelowFirstWriter,
    Anywhere,
}

struct Uses<'a> {
    layout: Layout,
    dominance: &'a Dominance,
    writers: Vec<SmallVec<[Node; 2]>>,
    reaches: Vec<Reach>,
}

impl Uses<'_> {
    fn read(&mut self, node: Node, side: Side, span: Span) {
        for variable in self.layout.variables_of(side, span) {
            self.reaches[variable] = self.reaches[variable].max(match self.writers[variable][..] {
                [.., last] if last == node => continue,
                [first, ..] if self.dominance.is_above(first, node) => Reach::BelowFirstWriter,
                _ => Reach::Anywhere,
            });
        }
    }

    fn write(&mut self, node: Node, variable: Variable) {
        if self.writers[variable].last() != Some(&node) {
            self.writers[variable].push(node);
        }
    }
}

/// `keeps_old` says whether a write with this guard can leave the old value.
pub fn place(
    programs: &[Program],
    product: &Product,
    layout: Layout,
    dominance: &mut Dominance,
    keeps_old: &dyn Fn(&crate::exec::program::Step, crate::meaning::Value) -> bool,
    budget: &mut Budget,
) -> Result<SecondaryMap<Node, Vec<Variable>>, Exhausted> {
    let (writers, reaches) =
        (vec![SmallVec::new(); layout.variables], vec![Reach::Nowhere; layout.variables]);
    let mut uses = Uses { layout, dominance, writers, reaches };
    uses.reaches[MEMORY] = Reach::Anywhere;
    for (node, data) in product.nodes.iter() {
        for side in [Side::Before, Side::After] {
            let (program, mut nesting) = (&programs[side as usize], 0);
            for &next in &data.traces[side as usize] {
                let step = match next {
                    Move::At(position) if let Some(step) = program.step(position) => step,
                    Move::Then(position)
                        if let Code::Branch { condition, .. } = program.code[position] =>
                    {
                        uses.read(node, side, condition);
                        nesting += 1;
                        continue;
                    }
                    _ => {
                        nesting -= u32::from(next == Move::Merge);
                        continue;
                    }
                };
                budget.spend(1 + step.effects.len() / 4)?;
                for read in &step.nodes {
                    if let Kind::Read(start) = read.kind {
                        uses.read(node, side, Span { start, bits: read.bits });
                    }
                }
                if step.event.as_ref().is_some_and(|event| event.changes_memory) {
                    uses.write(node, MEMORY);
                }
                for effect in &step.effects {
                    match *effect {
                        Effect::Write { to: span, guard, .. }
                        | Effect::Forget { span, guard, .. } => {
                            if nesting > 0
                                || guard.is_some_and(|it| keeps_old(step, it))
                                || layout.widened(span) != span
                            {
                                uses.read(node, side, span);
                            }
                            layout
                                .variables_of(side, span)
                                .for_each(|variable| uses.write(node, variable));
                        }
                        Effect::Store { .. } => uses.write(node, MEMORY),
                        Effect::Trap { .. } => {}
                    }
                }
            }
            if let Code::Branch { condition: span, .. } | Code::Switch { address: span, .. } =
                programs[side as usize].code[data.ends[side as usize]]
            {
                uses.read(node, side, span);
            }
        }
    }
    let Uses { writers, reaches, .. } = uses;
    let mut placed: SecondaryMap<Node, Vec<Variable>> = SecondaryMap::new();
    // The cells of a register are mostly written together.
    let mut latest: [(_, Vec<Node>); 2] = Default::default();
    for (variable, writers) in writers.iter().map(SmallVec::as_slice).enumerate() {
        let top = match reaches[variable] {
            Reach::Nowhere => continue,
            Reach::BelowFirstWriter if writers.len() == 1 => continue,
            Reach::BelowFirstWriter => Some(writers[0]),
            Reach::Anywhere => None,
        };
        let (asked, joins) = &mut latest[Layout::side_of(variable) as usize];
        if *asked != (writers, top) {
            (*asked, *joins) = ((writers, top), dominance.meeting_points(writers, top));
        }
        for &join in joins.iter() {
            budget.spend(product.nodes[join].predecessors.len() / 2)?;
            placed[join].push(variable);
        }
    }
    Ok(placed)
}
