//! What the page shows, for a review thread: a Markdown comment, and a picture.

use lanescope_protocol::explore::{Account, Answer, Query, Question, abbreviate};
use lanescope_protocol::page::{Pane, Snapshot};
use lanescope_protocol::review::{Headline, Review};

use super::Current;
use crate::text::print::{Naming, Printed, Style};
use crate::views::drawing::markdown::{code, code_block, sentence};
use crate::views::drawing::{Drawing, LivenessFormat, ROWS_A_CHART, draw};

/// What GitHub takes in a comment.
const COMMENT_CHARACTERS: usize = 65_536;
/// A reader takes far less.
const DIFF_LINES: usize = 120;
const DIFF_LINE_CHARACTERS: usize = 240;
const COMMENT_COLUMNS: usize = 24;
const PICTURE_ROWS: usize = 10 * ROWS_A_CHART;

impl Current {
    pub(super) fn comment(
        &mut self,
        snapshot: &Snapshot,
        note: &str,
        link: &str,
    ) -> Result<String, String> {
        let (stage, function) = self.resolve_output(&snapshot.selection);
        let review = self.review((stage, function));
        let note: Vec<String> =
            note.trim().lines().map(|it| format!("> {}", sentence(it))).collect();
        let table = self.drawn(snapshot, &review, ROWS_A_CHART, LivenessFormat::Markdown);
        let is_selected = snapshot.focus.cell.is_some() || snapshot.focus.registers.len() == 2;
        let open = if is_selected { " open" } else { "" };
        let mut paragraphs = vec![
            note.join("\n"),
            review.headline.map(|headline| self.verdict(&headline)).unwrap_or_default(),
            self.diff(stage, function).unwrap_or_default(),
            format!("<details{open}><summary>Live lanes</summary>\n\n{table}\n</details>"),
        ];
        paragraphs.retain(|paragraph| !paragraph.is_empty());
        let body = paragraphs.join("\n\n");
        let endings = [
            format!("[Open in Lanescope](<{link}>)"),
            "The link to Lanescope is too long for a comment.".into(),
        ];
        let mut comments = endings.iter().map(|ending| format!("{body}\n\n{ending}\n"));
        comments
            .find(|comment| comment.encode_utf16().count() <= COMMENT_CHARACTERS)
            .ok_or_else(|| "it would be longer than GitHub allows a comment to be".into())
    }

    pub(super) fn picture(&mut self, snapshot: &Snapshot) -> String {
        let review = self.review(self.resolve_output(&snapshot.selection));
        self.drawn(snapshot, &review, PICTURE_ROWS, LivenessFormat::Svg)
    }

    fn verdict(&self, headline: &Headline) -> String {
        let passes = self.document.stages()[..=headline.stage].iter();
        let passes = passes.filter_map(|it| it.pass_name()).chain(self.pass.as_deref());
        let passes: Vec<String> = passes.map(code).collect();
        let variants = self.settings.variants.iter().filter(|_| self.compared_text().is_none());
        let variants: Vec<String> = variants.map(|it| code(it)).collect();
        let cause = match (passes.join(", "), variants.join(", ")) {
            (passes, _) if passes.is_empty() => String::new(),
            (passes, variants) if variants.is_empty() => format!(" after {passes}"),
            (passes, variants) => format!(" after {passes}, with {variants}"),
        };
        let Headline { verdict, function, message, .. } = headline;
        format!("**{verdict}** in {}{cause}: {}", code(function), sentence(message))
    }

    /// From the input to the stage, since a comment's reader sees no stage in between.
    fn diff(&self, stage: usize, function: usize) -> Option<String> {
        let stages = self.document.stages();
        let after = stages[stage].file.functions.get(function)?;
        let inputs = &stages[0].file.functions;
        let before = inputs.iter().find(|it| it.name == after.name).or(inputs.get(function))?;
        let [before, after] = [before, after].map(|function| {
            let mut printed = Printed::default();
            printed.add_body(function, Style { naming: Naming::Written, simplify: true });
            printed.text
        });
        let (old, new): (Vec<&str>, Vec<&str>) =
            (before.lines().collect(), after.lines().collect());
        let changes = similar::capture_diff_slices(similar::Algorithm::Myers, &old, &new);
        let mut lines = Vec::new();
        for hunk in similar::group_diff_ops(changes, 3) {
            lines.extend((!lines.is_empty()).then(|| "@@".to_owned()));
            let changes = hunk.iter().flat_map(|change| change.iter_changes(&old, &new));
            lines.extend(changes.map(|line| {
                let is_cut = line.value().chars().count() > DIFF_LINE_CHARACTERS;
                let ellipsis = if is_cut { "..." } else { "" };
                format!("{}{:.DIFF_LINE_CHARACTERS$}{ellipsis}", line.tag(), line.value())
            }));
        }
        if lines.len() > DIFF_LINES {
            let left_out = lines.drain(DIFF_LINES..).count();
            lines.push(format!("@@ {left_out} more lines"));
        }
        (!lines.is_empty()).then(|| code_block("diff", &lines.join("\n")))
    }

    /// At most `count` rows, around the selected cell or else the first finding.
    fn drawn(
        &mut self,
        snapshot: &Snapshot,
        review: &Review,
        count: usize,
        format: LivenessFormat,
    ) -> String {
        let account = self.account(snapshot).unwrap_or_default();
        let selected_row = match &snapshot.focus.registers[..] {
            [_, _] => account.rows.first().map(|rows| rows.start),
            _ => snapshot.focus.cell.as_ref().map(|cell| cell.row),
        };
        let centre = selected_row.or_else(|| self.row_of_finding(snapshot, review)).unwrap_or(0);
        let (stage, function) = self.resolve(&snapshot.selection);
        let stage = &self.document.stages()[stage];
        let rows = stage
            .file
            .functions
            .get(function)
            .map_or(0, |function| function.blocks().count() + function.all_insts().count());
        let first = centre.saturating_sub(count / 2).min(rows.saturating_sub(count));
        let drawing = |function| {
            let mut drawing = Drawing::new(function, first..first + count, &snapshot.options);
            drawing.select(&snapshot.focus, sentences(&account));
            if format == LivenessFormat::Markdown {
                drawing.narrow(COMMENT_COLUMNS, centre);
            }
            drawing
        };
        draw(stage.file.functions.get(function).map(drawing).as_slice(), format)
    }

    /// The answer that the page shows beside the table.
    fn account(&mut self, Snapshot { selection, options, focus }: &Snapshot) -> Option<Account> {
        let query = Query::about(focus)?;
        let question = Question { selection: selection.clone(), options: options.clone(), query };
        match *self.explore(&question)? {
            Answer::Account(account) => Some(account),
            _ => None,
        }
    }

    fn row_of_finding(&mut self, snapshot: &Snapshot, review: &Review) -> Option<usize> {
        let mut marks = review.findings.first()?.marks.iter();
        let line = marks.find(|mark| mark.place.pane == Pane::Output)?.place.range.start.line;
        let question = Question {
            selection: snapshot.selection.clone(),
            options: snapshot.options.clone(),
            query: Query::OutputLines(line..line + 1),
        };
        match *self.explore(&question)? {
            Answer::Chart(chart) => Some(chart.first_row),
            _ => None,
        }
    }
}

/// The headline, and then a line for each step.
fn sentences(Account { headline, steps, .. }: &Account) -> Vec<String> {
    let steps = steps.iter().map(|step| match &step.quote {
        Some(quote) => format!("{} `{} {}`", step.sentence, quote.slot, quote.text),
        None => step.sentence.clone(),
    });
    let lines = std::iter::once(headline.clone()).chain(steps);
    lines.filter(|line| !line.is_empty()).map(|line| abbreviate(&line)).collect()
}
