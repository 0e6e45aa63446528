//! The choices that the printer has.

use super::instruction::Naming;

#[derive(Clone, Copy)]
pub struct Style {
    pub naming: Naming,
    /// Leaves out whatever a reader can infer, as `-simplify-mir` does.
    pub simplify: bool,
}
