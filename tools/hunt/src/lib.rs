//! Looks for miscompiles in llc. `docs/hunt.md` has the method.
//!
//! Each round draws a [`vocabulary`] for one of the [`grounds`], and writes [`program`]s with it.
//! [`search`] has `lanescope audit` check them, and [`findings`] groups and reduces what is wrong.

pub mod findings;
pub mod grounds;
pub mod program;
pub mod search;
pub mod vocabulary;
