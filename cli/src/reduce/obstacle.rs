//! Why a reduction through llc cannot start.

use lanescope_core::OpenError;
use lanescope_protocol::Diagnostic;

use crate::input::{Input, refuse};
use crate::llc::Trouble;
use crate::llc::steps::first_reason;
use crate::{Failure, own_llc};

pub enum Obstacle {
    Llc(Trouble),
    Input(Input, OpenError),
    Other(Diagnostic),
}

impl Obstacle {
    pub(super) fn said(message: String) -> Self {
        Self::Other(Diagnostic::error(message))
    }

    /// On the terminal.
    pub fn report(self) -> Failure {
        match self {
            Self::Llc(trouble) => own_llc::failure(&trouble),
            Self::Input(input, error) => input.reject(error),
            Self::Other(error) => refuse(error),
        }
    }

    /// For the page.
    pub fn message(self) -> String {
        match self {
            Self::Llc(trouble) => trouble.message,
            Self::Input(_, error) => first_reason(error),
            Self::Other(error) => error.message,
        }
    }
}
