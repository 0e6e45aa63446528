//! Writes the main module and the parts. `web/scripts/parts.ts` joins them again.
//!
//! A part imports the main module's memory, globals, tables and the functions that it calls. It puts
//! its entries into a table of its own, which the main module exports as `part:NAME`.

use std::collections::HashMap;

use anyhow::{Context, Result};
use wasm_encoder::reencode::{Error, Reencode, utils};
use wasm_encoder::{
    BlockType, CodeSection, ConstExpr, ElementSection, Elements, EntityType, ExportKind,
    ExportSection, Function, FunctionSection, ImportSection, RefType, TableSection, TableType,
    TypeSection,
};

use super::module::Module;
use super::{Functions, Part};

/// See `web/worker/src/main.rs`.
const LOADER: &str = "load_part";

type Written<T = ()> = Result<T, Error<String>>;

/// The new number of each function that a module keeps.
struct Numbers(HashMap<u32, u32>);

impl Numbers {
    fn of<'a>(functions: impl IntoIterator<Item = &'a u32>) -> Self {
        Self(functions.into_iter().copied().zip(0..).collect())
    }
}

impl Reencode for Numbers {
    type Error = String;

    fn function_index(&mut self, function: u32) -> Written<u32> {
        let lost = || Error::UserError(format!("function {function} is used, but was left out"));
        self.0.get(&function).copied().ok_or_else(lost)
    }
}

fn failure(error: Error<String>) -> anyhow::Error {
    anyhow::anyhow!("{error}")
}

fn table_of(part: &Part) -> TableType {
    let minimum = part.entries.len() as u64;
    TableType {
        element_type: RefType::FUNCREF,
        minimum,
        maximum: None,
        table64: false,
        shared: false,
    }
}

/// What a part calls in the main module.
fn borrowed_by(module: &Module, part: &Part) -> Functions {
    let callees = part.functions.iter().flat_map(|&function| module.callees(function));
    callees.filter(|callee| !part.functions.contains(callee)).collect()
}

/// All but functions, by the names that they are exported under.
fn shared_state(module: &Module) -> Written<Vec<(String, ExportKind, u32, EntityType)>> {
    let (mut numbers, mut state) = (Numbers::of([]), Vec::new());
    for (&table, at) in module.tables.iter().zip(0..) {
        state.push((
            format!("table{at}"),
            ExportKind::Table,
            at,
            numbers.table_type(table)?.into(),
        ));
    }
    for (&memory, at) in module.memories.iter().zip(0..) {
        let memory = numbers.memory_type(memory)?.into();
        state.push((format!("memory{at}"), ExportKind::Memory, at, memory));
    }
    for (&global, at) in module.globals.iter().zip(0..) {
        let global = numbers.global_type(global)?.into();
        state.push((format!("global{at}"), ExportKind::Global, at, global));
    }
    Ok(state)
}

pub fn part(module: &Module, part: &Part) -> Result<Vec<u8>> {
    let type_section = module.type_section.clone().context("the engine has no types")?;
    let borrowed = borrowed_by(module, part);
    let mut numbers = Numbers::of(borrowed.iter().chain(&part.functions));
    let signature = |function: u32| module.function_types[function as usize];

    let mut types = TypeSection::new();
    numbers.parse_type_section(&mut types, type_section).map_err(failure)?;
    let mut imports = ImportSection::new();
    for (name, _, _, entity) in shared_state(module).map_err(failure)? {
        imports.import("main", &name, entity);
    }
    imports.import("main", &format!("part:{}", part.name), table_of(part));
    for &function in &borrowed {
        imports.import("main", &function.to_string(), EntityType::Function(signature(function)));
    }
    let (mut functions, mut code) = (FunctionSection::new(), CodeSection::new());
    for &function in &part.functions {
        functions.function(signature(function));
        let body = module.body(function).context("a part has an imported function")?;
        numbers.parse_function_body(&mut code, body.clone()).map_err(failure)?;
    }
    let entries = Elements::Functions(part.entries.iter().map(|entry| numbers.0[entry]).collect());
    let mut elements = ElementSection::new();
    elements.active(Some(module.tables.len() as u32), &ConstExpr::i32_const(0), entries);

    let mut written = wasm_encoder::Module::new();
    written.section(&types).section(&imports).section(&functions).section(&elements).section(&code);
    Ok(written.finish())
}

pub fn main(module: &Module, kept: &Functions, parts: &[Part]) -> Result<Vec<u8>> {
    let stubs = parts.iter().flat_map(|part| &part.entries);
    let numbers = Numbers::of(kept.iter().chain(stubs));
    let loader = numbers.0[&module.export(LOADER)?];
    let mut written = wasm_encoder::Module::new();
    Main { module, kept, parts, numbers, loader }
        .parse_core_module(&mut written, wasmparser::Parser::new(0), module.bytes)
        .map_err(failure)?;
    Ok(written.finish())
}

struct Main<'a> {
    module: &'a Module<'a>,
    kept: &'a Functions,
    parts: &'a [Part<'a>],
    numbers: Numbers,
    loader: u32,
}

impl Main<'_> {
    fn table_of_part(&self, part: usize) -> u32 {
        (self.module.tables.len() + part) as u32
    }

    fn stub(&self, part: usize, slot: usize) -> Function {
        let signature = self.module.function_types[self.parts[part].entries[slot] as usize];
        let mut stub = Function::new([]);
        let mut code = stub.instructions();
        code.i32_const(slot as i32).table_get(self.table_of_part(part)).ref_is_null();
        code.if_(BlockType::Empty).i32_const(part as i32).call(self.loader).end();
        for parameter in 0..self.module.types[signature as usize].params().len() {
            code.local_get(parameter as u32);
        }
        code.i32_const(slot as i32).call_indirect(self.table_of_part(part), signature).end();
        stub
    }
}

impl Reencode for Main<'_> {
    type Error = String;

    fn function_index(&mut self, function: u32) -> Written<u32> {
        self.numbers.function_index(function)
    }

    fn parse_function_section(
        &mut self,
        functions: &mut FunctionSection,
        _: wasmparser::FunctionSectionReader,
    ) -> Written {
        let stubs = self.parts.iter().flat_map(|part| &part.entries);
        for &function in self.kept.range(self.module.imported..).chain(stubs) {
            functions.function(self.module.function_types[function as usize]);
        }
        Ok(())
    }

    fn parse_table_section(
        &mut self,
        tables: &mut TableSection,
        section: wasmparser::TableSectionReader,
    ) -> Written {
        utils::parse_table_section(self, tables, section)?;
        for part in self.parts {
            tables.table(table_of(part));
        }
        Ok(())
    }

    fn parse_export_section(
        &mut self,
        exports: &mut ExportSection,
        section: wasmparser::ExportSectionReader,
    ) -> Written {
        utils::parse_export_section(self, exports, section)?;
        for (name, kind, index, _) in shared_state(self.module)? {
            exports.export(&name, kind, index);
        }
        for (at, part) in self.parts.iter().enumerate() {
            exports.export(
                &format!("part:{}", part.name),
                ExportKind::Table,
                self.table_of_part(at),
            );
        }
        let borrowed = self.parts.iter().flat_map(|part| borrowed_by(self.module, part));
        for function in borrowed.collect::<Functions>() {
            exports.export(&function.to_string(), ExportKind::Func, self.function_index(function)?);
        }
        Ok(())
    }

    fn parse_code_section(
        &mut self,
        code: &mut CodeSection,
        _: wasmparser::CodeSectionReader,
    ) -> Written {
        for body in self.kept.iter().filter_map(|&function| self.module.body(function)) {
            self.numbers.parse_function_body(code, body.clone())?;
        }
        for (at, part) in self.parts.iter().enumerate() {
            (0..part.entries.len()).for_each(|slot| _ = code.function(&self.stub(at, slot)));
        }
        Ok(())
    }

    /// The names and the debugging information are of the old numbers.
    fn parse_custom_section(
        &mut self,
        _: &mut wasm_encoder::Module,
        _: wasmparser::CustomSectionReader,
    ) -> Written {
        Ok(())
    }
}
