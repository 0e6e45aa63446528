//! Short random functions in SSA form, as instruction selection might leave them.
//!
//! Passes look for instructions that feed one another or that look alike. So an operand is usually
//! a recent value, and an instruction often *echoes* the one before it: it takes the same operands,
//! perhaps exchanged, and perhaps the same form.

use std::collections::HashMap;

use fastrand::Rng;

use crate::grounds::Ground;
use crate::vocabulary::{Vocabulary, filled};

#[derive(Clone, Copy, PartialEq)]
struct Value {
    register: usize,
    bank: usize,
}

struct Writer<'a> {
    ground: &'a Ground,
    vocabulary: &'a Vocabulary,
    random: &'a mut Rng,
    /// The few oddities that this program uses.
    oddities: Vec<&'a str>,
    blocks: Vec<Vec<String>>,
    /// Those whose defs dominate the place that is being written, oldest first.
    values: Vec<Value>,
    read: Vec<Value>,
    registers: usize,
    arguments: Vec<&'static str>,
    /// The line of this block that last set each condition.
    setters: HashMap<&'static str, usize>,
    /// The last form, and its operands.
    previous: Option<(&'a str, Vec<Value>)>,
}

/// Register 0 holds the pointer.
pub fn program(name: &str, ground: &Ground, vocabulary: &Vocabulary, random: &mut Rng) -> String {
    let oddities =
        (0..3).filter_map(|_| random.choice(&vocabulary.oddities)).map(String::as_str).collect();
    let mut writer = Writer {
        ground,
        vocabulary,
        random,
        oddities,
        blocks: vec![Vec::new()],
        values: Vec::new(),
        read: Vec::new(),
        registers: 1,
        arguments: Vec::new(),
        setters: HashMap::new(),
        previous: None,
    };
    writer.instructions(2..8);
    if writer.random.u8(..3) == 0 {
        writer.diamond();
        writer.instructions(0..4);
    }
    writer.exit();
    writer.text(name)
}

impl<'a> Writer<'a> {
    fn instructions(&mut self, count: std::ops::Range<usize>) {
        for _ in 0..self.random.usize(count) {
            let staple =
                &self.vocabulary.staples[self.random.usize(..self.vocabulary.staples.len())];
            let oddity = self.random.choice(&self.oddities).copied().filter(|_| self.random.bool());
            let form = oddity.unwrap_or(staple);
            let (form, mut echoed) = match (self.previous.clone(), self.random.u8(..8)) {
                (Some(previous), 0 | 1) => previous,
                (Some((_, operands)), 2) => (form, operands),
                _ => (form, Vec::new()),
            };
            if echoed.len() > 1 && self.random.u8(..4) > 0 {
                let at = self.random.usize(1..echoed.len());
                echoed.swap(at - 1, at);
            }
            self.instruction(form, echoed);
        }
    }

    fn instruction(&mut self, form: &'a str, mut echoed: Vec<Value>) {
        let reads = |form: &str, name: &str| {
            [", $", "implicit $"].iter().any(|start| form.contains(&format!("{start}{name}")))
        };
        let sets = |form: &str, name: &str| form.contains(&format!("def ${name}"));
        let (ground, staples) = (self.ground, &self.vocabulary.staples);
        let may_be_tested = |form: &str| {
            !ground.tests_only_compares
                || !form.contains(" = ") && staples.iter().any(|it| it == form)
        };
        for &name in self.ground.conditions.iter().filter(|name| reads(form, name)) {
            if !self.setters.contains_key(name) || self.random.bool() {
                let setters = Vec::from_iter(
                    staples
                        .iter()
                        .filter(|it| sets(it, name) && !reads(it, name) && may_be_tested(it)),
                );
                let setter = self.random.choice(setters).expect("a staple sets each condition");
                let operands = self.previous.clone().filter(|_| self.random.u8(..3) == 0);
                self.instruction(setter, operands.unwrap_or_default().1);
            }
            let setter = &mut self.blocks.last_mut().expect("there is a block")[self.setters[name]];
            *setter = setter.replace(&format!("dead ${name}"), &format!("${name}"));
        }
        let (mut operands, mut results) = (Vec::new(), Vec::new());
        let line = filled(form, |class, is_def| {
            let (bank, holds_all) = self.vocabulary.banks[class];
            let class = if holds_all { self.ground.banks[bank].class } else { class };
            if is_def {
                results.push((Value { register: self.new_register(), bank }, holds_all));
                return format!("%{}:{class}", self.registers - 1);
            }
            let again = echoed.iter().position(|it| it.bank == bank).map(|at| echoed.remove(at));
            let value = again.unwrap_or_else(|| self.operand(bank));
            operands.push(value);
            let register =
                if holds_all { value.register } else { self.copy(class, value.register) };
            format!("%{register}")
        });
        let at =
            self.emit(line.replace("%p", "%0").replace("implicit-def $", "implicit-def dead $"));
        for &name in ground.conditions.iter().filter(|name| sets(form, name)) {
            match may_be_tested(form) {
                true => self.setters.insert(name, at),
                false => self.setters.remove(name),
            };
        }
        for (Value { mut register, bank }, has_own_class) in results {
            if !has_own_class {
                register = self.copy(self.ground.banks[bank].class, register);
            }
            self.values.push(Value { register, bank });
        }
        self.read.extend(&operands);
        self.previous = Some((form, operands)).filter(|_| !form.contains("%bb"));
    }

    fn operand(&mut self, bank: usize) -> Value {
        let (banks, own) = (self.ground.banks, &self.ground.banks[bank]);
        let known = Vec::from_iter(self.values.iter().copied().filter(|it| it.bank == bank));
        let wholes = self.values.iter().flat_map(|&whole| {
            banks[whole.bank]
                .parts
                .iter()
                .filter(|it| it.1 == own.class)
                .map(move |it| (whole, it.0))
        });
        let whole = self.random.choice(Vec::from_iter(wholes));
        let argument = own.registers.iter().find(|name| !self.arguments.contains(name));
        let unread = known.iter().rfind(|value| !self.read.contains(value));
        let value = match (self.random.u8(..10), unread, whole, argument) {
            (0..5, Some(&value), ..) => value,
            (0..7, _, Some((whole, index)), _) => {
                self.read.push(whole);
                self.define(bank, &format!("COPY %{}.{index}", whole.register))
            }
            (7, ..) if !own.parts.is_empty() => self.assembled(bank),
            (roll, _, _, Some(name)) if roll < 9 || known.is_empty() => self.argument(bank, name),
            // An arm of a diamond has taken the arguments.
            _ if known.is_empty() => self.argument(bank, own.registers[0]),
            _ => known[self.random.usize(..known.len())],
        };
        self.read.push(value);
        value
    }

    fn argument(&mut self, bank: usize, name: &'static str) -> Value {
        let value = Value { register: self.new_register(), bank };
        self.arguments.push(name);
        // Arguments come first, so the lines of the first block move.
        self.blocks[0].insert(
            0,
            format!("%{}:{} = COPY ${name}", value.register, self.ground.banks[bank].class),
        );
        if self.blocks.len() == 1 {
            self.setters.values_mut().for_each(|line| *line += 1);
        }
        self.values.push(value);
        value
    }

    /// A tuple of its parts, or a value with one part replaced.
    fn assembled(&mut self, bank: usize) -> Value {
        let (banks, parts) = (self.ground.banks, self.ground.banks[bank].parts);
        let input = |writer: &mut Self, (index, class): (&str, &str)| {
            let bank = banks.iter().position(|it| it.class == class).expect("each part has a bank");
            format!("%{}, %subreg.{index}", writer.operand(bank).register)
        };
        let is_tuple = parts.len() > 1 && parts.iter().all(|part| part.1 == parts[0].1);
        let text = if is_tuple && self.random.bool() {
            let inputs = Vec::from_iter(parts.iter().map(|&part| input(self, part)));
            format!("REG_SEQUENCE {}", inputs.join(", "))
        } else {
            let part = parts[self.random.usize(..parts.len())];
            let base = if self.ground.clobbering.contains(&part.0) {
                let register = self.new_register();
                self.emit(format!("%{register}:{} = IMPLICIT_DEF", banks[bank].class));
                register
            } else {
                self.operand(bank).register
            };
            format!("INSERT_SUBREG %{base}, {}", input(self, part))
        };
        self.define(bank, &text)
    }

    /// Either arm may be empty. If-conversion makes predicated instructions of them.
    fn diamond(&mut self) {
        let branches = &self.vocabulary.branches;
        let branch = self.random.usize(..branches.len());
        self.instruction(&branches[branch], Vec::new());
        let branch = self.blocks[0].last_mut().expect("there is a branch");
        *branch = branch.replace("%bb", "%bb.2");
        self.emit(self.ground.jump.replace("%bb", "%bb.1"));
        let (dominating, mut banks, mut inputs) = (self.values.clone(), Vec::new(), Vec::new());
        for block in [1, 2] {
            self.start_block();
            self.instructions(0..3);
            if banks.is_empty() {
                banks.extend(self.values.iter().rev().take(2).map(|value| value.bank));
            }
            for &bank in &banks {
                inputs.push(format!("%{}, %bb.{block}", self.operand(bank).register));
            }
            self.emit(self.ground.jump.replace("%bb", "%bb.3"));
            self.values.clone_from(&dominating);
        }
        self.start_block();
        for (at, &bank) in banks.iter().enumerate() {
            self.define(bank, &format!("PHI {}, {}", inputs[at], inputs[banks.len() + at]));
        }
    }

    /// Returns the values that nothing reads, as far as there are registers.
    fn exit(&mut self) {
        let mut exit = String::from(self.ground.exit);
        let Ground { banks, padded, .. } = self.ground;
        for (number, bank) in banks.iter().enumerate().filter(|it| !padded.contains(&it.1.class)) {
            let unread =
                self.values.iter().rev().filter(|it| it.bank == number && !self.read.contains(it));
            for (value, name) in Vec::from_iter(unread.copied().zip(bank.registers)) {
                self.emit(format!("${name} = COPY %{}", value.register));
                exit += &format!("{} implicit ${name}", if exit.contains(' ') { "," } else { "" });
            }
        }
        self.emit(exit);
    }

    fn text(mut self, name: &str) -> String {
        let Ground { pointer, header, banks, .. } = self.ground;
        self.arguments.push(pointer);
        self.arguments.sort_unstable();
        self.arguments.dedup();
        let start = [
            format!("liveins: ${}", self.arguments.join(", $")),
            format!("%0:{} = COPY ${pointer}", banks[0].class),
        ];
        self.blocks[0].splice(0..0, start);
        let mut text = format!("---\nname: {name}\ntracksRegLiveness: true\n{header}body: |\n");
        for (number, lines) in self.blocks.iter().enumerate() {
            text += &format!("  bb.{number}:\n");
            text.extend(lines.iter().flat_map(|line| ["    ", line, "\n"]));
        }
        text + "...\n"
    }

    fn define(&mut self, bank: usize, text: &str) -> Value {
        let value = Value { register: self.new_register(), bank };
        self.emit(format!("%{}:{} = {text}", value.register, self.ground.banks[bank].class));
        self.values.push(value);
        value
    }

    fn copy(&mut self, class: &str, source: usize) -> usize {
        let register = self.new_register();
        self.emit(format!("%{register}:{class} = COPY %{source}"));
        register
    }

    fn new_register(&mut self) -> usize {
        self.registers += 1;
        self.registers - 1
    }

    fn start_block(&mut self) {
        self.blocks.push(Vec::new());
        self.setters.clear();
        self.previous = None;
    }

    /// Returns the line's position in its block.
    fn emit(&mut self, line: String) -> usize {
        let block = self.blocks.last_mut().expect("there is a block");
        block.push(line);
        block.len() - 1
    }
}
