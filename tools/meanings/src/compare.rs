//! Where the machine and the interpreter differ.

use std::fmt::Write;

use lanescope_core::internals::Byte;

use crate::machine::Machine;
use crate::state::{BUFFER, State, word};
use crate::trial::Trial;

/// Empty if they agree. `has_floats` lets one NaN stand for another.
pub fn differences(machine: &Machine, trial: &Trial, real: &State, has_floats: bool) -> String {
    let mut text = String::new();
    let mut compare = |place: &str, expected: &[Byte], real: &[u8]| {
        if !agree(expected, real, has_floats) {
            let real = hexadecimal(&known(real));
            _ = writeln!(
                text,
                "    {place}\n      meaning {}\n      machine {real}",
                hexadecimal(expected)
            );
        }
    };
    let mut registers = Vec::new();
    for (position, (slot, field)) in machine.fields().enumerate() {
        let computed = trial.expected.registers.iter().find(|it| it.0 == position);
        if computed.is_none() && real.slots[slot] == trial.input.slots[slot] {
            continue;
        }
        let real = field.value(&real.slots[slot]);
        let unchanged = || known(&field.value(&trial.input.slots[slot]));
        let mut expected = computed.map_or_else(unchanged, |it| it.1.clone());
        expected.resize(real.len(), Byte::default());
        for (byte, mask) in
            expected.iter_mut().zip(field.mask.iter().flat_map(|it| it.to_le_bytes()))
        {
            *byte = Byte { value: byte.value & mask, defined: byte.defined | !mask };
        }
        registers.push((position, &field.register, expected, real));
    }
    let mut rest = &registers[..];
    while let [(position, name, expected, real), others @ ..] = rest {
        rest = others;
        // A double may lie in a pair of registers, where neither half looks like a NaN.
        if let [(next, _, high, real_high), others @ ..] = rest
            && (*next, real.len(), real_high.len()) == (position + 1, 4, 4)
            && agree(&[&expected[..], high].concat(), &[&real[..], real_high].concat(), has_floats)
        {
            rest = others;
        } else {
            compare(&format!("${name}"), expected, real);
        }
    }
    if trial.expected.stored.is_empty() && real.buffer == trial.input.buffer {
        return text;
    }
    let lines = trial.input.buffer.chunks(16).zip(real.buffer.chunks(16));
    for ((before, real), address) in lines.zip(BUFFER.step_by(16)) {
        let stored = trial.expected.stored.iter().filter(|it| it.0 / 16 == address / 16);
        if before == real && stored.clone().next().is_none() {
            continue;
        }
        let (mut expected, mut real) = (known(before), real.to_vec());
        stored.for_each(|&(at, byte)| expected[at as usize % 16] = byte);
        if machine.is_big_endian {
            expected.reverse();
            real.reverse();
        }
        compare(&format!("the 16 bytes at {address:#x}, as one number"), &expected, &real);
    }
    text
}

/// The registers and memory that the instruction names or touches.
pub fn inputs(machine: &Machine, trial: &Trial) -> String {
    let fields = Vec::from_iter(machine.fields());
    let mut text = String::new();
    for &(position, _) in &trial.expected.registers {
        let (slot, field) = fields[position];
        let value = known(&field.value(&trial.input.slots[slot]));
        _ = writeln!(text, "    from ${} = {}", field.register, hexadecimal(&value));
    }
    for access in trial.expected.accesses.iter().take(4) {
        let offset = |address: u64| (address - BUFFER.start) as usize;
        let bytes = &trial.input.buffer[offset(access.start)..offset(access.end)];
        _ = writeln!(text, "    from memory at {:#x} = {bytes:02x?}", access.start);
    }
    text
}

fn known(bytes: &[u8]) -> Vec<Byte> {
    bytes.iter().map(|&value| Byte { value, defined: 0xff }).collect()
}

fn agree(expected: &[Byte], real: &[u8], has_floats: bool) -> bool {
    let is_nan = |bytes: &[u8]| match bytes.len() {
        4 => f32::from_bits(word(bytes) as u32).is_nan(),
        8 => f64::from_bits(word(bytes)).is_nan(),
        _ => false,
    };
    let agree_in_lanes = |width: usize| {
        expected.chunks(width).zip(real.chunks(width)).all(|(expected, real)| {
            let values = || Vec::from_iter(expected.iter().map(|byte| byte.value));
            expected.iter().zip(real).all(|(byte, real)| (byte.value ^ real) & byte.defined == 0)
                || has_floats && is_nan(real) && is_nan(&values())
        })
    };
    agree_in_lanes(4) || agree_in_lanes(8)
}

/// With `?` for a digit that has an undefined bit, unless it has a bit that is set.
fn hexadecimal(bytes: &[Byte]) -> String {
    let mut text = String::from("0x");
    for (position, byte) in bytes.iter().enumerate().rev() {
        for (value, defined) in
            [4, 0].map(|shift| (byte.value >> shift & 15, byte.defined >> shift & 15))
        {
            _ = if defined < 15 && value == 0 {
                write!(text, "?")
            } else {
                write!(text, "{value:x}")
            };
        }
        text.extend((position > 0 && position % 8 == 0).then_some('_'));
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_undefined_bits_and_the_payloads_of_nans_may_differ() {
        let low_half = [Byte { value: 0x05, defined: 0x0f }];
        assert!(agree(&low_half, &[0xa5], false) && !agree(&low_half, &[0x04], false));
        let nan = known(&f32::NAN.to_le_bytes());
        assert!(agree(&nan, &[0xff; 4], true) && !agree(&nan, &[0xff; 4], false));
        assert!(!agree(&nan, &f32::INFINITY.to_le_bytes(), true));
    }
}
