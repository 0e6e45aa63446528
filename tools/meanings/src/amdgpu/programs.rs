//! Random functions of three words in LLVM IR. Each value is computed as its text is written.

use std::array::from_fn;
use std::fmt::Write;

use super::operations::{self, AND, Operation, ones, real, rounded, signed};

const RUNS: usize = 3;
const STATEMENTS: usize = 14;
const ARRAY_WORDS: usize = 8;
const EDGES: [u64; 10] = [0, 1, 2, 8, 16, 0xff, 0xffff, 0xff_ffff, 1 << 31, u64::MAX];
const REALS: [f64; 7] = [0.0, 0.5, 1.0, -2.0, 0.375, 1234.5, 1.0 / 65536.0];

pub struct Program {
    pub text: String,
    /// Arguments, and the result for them.
    pub results: [([u64; 3], u64); RUNS],
}

#[derive(Clone, Copy, PartialEq)]
struct Type {
    text: &'static str,
    in_intrinsic: &'static str,
    element_bits: u32,
    count: u32,
}

const fn scalar(text: &'static str, in_intrinsic: &'static str, element_bits: u32) -> Type {
    Type { text, in_intrinsic, element_bits, count: 1 }
}

const BOOLEAN: Type = scalar("i1", "i1", 1);
const BYTE: Type = scalar("i8", "i8", 8);
const SHORT: Type = scalar("i16", "i16", 16);
const WORD: Type = scalar("i32", "i32", 32);
const LONG: Type = scalar("i64", "i64", 64);
const FLOAT: Type = scalar("float", "f32", 32);
const DOUBLE: Type = scalar("double", "f64", 64);
const PACKED: Type = Type { count: 2, ..scalar("<2 x i16>", "v2i16", 16) };
const TYPES: [Type; 8] = [SHORT, WORD, WORD, WORD, LONG, FLOAT, DOUBLE, PACKED];

impl Type {
    fn is_float(self) -> bool {
        self == FLOAT || self == DOUBLE
    }
}

#[derive(Clone)]
struct Value {
    name: String,
    of: Type,
    /// Its bits in each run.
    runs: [u64; RUNS],
}

struct Builder {
    random: fastrand::Rng,
    text: String,
    names: usize,
    block: String,
    /// The words that dominate this place. Other types are made from them.
    words: Vec<Value>,
}

impl Program {
    pub fn new(seed: u64) -> Self {
        let random = fastrand::Rng::with_seed(seed);
        let text = format!("define i32 @f{seed}(i32 %a, i32 %b, i32 %c) {{\nentry:\n");
        let mut builder = Builder { random, text, names: 0, block: "entry".into(), words: vec![] };
        let arguments = ["%a", "%b", "%c"].map(|name| Value {
            name: name.into(),
            of: WORD,
            runs: from_fn(|_| builder.number() & ones(32)),
        });
        let result = builder.body(&arguments);
        Self {
            text: format!("{}  ret i32 {}\n}}\n", builder.text, result.name),
            results: from_fn(|run| (from_fn(|at| arguments[at].runs[run]), result.runs[run])),
        }
    }
}

impl Builder {
    fn body(&mut self, arguments: &[Value]) -> Value {
        // Thread 0 is the first, so these are its values. What uses only them is scalar code.
        let is_uniform = self.random.u8(..3) == 0;
        for (at, argument) in arguments.iter().enumerate() {
            let first = ("call T @llvm.amdgcn.readfirstlane.N(T A)", (|a, _, _, _| a) as _);
            let word = match is_uniform || at == 2 {
                true => self.apply(first, WORD, [argument; 3]),
                false => argument.clone(),
            };
            self.words.push(word);
        }
        for _ in 0..STATEMENTS {
            let word = match self.random.u8(..14) {
                0 | 1 => self.diamond(2),
                2 => self.repeat(),
                3 => self.look_up(),
                _ => self.statement(),
            };
            self.words.push(word);
        }
        let mut all = constant(WORD, 0);
        for word in self.words.clone() {
            let scaled =
                self.apply(operations::INTEGER[2], WORD, [&all, &constant(WORD, 31), &all]);
            all = self.apply(operations::INTEGER[0], WORD, [&scaled, &word, &word]);
        }
        all
    }

    fn number(&mut self) -> u64 {
        if self.random.u8(..3) == 0 { self.pick(&EDGES) } else { self.random.u64(..) }
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn fresh(&mut self) -> String {
        self.names += 1;
        format!("v{}", self.names)
    }

    fn line(&mut self, text: &str) {
        _ = writeln!(self.text, "  {text}");
    }

    fn enter(&mut self, block: &str) {
        _ = writeln!(self.text, "{block}:");
        self.block = block.into();
    }

    fn define(&mut self, text: &str, of: Type, each: impl Fn(usize) -> u64) -> Value {
        let name = format!("%{}", self.fresh());
        self.line(&format!("{name} = {text}"));
        Value { name, of, runs: from_fn(|run| each(run) & ones(of.element_bits * of.count)) }
    }

    fn apply(&mut self, (text, compute): Operation, result: Type, inputs: [&Value; 3]) -> Value {
        let (of, bits) = (inputs[0].of, inputs[0].of.element_bits);
        let spell = |letter| match letter {
            'T' => of.text.into(),
            'N' => of.in_intrinsic.into(),
            'A'..='C' => inputs[letter as usize - 'A' as usize].name.clone(),
            _ => String::from(letter),
        };
        self.define(&text.chars().map(spell).collect::<String>(), result, |run| {
            let element = |offset| {
                let [a, b, c] = inputs.map(|it| it.runs[run] >> offset & ones(bits));
                (compute(a, b, c, bits) & ones(bits)) << offset
            };
            (0..of.count).map(|index| element(index * bits)).sum()
        })
    }

    fn cast(&mut self, opcode: &str, from: &Value, to: Type) -> Value {
        let (bits, text) = (from.of.element_bits, from.of.text);
        self.define(&format!("{opcode} {text} {} to {}", from.name, to.text), to, |run| {
            let value = from.runs[run];
            match opcode {
                "sext" => signed(value, bits) as u64,
                "sitofp" => rounded(signed(value, bits) as f64, to.element_bits),
                "uitofp" => rounded(value as f64, to.element_bits),
                "fptrunc" => rounded(real(value, bits), to.element_bits),
                _ => value,
            }
        })
    }

    fn word(&mut self) -> Value {
        self.words[self.random.usize(..self.words.len())].clone()
    }

    /// Often a part of a word, which is what SDWA and the 24-bit multiplications are for.
    fn operand(&mut self, of: Type) -> Value {
        let mut word = self.word();
        if self.random.u8(..3) == 0 {
            let (offset, part) =
                (constant(WORD, self.pick(&[0, 8, 16])), self.pick(&[BYTE, SHORT]));
            word = self.apply(operations::SHIFTS[1], WORD, [&word, &offset, &offset]);
            let (part, extension) = (self.cast("trunc", &word, part), self.pick(&["sext", "zext"]));
            word = self.cast(extension, &part, WORD);
        }
        let opcode = match of {
            WORD => return word,
            SHORT => "trunc",
            PACKED => "bitcast",
            LONG => self.pick(&["sext", "zext"]),
            _ => self.pick(&["sitofp", "uitofp"]),
        };
        self.cast(opcode, &word, of)
    }

    fn operand_or_constant(&mut self, of: Type) -> Value {
        match self.random.u8(..3) {
            0 if of.is_float() => constant(of, rounded(self.pick(&REALS), of.element_bits)),
            0 => constant(of, self.number()),
            _ => self.operand(of),
        }
    }

    fn expression(&mut self, of: Type, depth: u32) -> Value {
        let a = if depth > 0 { self.expression(of, depth - 1) } else { self.operand(of) };
        let mut b = self.operand_or_constant(of);
        let operations = match self.random.u8(..12) {
            0 => {
                let condition = self.condition();
                let text = format!("select i1 {}, {} {}", condition.name, of.text, a.name);
                return self.define(&format!("{text}, {} {}", of.text, b.name), of, |run| {
                    if condition.runs[run] == 1 { a.runs[run] } else { b.runs[run] }
                });
            }
            _ if of.is_float() => operations::FLOAT,
            1 | 2 => {
                let limit = if of == PACKED { 0xf_000f } else { u64::from(of.element_bits) - 1 };
                b = self.apply(AND, of, [&b, &constant(of, limit), &b]);
                operations::SHIFTS
            }
            3 if of.count == 1 => {
                b = constant(of, self.random.u64(1..1000));
                operations::DIVISIONS
            }
            4..8 => &operations::INTEGER[..6],
            _ => operations::INTEGER,
        };
        let (operation, c) = (self.pick(operations), self.operand_or_constant(of));
        if of == LONG && operation.0.contains("bswap") {
            // With true16, llc 22 copies each word through a `vgpr_16`, and counts on the coalescer.
            return a;
        }
        let [b, a] = if self.random.bool() && of.is_float() { [a, b] } else { [b, a] };
        self.apply(operation, of, [&a, &b, &c])
    }

    fn condition(&mut self) -> Value {
        let of = self.pick(&TYPES[..7]);
        let tests = if of.is_float() { operations::FLOAT_TESTS } else { operations::INTEGER_TESTS };
        let (test, a, b) = (self.pick(tests), self.operand(of), self.operand_or_constant(of));
        self.apply(test, BOOLEAN, [&a, &b, &b])
    }

    /// A word that depends on every bit of an expression.
    fn statement(&mut self) -> Value {
        let (of, depth) = (self.pick(&TYPES), self.random.u32(..3));
        let mut value = self.expression(of, depth);
        if of.is_float() {
            // A minimum may give either zero. The expressions are too short to reach a NaN.
            value = self.apply(operations::FLOAT[0], of, [&value, &constant(of, 0), &value]);
        }
        if of == DOUBLE && self.random.bool() {
            value = self.cast("fptrunc", &value, FLOAT);
        }
        if value.of.element_bits == 64 {
            let long = self.cast("bitcast", &value, LONG);
            let high = self.apply(operations::SHIFTS[1], LONG, [&long, &constant(LONG, 32), &long]);
            value = self.apply(operations::INTEGER[5], LONG, [&long, &high, &high]);
        }
        let opcode = match value.of {
            SHORT => self.pick(&["sext", "zext"]),
            LONG => "trunc",
            _ => "bitcast",
        };
        self.cast(opcode, &value, WORD)
    }

    fn diamond(&mut self, depth: u32) -> Value {
        let (condition, [yes, no, end]) = (self.condition(), from_fn(|_| self.fresh()));
        self.line(&format!("br i1 {}, label %{yes}, label %{no}", condition.name));
        let [(a, from_a), (b, from_b)] = [yes, no].map(|block| {
            self.enter(&block);
            let value = match self.random.u8(..5) {
                0 if depth > 0 => self.diamond(depth - 1),
                1 => self.repeat(),
                _ => self.statement(),
            };
            self.line(&format!("br label %{end}"));
            (value, self.block.clone())
        });
        self.enter(&end);
        self.define(
            &format!("phi i32 [{}, %{from_a}], [{}, %{from_b}]", a.name, b.name),
            WORD,
            |run| {
                if condition.runs[run] == 1 { a.runs[run] } else { b.runs[run] }
            },
        )
    }

    /// A loop of one to four rounds, whose last value is used after it.
    fn repeat(&mut self) -> Value {
        let ([start, other, word], [body, end]) =
            (from_fn(|_| self.word()), from_fn(|_| self.fresh()));
        let last = self.apply(AND, WORD, [&word, &constant(WORD, 3), &word]);
        let (operation, before) = (self.pick(operations::INTEGER), self.block.clone());
        self.line(&format!("br label %{body}"));
        self.enter(&body);
        self.line(&format!("%{body}.round = phi i32 [0, %{before}], [%{body}.next, %{body}]"));
        // The next name is the step's, after the PHI's own.
        let phi = format!("phi i32 [{}, %{before}], [%v{}, %{body}]", start.name, self.names + 2);
        let held = self.define(&phi, WORD, |run| {
            let step =
                |value, _| operation.1(value, other.runs[run], word.runs[run], 32) & ones(32);
            (0..last.runs[run]).fold(start.runs[run], step)
        });
        let result = self.apply(operation, WORD, [&held, &other, &word]);
        self.line(&format!("%{body}.next = add i32 %{body}.round, 1"));
        self.line(&format!("%{body}.more = icmp ult i32 %{body}.round, {}", last.name));
        self.line(&format!("br i1 %{body}.more, label %{body}, label %{end}"));
        self.enter(&end);
        result
    }

    /// An element of a vector, which takes indirect addressing or a chain of selects.
    fn look_up(&mut self) -> Value {
        let count = ARRAY_WORDS * self.pick(&[1, 2]);
        let (words, word) = (Vec::from_iter((0..count).map(|_| self.word())), self.word());
        let index = self.apply(AND, WORD, [&word, &constant(WORD, count as u64 - 1), &word]);
        let mut vector = String::from("poison");
        for (at, word) in words.iter().enumerate() {
            let (name, word) = (self.fresh(), &word.name);
            self.line(&format!(
                "%{name} = insertelement <{count} x i32> {vector}, i32 {word}, i32 {at}"
            ));
            vector = format!("%{name}");
        }
        let text = format!("extractelement <{count} x i32> {vector}, i32 {}", index.name);
        self.define(&text, WORD, |run| words[index.runs[run] as usize].runs[run])
    }
}

fn constant(of: Type, value: u64) -> Value {
    let value = value & ones(of.element_bits * of.count);
    let name = match of {
        PACKED => format!("<i16 {}, i16 {}>", value as i16, (value >> 16) as i16),
        _ if of.is_float() => format!("{:#018x}", real(value, of.element_bits).to_bits()),
        _ => signed(value, of.element_bits).to_string(),
    };
    Value { name, of, runs: [value; RUNS] }
}
