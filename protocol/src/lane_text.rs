//! The liveness table as plain text and as Markdown.

use crate::lanes::{Cell, LaneTable, Row};

pub const LEGEND: &str =
    "D def, d dead def, U use, K last use, M read and redefined, ? read while undefined, | live";

/// Instructions longer than this are cut short, to keep the lanes beside them in view.
const TEXT_WIDTH: usize = 72;

fn mark(cell: &Cell) -> char {
    match (cell.read, cell.written, cell.after.is_some()) {
        (true, true, _) => 'M',
        (false, true, true) => 'D',
        (false, true, false) => 'd',
        (true, false, _) if cell.before.is_none() => '?',
        (true, false, true) => 'U',
        (true, false, false) => 'K',
        (false, false, _) => '|',
    }
}

/// One mark for each column.
fn marks(table: &LaneTable, row: &Row) -> Vec<char> {
    let mut marks = vec![' '; table.registers.iter().map(|register| register.lanes.len()).sum()];
    for cell in &row.cells {
        marks[cell.column] = mark(cell);
    }
    marks
}

fn shortened(text: &str) -> String {
    match text.char_indices().nth(TEXT_WIDTH) {
        Some(_) => text.chars().take(TEXT_WIDTH - 3).chain("...".chars()).collect(),
        None => text.into(),
    }
}

fn pressure_summary(tables: &[LaneTable]) -> String {
    let sets = tables.first().into_iter().flat_map(|table| &table.pressure_sets);
    let peaks: Vec<String> =
        sets.map(|set| format!("{} {} of {}", set.name, set.peak, set.limit)).collect();
    if peaks.is_empty() {
        String::new()
    } else {
        format!("Peak pressure: {}\n\n", peaks.join(", "))
    }
}

/// Each register has one character a lane, lowest first; a key under the table names them.
pub fn plain(function: &str, tables: &[LaneTable]) -> String {
    let mut out = format!("{function}:\n");
    for table in tables {
        let widths: Vec<usize> = table
            .registers
            .iter()
            .map(|register| register.name.len().max(register.lanes.len()))
            .collect();
        let texts: Vec<String> = table
            .rows
            .iter()
            .map(|row| {
                format!("{}{}", if row.is_block_label { "" } else { "  " }, shortened(&row.text))
            })
            .collect();
        let text_width = texts.iter().map(|text| text.chars().count()).max().unwrap_or(0);
        let mut line = |slot: &str, text: &str, groups: Vec<String>| {
            let groups: String = groups
                .iter()
                .zip(&widths)
                .map(|(group, width)| format!(" {group:width$}"))
                .collect();
            out.extend([format!("{slot:>7} {text:text_width$} {groups}").trim_end(), "\n"]);
        };
        line("", "", table.registers.iter().map(|register| register.name.clone()).collect());
        for (row, text) in table.rows.iter().zip(&texts) {
            let mut marks = marks(table, row).into_iter();
            line(
                &row.slot,
                text,
                table
                    .registers
                    .iter()
                    .map(|register| marks.by_ref().take(register.lanes.len()).collect())
                    .collect(),
            );
        }
        for register in table.registers.iter().filter(|register| register.lanes.len() > 1) {
            out += &format!("        {}: {}\n", register.name, register.lanes.join(", "));
        }
        out.push('\n');
    }
    out + &pressure_summary(tables)
}

pub fn markdown(function: &str, tables: &[LaneTable]) -> String {
    let mut out = format!("**{}**\n\n", code(function));
    for table in tables {
        let heading = |name: &str, lane: &String| {
            code(&if lane.is_empty() { name.into() } else { format!("{name}.{lane}") })
        };
        let headings: Vec<String> = table
            .registers
            .iter()
            .flat_map(|register| register.lanes.iter().map(|lane| heading(&register.name, lane)))
            .collect();
        out += &format!(
            "| Slot | Instruction |{}\n",
            headings.iter().map(|heading| format!(" {heading} |")).collect::<String>()
        );
        out += &format!("|--:|:--|{}\n", ":-:|".repeat(headings.len()));
        for row in &table.rows {
            let cells: String = marks(table, row)
                .into_iter()
                .map(|mark| format!(" {}{mark} |", if mark == '|' { "\\" } else { "" }))
                .collect();
            out += &format!("| {} | {} |{cells}\n", row.slot, code(&shortened(&row.text)));
        }
        out.push('\n');
    }
    out + &pressure_summary(tables)
}

/// A code span that no text can break out of, nor out of the table cell around it.
fn code(text: &str) -> String {
    let longest_run = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let (fence, padding) = ("`".repeat(longest_run + 1), if longest_run > 0 { " " } else { "" });
    format!(
        "{fence}{padding}{}{padding}{fence}",
        text.replace('|', "\\|").replace(char::is_control, " ")
    )
}
