//! Joining two virtual registers.
//!
//! In LLVM: `RegisterCoalescer::joinVirtRegs`.

use std::cell::RefCell;

use super::join_vals::Erased;
use super::obstacle::{Conflict, KnownConflict, Obstacle};
use super::pair::{CopyOperands, VirtualPair};
use super::state::Coalescer;
use super::{explain, join_vals};
use crate::analysis::editor::read_point;
use crate::analysis::joining::{Join, Member};
use crate::analysis::live_range::Segment;
use crate::isa::coalescing::Proposal;
use crate::mir::{Inst, Reg, RegOperand, VReg};
use crate::targets::{LaneMask, SubIndex};

/// A join costs time for each value, so a register with this many gets a limited number of tries.
const MANY_VALUES: usize = 100;
const TRIES_WITH_MANY_VALUES: u32 = 256;
/// A register with this many users more than its partner keeps its name, whichever side it is on.
const MANY_USERS: usize = 64;

impl Coalescer<'_, '_> {
    pub(super) fn target_objection(
        &mut self,
        copy: &CopyOperands,
        pair: &VirtualPair,
    ) -> Option<Obstacle> {
        let (editor, function) = (&self.editor, self.editor.function());
        let is_reserved =
            || function.subtarget.allocation_order(pair.class).all(|reg| function.is_reserved(reg));
        if *self.is_reserved.entry(pair.class).or_insert_with(is_reserved) {
            return Some(Obstacle::Target("every register of the joined class is reserved"));
        }
        let with_class = |member: Member| Some((member.reg, function[member.reg].class?));
        let span = |reg: VReg| {
            let covered = |it: &Segment| editor.slots().insts_in(it.start.base(), it.end);
            editor.interval(reg).main.segments.iter().flat_map(covered).collect()
        };
        let proposal = Proposal {
            copy: copy.inst,
            source: with_class(pair.source)?,
            destination: with_class(pair.destination)?,
            destination_place: pair.destination.place,
            class: pair.class,
            span: &span,
        };
        function
            .isa()
            .should_coalesce(function, &proposal, &mut self.widened)
            .err()
            .map(Obstacle::Target)
    }

    pub(super) fn join(&mut self, copy: &CopyOperands, pair: &VirtualPair) -> Result<(), Obstacle> {
        let [kept, absorbed] = self.survivor_first(pair);
        if let Some(large) = [kept, absorbed].into_iter().find(|it| self.is_out_of_tries(it.reg)) {
            return Err(Obstacle::TooLarge(large.reg));
        }
        let erased =
            self.map_values(copy.inst, pair, [kept, absorbed]).map_err(Obstacle::Conflict)?;
        if self.editor.tighten(kept.reg) | self.editor.tighten(absorbed.reg) {
            return self.join(copy, pair);
        }

        for &inst in erased.redundant.iter().chain(&erased.superseded) {
            self.remark(inst, |editor| explain::joined(editor, copy, inst, [kept, absorbed]));
        }
        let sources = erased.redundant.iter().flat_map(|&inst| self.function()[inst].uses());
        let third_parties: Vec<VReg> = sources
            .filter_map(|source| source.reg.virt())
            .filter(|&reg| reg != kept.reg && reg != absorbed.reg)
            .collect();
        let claims = self.claims_of(&erased.redundant, pair);
        self.drop_stale_debug_values(kept, absorbed);
        self.drop_stale_debug_values(absorbed, kept);

        let kept_defs = self.function().defs_of(kept.reg).to_vec();
        self.editor.join(&Join {
            kept,
            absorbed,
            class: pair.class,
            redundant: &erased.redundant,
            superseded: &erased.superseded,
        });
        self.state_claims(kept.reg, claims);
        self.reclassed.push((kept.reg, pair.class));
        if self.function().tracks_lanes_of(kept.reg) {
            self.editor.flag_lone_defs(kept.reg, &kept_defs);
            self.editor.flag_undefined_uses(kept.reg);
            self.reflag(kept.reg);
        }
        third_parties.into_iter().for_each(|reg| drop(self.reflag(reg)));
        Ok(())
    }

    /// A copy that stays is tried again in every round, and mostly nothing has changed for it.
    fn map_values(
        &mut self,
        copy: Inst,
        pair: &VirtualPair,
        members: [Member; 2],
    ) -> Result<Erased, Conflict> {
        let (editor, numbering) = (&self.editor, self.editor.numbering());
        let with_revision = |reg| (reg, editor.liveness().revision(reg));
        if let Some(known) = self.conflicts.get(&copy)
            && known.numbering == numbering
            && known.revisions.iter().all(|&it| it == with_revision(it.0))
        {
            return Err(known.conflict);
        }
        let consulted = RefCell::default();
        let result = join_vals::map_values(editor, &self.block_ranks, pair, members, &consulted);
        result.inspect_err(|&conflict| {
            let regs = consulted.take().into_iter().chain(members.map(|it| it.reg));
            let revisions = regs.map(with_revision).collect();
            self.conflicts.insert(copy, KnownConflict { conflict, numbering, revisions });
        })
    }

    /// The wider register keeps its name. Of two equals, the one with more segments does.
    fn survivor_first(&self, pair: &VirtualPair) -> [Member; 2] {
        let VirtualPair { destination, source, .. } = *pair;
        let users = |member: Member| self.function().users_and_debug_users(member.reg).len();
        let segments = |member: Member| self.editor.interval(member.reg).main.segments.len();
        let keeps_source = if destination.place.is_part() || source.place.is_part() {
            source.place.is_whole()
        } else if users(source).abs_diff(users(destination)) > MANY_USERS {
            users(source) > users(destination)
        } else {
            pair.is_full && segments(source) > segments(destination)
        };
        if keeps_source { [source, destination] } else { [destination, source] }
    }

    fn is_out_of_tries(&mut self, reg: VReg) -> bool {
        if self.editor.interval(reg).main.defs.len() < MANY_VALUES {
            return false;
        }
        self.large_attempts[reg] += 1;
        self.large_attempts[reg] > TRIES_WITH_MANY_VALUES
    }

    /// A debug value keeps nothing live. Where its lanes are dead and the other side's are not, it
    /// would show the other side's value after the join, so it loses its location.
    fn drop_stale_debug_values(&mut self, own: Member, other: Member) {
        let (editor, function) = (&self.editor, self.editor.function());
        let target = function.target();
        let is_stale = |&inst: &Inst| {
            let point = read_point(function, editor.slots(), inst, 0);
            let live = |member: Member| {
                let all = function.lanes_of(member.reg);
                let lanes = editor.interval(member.reg).live_lanes_at(point, all);
                target.lanes_outward(member.place, lanes)
            };
            let named = function[inst].operands_of(own.reg).fold(LaneMask::NONE, |sum, it| {
                sum | target.index_lanes(target.compose(own.place, it.sub))
            });
            let is_dead = !editor.interval(own.reg).main.is_live_at(point);
            (is_dead && !live(other).is_empty()) || (named & !live(own)).overlaps(live(other))
        };
        let users = function.users_and_debug_users(own.reg).iter().copied();
        let stale: Vec<Inst> =
            users.filter(|&it| function[it].is_debug()).filter(is_stale).collect();
        for inst in stale {
            self.editor.edit(inst, |instruction| {
                for operand in instruction.regs_mut() {
                    *operand = RegOperand { reg: Reg::None, sub: SubIndex::WHOLE, ..*operand };
                }
            });
        }
    }
}
