//! The time and the memory that one piece of work takes.

use std::hint::black_box;
use std::time::Duration;

use cpu_time::ProcessTime;
use peak_alloc::PeakAlloc;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

const RUNS: usize = 5;
/// No further run starts after this long.
const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Clone, Copy)]
pub struct Cost {
    /// Processor time, which other programs disturb less than they do the clock.
    pub milliseconds: f64,
    /// The most that was on the heap at once, what `prepare` made included.
    pub megabytes: f64,
}

/// The quickest of a few runs of each. They take turns, because a shared machine's speed drifts.
pub fn quickest<const N: usize>(runs: [impl Fn() -> Cost; N]) -> [Cost; N] {
    let began = ProcessTime::now();
    let mut best = runs.each_ref().map(|run| run());
    for _ in (1..RUNS).take_while(|_| began.elapsed() < PATIENCE) {
        for (best, run) in best.iter_mut().zip(&runs) {
            best.milliseconds = best.milliseconds.min(run().milliseconds);
        }
    }
    best
}

/// Does `work` on a fresh result of `prepare` for every input, and counts the mean: a small input
/// alone would stay in the processor's caches, and a large one would not.
pub fn measure<I, T, R>(
    inputs: &[I],
    prepare: impl Fn(&I) -> T,
    work: impl Fn(&I, &mut T) -> R,
) -> Cost {
    let unrelated = HEAP.current_usage();
    let mut subjects: Vec<T> = inputs.iter().map(prepare).collect();
    let mut bytes = HEAP.current_usage() - unrelated;
    let mut results = Vec::with_capacity(inputs.len());
    let start = ProcessTime::now();
    for (input, subject) in inputs.iter().zip(&mut subjects) {
        let before = HEAP.current_usage();
        HEAP.reset_peak_usage();
        results.push(black_box(work(input, subject)));
        bytes += HEAP.peak_usage() - before;
    }
    let (seconds, count) = (start.elapsed().as_secs_f64(), inputs.len() as f64);
    Cost { milliseconds: seconds * 1e3 / count, megabytes: bytes as f64 / 1e6 / count }
}
