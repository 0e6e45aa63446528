//! Which target text is for, if it does not say.
//!
//! The target is told from the shapes of names and not from the tables, which the page would have
//! to download first, all of them.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::Isa;
use crate::targets::Arch;

/// Regular expressions for the names that speak for one target.
pub struct Cues {
    pub triple: &'static str,
    /// Classes, indexes and registers, in lower case. A register has its `$`.
    pub operands: &'static str,
    pub opcodes: &'static str,
}

struct Candidate {
    isa: &'static dyn Isa,
    triple: &'static str,
    operands: Regex,
    opcodes: Regex,
}

/// Among equals, the first wins.
static CANDIDATES: LazyLock<Vec<Candidate>> = LazyLock::new(|| {
    let whole = |pattern| Regex::new(&format!("^(?:{pattern})$")).expect("the cues are valid");
    let candidate = |isa: &'static dyn Isa| {
        let Cues { triple, operands, opcodes } = isa.cues()?;
        Some(Candidate { isa, triple, operands: whole(operands), opcodes: whole(opcodes) })
    };
    Arch::ALL.into_iter().map(super::of_arch).filter_map(candidate).collect()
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
    let evidence = |Candidate { operands, opcodes, .. }: &Candidate| -> Vec<String> {
        let speaks = |name: &&String| {
            let is_opcode = name.starts_with(|first: char| first == 't' || first.is_uppercase());
            (is_opcode && opcodes.is_match(name)) || operands.is_match(&name.to_ascii_lowercase())
        };
        names.iter().filter(speaks).cloned().collect()
    };
    let candidates = CANDIDATES.iter().map(|candidate| (candidate, evidence(candidate)));
    let (best, evidence) = candidates.rev().max_by_key(|(_, evidence)| evidence.len())?;
    let mut guess = GuessedTarget { triple: best.triple, cpu: None, evidence };
    best.isa.refine_guess(&mut guess, names);
    (!guess.evidence.is_empty()).then_some(guess)
}

pub(super) fn has_any(names: &[String], wanted: &[&str]) -> bool {
    names.iter().any(|name| wanted.iter().any(|word| name.eq_ignore_ascii_case(word)))
}
