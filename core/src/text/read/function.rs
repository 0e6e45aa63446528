//! The order in which the parts of a function are read.

use std::sync::Arc;

use lanescope_protocol::Diagnostic;

use super::builder::Builder;
use super::outline::FunctionText;
use crate::mir::{Extent, Function, VReg};
use crate::text::paste::listing::Listing;
use crate::text::print::register_name;
use crate::text::syntax::is_legacy;

impl<'a> Builder<'a, '_> {
    pub(super) fn build(mut self, text: &FunctionText<'a>) -> Function {
        let body = text.section("body").map_or(&[][..], |section| &section.lines[1..]);
        self.is_fragment = text.section("name").is_none() || text.has_gaps;
        self.declare_blocks(body);
        self.read_header(text);
        self.read_body(body);
        self.finish(text.has_gaps, |this| {
            this.attach_call_records(text);
            this.settle_properties(text);
        })
    }

    pub(super) fn build_listing(mut self, listing: &Listing<'a>) -> Function {
        (self.is_listing, self.is_fragment) = (true, !listing.is_whole || listing.has_gaps);
        self.function.is_dumped = true;
        self.is_legacy = listing.body.iter().take(200).any(is_legacy);
        self.percent_may_be_physical =
            self.is_legacy || listing.body.iter().all(|line| !line.text.contains('$'));
        self.declare_blocks(&listing.body);
        self.read_preamble(&listing.preamble);
        self.read_body(&listing.body);
        if listing.properties.is_some() {
            self.assume_function_info();
        }
        self.finish(listing.has_gaps, |this| this.settle_listed_properties(listing))
    }

    fn finish(mut self, has_gaps: bool, settle: impl FnOnce(&mut Self)) -> Function {
        self.function.extent = match (has_gaps, self.is_fragment) {
            (true, _) => Extent::Abridged,
            (false, true) => Extent::Fragment,
            (false, false) => Extent::Whole,
        };
        self.function.reserved = Arc::new(self.function.isa().reserved_regs(&self.function));
        // After a mistake, a register's class may be on the part of a line that was not read.
        if !self.diagnostics[self.earlier_diagnostics..].iter().any(Diagnostic::is_error) {
            self.require_classes();
            if self.is_fragment {
                self.complete_fragment();
            }
            settle(&mut self);
        }
        self.function
    }

    fn require_classes(&mut self) {
        self.unclassed.sort();
        let function = &self.function;
        let lacks_class = |&reg: &VReg| {
            let data = &function[reg];
            data.class.is_none() && data.generic_type.is_none() && function.is_referenced(reg)
        };
        let may_assume = |reg: &VReg| {
            self.is_fragment || self.is_listing || self.unclassed.binary_search(reg).is_ok()
        };
        let (assumed, missing): (Vec<_>, Vec<_>) =
            function.vregs().filter(lacks_class).partition(may_assume);
        for reg in missing {
            let name = register_name(function, reg);
            let help = format!(
                "write `{name}:CLASS` at one of its mentions, or list it under `registers:`"
            );
            let error = Diagnostic::error(format!("`{name}` has no class"));
            self.diagnostics.push(error.at(self.first_mention(reg)).with_help(help));
        }
        self.assume_classes(assumed);
    }
}
