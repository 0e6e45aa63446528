//! What to assume of text that does not say: its target, and the class of a register.
//!
//! The target is told from the shapes of names and not from the tables, which the page would have
//! to download first, all eight of them.

use std::sync::LazyLock;

use regex_lite::Regex;

use crate::mir::{Function, RegFlags, RegOperand};
use crate::targets::{Arch, PhysReg, RegClass, Target};

/// Names that speak for one target.
struct Cues {
    triple: &'static str,
    /// Classes, indexes and registers, in lower case. A register has its `$`.
    operands: &'static str,
    opcodes: &'static str,
}

/// Among equals, the first wins.
const CUES: [Cues; 8] = [
    Cues {
        triple: "amdgcn",
        operands: r"\$(?:[vsa]gpr\d|exec|vcc|scc$|m0$|mode$|ttmp).*|(?:[vsa]gpr|[vsa]reg|av)(?:_.*)?|sub\d+(?:_.*)?|(?:lo|hi)16|csr_amdgpu.*",
        opcodes: r"(?:[VS]|SI|DS|FLAT|GLOBAL|SCRATCH|T?BUFFER|IMAGE|G_AMDGPU)_[A-Z].*",
    },
    Cues {
        triple: "x86_64",
        operands: r"\$(?:[er]?(?:[abcd]x|[sd]i|bp)|[er][si]p|[abcd][lh]|[sd]il|r(?:[89]|1\d)[bwd]|[xyz]mm\d+|eflags|ssp|mxcsr|fpsw|fpcw)|(?:gr(?:8|16|32|64)|vr(?:64|128|256|512)|fr(?:16|32|64)|vk\d+|rfp\d+)(?:x|wm|_.*)?|sub_(?:\d+bit.*|[xy]mm)|csr_(?:32|64|win64).*",
        opcodes: r"[A-Z]{2,}(?:8|16|32|64)(?:r|m|rr|rm|mr|r0|[rm]+i\d*|r+8|pcrel32|[rm]+(?:16|32))|J(?:MP|CC)_1|RET(?:[QL]|32|64)?|SETCCr",
    },
    Cues {
        triple: "hexagon",
        operands: r"(?:int|double|pred|mod|ctr|vecdbl|vector)regs.*|hvx.*|[iv]sub_(?:lo|hi)|subreg_(?:lo|hi)reg|\$(?:usr.*|[ls][ca][01]|r31)",
        opcodes: r"[ACFJLMSVY]\d_[a-zA-Z].*|PS_.*|JMPret|ENDLOOP\d+",
    },
    Cues {
        triple: "aarch64",
        operands: r"\$(?:w\d+|[wx]zr|nzcv|fpcr|wsp|z\d+|[bh]\d+)|gpr(?:32|64)(?:all|sp|common|arg|noip)?|fpr(?:8|128).*|[zp]pr.*|qq+|dd+|sub_32|[bhsdz]sub|[dqz]sub\d|sub[eo](?:32|64)|csr_(?:darwin_)?aarch64.*",
        opcodes: r"RET_ReallyLR|[A-Z]{3,}[WX](?:r|rr|ri|rs|rx|rrr|i)|(?:LD|ST)(?:R|P|UR)[A-Z]{1,3}(?:u?i|ro[WX]|pre|post)|MOVi(?:32|64)imm|ADRP|[CT]BN?Z[WX]|[A-Za-z]+v\d+[if]\d+.+",
    },
    Cues {
        triple: "riscv64",
        operands: r"\$(?:f\d+_[hfd]|vl|vtype|frm|v\d+m\d.*)|vr(?:m\d.*|nov0|n\d.*)?|gpr(?:nox0.*|c|jalr.*|tc)|sub_(?:vrm|gpr_).*|csr_(?:ilp32|lp64).*",
        opcodes: r"Pseudo[A-Z].*|(?:ADD|AND|X?OR|SLL|SR[LA]|SLT)I[WU]?|LUI|AUIPC|B(?:EQ|NE|LTU?|GEU?)|[LS]W|SD",
    },
    Cues {
        triple: "armv7",
        operands: r"\$(?:cpsr|itstate|vpr|fpscr.*)|(?:[rt]|tc)gpr.*|gpr(?:nopc|lr|pair).*|[sdq]pr(?:_.*)?|m?q+pr|dpair|[sdqg]sub_\d+|csr_(?:aapcs|ios).*",
        opcodes: r"t2?[A-Z].*|MVE_.*|BX_RET|(?:LD|ST)RB?i12|MOV[ir](?:16)?|(?:ADD|SUB|CMP|AND|ORR|EOR)r[ir]|V(?:LD|ST)R[DS]",
    },
    Cues {
        triple: "powerpc64le",
        operands: r"\$(?:cr\d.*|lr8|rm|carry|ctr8?|zero8?|vs[lx]\d+|vf\d+)|(?:g8|f[48]|cr|crbit|vr|vs|vsf|vss)rc.*|gprc_.*|sub_(?:lt|gt|eq|un|64)|csr_(?:svr4|ppc|aix).*",
        opcodes: r"BLR8?|BL8.*|BCC|(?:LI|LIS|ADDIS?|OR|ORI|LWZ|STW)8|LIS?|RL[DW]I.*|STD|LWZ|CMPL?[WD]I",
    },
    Cues {
        triple: "s390x",
        operands: r"\$(?:r\d+[dlhq]|f\d+[sdq]|cc|fpc)|(?:grx?h?|addr|fp|vr|vf)\d+bit|subreg_[lh]+\d+|csr_systemz.*",
        opcodes: r"(?:Call)?BRASL|BRC|LG?HI|Return|[A-Z]+Mux|LGR?|STG|AGHI",
    },
];

static PATTERNS: LazyLock<Vec<[Regex; 2]>> = LazyLock::new(|| {
    let whole = |pattern| Regex::new(&format!("^(?:{pattern})$")).expect("the cues are valid");
    CUES.iter().map(|cues| [cues.operands, cues.opcodes].map(whole)).collect()
});

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GuessedTarget {
    pub triple: &'static str,
    pub cpu: Option<&'static str>,
    /// The names that spoke for it.
    pub evidence: Vec<String>,
}

/// `names` are distinct words of the instructions, with `$` before a physical register.
pub fn guess_target(names: &[String]) -> Option<GuessedTarget> {
    let evidence = |[operands, opcodes]: &[Regex; 2]| -> Vec<String> {
        let speaks = |name: &&String| {
            let is_opcode = name.starts_with(|first: char| first == 't' || first.is_uppercase());
            (is_opcode && opcodes.is_match(name)) || operands.is_match(&name.to_ascii_lowercase())
        };
        names.iter().filter(speaks).cloned().collect()
    };
    let candidates = CUES.iter().zip(PATTERNS.iter().map(evidence));
    let (cues, evidence) = candidates.rev().max_by_key(|(_, evidence)| evidence.len())?;
    let has = |wanted: &[&str]| {
        names.iter().any(|name| wanted.iter().any(|word| name.eq_ignore_ascii_case(word)))
    };
    let is_thumb = |name: &String| name.starts_with('t') && name.contains(char::is_uppercase);
    let (triple, cpu) = match cues.triple {
        "amdgcn" if has(&["$exec_lo", "$vcc_lo"]) && !has(&["$vcc", "$exec_hi", "$vcc_hi"]) => {
            ("amdgcn", Some("gfx1010"))
        }
        "amdgcn" if evidence.iter().any(|name| name.ends_with("_align2")) => {
            ("amdgcn", Some("gfx90a"))
        }
        "amdgcn" => ("amdgcn", Some("gfx900")),
        "x86_64" if has(&["$esp", "RET32", "RETL"]) && !has(&["$rsp", "gr64"]) => ("i386", None),
        "armv7" if evidence.iter().any(is_thumb) => ("thumbv7", None),
        "powerpc64le" if has(&["BLR"]) => ("powerpc", None),
        triple => (triple, None),
    };
    (!evidence.is_empty()).then_some(GuessedTarget { triple, cpu, evidence })
}

/// The class for a register of which nothing is known.
pub fn plain_class(target: &Target) -> Option<RegClass> {
    target.class_named(match target.arch {
        Arch::Amdgpu => "vgpr_32",
        Arch::X86 => "gr32",
        Arch::Hexagon => "intregs",
        Arch::AArch64 => "gpr64",
        Arch::RiscV | Arch::Arm => "gpr",
        Arch::PowerPc => "gprc",
        Arch::SystemZ => "gr64bit",
    })
}

/// The registers that an AMDGPU function names under `machineFunctionInfo`, which a dump leaves out.
/// Being reserved, they are never `renamable`, and are read with no def or live-in before.
pub fn named_registers(function: &Function) -> Vec<(&'static str, PhysReg)> {
    let target = function.target();
    if target.arch != Arch::Amdgpu {
        return Vec::new();
    }
    let mut unexplained: Vec<PhysReg> = Vec::new();
    for block in function.blocks() {
        let mut known: Vec<PhysReg> = function[block].live_ins.iter().map(|it| it.reg).collect();
        for instruction in function.insts(block).map(|inst| &function[inst]) {
            let is_fixed = |operand: &&RegOperand| !operand.flags.contains(RegFlags::RENAMABLE);
            let reads = instruction.uses().filter(|operand| operand.reads()).filter(is_fixed);
            for reg in reads.filter_map(|operand| operand.reg.phys()) {
                let is_candidate =
                    target.reg_name(reg).starts_with("sgpr") && !unexplained.contains(&reg);
                if is_candidate && !known.iter().any(|&other| target.regs_overlap(reg, other)) {
                    unexplained.push(reg);
                }
            }
            for reg in instruction.defs().filter_map(|def| def.reg.phys()) {
                if !known.contains(&reg) {
                    known.push(reg);
                }
            }
        }
    }
    let find = |is_wanted: fn(&str) -> bool| {
        unexplained.iter().copied().find(|&reg| is_wanted(target.reg_name(reg)))
    };
    let roles = [
        ("scratchRSrcReg", find(|name| name.split('_').count() == 4)),
        ("frameOffsetReg", find(|name| name == "sgpr33")),
        ("stackPtrOffsetReg", find(|name| name == "sgpr32")),
    ];
    roles.into_iter().filter_map(|(key, reg)| Some((key, reg?))).collect()
}
