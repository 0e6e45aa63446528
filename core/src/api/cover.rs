//! Covering sub-register indexes, asked for by name.

use lanescope_protocol::{Diagnostic, Settings};

use super::OpenError;
use super::setup::{self, Subtargets};
use crate::mir::IrFunction;
use crate::passes::COVERING_OVERLAPS;
use crate::targets::{LaneLayout, LaneMask, Overlap, RegClass, Subtarget};
use crate::text::Pasted;
use crate::text::{Outline, did_you_mean};
use crate::views::cover::cover;

/// The names of the sub-register indexes with which a split copies some lanes of a register.
///
/// `lanes` counts the words of `class` from 0, as in `1-30` or `0,2-3`, or is one of LLVM's lane
/// masks, as in `0xFC`. `settings` gives the target, and may have the variant `covering-overlaps`.
pub fn covering_indexes(
    class: &str,
    lanes: &str,
    settings: &Settings,
) -> Result<Vec<&'static str>, OpenError> {
    setup::pipeline(settings)?;
    let subtarget = Subtargets::new(&Outline::of(&Pasted::new("")), settings)?
        .for_function(&IrFunction::default());
    let target = subtarget.target;
    let Some(found) = target.class_named(&class.to_ascii_lowercase()) else {
        let help = did_you_mean(class, target.classes().map(|class| target.class_name(class)));
        let error = Diagnostic::error(format!("this target has no register class `{class}`"));
        return Err(Diagnostic { help, ..error }.into());
    };
    let mask = lane_mask(&subtarget, found, lanes).map_err(Diagnostic::error)?;
    let overlaps = settings.variants.iter().any(|name| name == COVERING_OVERLAPS.name);
    let overlap = if overlaps { Overlap::Allowed } else { Overlap::Forbidden };
    let indexes = cover(&subtarget, found, mask, overlap).ok_or_else(|| {
        Diagnostic::error(format!(
            "no sub-register indexes of `{class}` name exactly the lanes {lanes}"
        ))
    })?;
    Ok(indexes.into_iter().map(|index| target.sub_index_name(index)).collect())
}

fn lane_mask(subtarget: &Subtarget, class: RegClass, text: &str) -> Result<LaneMask, String> {
    let name = subtarget.target.class_name(class);
    if let Some(digits) = text.strip_prefix("0x") {
        let mask = LaneMask(u64::from_str_radix(digits, 16).map_err(|_| unreadable(text))?);
        let all = subtarget.target.class_lanes(class);
        let fits = !mask.is_empty() && all.covers(mask);
        return fits
            .then_some(mask)
            .ok_or(format!("`{text}` is not among the lanes of `{name}`, 0x{:X}", all.0));
    }
    let words = LaneLayout::new(subtarget, class).parts(&[]);
    let listed = listed_parts(text, name, words.len())?;
    let chosen = words.iter().zip(0..u64::BITS).filter(|(_, bit)| listed >> bit & 1 == 1);
    Ok(chosen.fold(LaneMask::NONE, |mask, ((lanes, _), _)| mask | *lanes))
}

/// A bit for each part that a list such as `0,2-3` names, of the `count` that `class` has.
pub fn listed_parts(text: &str, class: &str, count: usize) -> Result<u64, String> {
    let mut parts = 0;
    for item in text.split(',') {
        let (first, last) = item.split_once('-').unwrap_or((item, item));
        let [first, last] = [first, last].map(|number| number.trim().parse::<usize>().ok());
        let ends = first.zip(last).filter(|(first, last)| first <= last);
        let (first, last) = ends.ok_or_else(|| unreadable(text))?;
        if last >= count {
            return Err(format!("`{class}` has no lane {last}: its lanes are 0 to {}", count - 1));
        }
        parts |= (first..=last).map(|bit| 1 << bit).sum::<u64>();
    }
    Ok(parts)
}

fn unreadable(text: &str) -> String {
    format!("`{text}` is not a set of lanes, such as `1-30`, `0,2-3` or `0xFC`")
}
