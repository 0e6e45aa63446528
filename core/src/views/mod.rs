//! Tables, drawings and explanations of a function's liveness.

pub mod assignment;
pub mod cover;
pub mod drawing;
pub mod explore;
pub mod formula;
pub mod pasted_intervals;
#[cfg(feature = "session")]
pub mod run;
