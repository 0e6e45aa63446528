//! Cuts a lesson file into steps, and each step into prose, listings and commands.

use lanescope_protocol::lesson::{HEADING, LessonProblem, Prose, is_lesson};

use super::problem;
use crate::text::did_you_mean;

/// In the order in which they take effect.
pub const COMMANDS: [&str; 5] = ["run", "show", "select", "expect", "ask"];

/// Every step is run when a lesson is opened.
const MAX_STEPS: usize = 64;
const MAX_BYTES: usize = 1 << 18;

const FENCE: &str = "```";

/// Lines are counted from 1.
#[derive(Default)]
pub struct StepText {
    pub line: usize,
    pub title: String,
    pub prose: Vec<(Prose, String)>,
    pub input: Option<Listing>,
    pub output: Option<Listing>,
    pub commands: Vec<Command>,
}

#[derive(Clone, Default)]
pub struct Listing {
    /// The line of its opening fence.
    pub line: usize,
    pub text: String,
}

pub struct Command {
    pub line: usize,
    pub name: &'static str,
    pub rest: String,
}

/// The title and the steps, of which there is at least one. What precedes the first is part of it.
pub fn read(text: &str, problems: &mut Vec<LessonProblem>) -> (String, Vec<StepText>) {
    let mut step = StepText { line: 1, ..StepText::default() };
    if !is_lesson(text) || text.len() > MAX_BYTES {
        let message = match is_lesson(text) {
            true => format!("a lesson can have at most {} KiB", MAX_BYTES >> 10),
            false => format!("a lesson starts with `{HEADING}` and its title"),
        };
        problems.push(problem(1, message));
        return ("Lesson".into(), vec![step]);
    }
    let mut lines = text.lines().zip(1..);
    let heading = lines.find_map(|(line, _)| line.trim().get(HEADING.len()..));
    let title = heading.map(str::trim).filter(|it| !it.is_empty()).unwrap_or("Lesson").to_owned();

    let mut steps = Vec::new();
    let mut is_in_paragraph = false;
    while let Some((whole, number)) = lines.next() {
        let line = whole.trim();
        let continues = std::mem::take(&mut is_in_paragraph);
        if let Some(title) = line.strip_prefix("## ") {
            if steps.len() + 1 == MAX_STEPS {
                let message = format!("a lesson can have at most {MAX_STEPS} steps");
                problems.push(problem(number, message));
                break;
            }
            if !step.title.is_empty() {
                steps.push(std::mem::take(&mut step));
            }
            (step.line, step.title) = (number, title.trim().into());
        } else if let Some(language) = line.strip_prefix(FENCE) {
            let indent = &whole[..whole.len() - whole.trim_start().len()];
            let outcome = fenced(&mut lines, indent)
                .and_then(|text| step.add_listing(language.trim(), Listing { line: number, text }));
            problems.extend(outcome.err().map(|message| problem(number, message)));
        } else if let Some(command) = line.strip_prefix('@') {
            problems.extend(step.add_command(command, number).err());
        } else if !line.is_empty() {
            step.add_prose(line, continues);
            is_in_paragraph = true;
        }
    }
    steps.push(step);
    (title, steps)
}

/// The lines up to the closing fence, without the opening one's indent.
fn fenced<'a>(
    lines: &mut impl Iterator<Item = (&'a str, usize)>,
    indent: &str,
) -> Result<String, &'static str> {
    let mut text = String::new();
    for (line, _) in lines {
        match line.trim().strip_prefix(FENCE) {
            Some("") => return Ok(text),
            Some(_) => break,
            None => text.extend([line.strip_prefix(indent).unwrap_or(line), "\n"]),
        }
    }
    Err("this listing is not closed by a line of three backquotes")
}

impl StepText {
    fn add_listing(&mut self, language: &str, listing: Listing) -> Result<(), &'static str> {
        let slot = match language {
            "mir" => &mut self.input,
            "output" => &mut self.output,
            _ => {
                self.prose.push((Prose::Verbatim, listing.text));
                return Ok(());
            }
        };
        match slot.replace(listing) {
            Some(_) => Err("this step already has such a listing; start another step with `## `"),
            None => Ok(()),
        }
    }

    fn add_command(&mut self, command: &str, line: usize) -> Result<(), LessonProblem> {
        let (name, rest) = command.split_once(char::is_whitespace).unwrap_or((command, ""));
        let Some(name) = COMMANDS.into_iter().find(|known| *known == name) else {
            let help = did_you_mean(name, COMMANDS)
                .unwrap_or_else(|| "it may be from a newer release".into());
            return Err(problem(line, format!("there is no command `@{name}`; {help}")));
        };
        self.commands.push(Command { line, name, rest: rest.trim().into() });
        Ok(())
    }

    fn add_prose(&mut self, line: &str, continues: bool) {
        match (line.strip_prefix("- "), self.prose.last_mut()) {
            (Some(item), _) => self.prose.push((Prose::Bullet, item.into())),
            (None, Some((_, text))) if continues => text.extend([" ", line]),
            (None, _) => self.prose.push((Prose::Paragraph, line.into())),
        }
    }
}
