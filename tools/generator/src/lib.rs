//! Random, valid, lane-heavy MIR in SSA form, for tests and benchmarks.
//!
//! A program is nested diamonds and loops around code that builds tuples, takes them apart and
//! leaves some of their lanes undefined. *Probes*, which are inline asm with side effects, show
//! values and set the conditions that branches test.

mod dialect;

use fastrand::Rng;

pub use dialect::{DIALECTS, Dialect};

/// Only this many recent values are read, so pressure does not grow with the program.
const WINDOW: usize = 8;
const MAX_NESTING: usize = 3;

/// A `.mir` file with one function of about `size` instructions. The same arguments give the same text.
pub fn program(dialect: &Dialect, seed: u64, size: usize) -> String {
    let mut writer = Writer {
        dialect,
        random: Rng::with_seed(seed),
        blocks: vec![Vec::new()],
        values: Vec::new(),
        registers: 0,
        instructions: 0,
    };
    writer.blocks[0].push(format!("liveins: {}", dialect.argument));
    writer.define(1, &format!("{{d}} = COPY {}", dialect.argument));
    writer.region(size, 0);
    writer.probe();
    writer.emit(dialect.exit.into());
    let mut text = format!(
        "# RUN: llc {}\n---\nname: generated_{seed}\ntracksRegLiveness: true\n{}body: |\n",
        dialect.flags, dialect.header
    );
    for (number, lines) in writer.blocks.iter().enumerate() {
        text += &format!("  bb.{number}:\n");
        text.extend(lines.iter().flat_map(|line| ["    ", line, "\n"]));
    }
    text + "...\n"
}

#[derive(Clone, Copy)]
struct Value {
    register: usize,
    words: usize,
}

struct Writer<'a> {
    dialect: &'a Dialect,
    random: Rng,
    blocks: Vec<Vec<String>>,
    /// Those whose defs dominate the place that is being written.
    values: Vec<Value>,
    registers: usize,
    instructions: usize,
}

impl Writer<'_> {
    fn region(&mut self, size: usize, depth: usize) {
        let end = self.instructions + size;
        while self.instructions < end {
            let inner = self.random.usize(0..=(end - self.instructions).min(16));
            match self.random.usize(0..20) {
                0 | 1 if depth < MAX_NESTING => self.diamond(inner, depth + 1),
                2 if depth < MAX_NESTING => self.repeat(inner, depth + 1),
                _ => self.instruction(),
            }
        }
    }

    fn instruction(&mut self) {
        let dialect = self.dialect;
        let words = self.any_width();
        match self.random.usize(0..16) {
            0 | 1 => self.constant(),
            2..=4 => {
                let template = if self.random.bool() { dialect.add } else { dialect.subtract };
                let (a, b) = (self.operand(1), self.operand(1));
                self.define(1, &template.replace("{a}", &a).replace("{b}", &b));
            }
            5..=7 if words > 1 => self.sequence(words),
            8 | 9 if words > 1 => {
                let (index, _, length) = self.part_of(words);
                let (base, inserted) = (self.operand(words), self.operand(length));
                // LLVM lowers the base to a copy of a whole register.
                self.define(words, &format!("{{d}} = COPY {base}"));
                self.define(
                    words,
                    &format!(
                        "{{d}} = INSERT_SUBREG %{}, {inserted}, %subreg.{index}",
                        self.registers - 1
                    ),
                );
            }
            10..=12 => {
                let source = self.operand(words);
                self.define(words, &format!("{{d}} = COPY {source}"));
            }
            13 if self.random.usize(0..3) == 0 => self.define(words, "{d} = IMPLICIT_DEF"),
            _ => self.probe(),
        }
    }

    fn constant(&mut self) {
        let number = self.random.u32(1..100).to_string();
        self.define(1, &self.dialect.constant.replace("{n}", &number));
    }

    /// Some words may be left out, and so be undefined.
    fn sequence(&mut self, words: usize) {
        let mut is_filled = vec![false; words];
        let mut inputs = Vec::new();
        for _ in 0..2 * words {
            let (index, first, length) = self.part_of(words);
            if !is_filled[first..first + length].contains(&true) {
                is_filled[first..first + length].fill(true);
                inputs.push(format!("{}, %subreg.{index}", self.operand(length)));
            }
        }
        self.define(words, &format!("{{d}} = REG_SEQUENCE {}", inputs.join(", ")));
    }

    fn probe(&mut self) {
        let words = self.any_width();
        let shown = self.operand(words);
        self.emit(format!("INLINEASM &\"probe {}\", 1, implicit {shown}", self.instructions));
    }

    /// Ends the block with a branch on a fresh condition. Returns where `{to}` is yet to be filled in.
    fn branch(&mut self) -> (usize, usize) {
        let (mut condition, mut class) = (self.dialect.condition.to_string(), String::new());
        if !condition.starts_with('$') {
            class = format!(":{condition}");
            condition = format!("%{}", self.new_register());
        }
        self.emit(format!(
            "INLINEASM &\"decide {}\", 1, implicit-def {condition}{class}",
            self.instructions
        ));
        self.emit(self.dialect.branch.replace("{a}", &condition))
    }

    fn diamond(&mut self, size: usize, depth: usize) {
        let widths: Vec<usize> = (0..self.random.usize(0..4)).map(|_| self.any_width()).collect();
        let branch = self.branch();
        let dominating = self.values.clone();
        let arm = |writer: &mut Self| {
            let first = writer.start_block();
            let size = writer.random.usize(0..=size);
            writer.region(size, depth);
            let inputs: Vec<String> = widths.iter().map(|&words| writer.phi_input(words)).collect();
            writer.values.clone_from(&dominating);
            (first, inputs, writer.emit(writer.dialect.jump.into()))
        };
        let ((_, left, left_jump), (right_start, right, right_jump)) = (arm(self), arm(self));
        let join = self.start_block();
        for (place, to) in [(branch, right_start), (left_jump, join), (right_jump, join)] {
            self.fill(place, "{to}", &format!("%bb.{to}"));
        }
        for ((words, left), right) in widths.iter().zip(left).zip(right) {
            self.define(*words, &format!("{{d}} = PHI {left}, {right}"));
        }
    }

    fn repeat(&mut self, size: usize, depth: usize) {
        let widths: Vec<usize> = (0..self.random.usize(0..4)).map(|_| self.any_width()).collect();
        let initial: Vec<String> = widths.iter().map(|&words| self.phi_input(words)).collect();
        let header = self.start_block();
        for (&words, initial) in widths.iter().zip(initial) {
            self.define(words, &format!("{{d}} = PHI {initial}, {{again}}"));
        }
        self.region(size, depth);
        for (position, &words) in widths.iter().enumerate() {
            let again = self.phi_input(words);
            self.fill((header, position), "{again}", &again);
        }
        let branch = self.branch();
        self.fill(branch, "{to}", &format!("%bb.{header}"));
        self.start_block();
    }

    fn phi_input(&mut self, words: usize) -> String {
        format!("{}, %bb.{}", self.operand(words), self.blocks.len() - 1)
    }

    /// A recent value or a part of one. If none fits, it makes one.
    fn operand(&mut self, words: usize) -> String {
        let mut choices = Vec::new();
        for value in &self.values {
            if value.words == words {
                choices.push(format!("%{}", value.register));
            }
            let parts = self.parts(value.words).filter(|part| part.2 == words);
            choices.extend(parts.map(|(index, ..)| format!("%{}.{index}", value.register)));
        }
        self.random.choice(choices).unwrap_or_else(|| {
            if words == 1 {
                self.constant()
            } else {
                self.sequence(words)
            }
            format!("%{}", self.registers - 1)
        })
    }

    /// The indexes of a tuple, each with its first word and its length.
    fn parts(&self, words: usize) -> impl Iterator<Item = (&'static str, usize, usize)> + use<> {
        let singles =
            self.dialect.word_indexes.iter().enumerate().map(|(first, &index)| (index, first, 1));
        singles
            .chain(self.dialect.spans.iter().copied())
            .filter(move |&(_, first, length)| length < words && first + length <= words)
    }

    fn part_of(&mut self, words: usize) -> (&'static str, usize, usize) {
        let parts: Vec<_> = self.parts(words).collect();
        parts[self.random.usize(0..parts.len())]
    }

    fn any_width(&mut self) -> usize {
        let tuple = self.random.choice(self.dialect.tuples).filter(|_| self.random.usize(0..3) > 0);
        tuple.map_or(1, |tuple| tuple.1)
    }

    fn define(&mut self, words: usize, template: &str) {
        let class = self
            .dialect
            .tuples
            .iter()
            .find(|tuple| tuple.1 == words)
            .map_or(self.dialect.word, |tuple| tuple.0);
        let register = self.new_register();
        self.emit(template.replace("{d}", &format!("%{register}:{class}")));
        if self.values.len() == WINDOW {
            self.values.swap_remove(self.random.usize(0..WINDOW));
        }
        self.values.push(Value { register, words });
    }

    fn new_register(&mut self) -> usize {
        self.registers += 1;
        self.registers - 1
    }

    fn start_block(&mut self) -> usize {
        self.blocks.push(Vec::new());
        self.blocks.len() - 1
    }

    /// Returns the block and the line.
    fn emit(&mut self, line: String) -> (usize, usize) {
        let block = self.blocks.len() - 1;
        self.instructions += 1;
        self.blocks[block].push(line);
        (block, self.blocks[block].len() - 1)
    }

    fn fill(&mut self, (block, line): (usize, usize), gap: &str, text: &str) {
        self.blocks[block][line] = self.blocks[block][line].replace(gap, text);
    }
}
