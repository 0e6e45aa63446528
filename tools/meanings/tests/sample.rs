//! A seeded sample of each machine's meanings agrees with real execution.

use lanescope_meanings::survey::{Options, survey};
use lanescope_meanings::{amdgpu, machine, machines, report};

#[test]
fn a_sample_of_the_meanings_agrees_with_real_execution() {
    let options = Options { seed: 1, instances: 2, inputs: 8, sample: Some(60) };
    for machine in machines::all() {
        let missing = machine.missing_programs();
        if !missing.is_empty() {
            // The test harness would hide what `eprintln!` says.
            let note = format!("skipped {}: it needs {}\n", machine.name, missing.join(", "));
            std::io::Write::write_all(&mut std::io::stderr(), note.as_bytes()).unwrap();
            continue;
        }
        let findings = survey(&machine, "*", &options).unwrap();
        let details = report::details(machine.name, &findings, false);
        assert!(findings.iter().any(|it| it.outcome.has_run()), "nothing ran:\n{details}");
        assert!(!findings.iter().any(|it| it.outcome.has_failed()), "{details}");
    }
}

#[test]
fn random_amdgpu_programs_return_what_the_host_computes() {
    if which::which(machine::LLC).is_err() {
        let note = format!("skipped amdgpu: it needs {}\n", machine::LLC);
        return std::io::Write::write_all(&mut std::io::stderr(), note.as_bytes()).unwrap();
    }
    let report = amdgpu::survey(1, 4).unwrap();
    assert!(
        report.mismatches.is_empty() && report.refusals.is_empty(),
        "{}",
        report.details(false)
    );
    assert!(report.opcodes.contains("SI_ELSE"), "{}", report.details(true));
}
