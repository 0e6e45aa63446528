//! ARM and Thumb.

use super::Isa;

pub struct Arm;

impl Isa for Arm {}
