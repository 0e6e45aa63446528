//! Builds one function from text: it turns names into ids, and collects what is wrong.

use std::cell::OnceCell;
use std::sync::Arc;

use lanescope_protocol::{Diagnostic, Span};
use rustc_hash::FxHashMap;

use super::cursor::Parsed;
use super::ir_module::{AddressSpaces, IrModule};
use super::outline::FunctionText;
use super::suggest::did_you_mean;
use crate::isa;
use crate::mir::{Block, Function, StackSlot, VReg, VRegData};
use crate::target::{Opcode, PhysReg, RegClass, SubIndex};

/// Looking for a similar name scans a whole table, so only the first mistakes get a suggestion.
const MAX_SUGGESTIONS: usize = 20;

pub struct Builder<'a, 'b> {
    pub function: Function,
    pub diagnostics: &'b mut Vec<Diagnostic>,
    pub blocks: FxHashMap<u32, Block>,
    /// By whether the object is fixed, and by the number that the input gave it.
    pub stack: FxHashMap<(bool, u32), StackSlot>,
    ir_module: &'b IrModule<'a>,
    local_spaces: OnceCell<AddressSpaces<'a>>,
    numbered: FxHashMap<u32, VReg>,
    named: FxHashMap<Arc<str>, VReg>,
    /// Where each virtual register is first named.
    first_mentions: Vec<Span>,
    classes: FxHashMap<Box<str>, Option<RegClass>>,
    indexes: FxHashMap<&'a str, SubIndex>,
    opcodes: FxHashMap<&'a str, Opcode>,
}

impl<'a, 'b> Builder<'a, 'b> {
    pub fn new(
        function: Function,
        ir_module: &'b IrModule<'a>,
        diagnostics: &'b mut Vec<Diagnostic>,
    ) -> Self {
        Self {
            function,
            diagnostics,
            blocks: FxHashMap::default(),
            stack: FxHashMap::default(),
            ir_module,
            local_spaces: OnceCell::new(),
            numbered: FxHashMap::default(),
            named: FxHashMap::default(),
            first_mentions: Vec::new(),
            classes: FxHashMap::default(),
            indexes: FxHashMap::default(),
            opcodes: FxHashMap::default(),
        }
    }

    pub fn build(mut self, text: &FunctionText<'a>) -> Function {
        let earlier = self.diagnostics.len();
        let body = text.section("body").map_or(&[][..], |section| &section.lines[1..]);
        self.declare_blocks(body);
        self.read_header(text);
        self.read_body(body);
        // After a mistake, a register's class may be on the part of a line that was not read.
        if !self.diagnostics[earlier..].iter().any(Diagnostic::is_error) {
            self.require_classes();
            self.attach_call_records(text);
            self.settle_properties(text);
        }
        self.function.reserved = Arc::new(isa::reserved::reserved_registers(&self.function));
        self.function
    }

    /// Records a failure, so that reading can go on.
    pub fn report<T>(&mut self, result: Parsed<T>) -> Option<T> {
        result.map_err(|error| self.diagnostics.push(*error)).ok()
    }

    /// The register that the input calls `%name`. Like llc, it numbers registers as they appear.
    pub fn vreg(&mut self, name: &str, span: Span) -> VReg {
        let number = name.parse::<u32>().ok();
        let known =
            number.map_or_else(|| self.named.get(name), |number| self.numbered.get(&number));
        if let Some(&reg) = known {
            return reg;
        }
        let name: Option<Arc<str>> = number.is_none().then(|| name.into());
        let reg = self.function.add_vreg(VRegData {
            written_number: number,
            name: name.clone(),
            ..VRegData::default()
        });
        self.numbered.extend(number.map(|number| (number, reg)));
        self.named.extend(name.map(|name| (name, reg)));
        self.first_mentions.push(span);
        reg
    }

    /// Applies what follows the colon in `%0:gr32`: a class, a register bank or `_`.
    pub fn constrain(&mut self, reg: VReg, name: &str, span: Span) -> Parsed<()> {
        let target = self.function.target();
        let class = match self.classes.get(name) {
            Some(&class) => class,
            None => *self.classes.entry(name.into()).or_insert(target.class_named(name)),
        };
        let Some(class) = class else {
            let bank = target.bank_names().find(|bank| *bank == name);
            if bank.is_none() && name != "_" {
                let classes = target.classes().map(|class| target.class_name(class));
                return Err(self.unknown("class", name, span, classes));
            }
            self.function[reg].bank = bank;
            return Ok(());
        };
        match self.function[reg].class.replace(class).filter(|earlier| *earlier != class) {
            None => Ok(()),
            Some(earlier) => {
                self.function[reg].class = Some(earlier);
                let message =
                    format!("this register has the class `{}` already", target.class_name(earlier));
                Err(Box::new(Diagnostic::error(message).at(span)))
            }
        }
    }

    pub fn phys_reg(&self, name: &str, span: Span) -> Parsed<PhysReg> {
        let target = self.function.target();
        let names = target.phys_regs().map(|reg| target.reg_name(reg));
        target.reg_named(name).ok_or_else(|| self.unknown("register", name, span, names))
    }

    pub fn sub_index(&mut self, name: &'a str, span: Span) -> Parsed<SubIndex> {
        if let Some(&index) = self.indexes.get(name) {
            return Ok(index);
        }
        let target = self.function.target();
        let names = target.sub_indexes().map(|index| target.sub_index_name(index));
        let index = target
            .sub_index_named(name)
            .ok_or_else(|| self.unknown("sub-register index", name, span, names))?;
        self.indexes.insert(name, index);
        Ok(index)
    }

    /// Warns once for each name that the tables lack.
    pub fn opcode(&mut self, name: &'a str, span: Span) -> Opcode {
        if let Some(&opcode) = self.opcodes.get(name) {
            return opcode;
        }
        let target = self.function.target();
        let opcode = target.opcode_named(name).unwrap_or_else(|| {
            let message = format!(
                "LLVM 22 has no opcode `{name}` for this target; it is taken to have side effects"
            );
            let help =
                self.suggest(name, target.opcodes().map(|opcode| target.opcode_name(opcode)));
            self.diagnostics.push(Diagnostic { help, ..Diagnostic::warning(message).at(span) });
            Opcode::UNKNOWN
        });
        self.opcodes.insert(name, opcode);
        opcode
    }

    pub fn block(&self, number: u32, span: Span) -> Parsed<Block> {
        let missing = || {
            Box::new(
                Diagnostic::error(format!("this function has no block `bb.{number}`")).at(span),
            )
        };
        self.blocks.get(&number).copied().ok_or_else(missing)
    }

    pub fn stack_slot(&self, is_fixed: bool, number: u32, span: Span) -> Parsed<StackSlot> {
        self.stack.get(&(is_fixed, number)).copied().ok_or_else(|| {
            let key = if is_fixed { "fixedStack" } else { "stack" };
            Box::new(
                Diagnostic::error(format!(
                    "there is no object with the id {number} under `{key}:`"
                ))
                .at(span),
            )
        })
    }

    /// The address space of `%name` or `@name` in the IR module.
    pub fn address_space_of(&self, value: &str) -> u32 {
        let spaces = if value.starts_with('@') {
            self.ir_module.global_address_spaces()
        } else {
            self.local_spaces
                .get_or_init(|| self.ir_module.local_address_spaces(&self.function.name))
        };
        spaces.get(value).copied().unwrap_or(0)
    }

    pub fn unknown<'n>(
        &self,
        kind: &str,
        name: &str,
        span: Span,
        known: impl Iterator<Item = &'n str>,
    ) -> Box<Diagnostic> {
        let error = Diagnostic::error(format!("no {kind} `{name}`")).at(span);
        Box::new(Diagnostic { help: self.suggest(name, known), ..error })
    }

    fn suggest<'n>(&self, name: &str, known: impl Iterator<Item = &'n str>) -> Option<String> {
        (self.diagnostics.len() < MAX_SUGGESTIONS).then(|| did_you_mean(name, known)).flatten()
    }

    fn require_classes(&mut self) {
        for (reg, &span) in self.function.vregs().zip(&self.first_mentions) {
            let data = &self.function[reg];
            if data.class.is_none()
                && data.generic_type.is_none()
                && self.function.is_referenced(reg)
            {
                let name = super::print::register_name(&self.function, reg);
                let help = format!(
                    "write `{name}:CLASS` at one of its mentions, or list it under `registers:`"
                );
                self.diagnostics.push(
                    Diagnostic::error(format!("`{name}` has no class")).at(span).with_help(help),
                );
            }
        }
    }
}
