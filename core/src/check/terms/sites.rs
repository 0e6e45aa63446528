//! The instructions that a term comes from.
//!
//! Equal loads on two paths are one term, but each has its own memory operands, which are true only
//! on its own path. So a term has those of all its instructions, and a fact must follow from each.

use lanescope_protocol::check::Side;

use super::{Term, Terms, Trust};
use crate::mir::Inst;

/// With more than this many that say different things, nothing is taken from them.
const MAX_SITES: usize = 8;

/// An instruction of one side.
pub type Site = (Side, Inst);

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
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

    /// Adds the current sites to those of a load or a store that exists already.
    pub(super) fn add_sites(&mut self, term: Term) {
        let old = self[term].sites;
        self.data[term].sites = self.merged(old, self.sites);
        if self[term].sites != old && self.relied_on.get_mut().contains(&old) {
            self.cases.clear();
            self.has_revoked_facts = true;
        }
    }

    /// Passes `holds` on, and remembers what it followed from.
    fn relying_on(&self, sites: &[Sites], holds: bool) -> bool {
        self.relied_on.borrow_mut().extend(sites.iter().filter(|_| holds));
        holds
    }

    fn merged(&mut self, old: Sites, new: Sites) -> Sites {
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
        let are_all = self.listed(&sites).iter().all(|&it| self.aliasing.is_invariant(it));
        self.relying_on(&[sites], sites != Sites::Unknown && are_all)
    }

    pub(super) fn are_stated_apart(&self, sites: [Sites; 2], trust: Trust) -> bool {
        let [ours, theirs] = sites.each_ref().map(|it| self.listed(it));
        let is_apart =
            |&one: &Site| theirs.iter().all(|&it| self.aliasing.are_apart([one, it], trust));
        self.relying_on(&sites, !sites.contains(&Sites::Unknown) && ours.iter().all(is_apart))
    }
}
