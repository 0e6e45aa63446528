//! Suggestions for misspelt names.

/// "did you mean `vreg_128`?", if a candidate is close enough to be what was meant.
pub fn did_you_mean<'a>(
    written: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<String> {
    let written = written.to_ascii_lowercase();
    let tolerance = (written.len() / 3).clamp(1, 3);
    let plausible = candidates.into_iter().filter(|it| may_be_within(tolerance, &written, it));
    let scored = plausible.map(|candidate| {
        let folded = candidate.to_ascii_lowercase();
        let common_prefix = folded.bytes().zip(written.bytes()).take_while(|(a, b)| a == b).count();
        (strsim::osa_distance(&written, &folded), std::cmp::Reverse(common_prefix), candidate)
    });
    let (_, _, closest) = scored.filter(|(distance, ..)| *distance <= tolerance).min()?;
    Some(format!("did you mean `{closest}`?"))
}

/// Whether one keystroke, or the wrong case, makes `written` of `known`.
pub fn is_slip(written: &str, known: &str) -> bool {
    written.eq_ignore_ascii_case(known)
        || (may_be_within(1, written, known) && strsim::osa_distance(written, known) <= 1)
}

/// A quick test before the slow one: an edit takes at most one letter from a name and adds one.
fn may_be_within(edits: usize, one: &str, other: &str) -> bool {
    let letters = |name: &str| {
        name.bytes().fold(0u64, |set, byte| set | 1 << (byte.to_ascii_uppercase() % 64))
    };
    one.len().abs_diff(other.len()) <= edits && {
        let (one, other) = (letters(one), letters(other));
        (one & !other).count_ones().max((other & !one).count_ones()) as usize <= edits
    }
}
