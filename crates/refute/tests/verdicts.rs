//! True rules pass, false ones are refuted by simple cases, and the rest are called untested.

use kikori_diagnostic::Sources;
use kikori_refute::{Case, Checker, Obstacle, Verdict};
use kikori_types::Origin;

/// The verdict on the last rule of a module.
fn verdict(text: &str) -> Verdict {
    let (mut frontend, mut sources) = (kikori_library::load(), Sources::default());
    let file = sources.add(
        "Rules.hs",
        &format!(
            "{{-# LANGUAGE RankNTypes, ExistentialQuantification #-}}\nmodule Rules where\n{text}"
        ),
    );
    if let Err(errors) = frontend.load(&mut sources, file, Origin::User, &mut |_| None) {
        panic!("{}", errors[0].render(&sources));
    }
    Checker::new(&frontend.program, sources.into()).check(frontend.program.rules.len() - 1)
}

fn rule(definitions: &str, equation: &str) -> Verdict {
    verdict(&format!("{definitions}\n{{-# RULES \"it\" {equation} #-}}\n"))
}

#[track_caller]
fn refuted(definitions: &str, equation: &str) -> Case {
    match rule(definitions, equation) {
        Verdict::Refuted(case) => case,
        other => panic!("{equation}: {other:?}"),
    }
}

#[track_caller]
fn passes(definitions: &str, equation: &str) {
    let found = rule(definitions, equation);
    assert!(matches!(found, Verdict::Passed { cases: 1.. }), "{equation}: {found:?}");
}

fn values(case: &Case) -> Vec<&str> {
    case.bindings.iter().map(|binding| &*binding.value).collect()
}

#[test]
fn every_rule_of_the_library_passes() {
    let library = kikori_library::load();
    let checker = Checker::new(&library.program, Default::default());
    assert!(!library.program.rules.is_empty());
    for (position, rule) in library.program.rules.iter().enumerate() {
        let verdict = checker.check(position);
        assert!(matches!(verdict, Verdict::Passed { .. }), "{}: {verdict:#?}", rule.name);
    }
}

#[test]
fn algebra_is_false_for_floats() {
    let case = refuted("", "forall (x :: Double). x * 0 = 0");
    assert!(matches!((&*case.left, &*case.right), ("-0.0" | "NaN", "0.0")), "{case}");
    assert_eq!(values(&refuted("", "forall (x :: Float). x + 0 = x")), ["-0.0"]);
    assert_eq!(values(&refuted("", "forall (x :: Double). x == x = True")), ["NaN"]);
    refuted("", "forall (a :: Double) b c. (a + b) + c = a + (b + c)");
    passes("", "forall (a :: Double) b. a + b = b + a");
}

#[test]
fn integers_wrap() {
    refuted("", "forall (a :: Int). (a + a) `div` 2 = a");
    passes("", "forall (a :: Integer). (a + a) `div` 2 = a");
    passes("", "forall (a :: Int) b c. (a + b) + c = a + (b + c)");
    assert_eq!(
        values(&refuted("", "forall (a :: Int). abs a >= 0 = True")),
        ["-9223372036854775808"]
    );
}

#[test]
fn huge_powers_run_out_of_fuel() {
    passes("", "forall (x :: Integer) (n :: Int). (x * x) ^ n = x ^ n * x ^ n");
}

#[test]
fn an_overloaded_rule_is_tried_at_several_types() {
    assert_eq!(refuted("", "forall x. x * 0 = 0").bindings[0].ty, "Double");
    let class = "class Size a where { size :: a -> Int }\ndata Box = Box Int\n\
                 instance Size Bool where size _ = 1\ninstance Size Box where size (Box n) = n";
    assert_eq!(values(&refuted(class, "forall x. size x = 1")), ["Box 0"]);
    passes("", "forall m. m >>= return = m");
    refuted("", "forall a b. a <> b = b <> a");
}

#[test]
fn functions_are_generated() {
    passes("", "forall f g xs. map f (map g xs) = map (f . g) xs");
    refuted("", "forall f g xs. map f (map g xs) = map (g . f) xs");
    refuted("", "forall f z xs. foldl f z xs = foldr f z xs");
    refuted(
        "once, twice :: (Int -> Int) -> Int -> Int\nonce f = f\ntwice f = f . f",
        "once = twice",
    );
    refuted("", "forall p xs. takeWhile p xs = filter p xs");
    let callers = "one, two :: ((Int -> Int) -> Int) -> Int\none k = k (+ 1)\ntwo k = k (+ 2)";
    refuted(callers, "one = two");
}

#[test]
fn polymorphic_functions_are_generated() {
    let maker = "(g :: forall r. (a -> r -> r) -> r -> r)";
    passes(
        "import GHC.Exts (build)",
        &format!("forall {maker}. length (build g) = g (\\_ n -> n + 1) 0"),
    );
    refuted("import GHC.Exts (build)", &format!("forall {maker}. reverse (build g) = build g"));
}

#[test]
fn a_counterexample_is_shrunk_and_always_the_same() {
    let case = refuted("", "forall (xs :: [Int]). reverse xs = xs");
    assert!(matches!(values(&case)[..], ["[0, 1]" | "[1, 0]"]), "{case}");
    assert_eq!(case, refuted("", "forall (xs :: [Int]). reverse xs = xs"));
}

#[test]
fn the_users_types_are_generated() {
    let tree = "data Tree a = Node (Tree a) a (Tree a) | Leaf\nmirror Leaf = Leaf\n\
                mirror (Node l x r) = Node (mirror r) x (mirror l)";
    passes(tree, "forall t. mirror (mirror t) = t");
    let case = refuted(tree, "forall t. mirror t = t");
    assert_eq!(values(&case)[0].matches("Node").count(), 2, "{case}");
    let hidden = "data Some = forall a. Show a => Some a\nwidth (Some a) = length (show a)";
    refuted(hidden, "forall s. width s = 1");
}

#[test]
fn vectors_and_ratios_keep_their_invariants() {
    let imports = "import qualified Data.Vector.Unboxed as V\nimport Data.Ratio";
    passes(imports, "forall v. V.reverse (V.reverse v) = v");
    passes(imports, "forall (v :: V.Vector (Int, Bool)). V.fromList (V.toList v) = v");
    refuted(imports, "forall v. V.sum v = sum (V.toList v)");
    passes(imports, "forall (r :: Rational). r * 1 = r");
}

#[test]
fn the_programs_own_constants_are_tried() {
    let case = refuted("f :: Int -> Int\nf 98765 = 0\nf n = n", "forall n. f n = n");
    assert_eq!(values(&case), ["98765"]);
}

#[test]
fn a_failure_differs_from_a_value() {
    let case = refuted("", "forall (n :: Int). n `div` n = 1");
    assert!(values(&case) == ["0"] && case.left.contains("divide by zero"), "{case}");
    passes("", "forall xs. head (reverse xs) = last xs");
}

#[test]
fn endless_results_are_compared_by_their_start() {
    passes("", "forall f x. map f (repeat x) = repeat (f x)");
    refuted("", "forall f x. map f (iterate f x) = iterate f x");
    refuted(
        "pair :: Int -> ([Int], Int)\npair n = (repeat n, n)",
        "forall n. pair n = (repeat n, 0)",
    );
}

#[test]
fn an_abstract_type_is_compared_as_its_instances_do() {
    let bag = "import Data.List (sort)\nnewtype Bag = Bag [Int]\n\
               instance Eq Bag where Bag a == Bag b = sort a == sort b\n\
               instance Show Bag where show (Bag a) = show (sort a)\nunion (Bag a) (Bag b) = Bag (a ++ b)";
    passes(bag, "forall a b. union a b = union b a");
    refuted(bag, "forall a. union a a = a");
}

#[test]
fn what_cannot_be_tested_never_passes() {
    let obstacle = |definitions, equation| match rule(definitions, equation) {
        Verdict::Untested(obstacle) => obstacle,
        other => panic!("{equation}: {other:?}"),
    };
    assert_eq!(obstacle("", "forall s. putStrLn s = putStr s"), Obstacle::Action);
    let reference = "import Data.IORef\nsame :: IORef Int -> Bool\nsame r = r == r";
    assert_eq!(
        obstacle(reference, "forall r. same r = False"),
        Obstacle::NoValue("IORef Int".into())
    );
    assert_eq!(
        obstacle("class C a where { c :: a -> Int }", "forall x. c x = 0"),
        Obstacle::NoInstance
    );
    let spin = "spin :: Int -> Int\nspin n = if n == 0 then 0 else spin (n - 1)";
    assert!(matches!(
        obstacle("f :: Bool -> Int\nf b = f b", "forall b. f b = 0"),
        Obstacle::TooFew { .. }
    ));
    let endless =
        "spin :: Int -> Int\nspin n = if n < 0 then spin n else 0\nzero :: Int -> Int\nzero _ = 0";
    assert!(matches!(obstacle(endless, "forall n. zero n = spin n"), Obstacle::Unfinished(_)));
    passes(spin, "forall n. spin n = 0");
}
