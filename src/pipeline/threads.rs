//! The threads that work beside the calling one.

use std::cell::OnceCell;
use std::num::NonZeroUsize;

use rayon::{ThreadPool, ThreadPoolBuilder};

pub struct Threads {
    /// With the calling one.
    pub count: usize,
    /// Private, because rayon's global pool panics where threads can't start. Then it is `None`.
    helpers: OnceCell<Option<ThreadPool>>,
}

impl Threads {
    /// By default, one for each core. None starts until it is asked for.
    pub fn new(wanted: Option<NonZeroUsize>, most: usize) -> Self {
        let wanted = wanted.or_else(|| std::thread::available_parallelism().ok());
        Self { count: wanted.map_or(1, NonZeroUsize::get).min(most), helpers: OnceCell::new() }
    }

    pub fn helpers(&self) -> Option<&ThreadPool> {
        let count = NonZeroUsize::new(self.count - 1)?;
        let start = || ThreadPoolBuilder::new().num_threads(count.get()).build().ok();
        self.helpers.get_or_init(start).as_ref()
    }

    /// How many have run so far.
    pub fn started(&self) -> usize {
        if matches!(self.helpers.get(), Some(Some(_))) { self.count } else { 1 }
    }

    /// Runs `own` on this thread, and `other` on a helper if there is one.
    #[cfg(feature = "xlsx")]
    pub fn beside<R>(&self, other: impl FnOnce() + Send, own: impl FnOnce() -> R) -> R {
        let Some(pool) = self.helpers() else {
            other();
            return own();
        };
        pool.in_place_scope(|scope| {
            scope.spawn(|_| other());
            own()
        })
    }
}
