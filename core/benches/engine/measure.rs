//! The time and the memory that one piece of work takes.

use std::hint::black_box;
use std::time::Duration;

use cpu_time::ProcessTime;
use peak_alloc::PeakAlloc;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

const RUNS: usize = 5;
/// No further run starts after this long.
const PATIENCE: Duration = Duration::from_secs(1);

#[derive(Clone, Copy)]
pub struct Cost {
    /// Processor time, which other programs disturb less than they do the clock.
    pub milliseconds: f64,
    /// The most that was on the heap at once, what `prepare` made included.
    pub megabytes: f64,
}

/// The quickest of a few runs. Each does `work` on `copies` fresh results of `prepare`, and counts
/// the mean: a small input alone would stay in the processor's caches, and a large one would not.
pub fn measure<T, R>(copies: usize, prepare: impl Fn() -> T, work: impl Fn(&mut T) -> R) -> Cost {
    let (began, mut quickest, mut bytes) = (ProcessTime::now(), Duration::MAX, 0);
    for _ in (0..RUNS).take_while(|&run| run == 0 || began.elapsed() < PATIENCE) {
        let unrelated = HEAP.current_usage();
        let mut subjects: Vec<T> = (0..copies).map(|_| prepare()).collect();
        let subject_bytes = (HEAP.current_usage() - unrelated) / copies;
        let mut results = Vec::with_capacity(copies);
        let start = ProcessTime::now();
        for subject in &mut subjects {
            let before = HEAP.current_usage();
            HEAP.reset_peak_usage();
            results.push(black_box(work(subject)));
            bytes = subject_bytes + HEAP.peak_usage() - before;
        }
        quickest = quickest.min(start.elapsed());
    }
    let milliseconds = quickest.as_secs_f64() * 1e3 / copies as f64;
    Cost { milliseconds, megabytes: bytes as f64 / 1e6 }
}
