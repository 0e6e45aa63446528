//! AMDGPU.

use super::Isa;

pub struct Amdgpu;

impl Isa for Amdgpu {}
