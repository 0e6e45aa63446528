//! The table from a target's opcodes to their meanings, resolved on first use.

use std::sync::{Arc, Mutex, PoisonError};

use super::conditions::Conditions;
use super::families;
use crate::meaning::Context;
use crate::targets::{Opcode, Target};

/// Says what one instruction does.
pub type Meaning = Arc<dyn Fn(&Context) + Send + Sync>;

/// The first row that names an opcode counts. Patterns are those of [`families`].
pub struct Meanings {
    pub target: &'static Target,
    rows: Vec<Option<Meaning>>,
    pub conditions: Conditions,
    /// Each pattern, with an opcode that got its meaning from it.
    #[cfg(test)]
    pub caught: Vec<(String, Opcode)>,
}

impl Meanings {
    pub fn of(target: &'static Target) -> &'static Self {
        static TABLES: Mutex<Vec<&'static Meanings>> = Mutex::new(Vec::new());
        let mut tables = TABLES.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(table) = tables.iter().find(|table| table.target == target) {
            return table;
        }
        let mut table = Self {
            target,
            rows: vec![None; target.familiar_opcode_count()],
            conditions: Conditions::new(target),
            #[cfg(test)]
            caught: Vec::new(),
        };
        super::of(target).define_meanings(&mut table);
        super::generic::define(&mut table);
        let table = Box::leak(Box::new(table));
        tables.push(table);
        table
    }

    pub fn get(&self, opcode: Opcode) -> Option<&Meaning> {
        self.rows.get(opcode.index())?.as_ref()
    }

    /// Gives one meaning to all the opcodes that `patterns` name.
    pub fn add(
        &mut self,
        patterns: impl AsRef<str>,
        meaning: impl Fn(&Context) + Send + Sync + 'static,
    ) {
        let meaning: Meaning = Arc::new(meaning);
        self.fill(patterns.as_ref(), &mut |_| Some(meaning.clone()));
    }

    /// The same where the meaning depends on the name, which `meaning` takes apart once.
    pub fn add_each<M: Fn(&Context) + Send + Sync + 'static>(
        &mut self,
        patterns: impl AsRef<str>,
        meaning: impl Fn(&'static str) -> Option<M>,
    ) {
        self.fill(patterns.as_ref(), &mut |name| Some(Arc::new(meaning(name)?)));
    }

    /// Makes the meanings that `patterns` already have unsupported where `is_refused`.
    pub fn refuse(&mut self, patterns: &str, is_refused: fn(&Context) -> bool) {
        self.require(patterns, move |m| m.require(!is_refused(m)));
    }

    /// Puts a check, which may call [`Context::unsupported`], before the meanings that `patterns` already have.
    pub fn require(
        &mut self,
        patterns: &str,
        check: impl Fn(&Context) + Copy + Send + Sync + 'static,
    ) {
        for opcode in families::members(self.target, patterns) {
            if let Some(Some(row)) = self.rows.get_mut(opcode.index()) {
                let meaning = row.clone();
                *row = Arc::new(move |m: &Context| {
                    check(m);
                    meaning(m);
                });
            }
        }
    }

    fn fill(&mut self, patterns: &str, meaning: &mut dyn FnMut(&'static str) -> Option<Meaning>) {
        for opcode in families::members(self.target, patterns) {
            if let Some(row @ None) = self.rows.get_mut(opcode.index()) {
                *row = meaning(self.target.opcode_name(opcode));
                #[cfg(test)]
                self.caught.extend(row.is_some().then(|| (patterns.into(), opcode)));
            }
        }
    }
}
