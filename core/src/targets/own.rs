//! Tables that the user has made from their own LLVM.

use std::sync::{Mutex, OnceLock, PoisonError};

use lanescope_protocol::tables::{Error, Header};

use super::blob::{Blob, Loaded};
use super::inheritance::Inheritance;
use super::{Arch, Target, Triple, validation};

pub struct OwnTables {
    /// As [`Header::name`] gives it.
    pub name: String,
    installed: OnceLock<(Header, Blob)>,
    target: OnceLock<&'static Target>,
}

impl OwnTables {
    /// The place for the tables of this name, whether or not they have been installed.
    pub fn named(name: &str) -> &'static Self {
        static ALL: Mutex<Vec<&'static OwnTables>> = Mutex::new(Vec::new());
        let mut all = ALL.lock().unwrap_or_else(PoisonError::into_inner);
        all.iter().copied().find(|tables| tables.name == name).unwrap_or_else(|| {
            let (installed, target) = Default::default();
            let tables = Box::leak(Box::new(Self { name: name.into(), installed, target }));
            all.push(tables);
            tables
        })
    }

    /// The file is not trusted.
    pub fn install(name: &str, file: &[u8]) -> Loaded<()> {
        let (header, columns) = Header::verify(file)?;
        if header.name() != name {
            return Err(Error::Damaged(format!("they are `{}`, not `{name}`", header.name())));
        }
        let blob = Blob::unpack(columns)?;
        validation::validate(&blob)?;
        Target::load(Arch::Other, &blob)?;
        Self::named(name).installed.get_or_init(|| (header, blob));
        Ok(())
    }

    /// The error names the tables that must be installed first: these, or LLVM 22's for the same machine.
    pub fn target(&'static self) -> Result<&'static Target, &'static str> {
        let (header, blob) = self.installed.get().ok_or(&*self.name)?;
        let namesake = Arch::with_tables(&header.target);
        let base = namesake.or_else(|| Some(Triple::parse(&header.target)?.arch));
        let base = base.map(|arch| Target::get(arch).ok_or(arch.table_name())).transpose()?;
        Ok(self.target.get_or_init(|| {
            let load = |arch| {
                let target =
                    Target::load(arch, blob).expect("they loaded when they were installed");
                Target { own: Some(header), ..target }
            };
            let alone = &*Box::leak(Box::new(load(Arch::Other)));
            let Some(inheritance) = base.and_then(|base| Inheritance::new(alone, base)) else {
                return alone;
            };
            let mut heir = load(inheritance.base.arch);
            heir.opcodes.inheritance = Some(inheritance);
            Box::leak(Box::new(heir))
        }))
    }
}

impl Target {
    /// Of the user's own tables: whether they can serve `triple`.
    pub fn is_for(&self, triple: &Triple) -> bool {
        let name = self.own.map(|own| &*own.target);
        let is_like = |known: Triple| {
            known.arch == triple.arch
                && (known.arch != Arch::Other || known.machine() == triple.machine())
        };
        self.triples().chain(name).map(Triple::parse_any).any(is_like)
    }
}
