//! Target triples, as far as they decide anything about registers.

/// A family of machines that share one set of tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arch {
    Amdgpu,
    X86,
    Hexagon,
    AArch64,
    RiscV,
    Arm,
    PowerPc,
    SystemZ,
}

impl Arch {
    pub const ALL: [Arch; 8] = [
        Self::Amdgpu,
        Self::X86,
        Self::Hexagon,
        Self::AArch64,
        Self::RiscV,
        Self::Arm,
        Self::PowerPc,
        Self::SystemZ,
    ];

    /// The name of the table file, without `.bin`.
    pub fn table_name(self) -> &'static str {
        ["amdgpu", "x86", "hexagon", "aarch64", "riscv", "arm", "powerpc", "systemz"][self as usize]
    }
}

/// The label and triple of each target that a menu offers.
#[cfg(feature = "session")]
pub const OFFERED_TRIPLES: [(&str, &str); 13] = [
    ("AMDGPU", "amdgcn"),
    ("X86", "x86_64"),
    ("X86 (32-bit)", "i386"),
    ("Hexagon", "hexagon"),
    ("AArch64", "aarch64"),
    ("RISC-V", "riscv64"),
    ("RISC-V (32-bit)", "riscv32"),
    ("ARM", "armv7a"),
    ("Thumb", "thumbv7m"),
    ("PowerPC", "powerpc64le"),
    ("PowerPC (big-endian)", "powerpc64"),
    ("PowerPC (32-bit)", "powerpc"),
    ("SystemZ", "s390x"),
];

/// For messages: the first components of triples, and one to give as an example.
pub const MACHINE_NAMES: &str = "amdgcn, x86_64, i386, hexagon, aarch64, riscv32, riscv64, arm, thumb, powerpc, powerpc64 and s390x";
pub const EXAMPLE_TRIPLE: &str = "amdgcn";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum System {
    Darwin,
    Windows,
    Android,
    Aix,
    Zos,
    Hsa,
    Other,
}

/// A triple such as `x86_64-apple-darwin`, or a name that llc's `-march` takes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Triple {
    pub arch: Arch,
    pub text: String,
    /// The first component, in the one spelling that the tables use.
    machine: String,
    system: System,
}

impl Triple {
    pub fn parse(text: &str) -> Option<Self> {
        let (first, rest) = match text {
            "x86-64" => ("x86_64", ""),
            _ => text.split_once('-').unwrap_or((text, "")),
        };
        let (arch, machine) = machine_named(first)?;
        Some(Self { arch, text: text.into(), machine, system: system_named(rest) })
    }

    /// After LLVM 22, an AMDGPU triple may name the CPU: `amdgpu9.0a` is `gfx90a`.
    pub fn implied_cpu(&self) -> Option<String> {
        let (major, minor) =
            self.text.strip_prefix("amdgpu")?.split('-').next()?.split_once('.')?;
        Some(format!("gfx{major}{minor:0<2}"))
    }

    pub fn is_64_bit(&self) -> bool {
        self.machine.contains("64") || matches!(self.arch, Arch::Amdgpu | Arch::SystemZ)
    }

    /// What `-march` does to a triple: it replaces the machine, unless it is of that kind already.
    pub fn with_machine(self, march: Triple) -> Triple {
        if self.machine.starts_with(&march.machine)
            && (self.arch == Arch::Arm || self.machine == march.machine)
        {
            return self;
        }
        let rest = self.text.find('-').map_or("", |dash| &self.text[dash..]);
        Triple { text: format!("{}{rest}", march.machine), system: self.system, ..march }
    }

    /// How alike two triples of one [`Arch`] are. Greater is closer.
    pub fn likeness(&self, other: &Triple) -> impl Ord + use<> {
        let pairs = self.machine.bytes().zip(other.machine.bytes());
        let common_prefix = pairs.take_while(|(a, b)| a == b).count();
        let same_machine = self.machine == other.machine;
        (common_prefix, same_machine, self.system == other.system, other.system == System::Other)
    }
}

fn machine_named(name: &str) -> Option<(Arch, String)> {
    let (arch, machine) = match name {
        "x86_64" | "x86_64h" | "amd64" => (Arch::X86, "x86_64"),
        "x86" | "i386" | "i486" | "i586" | "i686" | "i786" => (Arch::X86, "i386"),
        "hexagon" => (Arch::Hexagon, name),
        "riscv32" | "riscv64" => (Arch::RiscV, name),
        "s390x" | "systemz" => (Arch::SystemZ, "s390x"),
        "powerpc64le" | "ppc64le" => (Arch::PowerPc, "powerpc64le"),
        "powerpc64" | "ppc64" => (Arch::PowerPc, "powerpc64"),
        "powerpc" | "powerpcle" | "powerpcspe" | "ppc" | "ppc32" | "ppc32le" => {
            (Arch::PowerPc, "powerpc")
        }
        _ if name == "amdgcn" || name.starts_with("amdgpu") => (Arch::Amdgpu, "amdgcn"),
        _ if name.starts_with("aarch64") || name.starts_with("arm64") => (Arch::AArch64, "aarch64"),
        _ if name.starts_with("arm") || name.starts_with("thumb") => {
            return Some((Arch::Arm, arm_machine(name)));
        }
        _ => return None,
    };
    Some((arch, machine.into()))
}

fn arm_machine(name: &str) -> String {
    let name = name.replace("eb", "");
    let (mode, version) = name.split_at(name.find('v').unwrap_or(name.len()));
    let has_only_thumb = version.contains('m');
    let implied_profile = if matches!(version, "v7" | "v8" | "v9") { "a" } else { "" };
    format!("{}{version}{implied_profile}", if has_only_thumb { "thumb" } else { mode })
}

fn system_named(components: &str) -> System {
    let names: [(&[&str], System); 6] = [
        (&["darwin", "macos", "ios", "tvos", "watchos", "xros"], System::Darwin),
        (&["windows", "win32", "mingw", "cygwin", "uefi"], System::Windows),
        (&["android", "fuchsia"], System::Android),
        (&["aix"], System::Aix),
        (&["zos"], System::Zos),
        (&["amdhsa"], System::Hsa),
    ];
    let is_named = |prefix: &&str| components.split('-').any(|part| part.starts_with(prefix));
    names
        .iter()
        .find(|(prefixes, _)| prefixes.iter().any(is_named))
        .map_or(System::Other, |entry| entry.1)
}
