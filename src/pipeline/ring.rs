//! A fixed set of buffers that go round, and come out in the order that they went in.
//!
//! There is no writer thread. A worker that finishes the oldest buffer drains every finished one,
//! and a worker that finishes out of turn leaves its buffer and takes the next. So no core waits
//! while there is a buffer to fill.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

/// A buffer's place in the order.
#[derive(Clone, Copy)]
pub struct Ticket(u64);

pub struct Ring<T> {
    state: Mutex<Slots<T>>,
    changed: Condvar,
}

struct Slots<T> {
    free: Vec<T>,
    /// One entry for each buffer in use, oldest first: `Some` while it waits to be drained.
    queue: VecDeque<Option<T>>,
    /// The ticket of the queue's first entry.
    oldest: u64,
    /// Waking nobody still costs a system call.
    sleepers: usize,
    is_stopped: bool,
}

/// A panic stops the ring and is passed on by the pool, so a poisoned lock needs no second one.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<T: Default> Ring<T> {
    pub fn new(buffers: usize) -> Self {
        let free = std::iter::repeat_with(T::default).take(buffers).collect();
        let queue = VecDeque::with_capacity(buffers);
        let state = Slots { free, queue, oldest: 0, sleepers: 0, is_stopped: false };
        Self { state: Mutex::new(state), changed: Condvar::new() }
    }

    /// Waits for a free buffer. `None` once the ring has stopped.
    pub fn acquire(&self) -> Option<(Ticket, T)> {
        let mut state = self.wait_until(|state| !state.free.is_empty())?;
        let ticket = Ticket(state.oldest + state.queue.len() as u64);
        state.queue.push_back(None);
        Some((ticket, state.free.pop()?))
    }

    pub fn is_turn_of(&self, ticket: Ticket) -> bool {
        lock(&self.state).oldest == ticket.0
    }

    /// Waits until every earlier buffer is drained. Returns `false` if the ring has stopped.
    pub fn wait_for_turn(&self, ticket: Ticket) -> bool {
        self.wait_until(|state| state.oldest == ticket.0).is_some()
    }

    /// Hands in a finished buffer, and drains whatever is now in turn. `Break` stops the ring.
    pub fn finish(&self, ticket: Ticket, buffer: T, drain: impl Fn(&mut T) -> ControlFlow<()>) {
        let mut state = lock(&self.state);
        let index = (ticket.0 - state.oldest) as usize;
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

    /// Stops the ring if the calling thread panics, so that no other waits for it for ever.
    pub fn stop_on_panic(&self) -> impl Drop {
        struct Guard<'a, T>(&'a Ring<T>);
        impl<T> Drop for Guard<'_, T> {
            fn drop(&mut self) {
                if std::thread::panicking() {
                    lock(&self.0.state).is_stopped = true;
                    self.0.changed.notify_all();
                }
            }
        }
        Guard(self)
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
