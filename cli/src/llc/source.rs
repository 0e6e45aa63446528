//! A file for llc, and the flags that its RUN lines give.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use lanescope_core::{LlcFlags, MAX_INPUT_BYTES, declared_settings, export_mir, run_lines};
use lanescope_protocol::Settings;
use lanescope_protocol::lit::{RunLine, is_ir};

use super::flags::{FlagTable, name_of, overridden, shapes_output};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    /// As text or as bitcode.
    Ir,
    Mir,
}

impl Language {
    /// `flags`, changed so that llc reads this language from one pipe and writes to another.
    pub fn piped(self, flags: &[String]) -> Vec<String> {
        let language = if self == Self::Mir { "-x=mir" } else { "-x=ir" };
        let own = flags.iter().filter(|flag| !matches!(name_of(flag), "o" | "x"));
        own.cloned().chain([language, "-o=-"].map(String::from)).collect()
    }
}

pub struct Source {
    pub name: String,
    pub bytes: Vec<u8>,
    pub language: Language,
}

impl Source {
    /// `-` is standard input.
    pub fn read(path: &Path) -> io::Result<Self> {
        let (name, reader): (_, Box<dyn Read>) = match path.to_str() {
            Some("-") => ("<stdin>".into(), Box::new(io::stdin())),
            _ => (path.display().to_string(), Box::new(File::open(path)?)),
        };
        let mut bytes = Vec::new();
        if reader.take(MAX_INPUT_BYTES as u64 + 1).read_to_end(&mut bytes)? > MAX_INPUT_BYTES {
            return Err(io::Error::other(format!(
                "it is larger than {} MB",
                MAX_INPUT_BYTES >> 20
            )));
        }
        Ok(Self::new(name, bytes))
    }

    /// A dump or a fragment becomes a `.mir` file.
    pub fn new(name: String, bytes: Vec<u8>) -> Self {
        let text = String::from_utf8_lossy(&bytes);
        let is_bitcode =
            [b"BC\xC0\xDE", b"\xDE\xC0\x17\x0B"].iter().any(|it| bytes.starts_with(*it));
        let is_named_ir = name.ends_with(".ll") || name.ends_with(".bc");
        let (language, exported) = if is_bitcode || is_named_ir || is_ir(&text) {
            (Language::Ir, None)
        } else if text.lines().any(|line| line.starts_with("---")) {
            (Language::Mir, None)
        } else {
            (Language::Mir, export_mir(&text, &Settings::default()).ok())
        };
        Self { name, bytes: exported.map_or(bytes, String::into_bytes), language }
    }

    /// Empty for bitcode.
    pub fn text(&self) -> &str {
        str::from_utf8(&self.bytes).unwrap_or_default()
    }

    /// The RUN lines that call llc, each with its flags less those that only say what to print.
    /// The flags are not yet admitted.
    pub fn runs(&self, table: &FlagTable) -> Vec<(RunLine, Vec<String>)> {
        let with_flags = |line: RunLine| {
            let mut flags = table.join(&LlcFlags::of_run_line(&line.command)?.written);
            flags.retain(|flag| !shapes_output(flag));
            Some((line, flags))
        };
        run_lines(self.text()).into_iter().filter_map(with_flags).collect()
    }

    /// A RUN line's flags under those that the user typed. If neither names a target, MIR gets the
    /// one that it states or implies, since llc would take the host's.
    pub fn complete(&self, flags: Vec<String>, typed: &[String]) -> Vec<String> {
        let mut flags = overridden(flags, typed);
        let has = |names: &[&str]| flags.iter().any(|flag| names.contains(&name_of(flag)));
        if self.language == Language::Mir && !has(&["mtriple", "march"]) {
            let Settings { triple, march, cpu, .. } = declared_settings(self.text());
            let cpu = cpu.filter(|_| !has(&["mcpu"]));
            let named = [("mtriple", triple), ("march", march), ("mcpu", cpu)];
            flags.extend(
                named.into_iter().filter_map(|(name, it)| Some(format!("-{name}={}", it?))),
            );
        }
        flags
    }

    /// Where a function starts, counted from 1.
    pub fn line_of(&self, function: &str) -> Option<usize> {
        let called = format!("@{function}(");
        let starts = |line: &str| match self.language {
            Language::Mir => line.strip_prefix("name:").is_some_and(|name| name.trim() == function),
            Language::Ir => line.starts_with("define ") && line.contains(&called),
        };
        self.text().lines().position(starts).map(|index| index + 1)
    }
}
