//! The files of `examples/`. The first is what the page opens on.

pub const EXAMPLES: &[&str] = include!(concat!(env!("OUT_DIR"), "/examples.rs"));

/// An example's first line is a comment that gives its title.
pub fn title(example: &str) -> &str {
    example.lines().next().unwrap_or_default().trim_start_matches(['#', ' '])
}
