//! The llcs, and what each tab has them doing.

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use lanescope_protocol::check::CheckOptions;
use lanescope_protocol::llc::{Ask, Job, Letter, Reply, Rival, Status};
use lanescope_protocol::reduce::Progress;

use super::compile::{self, Party};
use crate::llc::Llc;
use crate::llc::process::{Limits, Stop};
use crate::reduce::Reduction;

/// Each may take as much memory as the limit allows.
const MAX_TASKS: usize = 8;

pub struct Runner {
    programs: Vec<Program>,
    tasks: Mutex<Vec<Task>>,
}

struct Program {
    path: PathBuf,
    limits: Limits,
    /// A new build may have new flags.
    opened: Mutex<(Build, Llc)>,
}

/// When the file was written, and its size.
type Build = Option<(SystemTime, u64)>;

struct Task {
    tab: u32,
    serial: u32,
    /// Whether the tab's next task ends this one.
    is_superseded_by_next: bool,
    stop: Stop,
    progress: Option<Progress>,
}

impl Runner {
    pub fn open(
        paths: &[PathBuf],
        limits: Limits,
        tables: Option<&String>,
    ) -> Result<Self, String> {
        let open = |path: &PathBuf| {
            let opened = Mutex::new((build_of(path), Llc::open(path, limits, tables.cloned())?));
            Ok(Program { path: path.clone(), limits, opened })
        };
        let programs = paths.iter().map(open).collect::<Result<_, String>>()?;
        Ok(Self { programs, tasks: Mutex::default() })
    }

    pub fn answer(&self, Letter { tab, serial, ask }: Letter) -> Result<Reply, String> {
        if ask == Ask::Status {
            return Ok(Reply::Status(self.status(tab)));
        }
        let stop = self.begin(tab, serial, !matches!(ask, Ask::Passes { .. }))?;
        let is_own = |task: &Task| (task.tab, task.serial) == (tab, serial);
        let report = |progress: &Progress| {
            for task in lock(&self.tasks).iter_mut().filter(|task| is_own(task)) {
                task.progress = Some(progress.clone());
            }
        };
        let reply = match ask {
            Ask::Passes { llc, triple } => {
                self.llc(llc, &stop).map(|llc| Reply::Passes(compile::passes(&llc, &triple)))
            }
            Ask::Run(job) => self.run(&job, &stop),
            Ask::Reduce(job) => self.reduce(&job, &stop, report),
            Ask::Stop | Ask::Status => Ok(Reply::Stopped),
        };
        lock(&self.tasks).retain(|task| !is_own(task));
        if stop.is_asked() { Ok(Reply::Stopped) } else { reply }
    }

    fn status(&self, tab: u32) -> Status {
        let paths = self.programs.iter().map(|program| &program.path);
        let tasks = lock(&self.tasks);
        Status {
            names: paths.clone().map(|path| path.display().to_string()).collect(),
            build: format!("{:?}", Vec::from_iter(paths.map(build_of))),
            progress: tasks.iter().filter(|it| it.tab == tab).find_map(|it| it.progress.clone()),
        }
    }

    fn begin(&self, tab: u32, serial: u32, supersedes: bool) -> Result<Stop, String> {
        let mut tasks = lock(&self.tasks);
        let is_outdated =
            |task: &Task| task.tab == tab && task.serial < serial && task.is_superseded_by_next;
        tasks.extract_if(.., |task| supersedes && is_outdated(task)).for_each(|it| it.stop.ask());
        if tasks.len() >= MAX_TASKS {
            return Err(format!("llc is running {MAX_TASKS} times already"));
        }
        let stop = Stop::default();
        let is_superseded_by_next = supersedes;
        tasks.push(Task { tab, serial, is_superseded_by_next, stop: stop.clone(), progress: None });
        Ok(stop)
    }

    fn llc(&self, position: usize, stop: &Stop) -> Result<Llc, String> {
        let Program { path, limits, opened } =
            self.programs.get(position).ok_or("the server has no such llc")?;
        let (mut opened, build) = (lock(opened), build_of(path));
        if opened.0 != build {
            *opened = (build, Llc::open(path, *limits, opened.1.tables.clone())?);
        }
        Ok(opened.1.until(stop))
    }

    fn run(&self, job: &Job, stop: &Stop) -> Result<Reply, String> {
        let rival = match job.rival {
            Some(Rival::Llc(position)) => Some(Party::Llc(self.llc(position, stop)?)),
            Some(Rival::Lanescope) => Some(Party::Lanescope),
            None => None,
        };
        Ok(Reply::Ran(compile::run(&self.llc(job.llc, stop)?, rival, job)?.into()))
    }

    fn reduce(&self, job: &Job, stop: &Stop, report: impl Fn(&Progress)) -> Result<Reply, String> {
        let llc = self.llc(job.llc, stop)?;
        let (source, flags) = compile::admitted(&llc, job)?;
        let mut reduction = Reduction::through_llc(llc, source, flags, CheckOptions::default())
            .map_err(|obstacle| obstacle.message())?;
        while !stop.is_asked() && !reduction.reducer.step().is_done {
            report(reduction.reducer.progress());
        }
        Ok(Reply::Reduced(reduction.reducer.progress().clone(), reduction.best()))
    }
}

fn build_of(path: &PathBuf) -> Build {
    let file = which::which(path).ok()?.metadata().ok()?;
    Some((file.modified().ok()?, file.len()))
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
