//! From a finding somewhere in llc's pipeline to MIR on which one pass shows it.

use lanescope_protocol::Diagnostic;
use lanescope_protocol::check::{CheckOptions, Verdict};
use rayon::prelude::*;

use super::obstacle::Obstacle;
use crate::llc::flags::{is_bound, name_of, names_passes, overridden};
use crate::llc::source::{Language, Source};
use crate::llc::steps::Steps;
use crate::llc::{Llc, TroubleKind};

/// No pipeline runs one pass more often.
const MAX_INSTANCES: usize = 8;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Verdict(Verdict),
    Trouble(TroubleKind),
}

struct Finding {
    kind: Kind,
    pass: String,
    message: String,
    /// The function's dump before the pass.
    dump: Option<String>,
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
    let Finding { kind, pass, message, dump } = gravest(&steps, options).ok_or_else(|| {
        let help = "every step of llc's pipeline is proved";
        let nothing =
            || Obstacle::Other(Diagnostic::error("there is no finding to keep").with_help(help));
        steps.trouble.clone().map_or_else(nothing, Obstacle::Llc)
    })?;
    eprintln!("found in `{pass}`: {message}");

    let stopped = (0..MAX_INSTANCES).map_while(|instance| {
        let unstopped = flags.iter().filter(|it| !is_bound(it) || name_of(it).starts_with("start"));
        let flags =
            Vec::from_iter(unstopped.cloned().chain([format!("-stop-before={pass},{instance}")]));
        let run = llc.run(&source.language.piped(&flags), &source.bytes);
        (run.trouble.is_none() && run.output.contains("\nbody:")).then_some(run.output)
    });
    let alone = overridden(flags.clone(), &[format!("-run-pass={pass}")]);
    // llc cannot read all the MIR that it prints, but it may read what we make of the dump.
    let mut candidates = stopped.chain(dump).map(|mir| {
        let mir = Source::new(format!("{} before {pass}", source.name), mir.into_bytes());
        let flags = mir.complete(alone.clone(), &[]);
        (mir, flags)
    });
    let shows_it = |(mir, flags): &(Source, Vec<String>)| {
        gravest(&Steps::of(llc, &mir.bytes, Language::Mir, flags), options)
            .is_some_and(|it| it.kind == kind)
    };
    candidates.find(shows_it).ok_or_else(|| {
        Obstacle::said(format!(
            "`-run-pass={pass}` does not show it on the MIR before that pass; `llvm-reduce` can shrink the IR"
        ))
    })
}

/// In the reducer's order: `wrong`, a failure, `hazard`, `unknown`.
fn gravest(steps: &Steps, options: CheckOptions) -> Option<Finding> {
    let checked: Vec<_> =
        steps.steps.par_iter().map(|step| (step, steps.check(step, options))).collect();
    let first = |verdict: Verdict| {
        let (step, comparison) = checked.iter().find(|it| it.1.verdict == verdict)?;
        let [before, _] = steps.sides(step);
        let message = format!("{}: {verdict}. {}", step.function, comparison.message);
        Some(Finding {
            kind: Kind::Verdict(verdict),
            pass: step.pass.clone(),
            message,
            dump: Some(before),
        })
    };
    let failure = || {
        let trouble = steps.trouble.as_ref().filter(|trouble| trouble.kind.is_finding())?;
        let dump = trouble.function.as_ref().and_then(|function| steps.latest_text(function));
        let (kind, message) = (Kind::Trouble(trouble.kind), trouble.message.clone());
        Some(Finding { kind, pass: trouble.pass.clone()?, message, dump })
    };
    let milder = || {
        first(Verdict::Hazard)
            .or_else(|| first(Verdict::Unknown))
            .filter(|_| steps.trouble.is_none())
    };
    first(Verdict::Wrong).or_else(failure).or_else(milder)
}
