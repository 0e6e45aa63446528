//! One round: a batch of programs goes through `lanescope audit`.

use std::fmt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use lanescope_generator::DIALECTS;
use serde_json::Value;

use crate::grounds::Ground;
use crate::program::program;
use crate::vocabulary::{Vocabulary, first_word};

const PROGRAMS: usize = 120;
/// These are larger: loops and diamonds around tuples, from `tools/generator`.
const TUPLE_PROGRAMS: usize = 6;
const TUPLE_INSTRUCTIONS: usize = 30;

#[derive(clap::Args)]
pub struct Tools {
    #[arg(long, default_value = "llc-22")]
    pub llc: String,
    /// `cargo xtask hunt` builds it
    #[arg(long, value_name = "PATH")]
    pub lanescope: PathBuf,
}

impl Tools {
    pub fn run(&self, command: &[&str], file: &Path) -> Result<Output> {
        let mut lanescope = Command::new(&self.lanescope);
        lanescope.args(command).args(["--timeout=30", "--llc", &self.llc]).arg(file);
        lanescope.env("RAYON_NUM_THREADS", "1").output().context("cannot run lanescope")
    }
}

/// The first step that is `wrong` in one function, or how llc failed on it.
pub struct Finding {
    pub ground: &'static Ground,
    pub pass: String,
    /// `wrong`, or the `failure` of `audit --json`.
    pub kind: String,
    pub message: String,
    /// The function, with a RUN line.
    pub file: String,
}

#[derive(Default)]
pub struct Tally {
    pub functions: usize,
    /// Functions that llc did not take.
    pub refused: usize,
    pub steps: usize,
    pub unknown: usize,
    /// Functions with a `wrong` step, whose pipeline is not `wrong` as a whole.
    pub set_aside: usize,
    pub findings: Vec<Finding>,
}

pub fn round(tools: &Tools, ground: &'static Ground, seed: u64) -> Result<Tally> {
    let random = &mut Rng::with_seed(seed);
    let flags = ground.flags[random.usize(..ground.flags.len())];
    let vocabulary = Vocabulary::draw(ground, &tools.llc, flags, random)?;
    let names = (0..PROGRAMS).map(|number| format!("f{seed}_{number}"));
    let programs = Vec::from_iter(names.map(|name| program(&name, ground, &vocabulary, random)));
    let mut tally = Tally::default();
    let flags = format!("{flags} -start-before=finalize-isel {}", ground.detour);
    tally.audit(tools, ground, flags.trim_end(), programs)?;

    let dialect =
        DIALECTS.iter().find(|it| ground.name.starts_with(it.name)).context("no dialect")?;
    let programs = (0..TUPLE_PROGRAMS).map(|_| {
        let text = lanescope_generator::program(dialect, random.u64(..), TUPLE_INSTRUCTIONS);
        text.split_once('\n').unwrap_or_default().1.to_string()
    });
    // Their probes are no assembly, so llc stops before it would print them.
    let stretch = "-start-before=detect-dead-lanes -stop-before=stack-frame-layout";
    let flags = format!("{} -enable-subreg-liveness {stretch}", dialect.flags);
    let mut tuples = Tally::default();
    tuples.audit(tools, ground, &flags, programs.collect())?;
    for finding in std::mem::take(&mut tuples.findings) {
        match finding.kind != "wrong" || is_wrong_as_a_whole(tools, &finding.file)? {
            true => tuples.findings.push(finding),
            false => tuples.set_aside += 1,
        }
    }
    tally.add(tuples);
    Ok(tally)
}

/// The coalescer may give a lane that was undefined a value. Its intervals still know that the lane
/// is dead, so a later pass may drop the value again: that step is `wrong`, and the pipeline is not.
fn is_wrong_as_a_whole(tools: &Tools, file: &str) -> Result<bool> {
    let folder = tempfile::tempdir()?;
    let [before, after] = ["before.mir", "after.mir"].map(|name| folder.path().join(name));
    std::fs::write(&before, file)?;
    std::fs::write(&after, tools.run(&["run"], &before)?.stdout)?;
    let checked = Command::new(&tools.lanescope).arg("check").args([before, after]).output()?;
    Ok(checked.status.code() == Some(1))
}

impl Tally {
    pub fn add(&mut self, other: Self) {
        self.functions += other.functions;
        self.refused += other.refused;
        self.steps += other.steps;
        self.unknown += other.unknown;
        self.set_aside += other.set_aside;
        self.findings.extend(other.findings);
    }

    /// If llc fails, it goes on with the functions that llc had not reached.
    fn audit(
        &mut self,
        tools: &Tools,
        ground: &'static Ground,
        flags: &str,
        programs: Vec<String>,
    ) -> Result<()> {
        self.functions += programs.len();
        let (folder, run_line) = (tempfile::tempdir()?, format!("# RUN: llc {flags} -o - %s\n"));
        let path = folder.path().join("batch.mir");
        let mut batches = vec![programs];
        while let Some(mut batch) = batches.pop() {
            std::fs::write(&path, run_line.clone() + &batch.concat())?;
            let output = tools.run(&["audit", "--json"], &path)?;
            let errors = String::from_utf8_lossy(&output.stderr);
            ensure!(
                !output.stdout.is_empty() || errors.contains("nothing was checked"),
                "lanescope fails on {flags}: {errors}"
            );
            let lines = str::from_utf8(&output.stdout)?.lines().map(serde_json::from_str);
            let steps: Vec<Value> = lines.collect::<Result<_, _>>()?;
            let text = |step: &Value, key: &str| step[key].as_str().unwrap_or_default().to_string();
            let finding = |step: &Value, kind: String, program: &str| Finding {
                ground,
                pass: text(step, "pass"),
                kind,
                message: text(step, "message"),
                file: run_line.clone() + program,
            };
            let failure = steps.last().filter(|step| step["failure"].is_string());
            let culprit = failure.and_then(|failure| {
                let named = batch.iter().position(|it| failure["function"] == name_of(it));
                named.or((batch.len() == 1).then_some(0))
            });
            let mut waiting = Vec::new();
            for (position, program) in batch.drain(..).enumerate() {
                let own =
                    Vec::from_iter(steps.iter().filter(|it| {
                        it["function"] == name_of(&program) && it["failure"].is_null()
                    }));
                match failure {
                    Some(failure)
                        if culprit == Some(position) && failure["failure"] == "refused" =>
                    {
                        self.refused += 1
                    }
                    Some(failure) if culprit == Some(position) => {
                        self.findings.push(finding(failure, text(failure, "failure"), &program));
                    }
                    Some(_) if own.is_empty() => waiting.push(program.clone()),
                    _ => {}
                }
                self.steps += own.len();
                self.unknown += own.iter().filter(|step| step["verdict"] == "unknown").count();
                let wrong = own.iter().find(|step| step["verdict"] == "wrong");
                self.findings.extend(wrong.map(|step| finding(step, "wrong".into(), &program)));
            }
            if culprit.is_none() {
                batches.push(waiting.split_off(waiting.len() / 2));
            }
            batches.push(waiting);
            batches.retain(|batch| !batch.is_empty());
        }
        Ok(())
    }
}

fn name_of(program: &str) -> &str {
    first_word(program.split_once("name: ").unwrap_or_default().1)
}

impl fmt::Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { functions, refused, steps, unknown, set_aside, findings } = self;
        let wrong = findings.iter().filter(|finding| finding.kind == "wrong").count();
        write!(
            out,
            "{functions} functions ({refused} refused), {steps} steps ({unknown} unknown), "
        )?;
        write!(
            out,
            "{wrong} wrong ({set_aside} more set aside), {} failures of llc",
            findings.len() - wrong
        )
    }
}
