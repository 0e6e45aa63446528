//! `lanescope audit`

mod baseline;
mod jobs;
mod report;

use std::path::PathBuf;

use baseline::Baseline;
use indicatif::ProgressBar;
use jobs::Job;
use lanescope_core::LlcFlags;
use lanescope_protocol::check::{CheckOptions, Comparison};
use rayon::prelude::*;

use crate::deny::{Denied, is_failure};
use crate::input::{self, unusable};
use crate::llc::source::Source;
use crate::llc::steps::{Step, Steps};
use crate::llc::{LimitArguments, Llc, Trouble};
use crate::{Failure, Outcome, link, own_llc};

#[derive(clap::Args)]
pub struct Arguments {
    /// `.ll`, `.bc` and `.mir` files, and folders of them
    #[arg(required = true, value_name = "FILE_OR_FOLDER")]
    inputs: Vec<PathBuf>,
    /// The llc to audit
    #[arg(long, value_name = "PATH")]
    llc: PathBuf,
    /// Reports only what is new since this other llc
    #[arg(long, value_name = "OTHER")]
    against: Option<PathBuf>,
    /// Checks only the steps of these passes
    #[arg(long, value_name = "PASSES", value_delimiter = ',')]
    pass: Vec<String>,
    /// Prints one JSON object for each step
    #[arg(long)]
    json: bool,
    /// Leaves out the findings in this file, which `audit --json` wrote
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Makes findings of these too, and not only of `wrong`
    #[arg(long, value_name = "VERDICTS", value_delimiter = ',')]
    deny: Vec<Denied>,
    /// Also prints each finding as an annotation for GitHub Actions
    #[arg(long, conflicts_with = "json")]
    annotations: bool,
    /// Where the playground is served, for permalinks
    #[arg(long, value_name = "URL", default_value = link::DEFAULT_BASE)]
    base: String,
    /// Allows this many times the usual work for each step
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=1000))]
    effort: u32,
    /// How many threads to use; by default one for each core
    #[arg(long, value_name = "N")]
    jobs: Option<usize>,
    #[command(flatten)]
    limits: LimitArguments,
}

/// What came of one step, or of a run that ended badly.
struct Entry {
    file: String,
    /// The flags with which llc ran.
    flags: Vec<String>,
    function: String,
    pass: String,
    /// Where the function starts in the file.
    line: Option<usize>,
    event: Event,
    is_finding: bool,
    /// The baseline has this finding, or the other llc does the same.
    is_known: bool,
    link: Option<String>,
}

enum Event {
    Checked(Box<Comparison>),
    Unchanged,
    Trouble(Trouble),
}

struct Auditor<'a> {
    arguments: &'a Arguments,
    llc: Llc,
    other: Option<Llc>,
    baseline: Baseline,
}

pub fn execute(arguments: &Arguments, flags: &LlcFlags) -> Outcome {
    let open = |path: &PathBuf| {
        Llc::open(path, arguments.limits.limits(), flags.settings.tables.clone()).map_err(unusable)
    };
    let auditor = Auditor {
        arguments,
        llc: open(&arguments.llc)?,
        other: arguments.against.as_ref().map(open).transpose()?,
        baseline: arguments
            .baseline
            .as_deref()
            .map(Baseline::read)
            .transpose()?
            .unwrap_or_default(),
    };
    let paths = jobs::files(&arguments.inputs)?;
    let typed = own_llc::typed_flags(&auditor.llc, flags)?;
    let threads = rayon::ThreadPoolBuilder::new().num_threads(arguments.jobs.unwrap_or(0));
    let progress = ProgressBar::new(paths.len() as u64);
    let audit_file = |path: &PathBuf| {
        let (source, jobs) = jobs::of_file(path, &typed, auditor.llc.flag_table());
        let entries = jobs.par_iter().flat_map(|job| auditor.audit(&source, job));
        let entries: Vec<Entry> = entries.collect();
        progress.inc(1);
        entries
    };
    let audit_all = || paths.par_iter().with_max_len(1).flat_map_iter(audit_file).collect();
    let entries: Vec<Entry> = threads.build().map_err(unusable)?.install(audit_all);
    progress.finish_and_clear();

    let text = match arguments.json {
        true => report::json_lines(&entries),
        false => report::text(&entries, paths.len(), &auditor.llc.name, arguments.annotations),
    };
    input::write_output(flags, &text)?;
    if entries.iter().any(|entry| entry.is_finding && !entry.is_known) {
        return Err(Failure::Finding);
    }
    if entries.iter().all(|entry| matches!(entry.event, Event::Trouble(_)) && !entry.is_finding) {
        let reason = match entries.first().map(|entry| (&entry.file, &entry.event)) {
            Some((file, Event::Trouble(trouble))) => format!("{file}: {}", trouble.message),
            _ if arguments.pass.is_empty() => "no pass changed any function".into(),
            _ => format!("no function was changed by `{}`", arguments.pass.join("` or `")),
        };
        return Err(unusable(format!("nothing was checked: {reason}")));
    }
    Ok(())
}

impl Auditor<'_> {
    fn audit(&self, source: &Source, job: &Job) -> Vec<Entry> {
        let entry = |function: &str, pass: &str, event: Event, is_finding: bool| {
            let mut entry = Entry {
                file: source.name.clone(),
                flags: job.clone().unwrap_or_default(),
                function: function.into(),
                pass: pass.into(),
                line: is_finding.then(|| source.line_of(function)).flatten(),
                event,
                is_finding,
                is_known: false,
                link: None,
            };
            entry.is_known = is_finding && self.baseline.has(&entry);
            entry
        };
        let flags = match job {
            Ok(flags) => flags,
            Err(trouble) => return vec![entry("", "", Event::Trouble(trouble.clone()), false)],
        };
        let run = |llc| Steps::of(llc, &source.bytes, source.language, flags);
        let (own, other) = (run(&self.llc), self.other.as_ref().map(run));

        let judge = |step: &Step| {
            let (function, pass) = (&*step.function, &*step.pass);
            let counterparts = other.iter().flat_map(|other| {
                let alike =
                    other.steps.iter().filter(|it| it.function == function && it.pass == pass);
                alike.map(move |it| (other, it))
            });
            let is_same = |(other, it): (&Steps, _)| other.sides(it) == own.sides(step);
            let is_old = counterparts.clone().any(is_same);
            if is_old || !step.has_changed {
                return Entry {
                    is_known: is_old,
                    ..entry(function, pass, Event::Unchanged, false)
                };
            }
            let comparison = own.check(step, self.options());
            let (verdict, is_finding) =
                (comparison.verdict, is_failure(&comparison, &self.arguments.deny));
            let mut entry = entry(function, pass, Event::Checked(comparison.into()), is_finding);
            if is_finding {
                entry.is_known |= counterparts.into_iter().any(|(other, it)| {
                    it.has_changed && other.check(it, self.options()).verdict == verdict
                });
                let [before, after] = own.sides(step);
                entry.link = self.link(&own, before, Some(after));
            }
            entry
        };
        let passes = &self.arguments.pass;
        let is_wanted = |step: &&Step| passes.is_empty() || passes.contains(&step.pass);
        let mut entries: Vec<Entry> = own.steps.par_iter().filter(is_wanted).map(judge).collect();

        if let Some(trouble) = &own.trouble {
            let [function, pass] =
                [&trouble.function, &trouble.pass].map(|it| it.as_deref().unwrap_or_default());
            let old = other.as_ref().and_then(|other| other.trouble.as_ref());
            let is_old =
                old.is_some_and(|old| (old.kind, &old.pass) == (trouble.kind, &trouble.pass));
            // To refuse what the other llc takes is a change for the worse.
            let is_finding = trouble.kind.is_finding() || (other.is_some() && old.is_none());
            let mut entry = entry(function, pass, Event::Trouble(trouble.clone()), is_finding);
            entry.is_known |= is_finding && is_old;
            let latest = own.latest_text(function).filter(|_| is_finding);
            entry.link = latest.and_then(|text| self.link(&own, text, None));
            entries.push(entry);
        }
        entries
    }

    fn options(&self) -> CheckOptions {
        CheckOptions { effort: self.arguments.effort, ..CheckOptions::default() }
    }

    /// `None` if the function is too large for one.
    fn link(&self, steps: &Steps, input: String, output: Option<String>) -> Option<String> {
        link::permalink(&self.arguments.base, steps.settings.clone(), input, output).ok()
    }
}

impl Entry {
    /// The verdict, or the kind of trouble.
    fn label(&self) -> String {
        match &self.event {
            Event::Checked(comparison) => comparison.verdict.to_string(),
            Event::Unchanged => "proved".into(),
            Event::Trouble(trouble) => trouble.kind.name().into(),
        }
    }
}
