//! Kernels whose places or lengths depend on the data, and those that stand for library recursion.

use crate::{module, module_with};
use kikori::{Argument, Function, Returned, Slice};

fn kernel(source: &str) -> Function {
    let function = module(source).function("f").unwrap();
    assert!(function.warnings().is_empty(), "{source}: {:?}", function.warnings());
    function
}

/// All NaNs are one, and the zeros are two.
fn shown(results: Vec<Returned>) -> String {
    format!("{results:?}")
}

fn agrees_with_the_vm(source: &str, arguments: &[Argument]) {
    let plain = module_with(source, false).function("f").unwrap().call(arguments).unwrap();
    assert_eq!(shown(kernel(source).call(arguments).unwrap()), shown(plain), "{source}");
}

#[test]
fn a_filter_gives_what_it_kept_at_any_length_in_any_order_of_calls() {
    let function = kernel(
        "f :: V.Vector Int -> (V.Vector Int, Int, V.Vector Int, V.Vector Float)\n\
         f xs = (V.filter odd xs, V.length xs, V.map negate xs, V.map fromIntegral (V.filter (> 4) xs))",
    );
    assert!(function.executable().is_none());
    for length in [5, 1000, 0, 70, 3000] {
        let xs = Vec::from_iter((0..length).map(|i: i64| i * i % 11));
        let results = function.call(&[Slice::new(&xs).into()]).unwrap();
        let kept = |keep: fn(&i64) -> bool| xs.iter().copied().filter(keep);
        assert_eq!(results.len(), 4);
        assert_eq!(results[0].elements::<i64>().unwrap(), Vec::from_iter(kept(|x| x % 2 == 1)));
        assert_eq!(results[1].scalar::<i64>(), Some(length));
        assert_eq!(results[2].elements::<i64>().unwrap(), Vec::from_iter(xs.iter().map(|x| -x)));
        let large = kept(|&x| x > 4).map(|x| x as f32);
        assert_eq!(results[3].elements::<f32>().unwrap(), Vec::from_iter(large));
    }
}

#[test]
fn a_histogram_starts_afresh_in_each_call_and_checks_its_places() {
    let function = kernel(
        "f :: V.Vector Int -> V.Vector Int\nf = V.accumulate (+) (V.replicate 3 0) . V.map (\\x -> (x, 1))",
    );
    let count = |xs: &[i64]| function.call(&[Slice::new(xs).into()]);
    for _ in 0..2 {
        assert_eq!(count(&[2, 0, 2, 2]).unwrap()[0].elements::<i64>().unwrap(), [1, 0, 3]);
        for outside in [3, -1, i64::MIN, 1 << 32] {
            let message = count(&[1, outside]).unwrap_err().to_string();
            assert!(message.contains("out of bounds"), "{message}");
        }
    }
}

#[test]
fn feedback_sees_each_earlier_element_whatever_the_delay() {
    let source = "f :: Int -> V.Vector Float -> V.Vector Float\n\
        f d xs = V.constructN (V.length xs) (\\ys -> let i = V.length ys in xs V.! i + (if i >= d then 0.5 * ys V.! (i - d) else 0))";
    let (function, xs) = (kernel(source), Vec::from_iter((0..700).map(|i| (i % 13) as f32)));
    let call = |delay: i64| function.call(&[delay.into(), Slice::new(&xs).into()]);
    for delay in [1, 2, 15, 16, 17, 113, 699, 700, i64::MAX] {
        let mut expected = xs.clone();
        (delay as usize..xs.len()).for_each(|i| expected[i] += 0.5 * expected[i - delay as usize]);
        assert_eq!(call(delay).unwrap()[0].elements::<f32>().unwrap(), expected, "{delay}");
    }
    assert!([0, -1, i64::MIN].into_iter().all(|delay| call(delay).is_err()));
}

#[test]
fn a_remainder_of_floats_is_that_of_their_exact_ratio() {
    let sizes = [0.1, 1.0, 3.0, 360.0, 1e-40, 1e-310, 1e18, 3e38, 1.7e308, f64::INFINITY, f64::NAN];
    let values = Vec::from_iter(sizes.into_iter().flat_map(|x| [x, -x]));
    let dividends = values.iter().copied().chain([0.0, -0.0, 0.3, 720.0]);
    let (a, b): (Vec<_>, Vec<_>) =
        dividends.flat_map(|a| values.iter().map(move |&b| (a, b))).unzip();
    let source =
        |ty| format!("f :: V.Vector {ty} -> V.Vector {ty} -> V.Vector {ty}\nf = V.zipWith mod'");
    agrees_with_the_vm(&source("Double"), &[Slice::new(&a).into(), Slice::new(&b).into()]);
    let singles = a.iter().zip(&b).map(|(&a, &b)| (a as f32, b as f32));
    let (a, b): (Vec<_>, Vec<_>) = singles.filter(|&(_, b)| b != 0.0).unzip();
    agrees_with_the_vm(&source("Float"), &[Slice::new(&a).into(), Slice::new(&b).into()]);
}

#[test]
fn a_power_multiplies_in_the_order_of_its_definition() {
    let exponents = Vec::from_iter((0..70).chain([1000, 1 << 40, i64::MAX]));
    let bases = [1.000_1_f32, -0.9, 0.0, 3.0, f32::INFINITY];
    let varying = "f :: Float -> V.Vector Int -> V.Vector Float\nf x = V.map (x ^)";
    agrees_with_the_vm(varying, &[bases[0].into(), Slice::new(&exponents).into()]);
    let uniform = "f :: Int -> V.Vector Float -> V.Vector Float\nf n = V.map (^ n)";
    for exponent in [0_i64, 1, 12, 77] {
        agrees_with_the_vm(uniform, &[exponent.into(), Slice::new(&bases).into()]);
    }
    let refused = kernel(uniform).call(&[(-1_i64).into(), Slice::new(&bases).into()]);
    assert!(refused.unwrap_err().to_string().contains("Negative exponent"));
}

#[test]
fn a_short_sort_keeps_equal_elements_in_order() {
    let source = "f :: V.Vector Float -> V.Vector Float\n\
        f xs = V.generate (V.length xs - 4) (\\i -> sort [xs V.! (i + k) | k <- [0 .. 4]] !! 2)";
    let xs = Vec::from_iter((0..200).map(|i| [0.0, -0.0, 1.0, -1.0, -0.0_f32][i * i % 37 % 5]));
    agrees_with_the_vm(source, &[Slice::new(&xs).into()]);
}
