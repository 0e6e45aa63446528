//! A `.mir` file.

use std::sync::Arc;

use crate::mir::Function;

/// The functions of one `.mir` file.
#[derive(Clone, Default)]
pub struct MirFile {
    /// The embedded IR module, as it was written.
    pub ir_module: Option<Arc<str>>,
    pub functions: Vec<Function>,
}
