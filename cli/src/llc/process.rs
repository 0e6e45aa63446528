//! Runs a program within limits on its time, its memory and its output.

use std::io::{self, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use wait_timeout::ChildExt;

#[derive(Clone, Copy)]
pub struct Limits {
    pub time: Duration,
    /// Only Linux enforces it.
    pub memory_bytes: Option<u64>,
    /// For each of the two streams.
    pub output_bytes: usize,
}

/// Lets another thread end a run.
#[derive(Clone, Default)]
pub struct Stop(Arc<AtomicBool>);

impl Stop {
    pub fn ask(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_asked(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

pub enum End {
    Exited(ExitStatus),
    OutOfTime,
    TooMuchOutput,
    Stopped,
}

pub struct Finished {
    pub end: End,
    pub output: String,
    pub errors: String,
}

/// How long a killed program's pipes get to close.
const GRACE: Duration = Duration::from_secs(1);

/// How often a run looks at its [`Stop`].
const GLANCE: Duration = Duration::from_millis(50);

pub fn run(
    mut command: Command,
    input: &[u8],
    limits: &Limits,
    stop: &Stop,
) -> io::Result<Finished> {
    let deadline = Instant::now() + limits.time;
    let time_left = || deadline.saturating_duration_since(Instant::now());
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = spawn(command, limits)?;

    // Nothing waits for these threads, since a process that escaped might hold their pipes open.
    let (sender, closed) = mpsc::channel();
    let (stdin, input) = (child.stdin.take(), input.to_vec());
    thread::spawn(move || stdin.map(|mut stdin| stdin.write_all(&input)));
    let pipes: [Option<Box<dyn Read + Send>>; 2] = [
        child.stdout.take().map(|pipe| Box::new(pipe) as _),
        child.stderr.take().map(|pipe| Box::new(pipe) as _),
    ];
    for (stream, pipe) in pipes.into_iter().flatten().enumerate() {
        let (sender, most) = (sender.clone(), limits.output_bytes as u64 + 1);
        thread::spawn(move || {
            let mut bytes = Vec::new();
            let _ = pipe.take(most).read_to_end(&mut bytes);
            sender.send((stream, bytes))
        });
    }
    drop(sender);

    let mut streams = [Vec::new(), Vec::new()];
    let end = loop {
        match closed.recv_timeout(time_left().min(GLANCE)) {
            Ok((_, bytes)) if bytes.len() > limits.output_bytes => break End::TooMuchOutput,
            Ok((stream, bytes)) => streams[stream] = bytes,
            Err(_) if stop.is_asked() => break End::Stopped,
            Err(mpsc::RecvTimeoutError::Timeout) if time_left().is_zero() => break End::OutOfTime,
            Err(mpsc::RecvTimeoutError::Timeout) => {}
            Err(mpsc::RecvTimeoutError::Disconnected) => {
                break child.wait_timeout(time_left())?.map_or(End::OutOfTime, End::Exited);
            }
        }
    };
    if !matches!(end, End::Exited(_)) {
        kill(&mut child);
        child.wait()?;
        while let Ok((stream, bytes)) = closed.recv_timeout(GRACE) {
            streams[stream] = bytes;
        }
    }
    let [output, errors] = streams.map(|bytes| {
        String::from_utf8(bytes)
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
    });
    Ok(Finished { end, output, errors })
}

/// The program leads a process group, so that a wrapper script's children end with it.
#[cfg(target_os = "linux")]
fn spawn(mut command: Command, limits: &Limits) -> io::Result<Child> {
    use std::os::unix::process::CommandExt;

    use rustix::process::{Pid, Resource, Rlimit, prlimit};

    let child = command.process_group(0).spawn()?;
    // Ctrl-C does not reach that group. The limit on CPU time ends a hang that we left behind.
    let seconds = Some(2 * limits.time.as_secs() + 1);
    let resources = [
        (Resource::Data, limits.memory_bytes),
        (Resource::Cpu, seconds),
        (Resource::Core, Some(0)),
    ];
    for (resource, most) in resources.into_iter().filter(|it| it.1.is_some()) {
        // This fails if the program has ended, or has a lower limit already.
        let limit = Rlimit { current: most, maximum: most };
        let _ = prlimit(Some(Pid::from_child(&child)), resource, limit);
    }
    Ok(child)
}

#[cfg(not(target_os = "linux"))]
fn spawn(mut command: Command, _: &Limits) -> io::Result<Child> {
    command.spawn()
}

fn kill(child: &mut Child) {
    #[cfg(target_os = "linux")]
    {
        use rustix::process::{Pid, Signal, kill_process_group};
        let _ = kill_process_group(Pid::from_child(child), Signal::KILL);
    }
    let _ = child.kill();
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    fn shell(script: &str, input: &[u8], seconds: u64) -> Finished {
        let mut command = Command::new("sh");
        command.args(["-c", script]);
        let time = Duration::from_secs(seconds);
        let limits = Limits { time, memory_bytes: Some(64 << 20), output_bytes: 1 << 20 };
        run(command, input, &limits, &Stop::default()).unwrap()
    }

    #[test]
    fn input_and_output_may_be_larger_than_a_pipe() {
        let input = "x".repeat(1 << 20);
        let finished = shell("cat; echo done >&2", input.as_bytes(), 60);
        assert!(matches!(finished.end, End::Exited(status) if status.success()));
        assert!(finished.output == input && finished.errors == "done\n");
    }

    #[test]
    fn a_hang_ends_with_its_children_and_keeps_what_it_printed() {
        // A `sleep` that lived on would hold the pipe open, and the output would be lost.
        let finished = shell("echo begun; sleep 100; echo ended", b"", 2);
        assert!(matches!(finished.end, End::OutOfTime));
        assert_eq!(finished.output, "begun\n");
    }

    #[test]
    fn endless_output_is_cut_off() {
        for script in ["yes", "yes >&2"] {
            assert!(matches!(shell(script, b"", 60).end, End::TooMuchOutput), "{script}");
        }
    }

    #[test]
    fn memory_is_limited_before_the_input_arrives() {
        assert_eq!(shell("read line; ulimit -d", b"\n", 60).output, "65536\n");
    }
}
