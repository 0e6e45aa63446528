//! Parts that several components use. They import no component.

pub mod choice;
pub mod clipboard;
pub mod menu;
pub mod messages;
pub mod mir_text;
pub mod split;
