//! Sharing work between the calling thread and a pool.
#![allow(unsafe_code)]

use rayon::{ThreadPool, ThreadPoolBuilder};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicPtr, AtomicUsize, Ordering};

/// The nanoseconds of work that repay waking a thread and waiting for it.
const WORK_FOR_A_THREAD: f32 = 60_000.0;

const MOST_THREADS: usize = 256;

/// The fewest elements that a thread takes at once: a whole number of reduction blocks.
pub const LEAST_PIECE: usize = 1024;

/// The number of threads that this process can run at once.
pub fn available_threads() -> usize {
    // A `OnceLock` would hang a child that is forked while another thread is asking.
    static KNOWN: AtomicUsize = AtomicUsize::new(0);
    if KNOWN.load(Ordering::Relaxed) == 0 {
        KNOWN.store(std::thread::available_parallelism().map_or(1, usize::from), Ordering::Relaxed);
    }
    KNOWN.load(Ordering::Relaxed)
}

/// How many of `threads` threads to use on so many nanoseconds of work.
#[inline]
pub fn worthwhile(nanoseconds: f32, threads: usize) -> usize {
    if nanoseconds < 2.0 * WORK_FOR_A_THREAD {
        return 1;
    }
    ((nanoseconds / WORK_FOR_A_THREAD) as usize).min(threads).clamp(1, MOST_THREADS)
}

/// How many elements a thread takes at once: few enough that all finish together, and a power of
/// two, so that each piece is a subtree of a reduction.
pub fn piece(length: usize, threads: usize) -> usize {
    (length / (32 * threads)).next_power_of_two().max(LEAST_PIECE)
}

/// The results of `work` for each number below `count`.
pub fn map<T: Send + Sync>(
    count: usize,
    threads: usize,
    work: impl Fn(usize) -> T + Sync,
) -> Vec<T> {
    let results: Vec<_> = (0..count).map(|_| OnceLock::new()).collect();
    // Each thread starts on a share of its own, which its cache may hold from the last call, and
    // then helps with the others'.
    let share = count.div_ceil(threads);
    let taken: Vec<_> = (0..threads).map(|_| AtomicUsize::new(0)).collect();
    let take_part = |thread: usize| {
        for owner in (thread..threads).chain(0..thread) {
            let next = || owner * share + taken[owner].fetch_add(1, Ordering::Relaxed);
            for number in std::iter::repeat_with(next)
                .take_while(|&next| next < count.min((owner + 1) * share))
            {
                results[number].get_or_init(|| work(number));
            }
        }
    };
    match (threads > 1).then(|| pool(threads - 1)).flatten() {
        Some(pool) => pool.in_place_scope(|scope| {
            let take_part = &take_part;
            (1..threads).for_each(|thread| scope.spawn(move |_| take_part(thread)));
            take_part(0);
        }),
        None => take_part(0),
    }
    results.into_iter().filter_map(OnceLock::into_inner).collect()
}

/// A pool of at least so many threads, unless the system refuses them.
///
/// A forked child has its parent's pool but none of its threads, so it makes its own. Pools are never
/// freed, since another thread may be using one; each that replaces another is twice the size.
fn pool(helpers: usize) -> Option<&'static ThreadPool> {
    static CURRENT: AtomicPtr<(u32, ThreadPool)> = AtomicPtr::new(std::ptr::null_mut());
    let process = std::process::id();
    let current = CURRENT.load(Ordering::Acquire);
    // SAFETY: only leaked boxes are stored.
    let usable =
        unsafe { current.as_ref() }.filter(|(owner, _)| *owner == process).map(|(_, pool)| pool);
    let size = usable.map_or(0, ThreadPool::current_num_threads);
    if size >= helpers {
        return usable;
    }
    let builder = ThreadPoolBuilder::new().num_threads(helpers.max(2 * size));
    let pool = builder.thread_name(|number| format!("kikori-{number}")).build().ok()?;
    let new = Box::into_raw(Box::new((process, pool)));
    if CURRENT.compare_exchange(current, new, Ordering::AcqRel, Ordering::Acquire).is_err() {
        // SAFETY: the box was never shared.
        drop(unsafe { Box::from_raw(new) });
        return self::pool(helpers);
    }
    // SAFETY: the box is leaked from now on.
    Some(unsafe { &(*new).1 })
}
