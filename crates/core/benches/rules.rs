//! Times the optimiser on one module, with and without 1,000 rules in scope that never fire.

use kikori_core::{Options, optimise};
use kikori_diagnostic::Sources;
use kikori_types::Origin;
use std::time::Instant;

const RULES: usize = 1000;
const FUNCTIONS: usize = 100;
const RUNS: usize = 25;

/// The left side of each kind of irrelevant rule, with `#` for its number.
const KINDS: [(&str, &str); 6] = [
    ("none", ""),
    ("each about a function of its own", "other# n"),
    ("all about a function that the module calls", "step (other# n)"),
    ("the same, differing only in a nested literal", "step (pair n #000)"),
    ("the same, differing under a lambda", "apply (\\x -> other# x * x) n"),
    ("all about `(+)`", "other# n + n"),
];

fn rules_module(left: &str) -> String {
    let mut text = String::from(
        "module Rules where\nstep :: Int -> Int\nstep n = n + 1\n{-# NOINLINE step #-}\n",
    );
    text += "pair :: Int -> Int -> Int\npair = max\n{-# NOINLINE pair #-}\n";
    text += "apply :: (Int -> Int) -> Int -> Int\napply f = f\n{-# NOINLINE apply #-}\n";
    for number in (1..=RULES).map(|number| number.to_string()) {
        text += &format!(
            "other{number} :: Int -> Int\nother{number} n = n\n{{-# NOINLINE other{number} #-}}\n"
        );
        if !left.is_empty() {
            text += &format!(
                "{{-# RULES \"{number}\" forall n. {} = n #-}}\n",
                left.replace('#', &number)
            );
        }
    }
    text
}

fn main_module() -> String {
    let function = |n| {
        format!(
            "f{n} :: Int -> [Int] -> Int\nf{n} k xs\n  | null xs = step (pair k {n})\n  \
             | otherwise = sum [step x + k | x <- map (* {n}) xs, odd x] + apply (\\x -> x * k) (length xs)\n"
        )
    };
    format!("module Main where\nimport Rules\n{}", (0..FUNCTIONS).map(function).collect::<String>())
}

fn main() {
    let programs = KINDS.map(|(_, left)| {
        let (mut frontend, mut sources) = (kikori_library::load(), Sources::default());
        let file = sources.add("Main.hs", &main_module());
        let mut find = |_: &str| Some(("Rules.hs".into(), rules_module(left)));
        let loaded =
            frontend.load(&mut sources, file, Origin::User, &mut find).expect("it is well typed");
        (frontend.program, loaded.modules[1])
    });
    let mut best = [f64::INFINITY; KINDS.len()];
    for _ in 0..RUNS {
        for ((program, module), best) in programs.iter().zip(&mut best) {
            let (mut program, start) = (program.clone(), Instant::now());
            optimise(&mut program, *module, &Options { check: false, ..Options::default() })
                .expect("no rule loops");
            *best = best.min(start.elapsed().as_secs_f64() * 1e3);
        }
    }
    println!(
        "Optimising a module of {FUNCTIONS} functions on lists, with {RULES} rules in scope that never fire; best of {RUNS}.\n"
    );
    println!("| Rules | Milliseconds | Change |\n|---|--:|--:|");
    for ((kind, _), time) in KINDS.iter().zip(best) {
        println!("| {kind} | {time:.1} | {:+.0}% |", (time / best[0] - 1.0) * 100.0);
    }
}
