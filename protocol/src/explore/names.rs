//! Names as they are displayed.

/// Shortens the names of long tuples for display: `sub1_sub2_sub3_sub4` becomes `sub1_…_sub4`.
pub fn abbreviate(text: &str) -> String {
    let is_in_name = |character: char| character.is_ascii_alphanumeric() || character == '_';
    fn stem(part: &str) -> Option<&str> {
        Some(part.trim_end_matches(|character: char| character.is_ascii_digit()))
            .filter(|stem| stem.len() < part.len())
    }
    let mut short = String::new();
    for piece in text.split_inclusive(|character| !is_in_name(character)) {
        let name = piece.trim_end_matches(|character| !is_in_name(character));
        let parts: Vec<&str> = name.split('_').collect();
        // A member of the tuple may have several parts, as `sub1_lo16` has.
        let members: Vec<usize> =
            (0..parts.len()).filter(|&at| stem(parts[at]) == stem(parts[0])).collect();
        match members[..] {
            [_, second, _, .., last] if parts.iter().all(|part| stem(part).is_some()) => {
                short += &[&parts[..second], &["…"], &parts[last..]].concat().join("_");
                short += &piece[name.len()..];
            }
            _ => short += piece,
        }
    }
    short
}

#[cfg(test)]
mod tests {
    use super::abbreviate;

    #[test]
    fn only_long_runs_are_abbreviated() {
        assert_eq!(
            abbreviate("$s0_s1_s2_s3 = COPY %0.sub1_sub2_sub3_sub4_sub5, é"),
            "$s0_…_s3 = COPY %0.sub1_…_sub5, é"
        );
        assert_eq!(abbreviate("s1_lo16_s1_hi16_s2_lo16_s2_hi16"), "s1_lo16_…_s2_hi16");
        let kept = "V_CVT_F32_F16_e32 %0.sub0_sub1_sub2";
        assert_eq!(abbreviate(kept), kept);
    }
}
