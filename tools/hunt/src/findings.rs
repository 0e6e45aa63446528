//! Groups the findings, reduces a few of each group, and runs both sides of those.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use lanescope_meanings::{machines, pair};

use crate::search::{Finding, Tools};
use crate::vocabulary::opcode_of;

/// Prints each group, and writes its files to `folder`.
pub fn report(tools: &Tools, findings: Vec<Finding>, per_pass: usize, folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder)?;
    let mut groups: BTreeMap<_, Vec<Finding>> = BTreeMap::new();
    for finding in findings {
        let key = (
            finding.kind != "wrong",
            finding.ground.name,
            finding.pass.clone(),
            finding.kind.clone(),
        );
        groups.entry(key).or_default().push(finding);
    }
    for ((is_failure, target, pass, kind), mut group) in groups {
        println!("{target}, {pass}: {} {kind}", group.len());
        group.sort_by_key(|finding| finding.file.len());
        let (mut causes, mut reductions) = (BTreeSet::new(), BTreeSet::new());
        group.retain(|finding| causes.insert(cause(finding)));
        for (number, finding) in (1..).zip(&group) {
            let pass = pass.replace(|letter: char| !letter.is_ascii_alphanumeric(), "-");
            let stem = folder.join(format!("{target}-{pass}-{kind}-{number}"));
            std::fs::write(stem.with_extension("mir"), &finding.file)?;
            let outcome = match is_failure || number > per_pass {
                true => cause(finding),
                false => examine(tools, finding, &stem, &mut reductions)?,
            };
            println!("  {}: {outcome}", stem.display());
        }
    }
    Ok(())
}

/// Of a `wrong`, the opcodes that its message names. Of a failure, the message without its numbers.
fn cause(finding: &Finding) -> String {
    if finding.kind != "wrong" {
        return finding.message.replace(char::is_numeric, "");
    }
    // Whichever instruction reads the register is not at fault.
    if finding.message.contains("not among the live-ins") {
        return "a live-in is missing".into();
    }
    let quoted = finding.message.split('`').skip(1).step_by(2);
    let names = quoted.filter(|it| it.starts_with(char::is_alphabetic) && *it != "COPY");
    let names = names.filter(|&name| name != opcode_of(finding.ground.exit));
    Vec::from_iter(BTreeSet::from_iter(names)).join(" ")
}

/// Writes `STEM.before.mir` and `STEM.after.mir`. `earlier` has the opcodes of each reduction.
fn examine(
    tools: &Tools,
    finding: &Finding,
    stem: &Path,
    earlier: &mut BTreeSet<String>,
) -> Result<String> {
    let paths = ["before.mir", "after.mir"].map(|extension| stem.with_extension(extension));
    let mut sides = [String::new(), String::new()];
    let commands = [
        (&["reduce"][..], stem.with_extension("mir")),
        (&["run", "-simplify-mir"], paths[0].clone()),
    ];
    for (side, (command, input)) in commands.iter().enumerate() {
        let output = tools.run(command, input)?;
        if !output.status.success() {
            let errors = String::from_utf8_lossy(&output.stderr);
            return Ok(format!(
                "{}; not reduced: {}",
                cause(finding),
                errors.lines().last().unwrap_or("")
            ));
        }
        sides[side] = String::from_utf8(output.stdout)?;
        std::fs::write(&paths[side], &sides[side])?;
    }
    let body = sides[0].split_once("\nbody:").unwrap_or_default().1;
    let instructions = body.lines().filter(|line| line.starts_with("    ") && !line.contains(": "));
    let opcodes = BTreeSet::from_iter(instructions.map(opcode_of).filter(|&name| name != "COPY"));
    let opcodes = Vec::from_iter(opcodes).join(" ");
    if !earlier.insert(opcodes.clone()) {
        return Ok(format!("{opcodes}; the same as one above"));
    }
    Ok(format!("{opcodes}; {}", confirmation(finding, &sides)))
}

fn confirmation(finding: &Finding, sides: &[String; 2]) -> String {
    let ground = finding.ground;
    let Some(machine) = machines::all().into_iter().find(|it| it.name == ground.name) else {
        return "there is no machine to run it".into();
    };
    let convention =
        pair::Convention { pointer: ground.pointer, stack_pointer: ground.stack_pointer };
    match pair::first_difference(&machine, sides.each_ref().map(String::as_str), &convention) {
        Ok(Some(difference)) => format!("CONFIRMED by running it: {difference}"),
        Ok(None) => "both sides ran alike".into(),
        Err(error) => format!("not run: {error}"),
    }
}
