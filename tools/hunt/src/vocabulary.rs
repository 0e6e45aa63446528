//! The forms that one round's programs are made of.

use std::collections::HashMap;
use std::io::{Seek, Write};
use std::process::Command;

use anyhow::{Context, Result, anyhow, bail};
use fastrand::Rng;
use lanescope_core::LlcFlags;
use lanescope_core::internals::{Description, Tables};
use lanescope_meanings::machines;
use lanescope_meanings::survey::{Options, survey};

use crate::grounds::Ground;

const SAMPLED_OPCODES: usize = 120;
const FORMS_PER_TEMPLATE: usize = 6;
const EDGES: [i64; 12] = [0, 1, -1, 2, 8, 31, 32, 128, 255, 65535, 0x7fff_ffff, -0x8000_0000];

/// Immediates by the name of their operand, on a target that cannot be run. Others are zero.
const NAMED_IMMEDIATES: [(&str, &str); 13] = [
    ("src0_modifiers", "<0|0|0|1|2|8>"),
    ("src1_modifiers", "<0|0|0|1|2|8>"),
    ("src2_modifiers", "<0|0|0|1>"),
    ("clamp", "<0|0|0|1>"),
    ("dpp_ctrl", "<177|27|257|273|321>"),
    ("row_mask", "<15|15|5>"),
    ("bank_mask", "<15|15|3>"),
    ("bound_ctrl", "<0|1>"),
    ("dst_sel", "<6|6|0|4|5>"),
    ("src0_sel", "<6|0|1|4|5>"),
    ("src1_sel", "<6|0|3|4|5>"),
    ("simm16", "<0|1|255|-1>"),
    ("imm", "#"),
];

pub struct Vocabulary {
    pub staples: Vec<String>,
    /// Drawn from all the target's opcodes.
    pub oddities: Vec<String>,
    pub branches: Vec<String>,
    /// For each class in a form: the bank of its values, and whether the class holds all of those.
    pub banks: HashMap<String, (usize, bool)>,
}

impl Vocabulary {
    pub fn draw(ground: &Ground, llc: &str, flags: &str, random: &mut Rng) -> Result<Self> {
        let oddities = oddities(ground, &tables(flags)?, random)?;
        let mut vocabulary = Self::new(ground, flags, oddities, random)?;
        vocabulary.drop_refused(ground, llc, flags)?;
        Ok(vocabulary)
    }

    /// With those of the oddities whose operands the ground can supply.
    pub fn new(
        ground: &Ground,
        flags: &str,
        oddities: Vec<String>,
        random: &mut Rng,
    ) -> Result<Self> {
        let tables = tables(flags)?;
        let mut forms = |templates: &str| {
            let repeated = templates.lines().flat_map(|line| [line; FORMS_PER_TEMPLATE]);
            Vec::from_iter(repeated.map(|template| chosen(template, random)))
        };
        let (staples, branches) = (forms(ground.staples), forms(ground.branches));
        let mut banks = HashMap::new();
        for class in
            [&staples, &oddities, &branches].into_iter().flatten().flat_map(|it| classes(it))
        {
            if !banks.contains_key(class) {
                banks.extend(bank_of(ground, &tables, class).map(|bank| (class.to_string(), bank)));
            }
        }
        let is_usable = |form: &String| {
            let is_set =
                |name: &str| ground.conditions.contains(&name) || ground.ambient.contains(&name);
            let mut uses = form.split("implicit $").skip(1).map(first_word);
            classes(form).all(|class| banks.contains_key(class)) && uses.all(is_set)
        };
        let oddities = oddities.into_iter().filter(is_usable).collect();
        Ok(Self { staples, oddities, branches, banks })
    }

    /// llc's verifier reports every fault of a function, so one run tries all the oddities.
    fn drop_refused(&mut self, ground: &Ground, llc: &str, flags: &str) -> Result<()> {
        loop {
            let mut text = format!("name: f\n{}body: |\n  bb.0:\n", ground.header);
            let (first_line, mut registers) = (text.lines().count() + 1, 0..);
            for form in &self.oddities {
                let line = filled(form, |class, is_def| {
                    let (bank, holds_all) = self.banks[class];
                    let class = if holds_all { ground.banks[bank].class } else { class };
                    let flag = if is_def { "" } else { "undef " };
                    format!("{flag}%{}:{class}", registers.next().unwrap_or(0))
                });
                text += &format!("    {line}\n");
            }
            let mut input = tempfile::tempfile()?;
            input.write_all(text.as_bytes())?;
            input.rewind()?;
            let output = Command::new(llc)
                .args(flags.split(' '))
                .args(["-x=mir", "-run-pass=none", "-o=-"])
                .env("LLVM_DISABLE_SYMBOLIZATION", "1")
                .stdin(input)
                .output()
                .with_context(|| format!("cannot run {llc}"))?;
            if output.status.success() {
                return Ok(());
            }
            let (errors, earlier) = (String::from_utf8_lossy(&output.stderr), self.oddities.len());
            let line =
                errors.split_once("<stdin>:").and_then(|it| first_word(it.1).parse::<usize>().ok());
            if let Some(at) =
                line.and_then(|it| it.checked_sub(first_line)).filter(|&at| at < earlier)
            {
                self.oddities.remove(at);
            }
            for blamed in errors.lines().filter_map(|line| line.strip_prefix("- instruction: ")) {
                self.oddities
                    .retain(|form| !blamed.split([' ', '\t']).any(|it| it == opcode_of(form)));
            }
            match self.oddities.len() {
                0 if earlier == 0 => bail!("{llc} {flags} fails:\n{errors}"),
                // The verifier has crashed, and named nothing.
                length if length == earlier => self.oddities.truncate(length / 2),
                _ => {}
            }
        }
    }
}

fn tables(flags: &str) -> Result<Tables> {
    let settings = LlcFlags::parse(flags.split(' ').map(String::from), |_| false).settings;
    Tables::new(&settings).map_err(|error| anyhow!(error))
}

/// Where there is a machine, only instructions that ran on it and agreed with their meanings. So
/// their immediates fit, and the checker knows what they do.
fn oddities(ground: &Ground, tables: &Tables, random: &mut Rng) -> Result<Vec<String>> {
    let Some(machine) = machines::all().into_iter().find(|it| it.name == ground.name) else {
        let sample =
            random.choose_multiple(tables.opcodes_with_meanings(ground.opcodes), SAMPLED_OPCODES);
        let templates =
            sample.iter().filter(|it| !it.accesses_memory).map(|it| template(it, tables));
        return Ok(templates.flat_map(|it| [chosen(&it, random), chosen(&it, random)]).collect());
    };
    let missing = machine.missing_programs();
    anyhow::ensure!(missing.is_empty(), "{} needs {}", machine.name, missing.join(", "));
    let options =
        Options { seed: random.u64(..), instances: 2, inputs: 2, sample: Some(SAMPLED_OPCODES) };
    let findings = survey(&machine, ground.opcodes, &options)?;
    Ok(findings.into_iter().filter(|it| !it.outcome.has_failed()).flat_map(|it| it.forms).collect())
}

fn template(description: &Description, tables: &Tables) -> String {
    let operands = description.operands.iter().enumerate().map(|(position, operand)| {
        let is_here =
            |entry: &&(&str, _)| tables.named_operand(description, entry.0) == Some(position);
        match operand.class {
            Some(class) => format!("%:{class}"),
            None => NAMED_IMMEDIATES.iter().find(is_here).map_or("0", |entry| entry.1).into(),
        }
    });
    description.spelled(operands, &description.implicit_defs, &description.implicit_uses)
}

/// The first bank that the class holds, or else the first that it shares registers with.
fn bank_of(ground: &Ground, tables: &Tables, class: &str) -> Option<(usize, bool)> {
    let members = tables.members(class);
    let banks = Vec::from_iter(ground.banks.iter().map(|bank| tables.members(bank.class)));
    let held = banks.iter().position(|bank| bank.iter().all(|it| members.contains(it)));
    let shared = || banks.iter().position(|bank| bank.iter().any(|it| members.contains(it)));
    held.map(|bank| (bank, true)).or_else(|| Some((shared()?, false)))
}

/// A form of the template.
fn chosen(template: &str, random: &mut Rng) -> String {
    let mut form = String::from(template);
    while let Some((start, end)) = form.find('<').zip(form.find('>')) {
        let choice =
            random.choice(Vec::from_iter(form[start + 1..end].split('|'))).unwrap_or_default();
        form = [&form[..start], choice, &form[end + 1..]].concat();
    }
    form.replace('#', &EDGES[random.usize(..EDGES.len())].to_string())
}

pub fn first_word(text: &str) -> &str {
    text.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').next().unwrap_or("")
}

pub fn opcode_of(instruction: &str) -> &str {
    let rest = instruction.split_once(" = ").map_or(instruction, |(_, rest)| rest);
    rest.split_whitespace().find(|word| word.starts_with(char::is_alphabetic)).unwrap_or("")
}

fn classes(form: &str) -> impl Iterator<Item = &str> {
    form.split("%:").skip(1).map(first_word)
}

/// `register` gets each gap's class, and whether it is a def. Uses come first.
pub fn filled(form: &str, mut register: impl FnMut(&str, bool) -> String) -> String {
    let mut fill = |text: &str, is_def: bool| {
        let mut pieces = text.split("%:");
        let start = String::from(pieces.next().unwrap_or_default());
        pieces.fold(start, |done, piece| {
            let class = first_word(piece);
            done + &register(class, is_def) + &piece[class.len()..]
        })
    };
    let (defs, rest) = form.split_at(form.find(" = ").unwrap_or(0));
    let rest = fill(rest, false);
    fill(defs, true) + &rest
}
