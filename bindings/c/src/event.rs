//! Events: the ends of jobs, and the host's own signals.

use crate::{
    call::result_slots,
    error::{Cause, Error, Result, catch, discard, guard},
    pointer::{self, UserData, given},
    value::Value,
};
use kikori::runtime::{self, HostEvent};
use std::{
    ffi::{c_char, c_void},
    sync::{Mutex, PoisonError},
    time::Duration,
};

/// Something that happens once: the end of a job, or a signal of your own.
pub struct Event {
    pub(crate) inner: runtime::Event,
    /// The right to end it, if it is the host's and has not ended.
    trigger: Mutex<Option<HostEvent>>,
}

impl From<runtime::Event> for Event {
    fn from(inner: runtime::Event) -> Self {
        Self { inner, trigger: Mutex::new(None) }
    }
}

fn take_trigger(event: Option<&Event>) -> Result<HostEvent> {
    let trigger = &given(event, "event")?.trigger;
    trigger.lock().unwrap_or_else(PoisonError::into_inner).take().ok_or(Cause::NotOurs)
}

/// Makes an event for you to fire or fail.
#[unsafe(no_mangle)]
pub extern "C" fn kikori_event_new() -> Box<Event> {
    let trigger = HostEvent::new();
    Box::new(Event { inner: trigger.event(), trigger: Mutex::new(Some(trigger)) })
}

/// Lets the jobs that wait for your event run.
#[unsafe(no_mangle)]
pub extern "C" fn kikori_event_fire(event: Option<&Event>) -> Option<Box<Error>> {
    guard(|| take_trigger(event).map(HostEvent::fire))
}

/// Fails the jobs that wait for your event.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kikori_event_fail(
    event: Option<&Event>,
    reason: *const c_char,
) -> Option<Box<Error>> {
    guard(|| {
        // SAFETY: the contract.
        let reason = unsafe { pointer::bytes(reason, "reason") }?.to_string_lossy();
        take_trigger(event).map(|trigger| trigger.fail(reason))
    })
}

/// Whether the event has happened, well or badly, or does within some seconds. 0 never blocks.
#[unsafe(no_mangle)]
pub extern "C" fn kikori_event_poll(event: Option<&Event>, seconds: f64) -> bool {
    let timeout = Duration::try_from_secs_f64(seconds.max(0.0)).unwrap_or(Duration::MAX);
    let happened = catch(|| {
        let event = &given(event, "event")?.inner;
        Ok(event.outcome().is_some() || (seconds > 0.0 && event.wait_timeout(timeout).is_some()))
    });
    // With no event, or after a panic, waiting is what gives the error.
    happened.unwrap_or(true)
}

/// Waits for the event, and returns its error if it failed. `scalars` is null, or has room for just
/// the scalars among the job's results.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kikori_event_wait(
    event: Option<&Event>,
    scalars: *mut Value,
    count: usize,
) -> Option<Box<Error>> {
    guard(|| {
        let results = given(event, "event")?.inner.wait()?;
        if !scalars.is_null() {
            // SAFETY: the contract.
            let slots = unsafe { result_slots(scalars, count, results.len()) }?;
            for (slot, scalar) in slots.iter_mut().zip(results) {
                slot.write(scalar.into());
            }
        }
        Ok(())
    })
}

/// Calls back once the event has happened: at once if it has, and otherwise on the thread that ends
/// it. `error` is null or lent. The callback may submit jobs, but must not wait for any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kikori_event_then(
    event: Option<&Event>,
    callback: Option<unsafe extern "C" fn(error: *const Error, data: *mut c_void)>,
    data: *mut c_void,
) -> Option<Box<Error>> {
    guard(|| {
        let (callback, data) = (given(callback, "callback")?, UserData(data));
        // A clone, since the callback may free the event.
        given(event, "event")?.inner.clone().then(move |outcome| {
            let error = outcome.as_ref().err().map(|error| Error::new(error.clone().into()));
            let error = error.as_deref().map_or(std::ptr::null(), std::ptr::from_ref);
            // SAFETY: the contract.
            unsafe { callback(error, data.get()) }
        });
        Ok(())
    })
}

/// Frees an event. A job goes on. An event of yours that has not happened fails, so nothing hangs.
#[unsafe(no_mangle)]
pub extern "C" fn kikori_event_free(event: Option<Box<Event>>) {
    discard(event);
}
