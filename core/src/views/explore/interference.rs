//! Where two registers are live at once.

use lanescope_protocol::LineIndex;
use lanescope_protocol::explore::{Account, Step};

use super::columns::{Column, Group};
use super::sheet::{Sheet, parts_text, virtual_of};
use crate::analysis::live_range::{LiveRange, merged_spans};
use crate::analysis::slots::Slot;
use crate::mir::Function;

/// The table marks every overlap, but only this many get a sentence.
const LISTED_OVERLAPS: usize = 8;

const INTERFERE: &str = "interfere";

pub fn account(sheet: &Sheet, one: &str, other: &str, source: &LineIndex) -> Option<Account> {
    let (a, b) = (sheet.group_named(one)?, sheet.group_named(other)?);
    let pairs = || a.columns.iter().flat_map(|x| b.columns.iter().map(move |y| (x, y)));
    let spans = merged_spans(pairs().flat_map(|(x, y)| overlaps(x, y)));
    let mut account = Account::default();
    let mut say = |sentence: String, row: Option<usize>| {
        account.steps.push(Step { sentence, quote: row.map(|row| sheet.quote(row, source)) });
    };
    let function = sheet.function();
    let class_of = |group: &Group| function[virtual_of(group)?].class;
    let is_same_lane = |(x, y): &(&Column, &Column)| x.place.lanes().overlaps(y.place.lanes());
    let interleave = class_of(&a).is_some()
        && class_of(&a) == class_of(&b)
        && pairs().filter(is_same_lane).all(|(x, y)| overlaps(x, y).is_empty());
    let verdict = if spans.is_empty() {
        say("Wherever one is live, the other is not.".into(), None);
        "do not interfere"
    } else if are_in_different_files(function, &a, &b) {
        say("They are live together, but never want the same register.".into(), None);
        "do not compete"
    } else if interleave {
        say("No lane is live in both at once, so one register can hold both.".into(), None);
        "overlap only in different lanes"
    } else {
        INTERFERE
    };
    let holds = verdict == INTERFERE;
    for &(start, end) in spans.iter().take(LISTED_OVERLAPS) {
        let lanes = |group: &Group| {
            let is_live = |range: &LiveRange| {
                range.segments_from(start).first().is_some_and(|segment| segment.start < end)
            };
            let parts = group.columns.iter().map(|column| column.range.is_some_and(is_live));
            parts_text(group, &parts.collect::<Vec<_>>())
        };
        let sentence = format!("`{}` and `{}` are live in [{start},{end}).", lanes(&a), lanes(&b));
        say(sentence, Some(sheet.row_at(start)));
    }
    if spans.len() > LISTED_OVERLAPS {
        say(format!("And in {} more places.", spans.len() - LISTED_OVERLAPS), None);
    }
    if let Some(row) = copy_between(sheet, &a, &b).filter(|_| holds) {
        let sentence =
            "Where a copy has given both the same value, the coalescer may still join them.";
        say(sentence.into(), Some(row));
    }
    let end_row = |end: Slot| match sheet.slots().inst_at(end) {
        Some(inst) => sheet.inst_rows[inst] + 1,
        None => sheet.block_rows[sheet.slots().block_at(end.just_before())].end,
    };
    account.rows = spans.iter().map(|&(start, end)| sheet.row_at(start)..end_row(end)).collect();
    account.headline = format!("{one} and {other} {verdict}");
    Some(Account { holds, ..account })
}

fn overlaps(one: &Column, other: &Column) -> Vec<(Slot, Slot)> {
    let Some((one, other)) = one.range.zip(other.range) else { return Vec::new() };
    let common = one.segments.iter().flat_map(|a| {
        let touching = other.segments_from(a.start).iter().take_while(|b| b.start < a.end);
        touching.map(|b| (a.start.max(b.start), a.end.min(b.end)))
    });
    common.collect()
}

/// Whether no register that one may get shares a unit with any that the other may get.
fn are_in_different_files(function: &Function, one: &Group, other: &Group) -> bool {
    let target = function.target();
    let units = |group: &Group| -> Option<fixedbitset::FixedBitSet> {
        let Some(reg) = virtual_of(group) else {
            let reg = target.reg_named(group.name.strip_prefix('$')?)?;
            return Some(target.units(reg).map(|unit| unit.index()).collect());
        };
        let members = target.members(function[reg].class?);
        Some(members.flat_map(|member| target.units(member)).map(|unit| unit.index()).collect())
    };
    units(one).zip(units(other)).is_some_and(|(one, other)| one.is_disjoint(&other))
}

fn copy_between(sheet: &Sheet, one: &Group, other: &Group) -> Option<usize> {
    let function = sheet.function();
    let (one, other) = (virtual_of(one)?, virtual_of(other)?);
    let copy = function.references(one).find(|&inst| {
        function[inst].as_copy().is_some() && function[inst].operands_of(other).next().is_some()
    });
    copy.map(|inst| sheet.inst_rows[inst])
}
