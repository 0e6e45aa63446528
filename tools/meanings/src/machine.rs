//! The little that must be said of a machine to run its instructions.

use fastrand::Rng;
use lanescope_core::internals::Description;
use lanescope_core::protocol::Settings;

use crate::instance::Instance;

pub const LLC: &str = "llc-22";
pub const ASSEMBLER: &str = "llvm-mc-22";
pub const LINKER: &str = "ld.lld-22";

pub struct Machine {
    pub name: &'static str,
    pub triple: &'static str,
    pub cpu: &'static str,
    pub features: &'static str,
    pub is_big_endian: bool,
    /// QEMU and its flags. Empty if this computer runs the code itself.
    pub emulator: &'static [&'static str],
    /// The program, in assembly. For ever, it reads `{size}` bytes to the address `{record}`, runs
    /// `{loads}`, and jumps to the address in the record's first 8 bytes. At the label `back`, it
    /// runs `{stores}` and writes the record out. It exits at the end of its input.
    pub driver: &'static str,
    /// Jumps to `back`.
    pub jump_back: &'static str,
    /// In the order of loading, which is the reverse of storing.
    pub(crate) slots: Vec<Slot>,
    /// Two integer registers. A branch that is not taken copies the second to the first.
    pub markers: [&'static str; 2],
    /// An operand gets one of these only if its class has no other in the slots.
    pub avoided: &'static [&'static str],
    /// Registers outside the slots that an instruction may set, and is run all the same.
    pub ignored: &'static [&'static str],
    /// Immediates with a special sense here, such as condition codes, to try besides the usual ones.
    pub immediates: &'static [i64],
    /// Assembly with one of these takes an immediate for a symbol or a place in the code.
    pub symbol_marks: &'static [&'static str],
    /// For some classes, what makes a slot's bytes a legal value of an operand.
    pub(crate) legalizers: &'static [(&'static str, Legalizer)],
    /// Whether an opcode belongs to this machine's instruction set.
    pub has_opcode: fn(&str) -> bool,
    /// Patterns of opcodes that the driver or the emulator cannot run, each with the reason.
    pub unrunnable: &'static [(&'static str, &'static str)],
    /// Mends the operands that the tables do not describe.
    pub(crate) adapt: fn(&mut Instance, &Description, &mut Rng),
}

/// It gets the least significant byte first.
pub(crate) type Legalizer = fn(&mut [u8]);

/// Bytes that the driver moves to a register and back. In `load` and `store`, `{at}` is their
/// offset in the record.
pub(crate) struct Slot {
    pub bytes: usize,
    pub load: String,
    pub store: String,
    pub fields: Vec<Field>,
}

/// A register of the MIR, which is `slot >> shift & mask`. With no mask, it is the whole slot.
pub(crate) struct Field {
    pub register: String,
    pub shift: u32,
    pub mask: Option<u64>,
}

/// One slot for each number, which takes the place of `{n}`.
pub(crate) fn registers<T: ToString>(
    name: &str,
    numbers: impl IntoIterator<Item = T>,
    bytes: usize,
    [load, store]: [&str; 2],
) -> Vec<Slot> {
    let slot = |number: T| {
        let [register, load, store] =
            [name, load, store].map(|it| it.replace("{n}", &number.to_string()));
        Slot { bytes, load, store, fields: vec![Field { register, shift: 0, mask: None }] }
    };
    numbers.into_iter().map(slot).collect()
}

/// One slot for registers of a few bits, each with its shift and mask.
pub(crate) fn flags<T: ToString>(
    fields: impl IntoIterator<Item = (T, u32, u64)>,
    bytes: usize,
    [load, store]: [&str; 2],
) -> Vec<Slot> {
    let field = |(name, shift, mask): (T, _, _)| Field {
        register: name.to_string(),
        shift,
        mask: Some(mask),
    };
    let fields = fields.into_iter().map(field).collect();
    vec![Slot { bytes, load: load.into(), store: store.into(), fields }]
}

impl Machine {
    /// A base for the fields that a machine need not state.
    pub(crate) fn plain() -> Self {
        Self {
            name: "",
            triple: "",
            cpu: "",
            features: "",
            is_big_endian: false,
            emulator: &[],
            driver: "",
            jump_back: "",
            slots: Vec::new(),
            markers: [""; 2],
            avoided: &[],
            ignored: &[],
            immediates: &[],
            symbol_marks: &[],
            legalizers: &[],
            has_opcode: |_| true,
            unrunnable: &[],
            adapt: |_, _, _| {},
        }
    }

    pub fn missing_programs(&self) -> Vec<&'static str> {
        let needed = [LLC, ASSEMBLER, LINKER].into_iter().chain(self.emulator.first().copied());
        needed.filter(|program| which::which(program).is_err()).collect()
    }

    pub(crate) fn settings(&self) -> Settings {
        Settings {
            triple: Some(self.triple.into()),
            cpu: Some(self.cpu.into()),
            attributes: self.features.split_terminator(',').map(String::from).collect(),
            ..Settings::default()
        }
    }

    /// What llc and the assembler both take.
    pub(crate) fn cpu_flags(&self) -> [String; 2] {
        [format!("-mcpu={}", self.cpu), format!("-mattr={}", self.features)]
    }

    /// Each with the number of its slot.
    pub(crate) fn fields(&self) -> impl Iterator<Item = (usize, &Field)> {
        let slots = self.slots.iter().enumerate();
        slots.flat_map(|(number, slot)| slot.fields.iter().map(move |field| (number, field)))
    }

    pub(crate) fn register_names(&self) -> Vec<&str> {
        self.fields().map(|(_, field)| field.register.as_str()).collect()
    }
}
