//! The first letters of every target's names, which tell what target a text is for.
//!
//! The page has one target's tables at a time, and all the names would be a large download. The
//! build script gathers their stems instead: a short one, or a long one where targets share the short.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Opcode,
    /// A physical register, without its `$`.
    Register,
    /// A class, a sub-register index or a register mask.
    Other,
}

impl Kind {
    pub const ALL: [Self; 3] = [Self::Opcode, Self::Register, Self::Other];

    /// The short stem, which ends in `*`, and the long one.
    pub fn stems(self, name: &str) -> [String; 2] {
        let (name, short) = match self {
            Self::Opcode => (name.into(), 4),
            Self::Register => (name.to_ascii_lowercase(), 3),
            Self::Other => (name.to_ascii_lowercase(), 5),
        };
        [name.chars().take(short).chain(['*']).collect(), name.chars().take(short + 3).collect()]
    }
}
