//! What `audit` prints.

use std::collections::BTreeMap;

use serde_json::json;

use super::{Entry, Event};
use crate::check::details;

/// The table's columns, by [`Entry::label`].
const COLUMNS: [&str; 7] = ["proved", "hazard", "unknown", "wrong", "crash", "verifier", "timeout"];

pub fn json_lines(entries: &[Entry]) -> String {
    let line = |entry: &Entry| {
        let mut object = match &entry.event {
            Event::Checked(comparison) => json!(comparison),
            Event::Unchanged => {
                json!({ "verdict": "proved", "message": "The pass changed nothing." })
            }
            Event::Trouble(trouble) => {
                json!({ "verdict": "unknown", "failure": entry.label(), "message": trouble.message })
            }
        };
        object["file"] = json!(entry.file);
        object["function"] = json!(entry.function);
        object["pass"] = json!(entry.pass);
        object["flags"] = json!(entry.flags);
        object["changed"] = json!(matches!(entry.event, Event::Checked(_)));
        object["link"] = json!(entry.link);
        format!("{object}\n")
    };
    entries.iter().filter(|entry| !entry.is_known).map(line).collect()
}

pub fn text(entries: &[Entry], files: usize, llc: &str, annotates: bool) -> String {
    let (known, new): (Vec<&Entry>, Vec<&Entry>) = entries.iter().partition(|entry| entry.is_known);
    let findings = Vec::from_iter(new.iter().filter(|entry| entry.is_finding));
    let mut text = String::new();
    for entry in new.iter().filter(|entry| !entry.is_finding) {
        if let Event::Trouble(trouble) = &entry.event {
            text += &format!("{}: skipped: {}\n", entry.file, trouble.message);
        }
    }
    text += if text.is_empty() { "" } else { "\n" };
    text += &table(&new);
    for entry in &findings {
        let body = explanation(entry, llc);
        let place = entry.line.map_or(entry.file.clone(), |line| format!("{}:{line}", entry.file));
        text += &format!("{place}: {}\n{body}\n", headline(entry));
        if annotates {
            text += &annotation(entry, &body);
        }
    }
    let checked = new.iter().filter(|entry| matches!(entry.event, Event::Checked(_))).count();
    let known_findings = known.iter().filter(|entry| entry.is_finding).count();
    let counts = [
        Some(counted(files, "file")),
        Some(counted(checked, "step") + " checked"),
        (known.len() > known_findings)
            .then(|| counted(known.len() - known_findings, "step") + " the same in both llcs"),
        (known_findings > 0).then(|| counted(known_findings, "known finding")),
        Some(counted(findings.len(), if known.is_empty() { "finding" } else { "new finding" })),
    ];
    text + &Vec::from_iter(counts.into_iter().flatten()).join(", ") + ".\n"
}

/// Passes that changed nothing are left out, and so are empty columns.
fn table(entries: &[&Entry]) -> String {
    let mut rows: BTreeMap<&str, [usize; COLUMNS.len()]> = BTreeMap::new();
    for entry in entries.iter().filter(|entry| !matches!(entry.event, Event::Unchanged)) {
        if let Some(column) = COLUMNS.iter().position(|&name| name == entry.label()) {
            let pass = if entry.pass.is_empty() { "(not known)" } else { &entry.pass };
            rows.entry(pass).or_default()[column] += 1;
        }
    }
    let Some(width) = rows.keys().map(|pass| pass.chars().count().max(4)).max() else {
        return String::new();
    };
    let used =
        Vec::from_iter((0..COLUMNS.len()).filter(|&at| rows.values().any(|row| row[at] > 0)));
    let line = |pass: &str, cell: &dyn Fn(usize) -> String| {
        let cells: String = used.iter().map(|&at| format!("  {:>8}", cell(at))).collect();
        format!("{pass:width$}{cells}\n")
    };
    let lines = rows.iter().map(|(pass, row)| line(pass, &|at| row[at].to_string()));
    line("Pass", &|at| COLUMNS[at].into()) + &String::from_iter(lines) + "\n"
}

fn headline(entry: &Entry) -> String {
    let part = |word: &str, name: &str| match name {
        "" => String::new(),
        _ => format!(" {word} {name}"),
    };
    entry.label() + &part("after", &entry.pass) + &part("in", &entry.function)
}

fn explanation(entry: &Entry, llc: &str) -> String {
    let reason = match &entry.event {
        Event::Checked(comparison) => format!("  {}\n{}", comparison.message, details(comparison)),
        Event::Trouble(trouble) => format!("  {}\n", trouble.message),
        Event::Unchanged => String::new(),
    };
    let flags = entry.flags.iter().map(String::as_str);
    let words = [llc].into_iter().chain(flags).chain(["-o", "-", &entry.file]);
    let link = entry.link.as_ref().map(|link| format!("  {link}\n")).unwrap_or_default();
    format!("{reason}  {}\n{link}", crate::llc::flags::quoted(words))
}

/// A workflow command of GitHub Actions.
fn annotation(entry: &Entry, body: &str) -> String {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let line = entry.line.map(|line| format!(",line={line}")).unwrap_or_default();
    let (file, title) = (property(&entry.file), property(&headline(entry)));
    format!("::error file={file}{line},title={title}::{}\n", data(body.trim()))
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
