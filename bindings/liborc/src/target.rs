//! What the processor can do, under liborc's names.
//!
//! Callers choose their own hand-written code by these. They have no bearing on ours.

use std::ffi::{CStr, c_char, c_int, c_uint};

/// liborc's `OrcTarget`.
pub struct Target {
    name: &'static CStr,
    flags: &'static [Flag],
}

struct Flag {
    bit: c_int,
    name: &'static CStr,
    holds: fn() -> bool,
}

const fn flag(bit: c_int, name: &'static CStr, holds: fn() -> bool) -> Flag {
    Flag { bit, name, holds }
}

/// The first is the default. GStreamer's resampler uses its SSE code only if that is called `sse`.
#[cfg(target_arch = "x86_64")]
static TARGETS: &[Target] = &[
    Target {
        name: c"sse",
        flags: &[
            flag(0, c"sse2", || true),
            flag(1, c"sse3", || is_x86_feature_detected!("sse3")),
            flag(2, c"ssse3", || is_x86_feature_detected!("ssse3")),
            flag(3, c"sse41", || is_x86_feature_detected!("sse4.1")),
            flag(4, c"sse42", || is_x86_feature_detected!("sse4.2")),
            flag(9, c"64bit", || true),
        ],
    },
    Target {
        name: c"mmx",
        flags: &[flag(0, c"mmx", || true), flag(1, c"mmxext", || true), flag(9, c"64bit", || true)],
    },
];

#[cfg(not(target_arch = "x86_64"))]
static TARGETS: &[Target] = &[Target {
    name: if cfg!(target_arch = "aarch64") { c"neon" } else { c"c" },
    flags: &[flag(1, c"neon", || cfg!(target_arch = "aarch64"))],
}];

fn named(name: &CStr) -> Option<&'static Target> {
    TARGETS.iter().find(|target| target.name == name)
}

/// The target that describes this processor.
#[unsafe(no_mangle)]
pub extern "C" fn orc_target_get_default() -> &'static Target {
    &TARGETS[0]
}

/// The target with this name, or null. A null name gives the default.
///
/// # Safety
/// `name` is null or a C string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orc_target_get_by_name(name: *const c_char) -> Option<&'static Target> {
    // SAFETY: the caller's promise.
    if name.is_null() { TARGETS.first() } else { named(unsafe { CStr::from_ptr(name) }) }
}

/// A target's name.
#[unsafe(no_mangle)]
pub extern "C" fn orc_target_get_name(target: Option<&Target>) -> *const c_char {
    target.map_or(std::ptr::null(), |target| target.name.as_ptr())
}

/// A bit for each of a target's flags that holds on this processor.
#[unsafe(no_mangle)]
pub extern "C" fn orc_target_get_default_flags(target: Option<&Target>) -> c_uint {
    let flags = target.iter().flat_map(|target| target.flags);
    flags.filter(|flag| (flag.holds)()).map(|flag| 1 << flag.bit).sum()
}

/// The name of the flag at this bit; empty if there is none.
#[unsafe(no_mangle)]
pub extern "C" fn orc_target_get_flag_name(target: Option<&Target>, bit: c_int) -> *const c_char {
    let flag = target.iter().flat_map(|target| target.flags).find(|flag| flag.bit == bit);
    flag.map_or(c"", |flag| flag.name).as_ptr()
}

/// The flags of the target `sse`; 0 on other processors.
#[unsafe(no_mangle)]
pub extern "C" fn orc_sse_get_cpu_flags() -> c_uint {
    orc_target_get_default_flags(named(c"sse"))
}
