//! What people and tools put around MIR. Nothing outside this folder knows of it.
//!
//! | Step | Takes off |
//! |---|---|
//! | [`plain`] | Characters: a byte order mark, colours, no-break spaces, line ends |
//! | [`wrappers`] | Whole lines and margins: quote marks, code fences, line numbers, indentation |
//! | [`prefix`] | What a tool puts before every line, such as a timestamp |
//! | [`diff`] | The other side of a diff, and its files that are not MIR |
//! | [`listing`], [`log`] | What llc prints between dumps, and prose around a fragment |
//! | [`annotations`] | A person's `...` and `<-- notes` inside a body |

pub mod annotations;
mod banner;
mod diff;
pub mod frame_history;
pub mod listing;
pub mod log;
mod mapped;
pub mod pasted;
pub mod plain;
mod prefix;
pub mod shape;
pub mod wrappers;
