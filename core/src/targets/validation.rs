//! Checks that a table file which nobody vouches for can be read like the built-in ones: every
//! column has its length, every number names an entry, and no register lies inside itself.

use std::ops::Range;

use super::Opcode;
use super::blob::{Blob, Column, Lists, Loaded, damaged};

/// An operand's description has eleven bits for its class.
const MAX_CLASSES: usize = 2046;
const MAX_INDEXES: usize = 2048;
const MAX_REGISTER_BITS: usize = 1 << 16;
/// For lists that nothing else limits, such as an opcode's operands or a register's units.
const MAX_ITEMS: usize = 1024;
/// For features, CPUs, masks, profiles and the like.
const MAX_ENTRIES: usize = 4096;
/// `NoRegister` and the two opcodes of our own leave this many of each.
const MAX_NUMBERED: usize = u16::MAX as usize - 2;

pub fn validate(blob: &Blob) -> Loaded<()> {
    let names = |column, counts| names(blob, column, counts).map(|names| names.len());
    let tables = Tables {
        blob,
        registers: names("register.name", 2..MAX_NUMBERED)?,
        indexes: names("index.name", 1..MAX_INDEXES)?,
        classes: names("class.name", 1..MAX_CLASSES)?,
        pressure_sets: names("pressure_set.name", 0..MAX_ENTRIES)?,
        opcodes: names("opcode.name", 1..MAX_NUMBERED)?,
    };
    tables.check_registers()?;
    tables.check_indexes()?;
    tables.check_classes()?;
    tables.check_opcodes()?;
    tables.check_features()?;
    tables.check_profiles()
}

/// With the number of entries of each kind.
struct Tables<'a> {
    blob: &'a Blob,
    registers: usize,
    indexes: usize,
    classes: usize,
    pressure_sets: usize,
    opcodes: usize,
}

impl Tables<'_> {
    fn check_registers(&self) -> Loaded<()> {
        let (blob, count) = (self.blob, self.registers);
        let (roots, first_units) = (blob.sums("unit.root"), blob.sums("register.first_unit"));
        let is_register = |reg: &u16| (1..count).contains(&usize::from(*reg));
        require("unit.root", roots.len() < MAX_NUMBERED && roots.iter().all(is_register))?;
        require("register.first_unit", first_units.len() == count)?;
        let by_name = blob.sums("register.by_name");
        require(
            "register.by_name",
            by_name.len() == count && by_name.iter().all(|it| *it == 0 || is_register(it)),
        )?;
        self.values("register.flags", count, 8)?;
        self.values("unit.weight", roots.len(), MAX_ITEMS)?;
        self.shared("unit.pressure_sets", roots.len(), |row| is_list(row, 0..self.pressure_sets))?;

        let masks = blob.column("unit_lanes").len();
        self.shared("register.units", count, |row| is_map(row, 0..MAX_NUMBERED, masks))?;
        let is_sub_registers = |row| is_map(row, 1..self.indexes, 1 << 16);
        self.shared("register.sub_registers", count, is_sub_registers)?;
        let (units, parts) =
            (blob.shared("register.units")?, blob.shared("register.sub_registers")?);
        let units_of = |reg: usize| {
            let first = usize::from(first_units[reg]);
            units.get(reg).records().map(move |[distance, _]| first + distance as usize)
        };
        for reg in 1..count {
            let is_sound = units_of(reg).next() == Some(first_units[reg].into())
                && units_of(reg).all(|unit| unit < roots.len());
            require("register.units", is_sound)?;
            let own: Vec<usize> = units_of(reg).collect();
            let is_inside = |[_, distance]: [u64; 2]| {
                let part = (reg as u16).wrapping_add(distance as u16);
                is_register(&part)
                    && parts.get(part.into()).len() < parts.get(reg).len()
                    && own.binary_search(&first_units[usize::from(part)].into()).is_ok()
            };
            require("register.sub_registers", parts.get(reg).records().all(is_inside))?;
        }
        let has_unit = |(unit, root): (usize, &u16)| units_of((*root).into()).any(|it| it == unit);
        require("unit.root", roots.iter().enumerate().all(has_unit))?;

        let masks = names(blob, "mask.name", 0..MAX_ENTRIES)?.len();
        self.shared("mask.preserved", masks, |row| is_set(row, 1..count))?;
        names(blob, "bank.name", 0..MAX_ENTRIES).map(drop)
    }

    fn check_indexes(&self) -> Loaded<()> {
        let count = self.indexes;
        let lanes = self.blob.column("index.lanes");
        require(
            "index.lanes",
            lanes.len() == count && lanes.get(0) == u64::MAX && lanes.iter().all(|it| it != 0),
        )?;
        for column in ["index.lanes_outward", "index.lanes_inward"] {
            let is_rotations =
                |row: Column| row.len() <= 128 && row.records().all(|[_, by]| by < 64);
            require(column, self.lists(column, is_rotations)? == count)?;
        }
        self.shared("index.composed", count, |row| is_array(row, count, count))
    }

    fn check_classes(&self) -> Loaded<()> {
        let (blob, count) = (self.blob, self.classes);
        names(blob, "class.display_name", count..count + 1)?;
        let lanes = blob.column("class.lanes");
        require("class.lanes", lanes.len() == count && lanes.iter().all(|it| it != 0))?;
        self.values("class.flags", count, 8)?;
        self.values("class.priority", count, 256)?;
        self.values("class.weight", count, MAX_ITEMS)?;
        self.values("class.count", count, self.registers)?;
        self.values("class.first_member", count, self.registers)?;
        self.shared("class.pressure_sets", count, |row| is_list(row, 0..self.pressure_sets))?;
        self.shared("class.members", count, |row| is_set(row, 0..self.registers))?;
        self.shared("class.sub_classes", count, |row| is_set(row, 0..count))?;
        self.shared("class.with_index", count, |row| is_array(row, self.indexes, count + 2))?;
        let sets = self.lists("class_set", |row| is_set(row, 0..count))?;
        self.shared("class.index_holders", count, |row| is_array(row, self.indexes, sets))?;

        let (members, sub_classes) =
            (blob.shared("class.members")?, blob.shared("class.sub_classes")?);
        let (firsts, counts) = (blob.column("class.first_member"), blob.column("class.count"));
        for class in 0..count {
            let mut members = members.get(class).bits().iter().map(|it| firsts.index(class) + it);
            require("class.count", members.clone().count() == counts.index(class))?;
            require("class.members", members.all(|reg| (1..self.registers).contains(&reg)))?;
            require("class.sub_classes", sub_classes.get(class).bits().contains(class))?;
        }
        Ok(())
    }

    fn check_opcodes(&self) -> Loaded<()> {
        let (blob, count) = (self.blob, self.opcodes);
        self.values("opcode.shared_count", 1, count + 1)?;
        let (opcodes, shared) =
            (blob.lists("opcode.name")?, blob.column("opcode.shared_count").index(0));
        let is_in_place = |&(opcode, name): &(Opcode, &str)| {
            opcode.index() < shared && [name, ""].contains(&opcodes.text(opcode.index()))
        };
        let is_sorted = (shared..count).map(|row| opcodes.bytes(row)).is_sorted();
        require("opcode.name", is_sorted && Opcode::SHARED.iter().all(is_in_place))?;
        require("opcode.call_frame", is_list(blob.column("opcode.call_frame"), 0..count))?;
        let is_opposite = |[opcode, _, _, other, _]: [u64; 5]| opcode.max(other) < count as u64;
        require("opcode.opposites", blob.column("opcode.opposites").records().all(is_opposite))?;
        for column in ["opcode.unfolded", "opcode.three_address"] {
            require(column, [0, count].contains(&blob.column(column).len()))?;
        }

        let flags = blob.column("opcode_flags").len() / 2;
        let is_operand = |row: Column, packed: u64| {
            let (class, tie) = (packed as usize & 0x7ff, (packed >> 16) as u8);
            (class <= self.classes || packed >> 11 & 1 == 1) && usize::from(tie) <= row.len()
        };
        let is_operands =
            |row: Column| row.len() < MAX_ITEMS && row.iter().all(|it| is_operand(row, it));
        let operand_lists = self.lists("opcode_operands", is_operands)?;
        let register_lists =
            self.lists("opcode_registers", |row| is_list(row, 1..self.registers))?;
        let commutation_lists = self.lists("opcode_commutations", |row| is_list(row, 0..count))?;
        let operand_names = names(blob, "operand_name", 1..MAX_ENTRIES)?.len();
        let name_lists =
            self.lists("opcode_operand_names", |row| is_list(row, 0..operand_names))?;
        let limits = [
            flags,
            MAX_ITEMS,
            operand_lists,
            register_lists,
            register_lists,
            commutation_lists,
            name_lists,
        ];
        let (operands, commutations) =
            (blob.lists("opcode_operands")?, blob.lists("opcode_commutations")?);
        self.shared("opcode.description", count, |row| {
            if row.len() != limits.len()
                || row.iter().zip(limits).any(|(it, limit)| it >= limit as u64)
            {
                return false;
            }
            let described = operands.get(row.index(2)).len() as u64;
            let is_pair = |[a, b, _, c, d]: [u64; 5]| a < b && b.max(c).max(d) < described;
            row.get(1) <= described && commutations.get(row.index(5)).records().all(is_pair)
        })
    }

    fn check_features(&self) -> Loaded<()> {
        let is_features = |row| is_set(row, 0..MAX_ENTRIES);
        let count = names(self.blob, "feature.name", 0..MAX_ENTRIES)?.len();
        self.values("feature.bit", count, MAX_ENTRIES)?;
        self.values("feature.is_probed", count, 2)?;
        self.values("feature.needs_profile", count, 2)?;
        self.shared("feature.implies", count, is_features)?;
        self.shared("feature.reserves", count, |row| row.iter().all(|it| self.is_register(it)))?;
        names(self.blob, "feature_defaults", 0..MAX_ITEMS)?;
        let cpus = names(self.blob, "cpu.name", 0..MAX_ENTRIES)?.len();
        self.shared("cpu.features", cpus, is_features)
    }

    fn check_profiles(&self) -> Loaded<()> {
        let Self { blob, registers, indexes, classes, .. } = *self;
        let is_features = |row| is_set(row, 0..MAX_ENTRIES);
        let triples = names(blob, "triple.name", 1..MAX_ITEMS)?.len();
        names(blob, "triple.data_layout", triples..triples + 1)?;
        self.shared("triple.default_features", triples, is_features)?;
        self.shared("triple.forced_features", triples, is_features)?;

        let count = blob.column("profile.triple").len().clamp(1, MAX_ENTRIES);
        self.values("profile.triple", count, triples)?;
        self.values("profile.flags", count, 4)?;
        self.values("profile.jump", count, self.opcodes)?;
        self.values("profile.stack_pointer", count, registers)?;
        self.values("profile.return_address", count, registers)?;
        self.values("profile.local_area", count, 1 << 16)?;
        self.shared("profile.features", count, is_features)?;
        for column in ["profile.reserved", "profile.reserved_with_frame_pointer"] {
            self.shared(column, count, |row| is_set(row, 0..registers))?;
        }
        self.shared("profile.callee_saved", count, |row| is_list(row, 1..registers))?;
        self.shared("profile.index_bits", count, |row| is_array(row, 2 * indexes, 1 << 16))?;
        self.shared("profile.index_stand_ins", count, |row| is_list(row, 1..indexes))?;
        self.shared("profile.pressure_limits", count, |row| {
            is_array(row, self.pressure_sets, 1 << 24)
        })?;
        self.shared("profile.classes_by_mode", count, |row| is_list(row, 0..classes + 1))?;
        self.shared("profile.widest_legal_classes", count, |row| {
            is_array(row, classes, classes + 1)
        })?;
        self.shared("profile.class_sizes", count, |row| {
            let is_aligned =
                |[_, bytes, alignment]: [u64; 3]| bytes == 0 || alignment.is_power_of_two();
            is_array(row, 3 * classes, MAX_REGISTER_BITS + 1) && row.records().all(is_aligned)
        })?;
        let orders = self.lists("allocation_order", |row| self.is_allocation_order(row))?;
        self.shared("profile.allocation_orders", count, |row| is_array(row, classes, orders))?;
        let templates = self.lists("spill_template", |row| self.is_spill_template(row))?;
        self.shared("profile.spills", count, |row| is_array(row, 2 * classes, templates))
    }

    fn is_register(&self, number: u64) -> bool {
        (1..self.registers as u64).contains(&number)
    }

    fn is_allocation_order(&self, runs: Column) -> bool {
        let is_run = |[first, step, count]: [u64; 3]| {
            let last = first as i64 + i64::from(step as i16) * (count as i64 - 1);
            self.is_register(first) && self.is_register(last as u64)
        };
        runs.iter().all(|it| it < 1 << 16)
            && runs.records().map(|[_, _, count]| count).sum::<u64>() < self.registers as u64
            && runs.records().all(is_run)
    }

    fn is_spill_template(&self, row: Column) -> bool {
        let is_operand = |[kind, value]: [u64; 2]| match kind & 7 {
            0 => value < self.indexes as u64,
            1 | 2 => true,
            _ => value < self.registers as u64,
        };
        let mut pairs = row.records();
        row.len() < MAX_ITEMS
            && pairs.next().is_none_or(|[opcode, _]| opcode < self.opcodes as u64)
            && pairs.all(is_operand)
    }

    fn values(&self, column: &str, count: usize, limit: usize) -> Loaded<()> {
        require(column, is_array(self.blob.column(column), count, limit))
    }

    /// Returns how many there are.
    fn lists(&self, column: &str, is_valid: impl Fn(Column) -> bool) -> Loaded<usize> {
        let lists = self.blob.lists(column)?;
        require(column, (0..lists.len()).all(|number| is_valid(lists.get(number))))?;
        Ok(lists.len())
    }

    fn shared(&self, column: &str, count: usize, is_valid: impl Fn(Column) -> bool) -> Loaded<()> {
        self.values(column, count, self.lists(&format!("{column}.rows"), is_valid)?)
    }
}

fn require(column: &str, holds: bool) -> Loaded<()> {
    if holds { Ok(()) } else { Err(damaged(column)) }
}

/// Names get printed, so they hold nothing that a terminal or a reader of MIR would act on.
fn names(blob: &Blob, column: &str, counts: Range<usize>) -> Loaded<Lists> {
    let lists = blob.lists(column)?;
    let is_allowed = |byte: &u8| byte.is_ascii_alphanumeric() || b"_.:+-".contains(byte);
    let is_name = |name: &[u8]| name.len() < MAX_ITEMS && name.iter().all(is_allowed);
    require(
        column,
        counts.contains(&lists.len()) && (0..lists.len()).all(|it| is_name(lists.bytes(it))),
    )?;
    Ok(lists)
}

fn is_array(row: Column, count: usize, limit: usize) -> bool {
    row.len() == count && row.iter().all(|it| it < limit as u64)
}

fn is_list(row: Column, range: Range<usize>) -> bool {
    row.len() < MAX_ITEMS
        && row.iter().all(|it| (range.start as u64..range.end as u64).contains(&it))
}

fn is_set(row: Column, range: Range<usize>) -> bool {
    row.bits().0.len() <= range.end.div_ceil(8) && row.bits().iter().all(|bit| range.contains(&bit))
}

/// Pairs of a key and a value, with rising keys.
fn is_map(row: Column, keys: Range<usize>, limit: usize) -> bool {
    let is_pair = |[key, value]: [u64; 2]| {
        (keys.start as u64..keys.end as u64).contains(&key) && value < limit as u64
    };
    row.len() < 2 * MAX_INDEXES
        && row.len().is_multiple_of(2)
        && row.records().all(is_pair)
        && row.records().is_sorted_by(|[a, _], [b, _]| a < b)
}
