//! What became of each opcode, and how that is printed.

use std::collections::BTreeMap;
use std::fmt::Write;

pub struct Finding {
    pub opcode: &'static str,
    pub outcome: Outcome,
    /// The instances that agreed and that touch only registers, with `%:class` for each of those.
    pub forms: Vec<String>,
}

/// An opcode has the greatest outcome of its instances.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    /// The meaning refused the operands that were tried.
    NotUnderstood,
    /// It has an operator that is known only by name.
    Inexact,
    NotRun(String),
    Agrees,
    /// With the instruction, its inputs and both results.
    Differs(String),
}

impl Outcome {
    pub fn has_failed(&self) -> bool {
        matches!(self, Self::Differs(_))
    }

    pub fn has_run(&self) -> bool {
        *self >= Self::Agrees
    }

    fn is_exact(&self) -> bool {
        *self > Self::Inexact
    }

    fn summary(&self) -> String {
        match self {
            Self::NotUnderstood => "no operands were found that the meaning takes".into(),
            Self::Inexact => "not exact".into(),
            Self::NotRun(reason) => format!("not run: {reason}"),
            Self::Agrees => "agree".into(),
            Self::Differs(_) => "FAILED".into(),
        }
    }
}

/// Each mismatch, and then the opcodes by outcome: all of them if `is_verbose`, and else a few.
pub fn details(machine: &str, findings: &[Finding], is_verbose: bool) -> String {
    let (mut text, mut groups) = (String::new(), BTreeMap::<_, Vec<_>>::new());
    for Finding { opcode, outcome, .. } in findings {
        if let Outcome::Differs(how) = outcome {
            _ = writeln!(text, "{machine}: MISMATCH {how}");
        }
        groups.entry(outcome.summary()).or_default().push(*opcode);
    }
    for (summary, opcodes) in groups {
        let shown =
            if is_verbose || summary == "FAILED" { opcodes.len() } else { opcodes.len().min(4) };
        let more = if shown < opcodes.len() { " ..." } else { "" };
        _ = writeln!(
            text,
            "{machine}: {} {summary}: {}{more}",
            opcodes.len(),
            opcodes[..shown].join(" ")
        );
    }
    text
}

pub fn table(surveys: &[(&str, Vec<Finding>)]) -> String {
    let mut text = String::from(
        "\n| Machine | With a meaning | Exact | Run | Failed |\n|---|--:|--:|--:|--:|\n",
    );
    for (machine, findings) in surveys {
        let [exact, run, failed] = [Outcome::is_exact, Outcome::has_run, Outcome::has_failed]
            .map(|is_counted| findings.iter().filter(|it| is_counted(&it.outcome)).count());
        _ = writeln!(text, "| {machine} | {} | {exact} | {run} | {failed} |", findings.len());
    }
    text
}
