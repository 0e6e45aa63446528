//! Random changes to a text.

use fastrand::Rng;

const NUMBERS: [&str; 14] = [
    "0",
    "1",
    "2",
    "3",
    "-1",
    "64",
    "255",
    "65535",
    "65536",
    "2147483648",
    "4294967295",
    "9223372036854775807",
    "-9223372036854775808",
    "18446744073709551615",
];

/// Makes a few changes. Most are of whole words and lines, so that much of the result still reads
/// and reaches what follows reading. New words come from the text, from `donor` and from `marks`.
pub fn mutate(text: &str, donor: &str, marks: &[&str], random: &mut Rng) -> String {
    let mut lines: Vec<String> = text.lines().map(String::from).collect();
    let body = lines.iter().position(|line| line.starts_with("body:")).unwrap_or(0);
    let most = if random.u8(..8) == 0 { 12 } else { 3 };
    for _ in 0..random.usize(1..=most) {
        let Some(last) = lines.len().checked_sub(1) else { break };
        let first = if random.u8(..5) == 0 { 0 } else { body.min(last) };
        let (at, other) = (random.usize(first..=last), random.usize(first..=last));
        let source = match random.u8(..6) {
            0 => random.choice(donor.lines().collect::<Vec<_>>()).unwrap_or_default().into(),
            _ => lines[other].clone(),
        };
        match random.u8(..12) {
            0 => drop(lines.remove(at)),
            1 => lines.swap(at, other),
            2 => lines.insert(at, source),
            _ => lines[at] = changed_line(&lines[at], &source, marks, random),
        }
    }
    lines.iter().flat_map(|line| [line, "\n"]).collect()
}

fn changed_line(line: &str, source: &str, marks: &[&str], random: &mut Rng) -> String {
    let is_coarse = random.bool();
    let (mut words, borrowed) = (split(line, is_coarse), split(source, is_coarse));
    let Some(last) = words.len().checked_sub(1) else { return source.into() };
    let at = random.usize(..=last);
    let kind = |word: &str| {
        word.chars().next().map(|first| (first.is_numeric(), first.is_uppercase(), first == '%'))
    };
    let alike: Vec<_> = borrowed.iter().filter(|word| kind(word) == kind(words[at])).collect();
    let is_number = |at: &usize| words[*at].starts_with(char::is_numeric);
    let number = random.choice((0..=last).filter(is_number).collect::<Vec<_>>());
    match (random.u8(..12), number) {
        (0, _) => words.truncate(at),
        (1, _) => drop(words.remove(at)),
        (2, _) => words.insert(at, words[at]),
        (3, _) => words.insert(at, random.choice(marks).unwrap()),
        (4, _) => words.push(random.choice(marks).unwrap()),
        (5, _) => words[at] = random.choice(marks).unwrap(),
        (6, _) => words.insert(at, random.choice(borrowed).unwrap_or_default()),
        (7..10, Some(number)) => words[number] = random.choice(NUMBERS).unwrap(),
        _ => words[at] = random.choice(alike).copied().unwrap_or_default(),
    }
    words.concat()
}

/// Into operands and the like, or else into names, numbers and single marks.
fn split(line: &str, is_coarse: bool) -> Vec<&str> {
    let is_name = |character: char| character.is_ascii_alphanumeric() || character == '_';
    let mut starts = vec![0];
    for ((_, previous), (at, next)) in line.char_indices().zip(line.char_indices().skip(1)) {
        let is_joined = match is_coarse {
            true => previous != ' ' && next != ',',
            false => is_name(previous) && is_name(next),
        };
        starts.extend((!is_joined && (previous, next) != (' ', ' ')).then_some(at));
    }
    starts.extend((!line.is_empty()).then_some(line.len()));
    starts.array_windows().map(|&[start, end]| &line[start..end]).collect()
}
