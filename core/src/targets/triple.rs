//! Target triples, as far as they decide anything about registers.

use super::Arch;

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
        Some(Self::parse_any(text)).filter(|triple| triple.arch != Arch::Other)
    }

    /// Also takes a machine that LLVM 22 lacks.
    pub fn parse_any(text: &str) -> Self {
        let (first, rest) = match text {
            "x86-64" => ("x86_64", ""),
            _ => text.split_once('-').unwrap_or((text, "")),
        };
        let (arch, machine) = machine_named(first).unwrap_or((Arch::Other, first.into()));
        Self { arch, text: text.into(), machine, system: system_named(rest) }
    }

    pub fn machine(&self) -> &str {
        &self.machine
    }

    /// What the machine's spelling changes in the data layout of the closest triple in the tables.
    pub(super) fn layout_changes(&self) -> impl Iterator<Item = &'static str> {
        let spelled = self.text.split('-').next().filter(|_| self.arch != Arch::Other);
        let spelled = spelled.unwrap_or_default();
        let changes = [
            (spelled.contains("eb") || spelled.ends_with("be"), "E"),
            (spelled.ends_with("el") || spelled.ends_with("le"), "e"),
            (spelled.ends_with("_32") || self.text.ends_with("x32"), "p:32:32"),
        ];
        changes.into_iter().filter(|change| change.0).map(|change| change.1)
    }

    /// After LLVM 22, an AMDGPU triple may name the CPU: `amdgpu9.0a` is `gfx90a`.
    pub fn implied_cpu(&self) -> Option<String> {
        let (major, minor) =
            self.text.strip_prefix("amdgpu")?.split('-').next()?.split_once('.')?;
        Some(format!("gfx{major}{minor:0<2}"))
    }

    pub fn is_64_bit(&self) -> bool {
        self.machine.contains("64")
            || self.machine == "sparcv9"
            || matches!(self.arch, Arch::Amdgpu | Arch::SystemZ | Arch::Bpf | Arch::Ve)
    }

    /// Whether a component after the machine starts with one of these, as `netbsd9` does with `netbsd`.
    pub fn names_any(&self, prefixes: &[&str]) -> bool {
        self.text.split_once('-').is_some_and(|(_, rest)| names_any(rest, prefixes))
    }

    pub fn is_darwin(&self) -> bool {
        self.system == System::Darwin
    }

    /// Or another system with its calling convention, as UEFI is.
    pub fn is_windows(&self) -> bool {
        self.system == System::Windows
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
        let is_n32 = |triple: &Triple| triple.text.ends_with("abin32");
        let same_abi = is_n32(self) == is_n32(other);
        (
            common_prefix,
            same_machine,
            same_abi,
            self.system == other.system,
            other.system == System::Other,
        )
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
        "loongarch32" | "loongarch64" => (Arch::LoongArch, name),
        "sparc" | "sparcel" => (Arch::Sparc, name),
        "sparcv9" | "sparc64" => (Arch::Sparc, "sparcv9"),
        "bpf" | "bpfel" | "bpf_le" => (Arch::Bpf, "bpfel"),
        "bpfeb" | "bpf_be" => (Arch::Bpf, "bpfeb"),
        "nvptx" | "nvptx64" => (Arch::Nvptx, name),
        "wasm32" | "wasm64" => (Arch::WebAssembly, name),
        "avr" => (Arch::Avr, name),
        "msp430" => (Arch::Msp430, name),
        "m68k" => (Arch::M68k, name),
        "ve" => (Arch::Ve, name),
        "xcore" => (Arch::XCore, name),
        "xtensa" => (Arch::Xtensa, name),
        "lanai" => (Arch::Lanai, name),
        "r600" => (Arch::R600, name),
        _ if name.starts_with("spirv") => (Arch::SpirV, name.split("v1.").next()?),
        _ if name.starts_with("mips") => {
            let bits = if name.contains("64") || name.contains("n32") { "64" } else { "" };
            let order = if name.ends_with("el") { "el" } else { "" };
            return Some((Arch::Mips, format!("mips{bits}{order}")));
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

fn names_any(components: &str, prefixes: &[&str]) -> bool {
    components.split('-').any(|part| prefixes.iter().any(|it| part.starts_with(it)))
}

fn system_named(components: &str) -> System {
    let names: [(&[&str], System); 6] = [
        (
            &["darwin", "macos", "ios", "tvos", "watchos", "xros", "driverkit", "bridgeos"],
            System::Darwin,
        ),
        (&["windows", "win32", "mingw", "cygwin", "msys", "uefi"], System::Windows),
        (&["android", "fuchsia"], System::Android),
        (&["aix"], System::Aix),
        (&["zos"], System::Zos),
        (&["amdhsa"], System::Hsa),
    ];
    names
        .iter()
        .find(|(prefixes, _)| names_any(components, prefixes))
        .map_or(System::Other, |entry| entry.1)
}
