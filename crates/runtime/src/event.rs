//! Events: the ends of jobs, and the host's own signals.

use crate::{Error, Handle, lock};
use kikori_kernel::Scalar;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::sync::{Arc, Condvar, Mutex, OnceLock, PoisonError};
use std::task::{Context, Poll, Waker};
use std::time::{Duration, Instant};

/// How a job ended: with its scalar results, or with the reason why it failed.
pub type Outcome = Result<Vec<Scalar>, Error>;

/// A short job ends sooner than a thread can sleep and wake.
const SPIN: Duration = Duration::from_micros(20);

/// Something that happens once: the end of a job, or the firing of a [`HostEvent`].
///
/// Clones stand for the same occurrence. An event is also a [`Future`], on any executor.
#[derive(Clone)]
pub struct Event(Arc<Shared>);

#[derive(Default)]
struct Shared {
    /// Set under the lock of `waiting`, so that no waiter is added after the others have been told.
    outcome: OnceLock<Outcome>,
    waiting: Mutex<Waiting>,
    ended: Condvar,
    marker: OnceLock<Handle>,
}

#[derive(Default)]
struct Waiting {
    callbacks: Vec<Callback>,
    tasks: Vec<Waker>,
    threads: bool,
    /// The work that ends the event, from when it is queued until some thread starts it.
    work: Option<Box<dyn FnOnce() + Send>>,
}

type Callback = Box<dyn FnOnce(&Outcome) + Send>;

impl Event {
    /// The outcome, if the event has happened. This never blocks.
    pub fn outcome(&self) -> Option<&Outcome> {
        self.0.outcome.get()
    }

    /// Blocks until the event has happened. A CPU job that had nothing to wait for, and has not
    /// started yet, runs on this thread.
    pub fn wait(&self) -> Outcome {
        self.work();
        loop {
            if let Some(outcome) = self.wait_timeout(Duration::MAX) {
                return outcome;
            }
        }
    }

    /// Blocks until the event has happened, or gives `None` after `timeout`.
    pub fn wait_timeout(&self, timeout: Duration) -> Option<Outcome> {
        let start = Instant::now();
        while self.outcome().is_none() && start.elapsed() < SPIN.min(timeout) {
            std::thread::yield_now();
        }
        if self.outcome().is_none() {
            let mut waiting = lock(&self.0.waiting);
            waiting.threads = true;
            let left = timeout.saturating_sub(start.elapsed());
            let woken =
                self.0.ended.wait_timeout_while(waiting, left, |_| self.outcome().is_none());
            drop(woken.unwrap_or_else(PoisonError::into_inner));
        }
        self.outcome().cloned()
    }

    /// Calls `callback` once the event has happened: at once if it has, and otherwise on the thread
    /// that ends it. The callback may submit jobs, but must not wait for any.
    pub fn then(&self, callback: impl FnOnce(&Outcome) + Send + 'static) {
        let mut waiting = lock(&self.0.waiting);
        match self.outcome() {
            None => waiting.callbacks.push(Box::new(callback)),
            Some(outcome) => {
                drop(waiting);
                callback(outcome);
            }
        }
    }

    /// What stands for this event in a driver's own queue; see [`HostEvent::mark`].
    pub fn marker(&self) -> Option<&Handle> {
        self.0.marker.get()
    }

    /// Leaves the work that ends the event to the first thread that calls [`Event::work`].
    pub(crate) fn offer(&self, work: Box<dyn FnOnce() + Send>) {
        lock(&self.0.waiting).work = Some(work);
    }

    pub(crate) fn work(&self) {
        let work = lock(&self.0.waiting).work.take();
        work.into_iter().for_each(|work| work());
    }

    pub(crate) fn is(&self, other: &Event) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Future for Event {
    type Output = Outcome;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Outcome> {
        let mut waiting = lock(&self.0.waiting);
        if let Some(outcome) = self.outcome() {
            return Poll::Ready(outcome.clone());
        }
        if !waiting.tasks.iter().any(|task| task.will_wake(context.waker())) {
            waiting.tasks.push(context.waker().clone());
        }
        Poll::Pending
    }
}

impl std::fmt::Debug for Event {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Event").field(&self.outcome()).finish()
    }
}

/// The right to end an [`Event`]. Dropping it fails the event, so that nothing waits for ever.
#[derive(Debug)]
pub struct HostEvent(Event);

impl HostEvent {
    /// An event that has not happened.
    pub fn new() -> Self {
        Self(Event(Arc::default()))
    }

    /// The side that is waited for.
    pub fn event(&self) -> Event {
        self.0.clone()
    }

    /// Lets the jobs that wait for the event run.
    pub fn fire(self) {
        self.end(Ok(Vec::new()));
    }

    /// Fails the jobs that wait for the event.
    pub fn fail(self, reason: impl Into<String>) {
        self.end(Err(Error::Host(reason.into())));
    }

    /// For drivers: says, once, which of their own commands the event stands for.
    pub fn mark(&self, marker: Handle) {
        self.0.0.marker.get_or_init(|| marker);
    }

    /// Ends the event with any outcome.
    pub fn finish(self, outcome: Outcome) {
        self.end(outcome);
    }

    fn end(&self, outcome: Outcome) {
        let shared = &*self.0.0;
        let mut waiting = lock(&shared.waiting);
        let outcome = shared.outcome.get_or_init(|| outcome);
        let Waiting { callbacks, tasks, threads, .. } = std::mem::take(&mut *waiting);
        drop(waiting);
        if threads {
            shared.ended.notify_all();
        }
        tasks.into_iter().for_each(Waker::wake);
        for callback in callbacks {
            // The panic hook has reported a callback's panic; the later ones release jobs, and must run.
            let _ = catch_unwind(AssertUnwindSafe(|| callback(outcome)));
        }
    }
}

impl Default for HostEvent {
    fn default() -> Self {
        Self::new()
    }
}

impl Drop for HostEvent {
    fn drop(&mut self) {
        if self.0.outcome().is_none() {
            self.end(Err(Error::Dropped));
        }
    }
}
