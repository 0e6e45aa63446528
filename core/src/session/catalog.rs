//! The targets and passes that the page offers.

use lanescope_protocol::page::{
    Catalog, PassEntry, Preset, TargetEntry, TargetInUse, VariantEntry,
};

use crate::passes;
use crate::targets::{Arch, Target, Triple};

/// Each preset's label and last pass. All start where llc starts to leave SSA form.
const PRESETS: [(&str, &str); 3] = [
    ("Out of SSA", "twoaddressinstruction"),
    ("Through the coalescer", "register-coalescer"),
    ("Through allocation", "machine-cp"),
];

fn preset((label, last): (&str, &str)) -> Option<Preset> {
    let position = |name| passes::REGISTRY.iter().position(|pass| pass.name == name);
    let stretch = &passes::REGISTRY[position("phi-node-elimination")?..=position(last)?];
    Some(Preset { label: label.into(), passes: stretch.iter().map(|it| it.name.into()).collect() })
}

pub fn catalog() -> Catalog {
    let targets = |arch: Arch| {
        arch.offered_triples().iter().map(move |&(label, triple)| TargetEntry {
            label: label.into(),
            triple: triple.into(),
            has_meanings: arch.has_meanings(),
        })
    };
    let variant = |variant: &passes::Variant| VariantEntry {
        name: variant.name.into(),
        summary: variant.summary.into(),
    };
    let pass = |pass: &passes::Pass| PassEntry {
        name: pass.name.into(),
        summary: pass.summary.into(),
        variants: pass.variants.iter().map(variant).collect(),
    };
    Catalog {
        targets: Arch::ALL.into_iter().flat_map(targets).collect(),
        passes: passes::REGISTRY.iter().map(pass).collect(),
        presets: PRESETS.into_iter().filter_map(preset).collect(),
    }
}

/// The entry that is closest to `triple`, with its CPUs.
pub fn target_in_use(target: &Target, triple: &Triple) -> TargetInUse {
    let entries = triple.arch.offered_triples().iter().map(|entry| Triple::parse_any(entry.1));
    let closest = entries.max_by_key(|entry| triple.likeness(entry)).unwrap_or(triple.clone());
    TargetInUse { triple: closest.text, cpus: target.cpu_names().map(String::from).collect() }
}
