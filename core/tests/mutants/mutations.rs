//! Random faults in the text of a dump.

use fastrand::Rng;
use regex_lite::Regex;

pub struct Mutator {
    register: Regex,
    number: Regex,
    block: Regex,
}

impl Mutator {
    pub fn new() -> Self {
        let pattern = |text| Regex::new(text).unwrap();
        Self {
            register: pattern(r"()(%\d+(?:\.\w+)?(?::\w+)?|\$[a-z]\w*)"),
            number: pattern(r"([, ] ?)(-?\d+)\b"),
            block: pattern(r"()(%bb\.\d+)"),
        }
    }

    /// The dump with one fault. Absent if the fault that was drawn does not fit.
    pub fn mutant(&self, dump: &str, random: &mut Rng) -> Option<String> {
        let mut lines: Vec<String> = dump.lines().map(String::from).collect();
        let places: Vec<usize> =
            (0..lines.len()).filter(|&at| is_instruction(&lines[at])).collect();
        let [at, other] = [(); 2].map(|()| places[random.usize(..places.len())]);
        let line = lines[at].clone();
        let donor = lines[other].clone();
        match random.u8(..9) {
            0 => _ = lines.remove(at),
            1 if is_instruction(&lines[at + 1]) => lines.swap(at, at + 1),
            2 => lines.insert(at, line),
            3 | 4 => lines[at] = replaced(&self.register, &line, &donor, random)?,
            5 => {
                let [first, second] =
                    [pick(&self.register, &line, random)?, pick(&self.register, &line, random)?];
                let between = line.get(first.end..second.start)?;
                lines[at] = [
                    &line[..first.start],
                    &line[second.clone()],
                    between,
                    &line[first],
                    &line[second.end..],
                ]
                .concat();
            }
            6 | 7 => {
                let place = pick(&self.number, &line, random)?;
                let number: i64 = line[place.clone()].parse().ok()?;
                let changed = [
                    number ^ 1,
                    number.wrapping_add(4),
                    number.wrapping_sub(8),
                    number.wrapping_mul(2),
                ][random.usize(..4)];
                lines[at].replace_range(place, &changed.to_string());
            }
            _ => lines[at] = replaced(&self.block, &line, &donor, random)?,
        }
        Some(lines.join("\n") + "\n")
    }
}

fn is_instruction(line: &str) -> bool {
    let body = line.split_once('\t').map_or(line, |parts| parts.1);
    let is_list = ["successors:", "liveins:", "fi#", "cp#"]
        .iter()
        .any(|it| body.trim_start().starts_with(it));
    body.starts_with("  ") && !is_list && !body.contains(['{', '}'])
}

/// Memory operands are left alone: the checker takes them for true.
fn pick(pattern: &Regex, line: &str, random: &mut Rng) -> Option<std::ops::Range<usize>> {
    let operands = line.split(" :: ").next()?;
    random.choice(Vec::from_iter(
        pattern.captures_iter(operands).filter_map(|it| Some(it.get(2)?.range())),
    ))
}

fn replaced(pattern: &Regex, line: &str, donor: &str, random: &mut Rng) -> Option<String> {
    let mut line = line.to_owned();
    line.replace_range(pick(pattern, &line, random)?, &donor[pick(pattern, donor, random)?]);
    Some(line)
}
