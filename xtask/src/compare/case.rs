//! Every measure on one file.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::output::{self, Functions};
use super::tally::{Measure, Tally};

const ALLOCATION: &str = "greedy,virtregrewriter";

/// In llc's order, each with the property that no function of its input may lack.
const PIPELINE: [(&str, &str); 11] = [
    ("early-tailduplication", "isSSA"),
    ("si-load-store-opt", "isSSA"),
    ("dead-mi-elimination", "isSSA"),
    ("detect-dead-lanes", "isSSA"),
    ("processimpdefs", "isSSA"),
    ("phi-node-elimination", "isSSA"),
    ("twoaddressinstruction", "noPhis"),
    ("register-coalescer", "noPhis"),
    ("rename-independent-subregs", "noPhis"),
    (ALLOCATION, "noPhis"),
    ("machine-cp", "noVRegs"),
];

pub struct Programs {
    pub llc: PathBuf,
    pub lanescope: PathBuf,
}

pub struct Case<'a> {
    pub name: &'a str,
    pub programs: &'a Programs,
    pub flags: Vec<&'a str>,
    /// Every output is kept here, so that a difference can be looked at.
    pub folder: PathBuf,
    pub tally: &'a Tally,
}

/// What a program printed. `path` holds its standard output.
struct Run {
    code: Option<i32>,
    text: String,
    errors: String,
    path: PathBuf,
}

impl Run {
    fn is_fine(&self) -> bool {
        self.code == Some(0)
    }
}

impl Case<'_> {
    pub fn measure(&self, text: &str) -> Result<()> {
        let input = self.folder.join("input.mir");
        fs::create_dir_all(&self.folder)?;
        fs::write(&input, text)?;
        let printed = self.llc("none", &["-run-pass=none"], &input)?;
        self.add(Measure::Usable, printed.is_fine(), "", &printed);
        let is_valid = self.verifier(&input)?;
        if !printed.is_fine() {
            return Ok(());
        }
        let ours = self.lanescope("none", &["run", "-run-pass=none"], &[&input])?;
        self.add_each(
            Measure::Reprint,
            [&printed, &ours].map(|it| output::bodies(&it.text)),
            &ours,
        );
        if is_valid {
            self.intervals(&printed.path)?;
            self.pipeline(printed)?;
        }
        Ok(())
    }

    /// Returns whether llc takes the file for valid. A crash of llc counts for neither side.
    fn verifier(&self, input: &Path) -> Result<bool> {
        let theirs = self.llc("verify", &["-passes=require<live-intervals>,verify"], input)?;
        let ours = self.lanescope("verify", &["verify"], &[input])?;
        if theirs.is_fine() {
            self.add(Measure::Valid, ours.is_fine(), "", &ours);
        } else if theirs.errors.contains("Bad machine code") {
            self.add(Measure::Invalid, ours.code == Some(1), "", &ours);
        }
        Ok(theirs.is_fine())
    }

    fn intervals(&self, input: &Path) -> Result<()> {
        let theirs = self.llc("intervals", &["-passes=print<live-intervals>"], input)?;
        let ours = self.lanescope("intervals", &["liveness", "--format=llvm"], &[input])?;
        self.add_each(
            Measure::Intervals,
            [&theirs.errors, &ours.text].map(|it| output::intervals(it)),
            &ours,
        );
        Ok(())
    }

    /// Both sides of each step start from llc's output of the step before.
    fn pipeline(&self, mut before: Run) -> Result<()> {
        for (place, (pass, property)) in PIPELINE.into_iter().enumerate() {
            let is_for_other_target = pass.starts_with("si-") && !before.text.contains("amdgcn");
            if is_for_other_target || output::lacks(&before.text, property) {
                continue;
            }
            let flag = format!("-run-pass={pass}");
            let theirs = self.llc(pass, &[&flag, "-verify-machineinstrs"], &before.path)?;
            if theirs.is_fine() {
                let ours = self.lanescope(pass, &["run", &flag], &[&before.path])?;
                self.step((place, pass), [&before, &theirs, &ours])?;
                before = theirs;
            }
        }
        Ok(())
    }

    fn step(&self, (place, pass): (usize, &'static str), runs: [&Run; 3]) -> Result<()> {
        let [before, theirs, ours] = runs;
        let [old, wanted, found] = runs.map(|run| output::renumbered_bodies(&run.text));
        for (name, body) in &wanted {
            let (measure, agrees) = match found.get(name) {
                found if old.get(name) == Some(body) => (Measure::LeftAlone, found == Some(body)),
                found if pass != ALLOCATION => (Measure::Pass(place, pass), found == Some(body)),
                found => {
                    let limit = output::allocation_cost(body) * 5 / 4 + 2;
                    let is_cheap = found.is_some_and(|it| output::allocation_cost(it) <= limit);
                    (Measure::Allocation, is_cheap)
                }
            };
            self.add(measure, agrees, name, ours);
        }
        if ours.text != before.text {
            let again = self.llc(&format!("{pass}.accepts"), &["-run-pass=none"], &ours.path)?;
            self.add(Measure::Accepted, ours.is_fine() && again.is_fine(), "", &again);
        }
        for (whose, side, after, bodies) in
            [("llc's", "llc", theirs, wanted), ("our", "ours", ours, found)]
        {
            let mut changed =
                bodies.iter().filter(|(name, body)| old.get(*name) != Some(body)).peekable();
            if changed.peek().is_none() {
                continue;
            }
            let step = format!("{pass}.check-{side}");
            let checked =
                self.lanescope(&step, &["check", "--json"], &[&before.path, &after.path])?;
            let verdicts = output::verdicts(&checked.text);
            for (name, _) in changed {
                let verdict = verdicts.get(name).map(String::as_str);
                let is_proved = matches!(verdict, Some("proved" | "hazard"));
                self.add(Measure::Proved(whose), is_proved, name, &checked);
                self.add(
                    Measure::NotWrong(whose),
                    verdict.is_some_and(|it| it != "wrong"),
                    name,
                    &checked,
                );
            }
        }
        Ok(())
    }

    fn add_each<T: PartialEq>(
        &self,
        measure: Measure,
        [wanted, found]: [Functions<T>; 2],
        run: &Run,
    ) {
        for (name, value) in &wanted {
            self.add(measure, found.get(name) == Some(value), name, run);
        }
    }

    fn add(&self, measure: Measure, agrees: bool, function: &str, run: &Run) {
        let difference =
            || format!("{}: {}", [self.name, function].join(" ").trim_end(), run.path.display());
        self.tally.add(measure, agrees, difference);
    }

    fn llc(&self, step: &str, words: &[&str], input: &Path) -> Result<Run> {
        let mut command = Command::new(&self.programs.llc);
        // Finding the names in a crash's stack takes seconds.
        command.env("LLVM_DISABLE_SYMBOLIZATION", "1");
        command.args(words).args(["-x", "mir", "-o", "-"]).arg(input);
        self.run(command, &format!("{step}.llc"))
    }

    fn lanescope(&self, step: &str, words: &[&str], inputs: &[&Path]) -> Result<Run> {
        let mut command = Command::new(&self.programs.lanescope);
        command.args(words).args(inputs);
        self.run(command, &format!("{step}.ours"))
    }

    fn run(&self, mut command: Command, file: &str) -> Result<Run> {
        let done = command.args(&self.flags).output();
        let done = done.with_context(|| format!("cannot run {:?}", command.get_program()))?;
        let [text, errors] =
            [&done.stdout, &done.stderr].map(|it| String::from_utf8_lossy(it).into_owned());
        let path = self.folder.join(file);
        fs::write(&path, &text)?;
        fs::write(self.folder.join(format!("{file}.log")), format!("{command:?}\n{errors}"))?;
        Ok(Run { code: done.status.code(), text, errors, path })
    }
}
