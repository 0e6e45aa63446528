//! Which target text is for, if it does not say: the one that has most of its names.

use rustc_hash::FxHashSet;

use crate::targets::Arch;
use crate::targets::stems::Kind;

/// A line for each target: its name, and the stems of each [`Kind`], with tabs between.
const STEMS: &str = include_str!(concat!(env!("OUT_DIR"), "/stems.txt"));
/// Those that every target has, but for the generic ones.
const SHARED_OPCODES: &str = include_str!(concat!(env!("OUT_DIR"), "/shared_opcodes.txt"));

/// A word of an instruction. A physical register has its `$`.
pub type Name = (Kind, String);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GuessedTarget {
    pub triple: &'static str,
    pub cpu: Option<&'static str>,
    /// The names that spoke for it, those that the fewest other targets have first.
    pub evidence: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NoGuess {
    /// Every target could have all the names.
    NoEvidence,
    /// The triple of the closest target, if any is close, and the names that it lacks.
    PoorFit(Option<&'static str>, Vec<String>),
    /// The triples of the targets that fit best.
    Tie(Vec<&'static str>),
}

/// `names` are distinct.
pub fn guess_target(names: &[Name]) -> Result<GuessedTarget, NoGuess> {
    let names: Vec<&Name> = names.iter().filter(|name| !is_shared(name)).collect();
    let fits = fits(&names);
    let score = |fit: &[bool]| fit.iter().filter(|has| **has).count();
    let best_score = fits.iter().map(|(_, fit)| score(fit)).max().unwrap_or(0);
    let best: Vec<_> = fits.iter().filter(|(_, fit)| score(fit) == best_score).collect();
    let triple = |arch: Arch| arch.offered_triples()[0].1;
    let &(arch, ref fit) = best[0];

    // Any word may pass for a class, so only opcodes and registers count against a target.
    let is_firm = |at: &usize| names[*at].0 != Kind::Other;
    let lacking = (0..names.len()).filter(is_firm).filter(|&at| !fit[at]);
    let lacking: Vec<String> = lacking.map(|at| names[at].1.clone()).collect();
    if 2 * lacking.len() > best_score {
        return Err(NoGuess::PoorFit((best.len() == 1).then(|| triple(arch)), lacking));
    } else if best_score == 0 {
        return Err(NoGuess::NoEvidence);
    } else if best.len() > 1 {
        return Err(NoGuess::Tie(best.iter().map(|it| triple(it.0)).collect()));
    }
    let mut evidence: Vec<usize> = (0..names.len()).filter(|&at| fit[at]).collect();
    evidence.sort_by_key(|&at| fits.iter().filter(|(_, fit)| fit[at]).count());
    let evidence = evidence.into_iter().map(|at| names[at].1.clone()).collect();
    let mut guess = GuessedTarget { triple: triple(arch), cpu: None, evidence };
    let words: Vec<String> = names.iter().map(|name| name.1.clone()).collect();
    super::of_arch(arch).refine_guess(&mut guess, &words);
    Ok(guess)
}

fn is_shared((kind, name): &Name) -> bool {
    match kind {
        Kind::Opcode => {
            name.starts_with("G_")
                || name == "INPUT"
                || SHARED_OPCODES.split(' ').any(|it| it == name)
        }
        _ => name.eq_ignore_ascii_case("$noreg"),
    }
}

/// For each target, whether it has the stem of each name.
fn fits(names: &[&Name]) -> Vec<(Arch, Vec<bool>)> {
    let stems = names.iter().map(|(kind, name)| (*kind, kind.stems(name.trim_start_matches('$'))));
    let stems = Vec::from_iter(stems);
    let wanted: FxHashSet<(Kind, &str)> =
        stems.iter().flat_map(|(kind, both)| both.iter().map(|it| (*kind, &**it))).collect();
    let fit = |line: &'static str| {
        let mut fields = line.split('\t');
        let arch = Arch::with_tables(fields.next()?)?;
        let own = Kind::ALL.into_iter().zip(fields);
        let own = own.flat_map(|(kind, field)| field.split(' ').map(move |stem| (kind, stem)));
        let found: FxHashSet<_> = own.filter(|stem| wanted.contains(stem)).collect();
        let has =
            |(kind, both): &(Kind, [String; 2])| both.iter().any(|it| found.contains(&(*kind, it)));
        Some((arch, stems.iter().map(has).collect()))
    };
    STEMS.lines().filter_map(fit).collect()
}

pub(super) fn has_any(names: &[String], wanted: &[&str]) -> bool {
    names.iter().any(|name| wanted.iter().any(|word| name.eq_ignore_ascii_case(word)))
}
