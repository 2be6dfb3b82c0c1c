//! The sixteen functions, called as wrappers and GStreamer call them.

use orc::*;
use std::ffi::CStr;

fn bytecode(text: &str) -> Vec<u8> {
    kikori_orc::bytecode::encode(&crate::parse(text)[0]).unwrap()
}

fn compile(bytecode: &[u8], backup: Option<Entry>) -> (i32, Box<Code>) {
    // SAFETY: each test's bytecode has an end.
    let mut program = unsafe { orc_program_new_from_static_bytecode(bytecode.as_ptr()) };
    orc_program_set_backup_function(&mut program, backup);
    let result = orc_program_compile(&mut program);
    let code = orc_program_take_code(&mut program).unwrap();
    orc_program_free(Some(program));
    (result, code)
}

#[test]
fn runs_rows_with_a_long_parameter_and_sums() {
    let text = ".function f\n.flags 2d\n.dest 8 d\n.source 2 s\n.longparam 8 p\n.accumulator 2 a\n\
                addq d, d, p\naccw a, s";
    let (result, code) = compile(&bytecode(text), None);
    assert_eq!(result, 0);
    let (mut dest, mut source) = ([1_u64, 2, 0, 3, 4], [60000_u16, 1, 7000, 2]);
    let mut executor = Executor::new(&*code);
    (executor.n, executor.params[Executor::ROWS]) = (2, 2);
    (executor.arrays[0], executor.params[0]) = (dest.as_mut_ptr().cast(), 24);
    (executor.arrays[4], executor.params[4]) = (source.as_mut_ptr().wrapping_add(2).cast(), -4);
    (executor.params[24], executor.params[32]) = (-1, 1);
    for _ in 0..2 {
        // SAFETY: both rows lie within the arrays.
        let sum = unsafe {
            (code.entry)(&mut executor);
            orc_executor_get_accumulator(&executor, 12)
        };
        assert_eq!(sum, 67003 % 65536);
    }
    assert_eq!(dest, [0x3_ffff_ffff, 0x4_0000_0000, 0, 0x4_0000_0001, 0x4_0000_0002]);
}

#[test]
fn bad_bytecode_runs_the_backup() {
    unsafe extern "C" fn backup(executor: *mut Executor) {
        // SAFETY: the test passes a whole executor.
        unsafe { (*executor).accumulators[0] = 7 };
    }
    let (result, code) = compile(&[1, 240, 2, 0], Some(backup));
    assert_eq!(result, 0x200);
    let mut executor = Executor::new(&*code);
    // SAFETY: the backup reads no array.
    unsafe { (code.entry)(&mut executor) };
    assert_eq!(executor.accumulators[0], 7);
}

#[test]
fn threads_compile_run_and_free_at_once() {
    let work = |thread: u8| {
        for round in 0..40 {
            let text = format!(".function f\n.dest 1 d\naddb d, d, {}", thread + round);
            let (_, code) = compile(&bytecode(&text), None);
            let (mut bytes, mut executor) = ([1_u8; 100], Executor::new(&*code));
            (executor.n, executor.arrays[0]) = (100, bytes.as_mut_ptr());
            orc_once_mutex_lock();
            // SAFETY: this thread holds the lock, and the array has `n` elements.
            unsafe {
                orc_once_mutex_unlock();
                (code.entry)(&mut executor);
            }
            assert_eq!(bytes, [1 + thread + round; 100]);
        }
    };
    std::thread::scope(|scope| (0..8).for_each(|thread| drop(scope.spawn(move || work(thread)))));
}

#[test]
fn the_default_target_has_the_flags_that_gstreamer_looks_for() {
    let target = Some(orc_target_get_default());
    let flags = orc_target_get_default_flags(target);
    let set = (0..32).filter(|bit| flags >> bit & 1 == 1);
    let names = set.map(|bit| orc_target_get_flag_name(target, bit));
    // SAFETY: the names are static C strings.
    let names: Vec<&CStr> = [orc_target_get_name(target)]
        .into_iter()
        .chain(names)
        .map(|name| unsafe { CStr::from_ptr(name) })
        .collect();
    let wanted =
        if cfg!(target_arch = "x86_64") { &[c"sse", c"sse2", c"sse41"][..] } else { &[c"neon"] };
    assert!(wanted.iter().all(|name| names.contains(name)), "{names:?}");
    // SAFETY: the name is a C string.
    assert!(unsafe { orc_target_get_by_name(c"altivec".as_ptr()) }.is_none());
}
