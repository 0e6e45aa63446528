//! Which files to audit, and the flags with which llc runs on each.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::Outcome;
use crate::input::unusable;
use crate::llc::flags::FlagTable;
use crate::llc::source::Source;
use crate::llc::{Trouble, TroubleKind};

/// The flags of one run, or why there can be none.
pub type Job = Result<Vec<String>, Trouble>;

/// In the order given, and by name within a folder.
pub fn files(inputs: &[PathBuf]) -> Outcome<Vec<PathBuf>> {
    let mut files = Vec::new();
    for input in inputs {
        let earlier = files.len();
        for entry in WalkDir::new(input).sort_by_file_name() {
            let path = entry.map_err(|error| {
                let cause = error.io_error().map_or(error.to_string(), ToString::to_string);
                unusable(format!(
                    "cannot read {}: {cause}",
                    error.path().unwrap_or(input).display()
                ))
            })?;
            let path = path.into_path();
            files.extend((is_input(&path) && !path.is_dir()).then_some(path));
        }
        if files.len() == earlier {
            let verb = if input.is_dir() { "has no" } else { "is not a" };
            return Err(unusable(format!(
                "{} {verb} `.ll`, `.bc` or `.mir` file",
                input.display()
            )));
        }
    }
    Ok(files)
}

fn is_input(path: &Path) -> bool {
    path.extension().is_some_and(|extension| ["ll", "bc", "mir"].iter().any(|it| extension == *it))
}

/// One job for each distinct RUN line that calls llc, or just one. `typed` win over their flags.
pub fn of_file(path: &Path, typed: &[String], table: &FlagTable) -> (Source, Vec<Job>) {
    let refused = |message: String| Err(Trouble::new(TroubleKind::Refused, message));
    let source = match Source::read(path) {
        Ok(source) => source,
        Err(error) => {
            let empty = Source::new(path.display().to_string(), Vec::new());
            return (empty, vec![refused(format!("it cannot be read: {error}"))]);
        }
    };
    let mut jobs: Vec<Job> = Vec::new();
    for (line, flags) in source.runs(table) {
        let job = match flags.iter().try_for_each(|flag| table.admit(flag)) {
            _ if line.command.starts_with("not ") => {
                refused("a RUN line expects llc to fail".into())
            }
            Err(reason) => refused(format!("in a RUN line, {reason}")),
            Ok(()) => Ok(source.complete(flags, typed)),
        };
        if !jobs.contains(&job) {
            jobs.push(job);
        }
    }
    if jobs.is_empty() {
        jobs.push(Ok(source.complete(Vec::new(), typed)));
    }
    (source, jobs)
}
