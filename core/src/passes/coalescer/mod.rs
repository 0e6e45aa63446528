//! `register-coalescer`: removes copies, by giving both sides one register where it can.
//!
//! [`order`] decides which copy is tried when. For each, [`pair`] finds the class of a joined
//! register, and [`join_vals`] compares the two sides' values lane by lane. A copy that cannot be
//! joined may still give way to a rematerialised def ([`remat`]) or to one of the [`rewrites`].
//!
//! In LLVM: `RegisterCoalescer`.

mod classes;
mod dead;
mod explain;
mod join;
mod join_copy;
mod join_vals;
mod obstacle;
mod order;
mod pair;
mod remat;
mod reserved;
mod rewrites;
mod state;
#[cfg(test)]
mod tests;
mod zero_extension;

use std::collections::BTreeSet;

use self::state::Coalescer;
use super::{Context, Form, Note, Pass};
use crate::mir::Function;

pub const PASS: Pass = Pass {
    name: "register-coalescer",
    aliases: &["simple-register-coalescing"],
    summary: "Removes copies by giving both sides one register, wherever their lanes do not conflict.",
    needs: Form::NoPhis,
    variants: &[
        remat::IGNORES_LANES,
        remat::PAST_IMPLICIT_USES,
        remat::SAME_INDEX,
        remat::BY_LANE,
        zero_extension::IMPLICIT_DEF,
    ],
    run,
};

fn run(function: &mut Function, context: &mut Context) -> Result<(), Note> {
    // A joined register may have several defs.
    function.properties.is_ssa = false;
    let mut coalescer = Coalescer::new(function, context);
    order::try_all_copies(&mut coalescer);
    let Coalescer { mut editor, reclassed, reasons, .. } = coalescer;
    let joined = BTreeSet::from_iter(reclassed.iter().map(|&(reg, _)| reg));
    classes::relax(&mut editor, reclassed);
    // A deleted copy may have been all that connected two values.
    for reg in joined {
        editor.split_components(reg);
    }
    context.left = Some(editor.into_liveness());
    for (copy, reason) in reasons.into_iter().filter(|(copy, _)| function.contains(*copy)) {
        context.remark(copy, || reason);
    }
    Ok(())
}
