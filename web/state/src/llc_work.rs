//! What the user asks of their own llc.

use lanescope_protocol::LlcSource;
use lanescope_protocol::llc::{Failure, Job, Rival};

use crate::shared::Shared;

/// What llc is to run on. The two panes then hold one of its steps.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LlcWork {
    pub source: Shared<String>,
    pub flags: String,
    pub llc: usize,
    pub rival: Option<Rival>,
    /// A link's source waits for a click.
    pub may_run: bool,
    /// Whether the panes, and `failure`, came of this source and these flags.
    pub is_shown: bool,
    pub failure: Option<Failure>,
}

impl LlcWork {
    pub(crate) fn job(&self) -> Job {
        let Self { source, flags, llc, rival, .. } = self;
        Job { source: source.to_string(), flags: flags.clone(), llc: *llc, rival: *rival }
    }

    /// Without what came of it.
    pub(crate) fn question(&self) -> Self {
        Self { is_shown: false, failure: None, ..self.clone() }
    }

    pub(crate) fn link(&self) -> LlcSource {
        let failure = self.failure.as_ref().filter(|it| it.is_finding && self.is_shown);
        LlcSource {
            text: self.source.to_string(),
            flags: self.flags.clone(),
            failure: failure.map(|failure| failure.message.clone()),
        }
    }

    pub(crate) fn linked(LlcSource { text, flags, failure }: LlcSource, has_texts: bool) -> Self {
        let is_shown = has_texts || failure.is_some();
        let failure = failure.map(|message| Failure { message, is_finding: true, line: None });
        Self { source: text.into(), flags, is_shown, failure, ..Self::default() }
    }
}
