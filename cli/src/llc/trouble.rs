//! Why a run of llc ended badly.

use super::process::{End, Finished, Limits};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TroubleKind {
    CannotStart,
    /// llc reported an error in its input or its flags.
    Refused,
    Crash,
    Verifier,
    Timeout,
    /// Too much memory, or too much output.
    Limit,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Trouble {
    pub kind: TroubleKind,
    /// One line, in llc's words where it has any.
    pub message: String,
    /// What llc was running, if it says.
    pub pass: Option<String>,
    pub function: Option<String>,
}

/// The lines that give a reason, the most telling first.
const REASONS: [(&str, TroubleKind); 8] = [
    ("*** Bad machine code", TroubleKind::Verifier),
    ("LLVM ERROR: out of memory", TroubleKind::Limit),
    ("std::bad_alloc", TroubleKind::Limit),
    ("Assertion ", TroubleKind::Crash),
    ("UNREACHABLE ", TroubleKind::Crash),
    ("LLVM ERROR", TroubleKind::Crash),
    ("error: ", TroubleKind::Refused),
    ("Unknown command line argument", TroubleKind::Refused),
];

impl TroubleKind {
    /// Whether llc is at fault, and not what it was given.
    pub fn is_finding(self) -> bool {
        matches!(self, Self::Crash | Self::Verifier | Self::Timeout)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::CannotStart | Self::Refused => "refused",
            Self::Crash => "crash",
            Self::Verifier => "verifier",
            Self::Timeout => "timeout",
            Self::Limit => "limit",
        }
    }
}

impl Trouble {
    pub fn new(kind: TroubleKind, message: String) -> Self {
        Self { kind, message, pass: None, function: None }
    }

    pub(super) fn of(finished: &Finished, limits: &Limits) -> Option<Self> {
        let status = match finished.end {
            End::Exited(status) if status.success() => return None,
            End::Exited(status) => status,
            End::OutOfTime => {
                let message = format!("llc does not finish in {} s", limits.time.as_secs());
                return Some(Self::new(TroubleKind::Timeout, message));
            }
            End::Stopped => return Some(Self::new(TroubleKind::Limit, "it is not wanted".into())),
            End::TooMuchOutput => {
                let message = format!("llc prints more than {} MB", limits.output_bytes >> 20);
                return Some(Self::new(TroubleKind::Limit, message));
            }
        };
        // Instructions are indented and globals start with `@`. Their strings may hold anything.
        let lines = || finished.errors.lines().filter(|line| !line.starts_with([' ', '\t', '@']));
        let has_crashed = status.code().is_none() || finished.errors.contains("\nStack dump:");
        let reason = REASONS.iter().find_map(|&(mark, kind)| {
            let kind = match kind {
                TroubleKind::Refused if has_crashed => return None,
                TroubleKind::Crash if !has_crashed => TroubleKind::Refused,
                _ => kind,
            };
            Some((kind, lines().find(|line| line.contains(mark))?.trim_matches(['*', ' ']).into()))
        });
        let (kind, message) = reason.unwrap_or_else(|| match lines().find(|it| !it.is_empty()) {
            Some(line) if !has_crashed => (TroubleKind::Refused, line.into()),
            _ => (TroubleKind::Crash, format!("llc ends with {status}")),
        });
        let running = lines().rev().find_map(|line| {
            line.split_once("Running pass '")?.1.strip_suffix('\'')?.split_once("' on function '@")
        });
        let (pass, function) = running.map(|(pass, name)| (pass.into(), name.into())).unzip();
        let verified =
            || Some(lines().find_map(|it| it.strip_prefix("- function:"))?.trim().into());
        Some(Self { kind, message, pass, function: function.or_else(verified) })
    }
}
