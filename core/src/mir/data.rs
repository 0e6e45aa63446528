//! What memory holds before the function runs: the module's globals, and the constant pool.

use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashMap;

use super::Function;

/// A stretch of a constant. A list of them is in memory order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Datum {
    Bytes(Vec<u8>),
    Zeros(u64),
    /// `undef` or `poison`.
    Undefined(u64),
    /// The symbol has no `@` and no quotes.
    Address {
        symbol: String,
        offset: i64,
        bytes: u8,
    },
    /// Bytes with a definite value that is not worked out, such as a `blockaddress`.
    Unknown(u64),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Contents {
    /// The IR constant as written.
    pub text: String,
    /// Absent if the constant cannot be laid out.
    pub data: Option<Vec<Datum>>,
    /// In bytes, of an entry of the constant pool.
    pub alignment: Option<u64>,
}

impl Contents {
    pub fn size(&self) -> Option<u64> {
        let size = |datum: &Datum| match *datum {
            Datum::Bytes(ref bytes) => bytes.len() as u64,
            Datum::Address { bytes, .. } => bytes.into(),
            Datum::Zeros(bytes) | Datum::Undefined(bytes) | Datum::Unknown(bytes) => bytes,
        };
        Some(self.data.as_ref()?.iter().map(size).fold(0, u64::saturating_add))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Global {
    pub is_constant: bool,
    /// Absent for a declaration or an alias.
    pub contents: Option<Contents>,
    /// The symbol and offset that an alias stands for, if they are that simple.
    pub aliasee: Option<(String, i64)>,
    pub is_alias: bool,
    /// `extern_weak`: the program may lack it.
    pub is_weak: bool,
    /// `weak` or `linkonce`: the linker may take another definition.
    pub is_replaceable: bool,
}

/// A value that is parsed when first asked for. Most uses of a file never ask.
pub type Deferred<T> = LazyLock<T, Box<dyn FnOnce() -> T + Send>>;

pub type Globals = Deferred<FxHashMap<String, Deferred<Global>>>;

#[derive(Clone, Default)]
pub struct StaticData {
    pub globals: Option<Arc<Globals>>,
    /// By the `N` of `%const.N`.
    pub constant_pool: Option<Arc<Deferred<FxHashMap<u32, Contents>>>>,
}

impl Function {
    /// Whether the text had an IR module that the MIR refers to. In a log, later passes have changed it.
    pub fn has_module(&self) -> bool {
        self.data.globals.is_some() && !self.is_dumped
    }

    /// A variable, an alias or a weak function of the IR module, by its name without `@` and quotes.
    pub fn global(&self, name: &str) -> Option<&Global> {
        self.data.globals.as_ref()?.get(name).map(|global| &**global)
    }

    pub fn constant_pool_entry(&self, number: u32) -> Option<&Contents> {
        self.data.constant_pool.as_ref()?.get(&number)
    }
}
