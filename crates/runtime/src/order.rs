//! Holding work back until the events that it depends on have happened.

use crate::{Device, Error, Event, lock};
use std::sync::atomic::{AtomicUsize, Ordering::AcqRel};
use std::sync::{Arc, Mutex, MutexGuard};

/// Held while a job takes its place after the earlier users of its buffers. Without it, two jobs
/// that share two buffers could each come first in one, and wait for each other.
pub(crate) fn submission() -> MutexGuard<'static, ()> {
    static SUBMISSION: Mutex<()> = Mutex::new(());
    lock(&SUBMISSION)
}

/// What must end before some work starts.
#[derive(Default)]
pub(crate) struct Dependencies {
    /// Those whose failure fails the work.
    needed: Vec<Event>,
    /// Those that only use memory that the work overwrites.
    earlier: Vec<Event>,
}

impl Dependencies {
    pub fn need(&mut self, event: &Event) {
        if !matches!(event.outcome(), Some(Ok(_))) {
            self.needed.push(event.clone());
        }
    }

    pub fn follow(&mut self, event: Event) {
        if event.outcome().is_none() {
            self.earlier.push(event);
        }
    }

    /// Those that have not ended.
    pub fn pending(&self) -> Vec<Event> {
        self.needed
            .iter()
            .chain(&self.earlier)
            .filter(|event| event.outcome().is_none())
            .cloned()
            .collect()
    }

    /// Blocks until all have ended.
    pub fn wait(self) -> Result<(), Error> {
        self.pending().iter().for_each(|event| drop(event.wait()));
        self.verdict()
    }

    /// Once all have ended, runs `work` on one of a device's threads, and tells it of any failure.
    /// Failed work goes through the queue too, so that a long chain of it does not nest.
    pub fn then(self, device: &Device, work: impl FnOnce(Result<(), Error>) + Send + 'static) {
        let pending = self.pending();
        let work = move || work(self.verdict());
        if pending.is_empty() {
            return device.spawn(work);
        }
        let gate =
            Arc::new((AtomicUsize::new(pending.len()), Mutex::new(Some((device.clone(), work)))));
        for event in pending {
            let gate = gate.clone();
            event.then(move |_| {
                if gate.0.fetch_sub(1, AcqRel) == 1
                    && let Some((device, work)) = lock(&gate.1).take()
                {
                    device.spawn(work);
                }
            });
        }
    }

    fn verdict(&self) -> Result<(), Error> {
        let failure = self.needed.iter().find_map(|event| event.outcome()?.as_ref().err());
        failure.map_or(Ok(()), |error| Err(error.passed_on()))
    }
}
