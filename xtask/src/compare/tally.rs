//! The counts of agreements, and what to look at for each difference.

use std::collections::BTreeMap;
use std::sync::Mutex;

/// In the order of the table.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Measure {
    Usable,
    Reprint,
    Intervals,
    Valid,
    Invalid,
    /// By its place in the pipeline, and its name.
    Pass(usize, &'static str),
    LeftAlone,
    Allocation,
    Accepted,
    /// By whose output is checked.
    Proved(&'static str),
    NotWrong(&'static str),
}

impl Measure {
    fn title(self) -> String {
        match self {
            Self::Usable => "files that llc reads and verifies".into(),
            Self::Reprint => "functions reprinted as llc does".into(),
            Self::Intervals => "functions with llc's live intervals".into(),
            Self::Valid => "valid files that `verify` accepts".into(),
            Self::Invalid => "invalid files that `verify` rejects".into(),
            Self::Pass(_, name) => format!("same as llc's {name}"),
            Self::LeftAlone => "left alone where llc changes nothing".into(),
            Self::Allocation => "allocated at about llc's cost".into(),
            Self::Accepted => "outputs that llc accepts".into(),
            Self::Proved(whose) => format!("`proved` or `hazard` on {whose} output"),
            Self::NotWrong(whose) => format!("not `wrong` on {whose} output"),
        }
    }
}

#[derive(Default)]
pub struct Tally(Mutex<BTreeMap<Measure, Row>>);

#[derive(Default)]
struct Row {
    agreements: usize,
    differences: Vec<String>,
}

impl Tally {
    pub fn add(&self, measure: Measure, agrees: bool, difference: impl FnOnce() -> String) {
        let mut rows = self.0.lock().unwrap();
        let row = rows.entry(measure).or_default();
        if agrees { row.agreements += 1 } else { row.differences.push(difference()) }
    }

    pub fn table(&self) -> String {
        let line = |(measure, row): (&Measure, &Row)| {
            let (agreements, all) = (row.agreements, row.agreements + row.differences.len());
            // Rounded down, so that 100% means all.
            let percent = (1000 * agreements / all) as f64 / 10.0;
            format!("{:<48}{percent:>6.1}%  {agreements}/{all}\n", measure.title())
        };
        self.0.lock().unwrap().iter().map(line).collect()
    }

    pub fn differences(&self) -> String {
        let mut text = String::new();
        for (measure, row) in self.0.lock().unwrap().iter_mut() {
            row.differences.sort();
            text.extend(row.differences.iter().map(|it| format!("{}: {it}\n", measure.title())));
        }
        text
    }
}
