//! Making a file that llc reads of one that lacks its IR module, as a dump or a fragment does.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::file::MirFile;
use super::ir::words::escaped;
use crate::isa;
use crate::mir::{
    Function, Inst, Instruction, KeptSection, LiveIn, Operand, Pointer, Reg, RegOperand,
    SymbolKind, VReg,
};
use crate::targets::{LaneMask, Opcode, OpcodeTrait, PhysReg};

/// Drops whatever refers to an IR module that is not there, and declares the globals that remain.
pub fn make_standalone(file: &mut MirFile) {
    for function in &mut file.functions {
        let is_input = |&inst: &Inst| function[inst].opcode == Opcode::INPUT;
        let inputs = Vec::from_iter(function.all_insts().filter(is_input));
        let regs = Vec::from_iter(inputs.iter().filter_map(|&it| function[it].reg(0)?.reg.virt()));
        inputs.into_iter().for_each(|inst| function.remove(inst));
        define_as_arguments(function, &regs);
    }
    if file.ir_module.is_none() {
        file.functions.iter_mut().for_each(forget_ir);
        file.ir_module = declarations(&file.functions);
    }
}

/// Gives each a value at the entry, from a register that the function has no other use for.
pub fn define_as_arguments(function: &mut Function, regs: &[VReg]) {
    let Some(entry) = function.entry() else { return };
    let target = function.target();
    let operands = function.all_insts().flat_map(|inst| function[inst].regs());
    let named = operands.filter_map(|operand| operand.reg.phys());
    let named = named.chain(function[entry].live_ins.iter().map(|live_in| live_in.reg));
    let mut taken = FxHashSet::from_iter(named.flat_map(|reg| target.units(reg)));
    for &reg in regs {
        let is_free = |&reg: &PhysReg| {
            !function.is_reserved(reg) && !target.units(reg).any(|unit| taken.contains(&unit))
        };
        let source = function[reg]
            .class
            .and_then(|class| function.subtarget.allocation_order(class).find(is_free));
        let instruction = match source {
            Some(source) => Instruction::copy(RegOperand::def(reg), RegOperand::read(source)),
            None => Instruction::implicit_def(RegOperand::def(reg)),
        };
        taken.extend(source.into_iter().flat_map(|reg| target.units(reg)));
        function[entry].live_ins.extend(source.map(|reg| LiveIn { reg, lanes: LaneMask::ALL }));
        function.insert(function.after_phis(entry), instruction);
    }
}

fn forget_ir(function: &mut Function) {
    for block in function.blocks().collect::<Vec<_>>() {
        let data = &mut function[block];
        data.name.clear();
        data.attributes.retain(|attribute| !attribute.starts_with("%ir-block"));
        for attribute in data.attributes.iter_mut().filter(|it| it.contains("address-taken")) {
            *attribute = "machine-block-address-taken".into();
        }
        data.attributes.dedup();
    }
    for object in function.stack.values_mut() {
        object.name.clear();
        let debug_keys = ["debug-info-variable", "debug-info-expression", "debug-info-location"];
        object.fields = object.fields.without(&debug_keys);
    }
    for inst in function.all_insts().collect::<Vec<_>>() {
        if function[inst].is_debug() {
            function.remove(inst);
        } else {
            function.edit(inst, forget_ir_operands);
        }
    }
    forget_unused_registers(function);
    let adjusts_stack = function.all_insts().any(|inst| {
        function.is(inst, OpcodeTrait::Call) && !function.is(inst, OpcodeTrait::Return)
            || function.target().is_frame_opcode(function[inst].opcode)
    });
    let kept = Arc::make_mut(&mut function.kept);
    kept.retain(|section| {
        !matches!(&*section.key, "machineMetadataNodes" | "debugValueSubstitutions")
    });
    if adjusts_stack && kept.iter().all(|section| section.key != "frameInfo") {
        let text = "frameInfo:\n  adjustsStack: true\n  hasCalls: true\n".into();
        kept.push(KeptSection { key: "frameInfo".into(), text, value: None });
    }
}

fn forget_ir_operands(instruction: &mut Instruction) {
    let is_metadata = |operand: &Operand| matches!(operand, Operand::Symbol(it) if it.kind == SymbolKind::Metadata);
    if instruction.is_inline_asm() {
        instruction.operands.retain(|operand| !is_metadata(operand));
    }
    if let (Opcode::CFI_INSTRUCTION, [Operand::Symbol(directive)]) =
        (instruction.opcode, &mut instruction.operands[..])
    {
        let text = directive.text.replace("<mcsymbol >", "");
        *directive = Arc::new(crate::mir::Symbol { kind: directive.kind, text });
    }
    if instruction.annotations.is_some() {
        let trailing = &mut instruction.annotations_mut().trailing;
        trailing.retain(|(key, text)| {
            !text.starts_with(['!', '<']) && *key != "debug-instr-number"
                || text.starts_with("<mcsymbol")
        });
    }
    for memory in &mut instruction.memory {
        memory.metadata.clear();
        if matches!(memory.pointer, Pointer::Ir(_)) {
            (memory.base_alignment, memory.offset) = (memory.alignment(), 0);
            memory.pointer = Pointer::Unknown;
        }
    }
}

/// A module with an empty definition of each function, if one is needed at all.
fn declarations(functions: &[Function]) -> Option<Arc<str>> {
    let mut globals = BTreeSet::new();
    for function in functions {
        for instruction in function.all_insts().map(|inst| &function[inst]) {
            let symbols =
                instruction.operands.iter().filter_map(|operand| match operand.unflagged() {
                    Operand::Symbol(symbol) if symbol.kind == SymbolKind::Global => {
                        Some(&*symbol.text)
                    }
                    _ => None,
                });
            let entries = instruction.memory.iter().filter_map(|memory| match &memory.pointer {
                Pointer::Pseudo(text) => {
                    text.strip_prefix("call-entry ").filter(|it| it.starts_with('@'))
                }
                _ => None,
            });
            globals.extend(symbols.chain(entries).map(global_name));
        }
    }
    let traits = |function: &Function| {
        let convention =
            function.ir.keywords.iter().find(|word| isa::spelling::is_convention(word));
        let attributes = function.ir.attributes.iter();
        let attributes =
            attributes.filter(|(key, _)| key.starts_with("target-") || key == "frame-pointer");
        let attributes: String =
            attributes.map(|(key, value)| format!(" \"{key}\"=\"{value}\"")).collect();
        (convention.map(|word| format!("{word} ")).unwrap_or_default(), attributes)
    };
    if globals.is_empty() && functions.iter().all(|it| traits(it) == Default::default()) {
        return None;
    }
    let mut module = String::new();
    let is_function = |name: &&str| {
        functions.iter().any(|function| function.name == *name || escaped(&function.name) == *name)
    };
    // Unnamed globals must be declared in order, and without a gap.
    let unnamed = globals.iter().filter_map(|name| name.parse::<u16>().ok()).max();
    module.extend(
        unnamed
            .iter()
            .flat_map(|&last| 0..=last)
            .map(|it| format!("  @{it} = external global i8\n")),
    );
    for name in
        globals.into_iter().filter(|name| !is_function(name) && name.parse::<u16>().is_err())
    {
        module += &format!("  {} = external global i8\n", ir_name(name));
    }
    for function in functions {
        let (convention, attributes) = traits(function);
        let name = ir_name(&escaped(&function.name));
        module += &format!("  define {convention}void {name}(){attributes} {{ unreachable }}\n");
    }
    Some(module.into())
}

/// From `@name + 4` or `@"odd name"`.
fn global_name(operand: &str) -> &str {
    let name = operand.trim_start_matches('@');
    match name.strip_prefix('"') {
        Some(quoted) => quoted.split('"').next(),
        None => name.split(' ').next(),
    }
    .unwrap_or_default()
}

fn ir_name(name: &str) -> String {
    let is_plain =
        name.bytes().all(super::cursor::is_name_byte) && !name.starts_with(char::is_numeric);
    if is_plain { format!("@{name}") } else { format!("@\"{name}\"") }
}

/// The header must not name a register that the body no longer has, since it would have no class.
pub fn forget_unused_registers(function: &mut Function) {
    for reg in function.vregs() {
        if function[reg].hint.and_then(Reg::virt).is_some_and(|hint| !function.is_referenced(hint))
        {
            function[reg].hint = None;
        }
    }
    for position in 0..function.live_ins.len() {
        function.live_ins[position].1 =
            function.live_ins[position].1.filter(|&it| function.is_referenced(it));
    }
}
