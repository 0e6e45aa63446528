//! Charts as one SVG picture, with the marks that the page draws.

use lanescope_protocol::explore::{Chart, ChartCell, ChartRegister, Mark};

use super::{Drawing, Legend, Sink, shortened_text};

const ROW: usize = 22;
const MARGIN: usize = 16;
const SLOT_WIDTH: usize = 64;
const NARROWEST_COLUMN: usize = 32;
const LEGEND_WIDTH: usize = 640;

const INK: &str = "#1c2130";
const MUTED: &str = "#565f73";
const RULE: &str = "#dde1ea";
const BLOCK_ROW: &str = "#f6f7fa";
const SELECTION: &str = "#dce4f8";
const VALUE_COLOURS: [&str; 6] = ["#1a58c0", "#9e4e00", "#096b4f", "#7436c2", "#08687a", "#ad2272"];

/// Grows downwards, a row at a time.
struct Canvas<'a> {
    out: Sink<'a>,
    width: usize,
    /// The top of the row being drawn.
    top: usize,
}

pub fn picture(drawings: &[Drawing], out: Sink) {
    // The size comes first in the file, so all is drawn once to measure it.
    let (width, height) = elements(drawings, &mut |_| {});
    out(&format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {width} {height}\" role=\"img\" font-size=\"12\" \
         font-family=\"ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace\">\n\
         <title>Live lanes</title>\n<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n"
    ));
    elements(drawings, out);
    out("</svg>\n");
}

/// Returns the width and the height.
fn elements(drawings: &[Drawing], out: Sink) -> (usize, usize) {
    let (mut canvas, mut legend) = (Canvas { out, width: 0, top: MARGIN / 2 }, Legend::default());
    for drawing in drawings {
        canvas.line(&format!("{}{}", drawing.function, drawing.extent()), INK);
        for (position, sentence) in drawing.answer.iter().enumerate() {
            canvas.line(&sentence.replace('`', ""), if position == 0 { INK } else { MUTED });
        }
        for chart in drawing.charts() {
            legend.note(&chart);
            canvas.chart(&chart, drawing.selected(&chart));
        }
        drawing.peak_pressure().inspect(|peaks| canvas.line(peaks, MUTED));
        canvas.top += ROW / 2;
    }
    canvas.legend(legend);
    (canvas.width + MARGIN, canvas.top + MARGIN / 2)
}

impl Canvas<'_> {
    fn chart(&mut self, chart: &Chart, selected: Option<(usize, usize)>) {
        let texts: Vec<String> = chart.rows.iter().map(shortened_text).collect();
        let text_left = MARGIN + SLOT_WIDTH;
        let mut left =
            text_left + texts.iter().map(|it| width_of(it)).max().unwrap_or(0) + 2 * MARGIN;
        let right = left + chart.registers.iter().flat_map(column_widths).sum::<usize>();
        for (position, _) in chart.rows.iter().enumerate().filter(|(_, row)| row.is_block_label) {
            self.rectangle(MARGIN, self.top + (position + 2) * ROW, right - MARGIN, ROW, BLOCK_ROW);
        }

        let mut centres = Vec::new();
        for register in &chart.registers {
            self.rectangle(left, self.top, 1, (chart.rows.len() + 2) * ROW, RULE);
            self.text(left + 6, self.top, &register.name, VALUE_COLOURS[0]);
            for (column, width) in register.columns.iter().zip(column_widths(register)) {
                let start = left + (width - width_of(&column.name)) / 2;
                self.text(start, self.top + ROW, &column.name, MUTED);
                centres.push(left + width / 2);
                left += width;
            }
        }
        self.top += 2 * ROW;
        if let Some((row, column)) = selected {
            (self.out)(&format!(
                "<rect x=\"{}\" y=\"{}\" width=\"{NARROWEST_COLUMN}\" height=\"{ROW}\" \
                 fill=\"{SELECTION}\" stroke=\"{INK}\" stroke-width=\"2\"/>\n",
                centres[column] - NARROWEST_COLUMN / 2,
                self.top + row * ROW,
            ));
        }

        for (row, text) in chart.rows.iter().zip(&texts) {
            let slot_left = (text_left - MARGIN).saturating_sub(width_of(&row.slot));
            self.text(slot_left, self.top, &row.slot, MUTED);
            let indent = if row.is_block_label { 0 } else { MARGIN };
            self.text(text_left + indent, self.top, text, INK);
            row.cells.iter().for_each(|&cell| self.cell(centres[cell.column], cell));
            self.top += ROW;
        }
        self.top += ROW / 2;
    }

    /// The upper half of the bar is the value live into the row; the lower half, the one live out.
    fn cell(&mut self, x: usize, cell: ChartCell) {
        let colour = |value: u32| VALUE_COLOURS[value as usize % VALUE_COLOURS.len()];
        let before = cell.before.filter(|_| cell.mark != Mark::Merge).map(colour);
        let after = cell.after.map(colour);
        let y = self.top + ROW / 2;
        before.inspect(|colour| self.rectangle(x - 2, self.top, 4, ROW / 2, colour));
        after.inspect(|colour| self.rectangle(x - 2, y, 4, ROW / 2, colour));

        let (before, after) = (before.unwrap_or(MUTED), after.unwrap_or(MUTED));
        let mut shape = |outline: &str, fill: &str, stroke: &str| {
            (self.out)(&format!(
                "<path d=\"M{x} {y}{outline}z\" fill=\"{fill}\" stroke=\"{stroke}\" stroke-width=\"2\"/>\n"
            ));
        };
        const CIRCLE: &str = "m-4 0a4 4 0 0 0 8 0a4 4 0 0 0-8 0";
        match cell.mark {
            Mark::Live => {}
            Mark::Def | Mark::ReadAndDef => shape(CIRCLE, after, after),
            Mark::DeadDef => shape(CIRCLE, "#fff", MUTED),
            Mark::Read | Mark::ReadOnEdge => shape("m-5 0l5-5l5 5l-5 5", "#fff", before),
            Mark::LastRead => shape("m-6-1h12v2h-12", before, before),
            Mark::Merge => shape("m-4-4h8l-4 7", after, after),
            Mark::ReadUndefined => self.text(x - 4, self.top, "?", MUTED),
            Mark::LeftUndefined => self.text(x - 4, self.top, "×", MUTED),
        }
        if let Some(value) = cell.new_value() {
            (self.out)(&format!(
                "<text x=\"{}\" y=\"{}\" fill=\"{MUTED}\" font-size=\"9\">{value}</text>\n",
                x + 7,
                y + 2
            ));
        }
    }

    fn legend(&mut self, legend: Legend) {
        let mut left = MARGIN;
        for mark in legend.marks() {
            if left + width_of(mark.words()) > self.width.max(LEGEND_WIDTH) {
                (left, self.top) = (MARGIN, self.top + ROW + 4);
            }
            self.cell(left + 8, mark.sample());
            self.text(left + 24, self.top, mark.words(), MUTED);
            left += 24 + width_of(mark.words()) + MARGIN;
        }
        self.top += ROW;
    }

    fn line(&mut self, text: &str, colour: &str) {
        self.text(MARGIN, self.top, text, colour);
        self.top += ROW;
    }

    fn text(&mut self, left: usize, top: usize, text: &str, colour: &str) {
        if !text.is_empty() {
            let (baseline, content) = (top + 15, escaped(text));
            (self.out)(&format!(
                "<text x=\"{left}\" y=\"{baseline}\" fill=\"{colour}\">{content}</text>\n"
            ));
            self.width = self.width.max(left + width_of(text));
        }
    }

    fn rectangle(&mut self, x: usize, y: usize, width: usize, height: usize, colour: &str) {
        (self.out)(&format!(
            "<rect x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\" fill=\"{colour}\"/>\n"
        ));
        self.width = self.width.max(x + width);
    }
}

fn column_widths(register: &ChartRegister) -> impl Iterator<Item = usize> {
    let share_of_name = (width_of(&register.name) + 12).div_ceil(register.columns.len().max(1));
    let least = share_of_name.max(NARROWEST_COLUMN);
    register.columns.iter().map(move |column| least.max(width_of(&column.name) + 10))
}

/// A character of the usual monospace fonts is 0.6 of their size.
fn width_of(text: &str) -> usize {
    (text.chars().count() * 29).div_ceil(4)
}

/// XML has no way to write most control characters.
fn escaped(text: &str) -> String {
    let is_unwritable = |it: char| it.is_control() || matches!(it, '\u{fffe}' | '\u{ffff}');
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace(is_unwritable, " ")
}
