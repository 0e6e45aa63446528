//! Has llc encode many instances at once, and drops those that it does not encode faithfully.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use crate::instance::Instance;
use crate::machine::{LLC, Machine};

/// What llc made of an instance, or why it is of no use.
pub type Encoded = Result<Code, String>;

#[derive(Clone, Default)]
pub struct Code {
    /// Assembly, with `.LBB` labels.
    pub lines: Vec<String>,
    /// Absent if the code has a fixup.
    pub bytes: Option<Vec<u8>>,
}

pub struct Encoder<'a> {
    pub machine: &'a Machine,
    pub folder: &'a Path,
    /// Whether llc's verifier takes an immediate for a type of operand. Each refusal costs a run.
    pub verified: HashMap<(u8, i64), bool>,
}

impl Encoder<'_> {
    pub fn encode(&mut self, instances: &[&Instance]) -> Result<Vec<Encoded>> {
        let mut results = self.encode_all(instances)?;
        let (mut owners, mut twins) = (Vec::new(), Vec::new());
        for (owner, instance) in instances.iter().enumerate().filter(|it| results[it.0].is_ok()) {
            let known = |it: &Instance| {
                typed_immediates(it).all(|it| self.verified.get(&it) != Some(&false))
            };
            twins.extend(instance.twins().filter(known));
            owners.resize(twins.len(), owner);
        }
        let twins = self.encode_all(&Vec::from_iter(&twins))?;
        let unfit = || Err("an immediate does not fit".into());
        for (owner, twin) in owners.into_iter().zip(twins) {
            if let (Ok(own), Ok(twin)) = (&results[owner], twin)
                && (own.bytes.is_some() && own.bytes == twin.bytes || own.text() == twin.text())
            {
                results[owner] = unfit();
            }
        }
        for (instance, result) in instances.iter().zip(&mut results) {
            let is_negative = instance.immediates().any(|(_, value)| value < 0);
            if is_negative && result.as_ref().is_ok_and(|code| !code.text().contains('-')) {
                *result = unfit();
            }
            // A pseudo that an earlier pass expands is left out, but not its Thumb `it`.
            let is_empty = |code: &Code| code.lines.iter().all(|line| line.starts_with("it\t"));
            let lacks_jump = |code: &Code| {
                let jumps = |line: &String| line.contains(".LBB") && !line.ends_with(':');
                instance.description.is_branch && !code.lines.iter().any(jumps)
            };
            let has_symbol =
                |code: &Code| self.machine.symbol_marks.iter().any(|it| code.text().contains(it));
            match result {
                Ok(code) if is_empty(code) || lacks_jump(code) => {
                    *result = Err("llc emits nothing for it".into())
                }
                Ok(code) if has_symbol(code) => *result = Err("it needs a symbol".into()),
                _ => {}
            }
        }
        Ok(results)
    }

    /// If llc dies, it goes on without the function that llc blames, or else with each half.
    fn encode_all(&mut self, instances: &[&Instance]) -> Result<Vec<Encoded>> {
        let texts =
            instances.iter().enumerate().map(|(at, it)| it.function_for_llc(at, self.machine));
        let texts = Vec::from_iter(texts);
        let mut results: Vec<Encoded> =
            vec![Err("llc's verifier refuses an immediate".into()); texts.len()];
        let mut batches = vec![Vec::from_iter(0..texts.len())];
        while let Some(mut batch) = batches.pop() {
            batch.retain(|&at| {
                typed_immediates(instances[at]).all(|it| self.verified.get(&it) != Some(&false))
            });
            if batch.is_empty() {
                continue;
            }
            let input: String = batch.iter().map(|&at| texts[at].as_str()).collect();
            match self.run(&input)? {
                Ok(assembly) => functions(&assembly).for_each(|(at, code)| results[at] = code),
                Err(errors) => match culprit(&errors, &input)
                    .and_then(|at| batch.iter().position(|it| *it == at))
                    .or((batch.len() == 1).then_some(0))
                {
                    Some(position) => {
                        if errors.contains("Invalid immediate") {
                            self.learn(batch[..=position].iter().map(|&at| instances[at]));
                        }
                        results[batch[position]] = Err(format!("llc: {}", complaint(&errors)));
                        // Those not yet tried go first, so that the next death comes early.
                        batch.rotate_left(position + 1);
                        batch.pop();
                        batches.push(batch);
                    }
                    None => batches.extend([batch.split_off(batch.len() / 2), batch]),
                },
            }
        }
        Ok(results)
    }

    /// The verifier took all but the last.
    fn learn<'i>(&mut self, mut instances: impl DoubleEndedIterator<Item = &'i Instance<'i>>) {
        let refused = instances.next_back();
        self.verified.extend(instances.flat_map(typed_immediates).map(|it| (it, true)));
        let suspects = refused.into_iter().flat_map(typed_immediates);
        let suspects: HashSet<_> = suspects.filter(|it| !self.verified.contains_key(it)).collect();
        if suspects.len() == 1 {
            self.verified.extend(suspects.into_iter().map(|it| (it, false)));
        }
    }

    /// The assembly, or what llc said as it died.
    fn run(&self, input: &str) -> Result<Result<String, String>> {
        let path = self.folder.join("instances.mir");
        std::fs::write(&path, input)?;
        let output = Command::new(LLC)
            .args(["-O0", "-start-after=prologepilog", "-show-mc-encoding", "-o", "-"])
            .arg(format!("-mtriple={}", self.machine.triple))
            .args(self.machine.cpu_flags())
            .arg(path)
            .env("LLVM_DISABLE_SYMBOLIZATION", "1")
            .output()
            .context(LLC)?;
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Ok(if output.status.success() {
            Ok(text(&output.stdout))
        } else {
            Err(text(&output.stderr))
        })
    }
}

impl Code {
    /// Without the numbers of labels.
    fn text(&self) -> String {
        self.lines.iter().filter_map(|line| line.split(".LBB").next()).collect()
    }
}

/// Those of a type of the target's own.
fn typed_immediates(instance: &Instance) -> impl Iterator<Item = (u8, i64)> {
    let typed =
        |(at, value): (usize, _)| Some((instance.description.operands.get(at)?.own_type?, value));
    instance.immediates().filter_map(typed)
}

fn number_after(text: &str, mark: &str) -> Option<usize> {
    text.split_once(mark)?.1.split(|it: char| !it.is_ascii_digit()).next()?.parse().ok()
}

/// The number of the function that llc's errors name.
fn culprit(errors: &str, input: &str) -> Option<usize> {
    let at_line = || {
        let before = input.lines().take(number_after(errors, "instances.mir:")?);
        before.filter_map(|line| number_after(line, "name: f")).last()
    };
    number_after(errors, "- function:    f")
        .or(number_after(errors, "on function '@f"))
        .or_else(at_line)
}

pub fn complaint(errors: &str) -> &str {
    let after = |mark| errors.lines().find_map(|line| line.split_once(mark)).map(|it| it.1);
    let found = ["Bad machine code: ", "LLVM ERROR: ", "error: "].into_iter().find_map(after);
    found.map_or("it crashes", |text| {
        text.rsplit(": ").next().unwrap_or(text).trim_end_matches([' ', '*'])
    })
}

pub fn functions(assembly: &str) -> impl Iterator<Item = (usize, Encoded)> {
    let function = |text: &str| {
        let body = text.split_once("%bb.")?.1.split_once('\n')?.1.split(".Lfunc_end").next()?;
        Some((number_after(text, "f")?, code(body)))
    };
    assembly.split("-- Begin function ").skip(1).filter_map(function)
}

fn code(body: &str) -> Encoded {
    let mut code = Code { lines: Vec::new(), bytes: Some(Vec::new()) };
    for line in body.lines().map(str::trim) {
        if line.starts_with(".LBB") {
            code.lines.extend(line.split_inclusive(':').next().map(String::from));
        } else if line.contains("fixup") && !line.contains(".LBB") {
            return Err("it needs a symbol".into());
        } else if !line.is_empty() && !line.starts_with(['.', '#', '@', '/']) {
            // Whatever marks comments here stands before the first of them.
            let end = [" # ", " @ ", " // "].into_iter().filter_map(|mark| line.find(mark)).min();
            code.lines.push(line[..end.unwrap_or(line.len())].trim_end().into());
        }
        if let Some((_, list)) = line.split_once("encoding: [") {
            let byte = |text: &str| u8::from_str_radix(text.strip_prefix("0x")?, 16).ok();
            let list = list.trim_end_matches(']').split_terminator(',');
            let more: Option<Vec<u8>> = list.map(byte).collect();
            code.bytes = code.bytes.zip(more).map(|(bytes, more)| [bytes, more].concat());
        }
    }
    Ok(code)
}
