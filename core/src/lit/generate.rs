//! Writing CHECK lines, in the style of LLVM's `update_mir_test_checks.py`.

use rustc_hash::FxHashMap;

use crate::mir::{Function, VReg};
use crate::text::MirFile;
use crate::text::print::{self, Naming, Printed, Style};

/// The text of `input`, with CHECK lines for the function of the same name in `output` in each body.
/// `is_read` if `output` comes from a text, and not from our passes.
pub fn with_checks(input: &MirFile, output: &MirFile, is_read: bool, simplify: bool) -> String {
    let style = Style { naming: Naming::Written, simplify: true };
    let mut text = print::file(&MirFile { functions: Vec::new(), ..input.clone() }, style).text;
    for function in &input.functions {
        let mut printed = Printed::default();
        printed.add_function(function, style);
        let after = output.functions.iter().find(|after| after.name == function.name);
        let numbers = after.filter(|_| is_read).map(|after| block_numbers(function, after));
        let checks = after.map(|after| checks(after, &numbers.unwrap_or_default(), simplify));
        let checks = checks.unwrap_or_default();
        let (header, body) = printed.text.split_at(printed.text.rfind("\nbody:").unwrap_or(0) + 1);
        let is_one_block = after.is_some_and(has_one_block) && has_one_block(function);
        let is_preamble = |line: &&str| {
            line.starts_with("body:")
                || (is_one_block
                    && (line.trim().is_empty()
                        || line.starts_with("  bb.")
                        || line.starts_with("    liveins:")))
        };
        let length: usize = body.split_inclusive('\n').take_while(is_preamble).map(str::len).sum();
        let indent = if is_one_block { "    ; " } else { "  ; " };
        text.extend([header, &body[..length]]);
        text.extend(checks.iter().flat_map(|check| [indent, check, "\n"]));
        text.push_str(&body[length..]);
    }
    text
}

fn has_one_block(function: &Function) -> bool {
    function.blocks().count() == 1
}

/// What llc will call each block of `after`, by its position. llc numbers the blocks in order when it
/// reads them, and a new block after all those. Empty if the pass has put the numbers in order itself.
fn block_numbers(before: &Function, after: &Function) -> Vec<usize> {
    let written = Vec::from_iter(after.blocks().map(|block| after[block].written_number));
    if written.iter().copied().eq(0..written.len() as u32) {
        return Vec::new();
    }
    let mut numbers =
        FxHashMap::from_iter(before.blocks().map(|it| before[it].written_number).zip(0..));
    let mut ascending = written.clone();
    ascending.sort_unstable();
    for number in ascending {
        let next = numbers.len();
        numbers.entry(number).or_insert(next);
    }
    written.iter().map(|number| numbers[number]).collect()
}

fn with_block_numbers(code: &str, numbers: &[usize]) -> String {
    let mut pieces = code.split("bb.");
    let mut text = pieces.next().unwrap_or_default().to_string();
    for piece in pieces {
        let (digits, rest) = piece.split_at(piece.bytes().take_while(u8::is_ascii_digit).count());
        let is_block = text.is_empty() || text.ends_with('%');
        let number = digits.parse().ok().filter(|_| is_block).and_then(|it: usize| numbers.get(it));
        text.extend(["bb.", &number.map_or(digits.into(), usize::to_string), rest]);
    }
    text
}

fn checks(function: &Function, block_numbers: &[usize], simplify: bool) -> Vec<String> {
    let mut printed = Printed::default();
    printed.add_body(function, Style { naming: Naming::Llc, simplify });
    let mut variables =
        Variables { function, names: FxHashMap::default(), uses: FxHashMap::default() };
    let skipped = usize::from(has_one_block(function));
    let lines = printed.text.lines().skip(skipped).enumerate().map(|(position, line)| {
        let directive = if position == 0 { "CHECK" } else { "CHECK-NEXT" };
        match line.get(2 + 2 * skipped..) {
            Some(code) => format!(
                "{directive}: {}",
                variables.pattern(&with_block_numbers(code, block_numbers))
            ),
            None => format!("{directive}: {{{{  $}}}}"),
        }
    });
    let name = print::quoted_name(&function.name);
    [format!("CHECK-LABEL: name: {}", literal(&name))].into_iter().chain(lines).collect()
}

fn literal(text: &str) -> String {
    text.replace("{{", "{{\\{\\{}}").replace("[[", "{{\\[\\[}}")
}

/// Names virtual registers after the opcodes that define them, so that numbering does not count.
struct Variables<'a> {
    function: &'a Function,
    names: FxHashMap<u32, String>,
    /// How many variables have each stem.
    uses: FxHashMap<String, u32>,
}

impl Variables<'_> {
    fn pattern(&mut self, code: &str) -> String {
        let escaped = literal(code);
        let mut pieces = escaped.split('%');
        let mut pattern = pieces.next().unwrap_or_default().to_string();
        for piece in pieces {
            let (digits, rest) =
                piece.split_at(piece.bytes().take_while(u8::is_ascii_digit).count());
            let is_quoted = pattern.matches(['"', '`']).count() % 2 == 1;
            match digits.parse().ok().filter(|_| !is_quoted) {
                Some(number) => pattern.extend([&self.variable(number), rest]),
                None => pattern.extend(["%", piece]),
            }
        }
        pattern
    }

    fn variable(&mut self, number: u32) -> String {
        if let Some(name) = self.names.get(&number) {
            return format!("[[{name}]]");
        }
        let function = self.function;
        let reg = ((number as usize) < function.vregs().len()).then(|| VReg::from_u32(number));
        let def = reg.and_then(|reg| function.defs_of(reg).first());
        let mut stem = match def.map(|&def| function[def].name(function.target())) {
            None => "UNDEF",
            Some("IMPLICIT_DEF" | "G_IMPLICIT_DEF") => "DEF",
            Some("G_CONSTANT" | "G_FCONSTANT") => "C",
            Some(name) => name.strip_prefix("G_").unwrap_or(name),
        }
        .replace(['.', '-', '$'], "_");
        if stem.ends_with(|last: char| last.is_ascii_digit()) {
            stem.push('_');
        }
        let earlier = self.uses.entry(stem.clone()).or_default();
        let name = if *earlier == 0 { stem } else { format!("{stem}{earlier}") };
        *earlier += 1;
        format!("[[{}:%[0-9]+]]", self.names.entry(number).or_insert(name))
    }
}
