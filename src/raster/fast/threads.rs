//! Sharing jobs between threads.

use std::sync::{Mutex, PoisonError};

/// Jobs that are each taken once, by whichever thread is free.
pub(super) struct Jobs<I>(Mutex<I>);

impl<I: DoubleEndedIterator> Jobs<I> {
    pub fn new(jobs: I) -> Self {
        Self(Mutex::new(jobs))
    }

    /// Threads work inwards from the two ends, so that from one round to the next a job mostly
    /// stays with the cache that holds its data.
    pub fn take(&self, thread: usize) -> Option<I::Item> {
        let mut jobs = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if takes_from_front(thread) { jobs.next() } else { jobs.next_back() }
    }
}

pub(super) fn takes_from_front(thread: usize) -> bool {
    thread.is_multiple_of(2)
}

/// Runs `work` for each worker and its number: the first on this thread, and the rest in the pool.
/// Without a pool only the first runs.
pub(super) fn on_every_thread<W: Send>(
    pool: Option<&rayon::ThreadPool>,
    workers: &mut [W],
    work: impl Fn(usize, &mut W) + Sync,
) {
    let Some((first, others)) = workers.split_first_mut() else { return };
    let Some(pool) = pool else { return work(0, first) };
    let work = &work;
    if rayon::current_thread_index().is_none() {
        return pool.in_place_scope(|scope| {
            start(scope, others, work);
            work(0, first);
        });
    }
    // A thread of the caller's own rayon pool would wait by taking more of the caller's jobs, and
    // nest them until its stack ran out. So a plain thread waits, and if none can be started the
    // first worker takes every job.
    std::thread::scope(|waiting| {
        let help = || pool.in_place_scope(|scope| start(scope, others, work));
        drop(std::thread::Builder::new().spawn_scoped(waiting, help));
        work(0, first);
    });
}

fn start<'a, W: Send>(
    scope: &rayon::Scope<'a>,
    workers: &'a mut [W],
    work: &'a (impl Fn(usize, &mut W) + Sync),
) {
    for (thread, worker) in (1..).zip(workers) {
        scope.spawn(move |_| work(thread, worker));
    }
}

#[cfg(test)]
mod tests {
    use std::{
        sync::atomic::{AtomicUsize, Ordering::SeqCst},
        time::Duration,
    };

    use rayon::prelude::*;

    use super::on_every_thread;

    #[test]
    fn a_caller_in_a_rayon_loop_is_not_entered_again_while_it_waits() {
        let [callers, helpers] =
            [(); 2].map(|()| rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap());
        let inside = AtomicUsize::new(0);
        callers.install(|| {
            (0..4).into_par_iter().with_max_len(1).for_each(|_| {
                assert_eq!(inside.fetch_add(1, SeqCst), 0);
                let mut numbers = [None; 2];
                on_every_thread(Some(&helpers), &mut numbers, |thread, number| {
                    // The helper ends last, so that the caller has to wait.
                    std::thread::sleep(Duration::from_millis(10 * thread as u64));
                    *number = Some(thread);
                });
                assert_eq!(numbers, [Some(0), Some(1)]);
                inside.fetch_sub(1, SeqCst);
            });
        });
    }
}
