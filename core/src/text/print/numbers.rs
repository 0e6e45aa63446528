//! Numbers, without the cost of `write!`.

pub fn push_number(out: &mut String, number: impl Into<i64>) {
    out.push_str(itoa::Buffer::new().format(number.into()));
}

/// Padding by `write!` would take a third of the time for a body.
pub fn push_hex(out: &mut String, number: u64, length: u32, digits: &[u8; 16]) {
    out.push_str("0x");
    let mut text = [0; 16];
    let text = &mut text[..length as usize];
    for (digit, place) in text.iter_mut().rev().zip(0..) {
        *digit = digits[(number >> (4 * place)) as usize & 15];
    }
    out.push_str(str::from_utf8(text).unwrap_or_default());
}
