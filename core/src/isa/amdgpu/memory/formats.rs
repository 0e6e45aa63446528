//! The formats of typed buffer accesses, which each generation numbers in its own way.

use crate::targets::Subtarget;

/// Components of equal size. The packed formats, such as 10_11_11, are left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BufferFormat {
    pub component_bytes: u8,
    pub components: u32,
    /// How a component becomes a word: 0 to 3 normalised or scaled, 4 and 5 integers, 7 floats.
    pub conversion: u8,
}

/// A component's bytes and their count, then the layout's number until GFX9, and the first of
/// its formats in GFX10 and since GFX11.
const LAYOUTS: [(u8, u32, [i64; 3]); 10] = [
    (1, 1, [1, 1, 1]),
    (2, 1, [2, 7, 7]),
    (1, 2, [3, 14, 14]),
    (4, 1, [4, 20, 20]),
    (2, 2, [5, 23, 23]),
    (1, 4, [10, 56, 42]),
    (4, 2, [11, 62, 48]),
    (2, 4, [12, 65, 51]),
    (4, 3, [13, 72, 58]),
    (4, 4, [14, 75, 61]),
];

impl BufferFormat {
    pub fn decode(subtarget: &Subtarget, code: i64) -> Option<Self> {
        numbered(subtarget).find(|entry| entry.0 == code).map(|entry| entry.1)
    }

    pub fn encode(self, subtarget: &Subtarget) -> Option<i64> {
        numbered(subtarget).find(|entry| entry.1 == self).map(|entry| entry.0)
    }
}

fn numbered(subtarget: &Subtarget) -> impl Iterator<Item = (i64, BufferFormat)> {
    let features = ["gfx10-insts", "gfx11-insts"];
    let generation = features.into_iter().filter(|name| subtarget.has_feature(name)).count();
    LAYOUTS.into_iter().flat_map(move |(component_bytes, components, numbers)| {
        let conversions: &[u8] = match component_bytes {
            1 => &[0, 1, 2, 3, 4, 5],
            2 => &[0, 1, 2, 3, 4, 5, 7],
            _ => &[4, 5, 7],
        };
        conversions.iter().zip(0..).map(move |(&conversion, rank)| {
            let step = if generation == 0 { i64::from(conversion) << 4 } else { rank };
            (numbers[generation] + step, BufferFormat { component_bytes, components, conversion })
        })
    })
}
