//! IR types, with their sizes and the places of their members.

use std::iter::Peekable;

use rustc_hash::FxHashMap;

use crate::targets::DataLayout;
use crate::text::ir::words::words;
use crate::text::limits::{MAX_CONSTANT_DEPTH, MAX_CONSTANT_STEPS};

/// What a module says outside its functions.
pub struct Declarations {
    pub layout: DataLayout,
    /// What follows `%name = type`, by `%name`.
    pub types: FxHashMap<String, String>,
    /// Each `@name`, and what follows its `=`.
    pub globals: Vec<(String, String)>,
}

pub struct Type {
    pub kind: Kind,
    /// What a store writes.
    pub bytes: u64,
    alignment: u64,
}

pub enum Kind {
    Integer {
        bits: u64,
    },
    Float,
    Pointer,
    /// An array or a vector.
    Sequence {
        element: Box<Type>,
        count: u64,
        stride: u64,
    },
    /// Each field with its offset.
    Struct(Vec<(u64, Type)>),
    /// A vector whose elements are not whole bytes.
    Packed,
}

impl Type {
    /// With the padding that follows it in an array.
    pub fn stride(&self) -> Option<u64> {
        self.bytes.checked_next_multiple_of(self.alignment)
    }

    /// The offset and type of an element or a field.
    pub fn member(&self, index: i64) -> Option<(i64, &Type)> {
        match &self.kind {
            Kind::Sequence { element, stride, .. } => {
                Some((index.checked_mul(i64::try_from(*stride).ok()?)?, element))
            }
            Kind::Struct(fields) => {
                let (offset, field) = fields.get(usize::try_from(index).ok()?)?;
                Some((i64::try_from(*offset).ok()?, field))
            }
            _ => None,
        }
    }
}

/// The width of an integer or floating-point type.
pub fn scalar_bits(name: &str) -> Option<u64> {
    Some(match name {
        "half" | "bfloat" => 16,
        "float" => 32,
        "double" => 64,
        "x86_fp80" => 80,
        "fp128" | "ppc_fp128" => 128,
        _ => name.strip_prefix('i')?.parse().ok().filter(|bits| (1..=4096).contains(bits))?,
    })
}

/// 1 for an opening bracket, and -1 for a closing one.
pub fn nesting(word: &str) -> i64 {
    i64::from(matches!(word, "(" | "[" | "{" | "<"))
        - i64::from(matches!(word, ")" | "]" | "}" | ">"))
}

/// Its methods give `None` for what is malformed, unsupported or too large.
pub struct Parser<'a> {
    pub module: &'a Declarations,
    text: &'a str,
    words: Peekable<Box<dyn Iterator<Item = &'a str> + 'a>>,
    depth: usize,
    steps: u64,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str, module: &'a Declarations) -> Self {
        let words: Box<dyn Iterator<Item = &'a str>> = Box::new(words(text));
        Self { module, text, words: words.peekable(), depth: 0, steps: 0 }
    }

    pub fn next(&mut self) -> Option<&'a str> {
        self.words.next()
    }

    pub fn peek(&mut self) -> Option<&'a str> {
        self.words.peek().copied()
    }

    pub fn eat(&mut self, word: &str) -> bool {
        self.words.next_if_eq(&word).is_some()
    }

    pub fn expect(&mut self, word: &str) -> Option<()> {
        self.eat(word).then_some(())
    }

    /// Takes the text up to the next comma or closing bracket that is not nested.
    pub fn item_text(&mut self) -> &'a str {
        let (text, mut depth, mut range) = (self.text, 0, None);
        while let Some(word) =
            self.words.next_if(|word| depth > 0 || (*word != "," && nesting(word) >= 0))
        {
            depth += nesting(word);
            let start = word.as_ptr().addr() - text.as_ptr().addr();
            range.get_or_insert(start..start).end = start + word.len();
        }
        range.map_or("", |range| &text[range])
    }

    pub fn spend(&mut self, steps: u64) -> Option<()> {
        self.steps = self.steps.saturating_add(steps);
        (self.steps <= MAX_CONSTANT_STEPS).then_some(())
    }

    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.spend(1).filter(|()| self.depth < MAX_CONSTANT_DEPTH)?;
        self.depth += 1;
        let result = parse(self);
        self.depth -= 1;
        result
    }

    /// Parses another text, within this one's limits.
    pub fn within<T>(
        &mut self,
        text: &'a str,
        parse: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Option<T> {
        self.spend(text.len() as u64 / 8)?;
        let mut inner =
            Self { depth: self.depth, steps: self.steps, ..Self::new(text, self.module) };
        let result = inner.nested(parse);
        self.steps = inner.steps;
        result.filter(|_| inner.peek().is_none())
    }

    pub fn parse_type(&mut self) -> Option<Type> {
        let base = self.nested(Self::base_type)?;
        // Before LLVM 15, a pointer was `i8*`, `i8 addrspace(1)*` or `void (i32)*`.
        let mut result = base;
        loop {
            if self.eat("(") {
                while !self.item_text().is_empty() && self.eat(",") {}
                self.expect(")")?;
                result = None;
            } else if matches!(self.peek(), Some("*" | "addrspace")) {
                result = Some(self.pointer()?);
                self.expect("*")?;
            } else {
                return result;
            }
        }
    }

    /// `Some(None)` is a type with no size.
    fn base_type(&mut self) -> Option<Option<Type>> {
        let module = self.module;
        let sized = match self.next()? {
            "void" | "opaque" => return Some(None),
            "ptr" => self.pointer()?,
            "{" => self.fields(false)?,
            "[" => self.sequence("]")?,
            "<" if self.eat("{") => self.fields(true).filter(|_| self.eat(">"))?,
            "<" => self.sequence(">")?,
            name if name.starts_with('%') => {
                let is_pointee = matches!(self.peek(), Some("*" | "addrspace"));
                if is_pointee {
                    return Some(None);
                }
                self.within(module.types.get(name)?, Self::parse_type)?
            }
            name => {
                let bits = scalar_bits(name)?;
                let (kind, letter) = match name.starts_with('i') {
                    true => (Kind::Integer { bits }, 'i'),
                    false => (Kind::Float, 'f'),
                };
                Type {
                    kind,
                    bytes: bits.div_ceil(8),
                    alignment: module.layout.alignment(letter, bits),
                }
            }
        };
        Some(Some(sized))
    }

    fn pointer(&mut self) -> Option<Type> {
        let mut space = 0;
        if self.eat("addrspace") {
            self.expect("(")?;
            space = self.next()?.parse().ok()?;
            self.expect(")")?;
        }
        let (bytes, alignment) = self.module.layout.pointer(space)?;
        Some(Type { kind: Kind::Pointer, bytes, alignment })
    }

    fn sequence(&mut self, closer: &str) -> Option<Type> {
        let count: u64 = self.next()?.parse::<u32>().ok()?.into();
        self.expect("x")?;
        let element = Box::new(self.parse_type()?);
        self.expect(closer)?;
        if closer == "]" {
            let (stride, alignment) = (element.stride()?, element.alignment);
            let kind = Kind::Sequence { element, count, stride };
            return Some(Type { kind, bytes: stride.checked_mul(count)?, alignment });
        }
        let (element_bits, stride) = match element.kind {
            Kind::Integer { bits } => (bits, element.bytes),
            Kind::Float | Kind::Pointer => (element.bytes * 8, element.bytes),
            _ => return None,
        };
        let bits = element_bits * count;
        let kind = match element_bits % 8 {
            0 => Kind::Sequence { element, count, stride },
            _ => Kind::Packed,
        };
        let alignment = self.module.layout.alignment('v', bits);
        Some(Type { kind, bytes: bits.div_ceil(8), alignment })
    }

    fn fields(&mut self, is_packed: bool) -> Option<Type> {
        let (mut fields, mut end, mut alignment) = (Vec::new(), 0u64, 1);
        while !self.eat("}") {
            let field = (fields.is_empty() || self.eat(",")).then(|| self.parse_type())??;
            let needed = if is_packed { 1 } else { field.alignment };
            let offset = end.checked_next_multiple_of(needed)?;
            (end, alignment) = (offset.checked_add(field.stride()?)?, alignment.max(needed));
            fields.push((offset, field));
        }
        let bytes = end.checked_next_multiple_of(alignment)?;
        Some(Type { kind: Kind::Struct(fields), bytes, alignment })
    }
}
