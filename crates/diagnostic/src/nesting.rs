//! Recursion whose depth the input decides.

/// Runs one level of a recursive walk, on a new piece of stack if the current one is nearly spent.
#[inline]
pub fn deeper<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 << 10, 4 << 20, level)
}
