//! What the rules for lists leave in optimised Core.

use kikori_core::{Body, Expr, ExprKind, Options, Primitive, Program, builtin, optimise};
use kikori_diagnostic::Sources;
use kikori_types::Origin;

/// Optimises `subject`, which the declarations define.
fn optimised(declarations: &str) -> (Program, Expr) {
    let imports = "import Control.Monad\nimport Data.IORef\nimport Data.List\nimport Data.Maybe";
    let (mut frontend, mut sources) = (kikori_library::load(), Sources::default());
    let file = sources.add("Test.hs", &format!("module Test where\n{imports}\n{declarations}\n"));
    let loaded = frontend.load(&mut sources, file, Origin::User, &mut |_| None).unwrap();
    optimise(&mut frontend.program, loaded.modules[0], &Options::default()).unwrap();
    let subject = frontend.value(loaded.modules[0], "subject").unwrap();
    let body = frontend.program[subject].best().unwrap().clone();
    (frontend.program, body)
}

/// Whether it makes a cell, or calls anything but `error` that has a list in its type.
fn uses_lists(program: &Program, body: &Expr) -> bool {
    let mut found = false;
    body.walk(&mut |expr| {
        found |= match *expr.kind {
            ExprKind::Con(constructor) => constructor == builtin::CONS,
            ExprKind::Global(id)
                if matches!(program[id].body, Body::Primitive(Primitive::Raise)) =>
            {
                false
            }
            ExprKind::Global(id) => program.show_type(&program[id].ty).to_string().contains('['),
            _ => false,
        }
    });
    found
}

fn assert_no_list(signature: &str, definitions: &[&str]) {
    for definition in definitions {
        let (program, body) = optimised(&format!("subject :: {signature}\nsubject {definition}"));
        assert!(!uses_lists(&program, &body), "{definition}\n{}", program.show_expr(&body));
    }
}

#[test]
fn pipelines_make_no_list() {
    assert_no_list(
        "(Int -> Int) -> (Int -> Bool) -> Int -> Int",
        &[
            "f p n = sum (map f (filter p [1 .. n]))",
            "f p n = sum . map f . filter p $ [n, n - 2 .. 0]",
            "f p n = length [() | x <- [1 .. n], y <- [x .. n], p (f x + y)]",
            "f p n = product (take n (filter p (iterate f 1)))",
            "f p n = foldl' (-) 0 (takeWhile p (map f [n ..]))",
            "f _ n = foldl (-) 0 (concatMap (replicate n . f) [1 .. n])",
            "f p n = foldr (-) 0 (map f [1 .. n] ++ filter p [1 .. n])",
            "f p n = sum (map f [1 .. n] ++ filter p [1 .. n])",
            "f p n = sum (mapMaybe (\\x -> if p x then Just (f x) else Nothing) [1 .. n])",
            "f p n = sum (unfoldr (\\x -> if p x then Just (x, f x) else Nothing) n)",
            "f p n = fromEnum (all p (map f [1 .. n]) || elem n (concat [[1 .. k] | k <- [1 .. n]]))",
            "f p n = fromMaybe 0 (find p (map f (repeat n)))",
            "_ _ n = round (sum [sin x | x <- [0, 0.1 .. fromIntegral n :: Double]])",
            "_ _ n = fromInteger (sum [1 .. toInteger n]) + sum (map fromEnum ['a' .. 'z'])",
        ],
    );
}

#[test]
fn loops_of_actions_make_no_list() {
    assert_no_list(
        "IORef Int -> Int -> IO ()",
        &[
            "ref n = forM_ [1 .. n] (\\i -> forM_ [i .. n] (\\j -> modifyIORef' ref (+ j)))",
            "ref n = mapM_ (writeIORef ref) (filter odd [1 .. n])",
            "ref n = replicateM_ n (modifyIORef' ref succ)",
            "ref n = foldM_ (\\total i -> total + i <$ writeIORef ref total) 0 [1 .. n]",
        ],
    );
}

#[test]
fn zips_read_their_arguments_and_make_no_list() {
    assert_no_list(
        "[Int] -> [Int] -> Int",
        &["xs ys = sum (zipWith (*) xs ys)", "xs _ = sum [i * x | (i, x) <- zip [0 ..] xs]"],
    );
}

#[test]
fn what_does_not_fuse_is_turned_back() {
    for (definition, function) in [
        ("f g xs = map f (map g xs)", "map"),
        ("f xs = [f x | x <- xs]", "map"),
        ("p xs = filter p xs", "filter"),
        ("xs ys = foldr (:) ys (xs :: String)", "++"),
    ] {
        let (program, body) = optimised(&format!("subject {definition}"));
        let mut called = Vec::new();
        body.walk(&mut |expr| match *expr.kind {
            ExprKind::Global(id) => called.push(&*program[id].name),
            ExprKind::LetRec(..) => called.push("a loop"),
            _ => {}
        });
        assert_eq!(called, [function], "{}", program.show_expr(&body));
        assert!(uses_lists(&program, &body));
    }
}
