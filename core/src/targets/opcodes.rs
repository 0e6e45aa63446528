//! Opcodes and their static descriptions.

use std::sync::OnceLock;

use super::blob::{Blob, Column, Lists, Loaded, SharedLists, partition_point, search};
use super::inheritance::Inheritance;
use super::{PhysReg, Target};

/// An opcode of one target. Those that all targets share have the same number in each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Opcode(pub(super) u16);

macro_rules! shared_opcodes {
    ($($name:ident = $number:literal,)*) => {
        impl Opcode {
            $(pub const $name: Self = Self($number);)*

            pub(super) const SHARED: &[(Self, &str)] = &[$((Self::$name, stringify!($name))),*];
        }
    };
}

shared_opcodes! {
    PHI = 0,
    INLINEASM = 1,
    INLINEASM_BR = 2,
    CFI_INSTRUCTION = 3,
    EH_LABEL = 4,
    GC_LABEL = 5,
    ANNOTATION_LABEL = 6,
    KILL = 7,
    EXTRACT_SUBREG = 8,
    INSERT_SUBREG = 9,
    IMPLICIT_DEF = 10,
    INIT_UNDEF = 11,
    SUBREG_TO_REG = 12,
    DBG_VALUE = 14,
    DBG_PHI = 17,
    DBG_LABEL = 18,
    REG_SEQUENCE = 19,
    COPY = 20,
    BUNDLE = 22,
    LIFETIME_START = 23,
    LIFETIME_END = 24,
    PSEUDO_PROBE = 25,
    PATCHPOINT = 29,
    STATEPOINT = 33,
    LOCAL_ESCAPE = 34,
    FAULTING_OP = 35,
    FAKE_USE = 44,
    JUMP_TABLE_DEBUG_INFO = 46,
    G_PHI = 74,
    G_INVOKE_REGION_START = 134,
}

impl Opcode {
    /// One that the tables lack. The instruction keeps its name.
    pub const UNKNOWN: Self = Self(u16::MAX);
    /// Lanescope's own: `%5 = INPUT &"%5"` gives a value to a register that a fragment only reads.
    /// It has no effects, and its result depends on its operand alone.
    pub const INPUT: Self = Self(u16::MAX - 1);

    pub fn index(self) -> usize {
        self.0.into()
    }
}

/// A yes-or-no fact about an opcode, numbered as the bit in LLVM's description.
#[derive(Clone, Copy)]
pub enum OpcodeTrait {
    Variadic = 1,
    /// It has no encoding of its own.
    Pseudo = 3,
    /// It emits no code.
    Meta = 4,
    Return = 5,
    Call = 7,
    Barrier = 8,
    Terminator = 9,
    Branch = 10,
    IndirectBranch = 11,
    MoveRegister = 14,
    /// The next instruction runs before it takes effect.
    DelaySlot = 17,
    MayLoad = 19,
    MayStore = 20,
    MayRaiseFpException = 21,
    Predicable = 22,
    NotDuplicable = 23,
    SideEffects = 24,
    Commutable = 25,
    ConvertibleToThreeAddress = 26,
    Rematerializable = 29,
    CheapAsAMove = 30,
    ExtraSourceConstraints = 31,
    ExtraDefConstraints = 32,
    Convergent = 36,
    VariadicOperandsAreDefs = 39,
}

/// What an opcode says about one explicit operand. [`super::Subtarget::operand_class`] gives its class.
#[derive(Clone, Copy)]
pub struct OperandInfo(pub(super) u32);

impl OperandInfo {
    pub fn is_register(self) -> bool {
        self.0 & 0x7ff != 0
    }

    pub fn is_predicate(self) -> bool {
        self.0 >> 12 & 1 == 1
    }

    pub fn is_optional_def(self) -> bool {
        self.0 >> 13 & 1 == 1
    }

    pub fn is_early_clobber(self) -> bool {
        self.0 >> 14 & 1 == 1
    }

    /// On a use: the position of the def that must get the same register.
    pub fn tied_to(self) -> Option<usize> {
        usize::from((self.0 >> 16) as u8).checked_sub(1)
    }

    /// LLVM's operand type: 1 immediate, 2 register, 3 memory, 4 PC-relative, from 13 the target's own.
    pub fn kind(self) -> u8 {
        (self.0 >> 24) as u8
    }

    /// Operands of a generic opcode with the same index have the same type.
    pub fn generic_type_index(self) -> Option<u8> {
        self.kind().checked_sub(6).filter(|index| *index < 6)
    }
}

/// Two operands that LLVM can exchange.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Commutation {
    pub positions: (usize, usize),
    /// The opcode afterwards. Absent if the answer depends on the operands or an immediate is
    /// rewritten, as for a conditional move: the target's hooks must decide.
    pub opcode: Option<Opcode>,
    /// Immediates that change places along with them, as AMDGPU's source modifiers do.
    pub companions: Option<(usize, usize)>,
}

/// What LLVM's `reverseBranchCondition` makes of a conditional branch.
#[derive(Clone, Copy)]
pub struct Opposite {
    pub opcode: Opcode,
    /// The position of the condition code, the code that this is the answer for, and the new one.
    pub code: Option<(usize, i64, i64)>,
}

/// One of LLVM's tables from an opcode to another.
#[derive(Clone, Copy)]
pub enum Relation {
    /// X86's `lookupUnfoldTable`: the form with a register in place of memory.
    Unfolded,
    /// AMDGPU's `getMFMAEarlyClobberOp` and `mapWMMA2AddrTo3AddrOpcode`: the form without a tie.
    ThreeAddress,
}

/// The static description of an opcode. An unknown opcode may do anything, with any operands.
#[derive(Clone, Copy)]
pub struct OpcodeInfo {
    tables: &'static OpcodeTables,
    opcode: Opcode,
    row: Option<Column>,
}

impl OpcodeInfo {
    #[inline]
    pub fn is(self, fact: OpcodeTrait) -> bool {
        use OpcodeTrait::{MayLoad, MayStore, SideEffects, Variadic};
        match self.row {
            Some(row) => self.tables.flags.get(2 * row.index(0)) >> fact as u8 & 1 == 1,
            None if self.opcode == Opcode::INPUT => matches!(fact, Variadic),
            None => matches!(fact, Variadic | MayLoad | MayStore | SideEffects),
        }
    }

    /// LLVM's `TSFlags`: all of them for AMDGPU, RISC-V and ARM. For X86, those of `LOCK` and `REP`,
    /// the encoding, the vector length, masking, broadcast, rounding and `NF`. Zero elsewhere.
    pub fn target_flags(self) -> u64 {
        let known = self.in_llvm_22();
        known.row.map_or(0, |row| known.tables.flags.get(2 * row.index(0) + 1))
    }

    pub fn def_count(self) -> usize {
        self.row.map_or(usize::from(self.opcode == Opcode::INPUT), |row| row.index(1))
    }

    /// The explicit operands, defs first. A variadic opcode takes more.
    pub fn operands(self) -> impl ExactSizeIterator<Item = OperandInfo> + Clone {
        self.list(&self.tables.operands, 2).iter().map(|packed| OperandInfo(packed as u32))
    }

    pub fn operand(self, position: usize) -> Option<OperandInfo> {
        let operands = self.list(&self.tables.operands, 2);
        (position < operands.len()).then(|| OperandInfo(operands.get(position) as u32))
    }

    /// LLVM's `getNamedOperandIdx`: the position of `src0`, `offset`, ... among the explicit
    /// operands. AMDGPU names most of them, and RISC-V those of floating-point arithmetic.
    pub fn named_operand(self, name: &str) -> Option<usize> {
        let known = self.in_llvm_22();
        let is_named =
            |number: u64| known.tables.operand_names.bytes(number as usize) == name.as_bytes();
        known.list(&known.tables.names_of_operands, 6).iter().position(is_named)
    }

    pub fn related(self, relation: Relation) -> Option<Opcode> {
        let (steps, at) =
            (self.in_llvm_22().tables.relations[relation as usize], self.opcode.index());
        let step = (at < steps.len()).then(|| steps.get(at) as u16).filter(|step| *step != 0)?;
        Some(Opcode(self.opcode.0.wrapping_add(step))).filter(|&it| self.tables.row(it).is_some())
    }

    pub fn implicit_defs(self) -> impl ExactSizeIterator<Item = PhysReg> + Clone {
        self.list(&self.tables.registers, 3).iter().map(|reg| PhysReg(reg as u16))
    }

    pub fn implicit_uses(self) -> impl ExactSizeIterator<Item = PhysReg> + Clone {
        self.list(&self.tables.registers, 4).iter().map(|reg| PhysReg(reg as u16))
    }

    /// The pairs that commute when both are registers.
    pub fn commutations(self) -> impl Iterator<Item = Commutation> {
        self.list(&self.tables.commutations, 5).records().map(move |[a, b, opcode, c, d]| {
            Commutation {
                positions: (a as usize, b as usize),
                opcode: match opcode {
                    0 => None,
                    1 => Some(self.opcode),
                    other => Some(self.tables.opcode(other as usize)),
                },
                companions: (c != d).then_some((c as usize, d as usize)),
            }
        })
    }

    pub fn opposites(self) -> impl Iterator<Item = Opposite> {
        let Self { tables, opcode, .. } = self;
        let own =
            tables.opposites.records().filter(move |row| tables.opcode(row[0] as usize) == opcode);
        own.map(|[_, position, code, opposite, new_code]| Opposite {
            opcode: tables.opcode(opposite as usize),
            code: position.checked_sub(1).map(|at| (at as usize, code as i64, new_code as i64)),
        })
    }

    /// The hooks know only LLVM 22's flags, operand names and relations.
    #[inline]
    fn in_llvm_22(self) -> Self {
        match &self.tables.inheritance {
            Some(Inheritance { base, .. }) if self.row.is_some() => base.info(self.opcode),
            _ => self,
        }
    }

    fn list(self, lists: &Lists, field: usize) -> Column {
        self.row.map_or(Column::EMPTY, |row| lists.get(row.index(field)))
    }
}

pub(super) struct OpcodeTables {
    /// The shared opcodes, then the target's own in the order of their names.
    names: Lists,
    shared_count: usize,
    shared_by_name: OnceLock<Vec<usize>>,
    descriptions: SharedLists,
    flags: Column,
    operands: Lists,
    registers: Lists,
    commutations: Lists,
    /// The first is empty, for an operand without a name.
    operand_names: Lists,
    names_of_operands: Lists,
    relations: [Column; 2],
    call_frame: Column,
    opposites: Column,
    /// Without it, an opcode is the number of its row.
    pub inheritance: Option<Inheritance>,
}

impl OpcodeTables {
    pub fn load(blob: &Blob) -> Loaded<Self> {
        Ok(Self {
            names: blob.lists("opcode.name")?,
            shared_count: blob.column("opcode.shared_count").iter().sum::<u64>() as usize,
            shared_by_name: OnceLock::new(),
            inheritance: None,
            descriptions: blob.shared("opcode.description")?,
            flags: blob.column("opcode_flags"),
            operands: blob.lists("opcode_operands")?,
            registers: blob.lists("opcode_registers")?,
            commutations: blob.lists("opcode_commutations")?,
            call_frame: blob.column("opcode.call_frame"),
            opposites: blob.column("opcode.opposites"),
            operand_names: blob.lists("operand_name")?,
            names_of_operands: blob.lists("opcode_operand_names")?,
            relations: [blob.column("opcode.unfolded"), blob.column("opcode.three_address")],
        })
    }

    #[inline]
    fn row(&self, opcode: Opcode) -> Option<usize> {
        match &self.inheritance {
            None => Some(opcode.index()).filter(|&row| row < self.names.len()),
            Some(inheritance) => inheritance.row(opcode),
        }
    }

    pub fn opcode(&self, row: usize) -> Opcode {
        self.inheritance.as_ref().map_or(Opcode(row as u16), |it| it.opcode(row))
    }

    fn shared_by_name(&self) -> &[usize] {
        self.shared_by_name.get_or_init(|| {
            let mut numbers = Vec::from_iter(0..self.shared_count);
            numbers.sort_unstable_by_key(|&at| self.names.bytes(at));
            numbers
        })
    }
}

impl Target {
    pub fn opcodes(&self) -> impl Iterator<Item = Opcode> {
        (0..self.opcodes.names.len()).map(|row| self.opcodes.opcode(row))
    }

    /// Opcodes from this number on are new or changed in the user's LLVM. Nothing is to be
    /// concluded from their names.
    pub fn familiar_opcode_count(&self) -> usize {
        self.opcodes.inheritance.as_ref().map_or(self, |it| it.base).opcodes.names.len()
    }

    pub fn opcode_named(&self, name: &str) -> Option<Opcode> {
        let OpcodeTables { names, shared_count, .. } = &self.opcodes;
        let shared = self.opcodes.shared_by_name();
        let compare = |at: usize| names.bytes(at).cmp(name.as_bytes());
        search(*shared_count..names.len(), compare)
            .or_else(|| search(0..shared.len(), |at| compare(shared[at])).map(|at| shared[at]))
            .map(|row| self.opcodes.opcode(row))
            .or((name == "INPUT").then_some(Opcode::INPUT))
    }

    /// The opcodes whose names start with `prefix`.
    pub fn opcodes_starting_with(&self, prefix: &str) -> impl Iterator<Item = Opcode> {
        let OpcodeTables { names, shared_count, .. } = &self.opcodes;
        let has_prefix = move |at: &usize| names.bytes(*at).starts_with(prefix.as_bytes());
        let own = *shared_count..names.len();
        let first = partition_point(own, |at| names.bytes(at) < prefix.as_bytes());
        let shared = self.opcodes.shared_by_name();
        let shared = &shared[shared.partition_point(|&at| names.bytes(at) < prefix.as_bytes())..];
        let shared = shared.iter().copied().take_while(has_prefix);
        shared
            .chain((first..names.len()).take_while(has_prefix))
            .map(|row| self.opcodes.opcode(row))
    }

    /// Empty for [`Opcode::UNKNOWN`].
    pub fn opcode_name(&self, opcode: Opcode) -> &'static str {
        match opcode {
            Opcode::UNKNOWN => "",
            Opcode::INPUT => "INPUT",
            _ => match (self.opcodes.row(opcode), &self.opcodes.inheritance) {
                (None, Some(inheritance)) => inheritance.base.opcode_name(opcode),
                (row, _) => row.map_or("", |row| self.opcodes.names.text(row)),
            },
        }
    }

    /// Whether the opcode is one of those that every target has, such as `COPY` or `G_ADD`.
    pub fn is_shared_opcode(&self, opcode: Opcode) -> bool {
        self.opcodes.row(opcode).is_some_and(|row| row < self.opcodes.shared_count)
    }

    /// Whether it is GlobalISel's, such as `G_ADD` or a target's own `G_FILD`.
    pub fn is_generic_opcode(&self, opcode: Opcode) -> bool {
        self.opcodes.row(opcode).is_some() && self.opcode_name(opcode).starts_with("G_")
    }

    /// LLVM's `isFrameInstr`: whether the opcode sets up or destroys the frame of a call.
    pub fn is_frame_opcode(&self, opcode: Opcode) -> bool {
        self.opcodes.call_frame.iter().any(|row| self.opcodes.opcode(row as usize) == opcode)
    }

    #[inline]
    pub fn info(&'static self, opcode: Opcode) -> OpcodeInfo {
        let row = self.opcodes.row(opcode).map(|row| self.opcodes.descriptions.get(row));
        OpcodeInfo { tables: &self.opcodes, opcode, row }
    }
}
