//! Where each register lies in one long row of bits.
//!
//! Lane masks and bit offsets both mislead: `$eax` has every lane of `$rax`, and AArch64's `dsub1`
//! says offset 0. So a tuple is the list of its sub-registers, and a register that is a widening
//! of one other, as `$rax` is of `$eax`, holds that one in its own bits. So does a word its halves.

use std::cmp::Reverse;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::targets::{LaneMask, PhysReg, SubIndex, Subtarget, Target};

/// For a register that is in no class, or in a class of single bits.
const DEFAULT_BITS: u32 = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub start: u32,
    pub bits: u32,
}

/// Lowest bits first.
pub type Spans = SmallVec<[Span; 2]>;

impl Span {
    pub fn end(self) -> u32 {
        self.start + self.bits
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.start < other.end() && other.start < self.end()
    }

    pub fn contains(self, other: Self) -> bool {
        self.start <= other.start && other.end() <= self.end()
    }

    /// What is left of it outside all of `others`.
    pub fn without(self, others: &[Self]) -> Spans {
        let mut left: Spans = smallvec::smallvec![self];
        for &other in others.iter().filter(|other| self.overlaps(**other)) {
            let around = |it: &Self| {
                [(it.start, it.end().min(other.start)), (it.start.max(other.end()), it.end())]
            };
            let ends = left.iter().flat_map(around).filter(|(start, end)| start < end);
            left = ends.map(|(start, end)| Self { start, bits: end - start }).collect();
        }
        left
    }
}

/// `bits` bits from `offset` on, or as many as there are.
pub fn cut(spans: &[Span], mut offset: u32, mut bits: u32) -> Spans {
    let mut result = Spans::new();
    for span in spans {
        let taken = span.bits.saturating_sub(offset).min(bits);
        result.extend((taken > 0).then(|| Span { start: span.start + offset, bits: taken }));
        (offset, bits) = (offset.saturating_sub(span.bits), bits - taken);
    }
    result
}

/// Registers get their place when they are first asked for.
pub struct RegisterFile {
    subtarget: Arc<Subtarget>,
    scale: fn(&Target, PhysReg) -> u32,
    nesting: Arc<Nesting>,
    spans: FxHashMap<PhysReg, Spans>,
    sizes: FxHashMap<PhysReg, u32>,
    /// The registers that have bits of their own, in the order of those.
    roots: Vec<(PhysReg, Span)>,
    end: u32,
}

/// What takes a look at every register of the target.
struct Nesting {
    /// For a register that lies inside a widening, the next wider one.
    wider: FxHashMap<PhysReg, PhysReg>,
    /// PowerPC's `$cr0lt` is one bit of `$cr0`, whatever its class says.
    single_bits: Vec<PhysReg>,
    /// By register, the size of its widest class.
    class_bits: Vec<OnceLock<u32>>,
}

impl Nesting {
    fn of(subtarget: &Arc<Subtarget>) -> Arc<Self> {
        static KNOWN: Mutex<Vec<(Arc<Subtarget>, Arc<Nesting>)>> = Mutex::new(Vec::new());
        let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, nesting)) = known.iter().find(|it| it.0.has_same_registers(subtarget)) {
            return nesting.clone();
        }
        let nesting = Arc::new(Self::new(subtarget));
        known.push((subtarget.clone(), nesting.clone()));
        nesting
    }

    fn new(subtarget: &Subtarget) -> Self {
        let target = subtarget.target;
        let is_bit = |index| subtarget.index_bits(index).1 == Some(1);
        let has_bits = target.sub_indexes().any(is_bit);
        let parts =
            target.phys_regs().take_while(|_| has_bits).flat_map(|reg| target.sub_regs(reg));
        let single_bits = parts.filter(|part| is_bit(part.0)).map(|part| part.1).collect();
        let mut wider = FxHashMap::<PhysReg, PhysReg>::default();
        let real = |reg| {
            target.units(reg).filter(|&unit| !target.is_artificial_reg(target.unit_root(unit)))
        };
        for reg in target.phys_regs().filter(|&reg| real(reg).nth(2).is_none()) {
            let parts = children(subtarget, reg);
            let is_small =
                |child: &(SubIndex, _)| matches!(subtarget.index_bits(child.0).1, Some(8 | 16));
            // PowerPC's `$r3` is in `$x3`, and in SPE's `$s3`, which has a unit more. AVR's `$r9` is
            // in `$r9r8`, so `$r10r9` is a tuple.
            let is_free = |child: &(SubIndex, PhysReg)| {
                wider.get(&child.1).is_none_or(|&other| {
                    target.units(reg).len() < target.units(other).len()
                        && children(subtarget, other).len() == 1
                })
            };
            // Mips's `$w0` is the tuple `$d0_64`, and then bits of its own.
            let is_simple = |only| {
                let inner = children(subtarget, only);
                inner.len() < 2 || inner.iter().all(is_small)
            };
            let is_widening = matches!(parts[..], [(_, only)] if is_simple(only));
            if (is_widening || parts.iter().all(is_small)) && parts.iter().all(is_free) {
                wider.extend(parts.iter().map(|child| (child.1, reg)));
            }
        }
        let class_bits = vec![OnceLock::new(); target.phys_regs().count() + 1];
        Self { wider, single_bits, class_bits }
    }
}

impl RegisterFile {
    pub fn new(subtarget: Arc<Subtarget>, scale: fn(&Target, PhysReg) -> u32) -> Self {
        let (spans, sizes, roots) = Default::default();
        Self { nesting: Nesting::of(&subtarget), subtarget, scale, spans, sizes, roots, end: 0 }
    }

    /// How many bits have been given out.
    pub fn end(&self) -> u32 {
        self.end
    }

    /// New bits, which start at a multiple of 32.
    pub fn add(&mut self, bits: u32) -> Span {
        let start = self.end;
        self.end += bits.next_multiple_of(32);
        Span { start, bits }
    }

    /// The physical registers so far that are inside no other and are no tuple.
    pub fn roots(&self) -> &[(PhysReg, Span)] {
        &self.roots
    }

    pub fn root_at(&self, bit: u32) -> Option<(PhysReg, Span)> {
        let after = self.roots.partition_point(|root| root.1.start <= bit);
        self.roots[..after].last().copied().filter(|root| bit < root.1.end())
    }

    /// The next wider register around `reg`: `$rax` for `$eax`.
    pub fn wider(&self, reg: PhysReg) -> Option<PhysReg> {
        self.nesting.wider.get(&reg).copied()
    }

    /// Empty if the register has no place yet.
    pub fn known_spans(&self, reg: PhysReg) -> Spans {
        self.spans.get(&reg).cloned().unwrap_or_default()
    }

    pub fn spans(&mut self, reg: PhysReg) -> Spans {
        if let Some(spans) = self.spans.get(&reg) {
            return spans.clone();
        }
        let (children, bits) = (children(&self.subtarget, reg), self.bits(reg));
        let spans = match self.wider(reg) {
            Some(wider) => {
                let index = self.subtarget.target.index_of_sub_reg(wider, reg);
                let offset = index.and_then(|index| self.subtarget.index_bits(index).0);
                cut(&self.spans(wider), offset.unwrap_or(0), bits)
            }
            None if children.iter().any(|child| self.wider(child.1) != Some(reg)) => {
                let mut spans = Spans::new();
                for span in children.iter().flat_map(|child| self.spans(child.1)) {
                    match spans.last_mut() {
                        Some(last) if last.end() == span.start => last.bits += span.bits,
                        _ => spans.push(span),
                    }
                }
                let own = bits.saturating_sub(spans.iter().map(|span| span.bits).sum());
                spans.extend((own > 0).then(|| self.add_root(reg, own)));
                spans
            }
            None => smallvec::smallvec![self.add_root(reg, bits)],
        };
        self.spans.entry(reg).or_insert(spans).clone()
    }

    fn add_root(&mut self, reg: PhysReg, bits: u32) -> Span {
        let span = self.add(bits);
        self.roots.push((reg, span));
        span
    }

    pub fn bits(&mut self, reg: PhysReg) -> u32 {
        if let Some(&bits) = self.sizes.get(&reg) {
            return bits;
        }
        let (target, children) = (self.subtarget.target, children(&self.subtarget, reg));
        let inner: u32 = children.iter().map(|child| self.bits(child.1)).sum();
        let classes = target.classes().filter(|&class| target.class_contains(class, reg));
        let own = || classes.map(|class| self.subtarget.class_bits(class)).max().unwrap_or(0);
        let bits = match children.len() {
            2.. => inner,
            0 if self.nesting.single_bits.contains(&reg) => 1,
            _ => match self.nesting.class_bits[reg.index()].get_or_init(own)
                * (self.scale)(target, reg)
            {
                ..8 => inner.max(DEFAULT_BITS),
                own => inner.max(own),
            },
        };
        *self.sizes.entry(reg).or_insert(bits)
    }
}

/// The largest real sub-registers that do not overlap, lowest first.
fn children(subtarget: &Subtarget, reg: PhysReg) -> Vec<(SubIndex, PhysReg)> {
    let target = subtarget.target;
    // Only the names say that AArch64's `zsub0_zsub2` has a gap, and that `zsub2` is below `zsub3`.
    let numbers = |index| {
        let words = target.sub_index_name(index).split('_');
        words.filter_map(|word| word.split_once("sub")?.1.parse::<u32>().ok())
    };
    let mut children: Vec<_> = target.sub_regs(reg).collect();
    let count = children.len();
    let all = children.iter().fold(LaneMask::NONE, |all, it| all | target.index_lanes(it.0));
    children.retain(|child| !target.is_artificial_reg(child.1));
    children.sort_by_cached_key(|&(index, child)| {
        let (offset, size) = subtarget.index_bits(index);
        let depth = target.sub_regs(child).count();
        // A size with no offset is of a part with gaps. Mips's `$ac0` has both, and all the
        // lanes of `$ac0_64`, but it lacks `$lo0_64`.
        let has_gaps = (size.is_some() && offset.is_none())
            || (target.index_lanes(index) == all && depth + 1 < count)
            || numbers(index).zip(numbers(index).skip(1)).any(|(one, next)| next > one + 1);
        (has_gaps, Reverse((target.index_lanes(index).count(), size, depth)))
    });
    let mut taken = LaneMask::NONE;
    children.retain(|&(index, _)| {
        let is_free = !taken.overlaps(target.index_lanes(index));
        taken |= if is_free { target.index_lanes(index) } else { LaneMask::NONE };
        is_free
    });
    children.sort_by_key(|&(index, _)| {
        // Hexagon's `vsub_hi` has no offset, and has the lower lane.
        let is_high = target.sub_index_name(index).ends_with("_hi");
        let lane = target.index_lanes(index).0.trailing_zeros();
        (subtarget.index_bits(index).0, is_high, numbers(index).next(), lane)
    });
    children
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::targets::{Arch, Triple};

    fn files() -> impl Iterator<Item = (Arch, &'static Target, RegisterFile)> {
        // The look-up of a register's size scans all registers.
        const MOST_REGISTERS: usize = 1200;
        Arch::ALL.into_iter().filter_map(|arch| {
            let target = Target::get(arch).filter(|it| it.phys_regs().count() <= MOST_REGISTERS)?;
            let triple = Triple::parse_any(arch.offered_triples()[0].1);
            Some((
                arch,
                target,
                RegisterFile::new(Subtarget::new(target, triple, "", &[]).into(), |_, _| 1),
            ))
        })
    }

    #[test]
    fn an_index_names_the_same_bits_in_each_member_of_a_class() {
        let mut misfits = Vec::new();
        for (arch, target, mut file) in files() {
            for class in target.classes().filter(|&it| target.is_allocatable_class(it)) {
                let mut offsets = FxHashMap::default();
                for reg in target.members(class) {
                    let whole = file.spans(reg);
                    for (index, part) in
                        target.sub_regs(reg).filter(|it| !target.is_artificial_reg(it.1))
                    {
                        let first = Span { start: file.spans(part)[0].start, bits: 1 };
                        let holder = whole.iter().position(|it| it.contains(first)).unwrap();
                        let below: u32 = whole[..holder].iter().map(|it| it.bits).sum();
                        let offset = below + first.start - whole[holder].start;
                        if *offsets.entry(index).or_insert(offset) != offset {
                            misfits.push((
                                arch,
                                target.reg_name(reg),
                                target.sub_index_name(index),
                            ));
                        }
                    }
                }
            }
        }
        assert_eq!(misfits, []);
    }

    #[test]
    fn a_register_has_the_bits_of_its_sub_registers() {
        let mut apart = Vec::new();
        for (arch, target, mut file) in files() {
            for reg in target.phys_regs().filter(|&reg| !target.is_artificial_reg(reg)) {
                let spans = file.spans(reg);
                for (_, part) in target.sub_regs(reg).filter(|it| !target.is_artificial_reg(it.1)) {
                    if file.spans(part).iter().any(|it| !it.without(&spans).is_empty()) {
                        apart.push((arch, target.reg_name(reg), target.reg_name(part)));
                    }
                }
            }
        }
        assert_eq!(apart, []);
    }
}
