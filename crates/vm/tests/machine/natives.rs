//! Native procedures that call back into Haskell, which calls them again.
#![allow(unsafe_code)]

use crate::{Loaded, both, int};
use kikori_vm::{Error, ErrorKind, Handle, Value};
use std::{
    alloc::{GlobalAlloc, Layout, System},
    cell::Cell,
    panic::resume_unwind,
};

struct Counting;

thread_local!(static ALLOCATIONS: Cell<u64> = const { Cell::new(0) });

#[global_allocator]
static ALLOCATOR: Counting = Counting;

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

const DEPTH: i64 = 10_000;
const REPORTS: i64 = -1;
const PANICS: i64 = -2;
const RAISES: i64 = -3;

/// `nest f n` is `3 * n + f n`, and reads `n` only after the call.
fn nested() -> [Loaded; 2] {
    let text = "foreign import ccall nest :: (Int -> Int) -> Int -> Int\n\
                descend :: Int -> Int -> Int -> Int\n\
                descend garbage bottom 0 = if bottom >= 0 then 0 else nest failing bottom\n\
                descend garbage bottom n = nest below n where\n\
                \x20 mine = reverse [n .. n + garbage]\n\
                \x20 below k = length mine `seq` descend garbage bottom (k - 1) + last mine\n\
                failing :: Int -> Int\n\
                failing _ = error \"at the bottom\"";
    both(text).map(|loaded| {
        loaded.vm.natives().register("nest", |scope| {
            let (function, number) = (scope.argument(0)?, scope.scalar::<i64>(1)?);
            match number {
                REPORTS => return Err(Error::native("reported")),
                PANICS => resume_unwind(Box::new("panicked")),
                _ => {}
            }
            let inner: i64 = scope.call(function, &[number.into()])?.get().unwrap();
            Ok((3 * scope.scalar::<i64>(1)? + inner).into())
        });
        loaded
    })
}

fn descend(
    loaded: &mut Loaded,
    garbage: i64,
    bottom: i64,
    depth: i64,
) -> Result<Value<'static>, Error> {
    loaded.call("descend", &[int(garbage), int(bottom), int(depth)])
}

fn total(depth: i64) -> Result<Value<'static>, Error> {
    Ok(int(4 * (1..=depth).sum::<i64>()))
}

#[test]
fn one_native_is_entered_ten_thousand_deep_with_collections_between() {
    for mut loaded in nested() {
        assert_eq!(descend(&mut loaded, 50, 0, DEPTH), total(DEPTH));
        let statistics = loaded.vm.statistics();
        assert!(statistics.minor_collections > 5 && statistics.major_collections > 0);
    }
}

#[test]
fn a_failure_at_depth_unwinds_and_leaves_the_machine_usable() {
    let panicked = ErrorKind::Panicked { name: "nest".into(), message: "panicked".into() };
    let failures = [
        (REPORTS, ErrorKind::Native("reported".into()), 3),
        (PANICS, panicked, 3),
        (RAISES, ErrorKind::Raised("at the bottom".into()), 8),
    ];
    for mut loaded in nested() {
        for (bottom, kind, line) in &failures {
            let error = descend(&mut loaded, 5, *bottom, DEPTH).unwrap_err();
            assert_eq!((&error.kind, loaded.line_of(&error)), (kind, Some(*line)));
            assert_eq!(descend(&mut loaded, 5, 0, DEPTH), total(DEPTH));
        }
        let error = descend(&mut loaded, 0, 0, 200_000).unwrap_err();
        assert!(matches!(error.kind, ErrorKind::TooDeep { limit: 100_000, .. }));
    }
}

#[test]
fn calls_allocate_nothing_once_the_stacks_are_warm() {
    for mut loaded in nested() {
        for _ in 0..8 {
            descend(&mut loaded, 0, 0, DEPTH).unwrap();
        }
        for depth in [1, 100, DEPTH] {
            let (before, expected) = (ALLOCATIONS.get(), total(depth));
            assert_eq!(descend(&mut loaded, 0, 0, depth), expected);
            assert_eq!(ALLOCATIONS.get() - before, 0, "at depth {depth}");
        }
    }
}

#[test]
fn natives_take_actions_vectors_and_text() {
    let text = "import qualified Data.Vector.Unboxed as V\n\
                foreign import ccall \"each\" forEach :: V.Vector Float -> (Float -> IO ()) -> IO String\n\
                foreign import ccall orElse :: (() -> Int) -> Int -> Int\n\
                main = do\n\
                \x20 forEach (V.fromList [1.5, 2.5]) print >>= putStrLn\n\
                \x20 print (orElse (\\_ -> error \"caught\") 7)";
    for mut loaded in both(text) {
        loaded.vm.natives().register("each", |scope| {
            for element in scope.slice(scope.argument(0)?)?.iter().collect::<Vec<_>>() {
                scope.call(scope.argument(1)?, &[Value::Scalar(element)])?;
            }
            Ok(Value::String("done".into()))
        });
        assert_eq!(loaded.run().unwrap_err().kind, ErrorKind::UnknownNative("orElse".into()));
        loaded.output.take();
        loaded.vm.natives().register("orElse", |scope| {
            scope.call(scope.argument(0)?, &[Value::UNIT]).or(Ok(scope.argument(1)?.into()))
        });
        assert_eq!(loaded.run().unwrap(), "1.5\n2.5\ndone\n7\n");
    }
}

#[test]
fn mistakes_of_a_native_are_errors() {
    let [mut loaded, _] = both("foreign import ccall f :: Int -> Int\nmain = print (f 1)");
    loaded.vm.natives().register("f", |_| Ok(1.5f64.into()));
    let error = loaded.run().unwrap_err().to_string();
    assert_eq!(error, "expected a value of type Int, found a scalar of type f64");
    loaded.vm.natives().register("f", |scope| scope.read(scope.argument(1)?));
    assert!(matches!(loaded.run().unwrap_err().kind, ErrorKind::Mismatch { .. }));
    loaded.vm.natives().register("f", |scope| scope.read(Handle::from_bits(0)));
    assert_eq!(loaded.run().unwrap_err().kind, ErrorKind::StaleHandle);
}
