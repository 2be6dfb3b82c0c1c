//! A loop fails when Haskell's would, and only then.

use crate::module;
use kikori::{Error, Slice};

fn call(body: &str, k: i64, xs: &[i64]) -> Result<Vec<i64>, Error> {
    let module = module(&format!("f :: Int -> V.Vector Int -> V.Vector Int\nf k xs = {body}"));
    let function = module.function("f")?;
    assert!(function.plan().is_some(), "{body}: {}", module.explain("f")?);
    Ok(function.call(&[k.into(), Slice::new(xs).into()])?[0].elements().unwrap().to_vec())
}

fn failure(body: &str, k: i64, xs: &[i64]) -> String {
    call(body, k, xs).expect_err(body).to_string()
}

#[test]
fn a_fault_stays_in_its_branch() {
    assert_eq!(
        call("V.map (\\x -> if x == 0 then k else 12 `div` x) xs", 7, &[3, 0]).unwrap(),
        [4, 7]
    );
    assert_eq!(
        call("V.imap (\\i x -> if i > 0 then xs V.! (i - 1) else k) xs", 7, &[1, 2]).unwrap(),
        [7, 1]
    );
    assert_eq!(
        call("V.map (\\x -> let q = x `div` k in if x > 5 then q else x) xs", 0, &[1]).unwrap(),
        [1]
    );
    assert_eq!(call("V.map (\\x -> fst (x, xs V.! x)) xs", 0, &[9]).unwrap(), [9]);
}

#[test]
fn a_vector_in_a_branch_not_taken_risks_nothing() {
    for scan in
        ["V.postscanr' (+) 0 xs", "V.postscanl' div 100 xs", "V.postscanl' (+) 0 (V.slice 1 9 xs)"]
    {
        let body = format!("V.map (+ 1) (if k > 0 then {scan} else xs)");
        assert_eq!(call(&body, 0, &[20, 0, 3]).unwrap(), [21, 1, 4], "{scan}");
    }
}

#[test]
fn a_position_that_wraps_is_still_checked() {
    assert!(
        failure("V.generate 5 (\\i -> xs V.! (i * k))", 1 << 62, &[1])
            .contains("index out of bounds")
    );
}

#[test]
fn an_integer_from_a_float_wraps() {
    let body = "V.map (\\x -> fromInteger (floor (fromIntegral x * 5e18 :: Double))) xs";
    assert_eq!(
        call(body, 0, &[2, -3]).unwrap(),
        [2, -3].map(|x: i64| x.wrapping_mul(5_000_000_000_000_000_000))
    );
}

#[test]
fn a_search_beside_the_vm_stops_early() {
    let source = "f :: Int -> Bool\nf k = length (show k) > 0 && V.any (\\i -> i * i > k) (V.enumFromN 0 (10 ^ 13))";
    let results = module(source).function("f").unwrap().call(&[10_000_000_i64.into()]).unwrap();
    assert_eq!(results[0].scalar(), Some(true));
}

#[test]
fn an_empty_loop_risks_nothing() {
    for body in [
        "V.map (`div` k) xs",
        "V.map (+ V.maximum xs) xs",
        "V.map (+ xs V.! 3) xs",
        "V.scanl1 (+) xs",
    ] {
        assert_eq!(call(body, 0, &[]).unwrap(), [0; 0], "{body}");
    }
}

#[test]
fn a_loop_in_a_branch_not_taken_does_not_run() {
    let body = "V.replicate 1 (if k == 0 then 5 else V.sum (V.generate k (xs V.!)))";
    assert_eq!(call(body, 0, &[]).unwrap(), [5]);
    assert_eq!(call(body, 2, &[3, 4, 5]).unwrap(), [7]);
    assert!(failure(body, 4, &[3, 4, 5]).contains("index out of bounds"));
}

#[test]
fn a_fault_names_its_cause_its_place_and_its_first_element() {
    let mut xs = vec![1; 300];
    (xs[170], xs[290]) = (0, 0);
    let message = failure("V.map (k `div`) xs", 1, &xs);
    assert!(
        ["divide by zero", "Test.hs:7:", "element 170"].iter().all(|it| message.contains(it)),
        "{message}"
    );
    assert!(failure("V.map (xs V.!) xs", 0, &[0, 2]).contains("index out of bounds"));
    assert!(
        failure("V.map (\\x -> if x < 0 then error \"negative\" else x) xs", 0, &[-1])
            .contains("negative")
    );
    assert!(failure("V.slice k 2 xs", 1, &[1, 2]).contains("invalid slice"));
}

#[test]
fn a_fault_in_an_inner_loop_reaches_the_caller() {
    let body = "V.map (\\x -> V.sum (V.generate k (\\j -> 60 `div` (x - j)))) xs";
    assert_eq!(call(body, 3, &[5]).unwrap(), [12 + 15 + 20]);
    assert!(failure(body, 3, &[5, 2]).contains("divide by zero"));
}

#[test]
fn a_value_that_no_element_uses_may_fail_or_never_end() {
    let source = "\
        pick :: Int -> V.Vector Int -> V.Vector Int\n\
        pick spare = V.map (\\x -> if x < 0 then spare else x)\n\
        {-# NOINLINE pick #-}\n\
        f :: V.Vector Int -> (V.Vector Int, V.Vector Int)\n\
        f xs = (pick (read \"x\") xs, pick (until (< 0) id (V.length xs)) xs)";
    let results =
        module(source).function("f").unwrap().call(&[Slice::new(&[1_i64, 2]).into()]).unwrap();
    assert!(results.iter().all(|result| result.elements::<i64>().unwrap() == [1, 2]));
}

#[test]
fn extremes_of_floats_keep_haskells_order() {
    let module =
        module("f :: V.Vector Float -> (Float, Float)\nf xs = (V.minimum xs, V.maximum xs)");
    let function = module.function("f").unwrap();
    let values = [f32::NAN, -0.0, 0.0, 1.0, -1.0];
    for code in 0..values.len().pow(3) {
        let xs = [1, 5, 25].map(|place| values[code / place % 5]);
        let least = xs.into_iter().reduce(|x, y| if x <= y { x } else { y });
        let greatest = xs.into_iter().reduce(|x, y| if x <= y { y } else { x });
        let results = function.call(&[Slice::new(&xs).into()]).unwrap();
        let found: Vec<_> = results.iter().map(|it| it.scalar::<f32>()).collect();
        assert_eq!(format!("{found:?}"), format!("{:?}", [least, greatest]), "{xs:?}");
    }
}

#[test]
fn an_index_under_limits_on_the_position_fails_just_when_an_element_would() {
    let guards = ["i >= a", "i > a", "i + 2 < a", "a >= i - 1", "i /= 0", "i >= a && i < 4"];
    let positions = ["i - b", "b - i", "2 * i + b", "a * i - b"];
    let (xs, numbers) = ([5_i64, 6, 7, 8, 9, 10], [-9, -1, 0, 1, 2, 3, 5, 6, 7, 1 << 50]);
    for (guard, position) in guards.into_iter().flat_map(|it| positions.map(|at| (it, at))) {
        let source = format!(
            "f :: Int -> Int -> V.Vector Int -> V.Vector Int\n\
             f a b xs = V.generate (V.length xs) (\\i -> if {guard} then xs V.! ({position}) else 0)"
        );
        let [fused, plain] =
            [true, false].map(|it| crate::module_with(&source, it).function("f").unwrap());
        assert!(fused.plan().unwrap().launches().all(|it| it.failures.is_empty()), "{source}");
        for (a, b) in numbers.into_iter().flat_map(|a: i64| numbers.map(|b| (a, b))) {
            let arguments = [a.into(), b.into(), Slice::new(&xs).into()];
            assert_eq!(
                fused.call(&arguments).ok(),
                plain.call(&arguments).ok(),
                "{source}\n{a} {b}"
            );
        }
    }
}
