//! Random vector programs give the same under rules and kernels as on the VM as written.

use crate::module_with;
use kikori::Slice;
use proptest::{prelude::*, sample::select, strategy::ValueTree, test_runner::TestRunner};

const PROGRAMS: usize = 160;

/// Fills each `#` of a template with the next of `parts`.
fn fill(template: &str, parts: &[String]) -> String {
    let pieces =
        template.split('#').zip(parts.iter().map(String::as_str).chain(std::iter::repeat("")));
    let holes = template.matches('#').count();
    let text: String = pieces
        .enumerate()
        .flat_map(|(n, (piece, part))| [piece, if n < holes { part } else { "" }])
        .collect();
    format!("({text})")
}

/// An `Int`, from these variables.
fn scalar(variables: &'static [&'static str]) -> BoxedStrategy<String> {
    let leaf = prop_oneof![3 => select(variables).prop_map(String::from), 1 => (-3..9).prop_map(|n| format!("({n} :: Int)"))];
    let templates = select(
        &[
            "# + #",
            "# - #",
            "# * #",
            "min # #",
            "max # #",
            "# `mod` 5",
            "# `quot` (1 + abs (# `rem` 4))",
            "# .&. #",
            "if # < # then # else k",
            "if even # && # > 0 then # else 1",
            "maybe # id (xs V.!? #)",
            "case compare # 2 of { LT -> #; EQ -> 7; GT -> # }",
            "sum [#, #]",
            "fromIntegral (fromIntegral # :: Int8) :: Int",
            "let t = # in if t > 0 && t < V.length ys then ys V.! t else #",
            "# + V.sum (V.take 3 ys)",
            "let t = # in sum [t * j + ys V.! j | j <- [1 .. V.length ys - 1]]",
            "let t = #; go s j = if j >= k then s - j else go (s * 2 + t) (j + 1) in go # 0",
            "let t = #; go s j = if j == 0 || s > 40 then s + j else go (s + t + j) (j - 1) in go # (V.length ys)",
            "let t = # in V.foldl' (\\s e -> s * 3 + e + t) # ys",
            "# ^ (# `mod` 9)",
            "let t = # in sum [t + j * j | j <- [1 .. min 8 #]]",
            "let t = # in V.foldl' (\\s e -> s * 3 + e) t (V.take (t `mod` 20) (V.drop # ys))",
            "sort [#, #, #, 2] !! 1",
            "let t = #; go s j = if j < t `mod` 6 then go (3 * s + j) (j + 1) else s - j in go # (0 :: Int)",
        ][..],
    );
    leaf.prop_recursive(2, 6, 3, move |inner| {
        (templates.clone(), [inner.clone(), inner.clone(), inner])
            .prop_map(|(template, parts)| fill(template, &parts))
    })
    .boxed()
}

/// A `V.Vector Int`. `U`, `B` and `K` stand for functions of one and two elements, and a number.
fn vector() -> BoxedStrategy<String> {
    let templates = select(
        &[
            "V.map U #",
            "V.imap B #",
            "V.zipWith B # #",
            "V.take K #",
            "V.drop K #",
            "V.reverse #",
            "# V.++ #",
            "V.postscanl' B K #",
            "V.prescanl' B K #",
            "V.scanl' B K #",
            "V.scanl1 B #",
            "V.postscanr' B K #",
            "V.generate (K `mod` 40) U",
            "V.iterateN (K `mod` 40) U K",
            "V.cons K #",
            "V.filter (even . U) #",
            "V.findIndices (> K) #",
            "V.dropWhile (even . U) #",
            "V.takeWhile (< K) #",
            "V.mapMaybe (\\p -> if p > K then Just (U p) else Nothing) #",
            "V.concatMap (\\p -> V.fromList [p, U p, K]) #",
            "V.accumulate B (V.generate 7 U) (V.map (\\p -> (p `mod` 7, p)) #)",
            "let v = # in if V.null v then v else V.update v (V.imap (\\p q -> (q `mod` V.length v, p)) #)",
            "let v = #; d = 1 + K `mod` 20 in V.constructN (V.length v) (\\w -> let p = V.length w in if p < d then v V.! p else B (v V.! p) (w V.! (p - d)))",
            "V.constructN (K `mod` 40) (\\w -> if V.null w then k else U (w V.! (V.length w `div` 2)))",
            "V.constructrN (K `mod` 40) (\\w -> if V.null w then k else U (V.head w))",
            "let v = # in V.zipWith B v (V.drop 1 v)",
            "let v = # in V.map (B (V.sum v)) v",
            "let v = # in if V.null v then v else V.map (B (V.last v + V.head v + V.minimum v)) #",
            "let v = # in V.map (\\p -> if V.null v then 0 else v V.! (p `mod` V.length v)) #",
            "let v = #; d = K `mod` 9 in V.imap (\\p q -> if p >= d then B q (v V.! (p - d)) else q) v",
            "let v = # in V.generate (V.length v - 2) (\\p -> v V.! p - v V.! (p + 2))",
            "let v = # in V.generate (V.length v `div` 2) (\\p -> B (v V.! (2 * p)) (v V.! (2 * p + 1)))",
            "let v = #; w = V.take 20 # in V.generate (V.length v - V.length w + 1) (\\p -> V.sum (V.zipWith (*) w (V.slice p (V.length w) v)))",
            "if K > 2 then # else #",
            "fst (V.unzip (V.map (\\(p, q) -> (B p q, q)) (V.zip # #)))",
            "V.fromList [V.foldl' B K #, V.foldr B K #]",
            "V.replicate 2 (fromEnum (V.any (> K) #) + V.foldl' max K #)",
            "V.scanl1 B (V.postscanl' B (V.sum #) (V.generate 0 U))",
            "V.enumFromTo (K `mod` 5) (K `mod` 50)",
            "V.singleton (maybe (-1) id (V.findIndex (> K) #))",
        ][..],
    );
    select(&["xs", "ys"][..])
        .prop_map(String::from)
        .prop_recursive(3, 8, 2, move |inner| {
            let parts =
                (scalar(&["a", "k"]), scalar(&["a", "b", "k"]), scalar(&["k", "(V.length xs)"]));
            (templates.clone(), [inner.clone(), inner], parts).prop_map(
                |(template, vectors, (unary, binary, number))| {
                    let template = template
                        .replace('U', &format!("(\\a -> {unary})"))
                        .replace('B', &format!("(\\a b -> {binary})"));
                    fill(&template.replace('K', &number), &vectors)
                },
            )
        })
        .boxed()
}

#[test]
fn kernels_agree_with_the_vm() {
    let mut runner = TestRunner::deterministic();
    let programs =
        std::env::var("KIKORI_PROGRAMS").map_or(PROGRAMS, |count| count.parse().unwrap());
    let list = || {
        prop_oneof![
            prop::collection::vec(-9..30_i64, 0..4),
            prop::collection::vec(-9..30_i64, 0..70)
        ]
    };
    let mut plans = 0;
    for _ in 0..programs {
        let (first, second) = (vector(), vector()).new_tree(&mut runner).unwrap().current();
        let source = format!(
            "f :: Int -> V.Vector Int -> V.Vector Int -> (V.Vector Int, Int)\nf k xs ys = ({first}, V.sum {second})\n\
             beside :: Int -> V.Vector Int -> V.Vector Int -> (V.Vector Int, Int)\n\
             beside k xs ys = length (show k) `seq` f k xs ys"
        );
        let optimised = module_with(&source, true);
        let functions = [optimised.function("f").unwrap(), optimised.function("beside").unwrap()];
        let plain = module_with(&source, false).function("f").unwrap();
        plans += usize::from(functions[0].warnings().is_empty());
        for _ in 0..6 {
            let (k, xs, ys) = (-2..7_i64, list(), list()).new_tree(&mut runner).unwrap().current();
            let arguments = [k.into(), Slice::new(&xs).into(), Slice::new(&ys).into()];
            let expected =
                plain.call(&arguments).unwrap_or_else(|error| panic!("{error}\n{source}"));
            for function in &functions {
                let found = function.call(&arguments).map_err(|error| error.to_string());
                assert_eq!(
                    found.as_ref(),
                    Ok(&expected),
                    "{source}\nk = {k}, xs = {xs:?}, ys = {ys:?}"
                );
            }
        }
    }
    assert!(plans * 2 > programs, "only {plans} programs were plans");
}
