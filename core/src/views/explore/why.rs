//! Why a lane is live at a row, or is not: the def, the read, and the way from one to the other.

use std::collections::VecDeque;
use std::collections::btree_map::{BTreeMap, Entry};
use std::ops::Range;

use lanescope_protocol::explore::{Account, Step};
use lanescope_protocol::{CellAddress, LineIndex};

use super::columns::Place;
use super::sheet::{Sheet, parts_text};
use crate::analysis::live_range::{LiveRange, ValueNumber};
use crate::mir::{Block, Instruction, RegOperand};
use crate::text::print::block_name;

/// Where more values than this meet, the rest are not listed.
const LISTED_VALUES: usize = 6;

pub fn account(sheet: &Sheet, cell: &CellAddress, source: &LineIndex) -> Option<Account> {
    let group = sheet.group_named(&cell.register)?;
    let part = cell.part.min(group.columns.len() - 1);
    let column = &group.columns[part];
    let only_this: Vec<bool> = (0..group.columns.len()).map(|other| other == part).collect();
    let (before, after) = sheet.view.points(*sheet.view.lines.get(cell.row)?);
    let never_live = LiveRange::default();
    let range = column.range.unwrap_or(&never_live);
    let mut inquiry = Inquiry {
        sheet,
        source,
        range,
        place: column.place,
        row: cell.row,
        account: Account::default(),
    };
    let is_written = sheet.operands(cell.row, column.place).any(RegOperand::is_def);
    let state = match (range.value_at(before), range.value_at(after)) {
        (_, Some(value)) => {
            inquiry.find_def(value);
            inquiry.find_read();
            if is_written { "gets a value here" } else { "is live here" }
        }
        _ if is_written => {
            inquiry.say("No path from here reads the value, so the def is dead.", Some(cell.row));
            "is written here, and never read"
        }
        (Some(value), None) => {
            inquiry.find_def(value);
            inquiry.say("Read here. No path from here reads that value again.", Some(cell.row));
            "is read here for the last time"
        }
        (None, None) => {
            inquiry.explain_absence();
            "is not live here"
        }
    };
    let headline = format!("{} {state}", parts_text(&group, &only_this));
    Some(Account { headline, holds: range.is_live_at(after), ..inquiry.account })
}

struct Inquiry<'a> {
    sheet: &'a Sheet,
    source: &'a LineIndex<'a>,
    range: &'a LiveRange,
    place: Place,
    row: usize,
    account: Account,
}

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Forward,
    Backward,
}

/// The row that a search found, and the rows of each block on the way, in the order of execution.
struct Route {
    goal: usize,
    legs: Vec<Range<usize>>,
}

impl Inquiry<'_> {
    fn say(&mut self, sentence: impl Into<String>, row: Option<usize>) {
        let quote = row.map(|row| self.sheet.quote(row, self.source));
        self.account.steps.push(Step { sentence: sentence.into(), quote });
    }

    fn find_def(&mut self, value: ValueNumber) {
        let (sheet, range) = (self.sheet, self.range);
        let (def, number) = (range.def(value), sheet.value_number(self.place, range, value));
        let def_row = self.def_row(value);
        let block = sheet.block_at(def_row);
        let predecessors = sheet.function()[block].predecessors();
        if !def.is_base() {
            self.say(format!("Value {number} is written at {def}."), Some(def_row));
        } else if predecessors.is_empty() {
            self.say(format!("Value {number} is live into the function."), Some(def_row));
        } else {
            self.say(format!("Value {number} begins at {def}, where paths meet."), Some(def_row));
            for &from in predecessors.iter().take(LISTED_VALUES) {
                let name = block_name(sheet.function(), from);
                match range.value_before(sheet.slots().end(from)) {
                    Some(value) => self.say(
                        format!(
                            "From {name} comes value {}.",
                            sheet.value_number(self.place, range, value)
                        ),
                        Some(self.def_row(value)),
                    ),
                    None => self.say(format!("From {name} it comes undefined."), None),
                }
            }
        }
        let carries = |from, _| range.value_before(sheet.slots().end(from)) == Some(value);
        // Rows of one bundle share a slot, so the def may be this row or just below it.
        let is_here = sheet.block_at(self.row) == block
            && sheet.view.points(sheet.view.lines[self.row]).1.base() == def.base();
        let route = if is_here {
            None
        } else {
            self.search(Direction::Backward, carries, |row, _| row == def_row)
        };
        self.follow(route.map_or_else(|| vec![self.own_row()], |route| route.legs));
    }

    fn def_row(&self, value: ValueNumber) -> usize {
        let (sheet, def) = (self.sheet, self.range.def(value));
        let head = sheet.row_at(def);
        let bundle = sheet.inst_at(head).into_iter().flat_map(|head| sheet.function().bundle(head));
        let writes = |&row: &usize| sheet.operands(row, self.place).any(RegOperand::is_def);
        bundle.map(|inst| sheet.inst_rows[inst]).filter(writes).last().unwrap_or(head)
    }

    fn find_read(&mut self) {
        let (sheet, range) = (self.sheet, self.range);
        let carries = |from, to| {
            range.is_live_at(sheet.slots().start(to))
                || sheet.function().phis(to).any(|phi| self.reads(sheet.inst_rows[phi], Some(from)))
        };
        let Some(route) =
            self.search(Direction::Forward, carries, |row, from| self.reads(row, from))
        else {
            return;
        };
        let is_plain_read = sheet.operands(route.goal, self.place).any(RegOperand::is_use);
        let sentence = if sheet.instruction_at(route.goal).is_some_and(Instruction::is_phi) {
            "This PHI keeps it live: it reads at the end of the block before."
        } else if is_plain_read {
            "It stays live for this read."
        } else {
            "This def keeps it live: tracked whole, a register is read by a def of a sub-register."
        };
        self.say(sentence, Some(route.goal));
        self.follow(route.legs);
    }

    /// Whether the row reads the lane, if its block is entered `from` there.
    fn reads(&self, row: usize, from: Option<Block>) -> bool {
        let (sheet, function) = (self.sheet, self.sheet.function());
        match sheet.instruction_at(row) {
            Some(phi) if phi.is_phi() => phi.phi_inputs().any(|(_, input, block)| {
                Some(block) == from && input.reads() && self.place.is_named_by(function, input)
            }),
            _ => sheet
                .operands(row, self.place)
                .any(|operand| operand.reads() && (operand.is_use() || sheet.is_whole)),
        }
    }

    fn explain_absence(&mut self) {
        let (sheet, place, row) = (self.sheet, self.place, self.row);
        if let Some(operand) = sheet.operands(row, place).next() {
            let sentence = match sheet.instruction_at(row) {
                _ if operand.is_undef() => "The operand is `undef`: any bits will do.",
                Some(phi) if phi.is_phi() => {
                    "A PHI reads at the end of the block before, so it ends there."
                }
                Some(member) if member.is_bundled_with_previous() => {
                    "A bundle reads all at once, at its first row."
                }
                _ => "It is read, but no def reaches here, so its bits are undefined.",
            };
            return self.say(sentence, Some(row));
        }
        let concerns = |row, _| {
            sheet.leaves_undefined(row, place) || sheet.operands(row, place).next().is_some()
        };
        let found = if concerns(row, None) {
            Some(row)
        } else {
            self.search(Direction::Backward, |_, _| true, concerns).map(|route| route.goal)
        };
        match found {
            Some(found) if sheet.leaves_undefined(found, place) => self.say(
                "This `undef` def writes other lanes, and leaves this one undefined.",
                Some(found),
            ),
            Some(found) => {
                self.say("It was last named here.", Some(found));
                self.say("No path from the selected row reads that value.", None);
            }
            None => self.say("No instruction on the way here writes it or reads it.", None),
        }
    }

    fn own_row(&self) -> Range<usize> {
        self.row..self.row + 1
    }

    /// Adds legs that start where the last one ended.
    fn follow(&mut self, legs: Vec<Range<usize>>) {
        let name =
            |leg: &Range<usize>| block_name(self.sheet.function(), self.sheet.block_at(leg.start));
        let repeated = usize::from(!self.account.path.is_empty());
        self.account.path.extend(legs.iter().skip(repeated).map(name));
        self.account.rows.extend(legs);
    }

    /// The nearest row past the selected one that `is_goal`, over the edges that `carries` allows.
    /// `is_goal` is also told the block that the search came from.
    fn search(
        &self,
        direction: Direction,
        carries: impl Fn(Block, Block) -> bool,
        is_goal: impl Fn(usize, Option<Block>) -> bool,
    ) -> Option<Route> {
        let (sheet, is_forward) = (self.sheet, direction == Direction::Forward);
        let home = sheet.block_at(self.row);
        let rows_of = |block: Block| sheet.block_rows[block].clone();
        // `None` stands for the rest of the selected row's block, which a loop may enter again.
        let rows_at = |visit: Option<Block>| match visit {
            Some(block) => rows_of(block),
            None if is_forward => self.row..rows_of(home).end,
            None => rows_of(home).start..self.row + 1,
        };
        let mut parents: BTreeMap<Block, Option<Block>> = BTreeMap::new();
        let mut queue = VecDeque::from([(None, None)]);
        while let Some((visit, parent)) = queue.pop_front() {
            let block = visit.unwrap_or(home);
            let from = visit.map(|_| Option::unwrap_or(parent, home));
            let rows = rows_at(visit);
            let mut goals = rows
                .clone()
                .filter(|&row| (visit.is_some() || row != self.row) && is_goal(row, from));
            if let Some(goal) = if is_forward { goals.next() } else { goals.next_back() } {
                let mut legs = vec![if is_forward { rows.start..goal + 1 } else { goal..rows.end }];
                let earlier =
                    std::iter::successors(visit.map(|_| parent), |&at| Some(parents[&at?]));
                legs.extend(earlier.map(rows_at));
                if is_forward {
                    legs.reverse();
                }
                return Some(Route { goal, legs });
            }
            let data = &sheet.function()[block];
            let next: Vec<Block> = if is_forward {
                data.successors().filter(|&to| carries(block, to)).collect()
            } else {
                data.predecessors().iter().copied().filter(|&from| carries(from, block)).collect()
            };
            for next in next {
                if let Entry::Vacant(entry) = parents.entry(next) {
                    entry.insert(visit);
                    queue.push_back((Some(next), visit));
                }
            }
        }
        None
    }
}
