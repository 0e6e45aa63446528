//! What the page shows, for a review thread: a Markdown comment, and a picture.

use lanescope_protocol::explore::{Answer, Query, Question};
use lanescope_protocol::page::{Pane, Snapshot};
use lanescope_protocol::review::{Headline, Review};

use super::Current;
use crate::text::print::{Naming, Printed, Style};
use crate::views::drawing::markdown::{code, code_block, sentence};
use crate::views::drawing::{Drawing, LivenessFormat, ROWS_A_CHART, draw};

/// GitHub takes 65,536 characters in a comment, and a reader far fewer.
const DIFF_LINES: usize = 120;
const PICTURE_ROWS: usize = 10 * ROWS_A_CHART;

impl Current {
    pub(super) fn comment(&mut self, snapshot: &Snapshot, note: &str, link: &str) -> String {
        let (stage, function) = self.resolve_output(&snapshot.selection);
        let review = self.review((stage, function));
        let note: Vec<String> =
            note.trim().lines().map(|it| format!("> {}", sentence(it))).collect();
        let table = self.drawn(snapshot, &review, ROWS_A_CHART, LivenessFormat::Markdown);
        let mut paragraphs = vec![
            note.join("\n"),
            review.headline.map(|headline| self.verdict(&headline)).unwrap_or_default(),
            self.diff(stage, function).unwrap_or_default(),
            format!("<details><summary>Live lanes</summary>\n\n{table}\n</details>"),
            format!("[Open in Lanescope](<{link}>)\n"),
        ];
        paragraphs.retain(|paragraph| !paragraph.is_empty());
        paragraphs.join("\n\n")
    }

    pub(super) fn picture(&mut self, snapshot: &Snapshot) -> String {
        let review = self.review(self.resolve_output(&snapshot.selection));
        self.drawn(snapshot, &review, PICTURE_ROWS, LivenessFormat::Svg)
    }

    fn verdict(&self, headline: &Headline) -> String {
        let passes = self.document.stages()[..=headline.stage].iter();
        let passes: Vec<String> = passes.filter_map(|it| it.pass_name()).map(code).collect();
        let variants: Vec<String> = self.settings.variants.iter().map(|it| code(it)).collect();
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
            lines.extend(changes.map(|line| format!("{}{}", line.tag(), line.value())));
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
        let centre = snapshot.row.or_else(|| self.row_of_finding(snapshot, review)).unwrap_or(0);
        let (stage, function) = self.resolve(&snapshot.selection);
        let stage = &self.document.stages()[stage];
        let rows = stage
            .file
            .functions
            .get(function)
            .map_or(0, |function| function.blocks().count() + function.all_insts().count());
        let first = centre.saturating_sub(count / 2).min(rows.saturating_sub(count));
        let drawing = |function| Drawing::new(function, first..first + count, &snapshot.options);
        draw(stage.file.functions.get(function).map(drawing).as_slice(), format)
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
