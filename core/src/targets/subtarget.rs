//! What a triple, a CPU and features decide.
//!
//! The extractor asks LLVM about many combinations and stores a *profile* for each. A subtarget
//! works out its own features, and takes its register facts from the profile whose features are closest.

use std::cmp::Reverse;
use std::sync::{Mutex, OnceLock};

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::blob::{Bits, Blob, Column, Lists, Loaded, SharedLists};
use super::joining::KnownJoins;
use super::lane_layout::Narrowings;
use super::{DataLayout, Opcode, OperandInfo, PhysReg, RegClass, RegSet, SubIndex, Target, Triple};

pub struct Subtarget {
    pub target: &'static Target,
    pub triple: Triple,
    /// Empty for the triple's default.
    pub cpu: String,
    /// As `-target-abi` names it. Absent for the default of the triple and the features.
    pub abi: Option<String>,
    /// Whether live intervals have subranges. The target decides, unless a flag overrides it.
    pub tracks_lanes: bool,
    /// Nothing named a triple, and this one was told from the names in the text.
    pub is_guessed: bool,
    pub data_layout: DataLayout,
    features: FixedBitSet,
    profile: usize,
    /// By those features that do nothing else to registers, as `+reserve-x20`.
    reserved_by_features: Vec<PhysReg>,
    pub(super) known_joins: Mutex<KnownJoins>,
    /// By class.
    pub(super) narrowings: Vec<OnceLock<Narrowings>>,
}

/// The one instruction that spills or reloads a register of some class.
#[derive(Clone)]
pub struct SpillTemplate {
    pub opcode: Opcode,
    /// LLVM's number for the kind of stack that the slot is on; 0 is the ordinary one.
    pub stack_id: u8,
    pub operands: Vec<SpillOperand>,
}

#[derive(Clone, Copy)]
pub enum SpillOperand {
    Value { sub: SubIndex, is_def: bool, is_implicit: bool },
    Slot,
    Immediate(i64),
    Physical { reg: Option<PhysReg>, is_def: bool, is_implicit: bool },
}

impl Subtarget {
    /// `features` are as in `-mattr`. CPUs and features that the target lacks are ignored, as llc does.
    pub fn new(target: &'static Target, triple: Triple, cpu: &str, features: &[String]) -> Self {
        let tables = &target.subtargets;
        let likeness = |&number: &usize| {
            (triple.likeness(&Triple::parse_any(tables.triples.text(number))), Reverse(number))
        };
        let known_triple = (0..tables.triples.len()).max_by_key(likeness).unwrap_or(0);
        let features = resolve_features(target, known_triple, cpu, features);
        let profile = tables.closest_profile(known_triple, &features);
        let enabled = (0..tables.feature_bits.len())
            .filter(|&at| features.contains(tables.feature_bits.index(at)));
        let reserved = enabled.flat_map(|at| tables.feature_reserves.get(at).iter());
        let reserved_by_features = reserved.map(|reg| PhysReg(reg as u16)).collect();
        let tracks_lanes = tables.flags.get(profile) & 1 != 0;
        Self {
            target,
            data_layout: DataLayout::new(tables.data_layouts.text(known_triple), &triple),
            triple,
            cpu: cpu.into(),
            abi: None,
            tracks_lanes,
            features,
            profile,
            reserved_by_features,
            is_guessed: false,
            known_joins: Mutex::default(),
            narrowings: target.classes().map(|_| OnceLock::new()).collect(),
        }
    }

    /// Whether the two have registers of the same sizes, nested alike.
    pub fn has_same_registers(&self, other: &Self) -> bool {
        (self.target, self.profile) == (other.target, other.profile)
    }

    pub fn has_feature(&self, name: &str) -> bool {
        self.tables().feature_bit(name).is_some_and(|bit| self.features.contains(bit))
    }

    /// Whether the coalescer takes copies across blocks before those within a block.
    pub fn joins_global_copies_first(&self) -> bool {
        self.tables().flags.get(self.profile) & 2 != 0
    }

    /// What every function reserves. `isa` adds what depends on the function.
    pub fn reserved(&self, has_frame_pointer: bool) -> RegSet {
        let tables = self.tables();
        let sets =
            if has_frame_pointer { &tables.reserved_with_frame_pointer } else { &tables.reserved };
        let mut reserved = RegSet::from_column(sets.get(self.profile));
        reserved.extend(self.reserved_by_features.iter().copied());
        reserved
    }

    /// Those that a feature such as `+reserve-x20` sets aside.
    pub fn reserved_by_features(&self) -> &[PhysReg] {
        &self.reserved_by_features
    }

    /// Whether the feature changes registers in LLVM, in a way that the profile does not show.
    pub fn ignores_feature(&self, name: &str) -> bool {
        let tables = self.tables();
        let Some(feature) = tables.feature_named(name) else { return false };
        let bit = tables.feature_bits.index(feature);
        let is_in_profile = tables.profile_features.get(self.profile).bits().contains(bit);
        is_in_profile != self.features.contains(bit)
            && (tables.feature_needs_profile.get(feature) != 0
                || (is_in_profile && tables.feature_reserves.get(feature).len() > 0))
    }

    /// What `insertUnconditionalBranch` inserts, if that takes a block and nothing else.
    pub fn jump_opcode(&self) -> Option<Opcode> {
        let row = self.tables().jumps.index(self.profile);
        (row != 0).then(|| self.target.opcodes.opcode(row))
    }

    pub fn stack_pointer(&self) -> Option<PhysReg> {
        Some(PhysReg(self.tables().stack_pointers.get(self.profile) as u16)).filter(|it| it.0 != 0)
    }

    /// LLVM's `getRARegister`. Where a call pushes the return address, this is the program counter.
    pub fn return_address(&self) -> Option<PhysReg> {
        Some(PhysReg(self.tables().return_addresses.get(self.profile) as u16))
            .filter(|it| it.0 != 0)
    }

    /// LLVM's `getOffsetOfLocalArea`. A dump counts stack objects' offsets from there, and a file from 0.
    pub fn offset_of_local_area(&self) -> i64 {
        (self.tables().local_areas.get(self.profile) as i16).into()
    }

    pub fn pointer_bits(&self, address_space: u64) -> u32 {
        let bytes = self.data_layout.pointer(address_space).map_or(8, |(size, _)| size);
        8 * bytes.clamp(1, 32) as u32
    }

    /// Under the C calling convention.
    pub fn callee_saved(&self) -> impl Iterator<Item = PhysReg> + use<> {
        self.tables().callee_saved.get(self.profile).iter().map(|reg| PhysReg(reg as u16))
    }

    pub fn pressure_limit(&self, set: usize) -> u32 {
        self.tables().pressure_limits.get(self.profile).get(set) as u32
    }

    pub fn operand_class(&self, operand: OperandInfo) -> Option<RegClass> {
        let class = RegClass::from_optional((operand.0 & 0x7ff).into())?;
        if operand.0 >> 11 & 1 == 0 {
            return Some(class);
        }
        RegClass::from_optional(
            self.tables().classes_by_mode.get(self.profile).try_get(class.index())?,
        )
    }

    /// For a scalable class, the least size.
    pub fn class_bits(&self, class: RegClass) -> u32 {
        self.tables().class_sizes.get(self.profile).get(3 * class.index()) as u32
    }

    /// The size and alignment of a spill slot, in bytes.
    pub fn spill_layout(&self, class: RegClass) -> (u64, u64) {
        let sizes = self.tables().class_sizes.get(self.profile);
        (sizes.get(3 * class.index() + 1), sizes.get(3 * class.index() + 2))
    }

    /// The offset and size in bits that LLVM states for an index. They can be missing, and an
    /// offset can mislead: AArch64's `dsub1` says 0.
    pub fn index_bits(&self, index: SubIndex) -> (Option<u32>, Option<u32>) {
        let bits = self.tables().index_bits.get(self.profile);
        let field = |at: usize| {
            Some(bits.get(2 * index.index() + at) as u32).filter(|bits| *bits != 0xffff)
        };
        (field(0), field(1))
    }

    /// The index that a class must have for `index` to be usable. Outside 64-bit mode, only the
    /// X86 registers that have a high byte have a low one.
    pub(super) fn required_index(&self, index: SubIndex) -> SubIndex {
        let mut pairs = self.tables().index_stand_ins.get(self.profile).records();
        pairs
            .find(|[from, _]| *from == u64::from(index.0))
            .map_or(index, |[_, to]| SubIndex(to as u16))
    }

    /// The class in LLVM's order of preference, reserved registers included.
    pub fn allocation_order(&self, class: RegClass) -> impl Iterator<Item = PhysReg> + use<> {
        let tables = self.tables();
        let runs =
            tables.orders.get(tables.allocation_orders.get(self.profile).index(class.index()));
        runs.records().flat_map(|[first, step, count]| {
            (0..count).map(move |at| PhysReg((first + step * at) as u16))
        })
    }

    /// The largest class that a register of `class` may grow to once its constraints are gone.
    pub fn widest_legal_class(&self, class: RegClass) -> RegClass {
        let widest = self.tables().widest_legal_classes.get(self.profile);
        RegClass::from_optional(widest.get(class.index())).unwrap_or(class)
    }

    pub fn spill_template(&self, class: RegClass) -> Option<SpillTemplate> {
        self.template(2 * class.index())
    }

    pub fn reload_template(&self, class: RegClass) -> Option<SpillTemplate> {
        self.template(2 * class.index() + 1)
    }

    fn template(&self, entry: usize) -> Option<SpillTemplate> {
        let tables = self.tables();
        let mut pairs =
            tables.spill_templates.get(tables.spills.get(self.profile).index(entry)).records();
        let [opcode, stack_id] = pairs.next()?;
        let operand = |[kind, value]: [u64; 2]| {
            let (is_def, is_implicit) = (kind & 8 != 0, kind & 16 != 0);
            match kind & 7 {
                0 => SpillOperand::Value { sub: SubIndex(value as u16), is_def, is_implicit },
                1 => SpillOperand::Slot,
                2 => SpillOperand::Immediate(value as i64),
                _ => SpillOperand::Physical {
                    reg: (value != 0).then_some(PhysReg(value as u16)),
                    is_def,
                    is_implicit,
                },
            }
        };
        Some(SpillTemplate {
            opcode: self.target.opcodes.opcode(opcode as usize),
            stack_id: stack_id as u8,
            operands: pairs.map(operand).collect(),
        })
    }

    fn tables(&self) -> &'static SubtargetTables {
        &self.target.subtargets
    }
}

impl Target {
    /// Those that LLVM was asked about. There is at least one.
    pub fn triples(&self) -> impl Iterator<Item = &'static str> {
        self.subtargets.triples.texts()
    }

    pub fn cpu_names(&self) -> impl Iterator<Item = &'static str> {
        self.subtargets.cpu_names.texts()
    }

    pub fn feature_names(&self) -> impl Iterator<Item = &'static str> {
        self.subtargets.feature_names.texts()
    }
}

fn resolve_features(target: &Target, triple: usize, cpu: &str, requests: &[String]) -> FixedBitSet {
    let tables = &target.subtargets;
    let mut features = FixedBitSet::new();
    match tables.cpu_names.position(cpu) {
        Some(cpu) => {
            tables.enable(&mut features, tables.cpu_features.get(cpu).bits().iter());
            features.extend(tables.forced_features.get(triple).bits().iter());
        }
        None => features.extend(tables.default_features.get(triple).bits().iter()),
    }
    let bit = |name: &str| tables.feature_bit(name);
    for rule in 0..tables.feature_defaults.len() / 4 {
        let [if_present, unless_requested, enabled, disabled] =
            std::array::from_fn(|field| tables.feature_defaults.text(4 * rule + field));
        let is_requested = |request: &String| request.trim_start_matches('+') == unless_requested;
        if bit(if_present).is_none_or(|bit| features.contains(bit))
            && (unless_requested.is_empty() || !requests.iter().any(is_requested))
        {
            features.extend(bit(enabled));
            tables.disable(&mut features, bit(disabled));
        }
    }
    for request in requests {
        match request.strip_prefix('-') {
            Some(name) => tables.disable(&mut features, bit(name)),
            None => tables.enable(&mut features, bit(request.trim_start_matches('+'))),
        }
    }
    features
}

pub(super) struct SubtargetTables {
    feature_names: Lists,
    feature_bits: Column,
    features_by_bit: FxHashMap<usize, usize>,
    feature_implies: SharedLists,
    feature_is_probed: Column,
    feature_needs_profile: Column,
    feature_reserves: SharedLists,
    /// Four names for each of the extractor's `FeatureDefault`s.
    feature_defaults: Lists,
    cpu_names: Lists,
    cpu_features: SharedLists,
    triples: Lists,
    data_layouts: Lists,
    default_features: SharedLists,
    forced_features: SharedLists,
    profile_triples: Column,
    profile_features: SharedLists,
    flags: Column,
    jumps: Column,
    stack_pointers: Column,
    return_addresses: Column,
    local_areas: Column,
    reserved: SharedLists,
    reserved_with_frame_pointer: SharedLists,
    callee_saved: SharedLists,
    index_bits: SharedLists,
    index_stand_ins: SharedLists,
    pressure_limits: SharedLists,
    classes_by_mode: SharedLists,
    class_sizes: SharedLists,
    allocation_orders: SharedLists,
    orders: Lists,
    widest_legal_classes: SharedLists,
    spills: SharedLists,
    spill_templates: Lists,
}

impl SubtargetTables {
    pub fn load(blob: &Blob) -> Loaded<Self> {
        let feature_bits = blob.column("feature.bit");
        Ok(Self {
            feature_names: blob.lists("feature.name")?,
            feature_bits,
            features_by_bit: feature_bits.iter().map(|bit| bit as usize).zip(0..).collect(),
            feature_implies: blob.shared("feature.implies")?,
            feature_is_probed: blob.column("feature.is_probed"),
            feature_needs_profile: blob.column("feature.needs_profile"),
            feature_reserves: blob.shared("feature.reserves")?,
            feature_defaults: blob.lists("feature_defaults")?,
            cpu_names: blob.lists("cpu.name")?,
            cpu_features: blob.shared("cpu.features")?,
            triples: blob.lists("triple.name")?,
            data_layouts: blob.lists("triple.data_layout")?,
            default_features: blob.shared("triple.default_features")?,
            forced_features: blob.shared("triple.forced_features")?,
            profile_triples: blob.column("profile.triple"),
            profile_features: blob.shared("profile.features")?,
            flags: blob.column("profile.flags"),
            jumps: blob.column("profile.jump"),
            stack_pointers: blob.column("profile.stack_pointer"),
            return_addresses: blob.column("profile.return_address"),
            local_areas: blob.column("profile.local_area"),
            reserved: blob.shared("profile.reserved")?,
            reserved_with_frame_pointer: blob.shared("profile.reserved_with_frame_pointer")?,
            callee_saved: blob.shared("profile.callee_saved")?,
            index_bits: blob.shared("profile.index_bits")?,
            index_stand_ins: blob.shared("profile.index_stand_ins")?,
            pressure_limits: blob.shared("profile.pressure_limits")?,
            classes_by_mode: blob.shared("profile.classes_by_mode")?,
            class_sizes: blob.shared("profile.class_sizes")?,
            allocation_orders: blob.shared("profile.allocation_orders")?,
            orders: blob.lists("allocation_order")?,
            widest_legal_classes: blob.shared("profile.widest_legal_classes")?,
            spills: blob.shared("profile.spills")?,
            spill_templates: blob.lists("spill_template")?,
        })
    }

    fn feature_named(&self, name: &str) -> Option<usize> {
        let names = &self.feature_names;
        super::blob::search(0..names.len(), |at| names.bytes(at).cmp(name.as_bytes()))
    }

    fn feature_bit(&self, name: &str) -> Option<usize> {
        self.feature_named(name).map(|feature| self.feature_bits.index(feature))
    }

    /// Each feature's bit, with the bits that it implies directly.
    fn implications(&self) -> impl Iterator<Item = (usize, Bits)> {
        (0..self.feature_bits.len())
            .map(|at| (self.feature_bits.index(at), self.feature_implies.get(at).bits()))
    }

    fn enable(&self, features: &mut FixedBitSet, bits: impl IntoIterator<Item = usize>) {
        let mut pending = Vec::from_iter(bits);
        let mut seen = FixedBitSet::new();
        while let Some(bit) = pending.pop() {
            if !seen.contains(bit) {
                seen.grow_and_insert(bit);
                let feature = self.features_by_bit.get(&bit);
                pending.extend(
                    feature.into_iter().flat_map(|&at| self.feature_implies.get(at).bits().iter()),
                );
            }
        }
        features.union_with(&seen);
    }

    /// Turning a feature off also turns off those that need it.
    fn disable(&self, features: &mut FixedBitSet, bit: Option<usize>) {
        let mut pending = Vec::from_iter(bit);
        while let Some(bit) = pending.pop() {
            if features.contains(bit) {
                features.remove(bit);
                pending.extend(
                    self.implications().filter(|entry| entry.1.contains(bit)).map(|entry| entry.0),
                );
            }
        }
    }

    fn closest_profile(&self, triple: usize, features: &FixedBitSet) -> usize {
        let probed = (0..self.feature_bits.len()).filter(|&at| self.feature_is_probed.get(at) != 0);
        let probed: Vec<usize> = probed.map(|at| self.feature_bits.index(at)).collect();
        let ours: Vec<usize> = features.ones().collect();
        let distance = |&profile: &usize| {
            let theirs = self.profile_features.get(profile).bits();
            let deciding =
                probed.iter().filter(|&&bit| theirs.contains(bit) != features.contains(bit));
            let shared = ours.iter().filter(|&&bit| theirs.contains(bit)).count();
            let their_count = theirs.0.iter().map(|byte| byte.count_ones() as usize).sum::<usize>();
            (deciding.count(), ours.len() + their_count - 2 * shared)
        };
        let profiles = 0..self.profile_triples.len();
        profiles
            .filter(|&at| self.profile_triples.index(at) == triple)
            .min_by_key(distance)
            .unwrap_or(0)
    }
}
