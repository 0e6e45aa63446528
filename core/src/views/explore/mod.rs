//! Answers the page's questions about lanes: charts, explanations, the graph and the vocabulary.

mod chart;
mod class_view;
mod columns;
mod completion;
mod excerpt;
mod glossary;
mod graph;
mod interference;
mod lane_view;
mod meaning;
mod quiz;
mod sheet;
mod tables;
mod why;

use std::cell::OnceCell;
use std::rc::Rc;

use lanescope_protocol::explore::{Answer, Query, Question};
use lanescope_protocol::{LaneOptions, LineIndex};

use self::chart::Text;
pub use self::excerpt::Excerpt;
#[cfg(feature = "session")]
pub use self::excerpt::Part;
pub use self::lane_view::LaneView;
use self::sheet::Sheet;
pub use self::tables::Tables;
use crate::analysis::intervals::Lanes;
use crate::mir::{Function, Inst};

/// Two editors, and a few stages to step between.
const KEPT_FUNCTIONS: usize = 4;

/// Keeps the liveness of the functions last asked about. It is good for one document.
#[derive(Default)]
pub struct Explorer {
    /// By stage and function, the latest last.
    recent: Vec<((usize, usize), Rc<Sheets>)>,
}

/// One function's liveness in both modes, each computed when first needed.
#[derive(Default)]
struct Sheets {
    by_lane: OnceCell<Sheet>,
    by_register: OnceCell<Sheet>,
}

impl Sheets {
    fn get(&self, function: &Function, whole: bool) -> &Sheet {
        if whole {
            self.by_register.get_or_init(|| Sheet::new(function.clone(), Lanes::Never))
        } else {
            self.by_lane.get_or_init(|| Sheet::new(function.clone(), Lanes::Always))
        }
    }
}

/// The function that a question is about.
pub struct Subject<'a> {
    pub function: &'a Function,
    /// The positions of its stage, and of the function in that.
    pub key: (usize, usize),
    /// The stage as printed.
    pub printed: &'a str,
    /// The text that the function's instructions were first read from.
    pub source: &'a str,
    /// No pass has run on it since.
    pub is_as_read: bool,
}

impl Explorer {
    pub fn answer(&mut self, question: &Question, subject: Subject) -> Option<Answer> {
        let Subject { function, key, printed, source, is_as_read } = subject;
        let sheets = self.sheets(key);
        let options = &question.options;
        let sheet = || sheets.get(function, options.whole);
        let source = &LineIndex::new(source);
        let printed = Text::Printed(printed, key.1);
        // Findings are placed in this text.
        let own_text = if is_as_read { Text::Source } else { printed };
        let answer = match &question.query {
            Query::Table(rows) => {
                let mut chart = chart::table(sheet(), own_text, rows.clone(), options, source);
                chart.pressure = chart::pressure(
                    sheets.get(function, false),
                    sheets.get(function, true),
                    options.whole,
                );
                Answer::Chart(chart)
            }
            Query::InputLines(lines) => {
                Answer::Chart(chart::beside(sheet(), Text::Source, lines, options, source))
            }
            Query::OutputLines(lines) => {
                let text = if key.0 == 0 { printed } else { own_text };
                Answer::Chart(chart::beside(sheet(), text, lines, options, source))
            }
            Query::Why(cell) => Answer::Account(why::account(sheet(), cell, source)?),
            Query::Interference(one, other) => {
                Answer::Account(interference::account(sheet(), one, other, source)?)
            }
            Query::Score(rows, ticks) => {
                let table = chart::plain_table(sheet(), rows.clone(), options, source);
                Answer::Score(quiz::score(&table, ticks))
            }
            Query::Graph(around) => {
                Answer::Graph(graph::graph(sheet(), around.as_deref(), options, source))
            }
            Query::Class(name, parts) => {
                Answer::Class(class_view::view(function, name.as_deref(), *parts)?)
            }
            Query::Meaning { before, word, .. } => {
                Answer::Meaning(meaning::meaning(function, before, word)?)
            }
            Query::Completions { before, word } => {
                Answer::Completions(completion::completions(function, before, word))
            }
        };
        if options.quiz { quiz::concealed(&question.query, answer) } else { Some(answer) }
    }

    /// The table from a row on, or else around an instruction. The key is as [`Subject`] has it.
    pub fn excerpt(
        &mut self,
        (key, function): ((usize, usize), &Function),
        (first_row, inst): (Option<usize>, Option<Inst>),
        options: &LaneOptions,
        source: &LineIndex,
    ) -> Excerpt {
        excerpt::excerpt(self.sheets(key).get(function, false), first_row, inst, options, source)
    }

    fn sheets(&mut self, key: (usize, usize)) -> Rc<Sheets> {
        let known = self.recent.iter().position(|entry| entry.0 == key);
        let sheets = known.map(|position| self.recent.remove(position).1).unwrap_or_default();
        if self.recent.len() == KEPT_FUNCTIONS {
            self.recent.remove(0);
        }
        self.recent.push((key, sheets.clone()));
        sheets
    }
}
