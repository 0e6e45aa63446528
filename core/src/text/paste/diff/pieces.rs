//! What a hunk shows of each function: its code, or the CHECK lines of each prefix.

use rustc_hash::FxHashMap;

use super::hunks::Hunk;
use crate::text::line::Line;
use crate::text::paste::shape::{as_check, is_code, is_machine_code};

/// A stretch of one function that changed.
#[derive(Default)]
pub struct Piece<'a> {
    /// From a `CHECK-LABEL` line.
    pub name: Option<&'a str>,
    /// The old lines and the new.
    pub sides: [Vec<Line<'a>>; 2],
    has_changed: bool,
}

impl<'a> Piece<'a> {
    pub fn has_code(&self, side: usize) -> bool {
        self.sides[side].iter().any(|&line| is_code(line))
    }

    /// The hunk's lines as they are, if MIR changed among them.
    pub fn of_code(hunk: &Hunk<'a>) -> Option<Self> {
        let has_changed = hunk.rows.iter().any(|row| row.is_change() && is_machine_code(row.line));
        let lines = |side: usize| {
            hunk.rows.iter().filter(|row| row.is_on[side]).map(|row| row.line).collect()
        };
        has_changed.then(|| Self { name: None, sides: [0, 1].map(lines), has_changed })
    }

    /// The patterns of each function and prefix whose MIR changed.
    pub fn of_checks(hunk: &Hunk<'a>) -> Vec<Self> {
        let mut pieces: Vec<Self> = Vec::new();
        let mut positions = FxHashMap::default();
        let mut labels: FxHashMap<(usize, &str), &str> = FxHashMap::default();
        for row in &hunk.rows {
            let Some((prefix, pattern)) = as_check(row.line) else { continue };
            for side in (0..2).filter(|&side| row.is_on[side] && !pattern.is_blank()) {
                if let Some(name) = pattern.text.strip_prefix("name:") {
                    labels.insert((side, prefix), name.trim());
                    continue;
                }
                let name = labels.get(&(side, prefix)).copied();
                let position = *positions.entry((prefix, name)).or_insert_with(|| {
                    pieces.push(Self { name, ..Self::default() });
                    pieces.len() - 1
                });
                pieces[position].sides[side].push(pattern);
                pieces[position].has_changed |= row.is_change() && is_machine_code(pattern);
            }
        }
        pieces.retain(|piece| piece.has_changed);
        pieces
    }
}
