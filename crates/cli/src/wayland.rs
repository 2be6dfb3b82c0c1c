//! Keeping Wayland's complaints off standard error.
//!
//! Mesa's Vulkan layer asks Wayland which GPU has the screen, and wgpu cannot tell it not to. Where
//! there is no desktop session, libwayland then prints an error, though nothing is wrong.
#![allow(unsafe_code)]

use std::{env, path::Path};

/// Names a display that is not there, which fails in silence, unless a real one could be found.
///
/// # Safety
/// No other thread is running.
pub unsafe fn silence() {
    let is_absolute = |name| env::var_os(name).is_some_and(|it| Path::new(&it).is_absolute());
    if !is_absolute("XDG_RUNTIME_DIR") && !is_absolute("WAYLAND_DISPLAY") {
        // SAFETY: the caller's promise.
        unsafe { env::set_var("WAYLAND_DISPLAY", "/dev/null") };
    }
}
