//! The parts of both programs' texts that are compared, without what may differ.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

/// By name.
pub type Functions<T> = BTreeMap<String, T>;

macro_rules! regex {
    ($pattern:literal) => {{
        static REGEX: LazyLock<Regex> = LazyLock::new(|| Regex::new($pattern).unwrap());
        &*REGEX
    }};
}

/// Those of the file's first RUN line that choose the target.
pub fn target_flags(text: &str) -> impl Iterator<Item = &str> {
    let line = text.lines().find(|line| line.contains("RUN:")).unwrap_or_default();
    let flag = regex!(r"--?(mtriple|march|mcpu|mattr)[= ]\S+|--?enable-subreg-liveness\S*");
    flag.find_iter(line).flat_map(|flag| flag.as_str().split(' '))
}

/// Whether some function has `property: false`.
pub fn lacks(mir: &str, property: &str) -> bool {
    let mut values = mir.lines().filter_map(|line| line.strip_prefix(property)?.strip_prefix(':'));
    values.any(|value| value.trim() == "false")
}

/// Without indentation and empty lines.
pub fn bodies(mir: &str) -> Functions<String> {
    let body = |document: &str| {
        let name = document.lines().find_map(|line| line.strip_prefix("name:"))?;
        let lines = document.split_once("\nbody:")?.1.lines().skip(1).map(str::trim);
        let lines: Vec<&str> = lines.filter(|line| !matches!(*line, "" | "...")).collect();
        Some((name.trim().trim_matches(['\'', '"']).into(), lines.join("\n")))
    };
    mir.split("\n---")
        .filter_map(body)
        .filter(|(_, body): &(String, String)| !body.is_empty())
        .collect()
}

/// With virtual registers numbered in the order in which they appear.
pub fn renumbered_bodies(mir: &str) -> Functions<String> {
    let mut bodies = bodies(mir);
    for body in bodies.values_mut() {
        let mut numbers = HashMap::new();
        let renumber = |register: &Captures| {
            let next = numbers.len();
            format!("%{}", numbers.entry(register[0].to_owned()).or_insert(next))
        };
        *body = regex!(r"%\d+").replace_all(body, renumber).into_owned();
    }
    bodies
}

/// A copy counts 1, and an access of the stack 3.
pub fn allocation_cost(body: &str) -> usize {
    let cost =
        |line: &str| if line.contains("%stack.") { 3 } else { line.contains("= COPY ").into() };
    body.lines().map(cost).sum()
}

/// A virtual register, the bit of one of its lanes unless this is of the main range, and a
/// segment's start, end and defining slot.
pub type Segment = (String, Option<u32>, [String; 3]);

/// Value numbers, and which lanes share a subrange, make no difference.
pub fn intervals(printed: &str) -> Functions<BTreeSet<Segment>> {
    let function = |text: &str| {
        let name = text.lines().next()?.trim_end_matches(':');
        let table = text.split("MACHINEINSTRS").next()?;
        let registers = table.lines().filter(|line| line.starts_with('%'));
        let segments: BTreeSet<Segment> = registers.flat_map(segments).collect();
        (!segments.is_empty()).then(|| (name.into(), segments))
    };
    printed.split("Live intervals for machine function: ").skip(1).filter_map(function).collect()
}

/// Of `%1 [16r,48r:0) 0@16r L0000000000000003 [16r,32r:0) 0@16r  weight:0.0`.
fn segments(line: &str) -> Vec<Segment> {
    let register = line.split(' ').next().unwrap_or_default();
    let mut segments = Vec::new();
    for range in line.split(" L") {
        let mask = range.split(' ').next().and_then(|mask| u64::from_str_radix(mask, 16).ok());
        let lanes: Vec<Option<u32>> = match mask {
            Some(mask) => (0..u64::BITS).filter(|bit| mask >> bit & 1 == 1).map(Some).collect(),
            None => vec![None],
        };
        let defs: HashMap<&str, &str> =
            range.split(' ').filter_map(|it| it.split_once('@')).collect();
        for segment in regex!(r"\[(\w+),(\w+):(\d+)\)").captures_iter(range) {
            let def = defs.get(&segment[3]).copied().unwrap_or_default();
            let slots = [&segment[1], &segment[2], def].map(String::from);
            segments.extend(lanes.iter().map(|&lane| (register.into(), lane, slots.clone())));
        }
    }
    segments
}

/// Of `check --json`.
pub fn verdicts(lines: &str) -> Functions<String> {
    let verdict = |line: &str| {
        let object: serde_json::Value = serde_json::from_str(line).ok()?;
        Some((object["function"].as_str()?.into(), object["verdict"].as_str()?.into()))
    };
    lines.lines().filter_map(verdict).collect()
}

#[cfg(test)]
mod tests {
    use super::{intervals, renumbered_bodies, target_flags};

    #[test]
    fn only_the_numbers_of_registers_may_differ() {
        let body =
            |code| renumbered_bodies(&format!("---\nname: f\nbody: |\n  bb.0:\n    {code}\n...\n"));
        assert_eq!(body("%7 = ADD %2, %7"), body("%0 = ADD %1, %0"));
        assert_ne!(body("%7 = ADD %2, %7"), body("%0 = ADD %1, %1"));
    }

    #[test]
    fn intervals_are_compared_lane_by_lane() {
        let parsed = |rest| {
            intervals(&format!(
                "Live intervals for machine function: f:\n%0 [16r,48r:0) 0@16r {rest}"
            ))
        };
        let together = parsed("L03 [16r,32r:0) 0@16r");
        assert_eq!(together, parsed("L02 [16r,32r:1) 0@x 1@16r L01 [16r,32r:0) 0@16r"));
        assert_ne!(together, parsed("L02 [16r,48r:0) 0@16r L01 [16r,32r:0) 0@16r"));
    }

    #[test]
    fn the_target_comes_from_the_first_run_line() {
        let text = "# RUN: llc -mtriple amdgcn -run-pass=x -mcpu=gfx900 %s\n# RUN: llc -mattr=+a";
        assert_eq!(Vec::from_iter(target_flags(text)), ["-mtriple", "amdgcn", "-mcpu=gfx900"]);
    }
}
