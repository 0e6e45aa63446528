//! What a permalink holds.
//!
//! The serialised keys are part of the link format: add fields with a default, and never rename or
//! reuse one. Fields at their default are left out, which keeps links short.

use serde::{Deserialize, Serialize};

use crate::check::Verdict;
use crate::defaults::is_default;
use crate::focus::{Focus, LaneOptions, LessonPlace};
use crate::run::RunPlace;

/// Everything needed to restore the page.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct State {
    /// The target and the passes.
    #[serde(skip_serializing_if = "is_default")]
    pub settings: Settings,
    /// The stage on show: 0 is the input, and `n` follows the `n`th pass. Absent means the last.
    #[serde(skip_serializing_if = "is_default")]
    #[doc(hidden)]
    pub stage: Option<usize>,
    /// The function on show, by name. Absent means the first.
    #[serde(skip_serializing_if = "is_default")]
    #[doc(hidden)]
    pub function: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    #[doc(hidden)]
    pub tab: Tab,
    /// Whether the output pane shows what changed rather than the plain text.
    #[serde(skip_serializing_if = "is_default")]
    #[doc(hidden)]
    pub diff: bool,
    #[serde(skip_serializing_if = "is_default")]
    #[doc(hidden)]
    pub lanes: LaneOptions,
    #[serde(skip_serializing_if = "is_default")]
    #[doc(hidden)]
    pub focus: Focus,
    /// The MIR, as it was pasted.
    #[serde(skip_serializing_if = "is_default")]
    pub input: String,
    /// Output from elsewhere, such as the user's own llc, which takes the place of our passes'.
    #[serde(skip_serializing_if = "is_default")]
    pub output: Option<String>,
    /// Whether the checker takes each `IMPLICIT_DEF` for a value that must be kept.
    #[serde(skip_serializing_if = "is_default")]
    pub implicit_def_is_value: bool,
    /// The RUN line whose CHECK lines are evaluated, counted from 0.
    #[serde(skip_serializing_if = "is_default")]
    #[doc(hidden)]
    pub run_line: usize,
    /// What the link's author says to its reader. Plain text, with MIR between backticks.
    #[serde(skip_serializing_if = "is_default")]
    #[doc(hidden)]
    pub note: String,
    #[serde(skip_serializing_if = "is_default")]
    #[doc(hidden)]
    pub lesson: LessonPlace,
    #[serde(skip_serializing_if = "is_default")]
    #[doc(hidden)]
    pub log_step: Option<LoggedStep>,
    /// Whether what `settings` leave out is as the input declares it. The page sets this in a draft
    /// of text that it has not yet read.
    #[serde(skip_serializing_if = "is_default")]
    #[doc(hidden)]
    pub follows_input: bool,
    #[serde(skip_serializing_if = "is_default")]
    #[doc(hidden)]
    pub run: RunPlace,
    #[serde(skip_serializing_if = "is_default")]
    #[doc(hidden)]
    pub llc: Option<LlcSource>,
}

/// What the author's llc made the input and the output from. It names no program.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[doc(hidden)]
pub struct LlcSource {
    /// LLVM IR or MIR.
    pub text: String,
    #[serde(skip_serializing_if = "is_default")]
    pub flags: String,
    /// Why llc ended early.
    #[serde(skip_serializing_if = "is_default")]
    pub failure: Option<String>,
}

/// Says that the input and the output are two dumps from a log.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[doc(hidden)]
pub struct LoggedStep {
    /// What ran between them.
    pub pass: String,
    /// What the whole log showed, which can be more than the two dumps do.
    #[serde(skip_serializing_if = "is_default")]
    pub verdict: Option<Verdict>,
}

/// What llc's flags say. Whatever is absent comes from the input, or from the target's defaults.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// `-mtriple`
    #[serde(skip_serializing_if = "is_default")]
    pub triple: Option<String>,
    /// `-march`
    #[serde(skip_serializing_if = "is_default")]
    pub march: Option<String>,
    /// `-mcpu`
    #[serde(skip_serializing_if = "is_default")]
    pub cpu: Option<String>,
    /// `-mattr`, one feature an entry, with its sign: `+wavefrontsize64`.
    #[serde(skip_serializing_if = "is_default")]
    pub attributes: Vec<String>,
    /// `-target-abi`
    #[serde(skip_serializing_if = "is_default")]
    pub abi: Option<String>,
    /// `-run-pass`, in order.
    #[serde(skip_serializing_if = "is_default")]
    pub passes: Vec<String>,
    /// `--variant`
    #[serde(skip_serializing_if = "is_default")]
    pub variants: Vec<String>,
    /// `-enable-subreg-liveness`
    #[serde(skip_serializing_if = "is_default")]
    pub enable_subreg_liveness: Option<bool>,
    /// `-simplify-mir`
    #[serde(skip_serializing_if = "is_default")]
    pub simplify_mir: bool,
    /// `-stress-regalloc`
    #[serde(skip_serializing_if = "is_default")]
    pub stress_regalloc: Option<u32>,
    /// `-mcp-use-is-copy-instr`
    #[serde(skip_serializing_if = "is_default")]
    pub mcp_use_is_copy_instr: bool,
    /// `--tables`: the [name](crate::tables::Header::name) of tables to use in place of LLVM 22's.
    #[serde(skip_serializing_if = "is_default")]
    pub tables: Option<String>,
}

impl Settings {
    /// The flags that give these settings.
    #[doc(hidden)]
    pub fn llc_flags(&self) -> Vec<String> {
        let listed = |items: &[String]| (!items.is_empty()).then(|| items.join(","));
        let valued = [
            ("mtriple", self.triple.clone()),
            ("march", self.march.clone()),
            ("mcpu", self.cpu.clone()),
            ("mattr", listed(&self.attributes)),
            ("target-abi", self.abi.clone()),
            ("run-pass", listed(&self.passes).or(Some("none".into()))),
            ("-variant", listed(&self.variants)),
            ("enable-subreg-liveness", self.enable_subreg_liveness.map(|on| on.to_string())),
            ("stress-regalloc", self.stress_regalloc.map(|count| count.to_string())),
        ];
        let switches = [
            ("-simplify-mir", self.simplify_mir),
            ("-mcp-use-is-copy-instr", self.mcp_use_is_copy_instr),
        ];
        let valued =
            valued.into_iter().filter_map(|(name, value)| Some(format!("-{name}={}", value?)));
        valued
            .chain(switches.iter().filter(|switch| switch.1).map(|switch| switch.0.into()))
            .collect()
    }
}

/// The panel under the editors.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[doc(hidden)]
pub enum Tab {
    Findings,
    Run,
    Remarks,
    Cfg,
    Registers,
    Assignment,
    Intervals,
    Tests,
    Problems,
    /// Also stands in for a tab that only a later release has.
    #[default]
    #[serde(other)]
    Liveness,
}
