//! The targets of LLVM 22.

/// Each row is a variant, the name of its table file, and the label and triple of its entries in a
/// menu. Text that names no triple is taken to be for the first.
macro_rules! targets {
    ($($arch:ident $file:literal: $($label:literal $triple:literal),*;)*) => {
        /// A family of machines that share one set of tables.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[expect(clippy::enum_variant_names, reason = "LoongArch is LLVM's name")]
        pub enum Arch {
            $($arch,)*
            /// One that only the user's own tables describe.
            Other,
        }

        impl Arch {
            pub const ALL: [Arch; [$($file),*].len()] = [$(Self::$arch),*];

            /// The name of the table file, without `.bin`.
            pub fn table_name(self) -> &'static str {
                [$($file,)* ""][self as usize]
            }

            /// Labels and triples, for a menu.
            pub fn offered_triples(self) -> &'static [(&'static str, &'static str)] {
                match self {
                    $(Self::$arch => &[$(($label, $triple)),*],)*
                    Self::Other => &[],
                }
            }

            /// The columns of the table file, unpacked.
            pub(super) fn embedded_tables(self) -> Option<&'static [u8]> {
                #[cfg(feature = "embedded-tables")]
                match self {
                    $(Self::$arch => Some(include_bytes!(concat!(env!("OUT_DIR"), "/", $file, ".bin"))),)*
                    Self::Other => None,
                }
                #[cfg(not(feature = "embedded-tables"))]
                None
            }
        }
    };
}

targets! {
    Amdgpu "amdgpu": "AMDGPU" "amdgcn";
    X86 "x86": "X86" "x86_64", "X86 (32-bit)" "i386";
    Hexagon "hexagon": "Hexagon" "hexagon";
    AArch64 "aarch64": "AArch64" "aarch64";
    RiscV "riscv": "RISC-V" "riscv64", "RISC-V (32-bit)" "riscv32";
    Arm "arm": "ARM" "armv7a", "Thumb" "thumbv7m";
    PowerPc "powerpc": "PowerPC" "powerpc64le", "PowerPC (big-endian)" "powerpc64", "PowerPC (32-bit)" "powerpc";
    SystemZ "systemz": "SystemZ" "s390x";
    LoongArch "loongarch": "LoongArch" "loongarch64", "LoongArch (32-bit)" "loongarch32";
    Mips "mips": "Mips" "mipsel", "Mips (big-endian)" "mips", "Mips64" "mips64el", "Mips64 (big-endian)" "mips64";
    Avr "avr": "AVR" "avr";
    Bpf "bpf": "BPF" "bpfel";
    Lanai "lanai": "Lanai" "lanai";
    M68k "m68k": "M68k" "m68k";
    Msp430 "msp430": "MSP430" "msp430";
    Nvptx "nvptx": "NVPTX" "nvptx64";
    R600 "r600": "R600" "r600";
    Sparc "sparc": "SPARC" "sparc", "SPARC V9" "sparcv9";
    SpirV "spirv": "SPIR-V" "spirv64";
    Ve "ve": "VE" "ve";
    WebAssembly "webassembly": "WebAssembly" "wasm32", "WebAssembly (64-bit)" "wasm64";
    XCore "xcore": "XCore" "xcore";
    Xtensa "xtensa": "Xtensa" "xtensa";
}

impl Arch {
    /// For a menu, which must not load every target's code to find out. Those come first.
    #[cfg(feature = "session")]
    pub fn has_meanings(self) -> bool {
        self as usize <= Self::Mips as usize
    }

    pub fn has_either_byte_order(self) -> bool {
        matches!(self, Self::AArch64 | Self::Arm | Self::PowerPc | Self::Mips)
    }

    /// Whether `isCalleeSavedInfoValid` is set before the frame is lowered.
    pub fn lists_saves_early(self) -> bool {
        self == Self::Amdgpu
    }

    pub fn with_tables(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|arch| arch.table_name() == name)
    }
}
