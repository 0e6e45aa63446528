//! What the split needs to know of a WebAssembly module.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use wasmparser::{
    CustomSectionReader, ElementItems, ExternalKind, FuncType, FunctionBody, GlobalType,
    KnownCustom, MemoryType, Name, Operator, Parser, Payload, TableType, TypeRef,
    TypeSectionReader,
};

use super::Functions;

/// Functions are numbered as WebAssembly does it, with the imported ones first.
#[derive(Default)]
pub struct Module<'a> {
    pub bytes: &'a [u8],
    pub type_section: Option<TypeSectionReader<'a>>,
    pub types: Vec<FuncType>,
    pub tables: Vec<TableType>,
    pub memories: Vec<MemoryType>,
    pub globals: Vec<GlobalType>,
    pub imported: u32,
    pub function_types: Vec<u32>,
    /// The functions in a table.
    pub pointed_at: Functions,
    pub exported: Functions,
    names: HashMap<u32, &'a str>,
    exports: HashMap<&'a str, u32>,
    bodies: Vec<FunctionBody<'a>>,
    callees: Vec<Functions>,
}

impl<'a> Module<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Self> {
        let mut module = Self { bytes, ..Self::default() };
        for payload in Parser::new(0).parse_all(bytes) {
            module.add(payload?)?;
        }
        ensure!(!module.names.is_empty(), "the engine has lost its functions' names");
        Ok(module)
    }

    pub fn export(&self, name: &str) -> Result<u32> {
        self.exports.get(name).copied().with_context(|| format!("the engine has no `{name}`"))
    }

    pub fn name(&self, function: u32) -> &str {
        self.names.get(&function).copied().unwrap_or_default()
    }

    pub fn body(&self, function: u32) -> Option<&FunctionBody<'a>> {
        self.bodies.get(function.checked_sub(self.imported)? as usize)
    }

    pub fn callees(&self, function: u32) -> impl Iterator<Item = u32> {
        self.callees[function as usize].iter().copied()
    }

    /// `roots` and all that they call, without going into `known`.
    pub fn reach(&self, roots: impl IntoIterator<Item = u32>, known: &Functions) -> Functions {
        let (mut reached, mut pending) = (Functions::new(), Vec::from_iter(roots));
        while let Some(function) = pending.pop() {
            if !known.contains(&function) && reached.insert(function) {
                pending.extend(self.callees(function));
            }
        }
        reached
    }

    fn add(&mut self, payload: Payload<'a>) -> Result<()> {
        match payload {
            Payload::TypeSection(types) => {
                self.types = types.clone().into_iter_err_on_gc_types().collect::<Result<_, _>>()?;
                self.type_section = Some(types);
            }
            Payload::ImportSection(imports) => {
                for import in imports.into_imports() {
                    let TypeRef::Func(signature) = import?.ty else {
                        anyhow::bail!("the engine imports more than functions");
                    };
                    self.function_types.push(signature);
                    self.callees.push(Functions::new());
                    self.imported += 1;
                }
            }
            Payload::FunctionSection(functions) => {
                self.function_types.extend(functions.into_iter().collect::<Result<Vec<_>, _>>()?);
            }
            Payload::TableSection(tables) => {
                self.tables = tables.into_iter().map(|it| Ok(it?.ty)).collect::<Result<_>>()?;
            }
            Payload::MemorySection(memories) => {
                self.memories = memories.into_iter().collect::<Result<_, _>>()?;
            }
            Payload::GlobalSection(globals) => {
                self.globals = globals.into_iter().map(|it| Ok(it?.ty)).collect::<Result<_>>()?;
            }
            Payload::ExportSection(exports) => {
                for export in exports {
                    let export = export?;
                    if export.kind == ExternalKind::Func {
                        self.exported.insert(export.index);
                        self.exports.insert(export.name, export.index);
                    }
                }
            }
            Payload::StartSection { func, .. } => _ = self.exported.insert(func),
            Payload::ElementSection(elements) => {
                for element in elements {
                    if let ElementItems::Functions(functions) = element?.items {
                        self.pointed_at
                            .extend(functions.into_iter().collect::<Result<Vec<_>, _>>()?);
                    }
                }
            }
            Payload::CodeSectionEntry(body) => {
                let mut callees = Functions::new();
                for operator in body.get_operators_reader()? {
                    if let Operator::Call { function_index } = operator? {
                        callees.insert(function_index);
                    }
                }
                self.callees.push(callees);
                self.bodies.push(body);
            }
            Payload::CustomSection(section) => self.add_names(&section)?,
            _ => {}
        }
        Ok(())
    }

    fn add_names(&mut self, section: &CustomSectionReader<'a>) -> Result<()> {
        let KnownCustom::Name(subsections) = section.as_known() else { return Ok(()) };
        for subsection in subsections {
            if let Name::Function(names) = subsection? {
                for naming in names {
                    let naming = naming?;
                    self.names.insert(naming.index, naming.name);
                }
            }
        }
        Ok(())
    }
}
