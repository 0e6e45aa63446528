//! Tables, drawings and explanations of a function's liveness.

pub mod assignment;
pub mod cover;
pub mod drawing;
pub mod explore;
pub mod pasted_intervals;
