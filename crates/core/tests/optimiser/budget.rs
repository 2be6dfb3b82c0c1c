//! Rules that loop are stopped and named; large honest programs are not.

use crate::{Module, optimised, output};
use kikori_core::{OptimiseError, Record};

const OPAQUE: &str = "f, g :: Int -> Int -> Int\nf a _ = a\n{-# NOINLINE f #-}\ng _ b = b\n{-# NOINLINE g #-}\n\
                      h :: (Int -> Int) -> Int\nh k = k 1\n{-# NOINLINE h #-}\n";

/// The rules that are blamed for a loop.
fn cycle(rules: &str) -> Vec<String> {
    let text = format!("{OPAQUE}{{-# RULES {rules} #-}}\nmain = print (f 1 2 + h (\\x -> x * x))");
    match Module::new(&text).try_optimise(Record::Nothing) {
        Err(OptimiseError::Endless { cycle, .. }) => {
            cycle.iter().map(|(name, _)| name.to_string()).collect()
        }
        other => panic!("{rules}: {other:?}"),
    }
}

#[test]
fn a_loop_names_its_rules() {
    assert_eq!(cycle(r#""swap" forall a b. f a b = f b a"#), ["swap"]);
    assert_eq!(cycle(r#""grow" forall a b. f a b = f (g a a) (g b a)"#), ["grow"]);
    assert_eq!(cycle(r#""fork" forall a b. f a b = f b a + f a b"#), ["fork"]);
    assert_eq!(cycle(r#""body" forall k. h (\x -> k x) = h (\y -> k y + y)"#), ["body"]);
    assert_eq!(cycle(r#""plus" forall (a :: Int) b. a + b = b + a"#), ["plus"]);
    assert_eq!(
        cycle(r#""there" forall a b. f a b = g (a + 1) b; "back" forall a b. g a b = f b a"#),
        ["there", "back"]
    );
}

#[test]
fn a_rule_that_only_leads_to_the_loop_is_not_blamed() {
    assert_eq!(
        cycle(r#""into" forall a b. f a b = g a b; "round" forall a b. g a b = g b a"#),
        ["round"]
    );
}

#[test]
fn a_long_chain_that_ends_is_allowed() {
    let elements: Vec<_> = (1..=3000).map(|n| n.to_string()).collect();
    let text = format!(
        "total :: Int -> [Int] -> Int\ntotal _ _ = 0\n{{-# NOINLINE total #-}}\n\
         {{-# RULES \"nil\" forall n. total n [] = n; \"cons\" forall n x xs. total n (x : xs) = total (n + x) xs #-}}\n\
         main = print (total 0 [{}])",
        elements.join(",")
    );
    assert_eq!(output(&text), "4501500\n");
}

#[test]
fn a_long_pipeline_fuses() {
    let stages: Vec<_> = (0..100).map(|n| format!("map (+ 1) . filter (/= -{n})")).collect();
    let text = format!("main = print (sum (({}) [1 .. 10 :: Int]))", stages.join(" . "));
    assert_eq!(output(&text), "1055\n");
}

const VECTORS: &str = "import qualified Data.Vector.Unboxed as V\n\
                       type Stage = V.Vector Int -> V.Vector Int\n\
                       main = print (V.sum (chain (V.enumFromN 1 4)))\nchain :: Stage\n";

#[test]
fn a_chain_of_definitions_is_not_copied_into_every_link() {
    const LINKS: usize = 600;
    let links =
        (1..=LINKS).map(|n| format!("f{n} :: Stage\nf{n} v = V.map (+ 1) (f{} v)\n", n - 1));
    let text = format!("{VECTORS}chain = f{LINKS}\nf0 v = v\n{}", String::from_iter(links));
    let mut module = Module::new(&text);
    module.optimise(Record::Nothing);
    let (program, mut parts) = (&module.frontend.program, 0);
    let own = program.globals.iter().filter(|global| global.module == module.id);
    own.filter_map(|global| global.best()).for_each(|body| body.walk(&mut |_| parts += 1));
    assert!(parts < 700 * LINKS, "{parts} parts");
    assert_eq!(module.run(), (format!("{}\n", 10 + 4 * LINKS), Ok(0)));
}

/// It is long enough to be cut in the first pass.
#[test]
fn a_long_chain_of_bindings_fuses() {
    const LINKS: usize = 1500;
    let links = (1..=LINKS).map(|n| format!("  v{n} = V.map (+ 1) v{}\n", n - 1));
    let text = format!("{VECTORS}chain v0 = v{LINKS} where\n{}", String::from_iter(links));
    assert_eq!(optimised(&text, "chain").matches("generateLoop").count(), 1);
}

#[test]
fn inlining_ends() {
    let doubling =
        (0..16).map(|n| format!("f{} x = f{n} (f{n} x)\n{{-# INLINE f{} #-}}\n", n + 1, n + 1));
    let text =
        format!("f0 :: Int -> Int\nf0 x = x\n{}main = print (f3 1)", doubling.collect::<String>());
    assert_eq!(output(&text), "1\n");
    let paradox = "data U = U (U -> Bool)\nrussell u@(U p) = not (p u)\nnever = russell (U russell)\nmain = print 1";
    assert_eq!(output(paradox), "1\n");
    let nested = "depth :: Show a => Int -> a -> String\ndepth 0 a = show a\ndepth n a = depth (n - 1) [a]\n\
                  main = print (length (depth 40 ()))";
    assert_eq!(output(nested), "82\n");
}
