//! Runs tasks on several threads, and delivers their results in order. A task is a chunk of text,
//! a sheet or a whole workbook.

use std::cell::OnceCell;
use std::num::NonZeroUsize;
use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::Mutex;

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::ring::{Ring, Ticket, lock};
use super::sink::Sink;
use crate::error::Error;

/// One writer can't keep more busy, and each costs buffers.
const MOST_THREADS: usize = 64;

/// A task's place in the order.
pub trait Turn {
    /// Whether all earlier tasks have been delivered.
    #[cfg_attr(not(feature = "xlsx"), expect(dead_code, reason = "only a listing asks"))]
    fn has_come(&self) -> bool;

    /// Waits until they have. It breaks if the run has ended.
    fn wait(&self) -> ControlFlow<()>;

    /// Waits, and lets `write` deliver the start of the task's results.
    fn write(&self, write: &mut dyn FnMut(&mut Sink<'_>) -> Result<(), Error>) -> ControlFlow<()>;
}

/// The threads of a run.
pub struct Runner {
    /// How many there may be, with the calling one.
    pub threads: usize,
    /// The pool is private, because rayon's global one panics where threads can't start.
    helpers: OnceCell<Option<ThreadPool>>,
}

impl Runner {
    /// By default there is a thread for each core. None starts until there is work for it.
    pub fn new(wanted: Option<NonZeroUsize>) -> Self {
        let wanted = wanted.or_else(|| std::thread::available_parallelism().ok());
        let threads = wanted.map_or(1, NonZeroUsize::get).min(MOST_THREADS);
        Self { threads, helpers: OnceCell::new() }
    }

    /// Runs tasks until there are no more, or until one fails to be delivered.
    ///
    /// `take` sets up the next task and returns its size. Each thread does its tasks with a worker of
    /// its own. The calling thread works alone until the sizes add up to `solo_size`, since a small
    /// job is done sooner than threads start.
    pub fn run<T: Default + Send, W: FnMut(&mut T, &dyn Turn)>(
        &self,
        sink: &mut Sink<'_>,
        mut solo_size: usize,
        take: impl FnMut(&mut T, &dyn Turn) -> Option<usize> + Send,
        new_worker: impl Fn() -> W + Sync,
        deliver: impl FnMut(&mut T, &mut Sink<'_>) -> Result<(), Error> + Send,
    ) -> Result<(), Error> {
        let backlog = sink.backlog.clone().inspect(|backlog| backlog.share_among(self.threads));
        let (take, deliver) = (Mutex::new(Some(take)), Mutex::new(deliver));
        let (ring, outlet) = (Ring::new(2 * self.threads + 2), Mutex::new((sink, Ok(()))));
        let step = |worker: &mut W| {
            // One lock covers both steps, so that the tickets are in the order of the tasks.
            let mut taking = lock(&take);
            let (next, (ticket, mut task)) = (taking.as_mut()?, ring.acquire()?);
            let turn = Place { ring: &ring, ticket, outlet: &outlet };
            let size = next(&mut task, &turn);
            taking.take_if(|_| size.is_none());
            drop(taking);
            let size = size?;
            worker(&mut task, &turn);
            ring.finish(ticket, task, |task| turn.write_now(|sink| lock(&deliver)(task, sink)));
            backlog.iter().for_each(|backlog| backlog.work_off());
            Some(size)
        };
        let work = |worker: &mut W| {
            let _guard = ring.stop_on_panic();
            while step(worker).is_some() {}
        };

        let worker = &mut new_worker();
        while solo_size > 0
            && let Some(size) = step(worker)
        {
            solo_size = solo_size.saturating_sub(size);
        }
        let helpers = if solo_size == 0 { self.helpers() } else { None };
        match helpers {
            Some(pool) => pool.in_place_scope(|scope| {
                scope.spawn_broadcast(|_, _| work(&mut new_worker()));
                work(worker);
            }),
            None => work(worker),
        }
        let (sink, result) = &mut *lock(&outlet);
        sink.threads = sink.threads.max(helpers.map_or(1, |_| self.threads));
        std::mem::replace(result, Ok(()))
    }

    fn helpers(&self) -> Option<&ThreadPool> {
        let count = NonZeroUsize::new(self.threads - 1)?;
        let start = || ThreadPoolBuilder::new().num_threads(count.get()).build().ok();
        self.helpers.get_or_init(start).as_ref()
    }
}

struct Place<'a, 'b, 's, T> {
    ring: &'a Ring<T>,
    ticket: Ticket,
    /// The sink, and the first failure to deliver.
    outlet: &'a Mutex<(&'b mut Sink<'s>, Result<(), Error>)>,
}

impl<T> Place<'_, '_, '_, T> {
    fn write_now(&self, write: impl FnOnce(&mut Sink<'_>) -> Result<(), Error>) -> ControlFlow<()> {
        let (sink, result) = &mut *lock(self.outlet);
        if result.is_ok() {
            *result = write(sink);
        }
        if result.is_ok() { Continue(()) } else { Break(()) }
    }
}

impl<T: Default> Turn for Place<'_, '_, '_, T> {
    fn has_come(&self) -> bool {
        self.ring.is_turn_of(self.ticket)
    }

    fn wait(&self) -> ControlFlow<()> {
        if self.ring.wait_for_turn(self.ticket) { Continue(()) } else { Break(()) }
    }

    fn write(&self, write: &mut dyn FnMut(&mut Sink<'_>) -> Result<(), Error>) -> ControlFlow<()> {
        self.wait()?;
        self.write_now(write)
    }
}
