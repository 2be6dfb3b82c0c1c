//! What optimised code looks like, and what it allocates.

use crate::{Module, optimised, output};
use kikori_core::{Expr, ExprKind, Fault, Options, Record, check_global, optimise};

/// The bytes that `f :: Int -> Int` allocates on 2,000 beyond those that it does on 1,000.
fn growth(definition: &str) -> u64 {
    let mut module =
        Module::new(&format!("module T where\nimport Data.List\nf :: Int -> Int\n{definition}"));
    module.optimise(Record::Nothing);
    let [small, large] = [1000_i64, 2000].map(|n| {
        let mut vm = module.machine();
        vm.call(module.global("f"), &[n.into()]).unwrap();
        vm.statistics().allocated_bytes
    });
    large - small
}

#[test]
fn list_pipelines_allocate_no_list() {
    for pipeline in [
        "f n = sum (map (* 3) (filter even [1 .. n]))",
        "f n = sum (map g (filter p [1 .. n]))\ng, h :: Int -> Int\ng x = h x\nh x = x * x\n{-# NOINLINE h #-}\n\
         p :: Int -> Bool\np x = x `mod` 3 == 0\n{-# NOINLINE p #-}",
        "f = sum . map (+ 1) . filter odd . enumFromTo 1",
        "f n = sum [x * x | x <- [1 .. n], odd x]",
        "f n = sum [a * b | a <- [1 .. n], b <- [a .. a + 3], odd (a + b)]",
        "f n = length [() | a <- [1 .. n], let b = a * a, b > 10, c <- [1 .. 3 :: Int], c < a]",
        "f n = foldl' (+) 0 (concatMap (\\a -> [1 .. a `mod` 4]) [1 .. n])",
        "f n = sum (takeWhile (< n) (map (* 2) [1 ..]))",
        "f n = sum (take n (iterate (+ 3) 0))",
        "f n = if any (< 0) (map abs [1 .. n]) then 1 else 0",
    ] {
        assert_eq!(growth(pipeline), 0, "{pipeline}");
    }
    assert!(growth("f n = sum (reverse [1 .. n])") > 0);
}

#[test]
fn what_does_not_fuse_is_turned_back() {
    let text =
        "module T where\nh :: (b -> c) -> (a -> b) -> [a] -> [c]\nh f g xs = map f (map g xs)";
    assert_eq!(optimised(text, "h"), "\\f g xs -> map (\\x -> f (g x)) xs");
    let text = "module T where\nh :: (a -> Bool) -> [a] -> [a]\nh p xs = filter p xs";
    assert_eq!(optimised(text, "h"), "\\p xs -> filter p xs");
}

#[test]
fn loops_allocate_nothing() {
    for definition in [
        "f n = go 0 n where { go total 0 = total; go total i = go (total + i `div` 3) (i - 1) }",
        "f n = count n 0\ncount :: (Integral a, Num b) => a -> b -> b\n\
         count n total = if n == 0 then total else count (n - 1) (total + fromIntegral n)",
        "f n = go n + fromEnum (go (toEnum n) > (0 :: Double)) where\n  go :: (Eq a, Num a) => a -> a\n  \
         go i = if i == 0 then 0 else i + go (i - 1)",
    ] {
        assert_eq!(growth(definition), 0, "{definition}");
    }
}

#[test]
fn a_lazy_patterns_variables_stay_selectors() {
    let text = "module T where\nf :: (Int -> ([Int], Int)) -> (Int, [Int])\nf g = let (a, b) = g 0 in (b + 1, a)";
    let code = optimised(text, "f");
    assert!(code.contains("let b = case"), "{code}");
}

#[test]
fn constants_are_folded() {
    let text =
        "module T where\nn :: Int\nn = fromIntegral (6 * 7 :: Integer) + fromEnum (3 < (4 :: Int))";
    assert_eq!(optimised(text, "n"), "43");
}

#[test]
fn work_is_never_repeated() {
    let calls = |body: &str| {
        let mut module = Module::new(&format!(
            "import Control.Monad\nimport System.IO.Unsafe\n\
             work :: Int -> Int\nwork n = unsafePerformIO (putStr \"!\" >> return n)\n{{-# NOINLINE work #-}}\n{body}"
        ));
        module.optimise(Record::Nothing);
        module.run().0.matches('!').count()
    };
    for body in [
        "main = let x = work 1 in print (map (+ x) [1 .. 5])",
        "main = replicateM_ 3 (print (work 1))",
        "main = let x = work 1; act = print x in act >> act",
        "act = print x where x = work 1\nmain = act >> act",
        "add n = let x = work n in \\y -> x + y\nmain = print (map (add 1) [1 .. 5])",
        "main = let p = (work 1, 2) in print (fst p + fst p, p)",
        "main = print (go 5) where { x = work 1; go i = if i == 0 then x else x + go (i - 1) }",
        "main = print (go 5) where { x = work 1; go i = if i == 0 then x else go (i - 1) + go (i - 1) }",
        "f = (+) (work 1)\nmain = print (f 1, f 2)",
    ] {
        assert_eq!(calls(body), 1, "{body}");
    }
}

#[test]
fn nothing_is_evaluated_ahead_of_an_effect() {
    let mut module = Module::new(
        "f :: Int -> IO ()\nf x = putStrLn \"first\" >> (x `seq` putStrLn \"second\")\n{-# NOINLINE f #-}\n\
         main = f (error \"late\")",
    );
    module.optimise(Record::Nothing);
    let (printed, status) = module.run();
    assert_eq!((&*printed, status.unwrap_err().to_string()), ("first\n", "late".into()));
}

#[test]
fn a_users_rule_may_look_for_methods() {
    let text = "slope :: (Double -> Double) -> Double -> Double\nslope _ _ = 0\n{-# NOINLINE slope #-}\n\
                {-# RULES\n\"id\" slope (\\t -> t) = const 1\n\
                \"times\" forall f g. slope (\\t -> f t * g t) = \\x -> slope f x * g x + f x * slope g x\n  #-}\n\
                main = print (slope (\\x -> x * x * x) 2)";
    assert_eq!(output(text), "12.0\n");
}

#[test]
fn a_users_rule_beats_an_equal_one_of_the_library() {
    let text = "{-# RULES \"mine\" forall f xs. map f xs = [] #-}\nmain = print (map succ \"abc\")";
    assert_eq!(output(text), "\"\"\n");
}

#[test]
fn roots_limit_the_work() {
    let mut module =
        Module::new("module T where\na, b, c :: Int -> Int\na n = b n\nb n = b (n + 1)\nc n = n");
    let options = Options { roots: Some(vec![module.global("a")]), ..Options::default() };
    optimise(&mut module.frontend.program, module.id, &options).unwrap();
    let done = ["a", "b", "c"]
        .map(|name| module.frontend.program[module.global(name)].optimised.is_some());
    assert_eq!(done, [true, true, false]);
}

#[test]
fn the_checker_refuses_a_wrong_argument() {
    let module = Module::new("module T where\nn :: Int\nn = 1\nf :: Bool -> Bool\nf b = b");
    let [f, n] = ["f", "n"].map(|name| {
        Expr::new(ExprKind::Global(module.global(name)), kikori_diagnostic::Span::NONE)
    });
    let call = f.apply([kikori_core::Argument::Value(n)]);
    let fault =
        check_global(&module.frontend.program, module.global("n"), &call).unwrap_err().fault;
    assert!(matches!(fault, Fault::Mismatch { .. }), "{fault}");
    assert_eq!(fault.to_string(), "`n` has type `Int`, not `Bool`");
}
