//! Hexagon.

use super::Isa;

pub struct Hexagon;

impl Isa for Hexagon {}
