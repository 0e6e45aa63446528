//! A long run. A child process works through the seeds, and is started again past any seed that
//! ends it: by a hang, by too much memory or by a stack overflow.

use std::collections::HashSet;
use std::io::{BufRead, BufReader};
use std::panic::catch_unwind;
use std::path::Path;
use std::process::{Command, Stdio, exit};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use cap::Cap;
use cpu_time::ProcessTime;
use lanescope_core::LlcFlags;
use lanescope_protocol::State;

use crate::corpus::Corpus;
use crate::{Arguments, Target, tables};

#[global_allocator]
static MEMORY: Cap<std::alloc::System> = Cap::new(std::alloc::System, 1 << 30);

const HANG: Duration = Duration::from_secs(5);
/// The engine keeps every table file, so a child that went on would run out of memory.
const TABLES_FOR_A_CHILD: usize = 1000;
const FINDINGS: &str = "target/fuzz/findings";

/// Where the last panic was, and its message.
static PANIC: Mutex<(String, String)> = Mutex::new((String::new(), String::new()));

/// Returns the number of failures.
pub fn supervise(arguments: &Arguments) -> u64 {
    let (mut seed, mut seconds) = (arguments.seed, 0.0);
    let (mut accepted, mut failures) = (0, 0);
    while seconds < arguments.minutes * 60.0 {
        let mut child = Command::new(std::env::current_exe().unwrap())
            .args(std::env::args_os().skip(1))
            .args(["--child", "--seed", &seed.to_string()])
            .args(["--minutes", &(arguments.minutes - seconds / 60.0).to_string()])
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let (earlier, first_seed) = (seconds, seed);
        for line in BufReader::new(child.stdout.take().unwrap()).lines().map_while(Result::ok) {
            let (outcome, used) = line.split_once(' ').unwrap();
            accepted += u64::from(outcome == "accepted");
            failures += u64::from(outcome == "panicked");
            (seed, seconds) = (seed + 1, earlier + used.parse::<f64>().unwrap());
        }
        if child.wait().unwrap().success() {
            match seed - first_seed == TABLES_FOR_A_CHILD as u64 {
                true => continue,
                false => break,
            }
        }
        let case = arguments.target.case(&Corpus::load(&arguments.folders), seed);
        save(
            arguments.target,
            &format!("seed-{seed}"),
            "a hang, or too much memory or stack",
            &case,
        );
        (seed, failures) = (seed + 1, failures + 1);
    }
    let (cases, minutes) = (seed - arguments.seed, seconds / 60.0);
    println!("{cases} cases in {minutes:.1} CPU minutes: {accepted} accepted, {failures} failed");
    failures
}

/// The child: it prints each seed's outcome, and the CPU time so far.
pub fn work(Arguments { target, minutes, seed, folders, .. }: &Arguments) {
    static CURRENT: AtomicU64 = AtomicU64::new(u64::MAX);
    let corpus = Corpus::load(folders);
    std::panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        *PANIC.lock().unwrap() = (place, panic.to_string());
    }));
    std::thread::spawn(|| exit_on_hang(&CURRENT));
    let (start, mut places) = (ProcessTime::now(), HashSet::new());
    let most = if matches!(target, Target::Tables) { TABLES_FOR_A_CHILD } else { usize::MAX };
    for seed in (*seed..).take(most).take_while(|_| start.elapsed().as_secs_f64() < minutes * 60.0)
    {
        CURRENT.store(seed, Ordering::Relaxed);
        // Making a case runs the engine on a sample, which may be what fails.
        let case = catch_unwind(|| target.case(&corpus, seed));
        let outcome = match case.as_ref().ok().map(|case| attempt(*target, case)) {
            Some(Ok(true)) => "accepted",
            Some(Ok(false)) => "refused",
            _ => {
                let (place, message) = PANIC.lock().unwrap().clone();
                if places.insert(place.clone()) {
                    let case = shrunk(*target, case.unwrap_or_default(), &place, &CURRENT);
                    save(*target, &place.replace(['/', '\\', ':', '.'], "-"), &message, &case);
                }
                "panicked"
            }
        };
        println!("{outcome} {}", start.elapsed().as_secs_f64());
    }
}

/// It goes by CPU time, so that a busy machine is not taken for a hang.
fn exit_on_hang(progress: &AtomicU64) {
    let (mut seen, mut since) = (progress.load(Ordering::Relaxed), ProcessTime::now());
    while since.elapsed() < HANG {
        std::thread::sleep(HANG / 20);
        let now = progress.load(Ordering::Relaxed);
        if now != seen {
            (seen, since) = (now, ProcessTime::now());
        }
    }
    exit(1);
}

/// The error is the place of a panic.
fn attempt(target: Target, case: &State) -> Result<bool, String> {
    catch_unwind(|| target.run(case)).map_err(|_| PANIC.lock().unwrap().0.clone())
}

/// Removes the lines of the input that the panic at `place` does not need.
fn shrunk(target: Target, mut case: State, place: &str, progress: &AtomicU64) -> State {
    for line in (0..case.input.lines().count()).rev() {
        progress.fetch_add(1 << 32, Ordering::Relaxed);
        let kept = case.input.split_inclusive('\n').enumerate().filter(|it| it.0 != line);
        let smaller = State { input: kept.map(|it| it.1).collect(), ..case.clone() };
        if attempt(target, &smaller).is_err_and(|other| other == place) {
            case = smaller;
        }
    }
    case
}

fn save(target: Target, name: &str, message: &str, case: &State) {
    let folder = Path::new(FINDINGS).join(name);
    std::fs::create_dir_all(&folder).unwrap();
    let flags = LlcFlags::words(&case.settings).join(" ");
    let other = match target {
        Target::Tables => tables::file_of(case),
        _ => case.output.clone().unwrap_or_default().into_bytes(),
    };
    std::fs::write(folder.join("other"), other).unwrap();
    for (file, text) in [("failure", message), ("flags", &flags), ("input", &case.input)] {
        std::fs::write(folder.join(file), text).unwrap();
    }
    eprintln!("{}", folder.display());
}
