//! Errors name the user's place, limits hold, and the machine goes on afterwards.

use crate::{Loaded, both, both_with, int};
use kikori_types::Origin;
use kikori_vm::{ErrorKind, Options, Value};

/// Each failing expression stands on line 5, in a function that line 7 calls.
#[test]
fn errors_name_the_line() {
    let cases = [
        ("error \"no luck\"", "no luck"),
        ("head xs", "empty list"),
        ("1 + last xs", "empty list"),
        ("maximum xs", "empty"),
        ("xs !! 3", "index too large"),
        ("fromJust (listToMaybe xs)", "Nothing"),
        ("7 `div` length xs", "divide by zero"),
        ("case xs of [x] -> x", "pattern"),
        ("V.fromList xs V.! 2", "index out of bounds (2,0)"),
        ("read (show xs)", "no parse"),
        ("sum (map (abs . head) [xs])", "empty list"),
        ("undefined", "undefined"),
        ("let y = y + length xs in y", "<<loop>>"),
    ];
    for (expression, message) in cases {
        let text = format!(
            "import Data.Maybe\nimport qualified Data.Vector.Unboxed as V\nf :: [Int] -> Int\n\
             f xs =\n  {expression}\n{{-# NOINLINE f #-}}\nmain = putStr \"before\" >> print (f [])"
        );
        for mut loaded in both(&text) {
            let error = loaded.run().unwrap_err();
            assert!(error.to_string().contains(message), "{expression}: {error}");
            assert_eq!(loaded.line_of(&error), Some(5), "{expression}");
            assert_eq!(loaded.output.take(), "before");
        }
    }
}

#[test]
fn runaway_programs_end_at_the_limits() {
    let text = "deep, wide, endless :: Int -> Int\n\
                deep n = 1 + deep (n + 1)\n\
                wide n = let xs = [n ..] in length xs + head xs\n\
                endless n = endless (n + 1)\n\
                huge :: Int -> Bool\n\
                huge n = even (2 ^ (2 ^ n :: Integer) :: Integer)\n\
                fine :: Int -> Int\n\
                fine n = sum [1 .. n]";
    let (stack_limit, heap_limit) = (1 << 20, 8 << 20);
    let options = Options { stack_limit, heap_limit, fuel: Some(5_000_000), ..Options::default() };
    for mut loaded in both_with(text, options) {
        let mut fails = |name| loaded.call(name, &[int(50)]).unwrap_err().kind;
        assert_eq!(fails("deep"), ErrorKind::StackOverflow { limit: stack_limit });
        assert_eq!(fails("wide"), ErrorKind::HeapExhausted { limit: heap_limit });
        assert!(matches!(fails("endless"), ErrorKind::OutOfFuel | ErrorKind::HeapExhausted { .. }));
        assert_eq!(loaded.call("fine", &[int(100)]), Ok(int(5050)));
    }
    let [_, mut loaded] = both_with(text, Options { fuel: Some(10_000), ..Options::default() });
    assert_eq!(loaded.call("huge", &[int(50)]).unwrap_err().kind, ErrorKind::OutOfFuel);
}

#[test]
fn running_out_of_fuel_spoils_no_top_level_value() {
    let text = "table :: [Int]\ntable = map cost [0 ..]\n\
                cost :: Int -> Int\ncost n = if n == 0 then 0 else cost (n - 1)\n\
                upTo, at :: Int -> Int\nupTo n = sum (take n table)\nat n = table !! n";
    for mut loaded in both_with(text, Options { fuel: Some(20_000), ..Options::default() }) {
        assert_eq!(loaded.call("upTo", &[int(500)]).unwrap_err().kind, ErrorKind::OutOfFuel);
        for position in 0..500 {
            assert_eq!(loaded.call("at", &[int(position)]), Ok(int(0)));
        }
    }
}

const LIBRARY: &str = "module Probe where\nimport Kikori.Internal.Primitive\n";

#[test]
fn speculation_leaves_values_as_they_were() {
    let text = format!(
        "{LIBRARY}count :: Int -> Int -> Int\n\
         count 0 total = total\ncount n total = total `seq` count (n - 1) (total + 2)\n\
         nested :: Int -> Int -> Int\nnested 0 n = count n 0\nnested k n = 1 + nested (k - 1) n\n\
         slow :: Int -> (Bool, Int, Bool)\n\
         slow n = let x = nested 1000 n; y = x + x in (primSpeculate y, y, primSpeculate x)\n\
         failing :: Int -> Bool\nfailing n = primSpeculate (1 `div` n)\n\
         knot :: Int -> Int\n\
         knot n = let a = if primSpeculate b then 0 else n; b = a + 1 in a `seq` b"
    );
    let mut loaded = Loaded::new(&text, Origin::Library, false, Options::default());
    let tuple = |first: bool, sum| Value::Tuple(vec![first.into(), int(sum), true.into()]);
    assert_eq!(loaded.call("slow", &[int(10)]), Ok(tuple(true, 2040)));
    assert_eq!(loaded.call("slow", &[int(11_000_000)]), Ok(tuple(false, 44_002_000)));
    assert_eq!(loaded.call("failing", &[int(0)]), Ok(false.into()));
    assert_eq!(loaded.call("knot", &[int(5)]), Ok(int(6)));
}

#[test]
fn an_ill_typed_program_ends_in_an_error() {
    let text = format!(
        "{LIBRARY}call, add, field :: Int -> Int\n\
         call n = (primCoerce [n] :: Int -> Int) n\n\
         add n = primCoerce (Just n) + n\n\
         field n = case primCoerce n :: (Int, Int, Int) of (a, b, c) -> a + b + c"
    );
    let mut loaded = Loaded::new(&text, Origin::Library, false, Options::default());
    for name in ["call", "add", "field"] {
        assert_eq!(loaded.call(name, &[int(8)]).unwrap_err().kind, ErrorKind::IllTyped);
    }
}
