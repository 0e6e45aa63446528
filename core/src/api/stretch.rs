//! The passes that `-start-before`, `-stop-after` and the like select.

use lanescope_protocol::Diagnostic;

use super::setup;
use crate::passes::{self, REGISTRY};
use crate::text::llc_flags::LlcFlags;

/// Passes of llc that we lack and that tests often start or stop at, each group with the first of
/// ours that runs after it.
const LANDMARKS: [(&str, Option<&str>); 7] = [
    (
        "amdgpu-isel x86-isel instruction-select si-fix-sgpr-copies finalize-isel",
        Some("early-tailduplication"),
    ),
    (
        "opt-phis stack-coloring localstackalloc early-ifcvt machine-combiner early-machinelicm \
         machine-cse machine-sink peephole-opt si-fold-operands",
        Some("si-load-store-opt"),
    ),
    ("init-undef", Some("processimpdefs")),
    ("unreachable-mbb-elimination livevars", Some("phi-node-elimination")),
    ("machine-scheduler", Some("greedy")),
    ("stack-slot-coloring", Some("machine-cp")),
    ("machinelicm postra-machine-sink shrink-wrap prologepilog prolog-epilog postrapseudos", None),
];

impl LlcFlags {
    /// The passes that the flags ask for, if they do: by name, or as a stretch of llc's pipeline.
    /// They may include some that Lanescope lacks.
    pub fn pipeline(&self) -> Result<Option<Vec<String>>, Diagnostic> {
        if self.names_passes || self.bounds.is_empty() {
            return Ok(self.names_passes.then(|| self.settings.passes.clone()));
        }
        let mut stretch = 0..REGISTRY.len();
        let (mut first, mut last) = (None, None);
        for bound in &self.bounds {
            let landmark = LANDMARKS.iter().find(|it| it.0.split(' ').any(|it| it == bound.pass));
            let position = match landmark {
                Some((_, next)) => position_of(next.and_then(passes::named)),
                None => position_of(Some(setup::pass(&bound.pass)?)) + usize::from(bound.is_after),
            };
            let (edge, lacking) = match bound.is_start {
                true => (&mut stretch.start, &mut first),
                false => (&mut stretch.end, &mut last),
            };
            *edge = position;
            *lacking = landmark.filter(|_| bound.is_start != bound.is_after).map(|_| &*bound.pass);
        }
        let ours = stretch.map(|position| REGISTRY[position].name);
        let mut names: Vec<&str> = first.into_iter().chain(ours).chain(last).collect();
        names.dedup();
        Ok(Some(names.into_iter().map(String::from).collect()))
    }
}

/// No pass stands for the end.
fn position_of(wanted: Option<&passes::Pass>) -> usize {
    REGISTRY.iter().take_while(|pass| wanted.is_none_or(|it| it.name != pass.name)).count()
}
