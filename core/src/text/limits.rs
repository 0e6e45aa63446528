//! How much the readers take: far above real use, and little enough for a browser tab to survive.
//! `docs/limits.md` states each of these.

use lanescope_protocol::{Diagnostic, Span};

/// The longest text that is read as MIR.
pub const MAX_INPUT_BYTES: usize = 64 << 20;
/// The longest text that is read as a log.
pub const MAX_LOG_BYTES: usize = 512 << 20;

pub const INPUT: TextLimit =
    TextLimit { what: "the input", bytes: MAX_INPUT_BYTES, lines: 2_000_000 };
pub const LOG: TextLimit = TextLimit { what: "the log", bytes: MAX_LOG_BYTES, lines: 16_000_000 };

pub const MAX_FUNCTIONS: usize = 100_000;
/// With braces, any number fit on one line.
pub const MAX_INSTRUCTIONS: usize = 2_000_000;
/// Each reads the whole input again.
pub const MAX_RUN_LINES: usize = 500;
/// Ties are kept as 16-bit positions.
pub const MAX_OPERANDS: usize = u16::MAX as usize;
pub const MAX_YAML_DEPTH: usize = 32;
/// An IR constant that passes one of these is not laid out, and its bytes are unknown.
pub const MAX_CONSTANT_DEPTH: usize = 64;
/// A type, a value, or a byte of a `splat` is one step.
pub const MAX_CONSTANT_STEPS: u64 = 4_000_000;
/// Of a register, a block or a stack object. It leaves numbers for those that passes add.
const MAX_NUMBER: u32 = 999_999_999;

pub struct TextLimit {
    what: &'static str,
    bytes: usize,
    lines: usize,
}

impl TextLimit {
    pub fn admit(&self, text: &str) -> Result<(), Diagnostic> {
        let Self { what, bytes, lines } = *self;
        if text.len() > bytes {
            return Err(Diagnostic::error(format!("{what} is larger than {} MB", bytes >> 20)));
        }
        let line_ends = || text.bytes().filter(|&byte| byte == b'\n').count();
        if text.len() > lines && line_ends() > lines {
            return Err(Diagnostic::error(format!("{what} has more than {lines} lines")));
        }
        Ok(())
    }
}

/// `number` is absent if it does not even fit its type.
pub fn admit_number(kind: &str, number: Option<u32>, span: Span) -> Result<u32, Box<Diagnostic>> {
    number.filter(|&number| number <= MAX_NUMBER).ok_or_else(|| {
        let message = format!("the number of a {kind} may be at most {MAX_NUMBER}");
        Box::new(Diagnostic::error(message).at(span))
    })
}
