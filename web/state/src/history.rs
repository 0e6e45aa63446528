//! The work that Back and Forward return to.
//!
//! The address bar has a link for each entry too, but a link lacks the log and the quiz's ticks,
//! and is written only after a pause in the typing.

use std::collections::BTreeMap;

use crate::action::Entry;
use crate::work::Work;

/// Browsers keep no more than this many entries themselves.
const MAX_ENTRIES: usize = 100;

#[derive(Default)]
pub struct History {
    pub present: Entry,
    newest: Entry,
    others: BTreeMap<Entry, Work>,
}

impl History {
    /// Leaves `work` in the present entry, and starts a new one.
    pub fn advance(&mut self, work: Work) -> Entry {
        self.others.insert(self.present, work);
        if self.others.len() > MAX_ENTRIES {
            self.others.pop_first();
        }
        self.newest.0 += 1;
        self.present = self.newest;
        self.present
    }

    pub fn has(&self, entry: Entry) -> bool {
        self.others.contains_key(&entry)
    }

    /// Leaves `work` in the present entry, and takes that of another.
    pub fn travel(&mut self, entry: Entry, work: &Work) -> Option<Work> {
        let found = self.others.remove(&entry)?;
        self.others.insert(self.present, work.clone());
        self.present = entry;
        Some(found)
    }
}
