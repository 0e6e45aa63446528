//! Facts about one function: its CFG, its slot indexes, and which lanes are live where.

pub mod cfg;
pub mod components;
pub mod dominators;
pub mod editor;
pub mod effects;
pub mod intervals;
pub mod joining;
mod layout;
pub mod live_range;
pub mod loops;
mod merging;
pub mod notation;
pub mod physical;
mod places;
pub mod pressure;
mod reaching;
pub mod remat;
pub mod slots;
