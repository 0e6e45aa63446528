//! Comparing the functions of two stages.

use std::cell::OnceCell;

use lanescope_protocol::check::{CheckOptions, Comparison, Side, Verdict};
use lanescope_protocol::{Settings, Span};
use rustc_hash::FxHashMap;

use super::{Document, Stage, declared_settings, fragments, setup};
use crate::check;
use crate::mir::{Function, Inst};
use crate::text::Outline;
use crate::text::Pasted;
use crate::text::print::{self, Naming, Printed, Style};

impl Document {
    /// The settings with which to open `output`, which some other tool made of this document's
    /// input. They have no passes, and name this document's target unless `output` names its own.
    pub fn settings_for_output(&self, output: &str, settings: &Settings) -> Settings {
        let mut settings =
            Settings { passes: Vec::new(), variants: Vec::new(), ..settings.clone() };
        let (input, is_named) =
            (&self.stages()[0], settings.triple.is_some() || settings.march.is_some());
        if let Some(function) = input.file.functions.first()
            && !is_named
            && setup::stated(&Outline::of(&Pasted::new(output))).triple.is_none()
        {
            let declared = input.source.as_deref().map(declared_settings).unwrap_or_default();
            settings.triple = Some(function.subtarget.triple.text.clone());
            // A function's own `target-cpu` wins over a guess, and must on both sides.
            settings.cpu = settings.cpu.or(declared.cpu.map(|_| function.subtarget.cpu.clone()));
            settings.abi.clone_from(&function.subtarget.abi);
            settings.attributes.splice(0..0, declared.attributes);
        }
        settings
    }
}

impl Stage {
    /// Whether `after` still computes what this stage does: a verdict for each function of this
    /// stage, which is paired with the one of that name. `after` may be any stage of any document.
    ///
    /// Spans and lines are in the text that a stage was read from or, if a pass made it, in
    /// [`Self::mir`] with [`super::Numbering::AsWritten`].
    pub fn check(&self, after: &Stage, options: CheckOptions) -> Vec<Comparison> {
        let pair = Pair::new([self, after], options);
        (0..self.file.functions.len()).map(|function| pair.compare(function)).collect()
    }

    /// The same for one function of this stage.
    pub fn check_function(
        &self,
        function: usize,
        after: &Stage,
        options: CheckOptions,
    ) -> Option<Comparison> {
        (function < self.file.functions.len())
            .then(|| Pair::new([self, after], options).compare(function))
    }
}

struct Pair<'a> {
    stages: [&'a Stage; 2],
    options: CheckOptions,
    after_by_name: FxHashMap<&'a str, usize>,
    /// A pass's output is only printed when a finding needs a place in it.
    printed: [OnceCell<Printed>; 2],
}

impl<'a> Pair<'a> {
    fn new(stages: [&'a Stage; 2], options: CheckOptions) -> Self {
        let after_by_name =
            stages[1].function_names().enumerate().map(|(at, name)| (name, at)).collect();
        Self { stages, options, after_by_name, printed: Default::default() }
    }

    fn compare(&self, position: usize) -> Comparison {
        let before = &self.stages[0].file.functions[position];
        let is_only_pair = self.stages.iter().all(|stage| stage.file.functions.len() == 1);
        let Some(other) =
            self.after_by_name.get(&*before.name).copied().or(is_only_pair.then_some(0))
        else {
            return not_compared(&before.name, "There is no function of this name after the pass.");
        };
        let after = &self.stages[1].file.functions[other];
        if before.target() != after.target() {
            return not_compared(&before.name, "The two sides are for different targets.");
        }
        let locate = |side: Side, inst| self.locate(side, [position, other][side as usize], inst);
        let check = |pair: [&Function; 2]| {
            let mut comparison = check::compare(pair, self.options, &locate);
            // `exec` runs the first function unless it is told another.
            if let Some(witness) = comparison.witness.as_mut().filter(|_| position + other > 0) {
                witness.arguments.insert(0, format!("--function={}", before.name));
            }
            comparison
        };
        if self.stages.iter().any(|stage| stage.source.is_none()) {
            return check([before, after]);
        }
        let earlier = self.stages[0].file.functions[..position].iter().rev().filter_map(|before| {
            Some([before, &self.stages[1].file.functions[*self.after_by_name.get(&*before.name)?]])
        });
        fragments::compare([before, after], earlier, check)
    }

    fn locate(&self, side: Side, function: usize, inst: Inst) -> Option<(Span, u32)> {
        let stage = self.stages[side as usize];
        let (text, span) = match &stage.source {
            // A fragment is compared with an instruction added, which has no place.
            Some(text) => {
                let function = &stage.file.functions[function];
                (&**text, function.contains(inst).then(|| function[inst].origin)??)
            }
            None => {
                let style = Style { naming: Naming::Written, simplify: stage.simplify };
                let printed =
                    self.printed[side as usize].get_or_init(|| print::file(&stage.file, style));
                let bytes = &printed.places[function].iter().find(|place| place.0 == inst)?.1;
                (&*printed.text, Span { start: bytes.start as u32, end: bytes.end as u32 })
            }
        };
        let breaks = memchr::memchr_iter(b'\n', text.as_bytes().get(..span.start as usize)?);
        Some((span, breaks.count() as u32 + 1))
    }
}

pub(crate) fn not_compared(function: &str, reason: &str) -> Comparison {
    Comparison {
        function: function.into(),
        verdict: Verdict::Unknown,
        message: reason.into(),
        path: Vec::new(),
        compared_lanes: 0,
        marks: Vec::new(),
        open: Vec::new(),
        witness: None,
    }
}
