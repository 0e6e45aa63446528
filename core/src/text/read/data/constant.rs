//! Lays an IR constant out in memory, as llc emits it.

use super::types::{Declarations, Kind, Parser, Type};
use crate::mir::Datum;

/// `text` is a type and a value.
pub fn lay_out(text: &str, module: &Declarations) -> Option<Vec<Datum>> {
    let (mut parser, mut data) = (Parser::new(text, module), Vec::new());
    let whole = parser.parse_type()?;
    parser.value(&whole, &mut data)?;
    parser.peek().is_none().then_some(data)
}

/// From `@name` or `@"a name"`.
pub fn symbol_name(word: &str) -> String {
    String::from_utf8_lossy(&unescaped(&word[1..])).into_owned()
}

/// The bytes of `"a\0A"`.
pub fn unescaped(quoted: &str) -> Vec<u8> {
    let (mut rest, mut bytes) = (quoted.trim_matches('"').as_bytes(), Vec::new());
    while let Some(&first) = rest.first() {
        let code = || u8::from_str_radix(str::from_utf8(rest.get(1..3)?).ok()?, 16).ok();
        let (byte, length) = match first {
            b'\\' if rest.get(1) == Some(&b'\\') => (first, 2),
            b'\\' => code().map_or((first, 1), |code| (code, 3)),
            _ => (first, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
    bytes
}

fn append(data: &mut Vec<Datum>, datum: Datum) {
    match (data.last_mut(), datum) {
        (_, Datum::Zeros(0) | Datum::Undefined(0)) => {}
        (Some(Datum::Bytes(bytes)), Datum::Bytes(more)) => bytes.extend(more),
        (Some(Datum::Zeros(count)), Datum::Zeros(more))
        | (Some(Datum::Undefined(count)), Datum::Undefined(more)) => *count += more,
        (_, datum) => data.push(datum),
    }
}

impl Parser<'_> {
    /// Appends `of.bytes` bytes.
    fn value(&mut self, of: &Type, data: &mut Vec<Datum>) -> Option<()> {
        let datum = match (self.peek()?, &of.kind) {
            ("zeroinitializer" | "null", _) => self.next().map(|_| Datum::Zeros(of.bytes))?,
            ("undef" | "poison", _) => self.next().map(|_| Datum::Undefined(of.bytes))?,
            ("splat", Kind::Sequence { element, count, .. }) => {
                let mut one = Vec::new();
                self.next().and_then(|_| self.expect("("))?;
                self.member(element, &mut one)?;
                self.spend(of.bytes)?;
                (0..*count).for_each(|_| one.iter().for_each(|it| append(data, it.clone())));
                return self.expect(")");
            }
            (word, Kind::Sequence { .. }) if word.starts_with("c\"") => {
                let bytes = unescaped(&self.next()?[1..]);
                (bytes.len() as u64 == of.bytes).then_some(Datum::Bytes(bytes))?
            }
            ("[" | "<" | "{", Kind::Sequence { .. } | Kind::Struct(_)) => {
                return self.aggregate(of, data);
            }
            _ => {
                let text = Some(self.item_text()).filter(|text| !text.is_empty())?;
                self.scalar(text, of).unwrap_or(Datum::Unknown(of.bytes))
            }
        };
        append(data, datum);
        Some(())
    }

    /// A value with its type before it.
    fn member(&mut self, expected: &Type, data: &mut Vec<Datum>) -> Option<()> {
        self.parse_type().filter(|stated| stated.bytes == expected.bytes)?;
        self.nested(|this| this.value(expected, data))
    }

    fn aggregate(&mut self, of: &Type, data: &mut Vec<Datum>) -> Option<()> {
        let (count, is_struct) = match &of.kind {
            Kind::Sequence { count, .. } => (*count, false),
            Kind::Struct(fields) => (fields.len() as u64, true),
            _ => return None,
        };
        let closers: &[&str] = match self.next()? {
            "<" if is_struct => self.expect("{").map(|()| &["}", ">"])?,
            "<" => &[">"],
            "[" => &["]"],
            _ => &["}"],
        };
        let mut end = 0;
        for index in 0..count {
            let (offset, member) =
                of.member(index as i64).filter(|_| index == 0 || self.eat(","))?;
            append(data, Datum::Zeros(offset as u64 - end));
            self.member(member, data)?;
            end = offset as u64 + member.bytes;
        }
        append(data, Datum::Zeros(of.bytes - end));
        closers.iter().try_for_each(|closer| self.expect(closer))
    }

    fn scalar(&self, text: &str, of: &Type) -> Option<Datum> {
        let number = match of.kind {
            Kind::Integer { bits } => integer(text, bits),
            Kind::Float => float(text, of.bytes, self.module.layout.is_big_endian),
            Kind::Pointer => text.strip_prefix("inttoptr (i").and_then(|cast| {
                let mut words = cast.split(' ');
                let bits: u64 = words.next()?.parse().ok()?;
                integer(words.next().filter(|_| bits >= of.bytes * 8)?, of.bytes * 8)
            }),
            _ => return None,
        };
        if let Some(mut bytes) = number {
            if self.module.layout.is_big_endian {
                bytes.reverse();
            }
            return Some(Datum::Bytes(bytes));
        }
        let mut parser = Parser::new(text, self.module);
        let (symbol, offset) = parser.address(of.bytes).filter(|_| parser.peek().is_none())?;
        Some(Datum::Address { symbol, offset, bytes: of.bytes.try_into().ok()? })
    }

    /// From `i32, ptr @g`. An expression need not have its type before it.
    pub fn aliasee(&mut self) -> Option<(String, i64)> {
        self.item_text();
        self.expect(",")?;
        let bytes = match self.peek()? {
            "getelementptr" | "bitcast" => self.module.layout.pointer(0)?.0,
            _ => self.parse_type()?.bytes,
        };
        self.address(bytes)
    }

    /// A symbol and an offset, through casts that keep all of a pointer's `bytes`.
    fn address(&mut self, bytes: u64) -> Option<(String, i64)> {
        let typed_address = |this: &mut Self| {
            this.parse_type().filter(|stated| stated.bytes == bytes)?;
            this.nested(|this| this.address(bytes))
        };
        match self.next()? {
            name if name.starts_with('@') => Some((symbol_name(name), 0)),
            "bitcast" | "ptrtoint" | "inttoptr" => {
                let address = self.expect("(").and_then(|()| typed_address(self))?;
                self.item_text();
                self.expect(")").map(|()| address)
            }
            "getelementptr" => {
                while self.eat("inbounds") || self.eat("nuw") || self.eat("nusw") {}
                if self.eat("inrange") {
                    while self.next()? != ")" {}
                }
                let pointee = self.expect("(").and_then(|()| self.parse_type())?;
                let (symbol, base) = self.expect(",").and_then(|()| typed_address(self))?;
                let offset = base.checked_add(self.indexed_offset(&pointee)?)?;
                Some((symbol, offset))
            }
            _ => None,
        }
    }

    /// From `, i64 0, i32 1)`.
    fn indexed_offset(&mut self, pointee: &Type) -> Option<i64> {
        let (mut offset, mut within) = (0i64, None::<&Type>);
        while self.eat(",") {
            let index: i64 = self.parse_type().and_then(|_| self.next())?.parse().ok()?;
            let (step, member) = match within {
                Some(outer) => outer.member(index)?,
                None => (index.checked_mul(pointee.stride()?.try_into().ok()?)?, pointee),
            };
            (offset, within) = (offset.checked_add(step)?, Some(member));
        }
        self.expect(")").map(|()| offset)
    }
}

/// The least significant byte is first.
fn integer(text: &str, bits: u64) -> Option<Vec<u8>> {
    let digits = match text {
        "true" => "1",
        "false" => "0",
        _ => text.strip_prefix('-').unwrap_or(text),
    };
    let sign = if text.starts_with('-') { -1 } else { 1 };
    let mut bytes = vec![0u8; bits.div_ceil(8) as usize];
    for digit in digits.chars() {
        let mut carry = sign * digit.to_digit(10)? as i32;
        for byte in &mut bytes {
            carry += i32::from(*byte) * 10;
            (*byte, carry) = (carry as u8, carry >> 8);
        }
    }
    *bytes.last_mut()? &= 0xff >> (bits.next_multiple_of(8) - bits);
    Some(bytes)
}

/// The least significant byte is first.
fn float(text: &str, bytes: u64, is_big_endian: bool) -> Option<Vec<u8>> {
    let hex = |prefix| u128::from_str_radix(text.strip_prefix(prefix)?, 16).ok();
    let double = || match hex("0x") {
        Some(bits) => u64::try_from(bits).ok().map(f64::from_bits),
        None => text.parse().ok(),
    };
    let bits = match bytes {
        2 => hex("0xH").or(hex("0xR"))?,
        4 => narrowed(double()?).into(),
        8 => double()?.to_bits().into(),
        10 => hex("0xK")?,
        // An `fp128` is written low half first, and a pair of doubles in memory order.
        _ => match hex("0xM") {
            Some(pair) if is_big_endian => pair,
            pair => pair.or(hex("0xL"))?.rotate_left(64),
        },
    };
    Some(bits.to_le_bytes()[..bytes as usize].to_vec())
}

/// IR writes a `float` as a `double`. A cast would not keep a signalling NaN.
fn narrowed(double: f64) -> u32 {
    let bits = double.to_bits();
    match double.is_nan() {
        true => (bits >> 32) as u32 & 0xff80_0000 | (bits >> 29) as u32 & 0x7f_ffff,
        false => (double as f32).to_bits(),
    }
}
