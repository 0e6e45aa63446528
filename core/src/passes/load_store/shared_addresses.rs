//! Accesses to `base + constant` can share one address, and differ in their offset operands.
//!
//! In LLVM: `promoteConstantOffsetToImm`.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::isa::merging::{Displaced, LoadStoreMerger};
use crate::mir::{Block, Function, Inst, Operand, Position, RegOperand, VReg};
use crate::passes::Context;
use crate::text::print::register_name;

/// The accesses of one opcode and base that still have offset 0: each constant, and its place.
type Pending = BTreeSet<(i64, usize)>;

pub fn share(
    function: &mut Function,
    context: &mut Context,
    merger: &dyn LoadStoreMerger,
    block: Block,
) {
    let found = |inst| Some((inst, merger.base_with_const_offset(function, inst)?));
    let accesses: Vec<(Inst, Displaced)> = function.bundles(block).filter_map(found).collect();
    let mut groups: FxHashMap<_, Pending> = FxHashMap::default();
    for (place, (inst, access)) in accesses.iter().enumerate() {
        groups
            .entry((function[*inst].opcode, access.base))
            .or_default()
            .insert((access.constant, place));
    }
    let (mut anchors, mut revived) = (FxHashSet::default(), FxHashSet::default());
    for (place, (inst, access)) in accesses.iter().enumerate() {
        let Some(pending) = groups.get_mut(&(function[*inst].opcode, access.base)) else {
            continue;
        };
        if !pending.remove(&(access.constant, place))
            || anchors.contains(&place)
            || access.constant == 0
        {
            continue;
        }
        let Some((anchor, anchor_place)) = farthest_in_reach(pending, access) else { continue };
        let Some((code, address)) = merger.compute_base(function, access.base, anchor) else {
            continue;
        };
        for instruction in code {
            function.insert(Position::Before(*inst), instruction.made_for(&function[*inst]));
        }
        // The base is read again, perhaps after what was its last read.
        for reg in access.base.iter().filter_map(|word| word.reg.virt()) {
            if revived.insert(reg) {
                function.clear_kills(reg);
            }
        }
        anchors.insert(anchor_place);
        let (least, most) = (
            anchor.saturating_add(*access.reach.start()),
            anchor.saturating_add(*access.reach.end()),
        );
        let reached: Vec<_> = pending.range((least, 0)..=(most, usize::MAX)).copied().collect();
        for (constant, place) in reached.into_iter().chain([(access.constant, place)]) {
            if constant != anchor {
                pending.remove(&(constant, place));
            }
            rebase(function, context, &accesses[place], address, constant - anchor);
        }
    }
}

/// The later access whose address this one can just reach: the most others will lie around it.
fn farthest_in_reach(pending: &Pending, access: &Displaced) -> Option<(i64, usize)> {
    let least = access.constant.saturating_sub(*access.reach.end());
    let most = access.constant.saturating_sub(*access.reach.start());
    let mut in_reach = pending.range((least, 0)..=(most, usize::MAX));
    let lowest = *in_reach.clone().next()?;
    let highest = *pending.range((in_reach.next_back()?.0, 0)..).next()?;
    let distance = |constant: i64| constant.abs_diff(access.constant);
    let best = [lowest, highest]
        .into_iter()
        .max_by_key(|&(constant, place)| (distance(constant), Reverse(place)));
    best.filter(|best| best.0 != access.constant)
}

fn rebase(
    function: &mut Function,
    context: &mut Context,
    (inst, access): &(Inst, Displaced),
    address: VReg,
    offset: i64,
) {
    function.edit(*inst, |instruction| {
        instruction.operands[access.address_position] = RegOperand::read(address).into();
        instruction.operands[access.offset_position] = Operand::Imm(offset);
    });
    context.remark(*inst, || {
        format!(
            "this now shares the address `{}` with its neighbours, at offset {offset}",
            register_name(function, address)
        )
    });
}
