//! From a finding somewhere in llc's pipeline to MIR on which one pass shows it.

use lanescope_protocol::Diagnostic;
use lanescope_protocol::check::{CheckOptions, Verdict};
use rayon::prelude::*;

use super::obstacle::Obstacle;
use crate::llc::flags::{is_bound, name_of, names_passes, overridden};
use crate::llc::source::{Language, Source};
use crate::llc::steps::{Step, Steps};
use crate::llc::{Llc, TroubleKind};

/// No pipeline runs one pass more often.
const MAX_INSTANCES: usize = 8;
/// A pass may work from what those before it left outside the MIR: intervals, or an assignment.
const MAX_PASSES: usize = 3;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Verdict(Verdict),
    Trouble(TroubleKind),
}

struct Finding {
    kind: Kind,
    pass: String,
    message: String,
    /// The pass and a few before it, latest first, each with the function's dump before it.
    starts: Vec<(String, Option<String>)>,
}

/// MIR, and the flags that run the pass on it. Under `-run-pass`, they are what was given.
pub fn finding(
    llc: &Llc,
    source: Source,
    flags: Vec<String>,
    options: CheckOptions,
) -> Result<(Source, Vec<String>), Obstacle> {
    if source.language == Language::Mir && flags.iter().any(|flag| names_passes(flag)) {
        return Ok((source, flags));
    }
    let steps = Steps::of(llc, &source.bytes, source.language, &flags);
    let Finding { kind, pass, message, starts } = gravest(&steps, options).ok_or_else(|| {
        let help = "every step of llc's pipeline is proved";
        let nothing =
            || Obstacle::Other(Diagnostic::error("there is no finding to keep").with_help(help));
        steps.trouble.clone().map_or_else(nothing, Obstacle::Llc)
    })?;
    eprintln!("found in `{pass}`: {message}");

    let stopped = |pass: &str, instance: usize| {
        let unstopped = flags.iter().filter(|it| !is_bound(it) || name_of(it).starts_with("start"));
        let flags =
            Vec::from_iter(unstopped.cloned().chain([format!("-stop-before={pass},{instance}")]));
        let run = llc.run(&source.language.piped(&flags), &source.bytes);
        (run.trouble.is_none() && run.output.contains("\nbody:")).then_some(run.output)
    };
    let mut passes = Vec::new();
    for (first, dump) in starts {
        passes.insert(0, first.clone());
        let alone = overridden(flags.clone(), &[format!("-run-pass={}", passes.join(","))]);
        // llc cannot read all the MIR that it prints, but it may read what we make of the dump.
        for mir in (0..MAX_INSTANCES).map_while(|instance| stopped(&first, instance)).chain(dump) {
            let mir = Source::new(format!("{} before {first}", source.name), mir.into_bytes());
            let flags = mir.complete(alone.clone(), &[]);
            let steps = Steps::of(llc, &mir.bytes, Language::Mir, &flags);
            if !gravest(&steps, options).is_some_and(|it| it.kind == kind && it.pass == pass) {
                continue;
            }
            let mut wholes =
                steps.steps.iter().filter(|step| step.pass == pass).filter_map(Step::since_input);
            if steps.trouble.is_none()
                && wholes.all(|step| steps.check(&step, options).verdict == Verdict::Proved)
            {
                return Err(Obstacle::said(format!(
                    "`{}` is proved as a whole: `{pass}` relies on what an earlier pass knew",
                    passes.join(",")
                )));
            }
            return Ok((mir, flags));
        }
    }
    Err(Obstacle::said(format!(
        "`-run-pass={pass}` does not show it on the MIR before that pass; `llvm-reduce` can shrink the IR"
    )))
}

/// In the reducer's order: `wrong`, a failure, `hazard`, `unknown`.
fn gravest(steps: &Steps, options: CheckOptions) -> Option<Finding> {
    let checked: Vec<_> =
        steps.steps.par_iter().map(|step| (step, steps.check(step, options))).collect();
    let first = |verdict: Verdict| {
        let (step, comparison) = checked.iter().find(|it| it.1.verdict == verdict)?;
        let starts = steps.passes_up_to(step).take(MAX_PASSES);
        let message = format!("{}: {verdict}. {}", step.function, comparison.message);
        Some(Finding {
            kind: Kind::Verdict(verdict),
            pass: step.pass.clone(),
            message,
            starts: starts.map(|(pass, dump)| (pass, Some(dump))).collect(),
        })
    };
    let failure = || {
        let trouble = steps.trouble.as_ref().filter(|trouble| trouble.kind.is_finding())?;
        let dump = trouble.function.as_ref().and_then(|function| steps.latest_text(function));
        let (kind, message) = (Kind::Trouble(trouble.kind), trouble.message.clone());
        let pass = trouble.pass.clone()?;
        Some(Finding { kind, starts: vec![(pass.clone(), dump)], pass, message })
    };
    let milder = || {
        first(Verdict::Hazard)
            .or_else(|| first(Verdict::Unknown))
            .filter(|_| steps.trouble.is_none())
    };
    first(Verdict::Wrong).or_else(failure).or_else(milder)
}
