//! Numbers, without the cost of `write!`.

pub fn push_number(out: &mut String, number: impl Into<i64>) {
    out.push_str(itoa::Buffer::new().format(number.into()));
}

/// Padding by `write!` would take a third of the time for a body.
pub fn push_hex(out: &mut String, number: u64, length: u32, digits: &[u8; 16]) {
    out.push_str("0x");
    // The mask tells the compiler that a digit takes one byte.
    let digit = |place| char::from(digits[(number >> (4 * place)) as usize & 15] & 0x7f);
    (0..length).rev().for_each(|place| out.push(digit(place)));
}
