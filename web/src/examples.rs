//! The files of `examples/`.

const FILES: &[(&str, Option<&str>)] = include!(concat!(env!("OUT_DIR"), "/examples.rs"));

pub const MISCOMPILE: &str = "miscompile";

pub struct Example {
    pub title: &'static str,
    /// What goes wrong in it, if anything: [`MISCOMPILE`], `crash` or `hazard`.
    pub trouble: Option<&'static str>,
    pub text: &'static str,
    /// What llc made of it, if that is the point.
    pub output: Option<&'static str>,
}

/// Those with a miscompile come first, and the page opens on the first of all.
pub fn examples() -> impl Iterator<Item = Example> {
    let all = || FILES.iter().map(|&(text, output)| described(text, output));
    let has_miscompile = |example: &Example| example.trouble == Some(MISCOMPILE);
    all().filter(has_miscompile).chain(all().filter(move |example| !has_miscompile(example)))
}

/// The first line is a comment: `# Hexagon: a PHI loses its index (miscompile)`.
fn described(text: &'static str, output: Option<&'static str>) -> Example {
    let line = text.lines().next().unwrap_or_default().trim_start_matches(['#', ' ']);
    match line.strip_suffix(')').and_then(|line| line.rsplit_once(" (")) {
        Some((title, trouble)) => Example { title, trouble: Some(trouble), text, output },
        None => Example { title: line, trouble: None, text, output },
    }
}
