//! Each hunk of a diff needs the same assumptions. Saying them twenty times would bury the verdicts.

use lanescope_protocol::Diagnostic;
use rustc_hash::FxHashMap;

/// Keeps every error, and the first note or warning of each kind, with a count of the others.
pub fn summarize(diagnostics: &mut Vec<Diagnostic>) {
    let kind = |it: &Diagnostic| it.message.split('`').next().unwrap_or_default().to_owned();
    let mut counts: FxHashMap<String, usize> = FxHashMap::default();
    for diagnostic in diagnostics.iter().filter(|it| !it.is_error()) {
        *counts.entry(kind(diagnostic)).or_default() += 1;
    }
    diagnostics.retain_mut(|diagnostic| {
        if diagnostic.is_error() {
            return true;
        }
        let count = counts.remove(&kind(diagnostic));
        if let Some(count @ 2..) = count {
            diagnostic.message += &format!(" (and {} more like this)", count - 1);
        }
        count.is_some()
    });
}
