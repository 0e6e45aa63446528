//! The bits behind each operand. Functions that are compared share one layout.
//!
//! A virtual register is laid out like a member of its class. After its own bits come those of
//! the register around it, such as the top half for a `gr32`, which its def may clear.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::meaning::{Convention, RegisterFile, ReturnAddress, Span, Spans, cut};
use crate::mir::{Function, LiveIn, Reg, VReg};
use crate::targets::{LaneMask, PhysReg, RegClass, SubIndex, Subtarget};

const MAX_GENERIC_BITS: u32 = 1 << 13;

#[derive(Clone, Default)]
pub struct Location {
    pub spans: Spans,
    /// The rest of the widest register around it that the functions use.
    pub above: Spans,
    /// The register, or one that it could be allocated to.
    pub member: Option<PhysReg>,
    pub is_per_thread: bool,
}

impl Location {
    pub fn bits(&self) -> u32 {
        width(&self.spans)
    }

    /// Its own bits, and then those above.
    pub fn with_above(&self) -> Spans {
        self.spans.iter().chain(&self.above).copied().collect()
    }

    /// Of a location in a class: the same in the register that starts at `start`.
    pub fn shifted(&self, start: u32) -> Self {
        let shift = |it: &Span| Span { start: start + it.start, ..*it };
        let (spans, above) = (self.spans.iter().map(shift), self.above.iter().map(shift));
        Self { spans: spans.collect(), above: above.collect(), ..*self }
    }
}

pub fn width(spans: &[Span]) -> u32 {
    spans.iter().map(|span| span.bits).sum()
}

pub struct Storage<'a> {
    subtarget: &'a Subtarget,
    pub convention: Rc<Convention>,
    pub file: RegisterFile,
    /// The physical registers that the functions name, and those that they write.
    pub named: Vec<PhysReg>,
    pub written: Vec<PhysReg>,
    /// Values that the functions start with and that are in no physical register, by name.
    pub inputs: Vec<(Rc<str>, Span)>,
    /// What calls have done to the floating-point mode, and switches to state that has no model.
    pub environment: Span,
    /// The count of a hardware loop that has no register yet.
    pub loop_counter: Span,
    widths: FxHashSet<u32>,
    /// In rising order, without the physical registers.
    per_thread: Vec<Span>,
    physical: FxHashMap<PhysReg, Location>,
    parts: FxHashMap<(RegClass, SubIndex), Option<Location>>,
    input_spans: FxHashMap<Rc<str>, Span>,
}

impl<'a> Storage<'a> {
    pub fn new(
        functions: &[&'a Function],
        convention: Convention,
        unlisted_writes: &[PhysReg],
    ) -> Self {
        let subtarget = &functions[0].subtarget;
        let mut file = RegisterFile::new(subtarget.clone(), convention.scale);
        let (mut named, mut written, mut classes) = (state_of(&convention), Vec::new(), Vec::new());
        named.extend(unlisted_writes);
        written.extend(unlisted_writes);
        for function in functions {
            let live_ins = function.blocks().flat_map(|block| &function[block].live_ins);
            named.extend(live_ins.map(|live_in| live_in.reg));
            classes.extend(function.vregs().filter_map(|reg| function[reg].class));
            for operand in function.all_insts().flat_map(|inst| function[inst].regs()) {
                if let Reg::Phys(reg) = operand.reg {
                    named.push(reg);
                    written.extend(operand.is_def().then_some(reg));
                }
            }
        }
        let (named, written) = (distinct(named), distinct(written));
        let members = distinct(classes).into_iter().filter_map(|it| member(subtarget, it, None));
        let used = members.chain(named.iter().copied());
        Self {
            widths: used.map(|reg| file.bits(reg)).collect(),
            environment: file.add(64),
            loop_counter: file.add(64),
            subtarget,
            convention: convention.into(),
            file,
            named,
            written,
            inputs: Vec::new(),
            per_thread: Vec::new(),
            physical: FxHashMap::default(),
            parts: FxHashMap::default(),
            input_spans: FxHashMap::default(),
        }
    }

    pub fn is_written(&self, reg: PhysReg) -> bool {
        self.written.iter().any(|&it| self.subtarget.target.regs_overlap(reg, it))
    }

    pub fn add(&mut self, bits: u32, is_per_thread: bool) -> Span {
        let span = self.file.add(bits);
        self.per_thread.extend(is_per_thread.then_some(span));
        span
    }

    /// The value that the functions start with under this name.
    pub fn input(&mut self, name: &str, bits: u32, is_per_thread: bool) -> Span {
        if let Some(&span) = self.input_spans.get(name) {
            return Span { bits: bits.min(span.bits), ..span };
        }
        let (name, span) = (Rc::<str>::from(name), self.add(bits, is_per_thread));
        self.inputs.push((name.clone(), span));
        self.input_spans.insert(name, span);
        span
    }

    pub fn is_per_thread(&self, bit: u32) -> bool {
        let Some(wave) = self.convention.wave else { return false };
        let after = self.per_thread.partition_point(|span| span.start <= bit);
        self.per_thread[..after].last().is_some_and(|span| bit < span.end())
            || (self.file.root_at(bit))
                .is_some_and(|root| (wave.is_per_thread)(self.subtarget.target, root.0))
    }

    /// Absent if lowering never asked for the register.
    pub fn known_physical(&self, reg: PhysReg) -> Option<Location> {
        self.physical.get(&reg).cloned()
    }

    pub fn known_part(&self, class: RegClass, index: SubIndex) -> Option<&Location> {
        self.parts.get(&(class, index))?.as_ref()
    }

    pub fn physical(&mut self, reg: PhysReg) -> Location {
        if let Some(location) = self.physical.get(&reg) {
            return location.clone();
        }
        let spans = self.file.spans(reg);
        let mut above = Spans::new();
        let mut around = reg;
        while let Some(wider) = self.file.wider(around) {
            around = wider;
            if self.widths.contains(&self.file.bits(wider)) {
                let start = spans.last().map_or(0, |span| span.end());
                let end = self.file.spans(wider).last().map_or(0, |span| span.end());
                above = Spans::from_iter((start < end).then(|| Span { start, bits: end - start }));
            }
        }
        let is_per_thread = spans.first().is_some_and(|span| self.is_per_thread(span.start));
        let location = Location { spans, above, member: Some(reg), is_per_thread };
        self.physical.entry(reg).or_insert(location).clone()
    }

    /// The bits of a live-in register that its lane mask lists.
    pub fn live_spans(&mut self, live_in: LiveIn) -> Spans {
        let target = self.subtarget.target;
        let all = self.file.spans(live_in.reg);
        if live_in.lanes == LaneMask::ALL {
            return all;
        }
        let is_dead = |sub: &(SubIndex, PhysReg)| {
            !target.index_lanes(sub.0).overlaps(live_in.lanes) && !target.is_artificial_reg(sub.1)
        };
        let dead = target.sub_regs(live_in.reg).filter(is_dead);
        let dead: Vec<Span> = dead.flat_map(|sub| self.file.spans(sub.1)).collect();
        all.iter().flat_map(|span| span.without(&dead)).collect()
    }

    /// Where the part lies in a register of the class that starts at bit 0.
    pub fn part(&mut self, class: RegClass, index: SubIndex) -> Option<Location> {
        if let Some(part) = self.parts.get(&(class, index)) {
            return part.clone();
        }
        let part = self.find_part(class, index);
        self.parts.entry((class, index)).or_insert(part).clone()
    }

    fn find_part(&mut self, class: RegClass, index: SubIndex) -> Option<Location> {
        let (target, class_bits) = (self.subtarget.target, self.subtarget.class_bits(class));
        if let Some(wave) = self.convention.wave.filter(|_| class_bits == 1) {
            // One bit for each thread: as a mask if the class has members, and otherwise per thread.
            let is_per_thread = target.member_count(class) == 0;
            let bits = if is_per_thread { 32 } else { wave.size };
            return Some(Location { is_per_thread, ..plain(bits) });
        }
        let member = member(self.subtarget, class, Some(index))?;
        let all = self.physical(member).with_above();
        let mut part = self.physical(target.sub_reg(member, index)?);
        for spans in [&mut part.spans, &mut part.above] {
            *spans = spans.iter().flat_map(|span| positions_in(&all, *span)).collect();
        }
        // `fr32` is only the low word of an `$xmm`.
        let own_bits = class_bits * (self.convention.scale)(target, member);
        if target.sub_regs(member).next().is_none()
            && (8..part.bits()).contains(&own_bits)
            && !self.convention.copies_whole_register
        {
            part.above = cut(&part.with_above(), own_bits, u32::MAX);
            part.spans = cut(&part.spans, 0, own_bits);
        }
        Some(part)
    }

    /// The layout of a register that has no class, from bit 0.
    pub fn generic(&self, function: &Function, reg: VReg) -> Location {
        let pointer_bits =
            |space| function.isa().pointer_size_in_bits(self.subtarget, space) as u32;
        let bits = function[reg].generic_type.as_deref().and_then(|name| {
            let mut words = name.trim_matches(['<', '>']).rsplit(" x ");
            let (letter, number) = words.next()?.split_at_checked(1)?;
            let number: u32 = number.parse().ok()?;
            let element = if letter == "p" { pointer_bits(number.into()) } else { number };
            element.checked_mul(words.next().map_or(Ok(1), str::parse).ok()?)
        });
        let bits = bits.unwrap_or(self.convention.pointer_bits).clamp(1, MAX_GENERIC_BITS);
        Location { is_per_thread: self.convention.wave.is_some(), ..plain(bits) }
    }
}

fn plain(bits: u32) -> Location {
    Location { spans: smallvec::smallvec![Span { start: 0, bits }], ..Location::default() }
}

/// The registers that the convention speaks of.
fn state_of(convention: &Convention) -> Vec<PhysReg> {
    let set = convention.float_mode.iter().chain(&convention.initial).map(|entry| entry.0);
    let mut state: Vec<PhysReg> = set.chain(convention.stack_pointer).collect();
    state.extend(convention.wave.map(|wave| wave.mask));
    if let ReturnAddress::Register(reg) = convention.return_address {
        state.push(reg);
    }
    state
}

/// A member that has the part. Special registers come first, and may be laid out unlike the others.
fn member(subtarget: &Subtarget, class: RegClass, index: Option<SubIndex>) -> Option<PhysReg> {
    let target = subtarget.target;
    let has_part = |&reg: &PhysReg| index.is_none_or(|index| target.sub_reg(reg, index).is_some());
    let mut members = target.members(class).filter(has_part);
    let is_ordinary = |&reg: &PhysReg| target.reg_name(reg).contains(char::is_numeric);
    members.clone().find(is_ordinary).or_else(|| members.next())
}

/// Where the bits of `span` come in `all`, counted from its first.
fn positions_in(all: &[Span], span: Span) -> Spans {
    let (mut positions, mut offset) = (Spans::new(), 0);
    for whole in all {
        let (start, end) = (whole.start.max(span.start), whole.end().min(span.end()));
        positions.extend(
            (start < end).then(|| Span { start: offset + start - whole.start, bits: end - start }),
        );
        offset += whole.bits;
    }
    positions
}

fn distinct<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort_unstable();
    items.dedup();
    items
}
