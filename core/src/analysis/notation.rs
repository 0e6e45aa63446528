//! LLVM's notation for live ranges: `L000000000000000C [16r,64r:0) 0@16r`.
//!
//! In LLVM: `LiveRange::print`.

use std::fmt;

use super::live_range::{LiveInterval, LiveRange, SubRange};

impl fmt::Display for LiveRange {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if self.is_empty() {
            return out.write_str("EMPTY");
        }
        for segment in &self.segments {
            write!(out, "[{},{}:{})", segment.start, segment.end, segment.value.0)?;
        }
        for (number, def) in self.defs.iter().enumerate() {
            write!(out, " {number}@{def}{}", if def.is_base() { "-phi" } else { "" })?;
        }
        Ok(())
    }
}

impl fmt::Display for SubRange {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "L{} {}", self.lanes, self.range)
    }
}

impl fmt::Display for LiveInterval {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}", self.main)?;
        self.subranges.iter().try_for_each(|subrange| write!(out, "  {subrange}"))
    }
}
