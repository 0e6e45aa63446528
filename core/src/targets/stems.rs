//! The first letters of every target's names, which tell what target a text is for.
//!
//! The page has one target's tables at a time, and all the names would be a large download. The
//! build script gathers their stems instead.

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

    pub fn stem(self, name: &str) -> String {
        match self {
            Self::Opcode => name.chars().take(4).collect(),
            Self::Register => name.to_ascii_lowercase().chars().take(5).collect(),
            Self::Other => name.to_ascii_lowercase().chars().take(7).collect(),
        }
    }
}
