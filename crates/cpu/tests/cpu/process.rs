//! What a call does to its process, and what the process may do to it.
#![allow(unsafe_code)]

use crate::calls::{gain, long_case};
use crate::harness::{Place, compile, run, targets};
use kikori_cpu::{Compiled, InstructionSet, Options};
use kikori_kernel::testing::{Case, Features};
use kikori_kernel::{Array, Scalar, Slice, SliceMut};
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

// SAFETY: the system's allocator does the work.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn a_direct_call_allocates_nothing() {
    for (seed, options) in (0..40).flat_map(|seed| targets().map(move |options| (seed, options))) {
        let mut case = Case::random(seed, &Features { math: false, ..Features::default() });
        let compiled = compile(&case, options);
        let inputs: Vec<_> = case.inputs.iter().map(Array::as_slice).collect();
        let mut outputs: Vec<_> = case.outputs.iter_mut().map(Array::as_mut_slice).collect();
        let mut results = vec![Scalar::from(false); compiled.routine().result_types().count()];
        let before = ALLOCATIONS.get();
        let _ = compiled.call(case.length, &case.parameters, &inputs, &mut outputs, &mut results);
        assert_eq!(ALLOCATIONS.get(), before, "{options:?}\n{}", case.kernel);
    }
}

#[test]
fn no_page_is_writable_and_executable() {
    let _compiled = Compiled::new(&gain(), &Options::default()).unwrap();
    assert!(!std::fs::read_to_string("/proc/self/maps").unwrap().contains(" rwx"));
}

#[test]
fn a_forked_child_has_threads_of_its_own() {
    let case = long_case(2_000_000, -1.0);
    let compiled = compile(&case, Options::default());
    let sum = || run(&compiled, &case, Place::First, None, 2).results;
    let (expected, mut status) = (sum(), -1);
    // SAFETY: the child runs the kernel, and leaves without returning.
    unsafe {
        match libc::fork() {
            0 => {
                libc::alarm(60);
                libc::_exit((sum() != expected).into())
            }
            child => assert_eq!(libc::waitpid(child, &raw mut status, 0), child),
        }
    }
    assert_eq!(status, 0);
}

/// Makes this thread's requests for executable pages fail, as a hardened service's do.
fn deny_executable_memory() {
    use libc::{BPF_ABS, BPF_JEQ, BPF_JMP, BPF_JSET, BPF_LD, BPF_RET, BPF_W};
    let step = |code: u32, k: u32, jf| libc::sock_filter { code: code as u16, jt: 0, jf, k };
    // The system call's number is at offset 0, and its third argument at 32.
    let mut filter = [
        step(BPF_LD | BPF_W | BPF_ABS, 0, 0),
        step(BPF_JMP | BPF_JEQ, libc::SYS_mprotect as u32, 3),
        step(BPF_LD | BPF_W | BPF_ABS, 32, 0),
        step(BPF_JMP | BPF_JSET, libc::PROT_EXEC as u32, 1),
        step(BPF_RET, libc::SECCOMP_RET_ERRNO | libc::EPERM as u32, 0),
        step(BPF_RET, libc::SECCOMP_RET_ALLOW, 0),
    ];
    let program = libc::sock_fprog { len: filter.len() as u16, filter: filter.as_mut_ptr() };
    // SAFETY: the program outlives the call.
    unsafe {
        assert_eq!(libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
        assert_eq!(
            libc::prctl(libc::PR_SET_SECCOMP, libc::SECCOMP_MODE_FILTER, &raw const program),
            0
        );
    }
}

#[test]
fn without_executable_memory_kernels_still_run() {
    let denied = std::thread::spawn(|| {
        deny_executable_memory();
        for case in (0..20).map(|seed| Case::random(seed, &Features::default())) {
            let compiled = Compiled::new(
                &case.kernel,
                &Options { denormals: case.denormals, ..Options::default() },
            )
            .unwrap();
            assert_eq!(compiled.instruction_set(), InstructionSet::Portable);
            case.check(&run(&compiled, &case, Place::Last, None, 1));
        }
    });
    denied.join().unwrap();
}

/// What the tests below run in a process of its own.
fn crash_in_a_kernel() {
    let compiled = Compiled::new(&gain(), &Options::default()).unwrap();
    // SAFETY: none. The page is not mapped, so the process ends here.
    let unmapped = unsafe { Slice::from_raw_parts(kikori_kernel::Type::F32, 64 as _, 1) };
    let _ = compiled.call(
        1,
        &[0_f32.into(); 2],
        &[unmapped],
        &mut [SliceMut::new(&mut [0_f32])],
        &mut [false.into()],
    );
}

#[test]
#[ignore = "needs gdb"]
fn gdb_and_perf_learn_a_kernels_name() {
    if std::env::var_os("KIKORI_PERF_MAP").is_some() {
        return crash_in_a_kernel();
    }
    let mut gdb = std::process::Command::new("gdb");
    gdb.env("KIKORI_PERF_MAP", "1").args([
        "-batch",
        "-ex",
        "run",
        "-ex",
        "backtrace",
        "-ex",
        "info inferiors",
        "--args",
    ]);
    gdb.arg(std::env::current_exe().unwrap()).args(["--ignored", "gdb_and_perf"]);
    let text = String::from_utf8(gdb.output().unwrap().stdout).unwrap();
    assert!(text.contains(" in kikori_gain ()") && text.contains("gdb_and_perf_learn"), "{text}");

    let process =
        text.rsplit_once("process ").and_then(|(_, rest)| rest.split_whitespace().next()).unwrap();
    let map = format!("/tmp/perf-{process}.map");
    assert!(std::fs::read_to_string(&map).unwrap().ends_with(" kikori_gain\n"));
    std::fs::remove_file(map).unwrap();
}
