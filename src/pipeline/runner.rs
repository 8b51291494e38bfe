//! Runs tasks on several threads, and delivers their results in order. A task is a chunk of text,
//! a sheet or a whole workbook.
//!
//! A fixed set of buffers goes round a ring. There is no writer thread: a worker that finishes the
//! oldest task delivers every finished one, and a worker that finishes out of turn leaves its
//! buffer and takes the next. So no core waits while there is a buffer to fill.

use std::cell::OnceCell;
use std::collections::VecDeque;
use std::num::NonZeroUsize;
use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::sink::Sink;
use crate::error::Error;
use crate::sync::lock;

/// One writer can't keep more busy, and each costs buffers.
const MOST_THREADS: usize = 64;

/// A task's place in the order.
pub trait Turn: Sync {
    /// Whether all earlier tasks have been delivered.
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
    /// `take` sets up the next task and returns its size. Each thread does its tasks with a worker
    /// of its own. The calling thread works alone until the sizes add up to `solo_size`, since a
    /// small job is done sooner than threads start.
    pub fn run<T: Default + Send, W: FnMut(&mut T, &dyn Turn)>(
        &self,
        sink: &mut Sink<'_>,
        mut solo_size: usize,
        take: impl FnMut(&mut T, &dyn Turn) -> Option<usize> + Send,
        new_worker: impl Fn() -> W + Sync,
        deliver: impl FnMut(&mut T, &mut Sink<'_>) -> Result<(), Error> + Send,
    ) -> Result<(), Error> {
        let backlog = sink.backlog.clone().inspect(|backlog| backlog.share_among(self.threads));
        let take = Mutex::new(Some(take));
        let deliver = Mutex::new(deliver);
        let ring = Ring::new(2 * self.threads + 2);
        let outlet = Mutex::new((sink, Ok(())));
        let step = |worker: &mut W| {
            // One lock covers both steps, so that the tickets are in the order of the tasks.
            let mut taking = lock(&take);
            let next = taking.as_mut()?;
            let (ticket, mut task) = ring.acquire()?;
            let turn = InLine { ring: &ring, ticket, outlet: &outlet };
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
            let _guard = StopOnPanic(&ring);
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
        sink.totals.threads = sink.totals.threads.max(helpers.map_or(1, |_| self.threads));
        std::mem::replace(result, Ok(()))
    }

    fn helpers(&self) -> Option<&ThreadPool> {
        let count = NonZeroUsize::new(self.threads - 1)?;
        let start = || ThreadPoolBuilder::new().num_threads(count.get()).build().ok();
        self.helpers.get_or_init(start).as_ref()
    }
}

struct InLine<'a, 'b, 's, T> {
    ring: &'a Ring<T>,
    ticket: Ticket,
    /// The sink, and the first failure to deliver.
    outlet: &'a Mutex<(&'b mut Sink<'s>, Result<(), Error>)>,
}

impl<T> InLine<'_, '_, '_, T> {
    fn write_now(&self, write: impl FnOnce(&mut Sink<'_>) -> Result<(), Error>) -> ControlFlow<()> {
        let (sink, result) = &mut *lock(self.outlet);
        if result.is_ok() {
            *result = write(sink);
        }
        if result.is_ok() { Continue(()) } else { Break(()) }
    }
}

impl<T: Default + Send> Turn for InLine<'_, '_, '_, T> {
    fn has_come(&self) -> bool {
        lock(&self.ring.state).oldest == self.ticket
    }

    fn wait(&self) -> ControlFlow<()> {
        let state = self.ring.wait_until(|state| state.oldest == self.ticket);
        if state.is_some() { Continue(()) } else { Break(()) }
    }

    fn write(&self, write: &mut dyn FnMut(&mut Sink<'_>) -> Result<(), Error>) -> ControlFlow<()> {
        self.wait()?;
        self.write_now(write)
    }
}

/// A buffer's place in the order.
type Ticket = usize;

struct Ring<T> {
    state: Mutex<Slots<T>>,
    changed: Condvar,
}

struct Slots<T> {
    free: Vec<T>,
    /// One entry for each buffer in use, oldest first: `Some` while it waits to be drained.
    queue: VecDeque<Option<T>>,
    /// The ticket of the queue's first entry.
    oldest: Ticket,
    /// Waking nobody still costs a system call.
    sleepers: usize,
    is_stopped: bool,
}

impl<T: Default> Ring<T> {
    fn new(buffers: usize) -> Self {
        let free = std::iter::repeat_with(T::default).take(buffers).collect();
        let queue = VecDeque::with_capacity(buffers);
        let state = Slots { free, queue, oldest: 0, sleepers: 0, is_stopped: false };
        Self { state: Mutex::new(state), changed: Condvar::new() }
    }

    /// Waits for a free buffer. `None` once the ring has stopped.
    fn acquire(&self) -> Option<(Ticket, T)> {
        let mut state = self.wait_until(|state| !state.free.is_empty())?;
        let ticket = state.oldest + state.queue.len();
        state.queue.push_back(None);
        Some((ticket, state.free.pop()?))
    }

    /// Hands in a finished buffer, and drains whatever is now in turn. `Break` stops the ring.
    fn finish(&self, ticket: Ticket, buffer: T, drain: impl Fn(&mut T) -> ControlFlow<()>) {
        let mut state = lock(&self.state);
        let index = ticket - state.oldest;
        state.queue[index] = Some(buffer);
        // The entry stays, empty, while its buffer is drained. That keeps the other workers out.
        while !state.is_stopped
            && let Some(mut buffer) = state.queue.front_mut().and_then(Option::take)
        {
            drop(state);
            let flow = drain(&mut buffer);
            state = lock(&self.state);
            state.is_stopped |= flow.is_break();
            state.queue.pop_front();
            state.oldest += 1;
            state.free.push(buffer);
            if state.sleepers > 0 {
                self.changed.notify_all();
            }
        }
    }

    fn wait_until(&self, is_ready: impl Fn(&Slots<T>) -> bool) -> Option<MutexGuard<'_, Slots<T>>> {
        let mut state = lock(&self.state);
        while !state.is_stopped && !is_ready(&state) {
            state.sleepers += 1;
            state = self.changed.wait(state).unwrap_or_else(PoisonError::into_inner);
            state.sleepers -= 1;
        }
        (!state.is_stopped).then_some(state)
    }
}

/// Stops the ring if its thread panics, so that no other waits for it for ever.
struct StopOnPanic<'a, T>(&'a Ring<T>);

impl<T> Drop for StopOnPanic<'_, T> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            lock(&self.0.state).is_stopped = true;
            self.0.changed.notify_all();
        }
    }
}
