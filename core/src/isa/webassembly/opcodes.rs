//! WebAssembly's opcode families.

use crate::isa::families::{Family, families};

families! {
    WebAssembly;
    CONSTANTS: Family = "CONST_{I,F}{32,64}";
}
