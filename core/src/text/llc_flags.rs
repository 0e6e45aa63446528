//! llc's flags, as a RUN line or our own command line has them.

use lanescope_protocol::{Diagnostic, Settings};

use super::shell;

/// llc's flags that take a value, which may be the next word, and that change nothing here.
const IGNORED_WITH_VALUE: [&str; 5] =
    ["x", "relocation-model", "code-model", "filetype", "debug-only"];

/// llc's flags that only check or report.
const HARMLESS: [&str; 9] = [
    "verify-regalloc",
    "verify-coalescing",
    "verify-misched",
    "verify-each",
    "debug",
    "stats",
    "asm-verbose",
    "time-passes",
    "O",
];

/// What a list of words says, read as llc reads its command line.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LlcFlags {
    /// `passes` holds the names as they were written, less `none`.
    pub settings: Settings,
    /// Whether there was a `-run-pass` or a `-passes`, even one of `none`.
    pub(crate) names_passes: bool,
    /// `-o`
    pub output: Option<String>,
    /// `-verify-machineinstrs`
    pub verify: bool,
    pub(crate) bounds: Vec<Bound>,
    /// The words that are not llc's flags, in order.
    pub rest: Vec<String>,
    /// The words as they were given, less the caller's flags, for a real llc.
    #[doc(hidden)]
    pub written: Vec<String>,
    /// Errors for flags that are malformed, and notes for those that are ignored.
    pub diagnostics: Vec<Diagnostic>,
}

/// `-start-before`, `-start-after`, `-stop-before` or `-stop-after`.
#[derive(Clone, Debug)]
pub(crate) struct Bound {
    pub is_start: bool,
    pub is_after: bool,
    pub pass: String,
}

impl LlcFlags {
    /// Flags for which `is_callers` holds, by their name without dashes, are left in `rest`.
    pub fn parse(
        words: impl IntoIterator<Item = String>,
        is_callers: impl Fn(&str) -> bool,
    ) -> Self {
        let words = Vec::from_iter(words);
        let is_llcs = |word: &&String| {
            let name = word.trim_start_matches('-').split('=').next().unwrap_or_default();
            !(word.starts_with('-') && is_callers(name))
        };
        let written = words.iter().filter(is_llcs).cloned().collect();
        let mut flags = Self { written, ..Self::default() };
        let mut words = words.into_iter();
        while let Some(word) = words.next() {
            let flag =
                word.strip_prefix("--").or_else(|| word.strip_prefix('-')).unwrap_or_default();
            let (name, attached) =
                flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value)));
            if name.is_empty() || is_callers(name) {
                flags.rest.push(word);
            } else if let Err(problem) = flags.apply(name, attached, &mut words) {
                flags.diagnostics.push(Diagnostic::error(format!("`-{name}` {problem}")));
            }
        }
        flags
    }

    /// The flags of the llc command in a RUN line, if it has one.
    pub fn of_run_line(command: &str) -> Option<Self> {
        let is_llc = |word: &String| {
            word.rsplit('/').next().is_some_and(|name| name.split('-').next() == Some("llc"))
        };
        let words = shell::commands(command)?.into_iter().find(|it| it.iter().any(is_llc))?;
        let after_llc = words.into_iter().skip_while(|word| !is_llc(word)).skip(1);
        Some(Self::parse(after_llc, |_| false))
    }

    /// The flags that give `settings`.
    pub fn words(settings: &Settings) -> Vec<String> {
        settings.llc_flags()
    }

    fn apply(
        &mut self,
        name: &str,
        attached: Option<&str>,
        words: &mut impl Iterator<Item = String>,
    ) -> Result<(), &'static str> {
        let mut value =
            || attached.map(String::from).or_else(|| words.next()).ok_or("needs a value");
        let switch = || match attached.map(str::to_ascii_lowercase).as_deref() {
            None | Some("1" | "true") => Ok(true),
            Some("0" | "false") => Ok(false),
            Some(_) => Err("takes `true` or `false`"),
        };
        let settings = &mut self.settings;
        match name {
            "mtriple" => settings.triple = Some(value()?),
            "march" => settings.march = Some(value()?),
            "mcpu" => settings.cpu = Some(value()?),
            "target-abi" => settings.abi = Some(value()?),
            "mattr" => settings
                .attributes
                .extend(value()?.split(',').filter(|item| !item.is_empty()).map(String::from)),
            "run-pass" | "passes" => {
                settings.passes.extend(pass_names(&value()?));
                self.names_passes = true;
            }
            "variant" => settings.variants.extend(value()?.split(',').map(String::from)),
            "simplify-mir" => settings.simplify_mir = switch()?,
            "enable-subreg-liveness" => settings.enable_subreg_liveness = Some(switch()?),
            "mcp-use-is-copy-instr" => settings.mcp_use_is_copy_instr = switch()?,
            "stress-regalloc" => {
                settings.stress_regalloc = Some(value()?.parse().map_err(|_| "takes a number")?)
            }
            "verify-machineinstrs" => self.verify = switch()?,
            "o" => self.output = Some(value()?),
            "start-before" | "start-after" | "stop-before" | "stop-after" => {
                // llc may run a pass several times, and `greedy,1` names the second. Ours run once.
                let pass = value()?.split(',').next().unwrap_or_default().into();
                let (is_start, is_after) = (name.starts_with("start"), name.ends_with("after"));
                self.bounds.push(Bound { is_start, is_after, pass });
            }
            _ if IGNORED_WITH_VALUE.contains(&name) => drop(value()?),
            _ if HARMLESS.contains(&name.trim_end_matches(['1', '2', '3'])) => {}
            _ => self.diagnostics.push(Diagnostic::note(format!(
                "`-{name}` is ignored; with it, llc may give another result"
            ))),
        }
        Ok(())
    }
}

/// The passes of a pipeline, without the new pass manager's nesting and its requests for analyses.
fn pass_names(pipeline: &str) -> impl Iterator<Item = String> {
    let is_pass = |name: &&str| {
        !matches!(
            *name,
            "" | "none"
                | "module"
                | "function"
                | "machine-function"
                | "verify"
                | "require"
                | "print"
        )
    };
    let names = pipeline.split([',', '(', ')']).filter_map(|item| item.trim().split('<').next());
    names.filter(is_pass).map(String::from)
}
