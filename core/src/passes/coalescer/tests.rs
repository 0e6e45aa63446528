//! The intervals that the editor keeps through joins, against a full recomputation.

use std::collections::{BTreeMap, BTreeSet};

use lanescope_generator::{DIALECTS, program};
use lanescope_protocol::Settings;

use super::state::Coalescer;
use crate::analysis::components::reaching_defs;
use crate::analysis::editor::Editor;
use crate::analysis::live_range::{LiveInterval, LiveRange};
use crate::analysis::slots::Slot;
use crate::mir::{Inst, VReg};
use crate::passes::Context;
use crate::properties::seeds;
use crate::targets::LaneMask;
use crate::{Document, Keep, declared_settings};

/// Where a range is live, and which instructions' values may be there. Value numbers differ, and
/// a merged range keeps a PHI value whose inputs have become one.
type Stretches = Vec<(Slot, Slot, BTreeSet<Inst>)>;

fn stretches(editor: &Editor, range: &LiveRange) -> Stretches {
    let mut stretches = Stretches::new();
    for segment in &range.segments {
        let defs = reaching_defs(editor.function(), editor.slots(), range, segment.value);
        match stretches.last_mut() {
            Some(last) if last.1 == segment.start && last.2 == defs => last.1 = segment.end,
            _ => stretches.push((segment.start, segment.end, defs)),
        }
    }
    stretches
}

fn meaning(editor: &Editor, interval: &LiveInterval) -> BTreeMap<Option<LaneMask>, Stretches> {
    let subranges = interval.subranges.iter().map(|it| (Some(it.lanes), &it.range));
    let ranges = subranges.chain([(None, &interval.main)]);
    ranges.map(|(lanes, range)| (lanes, stretches(editor, range))).collect()
}

#[test]
fn intervals_after_each_join_equal_a_full_recomputation() {
    let mut removed = 0;
    for (seed, dialect) in seeds().flat_map(|seed| DIALECTS.iter().map(move |it| (seed, it))) {
        let text = program(dialect, seed, 60);
        let passes = ["phi-node-elimination", "twoaddressinstruction"].map(String::from).into();
        let settings = Settings { passes, ..declared_settings(&text) };
        let document = Document::open(&text, &settings, Keep::LastStage).unwrap();
        let mut function = document.last_stage().functions()[0].clone();
        let copies: Vec<Inst> =
            function.all_insts().filter(|&inst| function[inst].as_copy().is_some()).collect();
        let mut context = Context::new(&settings, false, None);
        let mut coalescer = Coalescer::new(&mut function, &mut context);
        for copy in copies {
            if !coalescer.function().contains(copy) {
                continue;
            }
            let regs: Vec<VReg> =
                coalescer.function()[copy].regs().filter_map(|it| it.reg.virt()).collect();
            coalescer.join_copy(copy);
            removed += usize::from(!coalescer.function().contains(copy));
            let editor = &coalescer.editor;
            for reg in regs {
                assert_eq!(
                    meaning(editor, editor.interval(reg)),
                    meaning(editor, &editor.recomputed_interval(reg)),
                    "{} seed {seed}: {reg}",
                    dialect.name
                );
            }
        }
    }
    assert!(removed > 100, "only {removed} copies were removed");
}
