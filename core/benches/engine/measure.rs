//! The time and the memory that one piece of work takes.

use std::hint::black_box;
use std::time::Duration;

use cpu_time::ProcessTime;
use peak_alloc::PeakAlloc;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

const RUNS: usize = 5;
/// Slow work is not repeated once it has taken this long.
const PATIENCE: Duration = Duration::from_secs(1);

#[derive(Clone, Copy)]
pub struct Cost {
    /// Processor time, which other programs disturb less than they do the clock.
    pub milliseconds: f64,
    /// The most that was on the heap at once, what `prepare` made included.
    pub megabytes: f64,
}

/// The quickest of a few runs of `work`, each on a fresh result of `prepare`.
pub fn measure<T, R>(prepare: impl Fn() -> T, work: impl Fn(&mut T) -> R) -> Cost {
    let (mut times, mut bytes) = (Vec::new(), 0);
    while times.len() < RUNS && times.iter().sum::<Duration>() < PATIENCE {
        let unrelated = HEAP.current_usage();
        let mut subject = prepare();
        HEAP.reset_peak_usage();
        let start = ProcessTime::now();
        let _result = black_box(work(&mut subject));
        times.push(start.elapsed());
        bytes = HEAP.peak_usage() - unrelated;
    }
    let quickest = times.into_iter().min().unwrap_or_default();
    Cost { milliseconds: quickest.as_secs_f64() * 1e3, megabytes: bytes as f64 / 1e6 }
}
