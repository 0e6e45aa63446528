//! Physical registers, their units, and register masks.

use fixedbitset::FixedBitSet;

use super::blob::{Blob, Column, Lists, Loaded, SharedLists, search};
use super::{LaneMask, SubIndex, Target};

/// A register of the machine, such as `$eax` or `$vgpr0_vgpr1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PhysReg(pub(super) u16);

/// A piece of the register file. Two registers overlap exactly when they share a unit:
/// `$ax` has the units of `$al` and `$ah`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RegUnit(pub u16);

/// One of the target's register masks, such as `csr_64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NamedMask(u16);

impl PhysReg {
    pub fn index(self) -> usize {
        self.0.into()
    }
}

impl RegUnit {
    pub fn index(self) -> usize {
        self.0.into()
    }
}

/// A set of physical registers. It does not follow aliases.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct RegSet(FixedBitSet);

impl RegSet {
    pub(super) fn from_column(column: Column) -> Self {
        let bytes = column.bits().0;
        let word =
            |chunk: &[u8]| chunk.iter().rfold(0, |word, &byte| word << 8 | usize::from(byte));
        let words = bytes.chunks(size_of::<usize>()).map(word);
        Self(FixedBitSet::with_capacity_and_blocks(bytes.len() * 8, words))
    }

    #[inline]
    pub fn contains(&self, reg: PhysReg) -> bool {
        self.0.contains(reg.index())
    }

    pub fn insert(&mut self, reg: PhysReg) {
        self.0.grow_and_insert(reg.index());
    }

    pub fn iter(&self) -> impl Iterator<Item = PhysReg> {
        self.0.ones().map(|number| PhysReg(number as u16))
    }
}

impl Extend<PhysReg> for RegSet {
    fn extend<I: IntoIterator<Item = PhysReg>>(&mut self, registers: I) {
        self.0.extend(registers.into_iter().map(PhysReg::index));
    }
}

impl FromIterator<PhysReg> for RegSet {
    fn from_iter<I: IntoIterator<Item = PhysReg>>(registers: I) -> Self {
        Self(registers.into_iter().map(PhysReg::index).collect())
    }
}

pub(super) struct RegisterTables {
    names: Lists,
    by_name: Vec<u16>,
    flags: Column,
    sub_registers: SharedLists,
    first_units: Vec<u16>,
    unit_rows: Column,
    /// Each unit's distance from the register's first, and its lanes. Passes ask for these so
    /// often that they are decoded once.
    units: &'static [Vec<(u16, LaneMask)>],
    unit_roots: Vec<u16>,
    unit_weights: Column,
    unit_pressure_sets: SharedLists,
    pressure_set_names: Lists,
    mask_names: Lists,
    mask_preserved: SharedLists,
    bank_names: Lists,
}

impl RegisterTables {
    pub fn load(blob: &Blob) -> Loaded<Self> {
        let (unit_rows, rows) = blob.shared("register.units")?.into_parts();
        let lanes = blob.column("unit_lanes");
        let unit =
            |[distance, mask]: [u64; 2]| (distance as u16, LaneMask(lanes.get(mask as usize)));
        let units: Vec<_> =
            (0..rows.len()).map(|row| rows.get(row).records().map(unit).collect()).collect();
        Ok(Self {
            names: blob.lists("register.name")?,
            by_name: blob.sums("register.by_name"),
            flags: blob.column("register.flags"),
            sub_registers: blob.shared("register.sub_registers")?,
            first_units: blob.sums("register.first_unit"),
            unit_rows,
            units: units.leak(),
            unit_roots: blob.sums("unit.root"),
            unit_weights: blob.column("unit.weight"),
            unit_pressure_sets: blob.shared("unit.pressure_sets")?,
            pressure_set_names: blob.lists("pressure_set.name")?,
            mask_names: blob.lists("mask.name")?,
            mask_preserved: blob.shared("mask.preserved")?,
            bank_names: blob.lists("bank.name")?,
        })
    }
}

impl Target {
    pub fn phys_regs(&self) -> impl Iterator<Item = PhysReg> + use<> {
        (1..self.registers.names.len() as u16).map(PhysReg)
    }

    /// Takes the name as MIR spells it, in lower case and without the `$`.
    pub fn reg_named(&self, name: &str) -> Option<PhysReg> {
        let RegisterTables { names, by_name, .. } = &self.registers;
        let found =
            search(0..by_name.len(), |at| names.bytes(by_name[at].into()).cmp(name.as_bytes()));
        Some(PhysReg(by_name[found?])).filter(|reg| reg.0 != 0)
    }

    pub fn reg_name(&self, reg: PhysReg) -> &'static str {
        self.registers.names.text(reg.index())
    }

    /// Whether every read gives the same value, as for a zero register.
    pub fn is_constant_reg(&self, reg: PhysReg) -> bool {
        self.registers.flags.get(reg.index()) & 1 != 0
    }

    /// Whether the register exists only to give a lane a unit, as x86's `$hax` does.
    pub fn is_artificial_reg(&self, reg: PhysReg) -> bool {
        self.registers.flags.get(reg.index()) & 2 != 0
    }

    pub fn is_in_allocatable_class(&self, reg: PhysReg) -> bool {
        self.registers.flags.get(reg.index()) & 4 != 0
    }

    /// Every proper sub-register, in the order of the indexes.
    pub fn sub_regs(
        &self,
        reg: PhysReg,
    ) -> impl Iterator<Item = (SubIndex, PhysReg)> + Clone + use<> {
        self.registers.sub_registers.get(reg.index()).records().map(move |[index, distance]| {
            (SubIndex(index as u16), PhysReg(reg.0.wrapping_add(distance as u16)))
        })
    }

    pub fn sub_reg(&self, reg: PhysReg, index: SubIndex) -> Option<PhysReg> {
        if index.is_whole() {
            return Some(reg);
        }
        let row = self.registers.sub_registers.get(reg.index());
        let found = search(0..row.len() / 2, |at| row.index(2 * at).cmp(&index.index()))?;
        Some(PhysReg(reg.0.wrapping_add(row.get(2 * found + 1) as u16)))
    }

    /// Where `part` lies in `whole`, if it does. A register is the whole of itself.
    pub fn index_of_sub_reg(&self, whole: PhysReg, part: PhysReg) -> Option<SubIndex> {
        if whole == part {
            return Some(SubIndex::WHOLE);
        }
        self.sub_regs(whole).find(|&(_, sub)| sub == part).map(|(index, _)| index)
    }

    pub fn reg_contains(&self, whole: PhysReg, part: PhysReg) -> bool {
        self.regs_overlap(whole, part) && self.index_of_sub_reg(whole, part).is_some()
    }

    pub fn regs_overlap(&self, a: PhysReg, b: PhysReg) -> bool {
        let first_unit = |reg: PhysReg| RegUnit(self.registers.first_units[reg.index()]);
        let (lower, higher) = if first_unit(a) <= first_unit(b) { (a, b) } else { (b, a) };
        let mut in_reach = self.units(lower).rev().take_while(|&unit| unit >= first_unit(higher));
        let mut others = self.units(higher).rev().peekable();
        a == b
            || in_reach.any(|unit| {
                while others.next_if(|other| *other > unit).is_some() {}
                others.peek() == Some(&unit)
            })
    }

    /// Every register that shares a unit with `reg`, itself included. It scans all registers.
    pub fn aliases(&self, reg: PhysReg) -> impl Iterator<Item = PhysReg> {
        let last = self.units(reg).last().map_or(0, |unit| unit.0);
        self.phys_regs().filter(move |&other| {
            self.registers.first_units[other.index()] <= last && self.regs_overlap(reg, other)
        })
    }

    pub fn unit_count(&self) -> usize {
        self.registers.unit_roots.len()
    }

    /// The register's units, in rising order.
    #[inline]
    pub fn units(
        &self,
        reg: PhysReg,
    ) -> impl ExactSizeIterator<Item = RegUnit> + DoubleEndedIterator + Clone + use<> {
        self.units_with_lanes(reg).map(|(unit, _)| unit)
    }

    #[inline]
    pub fn units_with_lanes(
        &self,
        reg: PhysReg,
    ) -> impl ExactSizeIterator<Item = (RegUnit, LaneMask)> + DoubleEndedIterator + Clone + use<>
    {
        let RegisterTables { first_units, unit_rows, units, .. } = &self.registers;
        let (first, rows): (u16, &'static [_]) = (first_units[reg.index()], units);
        let row = &rows[unit_rows.index(reg.index())];
        row.iter().map(move |&(distance, lanes)| (RegUnit(first + distance), lanes))
    }

    /// The smallest register that has the unit. It lends the unit its name.
    pub fn unit_root(&self, unit: RegUnit) -> PhysReg {
        PhysReg(self.registers.unit_roots[unit.index()])
    }

    pub fn unit_weight(&self, unit: RegUnit) -> u32 {
        self.registers.unit_weights.get(unit.index()) as u32
    }

    pub fn unit_pressure_sets(&self, unit: RegUnit) -> impl Iterator<Item = usize> + use<> {
        self.registers.unit_pressure_sets.get(unit.index()).iter().map(|set| set as usize)
    }

    pub fn pressure_set_names(&self) -> impl Iterator<Item = &'static str> {
        self.registers.pressure_set_names.texts()
    }

    pub fn mask_names(&self) -> impl Iterator<Item = &'static str> {
        self.registers.mask_names.texts()
    }

    pub fn mask_named(&self, name: &str) -> Option<NamedMask> {
        self.registers.mask_names.position(name).map(|number| NamedMask(number as u16))
    }

    pub fn mask_name(&self, mask: NamedMask) -> &'static str {
        self.registers.mask_names.text(mask.0.into())
    }

    pub fn mask_preserves(&self, mask: NamedMask, reg: PhysReg) -> bool {
        self.registers.mask_preserved.get(mask.0.into()).bits().contains(reg.index())
    }

    /// How many registers the mask preserves.
    pub fn mask_size(&self, mask: NamedMask) -> usize {
        let bytes = self.registers.mask_preserved.get(mask.0.into()).bits().0;
        bytes.iter().map(|byte| byte.count_ones() as usize).sum()
    }

    /// The names of GlobalISel's register banks.
    pub fn bank_names(&self) -> impl Iterator<Item = &'static str> {
        self.registers.bank_names.texts()
    }
}
