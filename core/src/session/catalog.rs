//! The targets and passes that the page offers.

use lanescope_protocol::page::{
    Catalog, PassEntry, Preset, TargetEntry, TargetInUse, VariantEntry,
};

use crate::passes;
use crate::targets::{OFFERED_TRIPLES, Target, Triple};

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
    let target =
        |(label, triple): (&str, &str)| TargetEntry { label: label.into(), triple: triple.into() };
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
        targets: OFFERED_TRIPLES.map(target).into(),
        passes: passes::REGISTRY.iter().map(pass).collect(),
        presets: PRESETS.into_iter().filter_map(preset).collect(),
    }
}

/// The entry that is closest to `triple`, with its CPUs.
pub fn target_in_use(target: &Target, triple: &Triple) -> Option<TargetInUse> {
    let entries = OFFERED_TRIPLES.iter().filter_map(|(_, triple)| Triple::parse(triple));
    let closest = entries
        .filter(|entry| entry.arch == triple.arch)
        .max_by_key(|entry| triple.likeness(entry))?;
    Some(TargetInUse { triple: closest.text, cpus: target.cpu_names().map(String::from).collect() })
}
