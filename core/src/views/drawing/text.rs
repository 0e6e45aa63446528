//! Charts as plain text and as Markdown, with a character for each mark.

use lanescope_protocol::explore::{Chart, ChartRow, Mark};

use super::markdown::{code, code_in_cell, sentence};
use super::{Drawing, Legend, Sink, shortened_text};

fn character(mark: Mark) -> char {
    match mark {
        Mark::Def => 'D',
        Mark::DeadDef => 'd',
        Mark::ReadAndDef => 'M',
        Mark::Read => 'U',
        Mark::LastRead => 'K',
        Mark::ReadOnEdge => 'E',
        Mark::ReadUndefined => '?',
        Mark::LeftUndefined => 'x',
        Mark::Merge => 'P',
        Mark::Live => '|',
    }
}

/// One character for each column.
fn characters(chart: &Chart, row: &ChartRow) -> Vec<char> {
    let mut characters = vec![' '; chart.registers.iter().map(|it| it.columns.len()).sum()];
    for cell in &row.cells {
        characters[cell.column] = character(cell.mark);
    }
    characters
}

fn legend_text(legend: Legend, quote: &str) -> String {
    let entry = |mark: Mark| format!("{quote}{}{quote} {}", character(mark), mark.words());
    legend.marks().map(entry).collect::<Vec<_>>().join("; ") + "\n"
}

/// Each register has one character a lane, lowest first; a key under the table names them.
pub fn plain(drawings: &[Drawing], out: Sink) {
    let mut legend = Legend::default();
    for drawing in drawings {
        out(&format!("{}{}:\n", drawing.function, drawing.extent()));
        for chart in drawing.charts() {
            legend.note(&chart);
            out(&plain_chart(&chart));
        }
        out(&drawing.peak_pressure().map_or(String::new(), |peaks| peaks + "\n\n"));
    }
    out(&legend_text(legend, ""));
}

fn plain_chart(chart: &Chart) -> String {
    let texts: Vec<String> = chart.rows.iter().map(indented_text).collect();
    let text_width = texts.iter().map(|text| text.chars().count()).max().unwrap_or(0);
    let mut out = String::new();
    let mut line = |slot: &str, text: &str, groups: &mut dyn Iterator<Item = String>| {
        let mut line = format!("{slot:>7} {text:text_width$} ");
        for (group, register) in groups.zip(&chart.registers) {
            line += &format!(" {group:0$}", register.name.len().max(register.columns.len()));
        }
        out.extend([line.trim_end(), "\n"]);
    };
    line("", "", &mut chart.registers.iter().map(|register| register.name.clone()));
    for (row, text) in chart.rows.iter().zip(&texts) {
        let mut marks = characters(chart, row).into_iter();
        let widths = chart.registers.iter().map(|register| register.columns.len());
        line(&row.slot, text, &mut widths.map(|width| marks.by_ref().take(width).collect()));
    }
    for register in chart.registers.iter().filter(|register| register.columns.len() > 1) {
        let lanes: Vec<&str> = register.columns.iter().map(|column| &*column.name).collect();
        out += &format!("        {}: {}\n", register.name, lanes.join(", "));
    }
    out + "\n"
}

fn indented_text(row: &ChartRow) -> String {
    format!("{}{}", if row.is_block_label { "" } else { "  " }, shortened_text(row))
}

pub fn markdown(drawings: &[Drawing], out: Sink) {
    let mut legend = Legend::default();
    for drawing in drawings {
        out(&format!("**{}**{}\n\n", code(drawing.function), drawing.extent()));
        if let [headline, reasons @ ..] = &drawing.answer[..] {
            out(&format!("**{}**\n\n", sentence(headline)));
            reasons.iter().for_each(|reason| out(&format!("- {}\n", sentence(reason))));
            out("\n");
        }
        let mut left_out = 0;
        for mut chart in drawing.charts() {
            left_out += drawing.fit(&mut chart);
            legend.note(&chart);
            out(&markdown_chart(&chart, drawing.selected(&chart)));
        }
        if left_out > 0 {
            out(&format!("Registers left out: {left_out}\n\n"));
        }
        out(&drawing.peak_pressure().map_or(String::new(), |peaks| peaks + "\n\n"));
    }
    out(&legend_text(legend, "`"));
}

/// The selected cell is in brackets.
fn markdown_chart(chart: &Chart, selected: Option<(usize, usize)>) -> String {
    let (mut out, mut rule) = ("| Slot | Instruction |".to_owned(), "|--:|:--|".to_owned());
    for register in &chart.registers {
        for column in &register.columns {
            out += &format!(" {} |", code_in_cell(&register.name_of(column)));
            rule += ":-:|";
        }
    }
    out += &format!("\n{rule}\n");
    for (position, row) in chart.rows.iter().enumerate() {
        out += &format!("| {} | {} |", row.slot, code_in_cell(&shortened_text(row)));
        for (column, mark) in characters(chart, row).into_iter().enumerate() {
            let escape = if mark == '|' { "\\" } else { "" };
            out += &match selected == Some((position, column)) {
                true => format!(" **\\[{escape}{mark}\\]** |"),
                false => format!(" {escape}{mark} |"),
            };
        }
        out.push('\n');
    }
    out + "\n"
}
