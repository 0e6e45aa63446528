//! An input with everything around its MIR taken off, and the way back to places in it.

use std::cell::OnceCell;

use lanescope_protocol::{Diagnostic, Span};

use super::diff::Diff;
use super::mapped::Mapped;
use super::plain::plain;
use super::wrappers::{dedent, lines};
use crate::text::limits;
use crate::text::line::Line;

pub struct Pasted<'a> {
    /// The error is for an input that is too large.
    plain: Result<Mapped<'a>, Diagnostic>,
    /// If the input is a diff, the side that is read.
    side: OnceCell<Mapped<'static>>,
}

impl<'a> Pasted<'a> {
    pub fn new(input: &'a str) -> Self {
        let admitted = limits::INPUT.admit(input).map(|()| plain(input));
        // Carriage returns may have become more lines.
        let plain = admitted.and_then(|it| match it.has_moved() {
            true => limits::INPUT.admit(&it.text).map(|()| it),
            false => Ok(it),
        });
        Self { plain, side: OnceCell::new() }
    }

    /// The lines to read, and what there is to say about the choice.
    pub fn lines(&self) -> (Vec<Line<'_>>, Vec<Diagnostic>) {
        let text = match &self.plain {
            Ok(plain) => &plain.text,
            Err(error) => return (Vec::new(), vec![error.clone()]),
        };
        let all = lines(text);
        let Some(diff) = Diff::of(text, &all) else { return (dedent(all), Vec::new()) };
        let (side, note) = diff.side_to_read();
        (dedent(lines(&self.side.get_or_init(|| side).text)), vec![note])
    }

    /// The old and the new side, if the input is a diff that changes MIR or CHECK lines of MIR.
    pub fn diff_sides(&self) -> Option<[String; 2]> {
        let text = &self.plain.as_ref().ok()?.text;
        Some(Diff::of(text, &lines(text))?.sides()?.map(|side| side.text.into_owned()))
    }

    /// Whether a place in [`Self::lines`] can differ from its place in the input.
    pub fn has_moved(&self) -> bool {
        self.steps_back().any(Mapped::has_moved)
    }

    pub fn original(&self, span: Span) -> Span {
        self.steps_back().fold(span, |span, mapped| mapped.original(span))
    }

    pub fn placed(&self, diagnostic: Diagnostic) -> Diagnostic {
        Diagnostic { span: diagnostic.span.map(|span| self.original(span)), ..diagnostic }
    }

    fn steps_back(&self) -> impl Iterator<Item = &Mapped<'a>> {
        self.side.get().into_iter().chain(self.plain.as_ref().ok())
    }
}
