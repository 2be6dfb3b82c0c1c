//! What fuses, and what is said about the rest.

use crate::{module, repository};
use kikori::{Module, Slice};

/// Kernels, temporaries, and loops left to the VM.
fn counts(module: &Module, name: &str) -> (usize, usize, usize) {
    let explanation = module.explain(name).unwrap_or_else(|error| panic!("{name}: {error}"));
    (explanation.kernels.len(), explanation.temporaries, explanation.unlowered.len())
}

#[test]
fn every_vector_function_of_the_pipelines_is_one_kernel() {
    let examples = ["Audio", "Vertex", "Pixels"].map(|it| format!("examples/{it}.hs"));
    let styles = ["Effects", "Graphics", "Numbers"].map(|it| format!("tests/pipelines/{it}.hs"));
    let (mut checked, mut unfused) = (0, Vec::new());
    for module in examples.iter().chain(&styles).map(|path| repository(path)) {
        for name in module.functions() {
            let Ok(signature) = module.signature(&name) else { continue };
            if signature.parameters.iter().chain(&signature.results).any(|port| port.array) {
                checked += 1;
                if counts(&module, &name) != (1, 0, 0)
                    || module.function(&name).unwrap().plan().is_none()
                {
                    unfused.push(module.explain(&name).unwrap().to_string());
                }
            }
        }
    }
    assert!(unfused.is_empty(), "{}", unfused.concat());
    assert!(checked >= 70, "only {checked} functions were found");
}

#[test]
fn recursion_that_counts_to_a_bound_is_an_inner_loop() {
    for (body, expected) in [
        ("sum [j * x | j <- [1 .. n]]", [10, 70]),
        ("sum [j * n | j <- [1 .. min 3 x]]", [4, 24]),
        ("V.sum (V.generate (min 3 x) (+ n))", [4, 15]),
        ("let go s j = if j < n then go (s + x * j) (j + 1) else s in go 0 0", [6, 42]),
        ("let go s j = if j == n || s > 20 then j else go (s + x) (j + 1) in go 0 0", [4, 3]),
    ] {
        let module = module(&format!(
            "f :: Int -> V.Vector Int -> V.Vector Int\nf n = V.map (\\x -> {body})"
        ));
        assert_eq!(counts(&module, "f"), (1, 0, 0), "{body}");
        let results = module
            .function("f")
            .unwrap()
            .call(&[4_i64.into(), Slice::new(&[1_i64, 7]).into()])
            .unwrap();
        assert_eq!(results[0].elements::<i64>().unwrap(), expected, "{body}");
    }
}

#[test]
fn a_loop_that_needs_anothers_result_follows_it() {
    let module = module(
        "normalise :: V.Vector Float -> V.Vector Float\nnormalise xs = V.map (/ V.maximum (V.map abs xs)) xs",
    );
    assert_eq!(counts(&module, "normalise"), (2, 0, 0));
    let results =
        module.function("normalise").unwrap().call(&[Slice::new(&[1_f32, -4.0]).into()]).unwrap();
    assert_eq!(results[0].elements::<f32>().unwrap(), [0.25, -1.0]);
}

#[test]
fn stepping_through_time_calls_one_short_plan() {
    let module = module(
        "main :: IO ()\nmain = print (V.sum (foldl (\\v i -> V.map (+ i) v) (V.replicate 10 0) [1 .. 20000 :: Int]))",
    );
    let explanation = module.explain("main").unwrap();
    assert!(
        explanation.unlowered.is_empty() && explanation.kernels.iter().all(|it| it.operations < 3),
        "{explanation}"
    );
}

#[test]
fn passes_that_the_data_counts_are_kernels_that_the_vm_repeats() {
    let module = module(
        "f :: Int -> V.Vector Int -> V.Vector Int\n\
         f n xs = foldl (\\v k -> V.map (* k) v) xs [1 .. min 5 n]",
    );
    assert!(matches!(counts(&module, "f"), (1..=2, _, 0)));
    let arguments = [9_i64.into(), Slice::new(&[2_i64]).into()];
    let results = module.function("f").unwrap().call(&arguments).unwrap();
    assert_eq!(results[0].elements::<i64>().unwrap(), [240]);
}

#[test]
fn a_table_is_computed_once() {
    let module = module(
        "gamma :: Float -> V.Vector Word8 -> V.Vector Float\n\
         gamma g = V.map (\\p -> table V.! fromIntegral p) where table = V.generate 256 (\\i -> fromIntegral i ** g)",
    );
    assert_eq!(counts(&module, "gamma"), (2, 1, 0));
}

#[test]
fn taps_that_are_computed_are_stored() {
    let module = module(
        "lowPass :: Int -> V.Vector Float -> V.Vector Float\n\
         lowPass n xs = V.generate (V.length xs - n) (\\i -> V.sum (V.zipWith (*) taps (V.slice i n xs)))\n\
         \x20 where taps = V.generate n (\\k -> sin (fromIntegral k))",
    );
    assert_eq!(counts(&module, "lowPass"), (2, 1, 0));
}

#[test]
fn a_loop_left_to_the_vm_has_its_line_and_reason() {
    for (body, reason) in [
        ("V.concatMap (V.enumFromN 0) xs", "length of its result"),
        // In one kernel, each element of a part would make the part's sum again.
        (
            "V.concatMap (\\x -> V.replicate 900 (V.sum (V.map (* x) xs))) xs",
            "length of its result",
        ),
        ("V.map steps xs where steps n = if n < 2 then 0 else 1 + steps (n `div` 2)", "recurses"),
        ("V.map (\\x -> fromInteger (toInteger x ^ 3 `mod` 7)) xs", "Integer"),
        ("V.map (length . show) xs", "text"),
        ("V.map (\\x -> V.sum (V.generate x (* x))) xs", "differs from element to element"),
    ] {
        let module = module(&format!("f :: V.Vector Int -> V.Vector Int\nf xs = {body}"));
        let explanation = module.explain("f").unwrap();
        let [unlowered] = &explanation.unlowered[..] else { panic!("{body}: {explanation}") };
        assert!(unlowered.reason.contains(reason), "{body}: {explanation}");
        assert_eq!(unlowered.place.as_ref().unwrap().line, 7, "{body}");

        let function = module.function("f").unwrap();
        assert_eq!(function.warnings().len(), 1);
        assert!(function.call(&[Slice::new(&[2_i64, 5]).into()]).is_ok(), "{body}");
    }
}

#[test]
fn loops_around_one_that_is_left_are_still_kernels() {
    let module = module(
        "f :: V.Vector Float -> Float\n\
         f = V.sum . V.map sqrt . V.unfoldr (\\x -> if x > 9 then Nothing else Just (x, x + 5)) . V.maximum",
    );
    assert_eq!(counts(&module, "f"), (2, 1, 1));
    let results = module.function("f").unwrap().call(&[Slice::new(&[4_f32, -1.0]).into()]).unwrap();
    assert_eq!(results[0].scalar::<f32>(), Some(5.0));
}

#[test]
fn a_polymorphic_function_is_specialised_to_its_arguments() {
    let module =
        module("gain :: (Num a, V.Unbox a) => a -> V.Vector a -> V.Vector a\ngain g = V.map (* g)");
    let bytes = module.function_for("gain", &[kikori::Type::I64, kikori::Type::U8]).unwrap();
    let results = bytes.call(&[3_u8.into(), Slice::new(&[100_u8]).into()]).unwrap();
    assert_eq!(results[0].elements::<u8>().unwrap(), [44]);
}
