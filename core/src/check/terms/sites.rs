//! The instructions that a term comes from.
//!
//! Equal loads on two paths are one term, but each has its own memory operands, which are true only
//! on its own path. So a term has those of all its instructions, and a fact must follow from each.

use lanescope_protocol::check::Side;

use super::{Terms, Trust};
use crate::mir::Inst;

/// With more than this many that say different things, nothing is taken from them.
const MAX_SITES: usize = 8;

/// An instruction of one side.
pub type Site = (Side, Inst);

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Sites {
    #[default]
    Unknown,
    One(Site),
    /// An index into [`Terms::site_lists`].
    Several(u32),
}

impl Terms<'_> {
    /// The one that first made the term comes first.
    pub fn listed<'s>(&'s self, sites: &'s Sites) -> &'s [Site] {
        match sites {
            Sites::Unknown => &[],
            Sites::One(site) => std::slice::from_ref(site),
            Sites::Several(list) => &self.site_lists[*list as usize],
        }
    }

    pub(super) fn merged(&mut self, old: Sites, new: Sites) -> Sites {
        let (known, more) = (self.listed(&old), self.listed(&new));
        let is_new =
            |&&site: &&Site| !known.iter().any(|&it| self.aliasing.say_the_same([it, site]));
        let count = known.len() + more.iter().filter(is_new).count();
        if known.is_empty() || more.is_empty() || count > MAX_SITES {
            return Sites::Unknown;
        } else if count == known.len() {
            return old;
        }
        let all = known.iter().chain(more.iter().filter(is_new)).copied().collect();
        self.site_lists.push(all);
        Sites::Several(self.site_lists.len() as u32 - 1)
    }

    pub(super) fn are_invariant(&self, sites: Sites) -> bool {
        sites != Sites::Unknown
            && self.listed(&sites).iter().all(|&it| self.aliasing.is_invariant(it))
    }

    pub(super) fn are_stated_apart(&self, sites: [Sites; 2], trust: Trust) -> bool {
        let [ours, theirs] = sites.each_ref().map(|it| self.listed(it));
        let is_apart =
            |&one: &Site| theirs.iter().all(|&it| self.aliasing.are_apart([one, it], trust));
        !sites.contains(&Sites::Unknown) && ours.iter().all(is_apart)
    }
}
