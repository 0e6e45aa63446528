//! Builds one function from text: it turns names into ids, and collects what is wrong.

use std::cell::OnceCell;
use std::sync::Arc;

use cranelift_entity::SecondaryMap;
use lanescope_protocol::{Diagnostic, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::mir::{Block, Function, IrObject, Operand, RegMask, StackSlot, VReg, VRegData, Yaml};
use crate::targets::{Opcode, PhysReg, RegClass, SubIndex};
use crate::text::cursor::Parsed;
use crate::text::ir::module::{AddressSpaces, IrModule};
use crate::text::ir::objects::IrObjects;
use crate::text::limits::admit_number;

pub struct Builder<'a, 'b> {
    pub function: Function,
    pub diagnostics: &'b mut Vec<Diagnostic>,
    /// Of this function and those before it.
    pub instruction_count: &'b mut usize,
    pub blocks: FxHashMap<u32, Block>,
    /// By whether the object is fixed, and by the number that the input gave it.
    pub stack: FxHashMap<(bool, u32), StackSlot>,
    ir_module: &'b IrModule<'a>,
    local_spaces: OnceCell<AddressSpaces<'a>>,
    objects: OnceCell<IrObjects<'a>>,
    numbered: FxHashMap<u32, VReg>,
    named: FxHashMap<Arc<str>, VReg>,
    /// Where each virtual register is first named.
    first_mentions: Vec<Span>,
    /// Which of them are under `registers:`.
    pub is_listed: SecondaryMap<VReg, bool>,
    pub classes: FxHashMap<Box<str>, Option<RegClass>>,
    pub indexes: FxHashMap<&'a str, SubIndex>,
    pub registers: FxHashMap<&'a str, PhysReg>,
    pub opcodes: FxHashMap<&'a str, Opcode>,
    pub listed_masks: FxHashMap<&'a str, RegMask>,
    /// How many diagnostics are about other functions.
    pub earlier_diagnostics: usize,
    /// The text is a dump or loose lines, not YAML.
    pub is_listing: bool,
    /// What the text names and does not have is made up.
    pub is_fragment: bool,
    /// The syntax is that from before 2018.
    pub is_legacy: bool,
    /// Up to LLVM 6, `%eax` was a physical register.
    pub percent_may_be_physical: bool,
    /// How many fixed stack objects a dump lists.
    pub fixed_count: i64,
    /// Blocks that a fragment names and does not have.
    pub added_blocks: Vec<Block>,
    /// Registers with a class that the tables lack.
    pub unclassed: Vec<VReg>,
    /// Names from other versions that have had their warning.
    pub foreign_names: FxHashSet<Box<str>>,
    /// Present once the instruction being read has such a name: the operands that stand in for it.
    pub foreign: Option<Vec<Operand>>,
}

impl<'a, 'b> Builder<'a, 'b> {
    pub fn new(
        function: Function,
        ir_module: &'b IrModule<'a>,
        diagnostics: &'b mut Vec<Diagnostic>,
        instruction_count: &'b mut usize,
    ) -> Self {
        Self {
            function,
            earlier_diagnostics: diagnostics.len(),
            diagnostics,
            instruction_count,
            listed_masks: FxHashMap::default(),
            is_listing: false,
            is_fragment: false,
            is_legacy: false,
            percent_may_be_physical: false,
            fixed_count: 0,
            added_blocks: Vec::new(),
            unclassed: Vec::new(),
            foreign_names: FxHashSet::default(),
            foreign: None,
            blocks: FxHashMap::default(),
            stack: FxHashMap::default(),
            ir_module,
            local_spaces: OnceCell::new(),
            objects: OnceCell::new(),
            numbered: FxHashMap::default(),
            named: FxHashMap::default(),
            first_mentions: Vec::new(),
            is_listed: SecondaryMap::new(),
            classes: FxHashMap::default(),
            indexes: FxHashMap::default(),
            registers: FxHashMap::default(),
            opcodes: FxHashMap::default(),
        }
    }

    /// Records a failure, so that reading can go on.
    pub fn report<T>(&mut self, result: Parsed<T>) -> Option<T> {
        result.map_err(|error| self.diagnostics.push(*error)).ok()
    }

    /// The register that the input calls `%name`. Like llc, it numbers registers as they appear.
    pub fn vreg(&mut self, name: &str, span: Span) -> VReg {
        if let Ok(number) = name.parse() {
            return self.numbered_vreg(number, span);
        }
        if let Some(&reg) = self.named.get(name) {
            return reg;
        }
        let name: Arc<str> = name.into();
        let reg =
            self.function.add_vreg(VRegData { name: Some(name.clone()), ..VRegData::default() });
        self.named.insert(name, reg);
        self.first_mentions.push(span);
        reg
    }

    pub fn reserve_vregs(&mut self, count: usize) {
        self.function.reserve_vregs(count);
        self.numbered.reserve(count);
        self.is_listed.resize(self.function.vregs().len() + count);
    }

    pub fn numbered_vreg(&mut self, number: u32, span: Span) -> VReg {
        *self.numbered.entry(number).or_insert_with(|| {
            self.first_mentions.push(span);
            self.function.add_vreg(VRegData { written_number: Some(number), ..VRegData::default() })
        })
    }

    pub fn known_vreg(&self, number: u32) -> Option<VReg> {
        self.numbered.get(&number).copied()
    }

    pub fn first_mention(&self, reg: VReg) -> Option<Span> {
        self.first_mentions.get(reg.as_u32() as usize).copied()
    }

    pub fn has_vreg_named(&self, name: &str) -> bool {
        self.named.contains_key(name)
    }

    pub fn block(&self, number: u32, span: Span) -> Parsed<Block> {
        let missing = || {
            Box::new(
                Diagnostic::error(format!("this function has no block `bb.{number}`")).at(span),
            )
        };
        self.blocks.get(&number).copied().ok_or_else(missing)
    }

    /// A fragment has whichever objects it names.
    pub fn stack_slot(&mut self, is_fixed: bool, number: u32, span: Span) -> Parsed<StackSlot> {
        match self.stack.get(&(is_fixed, number)) {
            Some(&slot) => Ok(slot),
            None if self.is_fragment => {
                let number = admit_number("stack object", Some(number), span)?;
                Ok(self.add_stack_object(is_fixed, number, Yaml::default()))
            }
            None => {
                let key = if is_fixed { "fixedStack" } else { "stack" };
                let message = format!("there is no object with the id {number} under `{key}:`");
                Err(Box::new(Diagnostic::error(message).at(span)))
            }
        }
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

    /// The object that an IR value, or a constant, points into.
    pub fn object_of(&self, value: &str) -> Option<IrObject> {
        let objects = self.objects.get_or_init(|| self.ir_module.objects(&self.function.name));
        let is_unsure = |object: &IrObject| {
            matches!(object, IrObject::Global(_)) && self.ir_module.has_aliases()
        };
        objects.of(value).filter(|object| !is_unsure(object))
    }
}
